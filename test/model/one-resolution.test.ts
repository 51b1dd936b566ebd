// Whether a reference is met is asked of `resolve`, by the planner, the checks and diff alike.
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Testing } from 'cdk8s';
import {
  ArgoCdApp,
  ArgoCdAppOfApps,
  ArgoCdSource,
  ConfigurableIngress,
  IngressDialect,
  Traefik,
  WaveApp,
  WaveChart,
} from 'cdk8s-waves';
import { fileOf } from '../checks/support';
import { scratch } from '../support/charts';
import { command } from '../support/cli';
import {
  account as accountWith,
  acmeIssuer,
  add,
  apiService,
  clusterObject,
  annotated,
  application,
  job,
  service,
  at,
  autoscaler,
  claim,
  certificate,
  configMap,
  deployment,
  ingress,
  ingressClass,
  issuer,
  labelled,
  mountsSecret,
  object,
  planned,
  readsConfig,
  secret,
  widget,
  storageClass,
} from '../support/objects';
import { diff } from './support';

const check = async (objects: object[], ...flags: string[]) =>
  (await command(['check', fileOf(objects), ...flags])).stdout;

function widgetMakes(kind: string): string {
  const file = join(scratch(), 'facts.yaml');
  writeFileSync(file, JSON.stringify({ kinds: [{ kind: 'example.com/Widget', makes: [{ kind, name: 'edge' }] }] }));
  return `--facts=${file}`;
}

test('a need of any object of a kind is lost with the last of them', async () => {
  const subscription = object('operators.coreos.com/v1alpha1', 'Subscription', 'a', { spec: { name: 'a' } });
  const [one, other] = ['one', 'other'].map((name) => object('operators.coreos.com/v1', 'OperatorGroup', name));
  expect(await diff([subscription, one], [subscription, other])).toEqual([]);
  expect(await diff([subscription, one], [subscription])).toEqual([
    expect.stringMatching(/^removed-but-used: Subscription.*OperatorGroup\/ns\/one/),
  ]);
});

test('a pod does not hang for a Certificate whose Secret is declared too, and still comes after it', async () => {
  const tls = certificate('tls', 'ca');
  const [web, placeholder] = [deployment('web', mountsSecret(tls.spec.secretName)), secret(tls.spec.secretName)];
  const late = [issuer('ca'), at(1, web), at(2, tls)];
  expect(await check(late)).toContain('needs-later-object');
  expect(await check([...late, placeholder])).not.toContain('needs-later-object');
  const { wave } = planned([issuer('ca'), web, tls, placeholder]);
  expect(wave('Deployment/web')).toBeGreaterThan(wave('Certificate/tls'));
});

test("a solver's class may be made by something", async () => {
  const solving = acmeIssuer('a', { http01: { ingress: { ingressClassName: 'edge' } } });
  const objects = [ingressClass('other', 'example.com/other'), solving, widget('w')];
  expect(await check(objects)).toContain('solver-class-unserved');
  expect(await check(objects, widgetMakes('networking.k8s.io/IngressClass'))).not.toContain('solver-class-unserved');
});

test("what makes a pod's account comes before the pod", async () => {
  const objects = [deployment('web', { serviceAccountName: 'edge' }), at(1, widget('w'))];
  expect(await check(objects)).not.toContain('needs-later-object');
  expect(await check(objects, widgetMakes('ServiceAccount'))).toMatch(/needs-later-object: Deployment.*Widget/);
});

test('check knows that a first apply leaves out an upgrade hook that a workload needs', async () => {
  const withHook = (types: string) =>
    check([deployment('web', readsConfig('a')), annotated(configMap('a'), { 'helm.sh/hook': types })]);
  expect(await withHook('pre-upgrade')).toMatch(/upgrade-only-hook: .*ConfigMap\/ns\/a.*Deployment\/ns\/web lacks it/);
  expect(await withHook('pre-install,pre-upgrade')).not.toContain('upgrade-only-hook');
});

test('diff knows a hook for the first install after split has made it a Sync hook', async () => {
  const bundlesWith = async (value: string) => {
    const [out, hook] = [scratch(), annotated(job('seed'), { 'helm.sh/hook': 'pre-install' })];
    await command(['split', fileOf([hook, configMap('a', { value })]), '--out', out]);
    return out;
  };
  const { stdout } = await command(['diff', await bundlesWith('1'), await bundlesWith('2')]);
  expect(stdout).toContain('runs again as a Sync hook under Argo CD');
});

test('an alias takes any port, also when it is given as a construct', () => {
  const synthesise = (spec: object) => () => {
    const app = Testing.app();
    const chart = new WaveChart(app, 'shop', { namespace: 'ns' });
    const backend = add(chart, service('web', { ...spec, ports: [{ port: 80 }] }));
    new ConfigurableIngress(chart, 'route', { host: 'shop.example.com', service: backend, servicePort: 8080 });
    app.synth();
  };
  expect(synthesise({})).toThrow('has no port 8080');
  expect(synthesise({ type: 'ExternalName', externalName: 'example.com' })).not.toThrow();
});

test('an APIService with no Service does not hide what installs a kind', () => {
  const release = object('helm.cattle.io/v1', 'HelmChart', 'a', { spec: { chart: 'kube-prometheus-stack' } });
  const local = apiService('v1', 'monitoring.coreos.com');
  const { wave } = planned([release, local, object('monitoring.coreos.com/v1', 'PrometheusRule', 'a')]);
  expect(wave('PrometheusRule/a')).toBeGreaterThan(wave('HelmChart/a'));
});

test('a Service with no namespace is annotated for the Ingress that finds it', () => {
  const chart = new WaveChart(Testing.app(), 'shop');
  add(chart, { ...service('web', { ports: [{ port: 80 }] }), metadata: { name: 'web' } });
  const backend = { serviceName: 'web', servicePort: 80, stickySessions: true };
  new ConfigurableIngress(chart, 'route', {
    ...backend,
    host: 'shop.example.com',
    namespace: 'ns',
    dialect: IngressDialect.traefik(),
  });
  expect(JSON.stringify(chart.toJson().find(({ kind }) => kind === 'Service').metadata)).toContain('sticky');
});

test('an AppProject that is a plain object binds its Applications too, with a warning', () => {
  const chart = new WaveChart(Testing.app(), 'apps');
  const spec = { sourceRepos: ['https://git.example.com/team/*'], destinations: [{ namespace: '*', server: '*' }] };
  add(chart, {
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'AppProject',
    metadata: { name: 'team', namespace: 'argocd' },
    spec,
  });
  new ArgoCdApp(chart, 'shop', {
    projectName: 'team',
    destinationNamespace: 'shop',
    sources: [ArgoCdSource.directory({ repoUrl: 'https://git.example.com/other/shop.git', path: '.' })],
  });
  expect(chart.plan().warnings.map(({ id }) => id)).toEqual(['forbidden-by-project']);
  expect(JSON.stringify(chart.toJson())).not.toContain('CreateNamespace');
});

test.each<[string, any]>([
  ['cert-manager.io/Issuer', certificate('user', 'edge')],
  [
    'Service',
    object('gateway.networking.k8s.io/v1', 'HTTPRoute', 'user', {
      spec: { rules: [{ backendRefs: [{ name: 'edge', port: 80 }] }] },
    }),
  ],
  [
    'gateway.networking.k8s.io/Gateway',
    object('gateway.networking.k8s.io/v1', 'HTTPRoute', 'user', { spec: { parentRefs: [{ name: 'edge' }] } }),
  ],
])('what makes a %s is known to the planner, check and diff', async (kind, user) => {
  const [facts, maker] = [widgetMakes(kind), at(105, widget('w'))];
  expect(await check([user, maker], facts)).toMatch(/needs-later-object: .*user.*Widget/);
  const { stdout } = await command(['explain', fileOf([user, maker]), facts, `${user.kind}/user`]);
  expect(Number(/is in wave (\d+)/.exec(stdout)![1])).toBeGreaterThanOrEqual(105);
  expect((await command(['diff', fileOf([user, maker]), fileOf([user]), facts])).stdout).toContain('removed-but-used');
});

test('an Ingress needs the class that its field names, and not that of the old annotation', async () => {
  const edge = ingressClass('edge', 'example.com/edge');
  const [byField, byAnnotation] = [
    ingress('a', { ingressClassName: 'edge' }),
    annotated(ingress('a'), { 'kubernetes.io/ingress.class': 'edge' }),
  ];
  expect(await diff([edge, byField], [byField])).toEqual([expect.stringMatching(/^removed-but-used/)]);
  expect(await diff([edge, byAnnotation], [byAnnotation])).toEqual([]);
  expect(await check([byField, at(1, edge)])).toContain('needs-later-object');
  expect(await check([byAnnotation, at(1, edge)])).not.toContain('needs-later-object');
});

describe('diff knows what a reference with no name leads to:', () => {
  const marked = (body: any, prefix: string) =>
    annotated(body, { [`${prefix}.kubernetes.io/is-default-class`]: 'true' });
  const metrics = (version: string) => apiService(version, 'metrics.k8s.io');
  const storage = (name: string) => marked(storageClass(name), 'storageclass');
  const edge = (name: string) => marked(ingressClass(name, 'example.com/edge'), 'ingressclass');
  const store = object('apps/v1', 'StatefulSet', 'db', {
    spec: { ...deployment('db').spec, volumeClaimTemplates: [claim('data')] },
  });

  test.each<[string, object, object, object]>([
    ['the metrics of an autoscaler', autoscaler('web'), metrics('v1beta1'), metrics('v1')],
    ['the default IngressClass', ingress('web'), edge('one'), edge('other')],
    ['the default StorageClass', store, storage('one'), storage('other')],
  ])('%s', async (_, user, needed, successor) => {
    expect(await diff([user, needed], [user])).toEqual([expect.stringMatching(/^removed-but-used/)]);
    expect(await diff([user, needed], [user, successor])).toEqual([]);
  });
});

test('an Ingress with no namespace finds a Service in default, for check as for its construct', async () => {
  const within = (namespace: string | undefined, body: any) => ({ ...body, metadata: { name: 'web', namespace } });
  const [route, backend] = [within(undefined, ingress('web')), service('web', { ports: [{ port: 80 }] })];
  expect(await check([route, within('default', backend)])).toContain('missing-service-port');
  expect(await check([route, within('other', backend)])).not.toContain('missing-service-port');
});

test("an app of apps hides no missing class, in a synthesis or in its output, but another's Application may", async () => {
  const warnings = async (hasOther: boolean) => {
    const outdir = scratch();
    const app = new WaveApp({ outdir });
    const [home, shop] = ['home', 'shop'].map((name) => new WaveChart(app, name, { namespace: 'ns' }));
    new ArgoCdAppOfApps(home, 'root', { repoUrl: 'https://git.example.com/a.git', path: 'dist' });
    new Traefik(shop, 'traefik');
    add(shop, ingress('web', { ingressClassName: 'nginx' }));
    if (hasOther) add(shop, application('edge'));
    app.synth();
    const texts = [JSON.stringify(shop.plan().warnings), (await command(['check', outdir])).stdout];
    return texts.map((text) => text.includes('ingress-class-unserved'));
  };
  expect(await warnings(false)).toEqual([true, true]);
  expect(await warnings(true)).toEqual([false, false]);
});

test('a pod with no namespace has the rights of its account in default', async () => {
  const [account, role, binding] = accountWith('runner', '', ['pods'], ['get']);
  const inDefault = { ...account, metadata: { name: 'runner', namespace: 'default' } };
  const subjects = [{ kind: 'ServiceAccount', name: 'runner', namespace: 'default' }];
  const runner = { ...job('run', { serviceAccountName: 'runner' }), metadata: { name: 'run' } };
  expect(await check([inDefault, role, runner, at(5, { ...binding, subjects })])).toContain('needs-later-object');
});

test("a policy's parameter that is picked by its labels is a reference like any other", async () => {
  const admission = 'admissionregistration.k8s.io/v1';
  const paramKind = { apiVersion: 'v1', kind: 'ConfigMap' };
  const paramRef = { selector: { matchLabels: { use: 'limits' } }, parameterNotFoundAction: 'Deny' };
  const policy = [
    clusterObject(admission, 'ValidatingAdmissionPolicy', 'limits', { spec: { paramKind } }),
    clusterObject(admission, 'ValidatingAdmissionPolicyBinding', 'limits', {
      spec: { policyName: 'limits', paramRef },
    }),
  ];
  const [one, other] = ['one', 'other'].map((name) => labelled(configMap(name), { use: 'limits' }));
  expect(await diff([...policy, one], [...policy, other])).toEqual([]);
  expect(await diff([...policy, one], [...policy, configMap('other')])).toEqual([
    expect.stringMatching(/^removed-but-used/),
  ]);
});

test('what makes a kind of the same name in another group meets no reference', async () => {
  const objects = [certificate('user', 'edge'), at(105, widget('w'))];
  expect(await check(objects, widgetMakes('cert-manager.io/Issuer'))).toContain('needs-later-object');
  expect(await check(objects, widgetMakes('other.example.com/Issuer'))).not.toContain('needs-later-object');
});

test("an Application waits for its repository's Secret, however the two spell the URL", () => {
  const credentials = {
    ...labelled(secret('repo'), { 'argocd.argoproj.io/secret-type': 'repository' }),
    stringData: { url: 'ssh://git@git.example.com/team/p.git' },
  };
  const user = application('shop', { source: { repoURL: 'git@git.example.com:team/p.git', path: '.' } });
  expect(planned([at(3, credentials), user]).wave('Application/shop')).toBeGreaterThanOrEqual(3);
});

test('a chart for another cluster takes no class from a Traefik, though that depends on it', () => {
  const synthesise = (cluster: string) => () => {
    const app = Testing.app();
    const [first, second] = [new WaveChart(app, 'a', { cluster }), new WaveChart(app, 'b', { cluster: 'west' })];
    add(first, ingressClass('nginx', 'k8s.io/ingress-nginx'));
    new Traefik(second, 'traefik', { classAliases: ['nginx'] });
    second.addDependency(first);
    app.synth();
  };
  expect(synthesise('west')).toThrow('class-taken');
  expect(synthesise('east')).not.toThrow();
});

test('a release that turns a ServiceMonitor on waits for whatever is said to provide that kind', () => {
  const automated = { syncPolicy: { automated: {} } };
  const helm = { valuesObject: { serviceMonitor: { enabled: true } } };
  const shop = application('shop', {
    ...automated,
    source: { repoURL: 'https://charts.example.com', chart: 'shop', helm },
  });
  const provider = annotated(application('metrics', automated), { 'cdk8s-waves/provides': 'monitoring.coreos.com/*' });
  const { wave } = planned([shop, provider]);
  expect(wave('Application/shop')).toBeGreaterThan(wave('Application/metrics'));
});

test('a chart that lacks a wave file was not read whole, so what it lacks is not called missing', async () => {
  const outdir = scratch();
  const app = new WaveApp({ outdir });
  const chart = new WaveChart(app, 'shop', { namespace: 'ns' });
  new Traefik(chart, 'traefik');
  add(chart, at(50, object('traefik.io/v1alpha1', 'Middleware', 'gzip', { spec: { compress: {} } })));
  add(
    chart,
    annotated(ingress('web', { ingressClassName: 'traefik' }), {
      'traefik.ingress.kubernetes.io/router.middlewares': 'ns-gzip@kubernetescrd',
    }),
  );
  app.synth();
  const some = readdirSync(outdir).filter((name) => !name.includes('wave-50'));
  expect(some).toHaveLength(readdirSync(outdir).length - 1);
  expect((await command(['check', ...some.map((name) => join(outdir, name))])).stdout).not.toContain(
    'unknown-middleware',
  );
});
