import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { bundles, deployment, namespace } from './apply/objects';
import { scratch } from '../support/charts';
import { command } from '../support/cli';
import { annotated, configMap, crd, job } from '../checks/objects';
import { widget, WIDGET_CRD } from '../checks/schema-cases';
import { fileOf, yamlOf } from '../checks/support';

const check = (objects: object[], ...options: string[]) =>
  command(['check', '-', ...options], { input: yamlOf(objects) });
const BAD_LABEL = configMap({ namespace: 'shop', labels: { a: 1 } });
const vanishing = (name: string, annotations?: object) =>
  job({ name, namespace: 'shop', annotations }, { ttlSecondsAfterFinished: 0 });

describe('exit status', () => {
  test('is 0 for good input, with a summary', async () => {
    expect(await check([configMap()], '--strict')).toEqual({
      status: 0,
      stdout: '1 object checked: 0 errors, 0 warnings\n',
      stderr: '',
    });
  });

  test('is 1 for a warning only with --strict', async () => {
    expect([(await check([vanishing('a')])).status, (await check([vanishing('a')], '--strict')).status]).toEqual([
      0, 1,
    ]);
  });

  test('is 1 for an empty input whatever is waived, and the waiver is not called unused', async () => {
    expect(await command(['check', scratch(), '--waive', 'no-objects'])).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('no-objects'),
      stderr: '',
    });
  });

  test('is 1 when there is nothing to check', async () => {
    expect(await command(['check', scratch()])).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('no-objects'),
    });
    expect(await command(['check', join(scratch(), 'missing')])).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('missing'),
      stderr: '',
    });
  });

  test.each([
    [[]],
    [['-', '--format', 'xml']],
    [['-', '--waive', 'Job/a']],
    [['-', '--waive', 'duplicate-object']],
    [['-', '--fix']],
  ])('is 2 for %j', async (args) => {
    expect(await command(['check', ...args], { input: '' })).toMatchObject({ status: 2, stdout: '' });
  });

  test('is explained by --help, with examples', async () => {
    expect(await command(['check', '--help'])).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/Examples:\n {2}cdk8s-waves check \.[^]*Exit status/),
    });
  });
});

describe('output', () => {
  test('text has every finding in file order, with file and line, and no colour in a pipe', async () => {
    const file = fileOf([vanishing('a'), BAD_LABEL, BAD_LABEL]);
    const { status, stdout } = await command(['check', file], { env: { FORCE_COLOR: '1' } });
    expect(status).toBe(1);
    expect(stdout.split('\n')).toEqual([
      expect.stringMatching(/^warning \[.*:2\] vanishing-job: Job\/shop\/a /),
      `error [${file}:4] invalid-label: metadata.labels["a"] of ConfigMap/shop/a is 1, which is not a string. fix: put it in quotes`,
      `error [${file}:6] duplicate-object: ConfigMap/shop/a is defined twice, at ${file}:4 and at ${file}:6. fix: remove or rename one of them`,
      '3 objects checked: 2 errors, 1 warning',
      '',
    ]);
  });

  test('text keeps control characters in names away from the terminal', async () => {
    const { stdout } = await check([configMap({ name: 'a\u001b[2J' })]);
    expect(stdout).toContain('ConfigMap/a\\u001b[2J');
    expect(stdout).not.toContain('\u001b');
  });

  test('JSON names the object, and the files that were skipped', async () => {
    const file = fileOf([BAD_LABEL]);
    const values = join(dirname(file), 'values.yaml');
    writeFileSync(values, 'replicas: 2\n');
    expect(JSON.parse((await command(['check', dirname(file), '--format', 'json'])).stdout)).toEqual({
      passed: false,
      objects: 1,
      waived: 0,
      skipped: [{ file: values, reason: expect.any(String) }],
      findings: [
        {
          id: 'invalid-label',
          severity: 'error',
          file,
          line: 2,
          cause: expect.any(String),
          fix: 'put it in quotes',
          object: { apiVersion: 'v1', kind: 'ConfigMap', namespace: 'shop', name: 'a' },
        },
      ],
    });
  });

  test('broken YAML is reported in the chosen format', async () => {
    const { status, stdout } = await command(['check', '-', '--format', 'json'], { input: 'kind: A\nkind: B\n' });
    expect([status, JSON.parse(stdout).findings]).toEqual([
      1,
      [expect.objectContaining({ severity: 'error', line: 2 })],
    ]);
  });

  test('GitHub annotations are escaped, and their paths start at the repository', async () => {
    const workspace = scratch();
    mkdirSync(join(workspace, 'deploy'));
    writeFileSync(
      join(workspace, 'deploy', 'a,b:c%.yaml'),
      yamlOf([configMap({ name: '100%\n::error::forged' }), vanishing('a')]),
    );
    const { status, stdout } = await command(['check', join(workspace, 'deploy'), '--format', 'github'], {
      env: { GITHUB_WORKSPACE: workspace },
    });
    expect(status).toBe(1);
    expect(stdout.split('\n')).toEqual([
      expect.stringMatching(
        /^::error file=deploy\/a%2Cb%3Ac%25\.yaml,line=2,title=invalid-name::.*100%25%0A::error::forged.*%0Afix: use /,
      ),
      expect.stringMatching(/^::warning file=.*,line=4,title=vanishing-job::/),
      '2 objects checked: 1 error, 1 warning',
      '',
    ]);
  });

  test('a GitHub annotation for standard input has no file', async () => {
    expect((await check([BAD_LABEL], '--format', 'github')).stdout).toMatch(/^::error title=invalid-label::/);
  });
});

describe('waivers', () => {
  const left = async (objects: object[], ...options: string[]) =>
    JSON.parse((await check(objects, '--format', 'json', ...options)).stdout).findings.map(({ object }) => object.name);

  test('an annotation waives one id on its object, if it gives a reason', async () => {
    const jobs = [
      vanishing('a', { 'waive.cdk8s-waves/vanishing-job': 'it is idempotent' }),
      vanishing('b', { 'waive.cdk8s-waves/vanishing-job': '' }),
    ];
    expect(await left([...jobs, vanishing('c', { 'waive.cdk8s-waves/invalid-name': 'another id' })])).toEqual([
      'b',
      'c',
    ]);
  });

  test('a flag waives an id on the objects that it names, or on all', async () => {
    const jobs = ['a', 'b', 'c'].map((name) => vanishing(name));
    expect(await left(jobs, '--waive', 'vanishing-job:Job/a', '--waive', 'vanishing-job:Job/shop/c')).toEqual(['b']);
    expect(await check(jobs, '--strict', '--waive', 'vanishing-job')).toEqual({
      status: 0,
      stdout: expect.stringContaining('3 waived'),
      stderr: '',
    });
  });

  test('a flag that waives nothing is pointed out', async () => {
    expect(await check([configMap()], '--waive', 'vanishing-job')).toMatchObject({
      status: 0,
      stderr: 'note: --waive vanishing-job matches no finding\n',
    });
  });

  test('a flag with an id that no finding has is a warning', async () => {
    expect(await check([configMap()], '--waive', 'vanishing-jbo')).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/^warning .* unknown-waiver: .*"vanishing-jbo".* fix: write vanishing-job\n/),
    });
  });

  test('invalid-name can be waived, as it must be for a Service that only a newer cluster accepts', async () => {
    const service = { apiVersion: 'v1', kind: 'Service', metadata: { name: '1st' }, spec: { ports: [{ port: 80 }] } };
    expect([await left([service]), await left([service], '--waive', 'invalid-name')]).toEqual([['1st'], []]);
  });
});

describe('what the input cannot show', () => {
  test('--crds brings schemas, and nothing else in its files is checked', async () => {
    const options = ['--crds', fileOf([WIDGET_CRD, BAD_LABEL]), '--crds', fileOf([crd('Other', { type: 'object' })])];
    expect((await check([widget({ size: 1 })], ...options)).status).toBe(0);
    expect(await check([widget({ szie: 1 })], ...options)).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('did you mean size?'),
    });
  });

  test('--crds wins over a compact CRD in the input', async () => {
    const compact = crd('Widget', { type: 'object', 'x-kubernetes-preserve-unknown-fields': true });
    compact.metadata.labels = { 'cdk8s-waves/compact-crd': 'true' };
    const input = [compact, widget({ szie: 1 })];
    expect([(await check(input)).status, (await check(input, '--crds', fileOf([WIDGET_CRD]))).status]).toEqual([0, 1]);
  });

  test('--crds with no CRD in it fails', async () => {
    expect(await check([configMap()], '--crds', fileOf([configMap()]))).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('no CustomResourceDefinition'),
    });
  });

  test('--server-side lets a large object pass, unless it opts out', async () => {
    const data = { a: 'a'.repeat(300_000) };
    const optingOut = { ...annotated({ 'argocd.argoproj.io/sync-options': 'ServerSideApply=false' }), data };
    expect([
      (await check([configMap({}, { data })], '--server-side')).status,
      (await check([optingOut], '--server-side')).status,
    ]).toEqual([0, 1]);
  });
});

describe('two output folders that each have a chart of one name', () => {
  const shop = (wave: number, ...objects: object[]) => ({ chart: 'shop', wave, objects });
  const idsIn = async (...folders: string[]) =>
    JSON.parse((await command(['check', ...folders, '--format=json'])).stdout).findings.map(({ id }: any) => id);

  test('may repeat objects', async () => {
    const folders = [0, 1].map(() => bundles(shop(0, namespace('s')), shop(1, deployment('s/web'))));

    expect(await idsIn(...folders)).toEqual([]);
  });

  test("do not make up for each other's lost file", async () => {
    const folders = ['a', 'b'].map((name) => bundles(shop(0, namespace(name)), shop(1, deployment(`${name}/web`))));
    rmSync(join(folders[1], 'shop.1001.wave-1.k8s.yaml'));

    expect(await idsIn(...folders)).toEqual(['absent-wave']);
  });

  test('each follow the charts of their own folder', async () => {
    const synced = (first: object, second: object) =>
      bundles(
        { chart: 'base', wave: 0, argoCd: true, objects: [first] },
        { ...shop(0, second), argoCd: true, after: ['base'] },
      );
    const [sound, reversed] = [synced(WIDGET_CRD, widget({ size: 1 })), synced(widget({ size: 1 }), WIDGET_CRD)];

    expect(await idsIn(reversed)).toContain('needed-by-earlier-chart');
    expect(await idsIn(sound, reversed)).toEqual(await idsIn(reversed));
  });
});
