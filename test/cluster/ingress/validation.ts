import { Duration, Size, Testing } from 'cdk8s';
import {
  BackendProtocol,
  ConfigurableIngress,
  ConfigurableIngressProps,
  IngressDialect,
  IngressMiddleware,
  IngressPathType,
  IngressTls,
  WaveChart,
} from 'cdk8s-waves';
import { kubectlJson, tryKubectl } from '../harness';

const seen = { seesClientAddress: true };
const gateway = { name: 'edge', namespace: 'edge', httpListener: 'http', httpsListener: 'https', ...seen };
const guards = {
  allowedCidrs: ['192.0.2.0/24', '2001:db8::1'],
  basicAuthSecretName: 'users',
  maxBodySize: Size.mebibytes(8),
};
const backend = { timeout: Duration.days(1), backendProtocol: BackendProtocol.GRPCS, stickySessions: true };
const paths = {
  paths: [{ path: '/' }, { path: '/v1.2/' }, { path: '/admin', host: 'admin.example.com' }],
  stripPrefix: true,
};
const many = <T>(count: number, item: (index: number) => T) => Array.from({ length: count }, (_, index) => item(index));
const [fromSecret, fromController] = [IngressTls.fromSecret('shop-tls'), IngressTls.fromController()];
const everyPathType = Object.values(IngressPathType).map((pathType) => ({ path: '/a', pathType }));

const headers = IngressMiddleware.headers({ request: { 'X-A': 'b', Cookie: '' }, response: { Server: '' } });
const redirect = IngressMiddleware.redirect({ url: 'https://example.org:8443/moved', keepPath: false });
const login = IngressMiddleware.forwardAuth({
  url: 'http://login.sso.svc/auth',
  responseHeaders: ['X-User'],
  signInUrl: 'https://login.example.org/',
});

const CASES: Record<string, ConfigurableIngressProps> = {
  generic: { tls: fromSecret, paths: everyPathType, servicePort: undefined, servicePortName: 'http' },
  'generic-no-host': { hosts: undefined, tls: fromController },
  traefik: {
    dialect: IngressDialect.traefik({ forwardedForDepth: 2 }),
    className: 'traefik',
    tls: IngressTls.fromResolver({ resolverName: 'le', supportsWildcards: true }),
    ...guards,
    ...backend,
    backendProtocol: BackendProtocol.HTTPS,
    path: '/api',
    stripPrefix: true,
    servicesAnnotatedElsewhere: true,
  },
  'traefik-paths': {
    dialect: IngressDialect.traefik(),
    name: 'x'.repeat(220),
    tls: fromSecret,
    paths: [{ path: '/' }, { path: '/v1.2' }],
    stripPrefix: true,
  },
  'traefik-private': { dialect: IngressDialect.traefik(), path: '/ops', entryPoints: ['inner'] },
  nginx: {
    dialect: IngressDialect.nginx(seen),
    className: 'nginx',
    tls: fromSecret,
    httpsRedirect: true,
    ...guards,
    ...backend,
    ...paths,
  },
  alb: {
    dialect: IngressDialect.awsAlb({ internetFacing: true }),
    className: 'alb',
    tls: fromController,
    httpsRedirect: true,
    allowedCidrs: guards.allowedCidrs,
    ...backend,
    timeout: Duration.seconds(4000),
    path: '/api',
    stripPrefix: true,
    serviceName: 's'.repeat(52),
  },
  gateway: { dialect: IngressDialect.gateway(gateway), tls: fromController, timeout: backend.timeout, ...paths },
  'gateway-both': {
    dialect: IngressDialect.gateway(gateway),
    tls: fromController,
    httpsRedirect: false,
    paths: everyPathType,
  },
  'gateway-traefik': {
    dialect: IngressDialect.gateway({ ...gateway, servedByTraefik: true }),
    tls: fromController,
    ...guards,
    ...paths,
  },
  'gateway-large': {
    dialect: IngressDialect.gateway(gateway),
    tls: fromController,
    hosts: many(17, (n) => `h${n}.example.com`),
    paths: many(33, (n) => ({ path: `/p${n}` })),
  },
  'traefik-middlewares': {
    dialect: IngressDialect.traefik(),
    className: 'edge',
    middlewares: [login, headers, redirect],
  },
  'nginx-middlewares': { dialect: IngressDialect.nginx(), className: 'nginx', middlewares: [login, redirect] },
  'alb-redirect': { dialect: IngressDialect.awsAlb(), middlewares: [redirect] },
  'gateway-filters': { dialect: IngressDialect.gateway(gateway), middlewares: [headers, headers, redirect], ...paths },
  'gateway-bare': { dialect: IngressDialect.gateway({ name: 'edge' }), hosts: undefined },
};

const DRY_RUN = ['apply', '--server-side', '--dry-run=server', '--validate=strict', '--filename=-'];

function objectsOf(id: string): any[] {
  const chart = new WaveChart(Testing.app(), 'shop', { namespace: 'default' });
  new ConfigurableIngress(chart, id, {
    hosts: ['example.com', '*.example.com'],
    serviceName: 'shop',
    servicePort: 80,
    ...CASES[id],
  });
  return Testing.synth(chart);
}

export function validationTests(): void {
  test.each(Object.keys(CASES))(
    "%s passes strict validation against upstream's CRDs, and the server changes no spec",
    (id) => {
      const objects = objectsOf(id);

      const stored = kubectlJson(DRY_RUN, objects);

      // Every Service gets defaults, which Argo CD knows of.
      const specsOf = (all: any[]) => all.filter(({ kind }) => kind !== 'Service').map(({ spec }) => spec);
      expect(specsOf(stored.items ?? [stored])).toEqual(specsOf(objects));
    },
  );

  test('the server does refuse a route over the limit, and a misspelt field', () => {
    const route = objectsOf('gateway-large').find(({ spec }) => spec.rules.length === 16);
    const middleware = objectsOf('traefik').find(({ spec }) => spec.ipAllowList);
    route.spec.rules.push(route.spec.rules[0]);
    middleware.spec.ipAllowList.sourceRanges = [];

    expect(tryKubectl(DRY_RUN, route).stderr).toContain('at most 16');
    expect(tryKubectl(DRY_RUN, middleware).stderr).toContain('sourceRanges');
  });
}
