import { isCompactCrd, isSavedCrd } from '../manifest/annotations';
import { appendTo, KubeObject, memoize, text } from '../manifest/json';
import { guessPlural, isKnownClusterScoped } from '../manifest/kinds';
import { Document, groupOf, keyOf, nameOf, nextNamespace, Origin, Resource } from '../manifest/resource';
import { StoredOrder } from '../manifest/stored-order';
import { isApplied } from './applied';
import { Platform } from './platform';
import { Unit } from './unit';

const NONE: readonly Resource[] = [];

/**
 * The objects of one kind. Look-ups go through nested maps, which spares building and hashing a joined key for each.
 */
class KindTable {
  public readonly resources: Resource[] = [];
  public readonly byNamespace = new Map<string, Map<string, Resource>>();
  public definition?: KubeObject;
  public saved?: KubeObject;
  public clusterScoped: boolean;

  public constructor(
    public readonly group: string,
    public readonly kind: string,
  ) {
    this.clusterScoped = isKnownClusterScoped(group, kind);
  }
}

/** The fields are only declared, since defining them first would write each twice for every object. */
class IndexedResource implements Resource {
  declare public readonly body: KubeObject;
  declare public readonly origin: Origin;
  declare public readonly unit?: string;
  declare public readonly order?: StoredOrder;
  declare public readonly sortKeys?: boolean;
  declare public readonly roughLength?: number;
  declare public readonly isNamespaceFilled?: boolean;
  declare public readonly group: string;
  declare public readonly kind: string;
  declare public readonly namespace: string;
  declare public readonly name: string;
  declare public readonly clusterScoped: boolean;
  declare public readonly external: boolean;
  declare public readonly position: number;
  /** Unique within kind and namespace. */
  declare public readonly localKey: string;
  declare private joined?: string;

  public constructor(
    { body, origin, unit, order, sortKeys, roughLength, isNamespaceFilled }: Document,
    { group, kind, clusterScoped }: KindTable,
    external: boolean,
    position: number,
    platform: Platform,
  ) {
    this.body = body;
    this.origin = origin;
    this.unit = unit;
    this.order = order;
    this.sortKeys = sortKeys;
    this.roughLength = roughLength;
    this.isNamespaceFilled = isNamespaceFilled;
    this.group = group;
    this.kind = kind;
    this.namespace = clusterScoped
      ? ''
      : text(body.metadata?.namespace) || (platform.unitOf(this)?.sync?.namespace ?? '');
    this.name = nameOf(body);
    this.clusterScoped = clusterScoped;
    this.external = external;
    this.position = position;
    this.joined = undefined;
    // The server names each generated object anew, so only their content tells them apart.
    this.localKey = body.metadata?.name
      ? this.name
      : `${this.name}#${JSON.stringify({ ...body, metadata: undefined })}`;
  }

  public get key(): string {
    return (this.joined ??= keyOf(this.group, this.kind, this.namespace, this.localKey));
  }
}

function isDefinition({ body }: Document): boolean {
  return body.kind === 'CustomResourceDefinition';
}

/** The objects of one cluster, by identity and by kind. One that names no namespace has that of its unit, if any. */
export class ObjectIndex {
  /** The objects to place or to judge, in input order. Each unit has an identity once. */
  public readonly own: readonly Resource[];
  /** Own and external objects. */
  public readonly all: readonly Resource[];
  /** Each object whose identity an earlier one of its unit already has, with that earlier one. */
  public readonly duplicates: readonly (readonly [Resource, Resource])[];
  /** The copies that other units have of an object. A look-up by name gives the first, which is the key here. */
  public readonly copies = new Map<Resource, Resource[]>();
  /** One non-empty list per kind. */
  public readonly kinds: readonly (readonly Resource[])[];

  private readonly tables = new Map<string, Map<string, KindTable>>();
  private readonly derived = new Map<unknown, unknown>();

  /** @param external what else is in the cluster, besides the CRDs that the platform says it has */
  public constructor(
    documents: readonly Document[],
    external: readonly Document[] = [],
    public readonly platform = Platform.EMPTY,
    /** Those that the objects come from, and those of the cluster that have none. */
    public readonly units: readonly Unit[] = [],
  ) {
    external = external.concat(platform.crds.filter(({ body }) => !isSavedCrd(body)));
    for (const { body } of platform.crds)
      if (isSavedCrd(body)) this.tableFor(text(body.spec.group), text(body.spec.names.kind)).saved ??= body;
    // Of several copies, the first that an install applies. A compact one of ours never replaces the real one.
    const rank = ({ body }: Document): number => Number(isCompactCrd(body));
    for (const { body } of documents
      .concat(external)
      .filter((each) => isDefinition(each) && isApplied(this, each))
      .sort((a, b) => rank(a) - rank(b))) {
      const table = this.tableFor(text(body.spec?.group), text(body.spec?.names?.kind));
      if (table.definition) continue;
      table.definition = body;
      table.clusterScoped = body.spec?.scope === 'Cluster';
    }
    const all: Resource[] = [];
    const duplicates: [Resource, Resource][] = [];
    let isExternal = false;
    const add = (document: Document): void => {
      const { apiVersion, kind } = document.body;
      const table = this.tableFor(groupOf(apiVersion), kind);
      const resource = new IndexedResource(document, table, isExternal, all.length, platform);
      let named = table.byNamespace.get(resource.namespace);
      if (!named) table.byNamespace.set(resource.namespace, (named = new Map()));
      const first = named.get(resource.localKey);
      if (!first) named.set(resource.localKey, resource);
      else if (isExternal) return;
      else {
        // A unit's documents lie together.
        const latest = this.copies.get(first)?.at(-1) ?? first;
        if (latest.unit === resource.unit) return void duplicates.push([resource, latest]);
        appendTo(this.copies, first, resource);
      }
      table.resources.push(resource);
      all.push(resource);
    };
    documents.forEach(add);
    this.own = all.slice();
    isExternal = true;
    external.forEach(add);
    this.all = all;
    this.duplicates = duplicates;
    this.kinds = [...this.tables.values()]
      .flatMap((byGroup) => [...byGroup.values()])
      .map(({ resources }) => resources)
      .filter(({ length }) => length > 0);
  }

  /** Own and external objects of a kind. */
  public ofKind(group: string, kind: string): readonly Resource[] {
    return this.tables.get(kind)?.get(group)?.resources ?? NONE;
  }

  public get(key: string): Resource | undefined {
    const [group, kind, namespace, ...rest] = String(key).split('/');
    return this.at(group, kind, namespace, rest.join('/'));
  }

  /** The object of exactly this identity, applied or not. */
  public at(group: string, kind: string, namespace: string, name: string): Resource | undefined {
    return this.tables.get(kind)?.get(group)?.byNamespace.get(namespace)?.get(name);
  }

  /** Follows a reference to an object that an install applies. */
  public find(group: string, kind: string, namespace: string, name: unknown): Resource | undefined {
    const byNamespace = this.tables.get(kind)?.get(group)?.byNamespace;
    if (!byNamespace || typeof name !== 'string') return undefined;
    const found = byNamespace.get(namespace)?.get(name) ?? byNamespace.get(nextNamespace(namespace))?.get(name);
    return !found || isApplied(this, found) ? found : this.appliedCopiesOf(found)[0];
  }

  /** The CRD that the cluster will have for a kind, if the input shows it or the cluster is said to have it. */
  public definitionOf(group: string, kind: string): KubeObject | undefined {
    return this.tables.get(kind)?.get(group)?.definition;
  }

  /** The CRD that gives a kind its schema: that one, or else a saved one. Our compact ones give way to both. */
  public schemaSourceOf(group: string, kind: string): KubeObject | undefined {
    const { definition, saved } = this.tables.get(kind)?.get(group) ?? {};
    return saved && (!definition || (isCompactCrd(definition) && !isCompactCrd(saved))) ? saved : definition;
  }

  /** The object that brings it. */
  public crdOf(group: string, kind: string): Resource | undefined {
    const name = this.definitionOf(group, kind)?.metadata?.name;
    const copies = this.appliedCopiesOf(this.find('apiextensions.k8s.io', 'CustomResourceDefinition', '', name));
    // A compact one of ours never replaces the real one.
    return copies.find(({ body }) => !isCompactCrd(body)) ?? copies[0];
  }

  /** Whether two objects are ours to place or to judge, and in one line of waves. */
  public areSyncedTogether(a: Resource, b: Resource): boolean {
    return !a.external && !b.external && this.platform.lineOf(a) === this.platform.lineOf(b);
  }

  /** The object and its copies. */
  public holdersOf(resource: Resource): readonly Resource[] {
    const first = this.copies.size > 0 ? this.get(resource.key)! : resource;
    return [first, ...(this.copies.get(first) ?? [])];
  }

  /** Those of them that an install applies. */
  public appliedCopiesOf(resource: Resource | undefined): Resource[] {
    return resource ? this.holdersOf(resource).filter((holder) => isApplied(this, holder)) : [];
  }

  public isClusterScoped(group: string, kind: string): boolean {
    return this.tables.get(kind)?.get(group)?.clusterScoped ?? isKnownClusterScoped(group, kind);
  }

  /** The name by which RBAC and webhooks know a kind. */
  public pluralOf(group: string, kind: string): string {
    return text(this.tables.get(kind)?.get(group)?.definition?.spec?.names?.plural) || guessPlural(kind);
  }

  /** Computes a view of the objects once, however many rules and checks ask for it. */
  public view<T>(derive: (objects: ObjectIndex) => T): T {
    let view = this.derived.get(derive);
    if (view === undefined && !this.derived.has(derive)) this.derived.set(derive, (view = derive(this)));
    return view as T;
  }

  private tableFor(group: string, kind: string): KindTable {
    let byGroup = this.tables.get(kind);
    if (!byGroup) this.tables.set(kind, (byGroup = new Map()));
    let table = byGroup.get(group);
    if (!table) byGroup.set(group, (table = new KindTable(group, kind)));
    return table;
  }
}

/** A view that takes an argument, and is computed once for each that is asked about. */
export function keyedView<K, V>(derive: (objects: ObjectIndex, key: K) => V): (objects: ObjectIndex, key: K) => V {
  const memoized = (objects: ObjectIndex): ((key: K) => V) => memoize((key) => derive(objects, key));
  return (objects, key) => objects.view(memoized)(key);
}
