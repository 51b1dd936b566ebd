import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { App, Chart, Duration, YamlOutputType } from 'cdk8s';
import { ArgoCdAppOfApps, FluxSourceKind, FluxSync, FluxSyncProps, WaveChart, WaveEnvironment } from 'cdk8s-waves';
import { FakeCluster } from '../cli/apply/fake-cluster';
import { contentsOf, errorIdsOf, scratch } from '../support/charts';
import { command } from '../support/cli';
import { label } from '../support/installs';
import { add, at, claim, configMap, deployment, mountsClaim, namespace, object, secret } from '../support/objects';
import { appOf, Charts, printed, synth, written, Written } from './support';

const NS = namespace('ns');
const inFluxSystem = (body: any) => ({ ...body, metadata: { ...body.metadata, namespace: 'flux-system' } });
const TWO_WAVES = [NS, at(1, deployment('first')), at(2, deployment('second'))];

function plainApp(outdir: string, charts: Charts): App {
  const app = new App({ outdir });
  for (const [name, bodies] of Object.entries(charts)) {
    const chart = new WaveChart(app, name);
    for (const body of bodies) add(chart, body);
  }
  return app;
}

describe('options', () => {
  test('by default the root reads the GitRepository of flux bootstrap, whose folder can include it', () => {
    const out = synth({ shop: [NS] });

    expect(out.root.metadata).toMatchObject({ name: 'root', namespace: 'flux-system' });
    expect(out.root.spec).toMatchObject({
      path: './dist/flux/root',
      sourceRef: { kind: 'GitRepository', name: 'flux-system' },
    });
    expect(out.objectsOf({ spec: { path: 'dist/flux/root.bootstrap' } })).toEqual([out.root]);
  });

  test('hold for all charts, unless one has its own', () => {
    const { app, charts, flux } = appOf(
      { a: [NS], b: [secret('b')] },
      {
        source: { kind: FluxSourceKind.OCI_REPOSITORY, name: 'platform', namespace: 'sources' },
        defaults: { interval: Duration.minutes(2), timeout: Duration.seconds(90), decryption: {} },
      },
    );
    flux.configure(charts.b, { name: 'own', retryInterval: Duration.seconds(5), serviceAccountName: 'tenant' });
    flux.configure(charts.b, { decryption: { secretName: 'age' }, serviceAccountName: undefined });
    const out = written(app);
    const shared = {
      interval: '120s',
      timeout: '90s',
      sourceRef: { kind: 'OCIRepository', name: 'platform', namespace: 'sources' },
    };

    expect(out.named('root-a').spec).toMatchObject({
      ...shared,
      retryInterval: '30s',
      decryption: { provider: 'sops' },
    });
    expect(out.named('own').spec).toMatchObject({
      ...shared,
      retryInterval: '5s',
      serviceAccountName: 'tenant',
      decryption: { provider: 'sops', secretRef: { name: 'age' } },
    });
  });

  test('a chart comes after its account and its keys, and cannot bring them itself', () => {
    const needs = [object('v1', 'ServiceAccount', 'tenant'), secret('age')].map(inFluxSystem);
    const configured = (charts: Charts) => {
      const made = appOf(charts);
      made.flux.configure(made.charts.shop, { serviceAccountName: 'tenant', decryption: { secretName: 'age' } });
      return written(made.app);
    };

    expect(configured({ access: needs, shop: [NS] }).isAfter('Namespace/ns', 'ServiceAccount/tenant')).toBe(true);
    expect(errorIdsOf(() => configured({ shop: needs }))).toContain('credentials-behind-root');
  });

  test('long names fit into a label, and stay apart', () => {
    const long = 'x'.repeat(61);
    const { names } = synth({ [`${long}-a`]: TWO_WAVES, [`${long}-b`]: [secret('b')] });

    expect(names.filter((name) => name.length > 63)).toEqual([]);
    expect(new Set(names).size).toBe(names.length);
  });

  test('each environment has its own root and folder', () => {
    const app = new App({ outdir: join(scratch(), 'dist') });
    for (const name of ['staging', 'production']) {
      const environment = new WaveEnvironment(app, name);
      for (const body of [NS, configMap('a', { name })])
        add(environment.node.tryFindChild('shop') ?? new WaveChart(environment, 'shop'), body);
      new FluxSync(new WaveChart(environment, 'bootstrap'), 'root', { path: 'dist' });
    }
    app.synth();

    for (const name of ['staging', 'production']) {
      const out = new Written(app.outdir, name);
      expect(out.named('root-shop').spec.path).toBe(`./dist/${name}/flux/root-shop`);
      expect(out.object('ConfigMap/a').data).toEqual({ name });
    }
    return expect(command(['check', app.outdir])).resolves.toMatchObject({
      stdout: expect.stringContaining('0 errors, 0 warnings'),
    });
  });

  test.each<[string, Partial<FluxSyncProps>, Charts?]>([
    ['invalid-value', { path: '../dist' }],
    ['invalid-name', { name: 'Root' }],
    ['unknown-prop', { defaults: { impersonate: 'tenant' } as any }],
    ['invalid-number', { defaults: { interval: Duration.seconds(0) } }],
    ['missing-prop', {}, { shop: [NS, { ...secret('a'), sops: { mac: 'ENC[a]' } }] }],
    ['missing-prop', {}, { shop: [NS, { ...configMap('a'), sops: { mac: 'ENC[a]' } }] }],
    [
      'credentials-behind-root',
      { defaults: { decryption: { secretName: 'age' } } },
      { keys: [inFluxSystem(secret('age'))] },
    ],
  ])('bad ones are the error %s', (id, props, charts = {}) => {
    expect(errorIdsOf(() => synth(charts, props))).toEqual([id]);
  });

  test('a chart belongs to one root, of whichever kind', () => {
    const { app } = appOf({ shop: [NS] });
    new ArgoCdAppOfApps(new WaveChart(app, 'argo'), 'apps', { repoUrl: 'https://example.com/a.git', path: 'dist' });

    expect(errorIdsOf(() => app.synth())).toContain('unmanageable-chart');
  });

  test('another layout is refused, and a plain chart is reported', () => {
    const app = new App({ outdir: scratch(), yamlOutputType: YamlOutputType.FILE_PER_APP });
    new FluxSync(new WaveChart(app, 'bootstrap'), 'root', { path: 'dist' });
    const mixed = appOf({}).app;
    add(new Chart(mixed, 'plain'), NS);
    mixed.synth();

    expect(errorIdsOf(() => app.synth())).toEqual(['unreadable-bundles']);
    expect(printed()).toMatch(/chart-not-deployed[^]*Flux/);
  });
});

describe('the output folder', () => {
  test('keeps no file of an earlier synthesis', () => {
    const dist = join(scratch(), 'dist');
    const builds: ((outdir: string) => App)[] = [
      (outdir) => plainApp(outdir, { shop: TWO_WAVES, blog: [secret('a')] }),
      (outdir) => appOf({ shop: TWO_WAVES, blog: [secret('a')] }, {}, outdir).app,
      (outdir) => appOf({ shop: [NS], renamed: [secret('a')] }, {}, outdir).app,
      (outdir) => appOf({ shop: [NS], renamed: [secret('a')] }, { name: 'other' }, outdir).app,
      (outdir) => plainApp(outdir, { shop: [NS], renamed: [secret('a')] }),
    ];
    for (const build of builds) {
      const fresh = join(scratch(), 'dist');
      for (const outdir of [dist, fresh]) build(outdir).synth();

      expect(contentsOf(dist)).toEqual(contentsOf(fresh));
    }
    expect(existsSync(join(dist, 'flux'))).toBe(false);
    expect(printed()).toBe('');
  });

  test("leaves the user's own kustomization as it is", () => {
    const { app } = appOf({ shop: [NS] });
    const file = join(app.outdir, 'flux/root-shop/kustomization.yaml');
    mkdirSync(join(file, '..'), { recursive: true });
    writeFileSync(file, 'resources: []\n');

    expect(() => app.synth()).toThrow(/did not write/);
    expect(readFileSync(file, 'utf8')).toBe('resources: []\n');
  });

  test.each(['root-shop/shop.k8s.yaml', 'root-shop.1', 'root.prune/tracked.yaml.skip', 'root'])(
    'is refused without %s',
    async (lost) => {
      const { dist } = synth({ shop: TWO_WAVES });
      rmSync(join(dist, 'flux', lost), { recursive: true });
      const { stdout, stderr } = await command(['check', dist]);

      expect(stdout + stderr).toContain('damaged-bundle');
    },
  );
});

test('an emptied kustomization.yaml is damage too', async () => {
  const { dist } = synth({ shop: [NS] });
  writeFileSync(join(dist, 'flux/root-shop/kustomization.yaml'), '');
  const { stdout, stderr } = await command(['check', dist]);

  expect(stdout + stderr).toContain('damaged-bundle');
});

describe('the commands', () => {
  const notes = [claim('notes'), deployment('notes', mountsClaim('notes'))];

  test('check, explain and graph speak of Kustomizations', async () => {
    const { dist } = synth({ shop: TWO_WAVES });
    const [check, explain, graph] = [
      await command(['check', dist]),
      await command(['explain', dist, 'Deployment/second']),
      await command(['graph', dist]),
    ];

    expect(check.stdout + check.stderr).toMatch(/^\d+ objects checked: 0 errors, 0 warnings\n$/);
    expect(explain.stdout).toContain('root-shop.');
    expect(graph.stdout).toContain('root.prune');
    expect(explain.stdout).not.toMatch(/\bwave\b/);
  });

  test('diff passes a move and a new wave, and knows what a removal deletes', async () => {
    const old = synth({ shop: [NS, notes, deployment('first'), secret('a')], blog: [secret('b')] });
    const moved = synth({ shop: [NS, at(1, deployment('first')), at(2, secret('a'))], blog: [secret('b'), notes] });
    const without = synth({ shop: [NS, deployment('first'), secret('a')], blog: [secret('b')] });
    const [move, removal] = [
      await command(['diff', old.dist, moved.dist, '--strict']),
      await command(['diff', old.dist, without.dist]),
    ];

    expect(move.stdout).toContain('0 errors, 0 warnings');
    expect(removal.stdout).toMatch(/data-left-behind.*PersistentVolumeClaim\/ns\/notes/s);
    expect(removal.stdout).not.toContain('data-removed');
    expect(removal.stdout).toContain(`[${join(old.dist, 'flux', 'root-shop')}`);
  });

  test('diff reads every Kustomization, also those in the folder of an environment', async () => {
    const [old, next] = [[NS], TWO_WAVES].map((bodies) => {
      const { app } = appOf({});
      const chart = new WaveChart(new WaveEnvironment(app, 'production'), 'shop');
      for (const body of bodies) add(chart, body);
      return written(app).dist;
    });

    expect((await command(['diff', old, next, '--strict'])).stdout).toMatch(/unchanged: 0 errors, 0 warnings/);
  });

  test('apply installs the root, and leaves to Flux all that it had installed', async () => {
    const charts = { shop: [NS, configMap('a'), at(1, secret('a')), at(2, inFluxSystem(secret('b')))] };
    const [cluster, dist] = [
      new FakeCluster({ kinds: ['kustomize.toolkit.fluxcd.io/v1 true Kustomization'] }),
      join(scratch(), 'dist'),
    ];
    plainApp(dist, charts).synth();
    await cluster.run(['apply', dist]);
    const out = written(appOf(charts, {}, dist).app);

    const applied = await cluster.run(['apply', dist, '--prune']);
    const status = await cluster.run(['status', dist]);
    const named = await cluster.run(['apply', dist, '--chart', 'shop']);

    expect(applied.stdout).toContain('Left chart shop to Flux');
    expect(applied.stdout + status.stdout).not.toMatch(/absent-chart|left-over|Skipped|Deleted|Argo/i);
    expect([applied.status, status.status]).toEqual([0, 0]);
    expect(named.stderr).toContain('written for Flux');
    expect(out.applied.map(label)).toHaveLength(4);
  });

  test('split refuses to undo the Kustomizations', async () => {
    const { dist } = synth({ shop: TWO_WAVES });

    expect((await command(['split', dist, '--out', scratch()])).stderr).toContain('FluxSync');
  });
});
