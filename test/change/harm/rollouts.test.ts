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
import { compare } from '../../../src/change';
import { edited } from '../update-cases';
import { testHarm } from './cases';
import { bumped, documents } from './objects';

const RESTARTS = 'workload-restarts image';
const two = web({ 'spec.replicas': 2 });
const onOneNode = web({ ...HOST_PORT, ...pinnedTo('a') });
const onAddress = (hostIP?: string) => edited(onOneNode, { [`${MAIN}.ports.0.hostIP`]: hostIP });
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
  ['the new pod takes another address', [onAddress('192.0.2.1')], [onAddress('192.0.2.2')], 'workload-restarts ports'],
  [
    'the new pod takes every address',
    [onAddress('192.0.2.1')],
    [onAddress('0.0.0.0')],
    'rollout-cannot-finish 8080/TCP',
    'workload-restarts ports',
  ],
  [
    'a revert of pods that the quota never let in',
    [web(asking({ cpu: '2' })), quota({ cpu: '1' })],
    [web(asking({ cpu: '200m' })), quota({ cpu: '1' })],
    'workload-restarts resources',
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
  ...[
    ['4f3a2b1', '9c1d0e7'],
    ['20261101', '20261215'],
    ['26.11.01', '27.01.05'],
    ['1.4.0', '2.0.0'],
    ['9.6.1', '9.6.24'],
  ].map(([from, to]): [string, any[], any[], string] => [
    `a build of PostgreSQL goes from ${from} to ${to}`,
    [postgres(`acme/postgres:${from}`)],
    [postgres(`acme/postgres:${to}`)],
    RESTARTS,
  ]),
  [
    'PostgreSQL 9 has two numbers',
    [postgres('postgres:9.5')],
    [postgres('postgres:9.6')],
    'data-format-changes 9.5 to 9.6',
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

describe('a change that may be the repair', () => {
  const severities = (before: any[], after: any[], isSettled?: () => boolean) =>
    compare(documents(before), documents(after), { expectsRuns: true, isSettled }).findings.map(
      ({ severity, id }) => `${severity} ${id}`,
    );

  test('an older PostgreSQL is a warning', () => {
    expect(severities([postgres('postgres:17')], [postgres('postgres:16')])).toEqual(['warning data-format-changes']);
  });

  test.each<[string, any[], any[]]>([
    ['data-format-changes', [postgres('postgres:16')], [postgres('postgres:17')]],
    ['rollout-cannot-finish', [onOneNode], [bumped(onOneNode)]],
    ['rollout-cannot-finish', [web(MOUNTS), forOnePod], [bumped(web(MOUNTS)), forOnePod]],
    ['rollout-cannot-finish', [two, quota({ pods: '2' })], [bumped(two), quota({ pods: '2' })]],
  ])('%s is an error only while the old pods run well', (id, before, after) => {
    expect(severities(before, after, () => true)).toEqual([`error ${id}`]);
    expect(severities(before, after, () => false)).toEqual([`warning ${id}`]);
  });

  test('pods that were refused may hold nothing', () => {
    const privileged = edited(onOneNode, { [`${MAIN}.securityContext`]: { privileged: true } });
    const mended = web({ ...MOUNTS });
    const rest = [forOnePod, enforcing('baseline')];
    expect(severities([edited(privileged, MOUNTS), ...rest], [mended, ...rest])).toEqual([
      'warning rollout-cannot-finish',
    ]);
  });
});
