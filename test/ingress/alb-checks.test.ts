import { object } from '../checks/objects';
import { testCases } from '../checks/support';
import { alb, FIRST, ingress, ingressClass } from './hand-made';

describe("AWS's load balancers", () => {
  const member = (name: string, values: Record<string, string>, place = `${name}.io/`) =>
    ingress(name, 'alb', place, alb({ 'group.name': 'shared', ...values }));
  const CONFLICT = 'warning alb-group-conflict';
  const HTTPS = { 'listen-ports': '[{"HTTP": 80}, {"HTTPS": 443}]' };
  const limited = { 'inbound-cidrs': '10.0.0.0/8' };
  const params = (spec: object) => [
    ingressClass('alb', 'ingress.k8s.aws/alb', { apiGroup: 'elbv2.k8s.aws', kind: 'IngressClassParams', name: 'a' }),
    object('elbv2.k8s.aws/v1beta1', 'IngressClassParams', { annotations: FIRST }, { spec }),
  ];
  testCases([
    ['members that agree', [member('a', { scheme: 'internal', subnets: 'x,y' }), member('b', { subnets: 'y, x' })]],
    [
      'two schemes',
      [member('a', { scheme: 'internal' }), member('b', { scheme: 'internet-facing' })],
      CONFLICT,
      'differ in scheme',
    ],
    [
      'two groups',
      [member('a', { scheme: 'internal' }), member('b', { scheme: 'internet-facing', 'group.name': 'b' })],
    ],
    [
      'two timeouts',
      ['5', '6'].map((n) => member(`a${n}`, { 'load-balancer-attributes': `idle_timeout.timeout_seconds=${n}` })),
      CONFLICT,
    ],
    [
      'two allow-lists',
      [member('a', limited), member('b', { 'inbound-cidrs': '192.0.2.0/24' })],
      'error alb-group-conflict',
    ],
    ["another's allow-list", [member('a', limited), member('b', {})], CONFLICT, 'holds for both'],
    [
      "another's redirect",
      [member('a', { ...HTTPS, 'ssl-redirect': '443' }), member('b', {})],
      CONFLICT,
      'takes the only port',
    ],
    [
      'a group by class',
      [...params({ group: { name: 'all' } }), ingress('a', 'alb', 'a.io/', alb(limited)), ingress('b', 'alb', 'b.io/')],
      CONFLICT,
    ],
    ["a class's allow-list", [...params({ inboundCIDRs: ['0.0.0.0/0'] }), member('a', limited)], 'error guard-undone'],
    [
      'a wider member first',
      [member('a', {}, 'a.io/'), member('b', {}, 'a.io/api other')],
      'warning route-order',
      'group.order',
    ],
    ['a wider member last', [member('a', { 'group.order': '9' }, 'a.io/'), member('b', {}, 'a.io/api other')]],
    [
      'a login behind a wider member',
      [member('a', {}, 'a.io/'), member('b', { 'auth-type': 'oidc' }, 'a.io/admin')],
      'error guard-outranked',
    ],
    [
      'a wider host first',
      ingress('a', 'alb', ['*.a.io/', 'x.a.io/ other']),
      'warning route-order',
      'narrower host first',
    ],
    ['HTTPS with no host', member('a', HTTPS, '/'), 'warning certificate-without-host'],
    ['HTTPS with no host but a certificate', member('a', { ...HTTPS, 'certificate-arn': 'arn:a' }, '/')],
  ]);
});
