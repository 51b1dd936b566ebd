// What the checks predict of a rollout or an eviction, beside what the controllers and the scheduler then do.
import { edited } from '../../change/update-cases';
import {
  APART,
  asking,
  budget,
  daemon,
  forOnePod,
  MAIN,
  MOUNTS,
  pinnedTo,
  POD,
  quota,
  rolling,
  SURGES,
  web,
} from '../../checks/pods/objects';
import { bundles, namespace as namespaceNamed } from '../../cli/apply/objects';
import { fileOf } from '../../checks/support';
import {
  applyObjects,
  BUSYBOX_IMAGE,
  createNamespace,
  createStorage,
  eventually,
  getObject,
  kubectl,
  listObjects,
  NODE_NAME,
  tryKubectl,
  waitHealthy,
  waves,
} from '../harness';

const RUNS = {
  [`${MAIN}.image`]: BUSYBOX_IMAGE,
  [`${MAIN}.command`]: ['sleep', '86400'],
  [`${POD}.terminationGracePeriodSeconds`]: 0,
};
const NEXT = { [`${MAIN}.env`]: [{ name: 'RELEASE', value: '2' }] };
const onPort = (hostPort: number) => ({ [`${MAIN}.ports`]: [{ containerPort: 80, hostPort }] });

/** Each case has a namespace of its own, so that all run at once. The workload is the first object. */
const placed = (namespace: string, [workload, ...rest]: any[]) =>
  [edited(workload, RUNS), ...rest].map((body) => edited(body, { 'metadata.namespace': namespace }));

async function idsOf(...args: string[]): Promise<string[]> {
  const { output } = await waves(...args, '--format=json');
  return JSON.parse(output).findings.map(({ severity, id }: any) => `${severity} ${id}`);
}

/** With the event that says why the new pod does not start, where it does not. */
const ROLLOUTS: [namespace: string, objects: any[], event?: RegExp][] = [
  ['quota-full', [web({ 'spec.replicas': 2 }), quota({ pods: '2' })], /exceeded quota/],
  ['quota-with-room', [web(), quota({ pods: '2' })]],
  ['daemon-surges', [daemon({ ...onPort(8081), ...SURGES })], /free ports/],
  ['daemon-stops-first', [daemon(onPort(8082))]],
  ['pinned-port', [web({ ...onPort(8083), ...pinnedTo(NODE_NAME) })], /free ports/],
  ['pinned-apart', [web({ ...APART, ...pinnedTo(NODE_NAME) })], /anti-affinity/],
  ['one-pod-claim', [web(MOUNTS), forOnePod], /ReadWriteOncePod/],
  ['one-pod-claim-stops-first', [web({ ...MOUNTS, ...rolling(0, 1) }), forOnePod]],
];

const EVICTIONS: [namespace: string, objects: any[], refusal?: RegExp][] = [
  ['all-must-stay', [web(), budget({ minAvailable: 1 })], /violate/],
  ['rounded-up-to-all', [web({ 'spec.replicas': 2 }), budget({ minAvailable: '51%' })], /violate/],
  ['half', [web({ 'spec.replicas': 2 }), budget({ minAvailable: '50%' })]],
  ['rounded-up-to-one', [web(), budget({ maxUnavailable: '1%' })]],
  ['no-amount', [web(), budget({})], /violate/],
  ['daemon-has-no-scale', [daemon(), budget({ maxUnavailable: 1 })], /violate/],
  ['two-budgets', [web(), budget({ maxUnavailable: 1 }), budget({ maxUnavailable: 1 }, 'other')], /more than one/],
];

beforeAll(async () => {
  createStorage({ volumes: 2, accessMode: 'ReadWriteOncePod' });
  const cases = [...ROLLOUTS, ...EVICTIONS];
  cases.forEach(([namespace]) => createNamespace(namespace));
  applyObjects(...cases.flatMap(([namespace, objects]) => placed(namespace, objects).reverse()));
  for (const [namespace, [{ kind }]] of cases) await waitHealthy(kind, 'web', namespace);
  applyObjects(...ROLLOUTS.map(([namespace, objects]) => edited(placed(namespace, objects)[0], NEXT)));
}, 240_000);

test.each(ROLLOUTS.map(([namespace, objects, event]) => ({ namespace, objects, event })))(
  'diff says whether the rollout in $namespace ends',
  async ({ namespace, objects, event }) => {
    const [workload, ...rest] = placed(namespace, objects);
    const ids = await idsOf('diff', fileOf([workload, ...rest]), fileOf([edited(workload, NEXT), ...rest]));
    expect(ids.filter((id) => id.endsWith('rollout-cannot-finish'))).toEqual(
      event ? ['error rollout-cannot-finish'] : [],
    );
    const running = () => listObjects('pods', namespace).filter(({ status }) => status.phase === 'Running');
    if (event) await eventually(() => expect(kubectl(['get', 'events', '--namespace', namespace])).toMatch(event));
    await eventually(() => {
      const areNew = running().map(({ spec }) => spec.containers[0].env !== undefined);
      expect(areNew).toEqual(Array(workload.spec.replicas ?? 1).fill(!event));
    });
  },
);

test.each(EVICTIONS.map(([namespace, objects, refusal]) => ({ namespace, objects, refusal })))(
  'check says whether a pod in $namespace can be evicted',
  async ({ namespace, objects, refusal }) => {
    expect(await idsOf('check', fileOf(placed(namespace, objects)))).toEqual(
      refusal ? ['warning budget-blocks-eviction'] : [],
    );
    const pods = listObjects('pods', namespace);
    // With two budgets, the server refuses before it reads their status, which the controller keeps for only one.
    if (objects[0].kind === 'DaemonSet')
      await eventually(() => expect(getObject('pdb', 'web', namespace).status.conditions[0].reason).toBe('SyncFailed'));
    else if (listObjects('pdb', namespace).length === 1)
      await eventually(() => expect(getObject('pdb', 'web', namespace).status.currentHealthy).toBe(pods.length));
    const { name } = pods[0].metadata;
    const { stderr } = tryKubectl(
      ['create', '--raw', `/api/v1/namespaces/${namespace}/pods/${name}/eviction`, '--filename=-'],
      { apiVersion: 'policy/v1', kind: 'Eviction', metadata: { name, namespace } },
    );
    expect(stderr).toMatch(refusal ?? /^$/);
  },
);

test.each(['--server-side=true', '--server-side=false'])(
  'replicas that are left out become 1, with %s',
  async (how) => {
    const [old, now] = [{ 'spec.replicas': 3 }, {}].map((replicas) =>
      placed('default', [web(replicas, how.slice(14))]),
    );
    expect(await idsOf('diff', fileOf(old), fileOf(now))).toEqual(['warning replicas-reset']);
    for (const [body] of [old, now]) kubectl(['apply', how, '--filename=-'], body);
    expect(getObject('deployment', how.slice(14)).spec.replicas).toBe(1);
  },
);

test('apply stops at a rollout that cannot finish, and not at the revert of one that hangs', async () => {
  const release = (cpu: string) =>
    bundles({
      chart: 'reverted',
      wave: 0,
      objects: [namespaceNamed('reverted'), ...placed('reverted', [web(asking({ cpu })), quota({ cpu: '100m' })])],
    });
  const [sound, hanging] = ['20m', '90m'].map(release);
  expect(await waves('apply', sound)).toMatchObject({ status: 0 });
  expect(await waves('apply', hanging)).toMatchObject({
    status: 1,
    output: expect.stringMatching(/error .*rollout-cannot-finish/),
  });

  await waves('apply', hanging, '--waive=rollout-cannot-finish', '--timeout=3s');
  expect(JSON.stringify(getObject('deployment', 'web', 'reverted').spec)).toContain('90m');
  expect(await waves('apply', sound)).toMatchObject({ status: 0 });
}, 120_000);
