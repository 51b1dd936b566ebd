import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Chart, Duration, Size, Testing } from 'cdk8s';
import { Service } from 'cdk8s-plus-33';
import {
  BackendProtocol,
  ConfigurableIngress,
  ConfigurableIngressProps,
  IngressDialect,
  IngressTls,
  Manifests,
  ManifestSource,
  WaveChart,
} from 'cdk8s-waves';
import { failureOf, only, scratch, waveOf } from '../support/charts';
import { addService, annotationsOf, newChart, refusal, render, SHOP } from './support';

const PREFIX = 'traefik.ingress.kubernetes.io/';
const traefik = { className: 'traefik', dialect: IngressDialect.traefik({ seesClientAddress: true }) };
const guarded = {
  ...traefik,
  tls: IngressTls.fromSecret('tls'),
  allowedCidrs: ['192.0.2.0/24'],
  basicAuthSecretName: 'users',
};

/** The id that Traefik gives an object. */
const idOf = ({ metadata }: any) =>
  `${`${metadata.namespace}-${metadata.name}`.split(/[^a-z0-9]+/).join('-')}@kubernetescrd`;

/** The kinds of Middleware that an Ingress's requests pass, in order. A reference to nothing stays as it is. */
function chainOf(objects: any[], name = 'shop'): string[] {
  return (annotationsOf(objects, PREFIX, 'Ingress', name)['router.middlewares']?.split(',') ?? []).map(
    (id) =>
      Object.keys(
        objects.find((object) => object.kind === 'Middleware' && idOf(object) === id)?.spec ?? { [id]: 0 },
      )[0],
  );
}

describe('Middlewares', () => {
  test("run with the guards first, the user's among them, on plain HTTP too", () => {
    const additionalAnnotations = { [`${PREFIX}router.middlewares`]: 'sso@file' };

    const objects = render({
      ...guarded,
      maxBodySize: Size.mebibytes(1),
      path: '/api',
      stripPrefix: true,
      additionalAnnotations,
    });

    const chain = ['ipAllowList', 'basicAuth', 'sso@file', 'buffering', 'stripPrefix'];
    expect(chainOf(objects)).toEqual(chain);
    expect(chainOf(objects, 'shop-http')).toEqual(['redirectScheme', ...chain]);
  });

  test('are applied before the Ingresses that name them', () => {
    const objects = render({ ...traefik, basicAuthSecretName: 'users' });
    expect(waveOf(objects, 'Middleware')).toBeLessThan(waveOf(objects, 'Ingress', 'shop'));
  });

  test('have ids of their own where namespace and name would run together', () => {
    const places = [
      ['team-a', 'shop'],
      ['team', 'a-shop'],
      ['team', 'a.shop'],
      ['team', 'a--shop'],
    ];

    const ids = places.map(([namespace, name]) => {
      const objects = render({ ...traefik, namespace, name, basicAuthSecretName: 'users' });
      expect(chainOf(objects, name)).toEqual(['basicAuth']);
      return idOf(only(objects, 'Middleware'));
    });

    expect(new Set(ids).size).toBe(places.length);
  });

  test("keep the names that are in users' clusters", () => {
    expect(
      render(guarded)
        .map(({ kind, metadata }) => `${kind}/${metadata.name}`)
        .sort(),
    ).toEqual([
      'Ingress/shop',
      'Ingress/shop-exclusive',
      'Ingress/shop-http',
      'Ingress/shop-http-exclusive',
      'Ingress/shop-http-stand-in',
      'Ingress/shop-stand-in',
      'Ingress/shop-stand-in-http',
      'Ingress/shop-stand-in-https',
      'IngressRoute/shop-closed',
      'IngressRoute/shop-closed-http',
      'Middleware/shop-allow-list-1af6290f',
      'Middleware/shop-basic-auth-1d241f8a',
      'Middleware/shop-redirect-422b2ed5',
      expect.stringMatching(/^Service\/closed-/),
    ]);
  });

  test('need a namespace, and an Ingress without them does not', () => {
    const synth = (props: ConfigurableIngressProps) => {
      const chart = new WaveChart(Testing.app(), 'apps');
      new ConfigurableIngress(chart, 'shop', { ...SHOP, ...props });
      return Testing.synth(chart);
    };

    expect(failureOf(() => synth(guarded))).toContain('namespace-required');
    expect(synth(traefik)).toHaveLength(1);
    expect(synth({ ...traefik, tls: guarded.tls, httpsRedirect: false })).toHaveLength(2);
  });

  test('cannot strip on one host a prefix that only another has', () => {
    const paths = [{ path: '/api' }, { path: '/api/v2', host: 'new.example.com' }];
    expect(refusal({ ...traefik, paths, stripPrefix: true })).toContain(
      '/api/v2 would be stripped on shop.example.com too',
    );
  });

  test('cannot buffer gRPC', () => {
    expect(refusal({ ...traefik, maxBodySize: Size.mebibytes(1), backendProtocol: BackendProtocol.GRPC })).toContain(
      'cannot express maxBodySize',
    );
  });
});

describe('plain HTTP', () => {
  const ownEntryPoint = { [`${PREFIX}router.entrypoints`]: 'internal' };

  test.each<[ConfigurableIngressProps, string[] | undefined]>([
    [{}, ['redirectScheme', 'ipAllowList', 'basicAuth']],
    [{ httpsRedirect: false }, ['ipAllowList', 'basicAuth']],
    [{ annotations: {} }, undefined],
    [{ annotations: {}, httpsRedirect: true }, ['redirectScheme', 'ipAllowList', 'basicAuth']],
    [{ additionalAnnotations: ownEntryPoint }, undefined],
    [
      { dialect: IngressDialect.traefik({ controllerRedirects: true, seesClientAddress: true }), httpsRedirect: true },
      undefined,
    ],
  ])('with %j goes through %j', (props, chain) => {
    const objects = render({ ...guarded, ...props });

    if (chain) expect(chainOf(objects, 'shop-http')).toEqual(chain);
    else expect(objects.map(({ metadata }) => metadata.name)).not.toContain('shop-http');
    expect(annotationsOf(objects, PREFIX)['router.tls']).toBe('true');
  });

  test("has its own entry point, no certificate, and none of the user's other annotations", () => {
    const dialect = IngressDialect.traefik({ httpEntryPoint: 'http', httpsEntryPoint: 'https' });

    const objects = render({
      dialect,
      tls: guarded.tls,
      additionalAnnotations: { 'cert-manager.io/issuer': 'ca', 'kubernetes.io/ingress.class': 'edge' },
    });

    expect(annotationsOf(objects, PREFIX)['router.entrypoints']).toBe('https');
    expect(annotationsOf(objects, PREFIX, 'Ingress', 'shop-http')).toEqual({
      'router.entrypoints': 'http',
      'router.middlewares': idOf(only(objects, 'Middleware')),
      'kubernetes.io/ingress.class': 'edge',
    });
    expect(only(objects, 'Ingress', 'shop-http').spec).toEqual({ rules: only(objects, 'Ingress', 'shop').spec.rules });
  });

  test('cannot be served by a Traefik that redirects it all', () => {
    expect(
      refusal({
        ...guarded,
        dialect: IngressDialect.traefik({ controllerRedirects: true, seesClientAddress: true }),
        httpsRedirect: false,
      }),
    ).toContain('redirects all plain HTTP');
  });
});

describe('features that live on the Service', () => {
  const features = {
    ...traefik,
    stickySessions: true,
    timeout: Duration.minutes(2),
    backendProtocol: BackendProtocol.HTTPS,
  };

  test.each([
    ['WaveChart', newChart],
    ['Chart', () => new Chart(Testing.app(), 'apps', { namespace: 'store' })],
  ])('reach one defined later in a %s', (_, make) => {
    const chart = make();
    new ConfigurableIngress(chart, 'shop', { ...SHOP, ...features });
    addService(chart);

    const objects = Testing.synth(chart);

    const transport = only(objects, 'ServersTransport');
    expect(transport.spec).toEqual({ insecureSkipVerify: true, forwardingTimeouts: { responseHeaderTimeout: '120s' } });
    expect(annotationsOf(objects, `${PREFIX}service.`, 'Service')).toEqual({
      serversscheme: 'https',
      serverstransport: idOf(transport),
      'sticky.cookie': 'true',
      'sticky.cookie.httponly': 'true',
    });
  });

  test('reach one that was read from a file, beside its own annotations', () => {
    const file = join(scratch(), 'shop.yaml');
    writeFileSync(
      file,
      'apiVersion: v1\nkind: Service\nmetadata: { name: shop, annotations: { a: b } }\nspec: { ports: [{ port: ' +
        '80 }] }\n',
    );

    const objects = render(
      features,
      (chart) => new Manifests(chart, 'upstream', { source: ManifestSource.fromPath(file) }),
    );

    expect(annotationsOf(objects, `${PREFIX}service.`, 'Service')).toMatchObject({ a: 'b', serversscheme: 'https' });
  });

  test('reach a cdk8s-plus Service in another chart', () => {
    const chart = newChart();
    const backend = new WaveChart(chart.node.root, 'backend', { namespace: 'store' });
    new ConfigurableIngress(chart, 'shop', {
      ...traefik,
      stickySessions: true,
      service: new Service(backend, 'web', { metadata: { name: 'shop' }, ports: [{ port: 80 }] }),
    });

    expect(annotationsOf(Testing.synth(backend), PREFIX, 'Service')).toHaveProperty(['service.sticky.cookie'], 'true');
  });

  test('are an error, with the annotations to add, when the Service is only a name', () => {
    const chart = newChart();
    new ConfigurableIngress(chart, 'shop', { ...SHOP, ...features });
    addService(chart, 'shop', { namespace: 'other' });

    expect(failureOf(() => Testing.synth(chart))).toMatch(/service-not-annotated[^]*service\.sticky\.cookie: "true"/);
  });

  test('are handed to a user who annotates the Service elsewhere', () => {
    const chart = newChart();
    const ingress = new ConfigurableIngress(chart, 'shop', { ...SHOP, ...features, servicesAnnotatedElsewhere: true });

    expect(ingress.serviceAnnotations.shop[`${PREFIX}service.serverstransport`]).toBe(
      idOf(only(Testing.synth(chart), 'ServersTransport')),
    );
  });

  test('are shared by two Ingresses that agree, and an error for two that differ', () => {
    const withSecond = (timeout: Duration) =>
      render(features, (chart) => {
        new ConfigurableIngress(chart, 'admin', {
          ...features,
          host: 'admin.example.com',
          service: addService(chart),
          timeout,
        });
      });

    expect(withSecond(Duration.seconds(120)).filter(({ kind }) => kind === 'ServersTransport')).toHaveLength(1);
    expect(failureOf(() => withSecond(Duration.seconds(5)))).toContain('service-annotation-conflict');
  });

  test("do not override the Service's own annotation", () => {
    const annotations = { [`${PREFIX}service.serversscheme`]: 'h2c' };
    expect(failureOf(() => render(features, (chart) => addService(chart, 'shop', { annotations })))).toContain(
      'service-annotation-conflict',
    );
  });
});
