import { Duration, Size } from 'cdk8s';
import { Service } from 'cdk8s-plus-28';
import {
  BackendProtocol,
  ConfigurableIngress,
  ConfigurableIngressProps,
  IngressDialect,
  IngressPathType,
  IngressTls,
} from 'cdk8s-waves';
import fc from 'fast-check';
import { only } from '../support/charts';
import { annotationsOf, newChart, refusal, render } from './support';

const tls = IngressTls.fromController();
const allowedCidrs = ['192.0.2.0/24', '2001:db8::/32'];
const STRIPPED = [
  ['/api', '/'],
  ['/api/', '/'],
  ['/api/users/1', '/users/1'],
  ['/v1.2/a', '/a'],
  ['/v1x2/a', '/v1x2/a'],
  ['/api-docs', '/api-docs'],
  ['/', '/'],
];
const stripping = { paths: [{ path: '/' }, { path: '/api' }, { path: '/v1.2/' }], stripPrefix: true };

describe('nginx', () => {
  const nginx = { className: 'nginx', dialect: IngressDialect.nginx({ seesClientAddress: true }) };

  test.each<[ConfigurableIngressProps, object]>([
    [{ tls }, { 'force-ssl-redirect': 'true' }],
    [
      { tls: IngressTls.fromSecret('tls'), httpsRedirect: false },
      { 'ssl-redirect': 'false', 'force-ssl-redirect': 'false' },
    ],
    [{ maxBodySize: Size.gibibytes(1) }, { 'proxy-body-size': '1024m' }],
    [{ maxBodySize: Size.mebibytes(1.5) }, { 'proxy-body-size': '1536k' }],
    [{ maxBodySize: Size.kibibytes(0.5) }, { 'proxy-body-size': '512' }],
    [{ timeout: Duration.minutes(2) }, { 'proxy-read-timeout': '120', 'proxy-send-timeout': '120' }],
    [{ backendProtocol: BackendProtocol.GRPCS }, { 'backend-protocol': 'GRPCS' }],
    [{ stickySessions: true }, { affinity: 'cookie', 'affinity-mode': 'persistent' }],
    [{ allowedCidrs }, { 'whitelist-source-range': '192.0.2.0/24,2001:db8::/32' }],
    [{ basicAuthSecretName: 'users' }, { 'auth-type': 'basic', 'auth-secret': 'users' }],
    [{ stripPrefix: true }, {}],
  ])('spells %j', (props, expected) => {
    expect(annotationsOf(render({ ...nginx, ...props }), 'nginx.ingress.kubernetes.io/')).toEqual(expected);
  });

  test.each(STRIPPED)('rewrites %s to %s, trying the longest path first', (sent, received) => {
    const objects = render({ ...nginx, ...stripping, stickySessions: true });
    const annotations = annotationsOf(objects, 'nginx.ingress.kubernetes.io/');
    const paths: any[] = only(objects, 'Ingress').spec.rules[0].http.paths;

    const regex = paths
      .sort((a, b) => b.path.length - a.path.length)
      .map(({ path }) => new RegExp(`^${path}`))
      .find((each) => each.test(sent))!;

    expect(sent.replace(regex, annotations['rewrite-target'])).toBe(received);
    expect(annotations).toMatchObject({ 'use-regex': 'true', 'session-cookie-path': '/' });
    expect(paths.map(({ pathType }) => pathType)).toEqual(Array(3).fill('ImplementationSpecific'));
  });

  test('refuses a path that the controller would', () => {
    expect(refusal({ ...nginx, path: '/~ada' })).toContain('ingress-nginx refuses the path "/~ada"');
  });
});

describe('awsAlb', () => {
  const PREFIX = 'alb.ingress.kubernetes.io/';
  const alb = { className: 'alb', dialect: IngressDialect.awsAlb() };
  const both = '[{"HTTP":80},{"HTTPS":443}]';

  test.each<[ConfigurableIngressProps, object]>([
    [{}, { 'target-type': 'ip' }],
    [{ tls }, { 'target-type': 'ip', 'listen-ports': both, 'ssl-redirect': '443' }],
    [
      { tls, httpsRedirect: false },
      { 'target-type': 'ip', 'listen-ports': both },
    ],
    [
      {
        tls,
        annotations: {},
        dialect: IngressDialect.awsAlb({ internetFacing: true, certificateArns: ['arn:a', 'arn:b'] }),
      },
      { 'listen-ports': '[{"HTTPS":443}]', scheme: 'internet-facing', 'certificate-arn': 'arn:a,arn:b' },
    ],
    [
      { tls, annotations: {}, backendProtocol: BackendProtocol.GRPC },
      { 'listen-ports': '[{"HTTPS":443}]', 'backend-protocol': 'HTTP', 'backend-protocol-version': 'GRPC' },
    ],
    [
      { annotations: {}, timeout: Duration.minutes(2) },
      { 'load-balancer-attributes': 'idle_timeout.timeout_seconds=120' },
    ],
    [
      { annotations: {}, stickySessions: true },
      { 'target-type': 'ip', 'target-group-attributes': 'stickiness.enabled=true,stickiness.type=lb_cookie' },
    ],
    [{ annotations: {}, allowedCidrs }, { 'inbound-cidrs': '192.0.2.0/24,2001:db8::/32' }],
  ])('spells %j', (props, expected) => {
    expect(annotationsOf(render({ ...alb, ...props }), PREFIX)).toEqual(expected);
  });

  test.each(STRIPPED)('rewrites %s to %s', (sent, received) => {
    const [{ regex, replace }] = JSON.parse(
      annotationsOf(render({ ...alb, ...stripping }), PREFIX)['transforms.shop'],
    )[0].urlRewriteConfig.rewrites;
    expect(sent.replace(new RegExp(regex), replace)).toBe(received);
  });

  test.each<[ConfigurableIngressProps, string]>([
    [{ timeout: Duration.seconds(4001) }, 'timeout: the limit is 4000 seconds'],
    [{ backendProtocol: BackendProtocol.GRPC }, 'backendProtocol: gRPC needs an HTTPS listener'],
    [{ path: '/api', stripPrefix: true, serviceName: 's'.repeat(53) }, 'at most 52 characters'],
    [{ tls, annotations: { [`${PREFIX}listen-ports`]: '[{"HTTP":80}]' } }, 'has no HTTPS port'],
    [{ paths: [{ path: '/a' }, { path: '/a/b', host: 'b.example.com' }], stripPrefix: true }, '/a/b would be stripped'],
  ])('refuses %j', (props, message) => {
    expect(refusal({ ...alb, ...props })).toContain(message);
  });
});

describe('gateway', () => {
  const options = { name: 'edge', namespace: 'edge', httpListener: 'http', httpsListener: 'https' };
  const dialect = IngressDialect.gateway(options);
  const listenersOf = (objects: any[]) =>
    Object.fromEntries(
      objects.map(({ metadata, spec }) => [metadata.name, spec.parentRefs.map((ref: any) => ref.sectionName)]),
    );

  test('writes a route in place of an Ingress, with the defaults that the server would add', () => {
    const objects = render({
      dialect,
      className: 'ignored',
      path: '/api',
      stripPrefix: true,
      timeout: Duration.minutes(2),
      additionalAnnotations: { a: 'b' },
    });

    expect(objects.map(({ spec }) => spec)).toEqual([
      {
        parentRefs: [
          { group: 'gateway.networking.k8s.io', kind: 'Gateway', name: 'edge', namespace: 'edge', sectionName: 'http' },
        ],
        hostnames: ['shop.example.com'],
        rules: [
          {
            matches: [{ path: { type: 'PathPrefix', value: '/api' } }],
            filters: [
              { type: 'URLRewrite', urlRewrite: { path: { type: 'ReplacePrefixMatch', replacePrefixMatch: '/' } } },
            ],
            backendRefs: [{ group: '', kind: 'Service', name: 'shop', port: 80, weight: 1 }],
            timeouts: { request: '120s' },
          },
        ],
      },
    ]);
    expect(annotationsOf(objects, '', 'HTTPRoute')).toEqual({ a: 'b' });
  });

  test.each<[ConfigurableIngressProps, object]>([
    [{ tls }, { shop: ['https'], 'shop-http': ['http'] }],
    [{ tls, httpsRedirect: false }, { shop: ['https', 'http'] }],
    [{ tls, dialect: IngressDialect.gateway({ ...options, httpListener: undefined }) }, { shop: ['https'] }],
    [{ dialect: IngressDialect.gateway({ name: 'edge' }) }, { shop: [undefined] }],
  ])('attaches case %# to the right listeners', (props, listeners) => {
    expect(listenersOf(render({ dialect, ...props }))).toEqual(listeners);
  });

  test('has no backend on the route that redirects', () => {
    expect(only(render({ dialect, tls }), 'HTTPRoute', 'shop-http').spec.rules).toEqual([
      {
        matches: [{ path: { type: 'PathPrefix', value: '/' } }],
        filters: [{ type: 'RequestRedirect', requestRedirect: { scheme: 'https', statusCode: 301 } }],
      },
    ]);
  });

  test('routes exactly the hosts and paths that an Ingress would, within the limits of a route', () => {
    fc.assert(
      fc.property(
        fc.nat(35),
        fc.array(fc.option(fc.nat(3), { freq: 2, nil: undefined }), { maxLength: 40, size: 'max' }),
        (hostCount, ownHosts) => {
          const hosts = hostCount > 0 ? Array.from({ length: hostCount }, (_, n) => `h${n}.example.com`) : undefined;
          const paths = [
            { path: '/' },
            ...ownHosts.map((host, n) => ({
              path: `/p${n}`,
              host: host === undefined ? undefined : `h${host}.example.com`,
            })),
          ];
          const props = { host: undefined, hosts, paths };

          const specs = render({ ...props, dialect }).map(({ spec }) => spec);

          const routed = specs.flatMap(({ hostnames = [''], rules }) =>
            hostnames.flatMap((host: string) => rules.map((rule: any) => host + rule.matches[0].path.value)),
          );
          const expected = only(render(props), 'Ingress').spec.rules.flatMap(({ host = '', http }: any) =>
            http.paths.map(({ path }: any) => host + path),
          );
          expect(routed.sort()).toEqual(expected.sort());
          expect(
            Math.max(...specs.flatMap(({ hostnames = [], rules }) => [hostnames.length, rules.length])),
          ).toBeLessThanOrEqual(16);
        },
      ),
      { seed: 1, numRuns: 30 },
    );
  });

  test('takes the number of a named port from a Service construct', () => {
    const chart = newChart();
    const service = new Service(chart, 'web', {
      ports: [
        { name: 'http', port: 80 },
        { name: 'admin', port: 90 },
      ],
    });

    const route = new ConfigurableIngress(chart, 'shop', { dialect, service, servicePortName: 'admin' }).apiObject;

    expect(route.toJson().spec.rules[0].backendRefs[0].port).toBe(90);
  });

  test.each<[ConfigurableIngressProps, string]>([
    [{ servicePort: undefined, servicePortName: 'http' }, 'cannot take the servicePortName'],
    [{ paths: [{ path: '/café', pathType: IngressPathType.EXACT }] }, 'cannot match the path "/café"'],
    [{ tls, dialect: IngressDialect.gateway({ name: 'edge' }) }, 'set httpsListener'],
    [
      { tls, httpsRedirect: true, dialect: IngressDialect.gateway({ name: 'edge', httpsListener: 'https' }) },
      'set httpListener',
    ],
    [{ dialect: IngressDialect.gateway({ ...options, httpListener: 'https' }) }, 'are both https'],
    [{ dialect: IngressDialect.gateway({} as any) }, 'dialect.name is not set'],
  ])('refuses case %#', (props, message) => {
    expect(refusal({ dialect, ...props })).toContain(message);
  });
});
