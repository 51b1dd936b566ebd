import { Testing } from 'cdk8s';
import { ArgoCdAppOfApps, ConfigurableIngress, Traefik, WaveChart, Waves } from 'cdk8s-waves';
import { failureOf } from '../support/charts';

const ID = 'ignored-access-control';

function charts(ingressProps: object = { className: 'nginx' }, apart = false) {
  const app = Testing.app();
  const [edge, shop] = ['edge', 'shop'].map((id) => new WaveChart(app, id, { cluster: apart ? id : undefined }));
  new Traefik(edge, 'traefik', { name: 'edge', classAliases: ['nginx'], installCrds: false });
  const annotations = { 'nginx.ingress.kubernetes.io/auth-url': 'https://auth.example.com' };
  const ingress = new ConfigurableIngress(shop, 'admin', {
    serviceName: 'admin',
    servicePort: 80,
    annotations,
    ...ingressProps,
  });
  return { app, edge, shop, ingress };
}

describe.each([{ className: 'nginx' }, {}])('an Ingress with %j that nginx was to guard, in another chart', (props) => {
  test.each<[string, (parts: ReturnType<typeof charts>) => unknown]>([
    ['tied to it by nothing', () => undefined],
    ["after Traefik's", ({ edge, shop }) => shop.addDependency(edge)],
    ["before Traefik's", ({ edge, shop }) => edge.addDependency(shop)],
    [
      'under the same app of apps',
      ({ app }) =>
        new ArgoCdAppOfApps(new WaveChart(app, 'argo'), 'root', {
          repoUrl: 'https://git.example.com/platform.git',
          path: 'dist',
        }),
    ],
  ])('is one error when that is %s', (_, tie) => {
    const parts = charts(props);
    tie(parts);
    expect(
      failureOf(() => parts.shop.plan())
        .split('\n')
        .filter((line) => line.includes(ID)),
    ).toEqual([expect.stringMatching(/Ingress\/(default\/)?admin may be open to all/)]);
  });

  test('is no matter when the charts are for different clusters', () => {
    expect(charts(props, true).shop.plan().warnings).toEqual([]);
  });

  test('can be waived where it is', () => {
    const { edge, shop, ingress } = charts(props);
    edge.addDependency(shop);
    Waves.of(ingress).waive(ID, 'the route is public');
    expect(shop.plan().warnings.map(({ id }) => id)).not.toContain(ID);
  });
});

test('an Ingress of a class that Traefik does not serve is left alone', () => {
  const { edge, shop } = charts({ className: 'private' });
  edge.addDependency(shop);
  expect(shop.plan().warnings.map(({ id }) => id)).not.toContain(ID);
});

test("an nginx rewrite in an earlier chart, which Traefik's alias would ignore, is a warning", () => {
  const annotations = { 'nginx.ingress.kubernetes.io/rewrite-target': '/v2' };
  const { edge, shop } = charts({ className: 'nginx', annotations });
  edge.addDependency(shop);
  expect(shop.plan().warnings.map(({ id }) => id)).toContain('ignored-rewrite');
});
