import { appendTo, record, text, Untyped } from '../manifest/json';
import { annotationOf, Resource } from '../manifest/resource';
import { isApplied } from './applied';
import { ObjectIndex } from './object-index';
import { allReferences } from './references';
import { targetBy, targetOf } from './resolve';
import { isDormant } from './workloads';

/** For each claim, the workloads that start a pod on it when they are installed. */
export function claimConsumers(objects: ObjectIndex): Map<Resource, Resource[]> {
  const consumers = new Map<Resource, Resource[]>();
  for (const reference of allReferences(objects, 'claim')) {
    const [{ from }, claim] = [reference, targetOf(objects, reference)];
    // A pod that another sync brings may come at any time, or never.
    if (claim && !isDormant(objects, from) && objects.areSyncedTogether(claim, from)) appendTo(consumers, claim, from);
  }
  return consumers;
}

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

/** A claim that names its volume binds to that, whether or not its class exists. */
export function needsClass(spec: Untyped): boolean {
  return !text(spec?.volumeName);
}

/** An empty class is no class, and only an absent one means the default. */
export function takesDefaultClass(spec: Untyped): boolean {
  return spec?.storageClassName == null;
}

/** The class that a claim names, or else the default ones. */
export function storageClassesOf(objects: ObjectIndex, claim: Resource): Resource[] {
  if (takesDefaultClass(claim.body.spec)) return objects.view(defaultStorageClasses);
  return [targetBy(objects, claim, 'storage-class') ?? []].flat();
}

/** Whether the input shows that the claim binds with no pod. Most clusters' default class waits for one. */
export function bindsAtOnce(objects: ObjectIndex, claim: Resource): boolean {
  const { volumeName, storageClassName } = record(claim.body.spec);
  if (text(volumeName) || storageClassName === '') return true;
  const classes = storageClassesOf(objects, claim);
  return (
    classes.length > 0 &&
    classes.every((storageClass) => storageClass.body.volumeBindingMode !== 'WaitForFirstConsumer')
  );
}
