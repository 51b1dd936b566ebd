// Where a kind comes from. It is apart from `resolve` because its guesses read permissions, which use that.
import { appendTo, groupBy } from '../manifest/json';
import { isBuiltInGroup } from '../manifest/kinds';
import { isKind, Resource } from '../manifest/resource';
import { isArgoCdKind } from './ecosystems/argo-cd';
import { guessedProviders } from './guesses/crd-installers';
import { knowledge } from './knowledge';
import { keyedView, ObjectIndex } from './object-index';
import { crdCreators, operated } from './operators';
import { domainPatternsOf, exactPatternsOf, isWellKnown } from './provided-kinds';
import { allProvisions, ProvidedKind } from './provides';
import { ofUnits, resolution, Resolution } from './resolve';

/** What brings a kind, for all that can be told with no annotation. If there are several, one of them does. */
export interface Inference {
  readonly providers: readonly Resource[];
  /** Facts, a template or an operator's permissions say so, or they are only the likeliest. */
  readonly evidence?: 'known' | 'guessed';
}

/** Its status and makers rest on definitions, annotations and facts, and never on a guess. */
export interface KindResolution extends Resolution {
  /** Its CRDs or APIServices. */
  readonly definitions: readonly Resource[];
  /** The makers that say so in an annotation. */
  readonly declared: readonly Resource[];
  /** The makers that are Applications, and whose sources hold its CRD. */
  readonly deployers: readonly Resource[];
  /** Finds none for a kind that is defined. It reads every workload's permissions, so it runs only when asked. */
  infer(): Inference;
}

const kindsByPattern = keyedView((objects, by: ProvidedKind['by']) =>
  groupBy(
    objects.view(allProvisions).kinds.filter((each) => each.by === by),
    ({ pattern }) => pattern,
  ),
);

/** The objects that bring a kind in one way. None is of that kind itself. */
function providersOfKind(objects: ObjectIndex, group: string, kind: string, by: ProvidedKind['by']): Resource[] {
  const byPattern = kindsByPattern(objects, by);
  if (byPattern.size === 0) return [];
  const among = (patterns: string[]): Resource[] => {
    const found = patterns.flatMap((pattern) => byPattern.get(pattern) ?? []);
    return [...new Set(found.map(({ provider }) => provider))].filter(
      (each) => each.kind !== kind || each.group !== group,
    );
  };
  const exact = among([kind, ...exactPatternsOf(group, kind)]);
  if (exact.length > 0 || by !== 'facts' || isWellKnown(objects.view(knowledge), group, kind)) return exact;
  return among(domainPatternsOf(group, kind));
}

/** The operators that may create the CRD of a kind that they act on, by `group/Kind`. */
function selfInstallers(objects: ObjectIndex): Map<string, Resource[]> {
  const byKind = new Map<string, Resource[]>();
  // The operator that acts on a template is no second source of its kind.
  const templated = new Set(objects.view(allProvisions).kinds.map(({ pattern }) => pattern));
  for (const { resources, operators } of objects.view(operated)) {
    const [{ group, kind }] = resources;
    for (const operator of templated.has(kind) ? [] : operators)
      if (objects.view(crdCreators).has(operator)) appendTo(byKind, `${group}/${kind}`, operator.resource);
  }
  return byKind;
}

function infer(objects: ObjectIndex, group: string, kind: string, byFacts: readonly Resource[]): Inference {
  const ofOtherKinds = (found: Resource[]): Resource[] =>
    [...new Set(found)].filter((provider) => !isKind(provider, group, kind));
  const known = ofOtherKinds([...byFacts, ...(objects.view(selfInstallers).get(`${group}/${kind}`) ?? [])]);
  if (known.length > 0) return { providers: known, evidence: 'known' };
  const wellKnown = isWellKnown(objects.view(knowledge), group, kind);
  const providers = ofOtherKinds(guessedProviders(objects, group, kind, wellKnown));
  return { providers, evidence: providers.length > 0 ? 'guessed' : undefined };
}

/** Where a kind that Kubernetes does not serve by itself comes from. */
export function resolveKind(objects: ObjectIndex, group: string, kind: string): KindResolution {
  const { byPattern, unread } = objects.view(ofUnits);
  const [definitions, declared, byFacts, deployers] = (['definition', 'annotation', 'facts', 'source'] as const).map(
    (by) => providersOfKind(objects, group, kind, by),
  );
  const isBuiltIn = isBuiltInGroup(group);
  const object = objects.crdOf(group, kind) ?? (isBuiltIn ? undefined : definitions[0]);
  const patterns = byPattern.size > 0 ? [...exactPatternsOf(group, kind), ...domainPatternsOf(group, kind)] : [];
  const makingUnits = [...new Set(patterns.flatMap((pattern) => byPattern.get(pattern) ?? []))];
  return {
    ...resolution(object, [...new Set([...declared, ...byFacts, ...deployers])], makingUnits, unread),
    // Where Argo CD is syncing, its own kinds exist, whichever Application goes on to manage them.
    mayBeThere: isArgoCdKind(group, kind),
    definitions,
    declared,
    deployers,
    infer: () => (object || isBuiltIn ? { providers: [] } : infer(objects, group, kind, byFacts)),
  };
}
