import { configMap, deployment, pinned } from './objects';
import { clusterWith, shop, STARTING } from './shop';

const next = () =>
  shop([configMap('s/same'), configMap('s/edited', { a: '2' }), deployment('s/web')], [pinned(configMap('s/later'))]);
const afterFailure = async () => {
  const cluster = await clusterWith(shop([configMap('s/same'), configMap('s/edited'), configMap('s/gone')]));
  cluster.scenario = { statuses: { web: [STARTING] } };
  return { cluster, applied: await cluster.run(['apply', next(), '--timeout=1s', '--format=json']) };
};

test('apply --format json prints one document, with the fate of every object', async () => {
  const report = JSON.parse((await afterFailure()).applied.stdout);

  expect(report).toMatchObject({ passed: false, leftovers: [{ chart: 'shop', kind: 'ConfigMap', name: 'gone' }] });
  expect(report.charts).toMatchObject([
    { name: 'shop', outcome: 'failed', failure: { cause: 'shop wave 0 is not healthy after 1s' } },
  ]);
  expect(report.charts[0].objects.map(({ name, action }) => `${name} ${action}`)).toEqual([
    'same unchanged',
    'edited changed',
    'web created',
    'later not-applied',
  ]);
});

test('status gives health by wave, and only reads', async () => {
  const { cluster } = await afterFailure();

  const [text, json] = [await cluster.run(['status', next()]), await cluster.run(['status', next(), '--format=json'])];

  expect(text.stdout.split('\n').slice(1)).toEqual([
    'shop wave 0: 2 of 3 objects healthy',
    '  Deployment/s/web: 0 of 1 pods available',
    'shop wave 1: 0 of 1 object healthy',
    '  ConfigMap/s/later: is not in the cluster',
    'Left over (apply --prune deletes these):',
    '  ConfigMap/s/gone',
    'Missing, different or not healthy: 2 objects.',
    '',
  ]);
  expect(JSON.parse(json.stdout).charts[0].waves[1]).toMatchObject({
    wave: 1,
    objects: [{ name: 'later', health: 'Missing' }],
  });
  expect([text.status, text.calls.filter(({ verb }) => /apply|create|delete|patch/.test(verb))]).toEqual([1, []]);

  cluster.scenario = {};
  await cluster.run(['apply', next(), '--prune']);
  expect(await cluster.run(['status', next()])).toMatchObject({ status: 0 });
});
