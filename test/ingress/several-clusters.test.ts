// A route is ranked and guarded by what is in its own cluster, whatever the app's other clusters hold.
import { App } from 'cdk8s';
import { ConfigurableIngress, IngressDialect, IngressTls, WaveChart, WaveEnvironment } from 'cdk8s-waves';
import { scratch } from '../support/charts';
import { add, object } from '../support/objects';

const GUARD = { basicAuth: { secret: 'users' } };
const HEADERS = { headers: { customResponseHeaders: { a: 'b' } } };

function addGate(chart: WaveChart, spec: object): void {
  add(chart, object('traefik.io/v1alpha1', 'Middleware', 'gate', { spec }));
}

function addRoutes(chart: WaveChart): void {
  const site = {
    host: 'shop.example.com',
    serviceName: 'shop',
    servicePort: 80,
    className: 'traefik',
    dialect: IngressDialect.traefik(),
    tls: IngressTls.fromSecret('tls'),
  };
  new ConfigurableIngress(chart, 'site', site);
  const additionalAnnotations = { 'traefik.ingress.kubernetes.io/router.middlewares': 'ns-gate@kubernetescrd' };
  new ConfigurableIngress(chart, 'admin', { ...site, path: '/admin', additionalAnnotations });
}

const denies = (chart: WaveChart) => chart.toJson().some(({ kind }) => kind === 'IngressRoute');

describe.each<[string, (app: App, cluster: string) => WaveChart]>([
  ['environments', (app, id) => new WaveChart(new WaveEnvironment(app, id), 'shop', { namespace: 'ns' })],
  ['named clusters', (app, id) => new WaveChart(app, id, { namespace: 'ns', cluster: id })],
  ['charts that repeat objects', (app, id) => new WaveChart(app, id, { namespace: 'ns' })],
])('with %s', (_, chartIn) => {
  const build = (...clusters: string[]) => {
    const app = new App({ outdir: scratch() });
    const charts = clusters.map((cluster) => {
      const chart = chartIn(app, cluster);
      addGate(chart, cluster === 'production' ? GUARD : HEADERS);
      addRoutes(chart);
      return [cluster, chart];
    });
    return Object.fromEntries(charts);
  };

  test.each([[['production', 'staging']], [['staging', 'production']]])('each of %j is as it is alone', (order) => {
    const together = build(...order);
    for (const cluster of order) expect(together[cluster].toJson()).toEqual(build(cluster)[cluster].toJson());
    expect([denies(together.production), denies(together.staging)]).toEqual([true, false]);
  });
});

test.each([
  [[GUARD, HEADERS], true],
  [[HEADERS, GUARD], true],
  [[HEADERS, HEADERS], false],
])('a route for several clusters fails closed if any of them guards it', (specs, expected) => {
  const app = new App({ outdir: scratch() });
  specs.forEach((spec, at) => addGate(new WaveChart(app, `gate-${at}`, { cluster: `cluster-${at}` }), spec));
  const chart = new WaveChart(app, 'shop', { namespace: 'ns' });
  addRoutes(chart);
  expect(denies(chart)).toBe(expected);
});
