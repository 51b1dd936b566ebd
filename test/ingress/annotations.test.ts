import { ApiObject, Duration, Size } from 'cdk8s';
import { BackendProtocol, ConfigurableIngressProps, IngressDialect, IngressTls, WaveChart, Waves } from 'cdk8s-waves';
import { annotationsOf, errorsOf, refusal, render, warningsOf } from './support';

const seen = { seesClientAddress: true };
const NGINX = 'nginx.ingress.kubernetes.io/';
const nginx = { className: 'nginx', dialect: IngressDialect.nginx(seen), tls: IngressTls.fromSecret('tls') };
const allowedCidrs = ['192.0.2.0/24'];

test.each<[ConfigurableIngressProps, object]>([
  [{}, { 'ssl-redirect': 'true' }],
  [{ annotations: {} }, {}],
  [{ annotations: { a: '1' } }, { a: '1' }],
  [{ additionalAnnotations: { a: '1' } }, { 'ssl-redirect': 'true', a: '1' }],
  [{ additionalAnnotations: { [`${NGINX}ssl-redirect`]: 'false' } }, { 'ssl-redirect': 'false' }],
  [
    { annotations: { a: '1', b: '1' }, additionalAnnotations: { b: '2' } },
    { a: '1', b: '2' },
  ],
  [{ annotations: {}, allowedCidrs }, { 'whitelist-source-range': '192.0.2.0/24' }],
  [
    { annotations: { [`${NGINX}whitelist-source-range`]: '192.0.2.0/24' }, allowedCidrs },
    { 'whitelist-source-range': '192.0.2.0/24' },
  ],
])('%j gives %j', (props, expected) => {
  expect(annotationsOf(render({ ...nginx, ...props }), NGINX)).toEqual(expected);
});

describe.each<[string, ConfigurableIngressProps]>([
  ['traefik', { dialect: IngressDialect.traefik(seen), basicAuthSecretName: 'users', maxBodySize: Size.mebibytes(1) }],
  ['nginx', { dialect: IngressDialect.nginx(seen), basicAuthSecretName: 'users', maxBodySize: Size.mebibytes(1) }],
  ['alb', { dialect: IngressDialect.awsAlb() }],
])('in the %s dialect', (className, own) => {
  const props = {
    className,
    tls: IngressTls.fromController(),
    httpsRedirect: true,
    allowedCidrs,
    timeout: Duration.seconds(5),
    backendProtocol: BackendProtocol.HTTPS,
    path: '/api',
    stripPrefix: true,
    stickySessions: true,
    servicesAnnotatedElsewhere: true,
    ...own,
  };

  test.each(['annotations', 'additionalAnnotations'])('no value in %s displaces one that a prop requires', (prop) => {
    const required = Object.entries(annotationsOf(render({ ...props, annotations: {} }))).filter(
      // A priority of the user's own is honoured.
      ([key]) => !key.includes('priority'),
    );
    expect(required.length).toBeGreaterThan(1);

    for (const [key, value] of required) {
      for (const other of ['', 'other@file']) {
        const attempt = { ...props, [prop]: { [key]: other } };
        if (/middlewares|attributes/.test(key)) {
          const items = annotationsOf(render(attempt))[key].split(',');
          expect(items.filter((item) => item !== 'other@file').join()).toBe(value);
          expect(items.includes('other@file')).toBe(other !== '');
        } else expect(refusal(attempt)).toContain(`annotation-conflict: annotation ${key}`);
      }
    }
  });
});

test('an item of a list cannot be given a second value', () => {
  const annotations = { 'alb.ingress.kubernetes.io/load-balancer-attributes': 'a=b, idle_timeout.timeout_seconds =1' };
  expect(refusal({ dialect: IngressDialect.awsAlb(), timeout: Duration.seconds(5), annotations })).toContain(
    'annotation-conflict',
  );
});

test.each([
  ['nginx', `${NGINX}allowlist-source-range`, '0.0.0.0/0'],
  ['nginx', `${NGINX}satisfy`, 'any'],
  ['nginx', `${NGINX}ssl-passthrough`, 'True'],
  ['nginx', `${NGINX}canary`, 'true'],
  ['awsAlb', 'alb.ingress.kubernetes.io/security-groups', 'sg-1'],
  ['awsAlb', 'alb.ingress.kubernetes.io/security-group-prefix-lists', 'pl-1'],
  ['awsAlb', 'alb.ingress.kubernetes.io/group.name', 'shared'],
] as const)('%s: %s is refused beside an allow-list, and only there', (name, key, value) => {
  const props = { dialect: IngressDialect[name](), additionalAnnotations: { [key]: value } };

  expect(refusal({ ...props, allowedCidrs })).toContain(`cannot express allowedCidrs: the annotation ${key}`);
  expect(annotationsOf(render(props))[key]).toBe(value);
});

test.each([
  'field.cattle.io/publicEndpoints',
  'ingress.kubernetes.io/url-map',
  'kubectl.kubernetes.io/last-applied-configuration',
])('%s is never written', (key) => {
  const annotations = { [key]: 'copied from a live object' };
  const ownDialect = { name: 'own', translate: () => ({ handled: [], requiredAnnotations: annotations }) };

  expect(annotationsOf(render({ annotations }))).toEqual({});
  expect(annotationsOf(render({ dialect: ownDialect }))).toEqual({});
  expect(
    annotationsOf(render({ annotations, dialect: IngressDialect.gateway({ name: 'edge' }) }), '', 'HTTPRoute'),
  ).toEqual({});
  expect(warningsOf({ annotations })).toEqual(['controller-owned-annotation']);
});

test('the old class annotation may stand alone, but not against the class', () => {
  const annotations = { 'kubernetes.io/ingress.class': 'gce' };

  expect(annotationsOf(render({ annotations }))).toEqual(annotations);
  expect(refusal({ annotations, className: 'nginx' })).toContain('annotation-conflict');
});

describe('an allow-list', () => {
  test.each([
    [undefined, true],
    ['alb', true],
    ['haproxy-internal', true],
    ['nginx', false],
    ['nginx-behind-alb', false],
    ['internal', false],
  ])('for nginx under class %s stops synthesis: %s', (className, stops) => {
    expect(errorsOf({ ...nginx, className, allowedCidrs })).toEqual(stops ? ['guard-may-be-ignored'] : []);
    expect(warningsOf({ ...nginx, className })).toEqual([]);
  });

  test.each([
    ['internal', 'k8s.io/ingress-nginx', ['guard-may-be-ignored']],
    ['internal', 'example.com/edge', ['guard-may-be-ignored']],
    ['nginx', 'traefik.io/ingress-controller', []],
    [undefined, 'traefik.io/ingress-controller', []],
    [undefined, 'ingress.k8s.aws/alb', ['guard-may-be-ignored']],
  ])("for Traefik under class %s of the app's %s gives %j", (className, controller, errors) => {
    const annotations = { 'ingressclass.kubernetes.io/is-default-class': 'true' };
    const body = { metadata: { name: className ?? 'main', annotations }, spec: { controller } };
    const addClass = (chart: WaveChart) =>
      new ApiObject(chart, 'class', { apiVersion: 'networking.k8s.io/v1', kind: 'IngressClass', ...body });

    const found = errorsOf({ className, dialect: IngressDialect.traefik(seen), allowedCidrs }, addClass);

    expect(found.filter((id) => id !== 'ignored-access-control')).toEqual(errors);
  });

  test('under a class that only the user knows passes with a waiver', () => {
    const waive = (chart: WaveChart) => Waves.of(chart).waive('guard-may-be-ignored', 'nginx is the default class');
    expect(errorsOf({ ...nginx, className: undefined, allowedCidrs }, waive)).toEqual([]);
  });

  test('for nginx under the class traefik stops synthesis', () => {
    expect(refusal({ ...nginx, className: 'traefik', allowedCidrs })).toContain('ignored-access-control');
  });

  test('in a dialect that the controller does not read is refused', () => {
    const controller = {
      className: 'traefik',
      classAliases: [],
      dialect: IngressDialect.traefik(),
      allowHttp01Challenges: jest.fn(),
    };
    expect(refusal({ controller, dialect: nginx.dialect, allowedCidrs })).toContain('wrong-dialect');
  });

  test.each(['traefik', 'nginx'] as const)(
    "stops synthesis until %s is known to see the client's address",
    (className) => {
      expect(errorsOf({ className, dialect: IngressDialect[className](), allowedCidrs })).toEqual([
        'client-address-not-preserved',
      ]);
      expect(warningsOf({ className, dialect: IngressDialect[className](seen), allowedCidrs })).toEqual([]);
    },
  );
});
