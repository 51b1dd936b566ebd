import { App, Chart } from 'cdk8s';
import { CertManagerStack, ConfigurableIngress, IngressTls, Traefik, WaveChart } from 'cdk8s-waves';
import { failureOf } from '../support/charts';
import {
  add,
  claim,
  configMap,
  deployment,
  mountsClaim,
  readsConfig,
  service,
  widget,
  widgetCrd,
} from '../support/objects';

/** A platform, an application that leans on it in many ways, and perhaps enough other charts to make the app large. */
function shopIn(padding: number, addFaults: (base: Chart, shop: Chart, traefik: Traefik) => void = () => undefined) {
  const app = new App();
  const [base, shop] = [
    new WaveChart(app, 'base', { namespace: 'ns' }),
    new WaveChart(app, 'shop', { namespace: 'ns' }),
  ];
  shop.addDependency(base);
  const traefik = new Traefik(base, 'traefik', { preserveClientAddress: true });
  const issuer = new CertManagerStack(base, 'cert-manager').addAcmeIssuer('public', { controller: traefik });
  const storage = { apiVersion: 'storage.k8s.io/v1', kind: 'StorageClass', provisioner: 'example.com/disks' };
  [widgetCrd(), service('api'), { ...storage, metadata: { name: 'disks' } }].forEach((body) => add(base, body));
  add(base, deployment('early', readsConfig('late')));

  [widget('a'), configMap('late'), claim('data'), deployment('web', mountsClaim('data'))].forEach((body) =>
    add(shop, body),
  );
  new Traefik(shop, 'inner', { name: 'inner', className: 'inner' });
  new ConfigurableIngress(shop, 'web', {
    host: 'shop.example.com',
    serviceName: 'api',
    servicePort: 80,
    controller: traefik,
    tls: IngressTls.fromIssuer(issuer),
    allowedCidrs: ['192.0.2.0/24'],
  });
  addFaults(base, shop, traefik);
  const filler = new Chart(app, 'filler');
  for (let index = 0; index < padding; index++) {
    add(filler, configMap(`filler-${index}`));
    new Chart(app, `other-${index}`).addDependency(filler);
  }
  return shop;
}

const LARGE = 230;

test('a chart comes out the same in a large app', () => {
  const [small, large] = [0, LARGE].map((padding) => shopIn(padding)).map((shop) => [shop.plan(), shop.toJson()]);
  expect(large).toEqual(small);
});

test('and its faults against earlier charts are still found', () => {
  const ingress = (name: string, port: number) => ({
    apiVersion: 'networking.k8s.io/v1',
    kind: 'Ingress',
    metadata: { name },
    spec: {
      ingressClassName: 'traefik',
      tls: [{ secretName: 'shared' }],
      rules: [
        {
          host: 'twice.example.com',
          http: {
            paths: [{ path: '/', pathType: 'Prefix', backend: { service: { name: 'api', port: { number: port } } } }],
          },
        },
      ],
    },
  });
  const [small, large] = [0, LARGE].map((padding) => {
    const shop = shopIn(padding, (base, later) => [add(base, ingress('first', 80)), add(later, ingress('second', 81))]);
    let warnings: unknown;
    const errors = failureOf(() => {
      warnings = shop.plan().warnings;
      throw new Error('none');
    });
    return JSON.stringify([errors, warnings]);
  });
  expect(small).toMatch(/missing-service-port/);
  expect(small).toMatch(/duplicate-route/);
  expect(large).toBe(small);
});
