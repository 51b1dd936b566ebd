import { edited } from '../update-cases';
import { testHarm } from './cases';
import {
  annotated,
  balancer,
  httpRoute,
  ingress,
  level,
  object,
  pathTo,
  policy,
  renamed,
  secured,
  service,
  web,
} from './objects';

const guarded = annotated(ingress(), { 'nginx.ingress.kubernetes.io/auth-secret': 'users' });
const behindMiddleware = annotated(ingress(), {
  'traefik.ingress.kubernetes.io/router.middlewares': 'ns-guard@kubernetescrd',
});
const middleware = (spec: object) => object('traefik.io/v1alpha1', 'Middleware', 'guard', { spec });
const allowing = (cidr: string) => [behindMiddleware, middleware({ ipAllowList: { sourceRange: [cidr] } })];
const chained = (cidr: string) => [
  behindMiddleware,
  middleware({ chain: { middlewares: [{ name: 'other' }, { name: 'guard' }] } }),
  renamed(middleware({ ipAllowList: { sourceRange: [cidr] } })),
];
const gateway = (protocol: string) =>
  object('gateway.networking.k8s.io/v1', 'Gateway', 'edge', { spec: { listeners: [{ name: 'a', protocol }] } });
const forWeb = (body: any) => edited(body, { 'spec.podSelector': { matchLabels: { app: 'web' } } });
const denial = object('networking.k8s.io/v1', 'NetworkPolicy', 'deny', { spec: { podSelector: {} } });
const mutual = (mode: string) =>
  object('security.istio.io/v1', 'PeerAuthentication', 'default', { spec: { mtls: { mode } } });
const FROM_WEB = { from: [{ source: { namespaces: ['web'] } }] };
const authorizing = (action: string, rules: object[]) =>
  object('security.istio.io/v1', 'AuthorizationPolicy', 'a', { spec: { action, rules } });
const kyverno = (validationFailureAction: string) =>
  object('kyverno.io/v1', 'Policy', 'a', { spec: { validationFailureAction } });
const from = (peer: object) => edited(denial, { 'spec.ingress': [{ from: [peer] }] });
const onAlb = (scheme: string) => annotated(ingress(), { 'alb.ingress.kubernetes.io/scheme': scheme });
const ofNginx = (values: object) =>
  annotated(
    ingress(),
    Object.fromEntries(Object.entries(values).map(([key, value]) => [`nginx.ingress.kubernetes.io/${key}`, value])),
  );
const openBalancer = edited(balancer, { 'spec.loadBalancerSourceRanges': undefined });
const rangedByAnnotation = annotated(openBalancer, {
  'service.beta.kubernetes.io/load-balancer-source-ranges': '10.0.0.0/8',
});

testHarm([
  ['a password goes', [guarded], [ingress()], 'guard-removed without authentication'],
  ['it goes along with the name', [guarded], [renamed(ingress())], 'guard-removed Ingress/ns/other'],
  [
    "nginx's password moves to a class of Traefik's",
    [edited(guarded, { 'spec.ingressClassName': 'nginx' })],
    [edited(guarded, { 'spec.ingressClassName': 'traefik' })],
    'guard-removed without authentication',
    'load-balancer-replaced from class nginx to traefik',
  ],
  ['it becomes a Middleware', [guarded], [behindMiddleware, middleware({ basicAuth: {} })]],
  [
    'a Middleware stops guarding',
    allowing('10.0.0.0/8'),
    [behindMiddleware, middleware({ compress: {} })],
    'guard-removed without allow-list',
  ],
  [
    'an open path under a guarded one',
    [guarded],
    [guarded, renamed(ingress([pathTo('/admin')]))],
    'guard-removed shop.example.com/admin',
  ],
  [
    'an open host for a guarded Service',
    [guarded],
    [guarded, renamed(ingress(undefined, 'back.example.com'))],
    'guard-removed back.example.com',
  ],
  [
    'an open Ingress gives way to a guarded one',
    [ingress()],
    [renamed(guarded)],
    'route-left-open until this is pruned',
  ],
  ['an allow-list widens', allowing('10.1.0.0/16'), allowing('10.0.0.0/8'), 'guard-removed also lets in 10.0.0.0/8'],
  ['an allow-list narrows', allowing('10.0.0.0/8'), allowing('10.1.0.0/16')],
  ['TLS goes', [secured], [ingress()], 'tls-removed shop.example.com/'],
  [
    'TLS goes from a Gateway',
    [httpRoute, gateway('HTTPS')],
    [httpRoute, gateway('HTTP')],
    'tls-removed HTTPRoute/ns/shop',
  ],
  ['a Service gets a load balancer', [service], [balancer], 'service-exposed public'],
  [
    'its source ranges go',
    [balancer],
    [edited(balancer, { 'spec.loadBalancerSourceRanges': undefined })],
    'guard-removed 0.0.0.0/0',
  ],
  ['a NetworkPolicy goes', [policy(80)], [], 'guard-removed is removed'],
  ['it is renamed and narrowed', [policy(80, 81)], [renamed(policy(80))]],
  ['a policy goes with its pods', [web, forWeb(policy(80))], []],
  ['a policy goes, and its pods stay', [web, forWeb(policy(80))], [web], 'guard-removed is removed'],
  ['an exception to a default denial goes', [web, denial, forWeb(policy(80))], [web, denial]],
  [
    'a new one is an exception for pods that run',
    [web, denial],
    [web, denial, forWeb(policy(22))],
    'guard-removed port 22',
  ],
  ['a new one is an exception for new pods', [denial], [web, denial, forWeb(policy(80))]],
  ['a first policy comes', [web], [web, forWeb(policy(80))]],
  [
    'pods lose the label by which a policy knows them',
    [
      edited(web, { 'spec.template.metadata.labels.tier': 'a' }),
      edited(denial, { 'spec.podSelector': { matchLabels: { tier: 'a' } } }),
    ],
    [web, edited(denial, { 'spec.podSelector': { matchLabels: { tier: 'a' } } })],
    'guard-removed no longer covers the pods of Deployment/ns/web',
    'workload-restarts labels',
  ],
  [
    'a Service behind a password gets a load balancer',
    [web, service, guarded],
    [web, openBalancer, guarded],
    'guard-removed past the guard of Ingress',
  ],
  [
    'a mesh stops asking for mutual TLS',
    [mutual('STRICT')],
    [mutual('PERMISSIVE')],
    'guard-removed may now allow more',
  ],
  [
    'an allow-list inside a chain widens',
    chained('10.0.0.0/16'),
    chained('10.0.0.0/8'),
    'guard-removed now also lets in',
  ],
  ['an allow-list moves into a chain', allowing('10.0.0.0/8'), chained('10.0.0.0/8')],
  ['a mesh starts to ask for it', [mutual('PERMISSIVE')], [mutual('STRICT')]],
  [
    'a mesh allows everyone',
    [authorizing('ALLOW', [FROM_WEB])],
    [authorizing('ALLOW', [{}])],
    'guard-removed may now allow more',
  ],
  ['it allows fewer', [authorizing('ALLOW', [FROM_WEB, {}])], [authorizing('ALLOW', [FROM_WEB])]],
  [
    'it denies fewer',
    [authorizing('DENY', [FROM_WEB, {}])],
    [authorizing('DENY', [FROM_WEB])],
    'guard-removed may now allow more',
  ],
  ['it denies more', [authorizing('DENY', [FROM_WEB])], [authorizing('DENY', [FROM_WEB, {}])]],
  [
    'its denial becomes a permission',
    [authorizing('DENY', [{}])],
    [authorizing('ALLOW', [{}])],
    'guard-removed spec.action',
  ],
  ['Kyverno only audits', [kyverno('Enforce')], [kyverno('Audit')], 'guard-removed validationFailureAction'],
  ['Kyverno starts to enforce', [kyverno('Audit')], [kyverno('Enforce')]],
  ['a peer is narrowed', [from({ podSelector: {} })], [from({ podSelector: { matchLabels: { app: 'a' } } })]],
  [
    'a peer may be in any namespace',
    [from({ podSelector: {} })],
    [from({ podSelector: {}, namespaceSelector: {} })],
    'guard-removed now also allows',
  ],
  ['a peer is narrowed to its own namespace', [from({ namespaceSelector: {} })], [from({ podSelector: {} })]],
  [
    'a block loses its exception',
    [from({ ipBlock: { cidr: '10.0.0.0/8', except: ['10.1.0.0/16'] } })],
    [from({ ipBlock: { cidr: '10.0.0.0/8' } })],
    'guard-removed now also allows',
  ],
  [
    'a route leaves its private entry point',
    [annotated(ingress(), { 'traefik.ingress.kubernetes.io/router.entrypoints': 'lan' })],
    [ingress()],
    'guard-removed private network',
  ],
  [
    'an ALB faces the internet',
    [onAlb('internal')],
    [onAlb('internet-facing')],
    'load-balancer-replaced scheme',
    'guard-removed private network',
  ],
  [
    'nginx takes either guard',
    [ofNginx({ 'auth-secret': 'a', 'allowlist-source-range': '10.0.0.0/8' })],
    [ofNginx({ 'auth-secret': 'a', 'allowlist-source-range': '10.0.0.0/8', satisfy: 'any' })],
    'guard-removed allow-list',
  ],
  [
    'nginx stops verifying clients',
    [ofNginx({ 'auth-tls-secret': 'a' })],
    [ofNginx({ 'auth-tls-secret': 'a', 'auth-tls-verify-client': 'off' })],
    'guard-removed client certificate',
  ],
  ['it opens a port', [policy(80)], [policy(80, 22)], 'guard-removed port 22/TCP from anywhere'],
  ['Pod Security is lowered', [level('restricted')], [level('baseline')], 'guard-removed from restricted to baseline'],
  [
    'running pods get a second Service, with a load balancer',
    [web, service],
    [web, service, renamed(balancer)],
    'service-exposed Service/ns/other',
  ],
  ['new pods come with one', [], [web, balancer]],
  [
    'a second load balancer lacks the source ranges',
    [web, balancer],
    [web, balancer, renamed(openBalancer)],
    'guard-removed 0.0.0.0/0',
  ],
  ['source ranges in an annotation go', [rangedByAnnotation], [openBalancer], 'guard-removed 0.0.0.0/0'],
  ['source ranges move to an annotation', [balancer], [rangedByAnnotation]],
]);

testHarm([
  ['an exemption from mutual TLS is removed', [mutual('PERMISSIVE')], []],
  [
    'one that is strict on a port is removed',
    [edited(mutual('PERMISSIVE'), { 'spec.portLevelMtls': { 80: { mode: 'STRICT' } } })],
    [],
    'guard-removed is removed',
  ],
]);
