import { App, Chart } from 'cdk8s';
import { ArgoCdProject, Traefik, WaveChart, Waves } from 'cdk8s-waves';
import { addApp } from '../argo-cd/support';
import { failureOf, scratch } from '../support/charts';

const warn = jest.spyOn(console, 'warn').mockImplementation();
beforeEach(() => warn.mockClear());

const printed = (): string[] => warn.mock.calls.map(([line]) => line);
const printedIds = (): string[] => printed().map((line) => /^warning \[.*?\] ([\w-]+):/.exec(line)![1]);

/** Warned of by a constructor, by the checker of props, and once the tree is whole. */
const IDS = ['vulnerable-traefik', 'unknown-prop', 'ineffective-project-entry'];

function appWithSuspects(chartClass: typeof Chart = Chart): { app: App; chart: Chart } {
  const app = new App({ outdir: scratch() });
  const chart = new chartClass(app, 'platform');
  new Traefik(chart, 'traefik', { version: 'v3.7.1' });
  addApp(chart, { team: 'shop' } as any);
  new ArgoCdProject(chart, 'retail', {
    sourceRepos: ['*'],
    destinations: [{ namespace: 'shop-*', server: 'https://edge.example.com/' }],
  });
  return { app, chart };
}

describe.each([
  ['alone', () => undefined],
  ['beside a WaveChart', (app: App) => new WaveChart(app, 'other')],
])('a plain Chart %s', (_, addNeighbour) => {
  test.each(['synth', 'synthYaml'] as const)("prints its constructs' warnings once in %s", (method) => {
    const { app } = appWithSuspects();
    addNeighbour(app);
    new Chart(app, 'second');
    app[method]();
    app[method]();
    expect(printedIds()).toEqual(IDS);
  });

  test('leaves out those that are waived', () => {
    const { app, chart } = appWithSuspects();
    addNeighbour(app);
    Waves.of(chart).waive('vulnerable-traefik', 'the upgrade is planned');
    app.synth();
    expect(printedIds()).toEqual(IDS.slice(1));
  });
});

test('a plain Chart and a WaveChart word a warning alike', () => {
  appWithSuspects(WaveChart).app.synth();
  const ofWaveChart = printed().filter((line) => IDS.some((id) => line.includes(` ${id}: `)));
  warn.mockClear();
  appWithSuspects().app.synth();
  expect(printed()).toHaveLength(IDS.length);
  expect(printed()).toEqual(ofWaveChart);
});

test("a WaveChart's warnings are not repeated when cdk8s validates the app for a plain Chart", () => {
  const { app } = appWithSuspects(WaveChart);
  new Chart(app, 'plain');
  app.synth();
  expect(printedIds().filter((id) => IDS.includes(id))).toEqual(IDS);
});

test('a waiver of an id that does not exist is reported', () => {
  const chart = new Chart(new App(), 'plain');
  Waves.of(chart).waive('vulnerable-trafik', 'the upgrade is planned');
  chart.toJson();
  expect(printed()).toEqual([expect.stringContaining('vulnerable-traefik')]);
});

test('a construct that is refused gives its error alone', () => {
  const chart = new Chart(new App(), 'plain');
  addApp(chart, { team: 'shop', autoSync: 'no' } as any);
  expect(failureOf(() => chart.toJson())).toContain('invalid-value: autoSync is "no"');
  expect(printed()).toEqual([]);
});
