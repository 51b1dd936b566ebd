import { appendTo, compareText } from '../manifest/json';
import { isKnownClusterScoped } from '../manifest/kinds';
import { ObjectIndex } from '../manifest/object-index';
import { annotationOf, Resource } from '../manifest/resource';
import { SERVING_CERTIFICATE } from './ecosystems/openshift';
import { RelatedObject } from './facts';
import { Described, described } from './knowledge';
import { expand } from './placeholders';

/** An object as another one names it. */
export interface Address {
  readonly group: string;
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
}

/** The objects that a fact stands for in this resource. */
export function addressesOf(related: RelatedObject, { body, namespace: own }: Resource): Address[] {
  const names = expand(related.name, body);
  if (names.length === 0) return [];
  const given = related.namespace === undefined ? [] : [...new Set(expand(related.namespace, body))];
  // In a list of references, only some may name a namespace.
  const namespaces = given.length === 0 || (names.length > 1 && !given.includes(own)) ? [...given, own] : given;
  return [...new Set(expand(related.kind, body))].flatMap((type) => {
    const slash = type.indexOf('/');
    const [group, kind] = [type.slice(0, Math.max(0, slash)), type.slice(slash + 1)];
    const places = isKnownClusterScoped(group, kind) ? [''] : namespaces;
    return places.flatMap((namespace) => names.map((name) => ({ group, kind, namespace, name })));
  });
}

/** What the facts say that the install's resources make, each with its maker. */
export function madeObjects(objects: ObjectIndex): (Address & Described)[] {
  return objects
    .view(described)
    .flatMap(({ resource, facts }) =>
      (facts.makes ?? [])
        .flatMap((related) => addressesOf(related, resource))
        .map((address) => ({ ...address, resource, facts })),
    );
}

/** One maker is enough for an object to exist, and each is an edge to every user. */
const MAX_MAKERS = 4;

function makersByAddress(objects: ObjectIndex): Map<string, Resource[]> {
  const makers = new Map<string, Resource[]>();
  for (const { kind, namespace, name, resource: maker } of objects.view(madeObjects)) {
    for (const key of [`${kind}/${namespace}/${name}`, `${kind}/*/${name}`])
      if (makers.get(key)?.at(-1) !== maker) appendTo(makers, key, maker);
  }
  for (const service of objects.ofKind('', 'Service')) {
    const name = annotationOf(service.body, SERVING_CERTIFICATE);
    if (name) appendTo(makers, `Secret/${service.namespace}/${name}`, service);
  }
  for (const ofOne of makers.values()) ofOne.sort((a, b) => compareText(a.key, b.key)).splice(MAX_MAKERS);
  return makers;
}

/** The resources that are known to make an object. One that names no namespace answers for all. */
export function makersOf(objects: ObjectIndex, kind: string, namespace: string, name: string): readonly Resource[] {
  const makers = objects.view(makersByAddress);
  return (makers.size > 0 && (makers.get(`${kind}/${namespace}/${name}`) ?? makers.get(`${kind}//${name}`))) || [];
}

/** A chart may give only some of its objects their namespace, so one with none may mean a maker in any. */
export function makersAnywhere(objects: ObjectIndex, kind: string, name: string): readonly Resource[] {
  return makersOf(objects, kind, '*', name);
}
