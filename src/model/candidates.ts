// The references that name no one object, and that any of several may meet.
import { groupBy, text } from '../manifest/json';
import { annotationOf, labelsOf, Resource } from '../manifest/resource';
import { isApplied } from './applied';
import { ANY_NAME } from './ecosystems/ecosystem';
import { keyedView, ObjectIndex } from './object-index';
import { Address, ANY_NAMESPACE, Reference } from './references/reference';
import { NETWORKING } from './references/routes';
import { matchesSelector } from './selectors';

const DEFAULT_MARKS = [
  'storageclass.kubernetes.io/is-default-class',
  'storageclass.beta.kubernetes.io/is-default-class',
];

export function defaultStorageClasses(objects: ObjectIndex): Resource[] {
  return objects
    .ofKind('storage.k8s.io', 'StorageClass')
    .filter(
      (each) => DEFAULT_MARKS.some((mark) => annotationOf(each.body, mark) === 'true') && isApplied(objects, each),
    );
}

export function defaultClasses(objects: ObjectIndex): Resource[] {
  return objects
    .ofKind(NETWORKING, 'IngressClass')
    .filter(({ body }) => annotationOf(body, 'ingressclass.kubernetes.io/is-default-class') === 'true')
    .filter((each) => isApplied(objects, each));
}

const SORTED_BY = {
  namespace: ({ namespace }: Resource): string => namespace,
  name: ({ name }: Resource): string => name,
  api: ({ body }: Resource): string => text(body.spec?.group),
};

const sorted = keyedView((objects, key: string) => {
  const [by, group, kind] = key.split('/');
  const applied = objects.ofKind(group, kind).filter((each) => isApplied(objects, each));
  return groupBy(applied, SORTED_BY[by as keyof typeof SORTED_BY]);
});

function those(objects: ObjectIndex, { group, kind }: Address, by: keyof typeof SORTED_BY, value: string): Resource[] {
  return sorted(objects, `${by}/${group}/${kind}`).get(value) ?? [];
}

/** The objects of which any one meets a reference. Undefined for one that names a single object. */
export function candidatesOf(
  objects: ObjectIndex,
  target: Address & Partial<Pick<Reference, 'relation' | 'holder'>>,
): readonly Resource[] | undefined {
  const { kind, namespace, name, relation } = target;
  if (name === ANY_NAME && relation === 'parameter') {
    const all = [...sorted(objects, `namespace/${target.group}/${kind}`)];
    const within = all.flatMap(([home, some]) => (namespace === ANY_NAMESPACE || home === namespace ? some : []));
    return within.filter(({ body }) => matchesSelector(target.holder.selector, labelsOf(body)));
  }
  if (name === ANY_NAME) return those(objects, target, 'namespace', namespace);
  if (namespace === ANY_NAMESPACE) return those(objects, target, 'name', name);
  if (relation === 'metrics-api') return those(objects, target, 'api', name);
  if (relation === 'default-class')
    return objects.view(kind === 'StorageClass' ? defaultStorageClasses : defaultClasses);
  return undefined;
}
