import { CertManagerStack, CertManagerStackProps, NodePool, WaveChart } from 'cdk8s-waves';
import { applyObjects, bundleFiles, eventually, kubectl, listObjects, synth } from './harness';

const POOL = 'node-restriction.kubernetes.io/reserved-for';

/** A node with no kubelet, which is enough for the scheduler. */
function addNode(name: string, os: string, inPool: boolean): void {
  const size = { cpu: '8', memory: '32Gi', pods: '110' };
  kubectl(['create', '--filename=-'], {
    apiVersion: 'v1',
    kind: 'Node',
    metadata: { name, labels: { 'kubernetes.io/os': os, ...(inPool && { [POOL]: 'platform' }) } },
    spec: { taints: inPool ? [{ key: POOL, value: 'platform', effect: 'NoExecute' }] : [] },
    status: {
      capacity: size,
      allocatable: size,
      conditions: [{ type: 'Ready', status: 'True', lastHeartbeatTime: new Date().toISOString() }],
    },
  });
}

/** No pod runs here, so the waves are applied without waiting. Returns the node of each of cert-manager's pods. */
async function schedule(props: CertManagerStackProps & { namespace: string }): Promise<Record<string, string>> {
  const folder = synth((app) => new CertManagerStack(new WaveChart(app, 'platform'), 'cert-manager', props));
  for (const file of bundleFiles(folder)) kubectl(['apply', '--server-side', `--filename=${file}`]);
  return eventually(() => {
    const pods = listObjects('pods', props.namespace).filter(({ spec }) => spec.nodeName);
    expect(pods).toHaveLength(4);
    return Object.fromEntries(
      pods.map(({ metadata, spec }) => [metadata.labels['app.kubernetes.io/component'], spec.nodeName]),
    );
  });
}

const allOn = (node: RegExp) =>
  Object.fromEntries(
    ['controller', 'webhook', 'cainjector', 'startupapicheck'].map((name) => [name, expect.stringMatching(node)]),
  );

beforeAll(async () => {
  for (const name of ['plain-1', 'plain-2', 'plain-3']) addNode(name, 'linux', false);
  addNode('pool-linux', 'linux', true);
  addNode('pool-windows', 'windows', true);
  await eventually(() => expect(JSON.stringify(listObjects('nodes'))).not.toContain('node.kubernetes.io/not-ready'));
});

test("the scheduler puts all four pods on the pool's Linux node, under the restricted Pod Security level, and an ordinary pod elsewhere", async () => {
  applyObjects({
    apiVersion: 'v1',
    kind: 'Namespace',
    metadata: { name: 'placed', labels: { 'pod-security.kubernetes.io/enforce': 'restricted' } },
  });

  expect(await schedule({ namespace: 'placed', placement: NodePool.dedicated(POOL, 'platform') })).toEqual(
    allOn(/^pool-linux$/),
  );

  kubectl(['create', 'deployment', 'ordinary', '--image=test.invalid/shop:1', '--replicas=6']);
  await eventually(() =>
    expect(listObjects('pods', 'default').map(({ spec }) => spec.nodeName)).toEqual(
      Array(6).fill(expect.stringMatching(/^plain-/)),
    ),
  );
});

test('without the placement none of them lands on the pool', async () => {
  expect(await schedule({ namespace: 'unplaced' })).toEqual(allOn(/^plain-/));
});
