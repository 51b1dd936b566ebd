import { KubectlCall } from '../../../src/cluster/client/host';
import { bundles, claim, configMap, deployment, HOOK, inWave, job, secret } from './objects';
import { clusterWith, shop, slow, STARTING } from './shop';

const web = (image: string) => deployment('s/web', { container: { image } });
const failure = (text: string) => ({ status: 1, stdout: expect.stringContaining(text) });

test.each([
  ['an image', web('web:1'), web('web:2'), 'spec.template.spec.containers[main].image'],
  ['a key that is to go', configMap('s/a', { a: '1', b: '2' }), configMap('s/a', { a: '1' }), 'data.b'],
  [
    "a Secret's value",
    secret('s/a', { stringData: { a: 'hunter2' } }),
    secret('s/a', { stringData: { a: 'hunter3' } }),
    'data.a',
  ],
])('%s that was never applied fails, also for a user who may only read', async (_, applied, wanted, field) => {
  const cluster = await clusterWith(shop([applied]));
  const readOnly = async (call: KubectlCall) =>
    call.args.includes('apply')
      ? { ok: false, stdout: '', stderr: 'Error from server (Forbidden)' }
      : cluster.kubectl(call);

  for (const kubectl of [cluster.kubectl, readOnly]) {
    expect(await cluster.run(['status', shop([applied])], { kubectl })).toMatchObject({ status: 0 });
    const result = await cluster.run(['status', shop([wanted])], { kubectl });
    expect(result).toMatchObject({ ...failure(`differs from the files in ${field}\n`), changes: [] });
    expect(result.stdout + result.stderr).not.toMatch(/hunter|aHVudGVy|Everything/);
  }
  expect(JSON.parse((await cluster.run(['status', shop([wanted]), '--format=json'])).stdout)).toMatchObject({
    healthy: false,
    charts: [{ healthy: false, waves: [{ objects: [{ differences: [field] }] }] }],
  });
});

test('what a webhook rewrites on the way in is no difference', async () => {
  const cluster = await clusterWith();
  const kubectl = (call: KubectlCall) =>
    cluster.kubectl({ ...call, input: call.input?.replace('"web:1"', '"mirror/web:1"') });

  for (const command of ['apply', 'status'])
    expect(await cluster.run([command, shop([web('web:1')])], { kubectl })).toMatchObject({ status: 0 });
});

test('a run that ended before a hook which leaves no trace fails, until one has run it', async () => {
  const policy = { [HOOK]: 'PostSync', 'argocd.argoproj.io/hook-delete-policy': 'HookSucceeded' };
  const version = (image: string) => shop([web(image), inWave(0, job('s/migrate'), policy)]);
  const cluster = await clusterWith(version('web:1'));
  cluster.scenario = { statuses: { web: [STARTING] } };
  await cluster.run(['apply', version('web:2'), '--timeout=1s']);
  cluster.scenario = {};

  expect(await cluster.run(['status', version('web:2')])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('unfinished-run'),
  });
  await cluster.run(['apply', version('web:2')]);
  expect(await cluster.run(['status', version('web:2')])).toMatchObject({ status: 0 });
});

test('what is left over fails, unless it is meant to stay', async () => {
  const next = shop([web('web:1')]);
  const cluster = await clusterWith(shop([web('web:1'), slow(claim('s/data'))]), next);

  expect(await cluster.run(['status', next])).toMatchObject(failure('The cluster is not as the files have it'));
  expect(await cluster.run(['status', next, '--waive=left-over:PersistentVolumeClaim/data'])).toMatchObject({
    status: 0,
  });
});

test('so does a chart that has left the folder', async () => {
  const files = (...names: string[]) =>
    bundles(...names.map((chart) => ({ chart, wave: 0, objects: [configMap(`s/${chart}`)] })));
  const cluster = await clusterWith(files('blog', 'shop'));

  expect(await cluster.run(['status', files('shop')])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('absent-chart'),
  });
});

test('a prune that the cluster refuses does not end in good news', async () => {
  const cluster = await clusterWith(shop([web('web:1'), configMap('s/old')]));
  cluster.scenario = { failures: [{ verb: 'delete', name: 'old', stderr: 'Error from server (Forbidden): no' }] };

  expect(await cluster.run(['apply', shop([web('web:1')]), '--prune'])).toMatchObject(
    failure('Left over, as pruning stopped:\n  ConfigMap/s/old\nApplied 1 wave. Pruning failed.\n'),
  );
});
