import { BACKEND, configMap, deployment, ingress, object, service } from './objects';
import { Case, testCases } from './support';

const FIRST = { 'argocd.argoproj.io/sync-wave': '-1' };
const issuer = (kind: string, name: string, namespace?: string, spec: object = { selfSigned: {} }) =>
  object('cert-manager.io/v1', kind, { name, namespace, annotations: FIRST }, { spec });
const certificate = (name: string, spec: object, namespace = 'shop') =>
  object(
    'cert-manager.io/v1',
    'Certificate',
    { name, namespace },
    { spec: { secretName: name, commonName: name, issuerRef: { name: 'elsewhere' }, ...spec } },
  );
const ingressClass = (name: string, controller = 'example.com/ingress', annotations: object = {}) =>
  object(
    'networking.k8s.io/v1',
    'IngressClass',
    { name, annotations: { ...FIRST, ...annotations } },
    { spec: { controller } },
  );

describe('duplicates', () =>
  testCases([
    [
      'one name in two namespaces, kinds and groups',
      [configMap({ namespace: 'a' }), configMap({ namespace: 'b' }), object('x.io/v1', 'X'), object('y.io/v1', 'X')],
    ],
    [
      'one object twice',
      [configMap(), configMap({}, { data: { a: 'b' } })],
      'error duplicate-object',
      'ConfigMap/a is defined twice',
    ],
    ['one object in two versions', [object('x.io/v1', 'X'), object('x.io/v2', 'X')], 'error duplicate-object'],
  ]));

describe('Secrets of Certificates', () => {
  const SHARED = 'warning shared-certificate-secret';
  const served = (name: string, annotations: object, ...secrets: string[]) =>
    ingress(
      { tls: secrets.map((secretName) => ({ hosts: ['example.com'], secretName })) },
      { name, namespace: 'shop', annotations },
    );
  const SHIM = { 'cert-manager.io/cluster-issuer': 'ca' };
  testCases([
    [
      'one name in two namespaces',
      [certificate('a', { secretName: 'tls' }), certificate('b', { secretName: 'tls' }, 'blog')],
    ],
    [
      'two Certificates',
      [certificate('a', { secretName: 'tls' }), certificate('b', { secretName: 'tls' })],
      SHARED,
      'so does Certificate/shop/a',
    ],
    [
      'a Certificate and Ingresses that only read it',
      [certificate('a', { secretName: 'tls' }), served('a', {}, 'tls'), served('b', {}, 'tls')],
    ],
    [
      'a Certificate and an Ingress that orders one',
      [certificate('a', { secretName: 'tls' }), served('a', SHIM, 'tls')],
      SHARED,
    ],
    [
      'two Ingresses that order one',
      [served('a', SHIM, 'tls'), served('b', { 'kubernetes.io/tls-acme': 'true' }, 'tls')],
      SHARED,
    ],
    ['one Ingress that orders it twice', served('a', SHIM, 'tls', 'tls'), SHARED, 'twice'],
  ]);
});

describe('Ingress classes', () => {
  const MISSPELT = 'warning misspelt-ingress-class';
  const of = (ingressClassName: string) => ingress({ ingressClassName });
  testCases([
    ...['public', 'nginx', 'nginx2', 'nlb', 'office'].map((name): Case => [
      `the class ${name}`,
      [ingressClass('public'), of(name)],
    ]),
    [
      'the sibling of a class',
      [
        ingressClass('nginx-internal'),
        ingressClass('edge-a'),
        of('nginx-external'),
        ingress({ ingressClassName: 'edge-b' }, { name: 'b' }),
      ],
    ],
    ['a slip in a class of the input', [ingressClass('public'), of('pubilc')], MISSPELT, 'did you mean public?'],
    ['a slip in a well-known class', of('treafik'), MISSPELT, 'did you mean traefik?'],
    ['a class of the input that is close to a well-known one', [ingressClass('treafik'), of('treafik')]],
    [
      'a slip in the old annotation',
      ingress({}, { annotations: { 'kubernetes.io/ingress.class': 'Nginx' } }),
      MISSPELT,
      'did you mean nginx?',
    ],
    [
      'a slip in a solver',
      issuer('ClusterIssuer', 'a', undefined, {
        acme: {
          server: 'https://acme.example.com',
          privateKeySecretRef: { name: 'account' },
          solvers: [{ http01: { ingress: { ingressClassName: 'ngnix' } } }],
        },
      }),
      MISSPELT,
    ],
  ]);
});

describe('issuers', () => {
  const MISSPELT = 'warning misspelt-issuer';
  const issuers = [issuer('ClusterIssuer', 'letsencrypt'), issuer('Issuer', 'internal', 'shop')];
  const signedBy = (issuerRef: object, namespace?: string) => [...issuers, certificate('a', { issuerRef }, namespace)];
  const annotatedWith = (annotations: object) => [...issuers, ingress({}, { namespace: 'shop', annotations })];
  testCases([
    ['an issuer of the input', signedBy({ name: 'letsencrypt', kind: 'ClusterIssuer' })],
    ['an issuer that is installed elsewhere', signedBy({ name: 'letsencrypt-staging', kind: 'ClusterIssuer' })],
    ['an issuer of another project', signedBy({ name: 'letsencrypt', kind: 'Issuer', group: 'example.com' })],
    ['a slip', signedBy({ name: 'interanl' }), MISSPELT, 'did you mean internal?'],
    ['a near name in another namespace', signedBy({ name: 'interanl' }, 'blog')],
    ['the kind left out', signedBy({ name: 'letsencrypt' }), MISSPELT, 'did you mean the ClusterIssuer of that name?'],
    ['an annotation that names an issuer of the input', annotatedWith({ 'cert-manager.io/issuer': 'internal' })],
    [
      'a slip in an annotation',
      annotatedWith({ 'cert-manager.io/cluster-issuer': 'lets-encrypt' }),
      MISSPELT,
      'did you mean letsencrypt?',
    ],
  ]);
});

const DEFAULT = { 'ingressclass.kubernetes.io/is-default-class': 'true' };

describe('default classes', () => {
  testCases([
    ['one', [ingressClass('public', 'example.com/a', DEFAULT), ingressClass('private', 'example.com/a')]],
    [
      'two',
      [ingressClass('public', 'example.com/a', DEFAULT), ingressClass('private', 'example.com/a', DEFAULT)],
      'warning several-default-classes',
      'IngressClass/public',
    ],
  ]);
});

describe('the port of a backend', () => {
  const web = (spec: object = {}) =>
    service({ ports: [{ name: 'http', port: 80, targetPort: 8080 }], ...spec }, { name: 'web' });
  const to = (port: object) =>
    ingress({
      rules: [{ http: { paths: [{ path: '/', pathType: 'Prefix', backend: { service: { name: 'web', port } } }] } }],
    });
  testCases([
    ['by number', [web(), to({ number: 80 })]],
    ['by name', [web(), to({ name: 'http' })]],
    ["the container's", [web(), to({ number: 8080 })], 'warning missing-service-port', '80 (http)'],
    ['an unknown name', [web(), to({ name: 'web' })], 'warning missing-service-port'],
    ['of an ExternalName Service', [web({ type: 'ExternalName', externalName: 'example.com' }), to({ number: 443 })]],
    ['of a Service from elsewhere', to({ number: 8080 })],
  ]);
});

describe('routes', () => {
  const TWICE = 'warning duplicate-route';
  const route = (
    name: string,
    {
      host = 'example.com',
      path = '/',
      pathType = 'Prefix',
      ingressClassName = 'public',
      annotations = {},
      namespace = 'shop',
    } = {},
  ) =>
    ingress(
      { ingressClassName, rules: [{ host, http: { paths: [{ path, pathType, backend: BACKEND }] } }] },
      { name, namespace, annotations },
    );
  const on = (entrypoint: string) => ({
    annotations: { 'traefik.ingress.kubernetes.io/router.entrypoints': entrypoint },
  });
  testCases([
    [
      'one host and path in two Ingresses',
      [route('a'), route('b')],
      TWICE,
      'Ingress/shop/b routes "example.com/", and so does Ingress/shop/a',
    ],
    ['the same in two namespaces', [route('a'), route('a', { namespace: 'blog' })], TWICE],
    ['the same on one entry point', [route('a', on('web')), route('b', on('web'))], TWICE],
    [
      'another host, path, path type and class',
      [
        route('a'),
        route('b', { host: 'www.example.com' }),
        route('c', { path: '/api' }),
        route('d', { pathType: 'Exact' }),
        route('e', { ingressClassName: 'private' }),
      ],
    ],
    ['two entry points', [route('a', on('web')), route('b', on('websecure'))]],
    ['a canary', [route('a'), route('b', { annotations: { 'nginx.ingress.kubernetes.io/canary': 'true' } })]],
    ['no host', [route('a', { host: '' }), route('b', { host: '' })]],
  ]);
});

describe('access control that Traefik ignores', () => {
  const OPEN = 'error ignored-access-control';
  const TRAEFIK = 'traefik.io/ingress-controller';
  const ALLOW = { 'nginx.ingress.kubernetes.io/whitelist-source-range': '10.0.0.0/8' };
  const AUTH = { 'nginx.ingress.kubernetes.io/auth-url': 'https://auth.example.com' };
  const guarded = (annotations: object, ingressClassName?: string) => ingress({ ingressClassName }, { annotations });
  const snippet = (kind: string, text: string) =>
    guarded({ [`nginx.ingress.kubernetes.io/${kind}-snippet`]: text }, 'traefik');
  const traefikWith = (...args: string[]) =>
    deployment({
      args: ['--providers.kubernetesingress', '--providers.kubernetesingress.ingressendpoint.ip=192.0.2.1', ...args],
    });
  testCases([
    [
      'an allow-list under an alias',
      [ingressClass('nginx', TRAEFIK), guarded(ALLOW, 'nginx')],
      OPEN,
      'whitelist-source-range',
    ],
    [
      'authentication under the old annotation',
      [ingressClass('nginx', TRAEFIK), guarded({ ...AUTH, 'kubernetes.io/ingress.class': 'nginx' })],
      OPEN,
      'auth-url',
    ],
    [
      'no class where Traefik is the default',
      [ingressClass('edge', TRAEFIK, { 'ingressclass.kubernetes.io/is-default-class': 'true' }), guarded(AUTH)],
      OPEN,
    ],
    ['the class of a Traefik that is installed elsewhere', guarded(AUTH, 'traefik'), OPEN],
    [
      'no class where Traefik has no class filter',
      [ingressClass('edge', TRAEFIK), traefikWith(), guarded(AUTH)],
      OPEN,
      'basicAuthSecretName',
    ],
    [
      'no class where Traefik has a class filter',
      [ingressClass('edge', TRAEFIK), traefikWith('--providers.kubernetesingress.ingressclass=edge'), guarded(AUTH)],
    ],
    [
      'no class where nginx is the default',
      [
        ingressClass('edge', TRAEFIK),
        traefikWith(),
        ingressClass('nginx', 'k8s.io/ingress-nginx', DEFAULT),
        guarded(AUTH),
      ],
    ],
    ['a snippet that denies', snippet('server', 'allow 10.0.0.0/8; deny all;'), OPEN, 'server-snippet'],
    ['a snippet that authenticates', snippet('configuration', 'auth_request /check;'), OPEN, 'configuration-snippet'],
    ['a snippet that forbids a path', snippet('server', 'location /admin {\n  return 403;\n}'), OPEN],
    [
      'a snippet that guards nothing',
      snippet('configuration', 'add_header X-Frame-Options deny always;\nauth_basic off;'),
    ],
    [
      'a class that nginx serves',
      [ingressClass('nginx', 'k8s.io/ingress-nginx'), ingressClass('traefik', TRAEFIK), guarded(ALLOW, 'nginx')],
    ],
    [
      'harmless annotations under an alias',
      [ingressClass('nginx', TRAEFIK), guarded({ 'nginx.ingress.kubernetes.io/proxy-body-size': '8m' }, 'nginx')],
    ],
  ]);
});
