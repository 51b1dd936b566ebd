import { configMap } from '../files/support';
import { deployment, job } from '../../cli/apply/objects';
import { command } from '../../support/cli';
import { claim } from '../../support/objects';
import { application, applicationSet, repositoryWith } from './support';

const FOLDERS = {
  'shop/a.yaml': [claim('data')],
  'shop/b.yaml': [configMap('b')],
  'next/a.yaml': [configMap('next')],
  'blog/a.yaml': [configMap('a')],
};

const [shop, blog] = [application('shop', 'shop'), application('blog', 'blog')];
const cascading = { ...shop, metadata: { ...shop.metadata, finalizers: ['resources-finalizer.argocd.argoproj.io'] } };
const setOf = (path: string) => applicationSet('set', [{ clusters: {} }], application('set-{{name}}', path));
const selecting = (name: string, include: string) => application(name, { path: 'shop', directory: { include } });

async function diff(...sides: [object[], object[]]) {
  const [before, after] = sides.map((all) => repositoryWith({ ...FOLDERS, 'apps/a.yaml': [configMap('top'), ...all] }));
  const { changes, findings, notes } = JSON.parse((await command(['diff', before, after, '--format=json'])).stdout);
  const ofClaim = changes.filter(({ object }: any) => object.name === 'data').map(({ action }: any) => action);
  return { ofClaim, ids: findings.map(({ id }: any) => id), notes };
}

test.each<[string, object[], object[]]>([
  ['goes', [blog, cascading], [blog]],
  ['was the last, and goes', [cascading], []],
  ['turns to another path', [blog, shop], [blog, application('shop', 'next')]],
  ['selects another file', [blog, selecting('shop', 'a.yaml')], [blog, selecting('shop', 'b.yaml')]],
  ['goes beside a set that stays the same', [blog, cascading, setOf('{{name}}')], [blog, setOf('{{name}}')]],
  ['goes as a set of another folder comes', [blog, cascading], [blog, setOf('agents/{{name}}')]],
])('a file that stays while its Application %s has left the cluster', async (_, before, after) => {
  expect(await diff(before, after)).toMatchObject({
    ofClaim: ['removed'],
    ids: expect.arrayContaining(['data-removed']),
  });
});

test.each(['shop', './shop/', '{{name}}'])(
  'an Application is not taken for removed when a set that needs the cluster comes with the path %s',
  async (path) => {
    expect(await diff([blog, shop], [blog, setOf(path)])).toEqual({
      ofClaim: [],
      ids: ['uncompared-change'],
      notes: [expect.stringContaining('shop is not compared'), expect.stringContaining('shop/ still holds files')],
    });
  },
);

// Argo CD looks at Helm's policy only when it deletes a whole Application.
test.each([
  [{ 'helm.sh/resource-policy': 'keep' }, 'data-removed'],
  [{ 'argocd.argoproj.io/sync-options': 'Prune=false' }, 'data-left-behind'],
])('a claim with %j that leaves an Application is %s', async (annotations, id) => {
  const marked = { ...claim('data'), metadata: { ...claim('data').metadata, annotations } };
  const sides = [[marked], []].map((claims) =>
    repositoryWith({ 'apps/a.yaml': [shop], 'shop/a.yaml': [configMap('b'), ...claims] }),
  );

  expect(JSON.parse((await command(['diff', ...sides, '--format=json'])).stdout).findings).toMatchObject([{ id }]);
});

test('a marked claim in a folder of no Application stays, whether apply or Argo CD is given that folder', async () => {
  const annotations = { 'argocd.argoproj.io/sync-options': 'Prune=false' };
  const marked = { ...claim('data'), metadata: { ...claim('data').metadata, annotations } };
  const sides = [[marked], []].map((claims) => repositoryWith({ 'shop/a.yaml': [configMap('b'), ...claims] }));

  const { findings } = JSON.parse((await command(['diff', ...sides, '--format=json'])).stdout);
  expect(findings).toMatchObject([{ id: 'data-left-behind' }]);
});

test('Applications that no root joins are in one cluster, where one may use what another removes', async () => {
  const reader = deployment('default/web', { container: { envFrom: [{ configMapRef: { name: 'shared' } }] } });
  const inDefault = (name: string) => ({ ...configMap(name), metadata: { name, namespace: 'default' } });
  const [before, after] = [['kept', 'shared'], ['kept']].map((names) =>
    repositoryWith({
      'apps/shop/a.yaml': [shop],
      'apps/blog/a.yaml': [blog],
      'shop/a.yaml': [reader],
      'blog/a.yaml': names.map(inDefault),
    }),
  );
  const { findings } = JSON.parse((await command(['diff', before, after, '--format=json'])).stdout);
  expect(findings).toMatchObject([{ id: 'removed-but-used' }]);
});

test("in a folder of Flux's, its own mark keeps a claim, and a hook is an object like any other", async () => {
  const flux =
    'apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: a}\nspec: {path: shop}\n';
  const marked = (body: any, annotations: object) => ({ ...body, metadata: { ...body.metadata, annotations } });
  const hook = (script: string) => marked(job('migrate', script), { 'argocd.argoproj.io/hook': 'PreSync' });
  const sides = [
    [marked(claim('data'), { 'kustomize.toolkit.fluxcd.io/prune': 'disabled' }), hook('a')],
    [hook('b')],
  ].map((objects) => repositoryWith({ 'flux/a.yaml': flux, 'shop/a.yaml': objects }));

  const { findings } = JSON.parse((await command(['diff', ...sides, '--format=json'])).stdout);
  expect(findings.map(({ id }) => id).sort()).toEqual(['data-left-behind', 'rejected-update']);
});
