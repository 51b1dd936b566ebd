import { compareText, groupBy, memoize } from '../manifest/json';
import { keyOf, Resource, writtenNamespaceOf } from '../manifest/resource';
import { StoredEdge } from '../manifest/stored-order';
import { ObjectIndex } from '../model/object-index';
import { edge, Edge, HANGS_WITHOUT, isResource, junction, Vertex } from './edge';

const GROUP_MARK = '@';

/** Not `key`, which for an object with a `generateName` holds all of its content. */
export function referenceTo(vertex: Vertex): string {
  return isResource(vertex)
    ? keyOf(vertex.group, vertex.kind, writtenNamespaceOf(vertex), vertex.name)
    : GROUP_MARK + vertex.key;
}

function byKindAndName(objects: ObjectIndex): Map<string, Resource[]> {
  return groupBy(objects.all, ({ group, kind, name }) => keyOf(group, kind, '', name));
}

/** A reference holds the namespace as it was written. Of several objects with none, it means that of its own unit. */
function referredTo(objects: ObjectIndex, reference: string, holder: Resource): readonly Resource[] {
  const [group, kind, namespace, ...name] = reference.split('/');
  const exact = namespace && objects.get(reference);
  if (exact) return [exact];
  const named = objects.view(byKindAndName).get(keyOf(group, kind, '', name.join('/'))) ?? [];
  if (namespace) return named.filter((each) => each.namespace === namespace);
  const hadNone = named.filter((each) => each.isNamespaceFilled || writtenNamespaceOf(each) === '');
  // Otherwise someone has edited the file since.
  const found = hadNone.length > 0 ? hadNone : named;
  const beside = found.filter(({ unit }) => unit === holder.unit);
  return beside.length > 0 ? beside : found;
}

/** The declared edges that the objects' bundles kept. An edge whose object has been removed is gone with it. */
export function storedEdges(objects: ObjectIndex): Edge[] {
  const groupCalled = memoize(junction);
  const endsOf = (reference: string | undefined, holder: Resource): readonly Vertex[] => {
    if (reference === undefined) return [holder];
    return reference.startsWith(GROUP_MARK)
      ? [groupCalled(reference.slice(GROUP_MARK.length))]
      : referredTo(objects, reference, holder);
  };
  const edges: Edge[] = [];
  for (const holder of objects.own.filter(({ order }) => order?.edges)) {
    for (const { before, after, strength, reason = '', preference, guess, hangs } of holder.order?.edges ?? []) {
      const options = { preference, guess, hazard: hangs ? HANGS_WITHOUT.hazard : undefined };
      for (const from of endsOf(before, holder)) {
        for (const to of endsOf(after, holder)) edges.push(edge(from, to, strength, reason, options));
      }
    }
  }
  return edges;
}

function isOwn(vertex: Vertex): vertex is Resource {
  return isResource(vertex) && !vertex.external;
}

function firstByKey(a: Resource | undefined, b: Resource): Resource {
  return a && compareText(a.key, b.key) <= 0 ? a : b;
}

/** Picks the object that keeps an edge: the one that waits, or else one near it. */
function holderFinder(objects: ObjectIndex, declared: readonly Edge[]): (edge: Edge) => Resource {
  const memberOf = new Map<Vertex, Resource>();
  declared.forEach(({ before, after }) => {
    if (isOwn(after) && !isResource(before)) memberOf.set(before, firstByKey(memberOf.get(before), after));
    if (isOwn(before) && !isResource(after)) memberOf.set(after, firstByKey(memberOf.get(after), before));
  });
  let anyObject: Resource | undefined;
  return ({ before, after }) => {
    if (isOwn(after)) return after;
    if (isOwn(before)) return before;
    return memberOf.get(after) ?? memberOf.get(before) ?? (anyObject ??= objects.own.reduce(firstByKey));
  };
}

/** An edge as its holder keeps it, and that as JSON, by which edges are sorted and told apart. */
interface Kept {
  readonly stored: StoredEdge;
  readonly json: string;
}

function keptBy(holder: Resource, { before, after, strength, reason, preference, guess, hazard }: Edge): Kept {
  const stored: StoredEdge = {
    before: before === holder ? undefined : referenceTo(before),
    after: after === holder ? undefined : referenceTo(after),
    strength,
    reason: reason || undefined,
    preference,
    guess: guess || undefined,
    hangs: hazard ? true : undefined,
  };
  return { stored, json: JSON.stringify(stored) };
}

/** Whether two edges differ in nothing but which object holds them. */
function areAlike(a: Edge, holderOfA: Resource, b: Edge, holderOfB: Resource): boolean {
  return (
    (a.before === holderOfA ? b.before === holderOfB : b.before === a.before && b.before !== holderOfB) &&
    (a.after === holderOfA ? b.after === holderOfB : b.after === a.after && b.after !== holderOfB) &&
    a.strength === b.strength &&
    a.reason === b.reason &&
    a.preference === b.preference &&
    a.guess === b.guess &&
    a.hazard === b.hazard
  );
}

/** The edges that an object keeps. The members of a group keep the same ones, and share one list. */
class EdgeList {
  private longer?: Map<Kept, EdgeList>;
  private sorted?: StoredEdge[];

  public constructor(
    private readonly last?: Kept,
    private readonly rest?: EdgeList,
  ) {}

  public with(kept: Kept): EdgeList {
    this.longer ??= new Map();
    if (!this.longer.has(kept)) this.longer.set(kept, new EdgeList(kept, this));
    return this.longer.get(kept)!;
  }

  public get edges(): StoredEdge[] {
    if (this.sorted) return this.sorted;
    const byJson = new Map<string, StoredEdge>();
    for (let { last, rest } = this; last; { last, rest } = rest!) byJson.set(last.json, last.stored);
    return (this.sorted = [...byJson.keys()].sort(compareText).map((json) => byJson.get(json)!));
  }
}

/** Gives each declared edge to one object to keep. The result is by position. */
export function edgesToStore(objects: ObjectIndex, declared: readonly Edge[]): (readonly StoredEdge[] | undefined)[] {
  if (objects.own.length === 0 || declared.length === 0) return [];
  const holderOf = holderFinder(objects, declared);
  const none = new EdgeList();
  const lists = objects.own.map(() => none);
  let previous: { edge: Edge; holder: Resource; kept: Kept } | undefined;
  declared.forEach((each) => {
    const holder = holderOf(each);
    if (!previous || !areAlike(previous.edge, previous.holder, each, holder)) {
      previous = { edge: each, holder, kept: keptBy(holder, each) };
    }
    lists[holder.position] = lists[holder.position].with(previous.kept);
  });
  return lists.map((list) => (list === none ? undefined : list.edges));
}
