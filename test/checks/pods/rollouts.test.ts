import { edited } from '../../change/update-cases';
import { annotated, claim, clusterObject, ingress, service } from '../../support/objects';
import { testCases } from '../support';
import {
  APART,
  asking,
  budget,
  daemon,
  forOneNode,
  forOnePod,
  HOST_PORT,
  MAIN,
  MOUNTS,
  pinnedTo,
  POD,
  quota,
  rolling,
  scaling,
  SURGES,
  web,
} from './objects';

const storageClass = (provisioner: string) =>
  annotated(clusterObject('storage.k8s.io/v1', 'StorageClass', 'standard', { provisioner }), {
    'storageclass.kubernetes.io/is-default-class': 'true',
  });
const among = (...values: string[]) => ({
  [`${POD}.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms`]: [
    { matchExpressions: [{ key: 'kubernetes.io/hostname', operator: 'In', values }] },
  ],
});
const replicas = (amount: number) => ({ 'spec.replicas': amount });
const data = forOneNode();

describe('rollouts', () => {
  const STALLS = 'warning rollout-cannot-finish';
  const volume = (spec: object) => [
    forOneNode({ volumeName: 'disk', storageClassName: '' }),
    clusterObject('v1', 'PersistentVolume', 'disk', {
      spec: { accessModes: ['ReadWriteOnce'], capacity: { storage: '1Gi' }, ...spec },
    }),
  ];
  const byRevision = { [`${Object.keys(APART)[0]}.0.matchLabelKeys`]: ['pod-template-hash'] };
  testCases([
    ['a ReadWriteOnce claim', [web(MOUNTS), data], STALLS, 'may never finish'],
    ['a ReadWriteOncePod claim', [web({ ...MOUNTS, ...pinnedTo('a') }), forOnePod], STALLS, 'can never finish'],
    ['a ReadWriteMany claim', [web(MOUNTS), claim('data', { accessModes: ['ReadWriteMany'] })]],
    ['Recreate', [web({ ...MOUNTS, 'spec.strategy.type': 'Recreate' }), data]],
    ['no surge', [web({ ...MOUNTS, ...rolling(0) }), data]],
    ['a surge, but one may be down', [web({ ...MOUNTS, ...rolling(1, 1) }), data]],
    ['a share that rounds to none', [web({ ...MOUNTS, ...rolling(1, '50%') }), data], STALLS],
    [
      'one that is made anew',
      [annotated(web(MOUNTS), { 'argocd.argoproj.io/sync-options': 'Force=true,Replace=true' }), data],
    ],
    ['a quota with no room at the fewest replicas', [web(), scaling(2), quota({ pods: '2' })], STALLS, 'may never'],
    ['a StatefulSet', [web({ ...MOUNTS, kind: 'StatefulSet' }), data]],
    ['a pod that stays on its node', [web({ ...MOUNTS, ...pinnedTo('a') }), data]],
    ['a class of local disks', [web(MOUNTS), data, storageClass('rancher.io/local-path')]],
    ['a class that is named so', [web(MOUNTS), forOneNode({ storageClassName: 'openebs-hostpath' })]],
    ['a class of cloud disks', [web(MOUNTS), data, storageClass('ebs.csi.aws.com')], STALLS],
    [
      'a driver that attaches nothing',
      [
        web(MOUNTS),
        data,
        storageClass('example.com'),
        clusterObject('storage.k8s.io/v1', 'CSIDriver', 'example.com', { spec: { attachRequired: false } }),
      ],
    ],
    ['a volume on NFS', [web(MOUNTS), ...volume({ nfs: { server: 'nas', path: '/' } })]],
    ['a DaemonSet that surges on a host port', daemon({ ...HOST_PORT, ...SURGES }), STALLS, '8080/TCP'],
    [
      "one on the host's network",
      daemon({ ...SURGES, [`${POD}.hostNetwork`]: true, [`${MAIN}.ports`]: [{ containerPort: 53, protocol: 'UDP' }] }),
      STALLS,
      '53/UDP',
    ],
    ['one that does not surge', daemon(HOST_PORT)],
    ['one with no host port', daemon(SURGES)],
    ['a host port on any node', web(HOST_PORT)],
    ['a host port on one node', web({ ...HOST_PORT, ...pinnedTo('a') }), STALLS, 'can never'],
    [
      'a host port beside a local disk',
      [web({ ...HOST_PORT, ...MOUNTS }), data, storageClass('topolvm.io')],
      STALLS,
      '8080/TCP',
    ],
    [
      'anti-affinity with a pod on each node',
      web({ ...APART, ...among('a', 'b'), ...replicas(2) }),
      STALLS,
      'anti-affinity',
    ],
    ['anti-affinity with a node to spare', web({ ...APART, ...among('a', 'b', 'c'), ...replicas(2) })],
    ['anti-affinity within one revision', edited(web({ ...APART, ...pinnedTo('a') }), byRevision)],
    [
      'a quota with no room',
      [web({ ...asking({ cpu: '400m' }), ...replicas(2) }), quota({ cpu: '1' })],
      STALLS,
      '800m is taken',
    ],
    ['a quota with room for one', [web(replicas(2)), quota({ pods: '3' })]],
    ['a full quota, where a quarter is one pod', [web(replicas(4)), quota({ pods: '4' })]],
  ]);
});

describe('replicas', () => {
  const CROWDED = 'replicas-cannot-run';
  const RECREATE = { 'spec.strategy.type': 'Recreate' };
  const routed = [service('web'), ingress('web')];
  testCases([
    ['two on a claim for one pod', [web({ ...MOUNTS, ...replicas(2) }), forOnePod], `error ${CROWDED}`, 'only one pod'],
    ['two on a claim for one node', [web({ ...MOUNTS, ...replicas(2) }), data], `warning ${CROWDED}`, 'one node'],
    ['two that an autoscaler may bring', [web(MOUNTS), forOnePod, scaling(1)], `warning ${CROWDED}`, 'up to 9'],
    [
      'two workloads on a claim for one pod',
      [web({ ...MOUNTS, ...RECREATE }), web({ ...MOUNTS, ...RECREATE }, 'api'), forOnePod],
      `error ${CROWDED}`,
      'both mount',
    ],
    [
      'two on the host port of one node',
      web({ ...HOST_PORT, ...pinnedTo('a'), ...replicas(2) }),
      `error ${CROWDED}`,
      'room for 1',
    ],
    [
      'one behind a route that stops first',
      [web(rolling(0)), ...routed],
      'warning rollout-stops-traffic',
      'maxSurge is 0',
    ],
    ['one that may be down', [web(rolling(1, 1)), ...routed], 'warning rollout-stops-traffic', 'maxUnavailable is 1'],
    ['one with no route', web(rolling(0))],
    ['one that holds a volume', [web({ ...rolling(0), ...MOUNTS }), data, ...routed]],
    ['one that is recreated', [web(RECREATE), ...routed]],
    ['two that stop in turn', [web({ ...rolling(0), ...replicas(2) }), ...routed]],
  ]);
});

describe('budgets', () => {
  const BLOCKS = 'warning budget-blocks-eviction';
  testCases([
    ['all pods must stay', [web(), budget({ minAvailable: 1 })], BLOCKS, 'minAvailable is 1, with 1 pod'],
    ['one of two must stay', [web(replicas(2)), budget({ minAvailable: 1 })]],
    ['a share that rounds up to all', [web(replicas(3)), budget({ minAvailable: '67%' })], BLOCKS],
    ['one that does not', [web(replicas(3)), budget({ minAvailable: '66%' })]],
    ['none may go', [web(replicas(5)), budget({ maxUnavailable: '0%' })], BLOCKS],
    ['a share that rounds up to one', [web(), budget({ maxUnavailable: '10%' })]],
    ["an autoscaler's minimum", [web(), scaling(2), budget({ minAvailable: 2 })], BLOCKS, "autoscaler's minimum"],
    ['an autoscaler above it', [web(), scaling(2), budget({ minAvailable: 1 })]],
    ['two workloads under one', [web(), web({ 'metadata.name': 'canary' }), budget({ minAvailable: 1 })]],
    ['no pods', [web(replicas(0)), budget({ minAvailable: 1 })]],
    ['a DaemonSet', [daemon(), budget({ minAvailable: 1 })]],
    [
      'a DaemonSet, of which one may be down',
      [daemon(), budget({ maxUnavailable: 1 })],
      'warning budget-blocks-eviction',
    ],
    [
      'a share of a DaemonSet',
      [daemon(), budget({ minAvailable: '10%' })],
      'warning budget-blocks-eviction',
      'a percentage',
    ],
    [
      'two on one pod',
      [web(), budget({ maxUnavailable: 1 }), budget({ maxUnavailable: 1 }, 'other')],
      BLOCKS,
      'two budgets',
    ],
  ]);
});
