import { ApplyMethod } from '../deployers/deployer';
import { Resource, writtenNamespaceOf } from '../manifest/resource';
import { ObjectIndex } from '../model/object-index';
import { FieldChange } from './meaning/differences';

export interface Sides<T> {
  readonly before: T;
  readonly after: T;
}

/** An object that is on both sides and differs. */
export interface Update {
  readonly before: Resource;
  readonly after: Resource;
  /** With no Secret's value. */
  readonly fields: readonly FieldChange[];
  /** Absent where its deployer is not known. */
  readonly applyMethod?: ApplyMethod;
}

/** The same object on the other side. Where its unit has a destination on one side alone, that does not change it. */
export function counterpart(resource: Resource, side: ObjectIndex): Resource | undefined {
  const { group, kind, namespace, name, unit } = resource;
  if (resource.clusterScoped || writtenNamespaceOf(resource) !== '') return side.at(group, kind, namespace, name);
  const there = side.platform.unitOf(resource)?.sync?.namespace ?? '';
  const found = !namespace !== !there ? side.at(group, kind, there, name) : undefined;
  return (found && side.holdersOf(found).find((each) => each.unit === unit)) ?? side.at(group, kind, namespace, name);
}
