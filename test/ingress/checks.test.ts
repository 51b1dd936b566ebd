import { object, service } from '../checks/objects';
import { Case, testCases } from '../checks/support';
import { application } from '../support/objects';
import { alb, FIRST, ingress, ingressClass, LAST, under } from './hand-made';

const router = under('traefik.ingress.kubernetes.io/router.');
const nginx = under('nginx.ingress.kubernetes.io/');

const ofTraefik = (kind: string, name: string, spec: object, metadata: object = {}, group = 'traefik.io') =>
  object(`${group}/v1alpha1`, kind, { name, namespace: 'store', annotations: FIRST, ...metadata }, { spec });

function traefik(more: string[] = [], image = 'traefik:v3.7.1') {
  const args = [
    '--entryPoints.web.address=:8000',
    '--providers.kubernetesingress',
    '--providers.kubernetescrd',
    ...more,
  ];
  const labels = { app: 'traefik' };
  const spec = {
    selector: { matchLabels: labels },
    template: { metadata: { labels }, spec: { containers: [{ name: 'traefik', image, args }] } },
  };
  return object('apps/v1', 'DaemonSet', { name: 'traefik', namespace: 'edge', annotations: FIRST }, { spec });
}

const auth = ofTraefik('Middleware', 'auth', { basicAuth: { secret: 'users' } });
const AUTH = router({ middlewares: 'store-auth@kubernetescrd' });
const shop = (annotations: object) => ingress('shop', 'traefik', 'a.io/', annotations);
const route = (spec: object, more: object = {}) =>
  ofTraefik(
    'IngressRoute',
    'route',
    { routes: [{ kind: 'Rule', match: 'Host(`a.io`)', services: [{ name: 'web', port: 80 }], ...more }], ...spec },
    { annotations: LAST },
  );

describe('what a route asks of Traefik', () => {
  const named = (middlewares: string) => shop(router({ middlewares }));
  const external = service({ type: 'ExternalName', externalName: 'example.com' }, { name: 'web', namespace: 'store' });
  const old = ofTraefik('Middleware', 'auth', {}, {}, 'traefik.containo.us');
  const [ERROR, WARNING] = ['error unknown-middleware', 'warning unknown-middleware'];
  testCases([
    ['a Middleware in the input', [traefik(), auth, shop(AUTH)]],
    ['one that takes its namespace when applied', [traefik(), { ...auth, metadata: { name: 'auth' } }, shop(AUTH)]],
    ['one that may be with a Traefik elsewhere', shop(AUTH)],
    ['a placeholder', [traefik(), named('${NAMESPACE}-auth@kubernetescrd,${CHAIN}')]],
    ["an Ingress that is not Traefik's", ingress('shop', 'nginx', 'a.io/', router({ middlewares: 'auth' }))],
    ['one that this Traefik lacks', [traefik(), shop(AUTH)], WARNING, 'which the input lacks'],
    [
      'one whose lack hands the path to an open route',
      [traefik(), shop({}), ingress('admin', 'traefik', 'a.io/admin', AUTH)],
      ERROR,
      'gets its requests',
    ],
    [
      'two default TLS options, of which one is a guard',
      [
        ofTraefik('TLSOption', 'default', { clientAuth: { clientAuthType: 'RequireAndVerifyClientCert' } }),
        ofTraefik('TLSOption', 'default', {}, { namespace: 'edge' }),
      ],
      'error several-default-tls',
    ],
    ['a slip', [traefik(), auth, named('store-auht@kubernetescrd')], WARNING, 'mean store-auth@kubernetescrd'],
    ['no namespace', [auth, named('auth@kubernetescrd')], ERROR, 'write store-auth@kubernetescrd'],
    ['no provider', [auth, named('store-auth')], ERROR, 'write store-auth@kubernetescrd'],
    ['a slash', [auth, named('store/auth@kubernetescrd')], WARNING, 'mean store-auth@kubernetescrd'],
    [
      'no namespace before a dash',
      [ofTraefik('Middleware', 'a-b', {}), named('a-b@kubernetescrd')],
      WARNING,
      'store-a-b@',
    ],
    ['a provider that is off', [traefik(), named('sso@file')], WARNING, 'has no provider file'],
    ['a provider that is on', [traefik(['--providers.file.directory', '/rules']), named('sso@file')]],
    ["an IngressRoute's Middleware", [traefik(), route({}, { middlewares: [{ name: 'auth' }] })], WARNING],
    [
      'one of another namespace',
      [
        traefik(),
        ofTraefik('Middleware', 'sso', {}, { namespace: 'sso' }),
        route({}, { middlewares: [{ name: 'sso', namespace: 'sso' }] }),
      ],
      WARNING,
      'allowCrossNamespace',
    ],
    [
      'a TLS option',
      [traefik(), shop(router({ 'tls.options': 'store-modern@kubernetescrd' }))],
      'warning unknown-tls-option',
    ],
    [
      'the default TLS option',
      [traefik(), shop(router({ 'tls.options': 'default' })), route({ tls: { options: { name: 'default' } } })],
    ],
    [
      'an entry point',
      [traefik(), shop(router({ entrypoints: 'web, https' }))],
      'warning unknown-entry-point',
      'listens on https, but',
    ],
    ['one in a file', [traefik(['--configFile=/etc/t.yaml']), shop(router({ entrypoints: 'https' }))]],
    [
      'one of a Traefik of another class',
      [traefik(['--providers.kubernetescrd.ingressClass=inner']), route({ entryPoints: ['https'] })],
    ],
    [
      'a resolver',
      [traefik(['--certificatesResolvers.le.acme.email=a']), route({ tls: { certResolver: 'acme' } })],
      'warning unknown-resolver',
      'use le',
    ],
    [
      'a resolver that it has',
      [traefik(['--certificatesResolvers.LE.acme.email=a']), shop(router({ 'tls.certresolver': 'LE' }))],
    ],
    ['an ExternalName', [traefik(), external, shop({})], 'warning external-name-backend'],
    [
      'an ExternalName that is allowed',
      [traefik(['--providers.kubernetesIngress.allowExternalNameServices=true']), external, shop({})],
    ],
    ['the old group', [traefik(), old], 'warning old-traefik-group', 'DaemonSet/edge/traefik does not read'],
    ['the old group with Traefik 2', [traefik([], 'localhost:5000/traefik:2.11.2'), old]],
  ]);
});

describe('an allow-list made by hand', () => {
  const allowing = (more = {}) =>
    ofTraefik('Middleware', 'auth', { ipAllowList: { sourceRange: ['10.0.0.0/8'], ...more } });
  const outer = (more = {}) =>
    service(
      { ports: [{ port: 80 }], type: 'LoadBalancer', selector: { app: 'traefik' }, ...more },
      { name: 'edge', namespace: 'edge', annotations: LAST },
    );
  const site = [ingressClass('traefik', 'traefik.io/ingress-controller'), shop(AUTH)];
  testCases([
    ['behind the nodes', [...site, traefik(), outer(), allowing()], 'error client-address-not-preserved'],
    ['with local traffic', [...site, traefik(), outer({ externalTrafficPolicy: 'Local' }), allowing()]],
    [
      'with the PROXY protocol',
      [...site, traefik(['--entrypoints.web.proxyprotocol.trustedips=10.0.0.0/8']), outer(), allowing()],
    ],
    ['that reads a header', [...site, traefik(), outer(), allowing({ ipStrategy: { depth: 1 } })]],
    ['with a Traefik elsewhere', [...site, allowing()]],
  ]);
});

describe('classes', () => {
  const [own, alias] = ['traefik', 'nginx'].map((name) => ingressClass(name, 'traefik.io/ingress-controller'));
  const rewriting = (path: string, target: string) =>
    ingress('shop', 'nginx', `~a.io${path}`, nginx({ 'rewrite-target': target }));
  testCases([
    [
      'one that the input lacks',
      [traefik(), own, ingress('shop', 'nginx', 'a.io/')],
      'warning ingress-class-unserved',
      'use traefik',
    ],
    ['one that an Application may bring', [traefik(), own, ingress('shop', 'nginx', 'a.io/'), application('edge')]],
    [
      'one that an Application for another cluster cannot bring',
      [traefik(), own, ingress('shop', 'nginx', 'a.io/'), application('edge', { destination: { name: 'other' } })],
      'warning ingress-class-unserved',
    ],
    ['an input with no class', ingress('shop', 'nginx', 'a.io/')],
    [
      'a rewrite that an alias ignores',
      [traefik(), own, alias, rewriting('/api(/|$)(.*)', '/$2')],
      'warning ignored-rewrite',
    ],
    [
      "Traefik's guard on a class of nginx",
      [auth, ingressClass('edge', 'k8s.io/ingress-nginx'), ingress('shop', 'edge', 'a.io/', AUTH)],
      'error ignored-access-control',
      'belongs to k8s.io/ingress-nginx',
    ],
    [
      'guards for both',
      [
        auth,
        ingressClass('edge', 'k8s.io/ingress-nginx'),
        ingress('shop', 'edge', 'a.io/', { ...AUTH, ...nginx({ 'auth-url': 'http://sso' }) }),
      ],
    ],
    [
      "nginx's guard on the other nginx",
      [
        ingressClass('nginx', 'nginx.org/ingress-controller'),
        ingress('shop', 'nginx', 'a.io/', nginx({ 'auth-url': 'http://sso' })),
      ],
      'error ignored-access-control',
    ],
    ["ALB's allow-list on Traefik", shop(alb({ 'inbound-cidrs': '10.0.0.0/8' })), 'error ignored-access-control'],
    ['a rewrite that changes nothing', [traefik(), own, alias, rewriting('/', '/')]],
    ['a rewrite that nginx serves', rewriting('/api(/|$)(.*)', '/$2')],
  ]);
});

describe('the order of routes', () => {
  const [ERROR, WARNING] = ['error guard-outranked', 'warning guard-outranked'];
  const admin = (place: string, more: object = {}) => ingress('admin', 'traefik', place, { ...AUTH, ...more });
  const wide = (place: string) => ingress('wide', 'traefik', place);
  const ofNginx = (place: string) => ingress('admin', 'nginx', place, nginx({ 'auth-url': 'http://sso' }));
  const stripped = (path: string) => ingress('shop', 'nginx', `~a.io${path}`, nginx({ 'rewrite-target': '/$2' }));
  const httpRoute = (name: string, host: string, value: string, filters?: object[]) =>
    object(
      'gateway.networking.k8s.io/v1',
      'HTTPRoute',
      { name, namespace: 'store', annotations: LAST },
      {
        spec: {
          parentRefs: [{ name: 'traefik' }],
          hostnames: [host],
          rules: [{ matches: [{ path: { value } }], filters, backendRefs: [{ name: 'web', port: 80 }] }],
        },
      },
    );
  const filter = { type: 'ExtensionRef', extensionRef: { group: 'traefik.io', kind: 'Middleware', name: 'auth' } };
  const mutual = ofTraefik('TLSOption', 'mutual', { clientAuth: { clientAuthType: 'RequireAndVerifyClientCert' } });
  const MUTUAL = router({ 'tls.options': 'store-mutual@kubernetescrd' });
  testCases([
    ['a guarded prefix', [auth, shop({}), admin('a.io/admin')]],
    ['a guarded exact path', [auth, shop({}), admin('=a.io/admin')], ERROR, 'router.priority: "32"'],
    ['with that priority', [auth, shop({}), admin('=a.io/admin', router({ priority: '32' }))]],
    [
      'on another entry point',
      [auth, shop(router({ entrypoints: 'inner' })), admin('=a.io/admin', router({ entrypoints: 'web' }))],
    ],
    ['to another backend', [auth, shop({}), admin('=a.io/admin other')], ERROR, 'past its basic auth'],
    ['behind a Middleware that may be no guard', [shop({}), admin('=a.io/admin')], WARNING],
    ['a wildcard with a long path', [auth, wide('*.a.io/api/users'), admin('staff.a.io/')], ERROR],
    ['one that wins only with a flag', [auth, wide('*.a.io/api'), admin('staff.a.io/')], ERROR, 'may give'],
    ['that one, to another backend', [auth, wide('*.a.io/api other'), admin('staff.a.io/')], WARNING],
    ['a priority on purpose, over a guard', [auth, shop(router({ priority: '900' })), admin('a.io/admin')], ERROR],
    ['where the flag is off', [traefik(), auth, wide('*.a.io/api'), admin('staff.a.io/')]],
    ['an open exact path', [shop({}), wide('=a.io/ping other')], 'warning route-order'],
    ['one that ends up at the same backend', [shop({}), wide('=a.io/ping')]],
    ['a priority on purpose', [shop(router({ priority: '900' })), wide('a.io/api other')]],
    ['an HTTPRoute', [auth, httpRoute('a', 'staff.a.io', '/', [filter]), httpRoute('b', '*.a.io', '/api')], ERROR],
    ['an HTTPRoute of another controller', [httpRoute('a', 'staff.a.io', '/'), httpRoute('b', '*.a.io', '/api')]],
    [
      "nginx's longest text",
      [ingress('shop', 'nginx', '~a.io/api(/|$)(.*)', nginx({ 'use-regex': 'true' })), ofNginx('a.io/api/admin')],
      ERROR,
      'nginx gives',
    ],
    ['nginx with no rewrite', [ingress('shop', 'nginx', 'a.io/api'), ofNginx('a.io/api/admin')]],
    ['a rewrite of another path', [stripped('/api(/|$)(.*) other'), ofNginx('a.io/admin')]],
    [
      'an exact path that a rewrite widens',
      [stripped('/api(/|$)(.*) other'), ofNginx('a.io/'), ingress('ping', 'nginx', '=a.io/ping')],
      ERROR,
      '"a.io/ping"',
    ],
    [
      'a stripped way round the guard',
      [
        auth,
        ofTraefik('Middleware', 'strip', { stripPrefix: { prefixes: ['/pub'] } }),
        admin('a.io/admin'),
        ingress('pub', 'traefik', 'a.io/pub', router({ middlewares: 'store-strip@kubernetescrd' })),
      ],
      'error guard-undone',
    ],
    ['other TLS options on the host', [mutual, shop(MUTUAL), wide('a.io/api')], 'error guard-undone', 'asks for none'],
    ...['websecure', 'websecure,alt'].map((entrypoints, same): Case => [
      `an open / on two entry points, and the guard on ${entrypoints}`,
      [auth, shop(router({ entrypoints: 'websecure,alt' })), admin('a.io/admin', router({ entrypoints }))],
      same ? undefined : 'error guard-undone',
      'not on the entry point alt',
    ]),
    [
      'a private path that a public route of its Service covers',
      [shop({}), ingress('ops', 'traefik', 'a.io/ops', router({ entrypoints: 'inner' }))],
      'error guard-undone',
      'not on the entry point websecure',
    ],
    [
      'one of another Service',
      [shop({}), ingress('ops', 'traefik', 'a.io/ops other', router({ entrypoints: 'inner' }))],
    ],
    ['a whole host that is on both', [shop({}), ingress('ops', 'traefik', 'a.io/', router({ entrypoints: 'inner' }))]],
    [
      'a guarded HTTPRoute below an open Ingress',
      [auth, shop({}), httpRoute('a', 'a.io', '/admin', [filter])],
      'error guard-undone',
      'make both Ingresses',
    ],
    [
      'a guarded Ingress below an open HTTPRoute',
      [auth, admin('a.io/admin'), httpRoute('a', 'a.io', '/')],
      'error guard-undone',
    ],
    ['a guarded and an open Ingress for one path', [auth, shop({}), admin('a.io/')], 'error duplicate-route'],
    ['the same TLS options', [mutual, shop(MUTUAL), ingress('api', 'traefik', 'a.io/api', MUTUAL)]],
  ]);
});
