import './fake-programs';
import { appendFileSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { configMap } from '../files/support';
import { change, claimOf, commit, committed, diff, git } from './history';
import { application, applicationSet, BAD, check, kustomization, URL } from './support';

const shopAt = (targetRevision: string) => ({
  'apps/shop.yaml': [application('shop', { path: 'shop', targetRevision })],
});
const BLOG = { 'apps/blog.yaml': [application('blog', 'blog')], 'blog/a.yaml': [configMap('a')] };

describe('a pinned revision', () => {
  /** The claim has 2Gi at v1, and 1Gi at v2 and in the working tree. */
  function tagged(revision: string): string {
    const root = committed({ ...BLOG, 'shop/a.yaml': claimOf('2Gi') });
    git(root, 'tag', 'v1');
    git(commit(root, { 'shop/a.yaml': claimOf('1Gi') }), 'tag', '--annotate', '--message=Release', 'v2');
    git(root, 'update-ref', 'refs/remotes/origin/next', 'HEAD');
    return commit(root, shopAt(revision));
  }

  test.each(['v2', 'refs/tags/v2', 'next', 'a commit', 'main'])(
    'is rendered from Git when it moves to %s',
    async (to) => {
      const root = tagged('v1');
      change(root, shopAt(to === 'a commit' ? git(root, 'rev-parse', 'HEAD') : to));
      expect(await diff('HEAD', root)).toMatchObject({
        errors: ['rejected-update'],
        changed: ['changed shop', 'changed data'],
      });
    },
  );

  test.each([
    ['main', 'v2'],
    ['v2', 'main'],
  ])('changes no object when it moves from %s to %s, which is the same', async (from, to) => {
    expect(await diff('HEAD', change(tagged(from), shopAt(to)))).toMatchObject({
      findings: [],
      changed: ['changed shop'],
    });
  });

  test('that this clone lacks is an error only when the pin moves', async () => {
    const root = tagged('v9');
    expect(await diff('HEAD', root)).toMatchObject({ status: 0, skipped: [{ application: 'shop', changed: false }] });
    expect((await diff('HEAD', change(root, shopAt('v10')))).findings).toMatchObject([
      { id: 'uncompared-change', fix: expect.stringContaining('fetch v10 with Git') },
    ]);
  });

  test('of the branch that diff is given is the working tree', async () => {
    const root = tagged('next');
    git(root, 'update-ref', 'refs/remotes/origin/next', 'HEAD');
    expect((await diff('origin/next', change(root, { 'shop/a.yaml': claimOf('1Mi') }))).findings).toMatchObject([
      { id: 'rejected-update', application: 'shop' },
    ]);
  });

  test('is what check reads, and no filter of the repository runs for it', async () => {
    const root = committed({ ...BLOG, 'shop/a.yaml': [BAD], '.gitattributes': '* filter=mark' });
    git(root, 'tag', 'v1');
    change(root, { ...shopAt('v1'), shop: null });
    appendFileSync(join(root, '.git/config'), `[filter "mark"]\nsmudge = touch ${root}/ran\nrequired = true\n`);
    expect((await check(root)).findings).toMatchObject([
      { id: 'invalid-label', severity: 'error', file: '<v1>/shop/a.yaml' },
    ]);
    expect(existsSync(join(root, 'ran'))).toBe(false);
  });

  test('may be a base that names this repository', async () => {
    const based = (ref: string) => kustomization('web', { resources: [`${URL}//shop?ref=${ref}`] });
    const root = committed({ ...kustomization('shop', { resources: ['a.yaml'] }), 'shop/a.yaml': claimOf('2Gi') });
    git(root, 'tag', 'v1');
    commit(root, { 'apps/web.yaml': [application('web', 'web')], ...based('v1'), 'shop/a.yaml': claimOf('1Gi') });
    expect(await diff('HEAD', change(root, based('main')))).toMatchObject({
      findings: [{ id: 'rejected-update', file: join(root, 'shop/a.yaml'), line: 2 }],
      skipped: [],
    });
  });
});

describe('a submodule', () => {
  /** Its claim shrinks in the last commit. */
  function withSubmodule(): string {
    const root = committed({ ...BLOG, 'apps/shop.yaml': [application('shop', 'vendor/shop')] });
    git(root, 'submodule', 'add', committed({ 'shop/a.yaml': claimOf('2Gi') }), 'vendor');
    commit(join(commit(root), 'vendor'), { 'shop/a.yaml': claimOf('1Gi') });
    return commit(root);
  }

  test('that is there is compared at the commit that each side has', async () => {
    const root = withSubmodule();
    expect(await diff('HEAD', root)).toMatchObject({ status: 0, changed: [], notes: [], skipped: [] });
    expect((await diff('HEAD~1', root)).errors).toEqual(['rejected-update']);
  });

  test('that is not there is an error only when it moves', async () => {
    const root = withSubmodule();
    git(root, 'submodule', 'deinit', '--force', 'vendor');
    expect((await diff('HEAD', root)).status).toBe(0);
    expect((await diff('HEAD~1', root)).findings).toContainEqual(
      expect.objectContaining({
        id: 'uncompared-change',
        application: 'shop',
        fix: expect.stringContaining('git submodule update'),
      }),
    );
  });
});

describe('a sparse checkout', () => {
  const FILES = {
    ...BLOG,
    ...shopAt('main'),
    'shop/a.yaml': claimOf('2Gi'),
    'other/a.yaml': claimOf('1Gi', 'other'),
    'src/a.c': '',
  };
  const sparse = (root: string, ...patterns: string[]) => (git(root, 'sparse-checkout', 'set', ...patterns), root);

  test.each([
    [['apps', 'blog']],
    [['--sparse-index', 'apps', 'blog']],
    [['blog']],
    [['--no-cone', '/*', '!/shop/a.yaml', '!/other']],
  ])('of %j removes nothing, and misses nothing', async (patterns) => {
    const root = change(sparse(committed({ ...FILES, 'shop/b.yaml': [configMap('b')] }), ...patterns), {
      'blog/b.yaml': [configMap('b')],
    });
    expect(await diff('HEAD', root)).toMatchObject({ status: 0, findings: [], changed: ['added b'] });
    expect(await check(root)).toMatchObject({
      found: [],
      passedOver: expect.arrayContaining(['other: it is outside the sparse checkout']),
    });
  });

  test('removes nothing from a plain folder either', async () => {
    const root = sparse(committed({ 'dist/a/a.yaml': [configMap('a')], 'dist/b/a.yaml': claimOf('1Gi') }), 'dist/a');
    expect(await diff('HEAD', join(root, 'dist'))).toMatchObject({
      status: 0,
      changed: [],
      skipped: [{ changed: false }],
    });
  });

  test('makes an error of a manifest that changed outside it, and not of other files', async () => {
    const root = sparse(
      commit(commit(committed(FILES), { 'other/a.yaml': claimOf('1Mi', 'other') }), { 'src/a.c': ';' }),
      'apps',
      'blog',
    );
    expect((await diff('HEAD~1', root)).status).toBe(0);
    expect((await diff('HEAD~2', root)).findings).toMatchObject([
      { id: 'uncompared-change', fix: expect.stringContaining('git sparse-checkout add other') },
    ]);
  });

  test("has a set's Applications for the folders outside it", async () => {
    const generator = { git: { repoURL: URL, directories: [{ path: 'teams/*' }] } };
    const set = applicationSet('set', [generator], application('{{path.basename}}', '{{path}}'));
    const root = committed({
      'set.yaml': [set],
      'teams/a/a.yaml': [configMap('a')],
      'teams/b/a.yaml': [configMap('b')],
    });
    expect((await check(sparse(root, 'teams/a'))).read).toEqual({ './': 1, a: 1, b: 0 });
  });
});
