import { appendTo } from '../manifest/json';
import { Resource } from '../manifest/resource';
import { isApplied, phaseIn } from './applied';
import { customKinds, described, knowledge, waitsForPerson } from './knowledge';
import { ObjectIndex } from './object-index';
import { isWellKnown } from './provided-kinds';
import { Inference, resolveKind } from './resolve-kind';

/** A kind of which the install has resources but no CRD. Providers that are only declared have no evidence. */
export interface RunTimeKind extends Inference {
  readonly group: string;
  readonly kind: string;
  readonly resources: readonly Resource[];
  /** An annotation says what provides it, which a rule and a hazard of its own then enforce. */
  readonly isDeclared: boolean;
  /** It is of a project that we have facts about. */
  readonly wellKnown: boolean;
}

/** The resources of operators that come as packages. One of these often makes its operator install further CRDs. */
export function operands(objects: ObjectIndex): Resource[] {
  const packages = new Set(
    objects.view(described).flatMap(({ resource, facts }) => (facts.installsOperators ? resource : [])),
  );
  return objects
    .view(runTimeKinds)
    .filter(({ providers }) => providers.some((provider) => packages.has(provider)))
    .flatMap(({ resources }) => resources);
}

export function runTimeKinds(objects: ObjectIndex): RunTimeKind[] {
  return objects.view(customKinds).flatMap((all): RunTimeKind[] => {
    const [{ group, kind }] = all;
    const { status, declared, infer } = resolveKind(objects, group, kind);
    const resources = status === 'found' ? [] : all.filter((each) => !each.external && isApplied(objects, each));
    if (resources.length === 0) return [];
    const inference = infer();
    // Our bundles declare what was inferred, and must be planned again in the same way.
    const inferred = new Set(inference.providers);
    const source = declared.every((provider) => inferred.has(provider)) ? inference : { providers: declared };
    const wellKnown = isWellKnown(objects.view(knowledge), group, kind);
    return [{ group, kind, resources, wellKnown, isDeclared: declared.length > 0, ...source }];
  });
}

/** The kinds whose CRD comes with an Application that was read, each with the resources in the sync that holds that. */
export function kindsOfChildren(objects: ObjectIndex): RunTimeKind[] {
  return objects.view(customKinds).flatMap((all) => {
    const [{ group, kind }] = all;
    const { object, mayBeThere, deployers } = resolveKind(objects, group, kind);
    return (mayBeThere ? [] : deployers).flatMap((provider): RunTimeKind[] => {
      const isBeside = (each: Resource): boolean => objects.areSyncedTogether(provider, each);
      const resources = objects.appliedCopiesOf(object).some(isBeside) ? [] : all.filter(isBeside);
      const source = { providers: [provider], evidence: 'known', isDeclared: false, wellKnown: false } as const;
      return resources.length > 0 ? [{ group, kind, resources, ...source }] : [];
    });
  });
}

/** For each object that the waves put before all resources of a kind that it brings, those kinds as `group/Kind`. */
export function kindsBroughtInTime(
  objects: ObjectIndex,
  waveOf: (resource: Resource) => number,
): Map<Resource, string[]> {
  const brought = new Map<Resource, string[]>();
  for (const { group, kind, resources, providers, isDeclared } of objects
    .view(runTimeKinds)
    .concat(objects.view(kindsOfChildren))) {
    if (isDeclared || providers.length === 0) continue;
    const phases = new Set([...resources, ...providers].map((each) => phaseIn(objects, each)));
    const first = resources.reduce((wave, resource) => Math.min(wave, waveOf(resource)), Infinity);
    for (const provider of phases.size === 1 ? providers : []) {
      if (!provider.external && waveOf(provider) < first && !waitsForPerson(objects, provider))
        appendTo(brought, provider, `${group}/${kind}`);
    }
  }
  return brought;
}
