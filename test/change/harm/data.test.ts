import { edited } from '../update-cases';
import { testHarm } from './cases';
import { annotated, byQuantity, claim, database, level, object, onClaim, renamed, traefik } from './objects';

const deleting = edited(database, {
  'spec.persistentVolumeClaimRetentionPolicy': { whenDeleted: 'Delete', whenScaled: 'Delete' },
});
const kustomization = (spec: object) => object('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', 'a', { spec });

testHarm([
  ['a claim is removed', [claim], [], 'data-removed pruning it deletes the data'],
  ['a claim is renamed', [claim], [renamed(claim)], 'data-removed PersistentVolumeClaim/ns/other starts empty'],
  [
    'a marked claim is removed',
    [annotated(claim, { 'argocd.argoproj.io/sync-options': 'Prune=false' })],
    [],
    'data-left-behind it is marked Prune=false',
  ],
  [
    'a Namespace and a CRD are removed',
    [level('baseline'), byQuantity],
    [],
    'data-removed everything in it',
    'data-removed every Widget',
  ],
  ['a StatefulSet is renamed', [database], [renamed(database)], 'data-left-behind starts empty'],
  ['a StatefulSet that deletes its claims is removed', [deleting], [], 'data-removed its claims'],
  ['it is scaled down', [deleting], [edited(deleting, { 'spec.replicas': 1 })], 'data-removed from 3 to 1'],
  ['one that keeps them is scaled down', [database], [edited(database, { 'spec.replicas': 1 })]],
  [
    'another claim is mounted',
    [onClaim('a')],
    [onClaim('b')],
    'data-left-behind the claim a',
    'workload-restarts volumes[v]',
  ],
  [
    'another ACME store',
    [traefik('a.json')],
    [traefik('b.json')],
    'acme-store-changed a.json',
    'workload-restarts args',
  ],
  [
    "an operator's database goes",
    [object('postgresql.cnpg.io/v1', 'Cluster', 'db', { spec: { storage: { size: '1Gi' } } })],
    [],
    'data-removed the data that its operator keeps',
  ],
  ['a custom resource of an unknown kind goes', [object('example.com/v1', 'Pool', 'a')], [], 'data-removed any data'],
  ['a custom resource that holds settings alone goes', [object('monitoring.coreos.com/v1', 'PodMonitor', 'a')], []],
  [
    'a claim becomes a hook',
    [claim],
    [annotated(claim, { 'helm.sh/hook': 'pre-install' })],
    'data-removed becomes a hook',
  ],
  [
    'an ApplicationSet goes',
    [object('argoproj.io/v1alpha1', 'ApplicationSet', 'a')],
    [],
    'data-removed all that it deployed',
  ],
  [
    'a HelmRelease goes',
    [object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', 'a')],
    [],
    'data-removed all that it deployed',
  ],
  ['a Kustomization that prunes goes', [kustomization({ prune: true })], [], 'data-removed all that it deployed'],
  ['one that leaves its objects goes', [kustomization({ prune: true, deletionPolicy: 'Orphan' })], []],
]);
