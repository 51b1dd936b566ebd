import { appendTo, record, text } from '../manifest/json';
import { Resource } from '../manifest/resource';
import { ObjectIndex } from './object-index';
import { allReferences, references } from './references';
import { targetOf, targetsOf } from './resolve';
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

/** The class that a claim names, or else the default ones. */
export function storageClassesOf(objects: ObjectIndex, claim: Resource): readonly Resource[] {
  const classes = [...references(objects, claim, 'storage-class'), ...references(objects, claim, 'default-class')];
  return classes.flatMap((reference) => targetsOf(objects, reference));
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
