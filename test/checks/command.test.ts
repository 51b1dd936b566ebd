import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { scratch } from '../support/charts';
import { cli } from '../support/cli';
import { annotated, configMap, crd, job } from './objects';
import { widget, WIDGET_CRD } from './schema-cases';
import { fileOf, yamlOf } from './support';

const check = (objects: object[], ...options: string[]) => cli(['check', '-', ...options], { input: yamlOf(objects) });
const BAD_LABEL = configMap({ namespace: 'shop', labels: { a: 1 } });
const vanishing = (name: string, annotations?: object) =>
  job({ name, namespace: 'shop', annotations }, { ttlSecondsAfterFinished: 0 });

describe('exit status', () => {
  test('is 0 for good input, with a summary', () => {
    expect(check([configMap()], '--strict')).toEqual({
      status: 0,
      stdout: '1 object checked: 0 errors, 0 warnings\n',
      stderr: '',
    });
  });

  test('is 1 for a warning only with --strict', () => {
    expect([check([vanishing('a')]).status, check([vanishing('a')], '--strict').status]).toEqual([0, 1]);
  });

  test('is 1 when there is nothing to check', () => {
    expect(cli(['check', scratch()])).toMatchObject({ status: 1, stdout: expect.stringContaining('no-objects') });
    expect(cli(['check', join(scratch(), 'missing')])).toMatchObject({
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
  ])('is 2 for %j', (args) => {
    expect(cli(['check', ...args], { input: '' })).toMatchObject({ status: 2, stdout: '' });
  });

  test('is explained by --help, with examples', () => {
    expect(cli(['check', '--help'])).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/Examples:\n {2}cdk8s-waves check dist[^]*Exit status/),
    });
  });
});

describe('output', () => {
  test('text has every finding in file order, with file and line, and no colour in a pipe', () => {
    const file = fileOf([vanishing('a'), BAD_LABEL, BAD_LABEL]);
    const { status, stdout } = cli(['check', file], { env: { FORCE_COLOR: '1' } });
    expect(status).toBe(1);
    expect(stdout.split('\n')).toEqual([
      expect.stringMatching(/^warning \[.*:2\] vanishing-job: Job\/shop\/a /),
      `error [${file}:4] invalid-label: metadata.labels["a"] of ConfigMap/shop/a is 1, which is not a string. fix: put it in quotes`,
      `error [${file}:6] duplicate-object: ConfigMap/shop/a is defined twice, at ${file}:4 and at ${file}:6. fix: remove or rename one of them`,
      '3 objects checked: 2 errors, 1 warning',
      '',
    ]);
  });

  test('text keeps control characters in names away from the terminal', () => {
    const { stdout } = check([configMap({ name: 'a\u001b[2J' })]);
    expect(stdout).toContain('ConfigMap/a\\u001b[2J');
    expect(stdout).not.toContain('\u001b');
  });

  test('JSON names the object, and the files that were skipped', () => {
    const file = fileOf([BAD_LABEL]);
    const values = join(dirname(file), 'values.yaml');
    writeFileSync(values, 'replicas: 2\n');
    expect(JSON.parse(cli(['check', dirname(file), '--format', 'json']).stdout)).toEqual({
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

  test('broken YAML is reported in the chosen format', () => {
    const { status, stdout } = cli(['check', '-', '--format', 'json'], { input: 'kind: A\nkind: B\n' });
    expect([status, JSON.parse(stdout).findings]).toEqual([
      1,
      [expect.objectContaining({ severity: 'error', line: 2 })],
    ]);
  });

  test('GitHub annotations are escaped, and their paths start at the repository', () => {
    const workspace = scratch();
    mkdirSync(join(workspace, 'deploy'));
    writeFileSync(
      join(workspace, 'deploy', 'a,b:c%.yaml'),
      yamlOf([configMap({ name: '100%\n::error::forged' }), vanishing('a')]),
    );
    const { status, stdout } = cli(['check', '.', '--format', 'github'], {
      cwd: join(workspace, 'deploy'),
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

  test('a GitHub annotation for standard input has no file', () => {
    expect(check([BAD_LABEL], '--format', 'github').stdout).toMatch(/^::error title=invalid-label::/);
  });
});

describe('waivers', () => {
  const left = (objects: object[], ...options: string[]) =>
    JSON.parse(check(objects, '--format', 'json', ...options).stdout).findings.map(({ object }) => object.name);

  test('an annotation waives one id on its object, if it gives a reason', () => {
    const jobs = [
      vanishing('a', { 'waive.cdk8s-waves/vanishing-job': 'it is idempotent' }),
      vanishing('b', { 'waive.cdk8s-waves/vanishing-job': '' }),
    ];
    expect(left([...jobs, vanishing('c', { 'waive.cdk8s-waves/invalid-name': 'another id' })])).toEqual(['b', 'c']);
  });

  test('a flag waives an id on the objects that it names, or on all', () => {
    const jobs = ['a', 'b', 'c'].map((name) => vanishing(name));
    expect(left(jobs, '--waive', 'vanishing-job:Job/a', '--waive', 'vanishing-job:Job/shop/c')).toEqual(['b']);
    expect(check(jobs, '--strict', '--waive', 'vanishing-job')).toEqual({
      status: 0,
      stdout: expect.stringContaining('3 waived'),
      stderr: '',
    });
  });

  test('a flag that waives nothing is pointed out', () => {
    expect(check([configMap()], '--waive', 'vanishing-jbo')).toMatchObject({
      status: 0,
      stderr: 'note: --waive vanishing-jbo matches no finding\n',
    });
  });
});

describe('what the input cannot show', () => {
  test('--crds brings schemas, and nothing else in its files is checked', () => {
    const options = ['--crds', fileOf([WIDGET_CRD, BAD_LABEL]), '--crds', fileOf([crd('Other', { type: 'object' })])];
    expect(check([widget({ size: 1 })], ...options).status).toBe(0);
    expect(check([widget({ szie: 1 })], ...options)).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('did you mean size?'),
    });
  });

  test('--crds wins over a compact CRD in the input', () => {
    const compact = crd('Widget', { type: 'object', 'x-kubernetes-preserve-unknown-fields': true });
    compact.metadata.labels = { 'cdk8s-waves/compact-crd': 'true' };
    const input = [compact, widget({ szie: 1 })];
    expect([check(input).status, check(input, '--crds', fileOf([WIDGET_CRD])).status]).toEqual([0, 1]);
  });

  test('--crds with no CRD in it fails', () => {
    expect(check([configMap()], '--crds', fileOf([configMap()]))).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('no CustomResourceDefinition'),
    });
  });

  test('--server-side lets a large object pass, unless it opts out', () => {
    const data = { a: 'a'.repeat(300_000) };
    const optingOut = { ...annotated({ 'argocd.argoproj.io/sync-options': 'ServerSideApply=false' }), data };
    expect([
      check([configMap({}, { data })], '--server-side').status,
      check([optingOut], '--server-side').status,
    ]).toEqual([0, 1]);
  });
});
