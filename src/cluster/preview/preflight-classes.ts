import { errorAt, Finding, warningAt } from '../../findings/finding';
import { FindingId } from '../../findings/ids';
import { someOf } from '../../findings/wording';
import { appendTo, KubeObject } from '../../manifest/json';
import { isKind, labelOf, Resource } from '../../manifest/resource';
import { defaultStorageClasses, defaultClasses } from '../../model/candidates';
import { ObjectIndex } from '../../model/object-index';
import { allReferences } from '../../model/references';
import { Relation } from '../../model/references/reference';
import { isMet, resolve } from '../../model/resolve';
import { resourceOf } from '../client/connection';
import { isForbidden } from '../client/messages';
import { Target } from '../target';

const DEFAULT = '';

interface ClassKind {
  readonly id: FindingId;
  readonly group: string;
  readonly kind: string;
  readonly consequence: string;
  readonly relation: Relation;
  defaultsIn(objects: ObjectIndex): readonly Resource[];
}

const CLASS_KINDS: readonly ClassKind[] = [
  {
    id: 'missing-storage-class',
    group: 'storage.k8s.io',
    kind: 'StorageClass',
    defaultsIn: defaultStorageClasses,
    consequence: 'may stay unbound',
    relation: 'storage-class',
  },
  {
    id: 'missing-ingress-class',
    group: 'networking.k8s.io',
    kind: 'IngressClass',
    defaultsIn: defaultClasses,
    consequence: 'may not be served',
    relation: 'route-class',
  },
];

async function missingOfKind({ connection, objects }: Target, classKind: ClassKind): Promise<Finding[]> {
  const { id, group, kind, consequence, relation } = classKind;
  const users = new Map<string, Resource[]>();
  for (const reference of allReferences(objects, 'default-class', relation)) {
    const { from, optional } = reference;
    const name = reference.relation === relation ? reference.name : DEFAULT;
    const isNeeded = reference.kind === kind && !optional;
    if (isNeeded && !isMet(resolve(objects, reference)) && users.get(name)?.at(-1) !== from)
      appendTo(users, name, from);
  }
  if (users.size === 0) return [];

  // This is only advice, and a user confined to a namespace may not list classes.
  const live = await connection.kubectl.getUnless([`${kind}.${group}`], isForbidden);
  if (!live) return [];
  for (const { metadata } of live) users.delete(metadata.name);
  if (classKind.defaultsIn(new ObjectIndex(live.map(resourceOf))).length > 0) users.delete(DEFAULT);
  const names = live.map(({ metadata }) => metadata.name);
  const fix = names.length > 0 ? `name one of ${someOf(names, 6)}, or add it` : 'install one';
  return [...users].map(([name, needy]) => {
    const missing = name === DEFAULT ? `default ${kind}` : `${kind} ${name}`;
    const cause = `the cluster has no ${missing}, so ${someOf(needy.map(labelOf))} ${consequence}`;
    return warningAt(needy[0], id, cause, fix);
  });
}

/** Only warnings: static volumes need no class, and a controller may serve an Ingress that has none. */
export async function missingClasses(target: Target): Promise<Finding[]> {
  return (await Promise.all(CLASS_KINDS.map((classKind) => missingOfKind(target, classKind)))).flat();
}

/** Replacing the class would hand another controller's routes to ours, so it is refused even with `--delete-and-recreate`. */
export function takenClass(resource: Resource, live: KubeObject | undefined): Finding[] {
  const controller = live?.spec?.controller;
  if (!isKind(resource, 'networking.k8s.io', 'IngressClass')) return [];
  if (!controller || controller === resource.body.spec?.controller) return [];
  const fix = 'remove that controller and its class first, or take the name out of classAliases or className';
  return [errorAt(resource, 'class-taken', `IngressClass ${resource.name} belongs to ${controller}`, fix)];
}
