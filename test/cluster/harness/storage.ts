import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { CLUSTER_STATE, NODE_NAME } from './cluster';
import { applyObjects, getObject } from './kubectl';

let volumeCount = 0;

/**
 * A default WaitForFirstConsumer class named `local`, with empty volumes that behave like cloud disks, `fsGroup`
 * included.
 */
export function createStorage({ volumes = 6, accessMode = 'ReadWriteOnce' } = {}): void {
  const storageClass = {
    apiVersion: 'storage.k8s.io/v1',
    kind: 'StorageClass',
    metadata: { name: 'local', annotations: { 'storageclass.kubernetes.io/is-default-class': 'true' } },
    provisioner: 'kubernetes.io/no-provisioner',
    volumeBindingMode: 'WaitForFirstConsumer',
  };
  applyObjects(
    storageClass,
    ...Array.from({ length: volumes }, () => {
      const name = `local-${volumeCount++}`;
      const path = join(CLUSTER_STATE, 'volumes', name);
      mkdirSync(path, { recursive: true });
      const nodeSelectorTerms = [
        { matchExpressions: [{ key: 'kubernetes.io/hostname', operator: 'In', values: [NODE_NAME] }] },
      ];
      const spec = {
        storageClassName: 'local',
        capacity: { storage: '100Gi' },
        accessModes: [accessMode],
        local: { path },
      };
      return {
        apiVersion: 'v1',
        kind: 'PersistentVolume',
        metadata: { name },
        spec: { ...spec, nodeAffinity: { required: { nodeSelectorTerms } } },
      };
    }),
  );
}

/** The folder behind a bound claim, which the test can read and write. */
export function claimFolder(name: string, namespace: string): string {
  return getObject('persistentvolume', getObject('persistentvolumeclaim', name, namespace).spec.volumeName).spec.local
    .path;
}
