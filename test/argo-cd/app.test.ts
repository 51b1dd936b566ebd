import { Chart, Duration, JsonPatch, Lazy, Testing } from 'cdk8s';
import { ArgoCdAppProps, ArgoCdIgnoredFields, ArgoCdPrunePropagation, ArgoCdSource } from 'cdk8s-waves';
import { load } from 'js-yaml';
import { failureOf, only } from '../support/charts';
import { addApp, AIRFLOW, application, GIT } from './support';

jest.spyOn(console, 'warn').mockImplementation();

const helm = (props: object) => ({ sources: [ArgoCdSource.helm({ ...AIRFLOW, ...props })] });
const directory = (props: object) => ({ sources: [ArgoCdSource.directory({ repoUrl: GIT, path: '.', ...props })] });

test('by default an Application is manual, local, keeps its objects, and has no field that Argo CD would strip', () => {
  expect(application()).toEqual({
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'Application',
    metadata: { name: 'shop', namespace: 'argocd' },
    spec: {
      project: 'default',
      source: { repoURL: GIT, targetRevision: 'HEAD', path: 'shop' },
      destination: { server: 'https://kubernetes.default.svc', namespace: 'shop' },
      syncPolicy: { syncOptions: ['CreateNamespace=true'] },
    },
  });
  expect(
    application({ ...directory({ recurse: false, include: [] }), syncOptions: { createNamespace: false } }).spec,
  ).toEqual({
    project: 'default',
    source: { repoURL: GIT, targetRevision: 'HEAD', path: '.' },
    destination: expect.anything(),
  });
  expect(application(helm({ values: {}, valuesFiles: [], skipCrds: false })).spec.source).not.toHaveProperty('helm');
});

test("the chart's namespace does not move an Application out of Argo CD's", () => {
  const chart = new Chart(Testing.app(), 'shop', { namespace: 'shop' });
  addApp(chart);
  expect(only(Testing.synth(chart), 'Application').metadata.namespace).toBe('argocd');
});

test('values files in Git get one reference per repository', () => {
  const from = (repoUrl: string, file: string) =>
    ArgoCdSource.helm({
      ...AIRFLOW,
      valuesFiles: ['own.yaml'],
      valuesFrom: { repoUrl, revision: 'main', files: [file] },
    });
  const { spec } = application({
    sources: [
      from(GIT, 'a.yaml'),
      from('git@git.example.com:other.git', 'b.yaml'),
      from(GIT.replace(/\.git$/, ''), 'c.yaml'),
    ],
  });

  expect(spec.source).toBeUndefined();
  expect(spec.sources.slice(0, 3).map((source: any) => source.helm.valueFiles)).toEqual([
    ['own.yaml', '$values/a.yaml'],
    ['own.yaml', '$values-2/b.yaml'],
    ['own.yaml', '$values/c.yaml'],
  ]);
  expect(spec.sources.slice(3)).toEqual([
    { repoURL: GIT, targetRevision: 'main', ref: 'values' },
    { repoURL: 'git@git.example.com:other.git', targetRevision: 'main', ref: 'values-2' },
  ]);
});

test('two charts may take their values from two revisions of one repository', () => {
  const sources = ['main', 'v1'].map((revision) =>
    ArgoCdSource.helm({ ...AIRFLOW, valuesFrom: { repoUrl: GIT, revision, files: ['a.yaml'] } }),
  );
  expect(application({ sources }).spec.sources).toMatchObject([
    { helm: { valueFiles: ['$values/a.yaml'] } },
    { helm: { valueFiles: ['$values-2/a.yaml'] } },
    { ref: 'values', targetRevision: 'main' },
    { ref: 'values-2', targetRevision: 'v1' },
  ]);
});

test("a values file may start with one of Argo CD's variables, which is not taken for a reference", () => {
  const valuesFrom = { repoUrl: GIT, files: ['${ARGOCD_APP_NAME}/values.yaml'] };
  const { spec } = application(helm({ valuesFiles: ['$ARGOCD_APP_NAME.yaml'], valuesFrom }));
  expect(spec.sources[0].helm.valueFiles).toEqual([
    './$ARGOCD_APP_NAME.yaml',
    '$values/${ARGOCD_APP_NAME}/values.yaml',
  ]);
});

test("the owner's name in a clone URL of Azure DevOps is no credential", () => {
  const repoUrl = 'https://contoso@dev.azure.com/contoso/platform/_git/shop';
  expect(application(directory({ repoUrl })).spec.source.repoURL).toBe(repoUrl);
});

test('inline values stay as given, and become text when they hold a null', () => {
  const values = { replicas: 0, on: false, empty: {}, tag: '1.10', answer: 'no' };
  expect(application(helm({ values })).spec.source.helm).toEqual({ valuesObject: values });

  const block = application(
    helm({ values: { ...values, probe: { http: Lazy.any({ produce: () => null }) }, list: [null] } }),
  ).spec.source.helm;
  expect(Object.keys(block)).toEqual(['values']);
  expect(load(block.values)).toEqual({ ...values, probe: { http: null }, list: [null] });
});

test.each<[string, ArgoCdSource, object]>([
  [
    'an OCI chart',
    ArgoCdSource.helm({ ...AIRFLOW, repoUrl: 'oci://localhost:5000/charts' }),
    { repoURL: 'localhost:5000/charts', chart: 'airflow' },
  ],
  [
    'a chart in Git',
    ArgoCdSource.helmFromGit({ repoUrl: GIT, path: 'charts/shop', valuesFiles: ['../prod.yaml'] }),
    { helm: { valueFiles: ['../prod.yaml'] } },
  ],
  [
    'Kustomize',
    ArgoCdSource.kustomize({ repoUrl: GIT, path: 'prod', images: ['a=b:1'] }),
    { path: 'prod', kustomize: { images: ['a=b:1'] } },
  ],
  [
    'several globs',
    directory({ include: ['a*', '{b,c}*'], exclude: ['x'] }).sources[0],
    { directory: { include: '{a*,{b,c}*}', exclude: 'x' } },
  ],
  [
    'a plugin',
    ArgoCdSource.plugin({ repoUrl: GIT, path: '.', name: 'cdk8s', env: { A: '1' } }),
    { plugin: { name: 'cdk8s', env: [{ name: 'A', value: '1' }] } },
  ],
])('%s', (_, source, expected) => {
  expect(application({ sources: [source] }).spec.source).toMatchObject(expected);
});

test('automatic sync, with a retry block that never silently means no retries', () => {
  expect(application({ autoSync: true }).spec.syncPolicy.automated).toEqual({});
  const { syncPolicy } = application({
    autoSync: true,
    prune: true,
    selfHeal: true,
    retry: { backoff: Duration.seconds(10), maxBackoff: Duration.minutes(5) },
  }).spec;
  expect(syncPolicy.automated).toEqual({ prune: true, selfHeal: true });
  expect(syncPolicy.retry).toEqual({ limit: 5, backoff: { duration: '10s', maxDuration: '300s' } });
  expect(application({ autoSync: true, retry: { limit: 0 } }).spec.syncPolicy.retry).toEqual({});
});

test('sync options, another cluster and cascading deletion', () => {
  const syncOptions = {
    createNamespace: false,
    serverSideApply: true,
    validate: false,
    pruneLast: false,
    prunePropagation: ArgoCdPrunePropagation.ORPHAN,
  };
  const { metadata, spec } = application({
    syncOptions,
    destinationCluster: 'edge',
    cascadeDelete: true,
    projectName: 'retail',
  });
  expect(spec.syncPolicy.syncOptions).toEqual([
    'ServerSideApply=true',
    'Validate=false',
    'PrunePropagationPolicy=orphan',
  ]);
  expect(spec.destination).toEqual({ name: 'edge', namespace: 'shop' });
  expect(spec.project).toBe('retail');
  expect(metadata.finalizers).toEqual(['resources-finalizer.argocd.argoproj.io']);
});

test('ignored fields are left alone by a sync too', () => {
  const { spec } = application({
    ignoreDifferences: [
      ArgoCdIgnoredFields.injectedCaBundles(),
      ArgoCdIgnoredFields.autoscaledReplicas('web'),
      ArgoCdIgnoredFields.rancherPublicEndpoints(),
    ],
  });
  expect(spec.syncPolicy.syncOptions).toContain('RespectIgnoreDifferences=true');
  expect(spec.ignoreDifferences).toEqual(
    expect.arrayContaining([
      {
        group: 'admissionregistration.k8s.io',
        kind: 'ValidatingWebhookConfiguration',
        jqPathExpressions: ['.webhooks[]?.clientConfig.caBundle'],
      },
      { group: 'apps', kind: 'Deployment', name: 'web', jsonPointers: ['/spec/replicas'] },
      {
        group: 'networking.k8s.io',
        kind: 'Ingress',
        jsonPointers: ['/metadata/annotations/field.cattle.io~1publicEndpoints'],
      },
    ]),
  );
});

test('a patch lands on fields that the construct does not know', () => {
  const chart = Testing.chart();
  addApp(chart).apiObject.addJsonPatch(
    JsonPatch.add('/spec/revisionHistoryLimit', 3),
    JsonPatch.replace('/spec/source/repoURL', 'https://git.example.com/b'),
  );
  expect(only(Testing.synth(chart), 'Application').spec).toMatchObject({
    revisionHistoryLimit: 3,
    source: { repoURL: 'https://git.example.com/b' },
  });
});

function refusal(props: object): string {
  const app = Testing.app();
  addApp(new Chart(app, 'apps'), props as Partial<ArgoCdAppProps>);
  return failureOf(() => app.synth());
}

const ignore = (props: object) => ({ ignoreDifferences: [ArgoCdIgnoredFields.custom({ kind: 'Service', ...props })] });

test.each<[string, object]>([
  ['missing-prop: sources', { sources: [] }],
  ['conflicting-props', { managedNamespaceMetadata: {}, syncOptions: { createNamespace: false } }],
  ['invalid-name: managedNamespaceMetadata.labels.a', { managedNamespaceMetadata: { labels: { a: 'b c' } } }],
  ['invalid-number: revisionHistoryLimit', { revisionHistoryLimit: -1 }],
  ['invalid-value: sources[0] is not made by ArgoCdSource', { sources: [AIRFLOW] }],
  ['missing-prop: destinationNamespace', { destinationNamespace: undefined }],
  ['missing-prop: sources[0].repoUrl', helm({ repoUrl: undefined })],
  ['missing-prop: sources[0].version', helm({ version: undefined })],
  ['missing-prop: sources[0].chart', helm({ chart: undefined })],
  ['missing-prop: sources[0].valuesFrom.files', helm({ valuesFrom: { repoUrl: GIT, files: [] } })],
  ['invalid-revision: sources[0].version is ""', helm({ version: '' })],
  ['invalid-value: sources[0].version is not a string', helm({ version: 1.1 })],
  ['invalid-url: sources[0].repoUrl', helm({ repoUrl: GIT })],
  ['invalid-url: sources[0].repoUrl', directory({ repoUrl: 'https://git.example.com:team/shop' })],
  ['invalid-url: sources[0].repoUrl has no scheme', directory({ repoUrl: 'git.example.com/team/shop' })],
  ['valuesFrom.repoUrl has no scheme', helm({ valuesFrom: { repoUrl: 'git.example.com/a', files: ['a.yaml'] } })],
  [
    'invalid-path: an entry of sources[0].valuesFiles',
    { sources: [ArgoCdSource.helmFromGit({ repoUrl: GIT, path: 'charts/shop', valuesFiles: ['/../a.yaml'] })] },
  ],
  ['invalid-value: sources[0].values', helm({ values: 'a: 1' })],
  ['invalid-path: sources[0].path is ""', directory({ path: '' })],
  ['invalid-path: sources[0].path is "/dist"', directory({ path: '/dist' })],
  ['invalid-path: sources[0].path is "a/../.."', directory({ path: 'a/../..' })],
  ['invalid-path: an entry of sources[0].valuesFiles', helm({ valuesFiles: ['$values/a.yaml'] })],
  ['invalid-path: an entry of sources[0].valuesFiles', helm({ valuesFiles: ['../a.yaml'] })],
  [
    'invalid-path: an entry of sources[0].valuesFrom.files',
    helm({ valuesFrom: { repoUrl: GIT, files: ['$values/a.yaml'] } }),
  ],
  ['invalid-glob', directory({ include: ['[a-z0-9].yaml'] })],
  ['invalid-glob', directory({ exclude: ['a.yaml,b.yaml'] })],
  [
    'conflicting-revisions',
    {
      sources: [
        ArgoCdSource.helmFromGit({
          repoUrl: GIT,
          path: 'c',
          revision: 'v1',
          valuesFrom: { repoUrl: GIT, files: ['a'] },
        }),
      ],
    },
  ],
  ['invalid-name: name is "Shop"', { name: 'Shop' }],
  ['53 characters', { ...helm({}), name: 'a'.repeat(54) }],
  ['invalid-name: sources[0].releaseName', helm({ releaseName: 'a'.repeat(54) })],
  [
    'conflicting-props: both destinationServer',
    { destinationServer: 'https://edge.example.com', destinationCluster: 'edge' },
  ],
  ['invalid-url: destinationServer', { destinationServer: 'in-cluster' }],
  ['invalid-project', { project: 'retail' }],
  ['needs-auto-sync: prune', { prune: true }],
  ['needs-auto-sync: selfHeal', { selfHeal: true }],
  ['invalid-number: retry.factor', { retry: { factor: 1.5 } }],
  ['invalid-number: retry.backoff', { retry: { backoff: Duration.millis(500) } }],
  ['invalid-value: retry.backoff is not a Duration', { retry: { backoff: '5s' } }],
  ['unknown-sync-option', { syncOptions: { serversideApply: true } }],
  ['unknown-sync-option', { syncOptions: ['CreateNamespace=true'] }],
  ['conflicting-props: syncOptions', { syncOptions: { replace: true, serverSideApply: true } }],
  ['selects no field', ignore({})],
  ['missing-prop: the kind', ignore({ kind: '', jsonPointers: ['/a'] })],
  ['use a JSON pointer', ignore({ jsonPointers: ['.spec.replicas'] })],
  ['use a group with no version', ignore({ group: 'apps/v1', jsonPointers: ['/a'] })],
])('synthesis stops with %s', (expected, props) => {
  const message = refusal(props);
  expect(message).toContain('[apps/shop]');
  expect(message).toContain(expected);
});

test.each([
  'https://me:hunter2@git.example.com/a',
  'https://hunter2@git.example.com/a',
  'https://me:hunter2/x@git.example.com/a',
  'https://me:hunter2@git.example.com/me/a',
  ' https://hunter2@git.example.com/a',
  'oci://hunter2@ghcr.io/a',
  'ssh://me:hunter2@git.example.com/a',
])('the credential in %s is refused and not printed', (repoUrl) => {
  for (const props of [
    directory({ repoUrl }),
    helm({ repoUrl }),
    helm({ valuesFrom: { repoUrl, files: ['a.yaml'] } }),
  ]) {
    expect(refusal(props)).toContain('credentials-in-url');
    expect(refusal(props)).not.toContain('hunter2');
  }
});
