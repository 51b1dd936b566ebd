import { appendTo, compareText } from '../manifest/json';
import { ObjectIndex } from '../manifest/object-index';
import { keyOf, Resource } from '../manifest/resource';
import { StoredEdge } from '../manifest/stored-order';
import { edge, Edge, HANGS_WITHOUT, isResource, Junction, junction, Vertex } from './edge';

const GROUP_MARK = '@';

/** Not `key`, which for an object with a `generateName` holds all of its content. */
export function referenceTo(vertex: Vertex): string {
  return isResource(vertex) ? keyOf(vertex.group, vertex.kind, vertex.namespace, vertex.name) : GROUP_MARK + vertex.key;
}

function byKindAndName(objects: ObjectIndex): Map<string, Resource[]> {
  const named = new Map<string, Resource[]>();
  for (const resource of objects.all)
    appendTo(named, keyOf(resource.group, resource.kind, '', resource.name), resource);
  return named;
}

function referredTo(objects: ObjectIndex, reference: string): readonly Resource[] {
  const exact = objects.get(reference);
  if (exact) return [exact];
  // The object has a generated name, or was stored with no namespace and has since been given one.
  const [group, kind, namespace, ...name] = reference.split('/');
  const named = objects.view(byKindAndName).get(keyOf(group, kind, '', name.join('/'))) ?? [];
  return named.filter((resource) => namespace === '' || resource.namespace === namespace);
}

/** The declared edges that the objects' bundles kept. An edge whose object has been removed is gone with it. */
export function storedEdges(objects: ObjectIndex): Edge[] {
  const groups = new Map<string, Junction>();
  const endsOf = (reference: string | undefined, holder: Resource): readonly Vertex[] => {
    if (reference === undefined) return [holder];
    if (!reference.startsWith(GROUP_MARK)) return referredTo(objects, reference);
    if (!groups.has(reference)) groups.set(reference, junction(reference.slice(GROUP_MARK.length)));
    return [groups.get(reference)!];
  };
  const edges: Edge[] = [];
  for (const holder of objects.own.filter(({ order }) => order?.edges)) {
    for (const { before, after, strength, reason = '', preference, hangs } of holder.order?.edges ?? []) {
      const options = { preference, hazard: hangs ? HANGS_WITHOUT.hazard : undefined };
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

/** Gives each declared edge to one object to keep: the one that waits, or else one near it. */
export function edgesToStore(objects: ObjectIndex, declared: readonly Edge[]): Map<Resource, StoredEdge[]> {
  const memberOf = new Map<Vertex, Resource>();
  for (const { before, after } of declared) {
    if (isOwn(after) && !isResource(before)) memberOf.set(before, firstByKey(memberOf.get(before), after));
    if (isOwn(before) && !isResource(after)) memberOf.set(after, firstByKey(memberOf.get(after), before));
  }
  let anyObject: Resource | undefined;
  const held = new Map<Resource, Map<string, StoredEdge>>();
  for (const { before, after, strength, reason, preference, hazard } of objects.own.length > 0 ? declared : []) {
    const holder =
      [after, before].find(isOwn) ??
      memberOf.get(after) ??
      memberOf.get(before) ??
      (anyObject ??= objects.own.reduce(firstByKey));
    const stored: StoredEdge = {
      before: before === holder ? undefined : referenceTo(before),
      after: after === holder ? undefined : referenceTo(after),
      strength,
      reason: reason || undefined,
      preference,
      hangs: hazard ? true : undefined,
    };
    held.set(holder, (held.get(holder) ?? new Map()).set(JSON.stringify(stored), stored));
  }
  const sorted = (byText: Map<string, StoredEdge>): StoredEdge[] =>
    [...byText.keys()].sort(compareText).map((text) => byText.get(text)!);
  return new Map([...held].map(([holder, byText]) => [holder, sorted(byText)]));
}
