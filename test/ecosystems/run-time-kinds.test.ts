import {
  account,
  annotated,
  application,
  at,
  deployment,
  job,
  mountsSecret,
  planned,
  widget,
} from '../support/objects';
import {
  APPLICATION_HEALTH,
  argoCdSettings,
  childApp,
  CREATES_CRDS,
  custom,
  externalSecret,
  found,
  helmRelease,
  inNamespace,
  labelOf,
  monitor,
  runsAs,
  subscription,
  SYNC_OPTIONS,
} from './helpers';

const skipsDryRun = (body: any) => annotated(body, { [SYNC_OPTIONS]: 'SkipDryRunOnMissingResource=true' });

describe.each<[string, any, any, any[]?]>([
  ['a HelmRelease', helmRelease('kube-prometheus-stack'), monitor],
  [
    'a k3s HelmChart, by the URL of its archive',
    custom('helm.cattle.io/v1', 'HelmChart', 'x', { chart: 'https://example.com/kube-prometheus-stack-77.0.1.tgz' }),
    monitor,
  ],
  ['an Application', childApp('x', { chart: 'kube-prometheus-stack' }), monitor, [argoCdSettings]],
  ['an Application of a folder', childApp('x', { path: 'infra/kube-prometheus-stack/' }), monitor, [argoCdSettings]],
  [
    'an Application of an OCI image',
    childApp('x', { repoURL: 'oci://example.com/charts/kube-prometheus-stack', path: '.' }),
    monitor,
    [argoCdSettings],
  ],
  ['a Subscription that we do not know', subscription('gizmo'), widget('a')],
  ['a chart that is named like the kind', helmRelease('widget'), widget('a')],
  ['the chart of some operator', helmRelease('acme-operator'), widget('a')],
  [
    'a Crossplane provider',
    custom('pkg.crossplane.io/v1', 'Provider', 's3', { package: 'example.com/provider-aws-s3:v1' }),
    custom('s3.aws.upbound.io/v1beta1', 'Bucket', 'logs'),
  ],
  [
    'a composite definition',
    custom('apiextensions.crossplane.io/v1', 'CompositeResourceDefinition', 'x', {
      group: 'example.com',
      names: { kind: 'XWidget' },
      claimNames: { kind: 'Widget' },
    }),
    widget('a'),
  ],
  [
    'a kro definition',
    custom('kro.run/v1alpha1', 'ResourceGraphDefinition', 'x', { schema: { kind: 'Shop' } }),
    custom('kro.run/v1alpha1', 'Shop', 'a'),
  ],
  [
    'an operator that may create CRDs',
    deployment('op', runsAs('op')),
    widget('a'),
    account('op', 'example.com', ['widgets/status'], ['update'], [CREATES_CRDS]),
  ],
  [
    'a program that may create CRDs and watches the kind',
    deployment('op', runsAs('op')),
    widget('a'),
    account('op', 'example.com', ['widgets'], ['watch'], [CREATES_CRDS]),
  ],
  [
    'a well-known operator with rights on its whole group',
    deployment('crossplane', runsAs('op')),
    custom('apiextensions.crossplane.io/v1', 'Composition', 'a'),
    account('op', 'apiextensions.crossplane.io', ['*'], ['*'], [CREATES_CRDS]),
  ],
  [
    'a Job that may create CRDs',
    job('setup', runsAs('setup')),
    widget('a'),
    account('setup', '', ['pods'], ['get'], [CREATES_CRDS]),
  ],
  [
    'a chart that is called base',
    { ...helmRelease('base'), metadata: { name: 'istio-base', namespace: 'ns' } },
    custom('networking.istio.io/v1', 'VirtualService', 'web'),
  ],
])('a CRD that comes from %s', (_, provider, resource, others = []) => {
  test('puts its resources later, past the dry run, and tells apply that the kind will appear', () => {
    const plan = planned([resource, provider, ...others]);
    expect(plan.inSequence(labelOf(provider), labelOf(resource))).toBe(true);
    expect(plan.manifest(labelOf(resource)).metadata.annotations[SYNC_OPTIONS]).toContain('SkipDryRun');
    expect(plan.manifest(labelOf(provider)).metadata.annotations['cdk8s-waves/provides']).toContain(resource.kind);
  });

  test('is named by check, which is content once both faults are mended', async () => {
    expect(await found([provider, resource, ...others])).toEqual([
      'warning missing-skip-dry-run',
      'warning needs-later-object',
    ]);
    expect(await found([provider, at(1, skipsDryRun(resource)), ...others])).toEqual([]);
  });
});

describe('no wait without evidence', () => {
  const waits = (provider: any, resource: any) =>
    planned([provider, resource, argoCdSettings]).inSequence(labelOf(provider), labelOf(resource));

  test.each<[string, any, any]>([
    [
      'an Application that a person syncs',
      childApp('x', { chart: 'kube-prometheus-stack' }, { syncPolicy: {} }),
      monitor,
    ],
    [
      'an Application for another cluster',
      childApp('x', { chart: 'kube-prometheus-stack' }, { destination: { name: 'far' } }),
      monitor,
    ],
    ['a Subscription that a person approves', subscription('gizmo', { installPlanApproval: 'Manual' }), widget('a')],
    ['a suspended HelmRelease', helmRelease('kube-prometheus-stack', { suspend: true }), monitor],
    ['some operator, and a kind of a known project', subscription('gizmo'), monitor],
    ['a chart that is no operator', helmRelease('shop'), widget('a')],
    ['Argo CD managing itself', childApp('argo', { chart: 'argo-cd' }), application('shop')],
  ])('nothing waits for %s', (_, provider, resource) => expect(waits(provider, resource)).toBe(false));

  test('a resource of an unknown kind still never comes before what might install its CRD', () => {
    const plan = planned([helmRelease('shop'), widget('a')]);
    expect(plan.wave('Widget/a')).toBe(plan.wave('HelmRelease/shop'));
  });

  test('a broken secret store holds back no other application', () => {
    const store = custom('external-secrets.io/v1', 'SecretStore', 'vault', { provider: { fake: { data: [] } } });
    const plan = planned([store, externalSecret('key'), deployment('a', mountsSecret('key')), deployment('b')]);
    expect(plan.wave('SecretStore/vault')).toBe(plan.wave('Deployment/b'));
  });
});

test('a release that is waited for takes along storage and its Secrets, and leaves other releases for last', () => {
  const plan = planned([
    helmRelease('kube-prometheus-stack'),
    monitor,
    inNamespace('storage', helmRelease('longhorn')),
    externalSecret('grafana-admin'),
    helmRelease('shop'),
  ]);
  const gate = plan.wave('HelmRelease/kube-prometheus-stack');
  expect(plan.wave('HelmRelease/longhorn')).toBeLessThanOrEqual(gate);
  expect(plan.wave('ExternalSecret/grafana-admin')).toBeLessThanOrEqual(gate);
  expect(plan.wave('HelmRelease/shop')).toBeGreaterThan(gate);
});

test.each<[string, any]>([
  ['a map', childApp('argo', { chart: 'argo-cd', helm: { valuesObject: { configs: { cm: APPLICATION_HEALTH } } } })],
  [
    'text',
    childApp('argo', { chart: 'argo-cd', helm: { values: `cm:\n  ${Object.keys(APPLICATION_HEALTH)}: |\n    x` } }),
  ],
  ['a HelmRelease', helmRelease('argo-cd', { values: { configs: { cm: APPLICATION_HEALTH } } })],
  [
    'an ArgoCD',
    custom('argoproj.io/v1beta1', 'ArgoCD', 'x', {
      resourceHealthChecks: [{ group: 'argoproj.io', kind: 'Application' }],
    }),
  ],
])('the health check for Applications is found in %s', async (_, settings) => {
  const apps = [childApp('first', { path: 'a' }), at(1, childApp('second', { path: 'b' }))];
  expect(await found(apps)).toContain('warning application-not-awaited');
  expect(await found([...apps, settings])).not.toContain('warning application-not-awaited');
});
