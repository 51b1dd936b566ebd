import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { FakeCluster } from './apply/fake-cluster';
import { bundles, deployment } from './apply/objects';
import { contentsOf, scratch } from '../support/charts';
import { command } from '../support/cli';
import { edited } from '../change/update-cases';

const object = (kind: string, name: string, rest: object = {}) => ({
  apiVersion: 'v1',
  kind,
  metadata: { name, namespace: 'ns' },
  ...rest,
});
const config = (data: object, name = 'config') => object('ConfigMap', name, { data });
const claim = (storage: string) =>
  object('PersistentVolumeClaim', 'data', {
    spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage } } },
  });
const inWave = (wave: number, body: any) =>
  edited(body, { 'metadata.annotations': { 'argocd.argoproj.io/sync-wave': `${wave}` } });

type Files = Record<string, any[] | string>;

function write(files: Files | any[], folder = scratch()): string {
  for (const [name, content] of Object.entries(Array.isArray(files) ? { 'all.yaml': files } : files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(
      join(folder, name),
      typeof content === 'string' ? content : content.map((body) => `---\n${JSON.stringify(body)}\n`).join(''),
    );
  }
  return folder;
}

const diff = (before: Files | any[], after: Files | any[], ...flags: string[]) =>
  command(['diff', write(before), write(after), ...flags]);
const reportOf = async (run: Promise<{ stdout: string }>) => JSON.parse((await run).stdout);
const changesOf = async (run: Promise<{ stdout: string }>) =>
  (await reportOf(run)).changes.map(({ action, object: { name }, place }: any) =>
    [action, name, place].filter(Boolean).join(' '),
  );
const JSON_FORMAT = '--format=json';

describe('what is shown', () => {
  test('objects that move between files, and sizes in other units, are no change', async () => {
    const { status, stdout } = await diff(
      [config({}), claim('2Gi')],
      { 'a.yaml': [claim('2048Mi')], 'b/c.yaml': [config({})] },
      '--strict',
    );
    expect([status, stdout]).toEqual([0, '0 added, 0 changed, 0 removed, 2 unchanged: 0 errors, 0 warnings\n']);
  });

  test('each object is named with its fields, and of a text only the lines that differ', async () => {
    const { stdout } = await diff(
      [config({ a: '1', 'b.conf': 'x\ny\nz' }), config({}, 'old')],
      [config({ a: '2', 'b.conf': 'x\nY\nz' }), config({}, 'new')],
    );
    expect(stdout.split('\n').slice(0, 7)).toEqual([
      '+ ConfigMap/ns/new',
      '~ ConfigMap/ns/config',
      '    data.a: "1" -> "2"',
      '    data["b.conf"]:',
      '      - y',
      '      + Y',
      '- ConfigMap/ns/old',
    ]);
  });

  test('wave moves are one line, and a label that changes everywhere is shown once', async () => {
    const side = (version: number) =>
      [...'abcde'].map((name) => edited(inWave(version, config({}, name)), { 'metadata.labels.chart': `v${version}` }));
    const { stdout } = await diff(side(1), side(2));
    expect(stdout.split('\n\n')[0]).toBe(
      '~ 5 objects\n    metadata.labels.chart: "v1" -> "v2"\n5 objects in another wave: 5 from 1 to 2',
    );
  });

  test("a hook's weight is its wave, until a wave is written", async () => {
    const hook = (annotations: object) => [
      edited(config({}), { 'metadata.annotations': { 'helm.sh/hook': 'pre-install', ...annotations } }),
    ];
    const weighing = (weight: number) => ({ 'helm.sh/hook-weight': `${weight}` });
    const movesTo = async (annotations: object) =>
      (await reportOf(diff(hook(weighing(5)), hook(annotations), JSON_FORMAT))).waveMoves;

    expect(await movesTo(weighing(-2))).toMatchObject([{ from: '5', to: '-2' }]);
    expect(await movesTo({ ...weighing(5), 'argocd.argoproj.io/sync-wave': '5' })).toEqual([]);
    expect(await movesTo({ ...weighing(5), 'argocd.argoproj.io/sync-wave': '7' })).toMatchObject([{ to: '7' }]);
  });

  test('a long change is cut, unless --full is given', async () => {
    const side = (value: string) => [
      config(Object.fromEntries(Array.from({ length: 30 }, (_, key) => [`k${key}`, value]))),
    ];
    expect((await diff(side('a'), side('b'))).stdout).toContain('and 14 more lines');
    expect((await diff(side('a'), side('b'), '--full')).stdout).toContain('data.k29');
  });

  test("a CRD's schema is told by its fields, and not by its prose", async () => {
    const side = (description: string, properties: object) => {
      const versions = [
        { name: 'v1', schema: { openAPIV3Schema: { description, properties: { spec: { properties } } } } },
      ];
      return [
        { ...object('CustomResourceDefinition', 'a', { spec: { versions } }), apiVersion: 'apiextensions.k8s.io/v1' },
      ];
    };
    const { stdout } = await diff(
      side('a', { size: { type: 'string' } }),
      side('b', { replicas: { type: 'integer' } }),
    );
    expect(stdout.split('\n').slice(1, 4)).toEqual([
      '    v1: spec.replicas is new',
      '    v1: spec.size is removed',
      '    1 description reworded',
    ]);
  });

  test('folders that hold the same identities are compared each with its own', async () => {
    const before = {
      'staging/a.yaml': [config({ a: '1' }), claim('1Gi')],
      'production/a.yaml': [config({ a: '2' }), claim('9Gi')],
    };
    const after = { ...before, 'staging/a.yaml': [config({ a: '2' })] };
    expect(await changesOf(diff(before, after, JSON_FORMAT))).toEqual([
      'changed config staging',
      'removed data staging',
    ]);
  });

  describe('with a base that several clusters share', () => {
    const web = (envFrom: object[] = []) => deployment('ns/web', { container: { envFrom } });
    const reading = [{ configMapRef: { name: 'config' } }];
    const base = { 'base/a.yaml': [config({}), config({}, 'other'), claim('1Gi')] };

    test.each(['production', 'staging'])('what it loses is missed in %s, and is listed once', async (user) => {
      const clusters = { 'production/a.yaml': [web()], 'staging/a.yaml': [web()], [`${user}/a.yaml`]: [web(reading)] };
      const after = { ...clusters, 'base/a.yaml': [config({}, 'other')] };

      const { changes, findings, unchanged } = await reportOf(diff({ ...clusters, ...base }, after, JSON_FORMAT));

      expect(findings.map(({ id }: any) => id).sort()).toEqual(['data-removed', 'removed-but-used']);
      expect([changes.length, unchanged]).toEqual([2, 3]);
    });

    test('an object that moves into it is not removed', async () => {
      const before = { 'production/a.yaml': [web()], 'staging/a.yaml': [web(reading), ...base['base/a.yaml']] };
      const after = { ...before, ...base, 'staging/a.yaml': [web(reading)] };

      expect(await reportOf(diff(before, after, JSON_FORMAT))).toMatchObject({ changes: [], findings: [] });
    });

    test('it serves charts that name their clusters', async () => {
      const side = (objects: any[]) =>
        bundles(
          { chart: 'base', wave: 0, objects },
          { chart: 'east', cluster: 'east', wave: 0, objects: [web()] },
          { chart: 'west', cluster: 'west', wave: 0, objects: [web(reading)] },
        );

      const sides = [side([config({}), claim('1Gi')]), side([claim('1Gi')])];

      expect((await reportOf(command(['diff', ...sides, JSON_FORMAT]))).findings).toMatchObject([
        { id: 'removed-but-used' },
      ]);
    });
  });

  describe('which cluster an object is in', () => {
    const account = object('ServiceAccount', 'runner');
    const web = deployment('ns/web');
    const reader = deployment('ns/reader', { container: { envFrom: [{ configMapRef: { name: 'config' } }] } });
    const outcomeOf = async (run: Promise<{ stdout: string }>) => [
      await changesOf(run),
      (await reportOf(run)).findings.map(({ id }: any) => id),
    ];
    /** The bundles of these charts, each after the one before it. */
    const charts = (contents: Record<string, any[]>, folder = ''): Files => {
      const names = Object.keys(contents);
      const files = names.map((chart, at) => ({ chart, wave: 0, after: names.slice(0, at), objects: contents[chart] }));
      const written = bundles(...files);
      return Object.fromEntries(
        readdirSync(written).map((name) => [folder + name, readFileSync(join(written, name), 'utf8')]),
      );
    };
    const both = { 'production/a.yaml': [web, claim('9Gi')], 'staging/a.yaml': [web, claim('1Gi')] };

    test.each<[string, Files, Files, string[], string[]]>([
      [
        'charts that share an object still use each other',
        charts({ a: [account, config({})], b: [account, reader] }),
        charts({ a: [account], b: [account, reader] }),
        ['removed config'],
        ['removed-but-used'],
      ],
      [
        'an object moves between charts that share another',
        charts({ a: [account, claim('1Gi')], b: [account] }),
        charts({ a: [account], b: [account, claim('1Gi')] }),
        [],
        [],
      ],
      [
        'a chart drops its copy of what another keeps',
        charts({ a: [config({}), account], b: [config({}), reader] }),
        charts({ a: [config({}), account], b: [reader] }),
        ['removed config b'],
        [],
      ],
      [
        'a chart changes its copy',
        charts({ a: [account], b: [account] }),
        charts({ a: [account], b: [{ ...account, automountServiceAccountToken: false }] }),
        ['changed runner b'],
        [],
      ],
      [
        'two output folders have charts of the same names',
        {
          ...charts({ a: [config({}), web], b: [reader] }, 'east/'),
          ...charts({ a: [config({}), web], b: [reader] }, 'west/'),
        },
        { ...charts({ a: [config({}), web], b: [reader] }, 'east/'), ...charts({ a: [web], b: [reader] }, 'west/') },
        ['removed config a'],
        ['removed-but-used'],
      ],
      [
        'a folder loses all that told it from another',
        { 'production/a.yaml': [claim('1Gi')], 'staging/a.yaml': [claim('1Gi'), account] },
        { 'production/a.yaml': [claim('1Gi')], 'staging/a.yaml': [account] },
        ['removed data staging'],
        ['data-removed'],
      ],
      [
        'a whole cluster goes, and its base stays',
        { ...both, 'base/a.yaml': [account] },
        { 'production/a.yaml': both['production/a.yaml'], 'base/a.yaml': [account] },
        ['removed web staging', 'removed data staging'],
        ['data-removed'],
      ],
      [
        'an object goes from one cluster to another',
        { 'production/a.yaml': [web, claim('1Gi')], 'staging/a.yaml': [web] },
        { 'production/a.yaml': [web], 'staging/a.yaml': [web, claim('1Gi')] },
        ['removed data production', 'added data staging'],
        ['data-removed'],
      ],
      [
        'both folders are renamed',
        both,
        { 'live/a.yaml': both['production/a.yaml'], 'beta/a.yaml': both['staging/a.yaml'] },
        [],
        [],
      ],
      [
        'plain files become bundles',
        { 'a.yaml': [reader, config({})] },
        charts({ a: [config({})], b: [reader] }),
        [],
        [],
      ],
      [
        'an object moves to an output folder that may be for the same cluster',
        { ...charts({ a: [account, claim('1Gi')] }, 'one/'), ...charts({ b: [web] }, 'two/') },
        { ...charts({ a: [account] }, 'one/'), ...charts({ b: [web, claim('1Gi')] }, 'two/') },
        [],
        [],
      ],
      [
        'one file holds an object twice, and then once',
        { 'a.yaml': [claim('1Gi'), claim('1Gi')] },
        { 'a.yaml': [claim('1Gi')] },
        ['removed data'],
        ['data-removed'],
      ],
    ])('%s', async (_, before, after, changes, ids) => {
      expect(await outcomeOf(diff(before, after, JSON_FORMAT))).toEqual([changes, ids]);
    });
  });

  test('Markdown keeps text as text, and fits in a comment', async () => {
    const name = '@team <img src=x> [a](https://example.com) ```';
    const many = Array.from({ length: 700 }, (_, i) =>
      edited(claim('1Gi'), { 'metadata.name': i ? `data-${i}` : name }),
    );
    const { stdout } = await diff(many, [config({})], '--format=markdown');
    const [findings, details] = stdout.split('<details>');
    expect(findings).toContain('#### Data is lost or left behind');
    expect(findings).not.toMatch(/@team|[^\\]<img|https:\/\/|[^\\]\[a|```/);
    expect(details).toContain('\n````diff\n');
    expect(stdout.length).toBeLessThan(65_536);
  });

  test('a name cannot become a command of a CI runner', async () => {
    const { stdout } = await diff(
      [config({})],
      [config({ a: 'x\n::error::y' }, 'a\n::error::b'), config({ 'k\n::error': '##[group]' })],
    );
    expect(stdout).not.toMatch(/^\s*::|##\[/m);
  });
});

describe('exit status', () => {
  test('a rejection fails, and is shaped as a finding of check', async () => {
    const { status, stdout } = await diff([claim('2Gi')], [claim('1Gi')], JSON_FORMAT);
    expect(status).toBe(1);
    expect(JSON.parse(stdout).findings).toEqual([
      {
        id: 'rejected-update',
        severity: 'error',
        file: expect.stringMatching(/all\.yaml$/),
        line: 2,
        object: { apiVersion: 'v1', kind: 'PersistentVolumeClaim', namespace: 'ns', name: 'data' },
        cause: expect.stringContaining('a claim cannot shrink'),
        fix: expect.any(String),
      },
    ]);
  });

  test.each([
    [[], 1],
    [['--waive=data-removed'], 1],
    [['--strict', '--waive=data-removed:PersistentVolumeClaim/data'], 0],
    [['--waive=data-removed:PersistentVolumeClaim/other'], 1],
    [['--context=a'], 2],
    [['third'], 2],
  ])('lost data with %j ends in %i', async (flags, status) => {
    expect((await diff([claim('1Gi')], [config({})], ...flags)).status).toBe(status);
  });

  test('an empty or broken new side fails, and removes nothing', async () => {
    for (const [after, id] of [
      [{}, 'no-objects'],
      [{ 'a.yaml': 'apiVersion: v1\nkind: [' }, 'invalid-yaml'],
    ] as const)
      expect(await reportOf(diff([claim('1Gi')], after, JSON_FORMAT))).toMatchObject({
        passed: false,
        changes: [],
        findings: [{ id }],
      });
  });
});

test.each(['text', 'markdown', 'json'])("no Secret's value is printed as %s", async (format) => {
  const side = (age: string) => {
    const secret = object('Secret', 'db', {
      immutable: true,
      stringData: { password: `${age}-hunter2`, pin: `${age}77` },
    });
    const inner = object('Secret', 'inner', { stringData: { key: `${age}-hunter3` } });
    return [
      edited(secret, {
        'metadata.annotations': {
          copy: `${age}77`,
          'kubectl.kubernetes.io/last-applied-configuration': JSON.stringify(secret),
        },
      }),
      config({
        url: `postgres://app:${age}-hunter2@db`,
        encoded: btoa(`${age}-hunter2`),
        manifest: `kind: Secret\ndata:\n  a: ${age}-hunter4`,
      }),
      { ...object('Template', 'holder', { objects: [inner], [age]: inner }), apiVersion: 'example.com/v1' },
    ];
  };
  const { stdout, stderr } = await diff(side('old'), side('new'), '--full', `--format=${format}`);
  expect(stdout).toContain('data.password');
  expect(stdout + stderr).not.toMatch(/hunter|old77|new77/);
  for (const value of ['old-hunter2', 'new-hunter2', 'old77']) expect(stdout).not.toContain(btoa(value));
});

test('--live shows what apply --prune would change, remove and keep, and writes nothing', async () => {
  const cluster = new FakeCluster();
  const chart = (...objects: any[]) => bundles({ chart: 'shop', wave: 0, objects });
  await cluster.run(['apply', chart(config({ a: '1' }), config({}, 'retired'), claim('1Gi'))]);
  const stored = structuredClone(cluster.objects);

  const { changes, notes } = await reportOf(cluster.run(['diff', chart(config({ a: '2' })), '--live', JSON_FORMAT]));

  expect(changes).toMatchObject([
    { action: 'changed', fields: [{ path: 'data.a', before: '1', after: '2' }] },
    { action: 'removed', object: { name: 'retired' } },
  ]);
  expect(notes).toEqual([expect.stringContaining('PersistentVolumeClaim/ns/data is left over')]);
  expect(cluster.objects).toEqual(stored);
});

test('--live says that it does not look inside an Application', async () => {
  const application = { ...object('Application', 'shop'), apiVersion: 'argoproj.io/v1alpha1', spec: { project: 'a' } };
  const folder = bundles({ chart: 'shop', wave: 0, objects: [application] });
  const { notes } = await reportOf(new FakeCluster().run(['diff', folder, '--live', JSON_FORMAT]));
  expect(notes).toEqual([expect.stringMatching(/^what Application.*shop deploys is not compared/)]);
});

describe('a Git revision', () => {
  const folder = scratch();
  const URL = 'https://git.example.com/platform.git';
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.com', '-c', 'commit.gpgsign=false'];
  const git = (...args: string[]) => execFileSync('git', [...identity, ...args], { cwd: folder, stdio: 'pipe' });
  const application = (name: string, cluster: string) => ({
    ...object('Application', name),
    apiVersion: 'argoproj.io/v1alpha1',
    spec: { project: 'default', source: { repoURL: URL, path: name }, destination: { name: cluster, namespace: 'ns' } },
  });
  const applications = [application('shop', 'east'), application('blog', 'east'), application('copy', 'west')];
  const diffWith = (revision: string, path: string) => command(['diff', revision, join(folder, path), JSON_FORMAT]);

  beforeAll(() => {
    const both = [config({ a: '1' }), claim('1Gi')];
    write(
      {
        'apps/all.yaml': applications,
        'shop/all.yaml': both,
        'copy/all.yaml': both,
        'blog/all.yaml': [config({}, 'blog')],
      },
      folder,
    );
    git('init');
    git('remote', 'add', 'origin', URL);
    git('add', '.');
    git('commit', '--message=first');
    write(
      {
        'shop/all.yaml': [config({ a: '2' })],
        'blog/data.yaml': [claim('1Gi')],
        'fresh/all.yaml': [config({}, 'fresh')],
      },
      folder,
    );
    git('add', 'blog');
  });

  test('is read at the path of the new side, and the checkout stays as it is', async () => {
    const before = [contentsOf(folder), readFileSync(join(folder, '.git/index'))];
    const { changes, findings } = await reportOf(diffWith('HEAD', 'shop'));
    expect(changes.map(({ action }: any) => action)).toEqual(['changed', 'removed']);
    expect(findings).toMatchObject([{ id: 'data-removed', file: 'HEAD:shop/all.yaml', line: 4 }]);
    expect([contentsOf(folder), readFileSync(join(folder, '.git/index'))]).toEqual(before);
  });

  test('may have another path, or lack the new one', async () => {
    expect(await changesOf(diffWith('HEAD:blog/all.yaml', 'blog'))).toEqual(['added data']);
    expect(await changesOf(diffWith('HEAD', 'fresh'))).toEqual(['added fresh']);
  });

  test.each([
    ['main2', 'Git knows no revision main2'],
    ['HEAD:shpo', 'HEAD has no shpo'],
    ['HEAD:../elsewhere', 'names no path inside'],
  ])('%s is refused', async (revision, cause) => {
    expect((await reportOf(diffWith(revision, 'shop'))).findings).toMatchObject([
      { id: 'unreadable-revision', cause: expect.stringContaining(cause) },
    ]);
  });

  test('of a whole repository is compared by cluster, where a move between Applications is no removal', async () => {
    rmSync(join(folder, 'fresh'), { recursive: true });
    const { changes, ownerMoves, findings } = await reportOf(diffWith('HEAD', '.'));
    expect(changes).toMatchObject([{ action: 'changed', object: { name: 'config' }, place: 'east' }]);
    expect(ownerMoves).toMatchObject([{ object: { name: 'data' }, from: 'shop', to: 'blog' }]);
    expect(findings).toEqual([]);
  });

  test('an Application that cannot be read is not taken for empty', async () => {
    write({ 'copy/all.yaml': 'apiVersion: v1\nkind: [' }, folder);
    expect(await reportOf(diffWith('HEAD', '.'))).toMatchObject({
      passed: false,
      findings: [{ id: 'invalid-yaml', application: 'copy' }],
      skipped: [{ application: 'copy', changed: true }],
    });
  });

  test('nor are the Applications in a file that cannot be read', async () => {
    git('reset', '--hard');
    write(
      {
        'apps/all.yaml': 'apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: [',
        'apps/more.yaml': [config({}, 'more')],
      },
      folder,
    );
    const { passed, changes } = await reportOf(diffWith('HEAD', '.'));
    expect([passed, changes.filter(({ action }: any) => action === 'removed')]).toEqual([false, []]);
  });
});
