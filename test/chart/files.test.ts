import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  ApiObject,
  App,
  AppProps,
  Chart,
  Include,
  JsonPatch,
  Lazy,
  ResolutionContext,
  Testing,
  YamlOutputType,
} from 'cdk8s';
import * as kplus from 'cdk8s-plus-28';
import * as kplus33 from 'cdk8s-plus-33';
import { WaveApp, WaveChart } from 'cdk8s-waves';
import { contentsOf, failureOf, scratch } from '../support/charts';
import {
  add,
  annotated,
  at,
  certificate,
  chartOf,
  configMap,
  deployment,
  ingress,
  issuer,
  job,
  namespace,
  planned,
  secret,
} from '../support/objects';

const OBJECTS = [ingress('a'), certificate('a', 'self'), issuer('self'), namespace('ns'), at(-3, configMap('early'))];
const UNINSTALL = annotated(job('uninstall'), { 'helm.sh/hook': 'pre-delete' });

describe.each([
  ['a stock App', App],
  ['WaveApp', WaveApp],
])('under %s', (_, AppClass) => {
  function synth(
    objects: any[],
    props: AppProps = {},
    more?: (app: App, chart: WaveChart) => void,
  ): Record<string, string> {
    const app = new AppClass({ outdir: scratch(), ...props });
    const chart = chartOf(objects, {}, app);
    more?.(app, chart);
    app.synth();
    return contentsOf(app.outdir);
  }

  test('each wave has a file, and each object that waits says for what', () => {
    const files = synth(OBJECTS);
    expect(Object.keys(files)).toEqual(
      ['0900.wave-minus-100', '0997.wave-minus-3', '1000.wave-0', '1100.wave-100'].map(
        (stem) => `test.${stem}.k8s.yaml`,
      ),
    );
    expect(files['test.1100.wave-100.k8s.yaml']).toMatch(
      /^---\n(#.*\n)*# waits for Issuer\/ns\/self: that signs it\napiVersion: cert-manager.io\/v1\n/m,
    );
  });

  test('a failure changes no file', () => {
    const outdir = scratch();
    const before = synth(OBJECTS, { outdir });
    expect(() => synth([configMap('Bad')], { outdir })).toThrow('invalid-name');
    expect(() => synth([configMap('fine'), at(5, { ...configMap('late'), x: NaN })], { outdir })).toThrow(
      'unwritable-value',
    );
    expect(contentsOf(outdir)).toEqual(before);
  });

  test("a success removes our stale files, even with Windows line ends, and nobody else's", () => {
    const outdir = scratch();
    const before = synth([...OBJECTS, UNINSTALL], { outdir });
    const stale = 'test.1100.wave-100.k8s.yaml';
    writeFileSync(join(outdir, stale), before[stale].replace(/\n/g, '\r\n'));
    writeFileSync(join(outdir, 'test.1007.wave-7.k8s.yaml'), '---\nkind: Mine\n');
    writeFileSync(join(outdir, `${stale}.bak`), before[stale]);
    expect(Object.keys(synth([configMap('a')], { outdir }))).toEqual([
      'test.1000.wave-0.k8s.yaml',
      'test.1007.wave-7.k8s.yaml',
      `${stale}.bak`,
    ]);
  });

  test("somebody else's file is not overwritten", () => {
    const outdir = scratch();
    writeFileSync(join(outdir, 'test.1000.wave-0.k8s.yaml'), 'mine');
    expect(() => synth(OBJECTS, { outdir })).toThrow('output-in-the-way');
    expect(contentsOf(outdir)).toEqual({ 'test.1000.wave-0.k8s.yaml': 'mine' });
  });

  test('a dependent chart sorts after the one that it needs, and names it', () => {
    const files = synth([configMap('a')], {}, (app, chart) => {
      const [empty, base] = [new WaveChart(app, 'empty'), new WaveChart(app, 'zz-base')];
      add(base, ingress('b'));
      chart.addDependency(empty);
      empty.addDependency(base);
    });
    expect(Object.keys(files)).toEqual(['0000-zz-base.1100.wave-100.k8s.yaml', '0002-test.1000.wave-0.k8s.yaml']);
    expect(Object.values(files).map((text) => JSON.parse(text.split('\n')[2].replace('# cdk8s-waves: ', '')))).toEqual([
      { format: 3, chart: 'zz-base', wave: 100, last: true, neighbours: [], next: 'test', app: 'cdk8s-waves' },
      { format: 3, chart: 'test', wave: 0, neighbours: [], next: 'zz-base', after: ['zz-base'], app: 'cdk8s-waves' },
    ]);
  });

  describe.each(['FILE_PER_APP', 'FILE_PER_CHART', 'FILE_PER_RESOURCE', 'FOLDER_PER_CHART_FILE_PER_RESOURCE'] as const)(
    'as %s',
    (layout) => {
      const yamlOutputType = YamlOutputType[layout];

      test('every object appears once with its wave, and a delete hook only in the file that nothing applies', () => {
        const sameName = { ...configMap('early'), metadata: { name: 'early', namespace: 'other' } };
        const files = synth(
          [...OBJECTS, UNINSTALL],
          { yamlOutputType },
          (_app, chart) => new ApiObject(chart, 'same-name', sameName),
        );
        const { 'test.hooks.yaml.skip': setAside, ...applied } = files;
        expect(
          Object.values(applied)
            .join('')
            .match(/sync-wave: "-?\d+"/g),
        ).toHaveLength(OBJECTS.length + 1);
        expect(Object.values(applied).join('')).not.toContain('uninstall');
        expect(setAside).toContain('name: uninstall');
        expect(jest.mocked(console.warn).mock.calls).toEqual([
          [expect.stringContaining('info [test/Job-uninstall] hook-set-aside')],
        ]);
      });

      test('other charts come out as cdk8s writes them', () => {
        const plainCharts = (app: App) => {
          const [web, base] = [new Chart(app, 'Web'), new Chart(app, 'base')];
          add(web, configMap('b')).addDependency(add(web, deployment('d')), add(base, secret('c')));
        };
        const stock = new App({ outdir: scratch(), yamlOutputType, recordConstructMetadata: true });
        plainCharts(stock);
        stock.synth();
        const ours = new AppClass({ outdir: scratch(), yamlOutputType, recordConstructMetadata: true });
        plainCharts(ours);
        new WaveChart(ours, 'empty');
        ours.synth();
        const comparable = ({ 'construct-metadata.json': metadata, ...files }: Record<string, string>) => ({
          ...files,
          metadata: JSON.parse(metadata),
        });
        expect(comparable(contentsOf(ours.outdir))).toEqual(comparable(contentsOf(stock.outdir)));
      });
    },
  );

  test('synthYaml is the files in order, and synthesising twice changes nothing', () => {
    const app = new AppClass({ outdir: scratch() });
    const chart = chartOf(OBJECTS, {}, app);
    const group = new WaveChart(chart, 'nested');
    add(group, namespace('other'));
    app.synth();
    expect(app.synthYaml()).toBe(Object.values(contentsOf(app.outdir)).join(''));
    expect(readdirSync(app.outdir)[0]).toBe('0000-test-nested.0900.wave-minus-100.k8s.yaml');
  });
});

describe('when cdk8s does the writing, as under a stock App in Python', () => {
  test('the chart is one file, still in order and with its waves', () => {
    const app = new App({ outdir: scratch() });
    chartOf(OBJECTS, {}, app);
    App.prototype.synth.call(app);
    expect(readFileSync(join(app.outdir, 'test.k8s.yaml'), 'utf8').match(/(?<=sync-wave: ")-?\d+/g)).toEqual([
      '-100',
      '-3',
      '0',
      '100',
      '100',
    ]);
  });

  test('the folder layout, which would lose the waves, is refused', () => {
    const app = new App({ outdir: scratch(), yamlOutputType: YamlOutputType.FOLDER_PER_CHART_FILE_PER_RESOURCE });
    chartOf(OBJECTS, {}, app);
    expect(() => App.prototype.synth.call(app)).toThrow('needs-wave-app');
  });

  test('an App class with its own synth keeps it, and is told how to get bundles', () => {
    const calls: string[] = [];
    class Own extends App {
      public synth() {
        calls.push('own');
        super.synth();
      }
    }
    const app = new Own({ outdir: scratch() });
    chartOf(OBJECTS, {}, app);
    app.synth();
    expect(calls).toEqual(['own']);
    expect(console.warn).toHaveBeenCalledWith(expect.stringContaining('needs-wave-app'));
  });
});

test('it orders cdk8s-plus of any version, Include and raw objects alike, after patches and resolvers', () => {
  const resolver = {
    resolve: (context: ResolutionContext) => context.value === 'SIGNER' && context.replaceValue('self'),
  };
  const chart = new WaveChart(Testing.app({ outdir: scratch(), resolvers: [resolver] }), 'test', { namespace: 'ns' });
  const file = join(scratch(), 'issuer.yaml');
  writeFileSync(file, JSON.stringify(issuer('self')));
  new Include(chart, 'included', { url: file });
  add(chart, certificate('tls', 'SIGNER'));
  const patched = new kplus.Deployment(chart, 'old', { metadata: { name: 'old' }, containers: [{ image: 'a' }] });
  ApiObject.of(patched).addJsonPatch(
    JsonPatch.add('/spec/template/spec/volumes', [{ name: 'tls', secret: { secretName: 'tls' } }]),
  );
  const lazy = new kplus33.Deployment(chart, 'new', { metadata: { name: 'new' }, containers: [{ image: 'a' }] });
  lazy.addVolume(
    kplus33.Volume.fromSecret(
      chart,
      'v',
      kplus33.Secret.fromSecretName(chart, 's', Lazy.any({ produce: () => 'tls' })),
      { name: 'tls' },
    ),
  );
  expect(['Issuer/self', 'Certificate/tls', 'Deployment/old', 'Deployment/new'].map(planned(chart).wave)).toEqual([
    0, 1, 100, 100,
  ]);
});

test('a patch that fails is reported without the object, which may be a Secret', () => {
  const chart = chartOf([]);
  add(chart, { ...secret('a'), stringData: { password: 'hunter2' } }).addJsonPatch(JsonPatch.test('/type', 'Opaque'));
  const message = failureOf(() => chart.plan());
  expect(message).toContain('[test/Secret-a] unserialisable');
  expect(message).not.toContain('hunter2');
});
