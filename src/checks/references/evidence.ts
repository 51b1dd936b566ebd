// What shows that a name which the input lacks is a mistake, and not something that the cluster has anyway.
import { appendTo, groupBy, memoize, text } from '../../manifest/json';
import { NearNames } from '../../manifest/near-names';
import { labelOf, nextNamespace, Resource } from '../../manifest/resource';
import { isApplied } from '../../model/applied';
import { mayBeMadeUnseen, Mentioner, mentioners } from '../../model/guesses/unseen-makers';
import { keyedView, ObjectIndex } from '../../model/object-index';
import { allProvisions } from '../../model/provides';
import { allReferences } from '../../model/references';
import { Address, Reference, Relation } from '../../model/references/reference';
import { Resolution } from '../../model/resolve';
import { workloads } from '../../model/workloads';

/** An object that the input declares, or that one of its objects makes. */
interface Candidate extends Address {
  readonly source: Resource;
}

export interface Evidence {
  /** A `slip` is a letter or two, or the wrong one of two sister kinds. */
  readonly strength: 'slip' | 'likely';
  readonly fix: string;
}

/** The kinds that people take for each other. */
const SISTERS: readonly (readonly [string, string])[] = [
  ['Secret', 'ConfigMap'],
  ['Issuer', 'ClusterIssuer'],
  ['SecretStore', 'ClusterSecretStore'],
  ['Role', 'ClusterRole'],
  ['Deployment', 'StatefulSet'],
  ['HTTPRoute', 'GRPCRoute'],
];
/** Many objects use one of these, so that it is in use says nothing against it. */
const SHARED = /^(Cluster|Gateway$|AppProject$|Middleware$)|Class$|Repository$/;
/** The ending that Kustomize gives what it generates. */
const HASH = /-[245-9bcdfghkmt]{10}$/;

class Candidates {
  public readonly all: Candidate[];
  public readonly named = memoize((namespace: string) => new NearNames(this.byNamespace.get(namespace) ?? []));
  public readonly byName: Map<string, Candidate[]>;
  public readonly byNamespace: Map<string, Candidate[]>;

  public constructor(objects: ObjectIndex, group: string, kind: string) {
    const declared = objects.ofKind(group, kind).filter((each) => isApplied(objects, each));
    const made = objects.view(allProvisions).objects.filter((each) => each.kind === kind && each.group === group);
    this.all = [
      ...declared.map((source) => ({ group, kind, namespace: source.namespace, name: source.name, source })),
      ...made.map(({ namespace, name, maker }) => ({ group, kind, namespace, name, source: maker })),
    ];
    this.byNamespace = groupBy(this.all, ({ namespace }) => namespace);
    this.byName = groupBy(this.all, ({ name }) => name.replace(HASH, ''));
  }
}

const candidates = keyedView(
  (objects, key: string) => new Candidates(objects, ...(key.split('/') as [string, string])),
);

/** Whether the input has another of its kind, for a Gateway in its namespace. */
export function hasAnyOf(objects: ObjectIndex, { group, kind, namespace }: Address): boolean {
  const { all, byNamespace } = candidates(objects, `${group}/${kind}`);
  return kind === 'Gateway' ? byNamespace.has(namespace) : all.length > 0;
}

/** One that nothing uses, whose name is a slip away. */
export function unusedSlipFor(objects: ObjectIndex, { group, kind, namespace, name }: Address): Address | undefined {
  const slip = candidates(objects, `${group}/${kind}`).named(namespace).slipFor(name);
  return slip && isUnused(objects, slip) ? slip : undefined;
}

export function slipFor(objects: ObjectIndex, { group, kind, namespace, name }: Address): Address | undefined {
  return candidates(objects, `${group}/${kind}`).named(namespace).slipFor(name);
}

/** One that nothing uses, whose name has a word more or less. */
export function unusedNearNameFor(
  objects: ObjectIndex,
  { group, kind, namespace, name }: Address,
): Address | undefined {
  return candidates(objects, `${group}/${kind}`)
    .named(namespace)
    .aWordFrom(name)
    .find((each) => usersOf(objects, each).length === 0);
}

/** The one object of that name, in whichever namespace. */
export function soleNamesakeOf(objects: ObjectIndex, { group, kind, name }: Address): Address | undefined {
  const [first, ...others] = candidates(objects, `${group}/${kind}`).byName.get(name) ?? [];
  return others.length === 0 && first?.namespace ? first : undefined;
}

function referencesByName(objects: ObjectIndex): Map<string, Reference[]> {
  const byName = new Map<string, Reference[]>();
  for (const each of allReferences(objects)) {
    appendTo(byName, `${each.kind}/${each.namespace}/${each.name}`, each);
    appendTo(byName, `${each.from.position} ${each.name}`, each);
  }
  return byName;
}

function usersOf(objects: ObjectIndex, { kind, namespace, name }: Address): Reference[] {
  const known = objects.view(referencesByName);
  return [namespace, nextNamespace(namespace)].flatMap((home) => known.get(`${kind}/${home}/${name}`) ?? []);
}

/** Nothing names it but what makes it, so it was probably written for the reference that finds nothing. */
const isUnused = keyedView((objects, candidate: Candidate): boolean => {
  const { source, namespace, name } = candidate;
  if (usersOf(objects, candidate).some(({ from, relation }) => from !== source && relation !== 'subject')) return false;
  // What a reference explains is no mention, and nor is the name of a namesake.
  const mentions = (each: Mentioner): boolean =>
    each !== source &&
    each.name !== name &&
    (each.namespace === namespace || !each.namespace || each.kind === 'Application') &&
    !objects.view(referencesByName).has(`${each.position} ${name}`);
  return !objects.view(mentioners).get(name)?.some(mentions);
});

const TYPED: Partial<Record<Relation, RegExp>> = { 'tls-secret': /tls|cert/i, 'pull-secret': /docker/i };
/** The references that may name a namespace. */
const MAY_CROSS: readonly Relation[] = ['gateway', 'subject', 'server', 'ca', 'solver-gateway'];

/** A Secret with a password was not meant as a certificate. */
function fitsType({ relation }: Reference, { source: { kind, body } }: Candidate): boolean {
  return TYPED[relation]?.test(kind === 'Secret' ? text(body.type) : JSON.stringify([kind, body.spec])) ?? true;
}

function describe({ kind, namespace, name, source }: Candidate): string {
  const label = labelOf({ kind, namespace, name });
  return source.kind === kind ? label : `${label}, which ${labelOf(source)} makes,`;
}

/** A ClusterIssuer's Secrets lie where cert-manager runs, and that is only assumed where the input has nothing there. */
function isHomeKnown(objects: ObjectIndex, { from, relation, namespace }: Reference): boolean {
  if (!from.clusterScoped || !relation.endsWith('-secret')) return true;
  const isDeployedTo = objects.units.some(({ sync }) => sync?.namespace === namespace);
  return (
    isDeployedTo || !!objects.find('', 'Namespace', '', namespace) || objects.view(namespacesWithPods).has(namespace)
  );
}

function namespacesWithPods(objects: ObjectIndex): Set<string> {
  return new Set(objects.view(workloads).map(({ resource }) => resource.namespace));
}

/** The namesakes that are looked at, in other namespaces. More than this are a convention, and no mistake. */
const MAX_NAMESAKES = 20;

/** The object of the input that a reference probably means, as a fix. */
export function evidenceAgainst(
  objects: ObjectIndex,
  reference: Reference,
  { status }: Resolution,
): Evidence | undefined {
  const { from, relation, group, kind, namespace, name } = reference;
  const known = candidates(objects, `${group}/${kind}`);
  const sister = SISTERS.find((pair) => pair.includes(kind))?.find((other) => other !== kind);
  const sisters = sister ? (candidates(objects, `${group}/${sister}`).byName.get(name) ?? []) : [];
  if (known.all.length + sisters.length === 0) return undefined;

  // One with no namespace may land in that of any namesake.
  if (!namespace && known.byName.get(name)?.some((each) => each.name === name)) return undefined;

  const homes = objects.isClusterScoped(group, kind) ? [''] : [namespace, nextNamespace(namespace)];
  const isOpen = (): boolean => status === 'unknown' || mayBeMadeUnseen(objects, reference, from);
  const isFree = (candidate: Candidate): boolean =>
    relation === 'subject'
      ? !usersOf(objects, candidate).some((each) => each.from === from)
      : SHARED.test(candidate.kind) || (fitsType(reference, candidate) && isUnused(objects, candidate));
  const isBeside = ({ source }: Candidate): boolean => source.unit === from.unit;

  const slip = homes.map((home) => known.named(home).slipFor(name)).find(Boolean);
  if (slip && (isFree(slip) || (relation !== 'policy-target' && (isBeside(slip) || !isOpen()))))
    return { strength: 'slip', fix: `did you mean ${slip.name}?` };

  const namesakes = (known.byName.get(name.replace(HASH, '')) ?? []).slice(0, MAX_NAMESAKES);
  const hashed = namesakes.find((each) => HASH.test(each.name) && isBeside(each));
  if (hashed && !HASH.test(name) && isFree(hashed)) {
    const how = 'Kustomize renames a reference only in the same namespace, and in a field that it knows';
    return { strength: 'likely', fix: `the input has ${describe(hashed)} with a hash. ${how}` };
  }

  const other = sisters.find((each) => each.name === name && ['', namespace].includes(each.namespace));
  if (other && (relation === 'issuer' || (isFree(other) && (SHARED.test(other.kind) || !isOpen()))))
    return { strength: 'slip', fix: `did you mean the ${other.kind} of that name?` };

  const elsewhere = namesakes.find(
    (each) => each.name === name && (isBeside(each) || (relation !== 'subject' && !isOpen())) && isFree(each),
  );
  if (elsewhere && isHomeKnown(objects, reference) && !(isOpen() && relation !== 'subject' && kind === 'Service'))
    return {
      strength: 'likely',
      fix: `${describe(elsewhere)} is in another namespace: ${MAY_CROSS.includes(relation) ? 'name that one' : 'move it, or add one here'}`,
    };

  if (kind.endsWith('Class') || kind === 'ClusterRole' || isOpen()) return undefined;
  // An issuer for staging has a sibling on purpose.
  const near = homes
    .flatMap((home) => known.named(home).aWordFrom(name))
    .find(
      (each) =>
        isBeside(each) && isFree(each) && isUnused(objects, each) && !`${name} ${each.name}`.includes('staging'),
    );
  return near && { strength: 'likely', fix: `did you mean ${near.name}, which nothing uses?` };
}
