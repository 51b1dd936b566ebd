import { deployment, ingress, service } from '../checks/objects';
import { Case, testCases } from '../checks/support';
import { resource } from './objects';
import { RULES } from './traefik-rules';

const traefik = (version: string, ...args: string[]) =>
  deployment({ image: `traefik:${version}`, args: ['--providers.kubernetescrd', ...args] });
const route = (match: string, rule: object = {}, kind = 'IngressRoute') =>
  resource('traefik.io/v1alpha1', kind, { routes: [{ match, ...rule }] });
const OLD = 'Host(`a.example.com`, `b.example.com`)';

describe('a rule', () => {
  testCases([
    ...RULES.map(([rule, id]): Case => [rule, [traefik('v3.7.1'), route(rule)], id && `error ${id}`]),
    ['under Traefik 2', [traefik('v2.11.0'), route(OLD)]],
    ['under the old default', [traefik('v3.7.1', '--core.defaultRuleSyntax=v2'), route(OLD)]],
    ['with the old syntax', [traefik('v3.7.1'), route(OLD, { syntax: 'v2' })]],
    ['under a Traefik that is not seen', route(OLD), 'warning old-rule-syntax'],
    ['of TCP', [traefik('v3.7.1'), route('HostSNI(`a`, `b`)', {}, 'IngressRouteTCP')], 'error old-rule-syntax'],
    ['of HTTP on a TCP route', route('Host(`a`)', {}, 'IngressRouteTCP'), 'error invalid-rule'],
  ]);
});

describe('a Middleware', () => {
  const middleware = (spec: object) => resource('traefik.io/v1alpha1', 'Middleware', spec);
  testCases([
    ['a sound one', middleware({ ipAllowList: { sourceRange: ['192.0.2.1', '2001:db8::/32'] } })],
    ['two types', middleware({ compress: {}, stripPrefix: { prefixes: ['/a'] } }), 'error invalid-middleware', 'chain'],
    ['a pattern', middleware({ redirectRegex: { regex: '^/(?!a)' } }), 'error invalid-middleware'],
    ['a network', middleware({ ipAllowList: { sourceRange: ['192.0.2.0/33'] } }), 'error invalid-cidr'],
    ['no network', middleware({ ipAllowList: {} }), 'error invalid-cidr', 'is empty'],
    ['no scheme', middleware({ forwardAuth: { address: 'login.example.com' } }), 'error invalid-url'],
  ]);
});

describe("nginx's backend protocol", () => {
  const IGNORED = 'warning ignored-backend-protocol';
  const served = (nginx: object, port: object = {}, annotations?: object, ingressClassName = 'traefik') => {
    const written = Object.entries(nginx).map(([key, value]) => [`nginx.ingress.kubernetes.io/${key}`, value]);
    return [
      service({ ports: [{ port: 80, ...port }] }, { name: 'web', annotations }),
      ingress({ ingressClassName }, { annotations: Object.fromEntries(written) }),
    ];
  };
  const HTTPS = { 'backend-protocol': 'HTTPS' };
  testCases([
    ['HTTPS', served(HTTPS), IGNORED, 'serversscheme: https'],
    ['gRPC', served({ 'backend-protocol': 'GRPC' }), IGNORED, 'serversscheme: h2c'],
    ['passthrough', served({ 'ssl-passthrough': 'true' }), IGNORED],
    ['HTTP', served({ 'backend-protocol': 'HTTP' })],
    ['a port whose name says so', served(HTTPS, { name: 'https' })],
    ['a Service that says so', served(HTTPS, {}, { 'traefik.ingress.kubernetes.io/service.serversscheme': 'https' })],
    ['under nginx', served(HTTPS, {}, undefined, 'nginx')],
  ]);
});
