import { execFileSync, spawn } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { App, Helm, Chart, JsonPatch } from 'cdk8s';
import { HelmChartOptions, Manifests, ManifestSource, WaveChart, Waves } from 'cdk8s-waves';
import { folderWith } from '../input/files/support';
import { contentsOf, failureOf, scratch } from '../support/charts';
import { cli } from '../support/cli';
import { sharedFile } from '../support/shared';

const CHART = 'apiVersion: v2\nname: wiki\nversion: 1.0.0\n';
const template = (kind: string, rest: string, name = 'login') =>
  `apiVersion: v1\nkind: ${kind}\nmetadata:\n  name: ${name}\n${rest}\n`;
const secret = (value: string) => template('Secret', `stringData:\n  entry: ${value}`);
const settings = (value: string, key = 'entry') => template('ConfigMap', `data:\n  ${key}: ${value}`);
const RANDOM = secret('{{ .Values.given | default (randAlphaNum 24) | quote }}');

const chartWith = (content: string) => folderWith({ 'Chart.yaml': CHART, 'templates/all.yaml': content });

function repositoryWith(files: Record<string, string>): string {
  const folder = folderWith(files);
  execFileSync('git', ['init', '--quiet', folder]);
  execFileSync('git', ['-C', folder, 'remote', 'add', 'origin', 'https://git.example.com/platform.git']);
  return folder;
}

function synthesise(source: ManifestSource, edit: (manifests: Manifests) => unknown = () => {}, Kind = WaveChart) {
  const app = new App({ outdir: scratch() });
  edit(new Manifests(new Kind(app, 'wiki'), 'wiki', { source }));
  app.synth();
  return Object.values(contentsOf(app.outdir)).join('');
}

const helm = (chart: string, options: Partial<HelmChartOptions> = {}) =>
  ManifestSource.fromHelmChart({ chart, ...options });

function split(...args: string[]) {
  const out = scratch();
  const { status, stderr } = cli(['split', ...args, '--out', out]);
  return { status, stderr, written: readdirSync(out).length > 0 };
}
const refusedFor = (text: string) => ({ status: 1, stderr: expect.stringContaining(text), written: false });

describe('a secret that a chart generates', () => {
  test.each([
    ['a password', RANDOM],
    ['a short one', secret('"{{ randAlpha 6 }}"')],
    ['a private key', secret('{{ genPrivateKey "ecdsa" | quote }}')],
    ['a salted hash', secret('{{ htpasswd "me" "fixed" | quote }}')],
    ['one in a ConfigMap, under any name', settings('"a{{ randAlphaNum 20 }}"')],
    ['one in a Secret with a random name', RANDOM.replace('login', 'login-{{ randAlpha 8 | lower }}')],
  ])('stops a synthesis: %s', (_, content) => {
    expect(failureOf(() => synthesise(helm(chartWith(content))))).toMatch(
      /generated-secret: .*(stringData|data)\.entry of \w+\/login.*existingSecret/,
    );
  });

  test('stops a chart that cdk8s writes itself too', () => {
    expect(failureOf(() => synthesise(helm(chartWith(RANDOM)), undefined, Chart as any))).toContain('generated-secret');
  });

  test.each([
    ['a random name', template('ConfigMap', '', 'test-{{ randAlpha 10 | lower }}')],
    ['an annotation that restarts pods', template('ConfigMap', '  annotations: {roll: "{{ uuidv4 }}"}')],
    ['the time', settings('{{ now | date "2006-01-02T15:04:05.000000000Z" | quote }}')],
    ['a Secret that is the same each time', secret('{{ sha256sum "fixed" | quote }}')],
  ])('is not %s', (_, content) => {
    expect(synthesise(helm(chartWith(content)))).toContain('kind: ');
  });

  test('is gone once the values give it, or a patch replaces it', () => {
    const chart = chartWith(RANDOM);
    const replace = (manifests: Manifests) =>
      manifests.find('Secret', 'login').addJsonPatch(JsonPatch.replace('/stringData/entry', 'mine'));

    expect(synthesise(helm(chart, { values: { given: 'mine' } }))).toContain('entry: mine');
    expect(synthesise(helm(chart), replace)).toContain('entry: mine');
  });

  test('is accepted by a waiver on its object, which accepts no other', () => {
    const waive = (manifests: Manifests) =>
      Waves.of(manifests.find('Secret', 'login')).waive('generated-secret', 'the cluster is thrown away');
    const two = chartWith(`${RANDOM}---\n${RANDOM.replace('login', 'other')}`);

    expect(synthesise(helm(chartWith(RANDOM)), waive)).toContain('entry: ');
    expect(failureOf(() => synthesise(helm(two), waive)).match(/Secret\/\w+/g)).toEqual(['Secret/other']);
  });

  test("cannot be ruled out under cdk8s's own Helm, so any Secret there needs a waiver", () => {
    const chart = new WaveChart(new App(), 'wiki');
    const rendered = new Helm(chart, 'wiki', { chart: chartWith(RANDOM) });
    expect(() => chart.plan()).toThrow('generated-secret');
    Waves.of(rendered).waive('generated-secret', 'the cluster is thrown away');
    expect(chart.plan().objects).toHaveLength(1);
  });

  test('is not feigned by values that come through a pipe, which can be read only once', () => {
    const pipe = join(scratch(), 'values');
    execFileSync('mkfifo', [pipe]);
    spawn('sh', ['-c', 'echo "given: piped" > "$0"', pipe]);

    expect(synthesise(helm(chartWith(RANDOM), { valuesFiles: [pipe] }))).toContain('entry: piped');
  });

  test('stops split, of a chart or of a repository, unless it is waived', () => {
    const chart = chartWith(RANDOM);

    expect(split('--helm-chart', chart)).toEqual(refusedFor('generated-secret'));
    expect(split('--helm-chart', chart, '--waive', 'generated-secret')).toEqual(
      refusedFor('generated-secret:Secret/login'),
    );
    expect(split(chart)).toEqual(refusedFor('generated-secret'));
    expect(split('--helm-chart', chart, '--waive', 'generated-secret:Secret/login')).toMatchObject({ written: true });
  });

  describe('in a repository', () => {
    const application = (more = '') => `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: wiki, namespace: argocd}
spec:
  project: default
  source: {repoURL: https://git.example.com/platform.git, path: wiki}
  destination: {name: in-cluster, namespace: default}
${more}`;
    const wiki = { 'wiki/Chart.yaml': CHART, 'wiki/templates/all.yaml': RANDOM };
    const idsIn = (folder: string): string[] =>
      JSON.parse(cli(['check', folder, '--format=json']).stdout).findings.map(({ id }: any) => id);

    test('fails check where an Application deploys it', () => {
      const [broken, sound] = ['broken', 'sound'].map((side) => {
        return folderWith(contentsOf(sharedFile('fault-cases', 'chart-random-password', side)));
      });

      expect([idsIn(broken), idsIn(sound)]).toEqual([['generated-secret'], []]);
      expect(cli(['check', broken]).status).toBe(1);
    });

    test('passes where Helm itself installs it, or Argo CD keeps the value that the cluster has', () => {
      const ignored = '  ignoreDifferences: [{kind: Secret, name: login, jsonPointers: [/data]}]\n';
      const kept = `${ignored}  syncPolicy: {syncOptions: [RespectIgnoreDifferences=true]}`;
      const encoded = { ...wiki, 'wiki/templates/all.yaml': RANDOM.replace('stringData', 'data') };
      const under = (more: string, chart = encoded) =>
        idsIn(repositoryWith({ ...chart, 'app.yaml': application(more) }));

      expect([idsIn(repositoryWith(wiki)), under(kept)]).toEqual([[], []]);
      expect([under(ignored), under(kept, wiki)]).toEqual([['generated-secret'], ['generated-secret']]);
    });
  });
});

describe('a secret from a file that Git ignores', () => {
  const VALUE = 'Tr0ub4dor';
  const chart = (content: string) => ({ 'wiki/Chart.yaml': CHART, 'wiki/templates/all.yaml': content });
  const ignoring = (files: Record<string, string>) => repositoryWith({ '.gitignore': 'private*\n', ...files });

  test('stops a synthesis that reads it as a manifest, until it is waived or tracked', () => {
    const folder = ignoring({ 'all/private.yaml': secret(VALUE), 'all/private-too.yaml': settings('plain') });
    const source = ManifestSource.fromPath(join(folder, 'all'));

    const message = failureOf(() => synthesise(source));
    expect(message.match(/ignored-secret: .*?, which Git ignores/g)).toEqual([expect.stringMatching(/private\.yaml/)]);
    expect(message).not.toContain(VALUE);
    expect(synthesise(source, (all) => Waves.of(all).waive('ignored-secret', 'never committed'))).toContain(VALUE);

    execFileSync('git', ['-C', folder, 'add', '--force', 'all/private.yaml']);
    expect(synthesise(source)).toContain(VALUE);
  });

  test.each([
    ['encoded in a Secret', 'given', template('Secret', 'data:\n  entry: {{ .Values.given | b64enc }}')],
    ['inside a longer value', 'given', secret('"app:{{ .Values.given }}@db"')],
    ['in a ConfigMap', 'password', settings('{{ .Values.password }}')],
  ])('stops a chart that has it from a values file, %s', (_, key, content) => {
    const values = `${key}: ${VALUE}`;
    const folder = ignoring({ ...chart(content), 'private.yaml.dec': values, 'public.yaml': values });
    const from = (name: string) => helm(join(folder, 'wiki'), { valuesFiles: [join(folder, name)] });

    expect(failureOf(() => synthesise(from('private.yaml.dec')))).toMatch(/ignored-secret: .*private\.yaml/);
    expect(synthesise(from('public.yaml'))).toContain('entry: ');
  });

  test('stops a chart that reads it among its own files', () => {
    const folder = ignoring({ ...chart(secret('{{ .Files.Get "private.key" | quote }}')), 'wiki/private.key': VALUE });

    expect(failureOf(() => synthesise(helm(join(folder, 'wiki'))))).toMatch(/ignored-secret: .*private\.key/);
  });

  test('is not an ordinary setting from there, nor the default of a chart that was downloaded', () => {
    const folder = ignoring({
      ...chart(settings('{{ .Values.colour }}')),
      'private.yaml': 'colour: green',
      'private/Chart.yaml': CHART,
      'private/values.yaml': 'given: changeme',
      'private/templates/all.yaml': RANDOM,
    });

    expect(synthesise(helm(join(folder, 'wiki'), { valuesFiles: [join(folder, 'private.yaml')] }))).toContain('green');
    expect(synthesise(helm(join(folder, 'private')))).toContain('changeme');
  });

  test('stops split, from a manifest, a values file or a generator', () => {
    const folder = ignoring({
      ...chart(RANDOM),
      'private.yaml': secret(VALUE),
      'private-values.yaml': `given: ${VALUE}`,
      'site/kustomization.yaml': 'secretGenerator: [{name: login, envs: [private.env]}]',
      'site/private.env': `ENTRY=${VALUE}\n`,
    });
    const at = (name: string) => join(folder, name);

    expect(split(at('private.yaml'))).toEqual(refusedFor('ignored-secret'));
    expect(split('--helm-chart', at('wiki'), '--helm-values', at('private-values.yaml'))).toEqual(
      refusedFor('ignored-secret'),
    );
    expect(split(at('site'))).toEqual(refusedFor('private.env, which Git ignores'));
    expect(split(at('private.yaml'), '--waive', 'ignored-secret:Secret/login')).toMatchObject({ written: true });
  });

  test.each<[string, Record<string, string>]>([
    [
      'a patch in base64',
      {
        'site/kustomization.yaml': 'resources: [login.yaml]\npatches: [{path: private.yaml}]',
        'site/login.yaml': template('Secret', 'data: {entry: eA==}'),
        'site/private.yaml': template('Secret', `data: {entry: ${Buffer.from(VALUE).toString('base64')}}`),
      },
    ],
    [
      "a base's literals",
      {
        'site/kustomization.yaml': 'resources: [../private]',
        'private/kustomization.yaml': `secretGenerator: [{name: login, literals: [entry=${VALUE}]}]`,
      },
    ],
  ])('stops split, from %s', (_, files) => {
    expect(split(join(ignoring(files), 'site'))).toEqual(refusedFor('ignored-secret'));
  });

  test('does not stop split from rewriting bundles where they lie', () => {
    const folder = ignoring({ 'public.yaml': secret(VALUE) });
    const out = join(folder, 'private');

    expect([join(folder, 'public.yaml'), out].map((input) => cli(['split', input, '-o', out]).status)).toEqual([0, 0]);
  });
});
