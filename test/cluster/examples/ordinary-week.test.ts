// Safe defaults are worth nothing if people learn to waive everything, so ordinary changes must be stopped by nothing.
import { ApiObject, App } from 'cdk8s';
import { ConfigurableIngress, IngressMiddleware, IngressTls, Traefik, WaveChart, Waves } from 'cdk8s-waves';
import {
  applyObjects,
  assignLoadBalancer,
  createStorage,
  eventually,
  exists,
  importImage,
  install,
  request,
  synth,
  waves,
} from '../harness';

interface Platform {
  images: Record<string, string>;
  greeting: string;
  replicas: number;
  routes: Record<string, Partial<ConstructorParameters<typeof ConfigurableIngress>[2]>>;
  withClaim: string[];
}

function addService(app: App, name: string, { images, greeting, replicas, withClaim }: Platform): WaveChart {
  const chart = new WaveChart(app, name, { namespace: 'apps' });
  const add = (apiVersion: string, kind: string, fields: object) =>
    new ApiObject(chart, kind, { apiVersion, kind, metadata: { name }, ...fields });
  const labels = { app: name };
  const hasClaim = withClaim.includes(name);
  const container = {
    name,
    image: importImage(`registry.example.com/${name}:${images[name]}`, {
      entrypoint: ['httpd', '-f', '-p', '8080', '-h', '/www'],
    }),
    volumeMounts: [{ name: 'www', mountPath: '/www' }, ...(hasClaim ? [{ name: 'data', mountPath: '/data' }] : [])],
  };
  const volumes = [
    { name: 'www', configMap: { name } },
    ...(hasClaim ? [{ name: 'data', persistentVolumeClaim: { claimName: name } }] : []),
  ];
  const pod = { serviceAccountName: name, terminationGracePeriodSeconds: 0, containers: [container], volumes };
  add('v1', 'ServiceAccount', {});
  add('v1', 'ConfigMap', { data: { 'index.html': `${greeting} from ${name}` } });
  add('apps/v1', 'Deployment', {
    spec: { replicas, selector: { matchLabels: labels }, template: { metadata: { labels }, spec: pod } },
  });
  add('v1', 'Service', { spec: { selector: labels, ports: [{ port: 80, targetPort: 8080 }] } });
  add('networking.k8s.io/v1', 'NetworkPolicy', {
    spec: { podSelector: { matchLabels: labels }, ingress: [{ ports: [{ port: 8080 }] }] },
  });
  if (hasClaim)
    add('v1', 'PersistentVolumeClaim', {
      spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } },
    });
  Waves.of(chart).restartOnConfigChange();
  return chart;
}

const bundlesOf = (platform: Platform) =>
  synth((app) => {
    const edge = new WaveChart(app, 'edge', { namespace: 'apps' });
    const controller = new Traefik(edge, 'traefik', { replicas: 1 });
    new ApiObject(edge, 'namespace', { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'apps' } });
    const denial = {
      apiVersion: 'networking.k8s.io/v1',
      kind: 'NetworkPolicy',
      metadata: { name: 'deny' },
      spec: { podSelector: {} },
    };
    new ApiObject(edge, 'denial', denial);
    const charts = new Map(Object.keys(platform.images).map((name) => [name, addService(app, name, platform)]));
    for (const [id, { serviceName = id, ...props }] of Object.entries(platform.routes)) {
      const route = {
        host: `${id}.example.com`,
        serviceName,
        servicePort: 80,
        controller,
        tls: IngressTls.fromSecret('tls'),
      };
      new ConfigurableIngress(charts.get(serviceName)!, `route-${id}`, { ...route, ...props });
    }
  });

const headers = (value: string) => [IngressMiddleware.headers({ response: { 'Cache-Control': value } })];

const WEEK: [string, (platform: Platform) => unknown][] = [
  ['a new image', (it) => (it.images.shop = '1.1')],
  ['a new setting and more replicas', (it) => Object.assign(it, { greeting: 'welcome', replicas: 2 })],
  ['a second host, with a header', (it) => (it.routes.www = { serviceName: 'shop', middlewares: headers('no-store') })],
  [
    'a new service with a claim, behind a password',
    (it) => {
      Object.assign(it, { images: { ...it.images, wiki: '3.0' }, withClaim: ['wiki'], replicas: 1 });
      it.routes.wiki = { basicAuthSecretName: 'users' };
    },
  ],
  [
    'another header, and an image for that service',
    (it) => ([it.routes.www.middlewares, it.images.wiki] = [headers('private'), '3.1']),
  ],
  ['a password on a route that was open', (it) => (it.routes.www.basicAuthSecretName = 'users')],
  ['a route is taken out', (it) => delete it.routes.www],
  ['the first image again', (it) => (it.images.shop = '1.0')],
];

const platform: Platform = {
  images: { shop: '1.0' },
  greeting: 'hello',
  replicas: 1,
  routes: { shop: {} },
  withClaim: [],
};
let [installed, address] = ['', ''];

beforeAll(async () => {
  createStorage();
  [, address] = await Promise.all([
    install((installed = bundlesOf(platform))),
    assignLoadBalancer('traefik', 'traefik'),
  ]);
  const users = { users: 'ops:{SHA}W6ph5Mm5Pz8GgiULbPgzG37mj9g=' };
  applyObjects({ apiVersion: 'v1', kind: 'Secret', metadata: { name: 'users', namespace: 'apps' }, stringData: users });
}, 180_000);

test.each(WEEK)('%s stops neither diff nor apply', async (_, change) => {
  change(platform);
  const next = bundlesOf(platform);

  expect(await waves('diff', installed, next)).toMatchObject({
    status: 0,
    output: expect.not.stringMatching(/^0 added, 0 changed, 0 removed/m),
  });
  await install((installed = next), '--prune');
});

test('and the cluster then serves what the files say', async () => {
  const answer = (host: string) => request(`https://${host}.example.com/`, { address });
  await eventually(async () => expect((await answer('shop')).body).toBe('welcome from shop'));
  await eventually(async () =>
    expect([(await answer('wiki')).status, (await answer('www')).status]).toEqual([401, 404]),
  );
  expect(exists('pvc', 'wiki', 'apps')).toBe(true);
  await eventually(async () => expect(await waves('status', installed)).toMatchObject({ status: 0 }));
});
