import { list, text, Untyped } from '../manifest/json';
import { ObjectIndex } from '../manifest/object-index';
import { Workload, workloads } from './workloads';

/** An object in its own namespace that a pod names. */
export interface PodReference {
  readonly workload: Workload;
  readonly kind: 'ConfigMap' | 'Secret' | 'PersistentVolumeClaim';
  readonly name: string;
  /** The pod starts without it. */
  readonly optional: boolean;
  /** It serves to pull images, which a node may manage without it. */
  readonly forPulling?: boolean;
}

export function podReferences(objects: ObjectIndex): PodReference[] {
  const references: PodReference[] = [];
  let workload: Workload;
  const add = (kind: PodReference['kind'], source: Untyped, field = 'name'): void => {
    const name = source && text(source[field]);
    if (name) references.push({ workload, kind, name, optional: source.optional === true });
  };
  const addProjected = (source: Untyped): void => {
    add('ConfigMap', source?.configMap);
    add('Secret', source?.secret);
  };
  const addVolume = (volume: Untyped): void => {
    add('ConfigMap', volume?.configMap);
    add('Secret', volume?.secret, 'secretName');
    add('Secret', volume?.csi?.nodePublishSecretRef);
    add('PersistentVolumeClaim', volume?.persistentVolumeClaim, 'claimName');
    list(volume?.projected?.sources).forEach(addProjected);
  };
  const addSource = (source: Untyped): void => {
    add('ConfigMap', source?.configMapRef);
    add('Secret', source?.secretRef);
  };
  const addVariable = (variable: Untyped): void => {
    add('ConfigMap', variable?.valueFrom?.configMapKeyRef);
    add('Secret', variable?.valueFrom?.secretKeyRef);
  };
  const addContainer = ({ envFrom, env }: Untyped): void => {
    list(envFrom).forEach(addSource);
    list(env).forEach(addVariable);
  };
  const addPullSecret = (secret: Untyped): void => {
    const name = text(secret?.name);
    if (name) references.push({ workload, kind: 'Secret', name, optional: false, forPulling: true });
  };
  objects.view(workloads).forEach((each) => {
    workload = each;
    list(each.pod.volumes).forEach(addVolume);
    each.containers.forEach(addContainer);
    list(each.pod.imagePullSecrets).forEach(addPullSecret);
  });
  return references;
}
