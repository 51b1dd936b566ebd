import { appendTo, text } from '../manifest/json';
import { ObjectIndex } from '../manifest/object-index';
import { annotationOf, Resource } from '../manifest/resource';
import { podReferences } from './pod-references';

/** For each claim, the workloads that start a pod on it when they are installed. */
export function claimConsumers(objects: ObjectIndex): Map<Resource, Resource[]> {
  const consumers = new Map<Resource, Resource[]>();
  for (const { workload, kind, name } of objects.view(podReferences)) {
    const claim =
      kind === 'PersistentVolumeClaim' &&
      workload.life !== 'dormant' &&
      objects.find('', kind, workload.resource.namespace, name);
    if (claim) appendTo(consumers, claim, workload.resource);
  }
  return consumers;
}

/** The classes in the input that a claim's `storageClassName` may mean. Undefined means the default. */
export function storageClassesFor(objects: ObjectIndex, className: unknown): readonly Resource[] {
  return objects
    .ofKind('storage.k8s.io', 'StorageClass')
    .filter(({ name, body }) =>
      className === undefined || className === null
        ? annotationOf(body, 'storageclass.kubernetes.io/is-default-class') === 'true'
        : name === className,
    );
}

/** Whether the input shows that the claim binds with no pod. Most clusters' default class waits for one. */
export function bindsAtOnce(objects: ObjectIndex, { body }: Resource): boolean {
  if (text(body.spec?.volumeName) || body.spec?.storageClassName === '') return true;
  const classes = storageClassesFor(objects, body.spec?.storageClassName);
  return (
    classes.length > 0 &&
    classes.every((storageClass) => storageClass.body.volumeBindingMode !== 'WaitForFirstConsumer')
  );
}
