import { appendTo, list, text, Untyped } from '../manifest/json';
import { ObjectIndex } from '../manifest/object-index';
import { annotationOf, Resource } from '../manifest/resource';
import { podReferences } from './pod-references';
import { Workload, workloads } from './workloads';

/** Each claim, and each template of one in a StatefulSet or an ephemeral volume, with the object that holds it. */
export function claimSpecs(objects: ObjectIndex): { owner: Resource; spec: Untyped }[] {
  const specs = objects.ofKind('', 'PersistentVolumeClaim').map((owner) => ({ owner, spec: owner.body.spec }));
  const mayClaim = ({ resource, pod }: Workload): unknown => resource.body.spec?.volumeClaimTemplates ?? pod.volumes;
  for (const { resource: owner, pod, life } of objects.view(workloads).filter(mayClaim)) {
    for (const template of list(owner.body.spec?.volumeClaimTemplates)) specs.push({ owner, spec: template?.spec });
    for (const volume of life === 'dormant' ? [] : list(pod.volumes))
      if (volume?.ephemeral) specs.push({ owner, spec: volume.ephemeral.volumeClaimTemplate?.spec });
  }
  return specs;
}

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
  if (className === undefined || className === null) return objects.view(defaultStorageClasses);
  const named = objects.find('storage.k8s.io', 'StorageClass', '', className);
  return named ? [named] : [];
}

function defaultStorageClasses(objects: ObjectIndex): Resource[] {
  return objects
    .ofKind('storage.k8s.io', 'StorageClass')
    .filter(({ body }) => annotationOf(body, 'storageclass.kubernetes.io/is-default-class') === 'true');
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
