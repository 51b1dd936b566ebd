// What an object names is read once, so the planner, the checks and diff cannot read it differently.
import { readdirSync } from 'node:fs';
import { App } from 'cdk8s';
import { WaveChart } from 'cdk8s-waves';
import { fileOf } from '../checks/support';
import { scratch } from '../support/charts';
import { command } from '../support/cli';
import {
  add,
  annotated,
  application,
  at,
  certificate,
  claim,
  clusterObject,
  configMap,
  deployment,
  ingress,
  issuer,
  namespace,
  object,
  planned,
  secret,
} from '../support/objects';
import { diff } from './support';

const MIDDLEWARES = 'traefik.ingress.kubernetes.io/router.middlewares';
const without = (body: any) => ({ ...body, metadata: { ...body.metadata, namespace: undefined } });

describe.each([
  ['its namespace', (body: any) => body],
  ['no namespace', without],
])('a Middleware with %s', (_, placed) => {
  const paths = [{ path: '/', pathType: 'Prefix', backend: { service: { name: 'shop', port: { number: 80 } } } }];
  const route = annotated(ingress('shop', { rules: [{ host: 'shop.example.com', http: { paths } }] }), {
    [MIDDLEWARES]: 'ns-auth@kubernetescrd',
  });
  const middleware = (spec: object) => placed(object('traefik.io/v1alpha1', 'Middleware', 'auth', { spec }));
  const guarded = [route, middleware({ basicAuth: { secret: 'users' } })];

  test('is reported by diff when it stops asking for a password', async () => {
    expect(await diff(guarded, [route, middleware({ compress: {} })])).toEqual([
      expect.stringMatching(/^guard-removed: .*without authentication/),
    ]);
  });

  test('is not taken for another whose id ends alike', async () => {
    const other = annotated(route, { [MIDDLEWARES]: 'infra-no-auth@kubernetescrd' });
    expect(await diff(guarded, [other, guarded[1]])).toEqual([expect.stringMatching(/^guard-removed: /)]);
  });

  test('is still a guard with another password', async () => {
    expect(await diff(guarded, [route, middleware({ basicAuth: { secret: 'staff' } })])).toEqual([]);
  });
});

test('an IngressClass needs its parameters', async () => {
  const parameters = clusterObject('elbv2.k8s.aws/v1beta1', 'IngressClassParams', 'private', {
    spec: { scheme: 'internal' },
  });
  const ingressClass = clusterObject('networking.k8s.io/v1', 'IngressClass', 'alb', {
    spec: {
      controller: 'ingress.k8s.aws/alb',
      parameters: { apiGroup: 'elbv2.k8s.aws', kind: 'IngressClassParams', name: 'private' },
    },
  });
  expect(await diff([ingressClass, parameters], [ingressClass])).toEqual([
    expect.stringMatching(/^removed-but-used: IngressClass\/alb still needs IngressClassParams\/private/),
  ]);
});

describe('the solver that the planner waits for is the one that cert-manager picks', () => {
  const editing = (name: string, selector?: object) => ({ selector, http01: { ingress: { name } } });
  const zones = (...dnsZones: string[]) => ({ dnsZones });

  test.each([
    ['the longest zone', [editing('a', zones('com')), editing('b', zones('example.com'))], 'b'],
    ['the first of equals', [editing('b'), editing('a')], 'b'],
    [
      'not one that has the name but another zone',
      [editing('a', { dnsNames: ['shop.example.com'], ...zones('org') }), editing('b')],
      'b',
    ],
    ['either, where labels decide', [editing('b'), editing('a', { matchLabels: { tier: 'edge' } })], 'a'],
  ])('%s', (_, solvers, picked) => {
    const acme = issuer('acme', { acme: { privateKeySecretRef: { name: 'key' }, solvers } });
    // The Certificate cannot come before the Ingress that its challenge is added to.
    const objects = [acme, at(0, certificate('shop', 'acme')), at(2, ingress('a')), at(1, ingress('b'))];
    expect(() => planned(objects)).toThrow(`but it needs Ingress/ns/${picked} first`);
  });
});

test("an ApplicationSet's template creates its namespace, as an Application does", () => {
  const { spec } = application('shop', {
    destination: { name: 'in-cluster', namespace: 'shop' },
    syncPolicy: { automated: {}, syncOptions: ['CreateNamespace=true'] },
  });
  const set = object('argoproj.io/v1alpha1', 'ApplicationSet', 'shops', {
    spec: { generators: [{ list: { elements: [{}] } }], template: { metadata: { name: 'shop' }, spec } },
  });
  const { wave } = planned([set, { ...secret('login'), metadata: { name: 'login', namespace: 'shop' } }]);
  expect(wave('Secret/login')).toBeGreaterThanOrEqual(wave('ApplicationSet/shops'));
});

test("the manifest of a namespace that is always there does not overrule the user's order", () => {
  const app = new App({ outdir: scratch() });
  const [first, second] = [new WaveChart(app, 'first'), new WaveChart(app, 'second')];
  add(first, { ...secret('login'), metadata: { name: 'login', namespace: 'kube-system' } });
  add(second, namespace('kube-system'));
  second.addDependency(first);
  app.synth();
  expect(readdirSync(app.outdir)).toEqual([
    expect.stringMatching(/^0000-first/),
    expect.stringMatching(/^0001-second/),
  ]);
});

test('a class that something is known to make is no slip for another', async () => {
  const input = fileOf([ingress('shop', { ingressClassName: 'haproxi' }), object('acme.test/v1', 'Edge', 'haproxi')]);
  const facts = {
    kinds: [{ kind: 'acme.test/Edge', makes: [{ kind: 'networking.k8s.io/IngressClass', name: '$(metadata.name)' }] }],
  };
  expect((await command(['check', input])).stdout).toContain('misspelt-ingress-class');
  expect(await command(['check', input, '--strict', `--facts=${fileOf([facts])}`])).toMatchObject({ status: 0 });
});

test('a claim that names its volume does not wait for its class', async () => {
  const later = at(1, clusterObject('storage.k8s.io/v1', 'StorageClass', 'fast', { provisioner: 'example.com/disk' }));
  const check = async (spec: object) =>
    (await command(['check', fileOf([claim('data', { storageClassName: 'fast', ...spec }), later])])).stdout;
  expect(await check({})).toContain('needs-later-object');
  expect(await check({ volumeName: 'disk' })).not.toContain('needs-later-object');
});

test("an Ingress with no class is held to the default class's parameters", async () => {
  const parameters = clusterObject('elbv2.k8s.aws/v1beta1', 'IngressClassParams', 'open', {
    spec: { inboundCIDRs: ['0.0.0.0/0'] },
  });
  const byDefault = annotated(
    clusterObject('networking.k8s.io/v1', 'IngressClass', 'alb', {
      spec: {
        controller: 'ingress.k8s.aws/alb',
        parameters: { apiGroup: 'elbv2.k8s.aws', kind: 'IngressClassParams', name: 'open' },
      },
    }),
    { 'ingressclass.kubernetes.io/is-default-class': 'true' },
  );
  const guarded = annotated(ingress('shop'), { 'alb.ingress.kubernetes.io/inbound-cidrs': '10.0.0.0/8' });
  expect((await command(['check', fileOf([parameters, byDefault, guarded])])).stdout).toContain('guard-undone');
});

describe('diff sees that a guard has lost what it needs:', () => {
  const middleware = (name: string, spec: object) => object('traefik.io/v1alpha1', 'Middleware', name, { spec });
  const auth = middleware('auth', { basicAuth: { secret: 'users' } });
  test.each<[string, object, object]>([
    ["a Middleware's Secret", auth, secret('users')],
    [
      "nginx's Secret",
      annotated(ingress('a'), { 'nginx.ingress.kubernetes.io/auth-secret': 'ns/users' }),
      secret('users'),
    ],
    ['a member of a chain', middleware('all', { chain: { middlewares: [{ name: 'auth' }] } }), auth],
  ])('%s', async (_, user, needed) => {
    expect(await diff([user, needed], [user])).toEqual([expect.stringMatching(/^removed-but-used/)]);
  });
});

test('diff sees that a key which a pod reads is gone', async () => {
  const env = [{ name: 'A', valueFrom: { configMapKeyRef: { name: 'settings', key: 'a' } } }];
  const web = deployment('web', { containers: [{ name: 'web', image: 'web', env }] });
  const changeTo = (data: object) => diff([web, configMap('settings', { a: '1' })], [web, configMap('settings', data)]);
  expect(await changeTo({ b: '1' })).toContainEqual(
    expect.stringMatching(/^removed-but-used: .*no longer has the key a/),
  );
  expect((await changeTo({ a: '2' })).join()).not.toContain('removed-but-used');
});
