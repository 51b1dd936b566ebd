import {
  IIngressDialect,
  IngressDialect,
  IngressFeature,
  IngressMiddleware,
  IngressTls,
  WaveChart,
  Waves,
} from 'cdk8s-waves';
import { only } from '../support/charts';
import { annotationsOf, errorsOf, refusal, render, warningsOf } from './support';

const { allowList, basicAuth, existing, forwardAuth, headers, redirect } = IngressMiddleware;
const PREFIX = 'traefik.ingress.kubernetes.io/router.';
const login = forwardAuth({
  url: 'http://sso.sso/auth',
  responseHeaders: ['X-User', 'X-Groups'],
  signInUrl: 'https://sso.io/',
});
const fixed = redirect({ url: 'https://example.org/new', keepPath: false });
const tls = IngressTls.fromController();
const traefik = { className: 'traefik', dialect: IngressDialect.traefik({ seesClientAddress: true }) };
const gateway = (servedByTraefik = false) => IngressDialect.gateway({ name: 'edge', servedByTraefik });

const ASKS = {
  forwardAuth: { middlewares: [login] },
  redirect: { middlewares: [fixed] },
  headers: { middlewares: [headers({ request: { 'X-A': 'b' } })] },
  existing: { middlewares: [existing('sso')] },
  entryPoints: { entryPoints: ['inner'] },
  exclusive: { exclusive: true },
};

test.each(Object.entries(ASKS))('a dialect that claims only the guards that are props is refused %s', (name, props) => {
  const handled = [IngressFeature.ALLOWED_CIDRS, IngressFeature.BASIC_AUTH];
  const dialect: IIngressDialect = { name: 'own', translate: () => ({ handled }) };

  expect(refusal({ dialect, ...props })).toMatch(new RegExp(`unsupported-feature: .*${name}`));
});

test('a dialect that reads only the props gets the same guards from the list', () => {
  const dialect: IIngressDialect = {
    name: 'old',
    translate: ({ allowedCidrs, basicAuthSecretName }) => ({
      handled: [IngressFeature.ALLOWED_CIDRS, IngressFeature.BASIC_AUTH],
      requiredAnnotations: { guards: `${allowedCidrs} ${basicAuthSecretName}` },
    }),
  };

  expect(annotationsOf(render({ dialect, middlewares: [basicAuth('users'), allowList(['10.0.0.1'])] }))).toEqual({
    guards: '10.0.0.1/32 users',
  });
});

test('moving a guard from its prop into the list changes no object', () => {
  expect(render({ ...traefik, middlewares: [allowList(['10.0.0.0/8']), basicAuth('users')] })).toEqual(
    render({ ...traefik, allowedCidrs: ['10.0.0.0/8'], basicAuthSecretName: 'users' }),
  );
});

test('a Middleware is referred to by namespace or provider, and one that is no guard needs no deny route', () => {
  const middlewares = [
    existing('a.b', { guard: false }),
    existing('c', { namespace: 'sso', guard: false }),
    existing('d', { provider: 'file', guard: false }),
  ];

  const objects = render({ ...traefik, middlewares });

  expect(annotationsOf(objects, PREFIX).middlewares).toBe('store-a-b@kubernetescrd,sso-c@kubernetescrd,d@file');
  expect(objects).toHaveLength(1);
});

test('nginx gets a login and a redirect as annotations', () => {
  expect(
    annotationsOf(
      render({ className: 'nginx', dialect: IngressDialect.nginx(), middlewares: [login, fixed] }),
      'nginx.ingress.kubernetes.io/',
    ),
  ).toEqual({
    'auth-url': 'http://sso.sso/auth',
    'auth-signin': 'https://sso.io/',
    'auth-response-headers': 'X-User,X-Groups',
    'temporal-redirect': 'https://example.org/new',
  });
});

describe("AWS's load balancer", () => {
  const dialect = IngressDialect.awsAlb();

  test('gets a redirect as an action', () => {
    const objects = render({ dialect, middlewares: [redirect({ url: 'https://example.org/v2/', permanent: true })] });

    expect(only(objects, 'Ingress').spec.rules[0].http.paths[0].backend.service).toEqual({
      name: 'redirect',
      port: { name: 'use-annotation' },
    });
    expect(JSON.parse(annotationsOf(objects)['alb.ingress.kubernetes.io/actions.redirect']).redirectConfig).toEqual({
      protocol: 'HTTPS',
      host: 'example.org',
      port: '443',
      path: '/v2/#{path}',
      query: '#{query}',
      statusCode: 'HTTP_301',
    });
  });

  test('gets the narrowest host first', () => {
    const paths = [undefined, '*.io', '*.a.io', 'x.a.io'].map((host) => ({ host, path: '/' }));
    const { rules } = only(render({ dialect, host: undefined, paths }), 'Ingress').spec;

    expect(rules.map(({ host }: any) => host)).toEqual(['x.a.io', '*.a.io', '*.io', undefined]);
  });

  test('warns of certificates with no tls, and of tls with neither host nor certificate', () => {
    const certified = IngressDialect.awsAlb({ certificateArns: ['arn:a'] });

    expect(warningsOf({ dialect: certified })).toContain('certificate-unused');
    expect(warningsOf({ dialect, tls, host: undefined })).toContain('certificate-without-host');
    expect(warningsOf({ dialect: certified, tls, host: undefined }).join()).not.toContain('certificate');
  });
});

test.each<[object, string]>([
  [{ middlewares: null }, 'middlewares is null'],
  [{ middlewares: ['sso@file'] }, 'middlewares[0] is not made by IngressMiddleware'],
  [{ paths: [{ path: '/a', middlewares: [login] }] }, 'would be open to all'],
  [{ middlewares: [allowList([])] }, 'middlewares[0].allowedCidrs is empty'],
  [{ middlewares: [basicAuth('a')], basicAuthSecretName: 'b' }, '2 lists of users'],
  [{ middlewares: [forwardAuth({ url: 'sso/auth' })] }, 'invalid-url: middlewares[0].url'],
  [{ middlewares: [redirect({ url: 'https://example.org/?a' })] }, 'invalid-url'],
  [{ middlewares: [redirect({ url: 'https://shop.example.com' })] }, 'redirect-loop'],
  [{ middlewares: [headers({})] }, 'has no header'],
  [{ middlewares: [headers({ response: { 'X-A': 'a\r\nb: c' } })] }, 'line break'],
  [{ middlewares: [existing('sso@file')] }, 'give the name alone'],
  [{ middlewares: [existing('sso', { namespace: 'sso' })], dialect: gateway(true) }, 'of its own namespace'],
  [{ middlewares: [redirect({ url: 'https://example.org/a' })], dialect: gateway() }, "cannot add the request's path"],
  [{ middlewares: [redirect({ url: 'https://example.org' })], dialect: IngressDialect.nginx() }, 'keepPath: false'],
  [{ middlewares: [login, login], dialect: IngressDialect.nginx() }, 'only one login server'],
  [{ middlewares: [forwardAuth({ url: 'http://a/b%20c' })], dialect: IngressDialect.nginx() }, 'refuses a character'],
  [
    {
      middlewares: [login],
      dialect: IngressDialect.nginx(),
      annotations: { 'nginx.ingress.kubernetes.io/satisfy': 'any' },
    },
    'any one check',
  ],
  [{ entryPoints: ['inner'], tls, httpsRedirect: false }, 'none of entryPoints is known to take plain HTTP'],
  [{ entryPoints: ['web'], tls }, 'no TLS on web'],
  [{ entryPoints: ['inner'], annotations: { [`${PREFIX}entrypoints`]: 'web' } }, 'annotation-conflict'],
  [
    { entryPoints: ['iner'], dialect: IngressDialect.traefik({ entryPoints: [{ name: 'inner', tls: true }] }) },
    'only on inner',
  ],
])('case %# is refused', (props, message) => {
  expect(refusal({ ...traefik, ...props })).toContain(message);
});

test('a password in a URL is refused without being printed', () => {
  expect(refusal({ ...traefik, middlewares: [forwardAuth({ url: 'http://ada:hunter2@sso/' })] })).not.toContain(
    'hunter2',
  );
});

test('a redirect may lead to another path of its host', () => {
  const middlewares = [redirect({ url: 'https://shop.example.com/new', keepPath: false })];
  expect(only(render({ ...traefik, path: '/old', middlewares }), 'Middleware').spec).toHaveProperty('redirectRegex');
});

describe('findings', () => {
  test('a Traefik with httpsRedirect: false says that an Ingress still redirects, until the Ingress chooses', () => {
    const props = { ...traefik, tls, dialect: IngressDialect.traefik({ controllerRedirects: false }) };

    expect(warningsOf(props)).toContain('redirect-remains');
    for (const httpsRedirect of [true, false])
      expect(warningsOf({ ...props, httpsRedirect })).not.toContain('redirect-remains');
  });

  test('plain HTTP that would carry an internal route to the public entry point', () => {
    const annotations = { [`${PREFIX}entrypoints`]: 'inner' };
    expect(errorsOf({ ...traefik, tls, httpsRedirect: false, annotations })).toEqual(['served-on-other-entry-point']);
  });

  test('a credential in a header is not written into the bundle', () => {
    const sending = (request: Record<string, string>) => ({
      ...traefik,
      middlewares: [IngressMiddleware.headers({ request })],
    });

    expect(errorsOf(sending({ Authorization: 'Bearer hunter2' }))).toEqual(['inline-credential']);
    expect(refusal(sending({ 'X-Api-Key': 'hunter2' }))).not.toContain('hunter2');
    expect(errorsOf(sending({ Authorization: '' }))).toEqual([]);
  });

  test('an allow-list is judged by what its own entry point sees', () => {
    const entryPoints = [
      { name: 'inner', tls: true, seesClientAddress: true },
      { name: 'websecure', tls: true },
    ];
    const props = {
      ...traefik,
      tls,
      dialect: IngressDialect.traefik({ entryPoints }),
      middlewares: [allowList(['10.0.0.0/8'])],
    };

    expect(errorsOf({ ...props, entryPoints: ['inner'] })).toEqual([]);
    expect(errorsOf({ ...props, entryPoints: ['inner', 'websecure'] })).toContain('client-address-not-preserved');
  });
});

test.each([
  ['traefik', IngressDialect.traefik()],
  ['gateway', gateway(true)],
])('a dialect that wraps %s keeps the guards that it adds to the request, or changes in it', (_, inner) => {
  const dialect: IIngressDialect = {
    name: 'company',
    translate: (request, scope) =>
      inner.translate({ ...request, allowedCidrs: ['10.0.0.0/8'], basicAuthSecretName: 'staff' }, scope),
  };
  const waive = (chart: WaveChart) => Waves.of(chart).waive('client-address-not-preserved', 'not at issue');
  const specs = render({ dialect, basicAuthSecretName: 'users' }, waive)
    .filter(({ kind }) => kind === 'Middleware')
    .map(({ spec }) => spec);

  expect(specs).toEqual([{ ipAllowList: { sourceRange: ['10.0.0.0/8'] } }, { basicAuth: { secret: 'staff' } }]);
});
