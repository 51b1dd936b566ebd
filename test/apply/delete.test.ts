import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratch } from '../support/charts';
import { runWithFakeKubectl as run } from './fake-cluster';
import { bundles, claim, configMap, crd, deployment, handWritten, inWave, namespace, object } from './objects';

const INSTALLED = { installed: true };
const charts = () =>
  bundles(
    { chart: 'base', wave: -1, objects: [namespace('shop'), namespace('kube-system'), crd('Basket')] },
    { chart: 'base', wave: 0, objects: [configMap('shop/a'), claim('shop/data'), configMap('shop/b')] },
    { chart: 'base', wave: 1, objects: [deployment('shop/web')] },
    { chart: 'apps', wave: 0, after: ['base'], objects: [configMap('shop/app')] },
  );

function withTerminal(answer: string) {
  const preload = join(scratch(), 'terminal.js');
  writeFileSync(preload, "if (!process.argv[1].endsWith('kubectl')) process.stdin.isTTY = true;");
  return run(['delete', handWritten(configMap('a'))], INSTALLED, `--require ${JSON.stringify(preload)}`, answer);
}

test('goes in reverse, each wave gone before the next, and keeps claims, CRDs and namespaces', () => {
  const { status, stdout, trace } = run(['delete', charts(), '--yes'], INSTALLED);

  expect(trace.slice(1)).toEqual(['delete app', 'get app', 'delete web', 'get web', 'delete b a', 'get b a']);
  expect(stdout).toContain('PersistentVolumeClaim/shop/data: pass --claims to delete it');
  expect(status).toBe(0);
});

test("deletes those on request, with a warning, but never Kubernetes' own namespaces", () => {
  const { changes, stderr } = run(['delete', charts(), '--yes', '--claims', '--crds', '--namespaces'], INSTALLED);

  expect(changes.slice(-2)).toEqual(['delete b data a', 'delete baskets.example.com shop']);
  expect(stderr).toContain('Namespace/shop takes everything in it');
});

test('keeps a namespace that a chart which was not picked still uses', () => {
  const { stdout, changes } = run(['delete', charts(), '--yes', '--chart=base', '--claims', '--namespaces'], INSTALLED);

  expect(stdout).toContain('Namespace/shop: ConfigMap/shop/app would go with it');
  expect(changes).toEqual(['delete web', 'delete b data a']);
});

test('keeps an object that a chart which was not picked defines too, until both are picked', () => {
  const folder = bundles(
    { chart: 'one', wave: 0, objects: [configMap('shop/own'), configMap('shop/shared')] },
    { chart: 'two', wave: 0, objects: [configMap('shop/shared'), configMap('other/own')] },
  );
  const { stdout, stderr, changes } = run(['delete', folder, '--yes', '--chart=one'], INSTALLED);

  expect(changes).toEqual(['delete own']);
  expect(stdout).toContain('ConfigMap/shop/shared: chart two defines it too');
  expect(stderr).toBe('');
  expect(run(['delete', folder, '--yes', '--chart=one', '--chart=two'], INSTALLED).changes).toEqual([
    'delete own',
    'delete shared own',
  ]);
});

test('warns, before it changes anything, of a chart that depends on the picked one', () => {
  const warningsFor = (...flags: string[]) => run(['delete', charts(), '--dry-run', ...flags], INSTALLED).stderr;

  expect(warningsFor('--chart=base')).toContain('chart apps depends on chart base and is not being deleted');
  expect(warningsFor('--chart=apps')).toBe('');
  expect(warningsFor()).toBe('');
});

test('keeps what asks Argo CD or Helm to keep it', () => {
  const folder = handWritten(
    inWave(0, configMap('a'), { 'argocd.argoproj.io/sync-options': 'Prune=false,Delete=false' }),
    inWave(0, configMap('b'), { 'helm.sh/resource-policy': 'keep' }),
    configMap('c'),
  );

  expect(run(['delete', folder, '--yes'], INSTALLED).changes).toEqual(['delete c']);
});

test('has nothing to do for objects that are gone, or whose kind is', () => {
  expect(run(['delete', handWritten(configMap('a'), object('example.com/v1', 'Gone', 'b')), '--yes'])).toMatchObject({
    status: 0,
    changes: [],
    stdout: expect.stringContaining('There is nothing to delete'),
  });
});

test('stops at a refusal', () => {
  const failures = [{ verb: 'delete', name: 'web', stderr: 'Error from server (Forbidden): no' }];

  expect(run(['delete', charts(), '--yes'], { ...INSTALLED, failures })).toMatchObject({
    status: 1,
    changes: ['delete app', 'delete web'],
  });
});

test.each([
  ['yes\n', 0, ['delete a']],
  ['\n', 1, []],
  ['', 1, []],
])('asks on a terminal, and takes the answer %j', (answer, status, changes) => {
  expect(withTerminal(answer)).toMatchObject({
    status,
    changes,
    stderr: expect.stringContaining('Delete 1 object from current (https://fake.invalid)? [y/N]'),
  });
});

test('with no terminal, needs --yes or --dry-run', () => {
  expect(run(['delete', charts()], INSTALLED, '', 'yes\n')).toMatchObject({ status: 2, calls: [] });
  expect(run(['delete', charts(), '--dry-run'], INSTALLED)).toMatchObject({ status: 0, changes: [] });
});
