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
  deployment,
  ingress,
  issuer,
  mountsSecret,
  namespace,
  object,
  planned,
  secret,
  widget,
  widgetCrd,
} from '../support/objects';

async function diff(before: object[], after: object[]): Promise<string[]> {
  const { stdout } = await command(['diff', fileOf(before), fileOf(after), '--format=json']);
  return JSON.parse(stdout).findings.map(({ id, cause }) => `${id}: ${cause}`);
}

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

test('an object that no install applies meets no reference', async () => {
  const web = deployment('web', mountsSecret('login'));
  const skipped = annotated(secret('login'), { 'argocd.argoproj.io/hook': 'Skip' });
  expect(await diff([web, secret('login')], [web, skipped])).toEqual([
    expect.stringMatching(/^removed-but-used: Secret\/ns\/login is no longer applied.*Deployment\/ns\/web/),
  ]);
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

test('a hook that no install applies does not hide what really makes a Secret', async () => {
  const maker = annotated(object('external-secrets.io/v1', 'ExternalSecret', 'login'), {
    'argocd.argoproj.io/sync-options': 'SkipDryRunOnMissingResource=true',
  });
  const ofTest = annotated(secret('login'), { 'helm.sh/hook': 'test' });
  const { stdout } = await command(['check', fileOf([deployment('web', mountsSecret('login')), at(5, maker), ofTest])]);
  expect(stdout).toMatch(/needs-later-object: Deployment\/ns\/web.*ExternalSecret/);
});

test('a Namespace that is moved up to its first object makes no later wave', async () => {
  const check = async (last: object) => (await command(['check', fileOf([ingress('shop'), at(5, last)])])).stdout;
  expect(await check(namespace('other'))).toContain('slow-object-gates');
  expect(await check(namespace('ns'))).toContain('0 errors, 0 warnings');
});

describe.each([
  ['a CRD', widgetCrd(), 'every Widget in the cluster'],
  ["OpenShift's Project", clusterObject('project.openshift.io/v1', 'Project', 'shop'), 'everything in it'],
])('what %s holds', (_, holder, contents) => {
  const [other, hook] = [secret('other'), annotated(holder, { 'argocd.argoproj.io/hook': 'PreSync' })];

  test('is lost when it is removed or becomes a hook, as check and diff both say', async () => {
    const lost = [expect.stringMatching(`^data-removed: .*${contents}`)];
    expect(await diff([holder, other], [other])).toEqual(lost);
    expect(await diff([holder, other], [hook, other])).toEqual(lost);
    expect((await command(['check', fileOf([hook, other])])).stdout).toMatch(
      new RegExp(`hook-deletes-data: .*${contents}`),
    );
  });
});

test('a CRD that no install applies does not bring its kind', async () => {
  const operator = annotated(deployment('operator'), { 'cdk8s-waves/provides': 'example.com/Widget' });
  const skipped = annotated(widgetCrd(), { 'argocd.argoproj.io/hook': 'Skip' });
  const { stdout } = await command(['check', fileOf([widget('w'), at(1, operator), skipped])]);
  expect(stdout).toMatch(/needs-later-object: Widget\/ns\/w.*Deployment\/ns\/operator/);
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

describe('a claim that is a hook', () => {
  const sized = (storage: string, policy: string) =>
    annotated(claim('data', { resources: { requests: { storage } } }), {
      'argocd.argoproj.io/hook': 'PreSync',
      'argocd.argoproj.io/hook-delete-policy': policy,
    });

  test.each([
    ['BeforeHookCreation', true, 'unjudged-update'],
    ['HookSucceeded', true, 'unjudged-update'],
    ['HookFailed', false, 'rejected-update'],
  ])('with the policy %s loses its data: %s, and shrinking it is %s', async (policy, isLost, verdict) => {
    const [plain, hook] = [claim('data', { resources: { requests: { storage: '2Gi' } } }), sized('2Gi', policy)];
    expect((await command(['check', fileOf([hook])])).stdout.includes('hook-deletes-data')).toBe(isLost);
    expect((await diff([plain], [hook])).join().includes('data-removed')).toBe(isLost);
    expect(await diff([hook], [sized('1Gi', policy)])).toEqual([expect.stringMatching(`^${verdict}: `)]);
  });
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
