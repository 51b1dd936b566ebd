import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { configMap, deployment, handWritten, inWave, service } from '../cli/apply/objects';
import { clusterWith, shop } from '../cli/apply/shop';
import { application, BAD, json, repositoryWith } from '../input/repository/support';
import { scratch } from '../support/charts';
import { command } from '../support/cli';

const settings = (...waivers: object[]) => json({ waive: waivers.map((waiver) => ({ reason: 'known', ...waiver })) });

function settingsFlag(...waivers: object[]): string[] {
  const file = join(scratch(), 'settings.yaml');
  writeFileSync(file, settings(...waivers));
  return ['--settings', file];
}

describe.each<[string, object, boolean]>([
  ['its id', {}, true],
  ['its object', { object: 'ConfigMap/bad' }, true],
  ['its Application', { application: 'shop' }, true],
  ['its path', { path: 'shop/' }, true],
  ['another object', { object: 'ConfigMap/good' }, false],
  ['another Application', { application: 'blog' }, false],
  ['another path', { path: 'blog/' }, false],
])('a waiver in the settings file that names %s', (_, narrowing, covers) => {
  const repository = (id: string, objects: object[]) =>
    repositoryWith({
      'apps/shop.yaml': [application('shop', 'shop')],
      'shop/a.yaml': objects,
      '.cdk8s-waves.yaml': settings({ id, ...narrowing }),
    });

  test.each(['check', 'split'])(`is ${covers ? '' : 'not '}honoured by %s`, async (name) => {
    const flags = name === 'split' ? ['--out', scratch()] : [];
    const { status, stdout, stderr } = await command([name, repository('invalid-label', [BAD]), ...flags]);
    expect([status, (stdout + stderr).includes('] invalid-label')]).toEqual([covers ? 0 : 1, !covers]);
  });

  test(`is ${covers ? '' : 'not '}honoured by diff`, async () => {
    const [old, now] = ['1', '2'].map((a) =>
      repository('rejected-update', [{ ...configMap('bad', { a }), immutable: true }]),
    );
    const { status, stdout } = await command(['diff', old, now]);
    expect([status, stdout.includes('1 waived')]).toEqual([covers ? 0 : 1, covers]);
  });
});

test('split takes --waive, also for what it leaves out, and warns of an id that does not exist', async () => {
  const root = repositoryWith({
    'apps/shop.yaml': [application('shop', 'shop')],
    'shop/a.yaml': [BAD],
    'spare/a.yaml': [configMap('a')],
  });
  const split = (...ids: string[]) => command(['split', root, '-o', scratch(), ...ids.map((id) => `--waive=${id}`)]);

  expect(await split('invalid-label', 'left-out')).toMatchObject({ status: 0, stderr: '' });
  expect((await split('invalid-label', 'left-oot')).stderr).toMatch(/unknown-waiver.*write left-out\n.*left-out: /);
});

test('no waiver lets split write a chart that has lost a bundle', async () => {
  const [folder, out] = [scratch(), scratch()];
  const objects = [0, 1, 2].map((wave) => inWave(wave, configMap(`s/c${wave}`)));
  await command(['split', handWritten(...objects), '-o', folder]);
  rmSync(join(folder, readdirSync(folder)[1]));

  const { status, stderr } = await command(['split', folder, '-o', out, '--waive=absent-wave']);

  expect([status, stderr, readdirSync(out)]).toEqual([1, expect.stringContaining('absent-wave'), []]);
});

test.each<[string, (id: string) => string[]]>([
  ['--waive', (id) => ['--waive', id]],
  ['the settings file', (id) => settingsFlag({ id })],
])('apply and status honour %s', async (_, waiving) => {
  const cluster = await clusterWith(shop([service('s/front', 'web'), deployment('s/web')]));
  const typo = shop([service('s/front', 'wbe'), deployment('s/web')]);
  const shorter = shop([deployment('s/web')]);

  expect((await cluster.run(['apply', typo, '--strict'])).status).toBe(1);
  expect(await cluster.run(['apply', typo, '--strict', ...waiving('service-selects-nothing')])).toMatchObject({
    status: 0,
    stderr: '',
  });
  expect((await cluster.run(['status', shorter])).stderr).toContain('left-over');
  expect((await cluster.run(['status', shorter, ...waiving('left-over')])).stderr).toBe('');
});
