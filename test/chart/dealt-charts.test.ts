// How objects are shared out among charts says nothing of what they need, and so must change nothing.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { App } from 'cdk8s';
import { ArgoCdAppOfApps, WaveApp, WaveChart, Waves } from 'cdk8s-waves';
import fc from 'fast-check';
import { parseManifests } from '../../src/input/files';
import { contentsOf, scratch } from '../support/charts';
import { command } from '../support/cli';
import { accepted, installs, label, needsOf } from '../support/installs';
import { add, configMap, WAVE } from '../support/objects';

const SETTINGS = { seed: 20261231, numRuns: 60 };

/** An install, the chart of each object, and how many charts of other things the app has besides. */
const deals = (others: fc.Arbitrary<number>) =>
  fc.tuple(installs(fc.constant(undefined)), fc.integer({ min: 2, max: 12 })).chain(([objects, charts]) =>
    fc.record({
      objects: fc.constant(objects),
      hands: fc.array(fc.nat(charts - 1), { minLength: objects.length, maxLength: objects.length }),
      others,
    }),
  );
const anySize = fc.oneof({ weight: 5, arbitrary: fc.constant(0) }, { weight: 1, arbitrary: fc.nat(400) });
type Deal = { objects: any[]; hands: number[]; others: number };

function appOf({ objects, hands, others }: Deal, app: App = new WaveApp({ outdir: scratch() })) {
  const charts = new Map([...new Set(hands)].map((hand) => [hand, new WaveChart(app, `chart-${hand}`)]));
  objects.forEach((body, index) => add(charts.get(hands[index])!, body));
  for (let index = 0; index < others; index++) {
    const name = `other-${index}`;
    add(new WaveChart(app, name), { ...configMap(name), metadata: { name, namespace: 'default' } });
  }
  return { app, charts: [...charts.values()] };
}

const inOneChart = ({ objects, others }: Deal): Deal => ({
  objects,
  hands: objects.map(() => 0),
  others: Math.min(others, 1),
});

/** The objects of the install as `kubectl apply -f` reads the folder. */
function written(app: App): any[] {
  accepted(() => app.synth());
  return Object.entries(contentsOf(app.outdir))
    .flatMap(([file, text]) => parseManifests(text, file).map(({ body }) => body))
    .filter(({ metadata }) => !metadata.name.startsWith('other-'));
}

const wavesOf = (bodies: any[]) =>
  Object.fromEntries(bodies.map((body) => [label(body), Number(body.metadata.annotations[WAVE])]));

/** Every error or warning, without the chart's name. */
function findingsOf(deal: Deal): string[] {
  const warn = jest.mocked(console.warn).mockClear();
  let errors = '';
  try {
    appOf(deal).app.synth();
  } catch (error) {
    errors = (error as Error).message;
  }
  const printed = [errors, ...warn.mock.calls.flat()].join('\n');
  return printed
    .replace(/chart-\d+/g, 'chart')
    .split('\n')
    .sort();
}

test('every object has the wave that it has in one chart, and what it needs is in an earlier file', () => {
  fc.assert(
    fc.property(deals(anySize), (deal) => {
      const bodies = written(appOf(deal).app);
      const [waves, labels] = [wavesOf(bodies), bodies.map(label)];
      expect(waves).toEqual(wavesOf(written(appOf(inOneChart(deal)).app)));
      for (const body of deal.objects) {
        for (const [needed, gap] of needsOf(body).filter(([other]) => other in waves)) {
          expect(waves[needed] + gap).toBeLessThanOrEqual(waves[label(body)]);
          // Within one wave, Kubernetes waits by itself for all but these.
          if (gap > 0 || needed.startsWith('Namespace/'))
            expect(labels.indexOf(needed)).toBeLessThan(labels.indexOf(label(body)));
        }
      }
    }),
    SETTINGS,
  );
});

test('synthesis finds what it finds in one chart', () => {
  const seen = new Set<string>();
  fc.assert(
    fc.property(deals(anySize), (deal) => {
      const findings = findingsOf(deal);
      expect(findings).toEqual(findingsOf(inOneChart(deal)));
      for (const line of findings) seen.add(/\] ([a-z-]+):/.exec(line)?.[1] ?? '');
    }),
    SETTINGS,
  );
  // Equal lists would prove nothing if they were all empty.
  expect(seen.size).toBeGreaterThan(3);
});

test('and so does check, also once the waves have been edited', async () => {
  const seen = new Set<string>();
  const check = async (deal: Deal, waves: number[]) => {
    const { app } = appOf(deal);
    const edited = new Map(written(app).map((body) => [label(body), body]));
    const folder = scratch();
    for (const hand of new Set(deal.hands)) {
      const documents = deal.objects.flatMap((body, index) => {
        const { metadata, ...rest } = edited.get(label(body));
        const annotations = { ...metadata.annotations, [WAVE]: String(waves[index % waves.length]) };
        return deal.hands[index] === hand ? JSON.stringify({ ...rest, metadata: { ...metadata, annotations } }) : [];
      });
      const header = `# cdk8s-waves: {"format":3,"chart":"chart-${hand}"}\n`;
      writeFileSync(join(folder, `${hand}.yaml`), `---\n${header}${documents.join('\n---\n')}\n# cdk8s-waves/end\n`);
    }
    const { findings } = JSON.parse((await command(['check', folder, '--format=json'])).stdout);
    for (const { id } of findings) seen.add(id);
    return findings.map(({ severity, id, cause }) => `${severity} ${id} ${cause.replace(/\(\/.*?\)/g, '')}`).sort();
  };
  await fc.assert(
    fc.asyncProperty(deals(fc.constant(0)), fc.array(fc.nat(3), { minLength: 1 }), async (deal, waves) => {
      expect(await check(deal, waves)).toEqual(await check(inOneChart(deal), waves));
    }),
    { ...SETTINGS, numRuns: 40 },
  );
  expect(seen.size).toBeGreaterThan(4);
});

test('under an app of apps, no child is synced before one that it needs', () => {
  fc.assert(
    fc.property(deals(fc.constant(0)), (deal) => {
      const { app } = appOf(deal);
      Waves.of(app).waive('install-only-hook', 'these Jobs do nothing');
      new ArgoCdAppOfApps(new WaveChart(app, 'argo'), 'root', {
        repoUrl: 'https://git.example.com/platform.git',
        path: 'dist',
      });
      const waves = wavesOf(written(app));
      const childWaves = new Map(
        deal.objects.map((body, index) => [label(body), waves[`Application/root-chart-${deal.hands[index]}`]]),
      );
      for (const body of deal.objects) {
        for (const [needed] of needsOf(body).filter(([other]) => childWaves.has(other)))
          expect(childWaves.get(needed)).toBeLessThanOrEqual(childWaves.get(label(body))!);
      }
    }),
    SETTINGS,
  );
});
