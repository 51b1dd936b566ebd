// Whether a reference is met. Every answer comes from an index of the whole cluster.
import { appendTo, compareText, list, record, Untyped } from '../manifest/json';
import { isBuiltInNamespace } from '../manifest/kinds';
import { nextNamespace, Resource } from '../manifest/resource';
import { knowledge } from './knowledge';
import { ObjectIndex } from './object-index';
import { kindsOfChart } from './provided-kinds';
import { allProvisions, kindsInstalledBy, MadeObject } from './provides';
import { references } from './references';
import { Address, Reference, Relation } from './references/reference';
import { traefikObjects } from './routes/traefik-references';
import { Unit } from './unit';
import { candidatesOf } from './candidates';
import { unreadUnits } from './child-units';

export interface Resolution {
  /**
   * `built-in` is there from the start, as Kubernetes' and Argo CD's own namespaces are, whatever declares it too.
   * `unknown` is as `missing`, where a unit that was not read whole may have it.
   */
  readonly status: 'built-in' | 'found' | 'made' | 'missing' | 'unknown';
  /** Clusters that use it mostly have it from the start, so only a cluster can say that it is missing. */
  readonly mayBeThere?: boolean;
  /** The object itself, or for a kind its CRD or APIService. */
  readonly object?: Resource;
  /** The objects that make it in the cluster. */
  readonly makers: readonly Resource[];
  /** The units that make it as a whole, as an Application creates its namespace. */
  readonly makingUnits: readonly Unit[];
  /** The units that were not read whole, and may have it. */
  readonly unread: readonly Unit[];
}

const NONE: readonly never[] = [];
const OF_OPENSHIFT = /^openshift(-|$)/;

/** The object that a reference leads to, if a manifest declares it and an install applies it. */
export function targetOf(
  objects: ObjectIndex,
  target: Address & { readonly relation?: Relation },
): Resource | undefined {
  const { group, kind, namespace, name, relation } = target;
  const candidates = candidatesOf(objects, target);
  if (candidates) return candidates[0];
  if (relation !== 'route-setting') return objects.find(group, kind, namespace, name);
  return objects.view(traefikObjects).find(kind, name);
}

/** The same, or where any of several objects meets the reference, all of them. */
export function targetsOf(objects: ObjectIndex, reference: Reference): readonly Resource[] {
  return candidatesOf(objects, reference) ?? [targetOf(objects, reference) ?? []].flat();
}

/** The first such object that a resource refers to in this way. */
export function targetBy(objects: ObjectIndex, resource: Resource, relation: Relation): Resource | undefined {
  const [reference] = references(objects, resource, relation);
  return reference && targetOf(objects, reference);
}

function madeByAddress(objects: ObjectIndex): Map<string, MadeObject[]> {
  const byAddress = new Map<string, MadeObject[]>();
  for (const made of objects.view(allProvisions).objects) {
    const { group, kind, namespace, name, maker } = made;
    for (const key of [`${group}/${kind}/${namespace}/${name}`, `${group}/${kind}/*/${name}`])
      if (byAddress.get(key)?.at(-1)?.maker !== maker) appendTo(byAddress, key, made);
  }
  for (const made of byAddress.values()) made.sort((a, b) => compareText(a.maker.key, b.maker.key));
  return byAddress;
}

/** How an object is made. A maker that names no namespace answers for all, and the namespace `*` asks about any. */
export function madeAt(objects: ObjectIndex, { group, kind, namespace, name }: Address): readonly MadeObject[] {
  const known = objects.view(madeByAddress);
  if (known.size === 0) return NONE;
  const within = (each: string): MadeObject[] | undefined => known.get(`${group}/${kind}/${each}/${name}`);
  return within(namespace) ?? within(nextNamespace(namespace)) ?? NONE;
}

/** What the units provide as a whole, the namespaces that their deployers run in, and which were not read whole. */
export function ofUnits(objects: ObjectIndex): { byPattern: Map<string, Unit[]>; homes: Set<unknown>; unread: Unit[] } {
  const byPattern = new Map<string, Unit[]>();
  for (const unit of objects.units) {
    const { sync, application, complete, unreadCharts = [] } = unit;
    const kinds = [
      ...(sync?.provides ?? []),
      ...(application && !complete ? kindsInstalledBy(objects, application.document.body) : []),
      ...unreadCharts.flatMap((name) => kindsOfChart(objects.view(knowledge), name)),
    ];
    for (const pattern of new Set(kinds)) appendTo(byPattern, pattern, unit);
    if (sync?.createsNamespace) appendTo(byPattern, `Namespace ${sync.namespace}`, unit);
  }
  // Flux's objects lie in any namespace, and only those that it did not apply itself show that theirs is there.
  const atHome = objects.units.filter(({ sync, flux, parent }) => sync?.destination === '' && !(flux && parent?.flux));
  const homes = new Set(atHome.flatMap(({ sync }) => sync!.deployerNamespace || []));
  return { byPattern, homes, unread: unreadUnits(objects) };
}

export function resolution(
  object: Resource | undefined,
  makers: readonly Resource[],
  makingUnits: readonly Unit[],
  unread: readonly Unit[],
): Resolution {
  const isMade = makers.length + makingUnits.length > 0;
  const status = object ? 'found' : isMade ? 'made' : unread.length > 0 ? 'unknown' : 'missing';
  return { status, object, makers, makingUnits, unread };
}

export function resolve(objects: ObjectIndex, target: Address & Partial<Reference>): Resolution {
  const { group, kind, namespace, name } = target;
  const { byPattern, homes, unread } = objects.view(ofUnits);
  const makers = madeAt(objects, target).map(({ maker }) => maker);
  const makingUnits = kind === 'Namespace' ? (byPattern.get(`Namespace ${name}`) ?? NONE) : NONE;
  // A source that was not read is taken to stay in its destination namespace. A set's Applications may go to any.
  const isAnywhere = objects.isClusterScoped(group, kind) || namespace === '';
  const mayHave = ({ sync, complete, flux }: Unit): boolean =>
    isAnywhere || complete || (sync?.namespace || flux?.spec.targetNamespace || namespace) === namespace;
  const found = resolution(
    targetOf(objects, target),
    makers,
    makingUnits,
    unread.length > 0 ? unread.filter(mayHave) : NONE,
  );
  if (kind !== 'Namespace' || group !== '') return found;
  if (isBuiltInNamespace(name) || homes.has(name)) return { ...found, status: 'built-in' };
  return OF_OPENSHIFT.test(name) ? { ...found, mayBeThere: true } : found;
}

export function isMet({ status }: Resolution): boolean {
  return status !== 'missing' && status !== 'unknown';
}

/** Whether a Service has a port of this number or name. One that lists none, or is an alias, takes any. */
export function servesPort({ body: { spec } }: { readonly body: Untyped }, port: Reference['port']): boolean {
  const ports = spec?.type === 'ExternalName' || port == null ? [] : list(spec?.ports);
  return ports.length === 0 || ports.some((each) => (typeof port === 'string' ? each?.name : each?.port) === port);
}

/** Whether an object has the port or the key that a reference names. */
export function hasPart(object: Resource, { port, key }: Reference): boolean {
  if (typeof key !== 'string') return servesPort(object, port);
  const { data, stringData, binaryData } = object.body;
  return [data, stringData, binaryData].some((map) => Object.hasOwn(record(map), key));
}
