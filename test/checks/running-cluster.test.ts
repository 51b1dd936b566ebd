// A repository is that of a cluster that runs, and has its controllers and classes.
import { check, inWave, shop } from '../input/repository/support';
import { claim, clusterObject, configMap, deployment, ingress, mountsClaim } from '../support/objects';
import { fileOf } from './support';

const found = async (...objects: object[]) => (await shop('shop', { 'shop/a.yaml': objects })).found;

test('the routes that a sync waits for are one piece of information', async () => {
  const objects = [ingress('a'), ingress('b'), inWave(1, configMap('later'))].map((each) => ({
    ...each,
    metadata: { ...each.metadata, namespace: 'default' },
  }));
  expect(await found(...objects)).toEqual(['info slow-object-gates shop/a.yaml']);
  expect((await check(fileOf(objects))).findings.map(({ severity }) => severity)).toEqual(['warning', 'warning']);
});

test.each([
  ['a class that was read', 'waits', 'error'],
  ['the default class', undefined, 'warning'],
  ['a local class', 'local-path', 'warning'],
  ['any other class', 'ceph-block', 'info'],
])('a claim before its pod, of %s', async (_, storageClassName, severity) => {
  const waiting = clusterObject('storage.k8s.io/v1', 'StorageClass', 'waits', {
    provisioner: 'a',
    volumeBindingMode: 'WaitForFirstConsumer',
  });
  expect(
    await found(waiting, claim('data', { storageClassName }), inWave(1, deployment('web', mountsClaim('data')))),
  ).toEqual([`${severity} claim-before-pod shop/a.yaml`]);
});
