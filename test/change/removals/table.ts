// Removals, renames and moves, each with what becomes of its objects. The cluster tests play them on the real deployers.
import { object } from '../../input/files/support';
import { Files, repositoryWith } from '../../input/repository/support';
import { command } from '../../support/cli';

export type Fate = 'deleted' | 'left-behind' | 'replaced' | 'may-be-replaced' | 'refused' | 'updated';

export interface Row<Side> {
  readonly change: string;
  /** Its own, so that all rows can be played at once. */
  readonly namespace: string;
  side(isNew: boolean, namespace: string): Side;
  /** What is deployed first, where the old side is paused and so would not deploy itself. */
  unpaused?(namespace: string): Side;
  /** By `Kind/name` in its namespace, or by `Kind//name` for an object that has none. */
  readonly fates: Readonly<Record<string, Fate>>;
  /** An update leaves the object as it is, since only its owner changes. */
  readonly isMove?: boolean;
}

/** Where the test cluster's Git server answers. */
export const GIT_URL = 'http://127.0.0.1:9418/platform.git';
export const CLAIM = 'PersistentVolumeClaim/data';
export const SETTINGS = 'ConfigMap/settings';
export const BINDING = 'RoleBinding/admins';

export const claim = (metadata: object = {}, storageClassName = 'slow') =>
  object('v1', 'PersistentVolumeClaim', 'data', {
    metadata,
    spec: { storageClassName, accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } },
  });

export const configMap = (name: string, metadata: object = {}, more: object = {}) =>
  object('v1', 'ConfigMap', name, { metadata, data: { mode: 'old' }, ...more });

export const binding = (metadata: object = {}) =>
  object('rbac.authorization.k8s.io/v1', 'RoleBinding', 'admins', {
    metadata,
    roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: 'admin' },
    subjects: [{ apiGroup: 'rbac.authorization.k8s.io', kind: 'Group', name: 'contractors' }],
  });

/** It never gets a pod, but its controller makes the claim `data-db-0`. */
export const statefulSet = (whenDeleted: string) =>
  object('apps/v1', 'StatefulSet', 'db', {
    spec: {
      selector: { matchLabels: { app: 'db' } },
      template: { metadata: { labels: { app: 'db' } }, spec: { containers: [{ name: 'main', image: 'db:1' }] } },
      persistentVolumeClaimRetentionPolicy: { whenDeleted },
      volumeClaimTemplates: [claim()],
    },
  });

export const job = (image: string, metadata: object = {}) =>
  object('batch/v1', 'Job', 'migrate', {
    metadata,
    spec: { suspend: true, template: { spec: { restartPolicy: 'Never', containers: [{ name: 'main', image }] } } },
  });

export function crd(group: string) {
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  const versions = [{ name: 'v1', served: true, storage: true, schema }];
  const names = { kind: 'Widget', plural: 'widgets' };
  return object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', `widgets.${group}.example.com`, {
    spec: { group: `${group}.example.com`, scope: 'Namespaced', names, versions },
  });
}

export const crdLabel = (group: string) => `CustomResourceDefinition//widgets.${group}.example.com`;

/** The objects on the old side alone. */
export const untilNow = <T>(isNew: boolean, ...objects: T[]): T[] => (isNew ? [] : objects);

export function watchedIn({ namespace, fates }: Row<unknown>) {
  return Object.entries(fates).map(([label, fate]) => {
    const [kind, ...rest] = label.split('/');
    return { label, fate, kind, name: rest.at(-1)!, namespace: rest.length > 1 ? undefined : namespace };
  });
}

export type Stage = 'unpaused' | 'old' | 'new';

export function filesOf(rows: readonly Row<Files>[], stage: Stage): Files {
  const sideOf = (row: Row<Files>) =>
    (stage === 'unpaused' && row.unpaused?.(row.namespace)) || row.side(stage === 'new', row.namespace);
  const files: Files = Object.assign({}, ...rows.map(sideOf));
  return Object.fromEntries(Object.entries(files).filter(([, content]) => content.length > 0));
}

/** What `diff` says of the watched objects of a row. */
export async function foretold(row: Row<unknown>, old: string, now: string): Promise<Record<string, Fate | undefined>> {
  const { stdout, stderr } = await command(['diff', old, now, '--format=json'], { env: process.env });
  if (!stdout) throw new Error(stderr);
  const { changes, ownerMoves } = JSON.parse(stdout);
  const fates = watchedIn(row).map(({ label, kind, namespace, name }) => {
    const isIt = ({ object: its }: any) => its.kind === kind && its.namespace === namespace && its.name === name;
    return [label, [...changes, ...ownerMoves].find((each) => isIt(each) && each.fate)?.fate];
  });
  return Object.fromEntries(fates);
}

/** @param shared what the repository holds beside the row */
export function foretoldInRepository(row: Row<Files>, shared: Files) {
  const [old, now] = (['old', 'new'] as const).map((stage) =>
    repositoryWith({ ...shared, ...filesOf([row], stage) }, GIT_URL),
  );
  return foretold(row, old, now);
}
