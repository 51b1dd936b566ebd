import fc from 'fast-check';
import { label } from '../../support/installs';
import { FakeCluster } from './fake-cluster';
import { appliedAgainAndAgain, bundlesOf, Install, installs, World } from './hidden-needs';

const SETTINGS = { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.INSTALLS ?? 60) };
const REFUSALS = {
  object: 'Error from server: admission webhook "other.example.com" denied the request: something is missing',
  webhook: 'Error from server (InternalError): failed calling webhook "w.example.com": no endpoints available',
};
const comesUp = (install: Install) => appliedAgainAndAgain(install).length === install.objects.length;

async function apply(install: Install, ...flags: string[]) {
  const [world, cluster] = [new World(install), new FakeCluster()];
  const now = () => cluster.clock.now() / 1000;
  const unjudged: string[] = [];
  const refuses = (body: any) => {
    const [name, judge] = [label(body), install.judged[label(body)]];
    const lacks = world.lacks(name, now());
    const isUnjudged = lacks === 'webhook' && !world.storedAt.has(`ValidatingWebhookConfiguration/${judge}`);
    if (isUnjudged) unjudged.push(name);
    else if (lacks) return REFUSALS[lacks];
    if (!world.storedAt.has(name)) world.storedAt.set(name, now());
    return undefined;
  };
  cluster.scenario = { refuses, isHealthy: (body) => world.healthyAt(label(body)) <= now() };
  const { status, stderr } = await cluster.run(['apply', bundlesOf(install), '--timeout=40s', '--wait', ...flags]);
  return { status, stderr, unjudged, healthy: world.healthy.filter((name) => world.healthyAt(name) <= now()) };
}

test('apply finishes whenever applying everything again and again does, and slips nothing past a webhook', async () => {
  await fc.assert(
    fc.asyncProperty(installs(0).filter(comesUp), async (install) => {
      const { stderr, ...result } = await apply(install);

      expect({ ...result, stderr: result.status ? stderr : '' }).toEqual({
        status: 0,
        stderr: '',
        unjudged: [],
        healthy: install.objects.map(label),
      });
    }),
    SETTINGS,
  );
});

test('where something is broken it fails, and brings up all that applying again and again does', async () => {
  await fc.assert(
    fc.asyncProperty(installs(2), async (install) => {
      expect(await apply(install)).toMatchObject({ status: 1, unjudged: [], healthy: appliedAgainAndAgain(install) });
    }),
    { ...SETTINGS, numRuns: SETTINGS.numRuns / 2 },
  );
});

test("in Argo CD's order, some of those installs hang and some do not", async () => {
  const statuses = new Set<number>();
  for (const install of fc.sample(installs(0).filter(comesUp), { seed: 1, numRuns: 10 }))
    statuses.add((await apply(install, '--argo-cd-order')).status);

  expect([...statuses].sort()).toEqual([0, 1]);
});
