import { list, record, text, Untyped } from '../manifest/json';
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
  for (const workload of objects.view(workloads)) {
    const add = (
      kind: PodReference['kind'],
      source: Untyped,
      field = 'name',
      optional = source?.optional === true,
    ): void => {
      const name = text(source?.[field]);
      if (name) references.push({ workload, kind, name, optional });
    };
    for (const volume of list(workload.pod.volumes).map(record)) {
      add('ConfigMap', volume.configMap);
      add('Secret', volume.secret, 'secretName');
      add('Secret', volume.csi?.nodePublishSecretRef);
      add('PersistentVolumeClaim', volume.persistentVolumeClaim, 'claimName');
      for (const source of list(volume.projected?.sources)) {
        add('ConfigMap', source?.configMap);
        add('Secret', source?.secret);
      }
    }
    for (const container of workload.containers) {
      for (const source of list(container.envFrom)) {
        add('ConfigMap', source?.configMapRef);
        add('Secret', source?.secretRef);
      }
      for (const variable of list(container.env)) {
        add('ConfigMap', variable?.valueFrom?.configMapKeyRef);
        add('Secret', variable?.valueFrom?.secretKeyRef);
      }
    }
    for (const secret of list(workload.pod.imagePullSecrets)) {
      const name = text(secret?.name);
      if (name) references.push({ workload, kind: 'Secret', name, optional: false, forPulling: true });
    }
  }
  return references;
}
