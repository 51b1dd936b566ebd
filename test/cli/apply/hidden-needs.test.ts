import fc from 'fast-check';
import { accepted, label } from '../../support/installs';
import { FakeCluster } from './fake-cluster';
import { appliedAgainAndAgain, bundlesOf, declarations, Install, installs, World } from './hidden-needs';

const SETTINGS = { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.INSTALLS ?? 60) };
const REFUSALS = {
  object: 'Error from server: admission webhook "other.example.com" denied the request: something is missing',
  webhook: 'Error from server (InternalError): failed calling webhook "w.example.com": no endpoints available',
};
const comesUp = (install: Install) => appliedAgainAndAgain(install).length === install.objects.length;

async function apply(install: Install, { folder = bundlesOf(install), flags = [] as string[] } = {}) {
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
  const { status, stdout, stderr } = await cluster.run(['apply', folder, '--timeout=40s', '--wait', ...flags]);
  return {
    world,
    status,
    stdout,
    stderr,
    unjudged,
    healthy: world.healthy.filter((name) => world.healthyAt(name) <= now()),
  };
}

test('apply finishes whenever applying everything again and again does, and slips nothing past a webhook', async () => {
  await fc.assert(
    fc.asyncProperty(installs(0).filter(comesUp), async (install) => {
      const { status, stderr, unjudged, healthy } = await apply(install);

      expect([status && stderr, unjudged, healthy]).toEqual([0, [], install.objects.map(label)]);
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
    statuses.add((await apply(install, { flags: ['--argo-cd-order'] })).status);

  expect([...statuses].sort()).toEqual([0, 1]);
});

test('whatever gives way, pins and declared dependencies do not', async () => {
  await fc.assert(
    fc.asyncProperty(installs(1), declarations, async (install, declared) => {
      const folder = accepted(() => bundlesOf(install, declared));
      const { world, stdout } = await apply(install, { folder, flags: ['--format=json'] });

      const pick = (position: number) => label(install.objects[position % install.objects.length]);
      const placed = JSON.parse(stdout).charts.flatMap(({ name: chart, objects }) =>
        objects.map(({ kind, name, wave }) => ({ name: `${kind}/${name}`, chart, wave })),
      );
      const pinned = declared.pins.map(([object]) => pick(object));
      const inLine = placed.flatMap((later) =>
        placed
          .filter(({ chart, wave }) => chart === later.chart && wave < later.wave)
          .filter(({ name }) => pinned.includes(name) || pinned.includes(later.name))
          .map(({ name }) => [later.name, name]),
      );
      // A claim may not bind before its pod exists.
      const dependencies = declared.dependencies
        .map((ends) => ends.map(pick))
        .filter(([a, b]) => a !== b && install.charts[a] === install.charts[b] && !/Claim/.test(a + b));
      const isEarly = ([later, earlier]: string[]) => world.storedAt.get(later)! < world.healthyAt(earlier);
      expect([...inLine, ...dependencies].filter(isEarly)).toEqual([]);
    }),
    { ...SETTINGS, numRuns: SETTINGS.numRuns / 2 },
  );
});
