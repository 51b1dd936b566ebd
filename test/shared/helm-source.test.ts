import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { App, Testing } from 'cdk8s';
import { HelmChartOptions, Manifests, ManifestSource, WaveChart } from 'cdk8s-waves';
import { filesIn, filesOfNoApp, folderWith } from '../input/files/support';
import { failureOf, scratch } from '../support/charts';
import { cli } from '../support/cli';

const CHART = join(__dirname, '..', 'fixtures', 'helm-chart');

function render(options: Partial<HelmChartOptions>, namespace?: string) {
  const chart = new WaveChart(new App({ outdir: scratch() }), 'chart');
  const manifests = new Manifests(chart, 'helm', {
    source: ManifestSource.fromHelmChart({ chart: CHART, ...options }),
    namespace,
  });
  return { chart, manifests, widget: () => manifests.find('Widget', options.releaseName ?? 'helm-chart').toJson() };
}

test('CRDs and hooks are included, and the namespace reaches the release and its namespaced objects', () => {
  const { manifests, widget } = render({ releaseName: 'mine' }, 'shop');

  expect(manifests.apiObjects.map((object) => [object.name, object.toJson().metadata.namespace]).sort()).toEqual([
    ['mine', undefined],
    ['pre-delete', 'shop'],
    ['pre-install', 'shop'],
    ['widgets.example.com', undefined],
  ]);
  expect(widget().spec.releaseNamespace).toBe('shop');
});

test('values win over files, null removes a default, and text stays text', () => {
  const folder = folderWith({ 'a, "b" $(c).yaml': 'settings: {colour: blue, size: large}\n' });
  const settings = { shape: null, colour: 'no', mode: '0644', command: '$(id); `id`' };

  expect(
    render({ valuesFiles: [join(folder, readdirSync(folder)[0])], values: { settings } }).widget().spec.settings,
  ).toEqual({ colour: 'no', size: 'large', mode: '0644', command: '$(id); `id`' });
});

test('templates see the given Kubernetes version and APIs', () => {
  expect(render({ kubeVersion: '1.29.3', apiVersions: ['monitoring.example.com/v1'] }).widget().spec).toMatchObject({
    kubeVersion: 'v1.29.3',
    monitored: true,
  });
});

test("templates see the cluster's version, unless they are given another", () => {
  const seenBy = (options: Partial<HelmChartOptions>) => {
    const chart = new WaveChart(new App(), 'chart', { kubeVersion: '1.31.2' });
    const source = ManifestSource.fromHelmChart({ chart: CHART, ...options });
    return new Manifests(chart, 'helm', { source }).find('Widget', 'helm-chart').toJson().spec.kubeVersion;
  };
  expect([seenBy({}), seenBy({ kubeVersion: '1.29.3' })]).toEqual(['v1.31.2', 'v1.29.3']);

  const out = scratch();
  cli(['split', '--helm-chart', CHART, '--kube-version', '1.31.2', '--out', out]);
  expect(Object.values(filesIn(out)).join()).toContain('kubeVersion: v1.31.2');
});

test('an archive gives its release the name of the chart', () => {
  const folder = scratch();
  execFileSync('helm', ['package', CHART, '--destination', folder]);

  expect(render({ chart: join(folder, 'widgets-1.2.3.tgz') }).manifests.find('Widget', 'widgets').name).toBe('widgets');
});

test.each([
  [{ values: { settings: { colour: null } } }, 'a widget needs a colour'],
  [{ helmExecutable: 'no-such-helm' }, 'no-such-helm could not be started (ENOENT)'],
  [{ chart: join(CHART, 'missing') }, 'not found'],
  [{ releaseName: '--help' }, 'invalid release name'],
])('%j stops synthesis with the cause', (options, cause) => {
  expect(failureOf(() => Testing.synth(render(options).chart))).toContain(cause);
});

test('split renders a chart to the same bytes, with its uninstall hook set aside', () => {
  const values = join(folderWith({ 'values.yaml': 'settings: {colour: blue}\n' }), 'values.yaml');
  const app = App.of(render({ releaseName: 'mine', valuesFiles: [values] }, 'shop').chart);
  app.synth();
  const out = scratch();

  const { status } = cli([
    'split',
    '--helm-chart',
    CHART,
    '--helm-release',
    'mine',
    '--helm-values',
    values,
    '-n',
    'shop',
    '--name',
    'chart',
    '--out',
    out,
  ]);

  expect(status).toBe(0);
  expect(filesIn(out)).toEqual(filesOfNoApp(app.outdir));
  expect(
    Object.entries(filesIn(out))
      .filter(([, text]) => text.includes('name: pre-delete'))
      .map(([name]) => name),
  ).toEqual(['chart.hooks.yaml.skip']);
});

describe('a chart that asks what it is rendered for', () => {
  const job = (name: string, annotations: string) =>
    `apiVersion: batch/v1\nkind: Job\nmetadata:\n  name: ${name}\n  annotations: {${annotations}}\n` +
    'spec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: job}]}}}\n';
  const onUpgrade = (text: string, otherwise = '') =>
    `{{ if .Release.IsUpgrade }}${text}{{ else }}${otherwise}{{ end }}`;
  const chartWith = (template: string) =>
    folderWith({ 'Chart.yaml': 'apiVersion: v2\nname: shop\nversion: 1.0.0\n', 'templates/a.yaml': template });
  const hooksOf = (template: string) =>
    render({ chart: chartWith(template) }).manifests.apiObjects.map(
      (object) => object.toJson().metadata.annotations?.['helm.sh/hook'],
    );

  test.each([
    [
      'only exists',
      onUpgrade(job('a', 'helm.sh/hook: "pre-install,pre-upgrade"'), job('b', '')),
      [undefined, 'pre-upgrade'],
    ],
    ['is only a hook', job('a', ` ${onUpgrade('helm.sh/hook: pre-upgrade')} `), ['post-install,pre-upgrade']],
    [
      'has another type',
      job('a', `helm.sh/hook: ${onUpgrade('post-upgrade', 'pre-install')} `),
      ['pre-install,post-upgrade'],
    ],
    [
      'has another name',
      job(`a-${onUpgrade('up', 'in')}`, 'helm.sh/hook: "pre-install,pre-upgrade"'),
      ['pre-install,pre-upgrade'],
    ],
    [
      'does something else',
      onUpgrade(job('a', 'helm.sh/hook: pre-upgrade').replace('image: job', 'image: migrate'), job('a', '')),
      ['post-install', 'pre-upgrade'],
    ],
    ['cannot be rendered', onUpgrade('{{ fail "give the password" }}', job('a', '')), [undefined]],
  ])('keeps a Job that %s on an upgrade', (_, template, hooks) => {
    expect(hooksOf(template)).toEqual(hooks);
  });

  test('has no secret written that it makes up for an upgrade alone', () => {
    const secret =
      'apiVersion: v1\nkind: Secret\nmetadata: {name: a, annotations: {helm.sh/hook: pre-upgrade}}\n' +
      'stringData:\n  password: {{ randAlphaNum 20 | quote }}\n';
    const { chart } = render({ chart: chartWith(`${job('b', '')}---\n${onUpgrade(secret)}`) });
    expect(() => Testing.synth(chart)).toThrow('generated-secret');
  });

  test("is told of Kubernetes' own kinds, so that it falls back on no API that is gone", () => {
    const version =
      '{{ if .Capabilities.APIVersions.Has "policy/v1/PodDisruptionBudget" }}v1{{ else }}v1beta1{{ end }}';
    const template = `apiVersion: policy/${version}\nkind: PodDisruptionBudget\nmetadata: {name: a}\n`;
    expect(render({ chart: chartWith(template) }).manifests.apiObjects[0].apiVersion).toBe('policy/v1');
  });
});
