// What each object refers to. A new kind of reference is taught here once, and every rule, check and command knows it.
import { appendTo, concatenated, groupBy, memoize } from '../../manifest/json';
import { isBuiltInGroup } from '../../manifest/kinds';
import { Resource, writtenNamespaceOf } from '../../manifest/resource';
import { ObjectIndex } from '../object-index';
import { referencesOfCertificates } from './certificates';
import { referencesOfOthers } from './others';
import { referencesOfPods } from './pods';
import { Reference, referrer, Relation } from './reference';
import { referencesOfRoutes } from './routes';
import { referencesOfWaits } from './waits';

const READERS = [referencesOfPods, referencesOfRoutes, referencesOfCertificates, referencesOfOthers, referencesOfWaits];
const NONE: readonly Reference[] = [];

function byRelation(objects: ObjectIndex): Map<Relation, Reference[]> {
  const found = new Map<Relation, Reference[]>();
  const refer = referrer((reference) => appendTo(found, reference.relation, reference));
  for (const read of READERS) read(objects, refer);
  return found;
}

function byObject(objects: ObjectIndex): (relation: Relation) => Map<Resource, Reference[]> {
  return memoize((relation) => groupBy(allReferences(objects, relation), ({ from }) => from));
}

/** The references of all objects: those of these relations, or with none given all of them. */
export function allReferences(objects: ObjectIndex, ...relations: Relation[]): readonly Reference[] {
  const known = objects.view(byRelation);
  const lists =
    relations.length > 0
      ? relations.flatMap((relation) => (known.has(relation) ? [known.get(relation)!] : []))
      : [...known.values()];
  return lists.length === 1 ? lists[0] : concatenated(lists);
}

/** What one object refers to in one way. */
export function references(objects: ObjectIndex, resource: Resource, relation: Relation): readonly Reference[] {
  return objects.view(byObject)(relation).get(resource) ?? NONE;
}

/**
 * Every object refers to its namespace, so here only the first of each unit in each namespace does.
 * @param resources in the order that counts
 */
export function namespaceReferences(objects: ObjectIndex, resources = objects.own): Reference[] {
  const firsts = new Map<string, Reference>();
  const refer = referrer((reference) => firsts.set(`${reference.from.unit} ${reference.name}`, reference));
  for (const resource of resources) {
    const known = firsts.get(`${resource.unit} ${resource.namespace}`);
    if (known && !known.optional) continue;
    // A kind whose CRD is not at hand may have no namespace, whatever its manifest says.
    const optional = !isBuiltInGroup(resource.group) && !objects.definitionOf(resource.group, resource.kind);
    if (!optional || (!known && writtenNamespaceOf(resource) !== ''))
      refer(resource, 'namespace', ['', 'Namespace'], resource.namespace, 'metadata.namespace', { optional });
  }
  return [...firsts.values()];
}
