import { App, AppProps, Chart, Yaml, YamlOutputType } from 'cdk8s';
import {
  ArgoCdAppOfApps,
  CertManagerStack,
  ConfigurableIngress,
  Traefik,
  TraefikWithPersistentAcme,
  WaveApp,
  WaveChart,
  WaveEnvironment,
  Waves,
} from 'cdk8s-waves';
import { join } from 'node:path';
import { run } from '../cli/apply/fake-cluster';
import { contentsOf, failureOf, scratch } from '../support/charts';
import { command } from '../support/cli';
import {
  add,
  annotated,
  at,
  certificate,
  configMap,
  deployment,
  ingress,
  issuer,
  mountsSecret,
  namespace,
  object,
  planned,
  readsConfig,
  webhook,
  widget,
  widgetCrd,
} from '../support/objects';

const GIT = 'https://git.example.com/platform.git';
const STARTING = { observedGeneration: 2, replicas: 1, updatedReplicas: 1 };

function appOf(contents: Record<string, any[]>, props: AppProps = {}) {
  const app = new WaveApp({ outdir: scratch(), ...props });
  const charts = Object.fromEntries(
    Object.entries(contents).map(([id, bodies]) => {
      const chart = new WaveChart(app, id);
      bodies.flat().forEach((body) => add(chart, body));
      return [id, chart];
    }),
  );
  return { app, charts };
}

function folderOf(app: App): string {
  app.synth();
  return app.outdir;
}

const chartsByFile = (app: App) =>
  Object.keys(contentsOf(folderOf(app))).map((name) => /^(?:\d+-)?([^.]+)/.exec(name)![1]);

test.each([false, true])(
  'the waves of a folder are valid together, with a declared dependency or not: %s',
  async (isDeclared) => {
    const { app, charts } = appOf({ shop: [namespace('ns')], platform: [] });
    const authority = new CertManagerStack(charts.platform, 'cert-manager').addCaIssuer('internal');
    const { spec, ...rest } = certificate('shop', 'internal');
    add(charts.shop, { ...rest, spec: { ...spec, issuerRef: { name: authority.name, kind: 'ClusterIssuer' } } });
    add(charts.shop, deployment('shop', mountsSecret('shop')));
    if (isDeclared) charts.shop.addDependency(charts.platform);

    const [platform, shop] = [planned(charts.platform), planned(charts.shop)];
    expect(shop.wave('Certificate/shop')).toBeGreaterThan(platform.wave('ClusterIssuer/internal'));
    expect([...new Set(chartsByFile(app))]).toEqual(['platform', 'shop']);
    expect(await command(['check', '--strict', app.outdir])).toMatchObject({ status: 0 });
  },
);

describe('apply', () => {
  test('sends a chart only once what it needs of another is ready, and holds up no other', async () => {
    const { app } = appOf({
      admitted: [deployment('admitted')],
      alone: [configMap('alone')],
      policy: webhook('policy', 'apps', ['deployments']),
    });
    const { sent, status } = await run(['apply', folderOf(app), '--timeout=1s'], { statuses: { policy: [STARTING] } });
    expect([status, [...new Set(sent.map(({ metadata }) => metadata.name))].sort()]).toEqual([1, ['alone', 'policy']]);
  });

  test('takes a CRD and a Namespace from any chart of the folder', async () => {
    const inside = { ...widget('a'), metadata: { name: 'a', namespace: 'absent' } };
    const { app } = appOf({ a: [inside], b: [widgetCrd()], c: [namespace('absent')] });
    const { sent, status } = await run(['apply', folderOf(app)]);
    expect([status, sent.at(-1).kind, sent.length]).toEqual([0, 'Widget', 3]);
  });
});

describe('two charts that need each other', () => {
  const mutual = () =>
    appOf({
      a: [issuer('first'), certificate('last', 'second')],
      b: [certificate('middle', 'first'), issuer('second', { ca: { secretName: 'middle' } })],
    }).app;

  test('take turns, in the files and in apply', async () => {
    expect(chartsByFile(mutual())).toEqual(['a', 'b', 'b', 'a']);
    const { changes, status } = await run(['apply', folderOf(mutual())]);
    expect([status, changes]).toEqual([0, ['apply first', 'apply middle', 'apply second', 'apply last']]);
  });

  test('are refused if their objects form a cycle', () => {
    const { app } = appOf({ a: [issuer('a', { ca: { secretName: 'b' } })], b: [certificate('b', 'a')] });
    expect(failureOf(() => app.synth())).toMatch(/cycle: [^]*Issuer\/ns\/a waits for Certificate\/ns\/b/);
  });
});

describe('what the user declared', () => {
  test('a pin in one chart moves what needs it in another, and nothing else there', () => {
    const { charts } = appOf({ a: [at(107, configMap('a'))], b: [deployment('b', readsConfig('a')), configMap('b')] });
    expect(planned(charts.b).labels.map(planned(charts.b).wave)).toEqual([0, 108]);
  });

  test('a wait between objects of two charts is kept', () => {
    const { charts } = appOf({ a: [], b: [] });
    Waves.of(add(charts.a, configMap('a'))).waitFor(add(charts.b, deployment('b')));
    expect(planned(charts.a).wave('ConfigMap/a')).toBeGreaterThan(planned(charts.b).wave('Deployment/b'));
  });
});

test('charts that repeat names are for different clusters, and each keeps to its own', () => {
  const { charts } = appOf({
    'base-staging': [at(102, issuer('main'))],
    'base-production': [at(105, issuer('main'))],
    'shop-production': [certificate('shop', 'main')],
    'shop-staging': [certificate('shop', 'main')],
  });
  expect(['shop-staging', 'shop-production'].map((id) => planned(charts[id]).wave('Certificate/shop'))).toEqual([
    104, 107,
  ]);
});

test.each([0, 48, 49, 500])('a guard that another chart outranks is found beside %i unrelated charts', (count) => {
  const others = Array.from({ length: count }, (_, index) => [`other-${index}`, [configMap(`other-${index}`)]]);
  const route = (name: string, path: string, pathType: string) => {
    const paths = [{ path, pathType, backend: { service: { name: 'web', port: { number: 443 } } } }];
    const rules = [{ host: 'shop.example.com', http: { paths } }];
    return ingress(name, { ingressClassName: 'traefik', defaultBackend: undefined, rules });
  };
  const auth = object('traefik.io/v1alpha1', 'Middleware', 'auth', { spec: { basicAuth: { secret: 'users' } } });
  const guard = { 'traefik.ingress.kubernetes.io/router.middlewares': 'ns-auth@kubernetescrd' };
  const { app } = appOf({
    admin: [auth, annotated(route('admin', '/admin', 'Exact'), guard)],
    ...Object.fromEntries(others),
    shop: [route('shop', '/', 'Prefix')],
  });

  expect(failureOf(() => app.synth())).toMatch(/guard-outranked: .*Ingress\/ns\/admin.*Ingress\/ns\/shop/);
});

test('explain and graph follow a need into another chart', async () => {
  const folder = folderOf(appOf({ shop: [certificate('shop', 'main')], pki: [issuer('main')] }).app);
  expect((await command(['explain', folder, 'Certificate/shop'])).stdout).toMatch(
    /waits for Issuer\/ns\/main: .*\n.*Issuer\/ns\/main of chart pki/,
  );
  const { stdout } = await command(['graph', folder]);
  const box = (kind: string) => new RegExp(`(\\w+)\\["<b>${kind}<`).exec(stdout)![1];
  expect(stdout).toMatch(new RegExp(`${box('Issuer')} -->\\|.*\\| ${box('Certificate')}`));
});

test('with a file for each object, a CRD that two charts share is written once', () => {
  const { app, charts } = appOf({ a: [], b: [] }, { yamlOutputType: YamlOutputType.FILE_PER_RESOURCE });
  for (const [name, chart] of Object.entries(charts)) new Traefik(chart, 'traefik', { name, className: name });
  const text = Object.values(contentsOf(folderOf(app))).join('');
  expect(text.match(/^ {2}name: middlewares\.traefik\.io$/gm)).toHaveLength(1);
});

test('when cdk8s itself writes the files, as from Python, they are in order, and a later plan is the same', () => {
  const app = new App({ outdir: scratch() });
  const [shop, edge] = ['shop', 'edge'].map((id) => new WaveChart(app, id));
  new ConfigurableIngress(shop, 'web', {
    serviceName: 'web',
    servicePort: 80,
    controller: new Traefik(edge, 'traefik'),
  });
  add(shop, configMap('settings'));
  const before = shop.plan();

  App.prototype.synth.call(app);

  expect(Object.keys(contentsOf(app.outdir))).toEqual(['0000-edge.k8s.yaml', '0001-shop.k8s.yaml']);
  expect(shop.plan()).toEqual(before);
});

describe("a construct's Namespace", () => {
  const holdersOf = (app: App) =>
    Object.entries(contentsOf(folderOf(app)))
      .filter(([, text]) => /^kind: Namespace$/m.test(text))
      .map(([name, text]) => `${/^(?:\d+-)?([^.]+)/.exec(name)![1]}${text.includes('Prune=false') ? ', kept' : ''}`)
      .sort();
  const withTraefik = (contents: Record<string, any[]>) => {
    const built = appOf(contents);
    for (const [id, chart] of Object.entries(built.charts))
      if (id.startsWith('edge')) new TraefikWithPersistentAcme(chart, 'traefik', { email: 'ops@example.com' });
    return built;
  };

  test("gives way to the user's in another chart, which then protects the claim", () => {
    expect(holdersOf(withTraefik({ edge: [], base: [namespace('traefik')] }).app)).toEqual(['base, kept']);
  });

  test('stays beside that of a plain chart, and both protect the claim, since either may be applied last', () => {
    const { app } = withTraefik({ edge: [] });
    add(new Chart(app, 'base'), namespace('traefik'));
    expect(holdersOf(app)).toEqual(['base, kept', 'edge, kept']);
  });

  test('gives way to that of a plain chart that it depends on, which gains only the mark that keeps it', () => {
    const { app, charts } = withTraefik({ edge: [] });
    const base = new Chart(app, 'base');
    const metadata = { name: 'traefik', labels: { team: 'edge' }, annotations: { owner: 'ops' } };
    add(base, { ...namespace('traefik'), metadata }, namespace('shop'));
    charts.edge.addDependency(base);
    const expected = base.toJson();
    expected[0].metadata.annotations['argocd.argoproj.io/sync-options'] = 'Prune=false,Delete=false';

    expect(holdersOf(app)).toEqual(['base, kept']);
    expect(Yaml.load(join(app.outdir, '0000-base.k8s.yaml'))).toEqual(expected);
  });

  test('gives way to that of a chart outside its environment, which then protects the claim', () => {
    const { app, charts } = appOf({ base: [namespace('traefik')] });
    const edge = new WaveChart(new WaveEnvironment(app, 'live'), 'edge');
    new TraefikWithPersistentAcme(edge, 'traefik', { email: 'ops@example.com' });
    edge.addDependency(charts.base);

    const namespaces = [edge, charts.base].map((chart) => chart.toJson().filter(({ kind }) => kind === 'Namespace'));
    expect(namespaces).toMatchObject([
      [],
      [{ metadata: { annotations: { 'argocd.argoproj.io/sync-options': 'Prune=false,Delete=false' } } }],
    ]);
  });

  test('stays where only names say which cluster the other chart is for', () => {
    const { app } = withTraefik({ 'edge-live': [], 'edge-test': [], 'base-live': [namespace('traefik')] });
    expect(holdersOf(app)).toEqual(['base-live, kept', 'edge-live, kept', 'edge-test, kept']);
  });

  test('stays if Argo CD is not given the other chart', () => {
    const { app, charts } = withTraefik({ edge: [], laptop: [namespace('traefik')], argo: [] });
    new ArgoCdAppOfApps(charts.argo, 'root', { repoUrl: GIT, path: 'dist', charts: [charts.edge] });
    expect(holdersOf(app)).toEqual(['edge, kept', 'laptop, kept']);
  });

  test('is in one child of an app of apps, though two bring it', () => {
    const { app, charts } = withTraefik({ edge: [], pki: [], argo: [] });
    new CertManagerStack(charts.pki, 'cert-manager', { namespace: 'traefik' });
    new ArgoCdAppOfApps(charts.argo, 'root', { repoUrl: GIT, path: 'dist' });
    expect(holdersOf(app)).toEqual([expect.stringMatching(/, kept$/)]);
  });
});

test('no checksum is taken of a ConfigMap that only names put into the cluster', () => {
  const web = deployment('web', readsConfig('settings'));
  const { charts } = appOf({
    a: [configMap('settings', { a: 'a' })],
    b: [configMap('settings')],
    live: [web],
    test: [web],
  });
  Waves.of(charts.live).restartOnConfigChange();
  const annotationsOf = () => charts.live.toJson()[0].spec.template.metadata.annotations;
  expect(annotationsOf()).toBeUndefined();
  charts.live.addDependency(charts.b);
  expect(annotationsOf()).toHaveProperty(['cdk8s-waves/config-checksum']);
});
