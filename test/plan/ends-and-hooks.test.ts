import { Testing } from 'cdk8s';
import {
  acmeIssuer,
  annotated,
  at,
  autoscaler,
  certificate,
  chartOf,
  claim,
  clusterObject,
  configMap,
  deployment,
  ingress,
  job,
  labelled,
  mountsClaim,
  mountsSecret,
  namespace,
  object,
  planned,
  readsConfig,
  service,
  widget,
  widgetCrd,
} from '../support/objects';
import { failureOf } from '../support/charts';

const HOOK = 'argocd.argoproj.io/hook';
const OPTIONS = 'argocd.argoproj.io/sync-options';
const helmHook = (body: any, types: string, weight = '0') =>
  annotated(body, { 'helm.sh/hook': types, 'helm.sh/hook-weight': weight });

describe('the two ends', () => {
  test('Namespaces, CRDs and classes have the first wave to themselves, wherever they were written', () => {
    const plan = planned([
      configMap('a'),
      widgetCrd(),
      namespace('ns'),
      clusterObject('scheduling.k8s.io/v1', 'PriorityClass', 'high'),
    ]);
    expect(plan.labels.map(plan.wave)).toEqual([-100, -100, -100, 0]);
  });

  test('slow objects share the last wave', () => {
    const slow = [
      ingress('a'),
      service('lb', { type: 'LoadBalancer' }),
      autoscaler('a'),
      claim('unused'),
      certificate('a', 'le'),
    ];
    const plan = planned([...slow, deployment('a'), acmeIssuer('le')]);
    expect(slow.map(({ kind, metadata }) => plan.wave(`${kind}/${metadata.name}`))).toEqual([100, 100, 100, 100, 100]);
    expect(plan.reason('Service/lb')).toBe('comes last: it waits for a load balancer, and nothing waits for it');
    expect(plan.warnings).toEqual([]);
  });

  test('a claim that only a CronJob mounts is a claim with no pod', () => {
    const cron = object('batch/v1', 'CronJob', 'backup', {
      spec: { schedule: '@daily', jobTemplate: { spec: job('backup', mountsClaim('data')).spec } },
    });
    const plan = planned([claim('data'), cron]);
    expect(plan.labels.map(plan.wave)).toEqual([100, 100]);
  });

  test('they move outward when a pin passes them', () => {
    const plan = planned([namespace('other'), ingress('a'), at(-300, configMap('early')), at(300, configMap('late'))]);
    expect([plan.wave('Namespace/other'), plan.wave('Ingress/a')]).toEqual([-301, 301]);
  });

  test('a workload that mounts an ACME certificate joins it, unless something waits for the workload', () => {
    const objects = [acmeIssuer('le'), certificate('tls', 'le'), deployment('a', mountsSecret('tls'))];
    expect(planned(objects).wave('Deployment/a')).toBe(100);
    expect(planned(objects).reason('Deployment/a')).toContain('cannot come before Certificate/ns/tls');

    const awaited = planned([
      ...objects.slice(0, 2),
      annotated(objects[2], { 'cdk8s-waves/provides': 'example.com/*' }),
      widget('a'),
    ]);
    expect(['Certificate/tls', 'Deployment/a', 'Widget/a'].map(awaited.wave)).toEqual([1, 1, 2]);
    expect(awaited.warnings).toEqual(['slow-object-gates']);
  });
});

describe('hooks', () => {
  test('Helm hooks become Sync hooks around their own release, in weight order', () => {
    const release = (body: any) => labelled(body, { 'app.kubernetes.io/instance': 'shop' });
    const chart = chartOf([
      release(helmHook(job('seed'), 'pre-install', '10')),
      release(helmHook(job('migrate'), 'pre-install,pre-upgrade', '-2')),
      release(deployment('shop')),
      release(helmHook(job('notify'), 'post-install')),
      labelled(deployment('other'), { 'app.kubernetes.io/instance': 'other' }),
    ]);
    const plan = planned(chart);
    expect(plan.inSequence('Job/migrate', 'Job/seed', 'Deployment/shop')).toBe(true);
    expect(['Deployment/shop', 'Job/notify', 'Deployment/other'].map(plan.wave)).toEqual([100, 100, 100]);
    expect(plan.manifest('Job/seed').metadata.annotations[HOOK]).toBe('Sync');
  });

  test('a Job that deletes itself at once becomes a Sync hook', () => {
    const plan = planned([
      job('gone', {}, { ttlSecondsAfterFinished: 0 }),
      job('kept', {}, { ttlSecondsAfterFinished: 600 }),
    ]);
    expect(['Job/gone', 'Job/kept'].map((label) => plan.manifest(label).metadata.annotations[HOOK])).toEqual([
      'Sync',
      undefined,
    ]);
  });

  test('hooks written for Argo CD keep their phase, and their files sort around the rest', () => {
    const plan = planned([
      annotated(job('post'), { [HOOK]: 'PostSync' }),
      ingress('a'),
      at(-70, configMap('a')),
      annotated(job('pre'), { [HOOK]: 'PreSync' }),
      namespace('ns'),
    ]);
    expect(plan.inSequence('Namespace/ns', 'Job/pre', 'ConfigMap/a', 'Ingress/a', 'Job/post')).toBe(true);
    expect(plan.manifest('Job/pre').metadata.annotations[HOOK]).toBe('PreSync');
    expect(plan.warnings).toEqual(['slow-object-gates']);
  });

  test("a pin that puts a hook's file on the wrong side gets a warning", () => {
    const hooks = [
      at(1, annotated(job('pre'), { [HOOK]: 'PreSync' })),
      at(-1, annotated(job('post'), { [HOOK]: 'PostSync' })),
    ];
    expect(planned([...hooks, configMap('a')]).warnings).toEqual(['hook-out-of-file-order', 'hook-out-of-file-order']);
  });

  test('a PreSync hook that needs an ordinary object is refused', () => {
    const chart = chartOf([annotated(job('pre', readsConfig('a')), { [HOOK]: 'PreSync' }), configMap('a')]);
    expect(failureOf(() => chart.plan())).toMatch(/\[test\/Job-pre\] needs-later-object: .*no wave number helps/);
  });

  describe.each([
    ['helm.sh/hook', 'pre-delete'],
    ['helm.sh/hook', 'test'],
    ['helm.sh/hook', 'post-rollback'],
    [HOOK, 'SyncFail'],
    [HOOK, 'Skip'],
    [HOOK, 'PostDelete'],
  ])('%s: %s', (key, type) => {
    const objects = [annotated(job('uninstall'), { [key]: type }), deployment('a')];

    test('is in no wave', () => {
      expect(planned(objects)).toMatchObject({ labels: ['Deployment/a'], warnings: [] });
    });

    test('stays when only Argo CD applies the bundles', () => {
      const hook = Testing.synth(chartOf(objects, { argoCdOnly: true })).find(({ kind }) => kind === 'Job');
      expect(hook.metadata.annotations[key]).toBe(type);
    });
  });
});

describe('sync options', () => {
  test('an object too large for client-side apply gets ServerSideApply, beside the options that it has', () => {
    const plan = planned([
      annotated(configMap('big', { a: 'x'.repeat(270_000) }), { [OPTIONS]: 'Prune=false' }),
      configMap('small'),
    ]);
    expect(plan.manifest('ConfigMap/big').metadata.annotations[OPTIONS]).toBe('Prune=false,ServerSideApply=true');
    expect(plan.manifest('ConfigMap/small').metadata.annotations[OPTIONS]).toBeUndefined();
  });

  test('a resource skips the dry run only when its CRD comes from elsewhere', () => {
    expect(planned([widget('a')]).manifest('Widget/a').metadata.annotations[OPTIONS]).toContain(
      'SkipDryRunOnMissingResource=true',
    );
    expect(planned([widget('a'), widgetCrd()]).manifest('Widget/a').metadata.annotations[OPTIONS]).not.toContain(
      'Skip',
    );
  });
});

test("the chart's namespace is taken off cluster-scoped objects, whose scope may come from a CRD", () => {
  const bare = (body: any) => ({ ...body, metadata: { name: body.metadata.name } });
  const manifests = Testing.synth(
    chartOf([widgetCrd({ scope: 'Cluster' }), bare(widget('a')), bare(configMap('a'))], { namespace: 'shop' }),
  );
  expect(Object.fromEntries(manifests.map(({ kind, metadata }) => [kind, metadata.namespace]))).toEqual({
    CustomResourceDefinition: undefined,
    Widget: undefined,
    ConfigMap: 'shop',
  });
});
