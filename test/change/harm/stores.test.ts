import { edited } from '../update-cases';
import { testHarm } from './cases';
import { annotated, object } from './objects';

const of = (group: string, kind: string, spec: object = {}) => object(`${group}/v1`, kind, 'a', { spec });
const instance = (spec: object) => of('rds.aws.upbound.io', 'Instance', spec);

const LOST = 'data-removed the store that it stands for';

const MARKED: [store: any, key: string, value: string][] = [
  [of('s3.services.k8s.aws', 'Bucket'), 'services.k8s.aws/deletion-policy', 'retain'],
  [of('sql.cnrm.cloud.google.com', 'SQLInstance'), 'cnrm.cloud.google.com/deletion-policy', 'abandon'],
  [of('storage.azure.com', 'StorageAccount'), 'serviceoperator.azure.com/reconcile-policy', 'detach-on-delete'],
  [of('kafka.strimzi.io', 'KafkaTopic'), 'strimzi.io/managed', 'false'],
];

for (const [store, key, value] of MARKED) {
  testHarm([
    [`a ${store.kind} goes`, [store], [], 'data-removed pruning it deletes the'],
    [`one marked ${value} stays`, [annotated(store, { [key]: value })], [], `data-left-behind ${key}: ${value}`],
  ]);
}

const release = (spec: object = {}) =>
  of('helm.toolkit.fluxcd.io', 'HelmRelease', {
    chart: { spec: { chart: 'wiki', sourceRef: { kind: 'HelmRepository', name: 'charts' } } },
    ...spec,
  });
const artifact = (name: string) =>
  of('source.toolkit.fluxcd.io', 'OCIRepository', { url: `oci://example.com/${name}` });
const fromArtifact = release({ chart: undefined, chartRef: { kind: 'OCIRepository', name: 'a' } });
const recharted = (spec?: object) => edited(release(spec), { 'spec.chart.spec.chart': 'notes' });

testHarm([
  ["Crossplane's database goes", [instance({})], [], LOST],
  ['its namespaced bucket goes', [of('storage.gcp.m.upbound.io', 'Bucket')], [], LOST],
  ['an orphaned one stays', [instance({ deletionPolicy: 'Orphan' })], [], 'data-left-behind Orphan'],
  ['an observed one stays', [instance({ managementPolicies: ['Observe'] })], [], 'data-left-behind lack Delete'],
  [
    'a listed Delete overrides Orphan',
    [instance({ deletionPolicy: 'Orphan', managementPolicies: ['Observe', 'Delete'] })],
    [],
    LOST,
  ],
  [
    'an orphaned kind that we do not list',
    [of('iam.aws.upbound.io', 'Role', { deletionPolicy: 'Orphan' })],
    [],
    'data-left-behind Orphan',
  ],
  [
    'a namespaced kind has no deletionPolicy',
    [of('rds.aws.m.upbound.io', 'Instance', { deletionPolicy: 'Orphan' })],
    [],
    LOST,
  ],
  ["the older provider's cache goes", [of('cache.aws.crossplane.io', 'ReplicationGroup')], [], LOST],
  ['a claim for a bucket goes', [of('objectstorage.k8s.io', 'BucketClaim')], [], LOST],
  [
    'a Terraform destroys',
    [of('infra.contrib.fluxcd.io', 'Terraform', { destroyResourcesOnDeletion: true })],
    [],
    LOST,
  ],
  ['by default it does not', [of('infra.contrib.fluxcd.io', 'Terraform')], [], 'data-left-behind destroyResources'],

  [
    'a release gets a targetNamespace',
    [release()],
    [release({ targetNamespace: 'ns' })],
    'data-removed from a to ns-a',
  ],
  ['and keeps its name', [release()], [release({ targetNamespace: 'ns', releaseName: 'a' })]],
  ['it gets a storageNamespace', [release()], [release({ storageNamespace: 'b' })], 'data-removed storage namespace'],
  ['it gets another chart', [release()], [recharted()], 'data-removed chart name changes from wiki to notes'],
  ['in place', [release()], [recharted({ upgrade: { chartNameChangeStrategy: 'InPlaceUpdate' } })]],
  ['it takes the same chart from an artifact', [release()], [fromArtifact, artifact('wiki')]],
  [
    'that artifact becomes another chart',
    [fromArtifact, artifact('wiki')],
    [fromArtifact, artifact('notes')],
    'data-removed chart name',
  ],
]);
