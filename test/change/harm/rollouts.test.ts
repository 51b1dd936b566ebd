import {
  asking,
  enforcing,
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
  web,
} from '../../checks/pods/objects';
import { edited } from '../update-cases';
import { testHarm } from './cases';
import { bumped } from './objects';

const RESTARTS = 'workload-restarts image';
const two = web({ 'spec.replicas': 2 });
const onOneNode = web({ ...HOST_PORT, ...pinnedTo('a') });
const postgres = (image: string, more = {}) =>
  web({
    ...MOUNTS,
    [`${MAIN}.image`]: image,
    [`${MAIN}.volumeMounts`]: [{ name: 'data', mountPath: '/var/lib/postgresql/data' }],
    ...more,
  });

testHarm([
  [
    'a rollout starts in a full quota',
    [two, quota({ pods: '2' })],
    [bumped(two), quota({ pods: '2' })],
    'rollout-cannot-finish can never finish',
    RESTARTS,
  ],
  ['the quota grows with it', [two, quota({ pods: '2' })], [bumped(two), quota({ pods: '3' })], RESTARTS],
  [
    'no rollout starts',
    [two, quota({ pods: '2' })],
    [edited(two, { 'metadata.labels': { a: 'b' } }), quota({ pods: '2' })],
  ],
  [
    'the old pod leaves no room for a smaller one',
    [web(asking({ cpu: '900m' })), quota({ cpu: '1' })],
    [web(asking({ cpu: '200m' })), quota({ cpu: '1' })],
    'rollout-cannot-finish 900m is taken',
    'workload-restarts resources',
  ],
  [
    'the old pod leaves room for a larger one',
    [web(asking({ cpu: '200m' })), quota({ cpu: '1' })],
    [web(asking({ cpu: '700m' })), quota({ cpu: '1' })],
    'workload-restarts resources',
  ],
  [
    'the old pod holds the claim',
    [web(MOUNTS), forOnePod],
    [bumped(web(MOUNTS)), forOnePod],
    'rollout-cannot-finish ReadWriteOncePod',
    RESTARTS,
  ],
  ['the claim is new', [web()], [web(MOUNTS), forOnePod], 'workload-restarts volumes'],
  [
    'a pod moves away from its claim',
    [web({ ...MOUNTS, ...pinnedTo('a') }), forOneNode()],
    [web({ ...MOUNTS, ...pinnedTo('b') }), forOneNode()],
    'rollout-cannot-finish may never finish',
    'workload-restarts nodeSelector',
  ],
  ['the old pod holds the port', [onOneNode], [bumped(onOneNode)], 'rollout-cannot-finish 8080/TCP', RESTARTS],
  [
    'the new pod takes another port',
    [onOneNode],
    [edited(onOneNode, { [`${MAIN}.ports.0.hostPort`]: 9090 })],
    'workload-restarts ports',
  ],
  ['the new pod takes another node', [onOneNode], [edited(onOneNode, pinnedTo('b'))], 'workload-restarts nodeSelector'],
  [
    'the pods ran from before Pod Security',
    [web(), enforcing('restricted')],
    [bumped(web()), enforcing('restricted')],
    'refused-by-pod-security can never finish. Pod Security refuses',
    RESTARTS,
  ],
  ['one pod with no surge', [web(rolling(0))], [bumped(web(rolling(0)))], 'restart-stops-traffic maxSurge is 0'],
  ['two pods with no surge', [edited(two, rolling(0))], [bumped(edited(two, rolling(0)))], RESTARTS],
  [
    'replicas give way to an autoscaler',
    [two],
    [web(), scaling(2)],
    'replicas-reset from 2 pods to 1 until HorizontalPodAutoscaler',
  ],
  [
    'replicas go after the autoscaler came',
    [two, scaling(2)],
    [web(), scaling(2)],
    'replicas-reset A server-side apply spares it',
  ],
  ['replicas are just left out', [two], [web()], 'replicas-reset from 2 pods to 1'],
  ['one replica is left out', [web({ 'spec.replicas': 1 })], [web(), scaling(2)]],
  [
    'PostgreSQL gets a major version',
    [postgres('postgres:16.4')],
    [postgres('docker.io/library/postgres:17-alpine')],
    'data-format-changes 16 to 17',
    RESTARTS,
  ],
  ['PostgreSQL gets a minor version', [postgres('postgres:16.4')], [postgres('postgres:16.6')], RESTARTS],
  [
    'PostgreSQL starts in another folder',
    [postgres('postgres:16')],
    [postgres('postgres:17', { [`${MAIN}.env`]: [{ name: 'PGDATA', value: '/var/lib/postgresql/data/17' }] })],
    'workload-restarts containers[main]',
  ],
  [
    'PostgreSQL keeps nothing',
    ...(['16', '17'].map((tag) => [
      postgres(`postgres:${tag}`, { [`${POD}.volumes`]: [{ name: 'data', emptyDir: {} }] }),
    ]) as [any[], any[]]),
    RESTARTS,
  ],
]);
