import { programs } from './fake-programs';
import { configMap, folderWith } from '../files/support';
import { scratch } from '../../support/charts';
import { command } from '../../support/cli';
import { BAD, check, kustomization, shop } from './support';

describe('Kustomize', () => {
  const OVERLAYS = {
    ...kustomization('base', { resources: ['a.yaml'] }),
    'base/a.yaml': [configMap('a'), BAD],
    ...kustomization('staging', { resources: ['../base'], namespace: 'staging' }),
    ...kustomization('production', { resources: ['../base'], namespace: 'production' }),
  };

  test('a base is checked through its overlays, and its fault is one finding at its own line', async () => {
    const { read, findings } = await check(folderWith(OVERLAYS));
    expect(read).toEqual({ 'production/': 2, 'staging/': 2 });
    expect(findings).toMatchObject([
      { file: expect.stringMatching(/base.a\.yaml$/), line: 4, units: ['production/', 'staging/'] },
    ]);
    expect(programs.calls).toHaveLength(2);
  });

  test("an Application's overrides replace and extend the kustomization's own fields", async () => {
    const images = [{ name: 'web', newName: 'mirror/web', newTag: '1' }];
    const kustomize = {
      namePrefix: 'new-',
      images: ['web=*:2', 'db:5000/db@sha256:0'],
      commonLabels: { app: '$ARGOCD_APP_NAME' },
    };
    await shop({ path: 'shop', kustomize }, kustomization('shop', { namePrefix: 'old-', images }));
    expect(programs.calls.map(({ given }) => given)).toMatchObject([
      {
        namePrefix: 'new-',
        images: [
          { name: 'db:5000/db', digest: 'sha256:0' },
          { ...images[0], newTag: '2' },
        ],
        commonLabels: { app: 'shop' },
      },
    ]);
  });

  test('a component or a file that nothing uses is listed', async () => {
    const unused = { ...kustomization('extra', { kind: 'Component' }), 'base/draft.yaml': [BAD] };
    expect((await check(folderWith({ ...OVERLAYS, ...unused }))).passedOver).toEqual([
      'extra: it is a component, and no kustomization names it',
      'base/draft.yaml: no kustomization names it',
    ]);
  });

  test('one that names a missing file is an error, though no Application deploys it', async () => {
    const files = { 'shop/a.yaml': [configMap('a')], ...kustomization('other', { resources: ['gone.yaml'] }) };
    expect((await shop('shop', files)).found).toEqual(['error missing-source other/kustomization.yaml']);
  });

  test('a missing kubectl is one error, and --plain reads the files as they lie', async () => {
    programs.missing = ['kubectl'];
    const root = folderWith({ ...OVERLAYS, 'other/a.yaml': [configMap('a')] });
    expect((await check(root)).found).toEqual(['error missing-program']);
    expect((await check(root, '--plain')).found).toContain('error invalid-label base/a.yaml');
  });

  test.each([
    [{}, 0],
    [{ namePrefix: 'staging-' }, 1],
  ])('with no kubectl, manifests beside a kustomization with %j are read as they lie', async (fields, splitStatus) => {
    programs.missing = ['kubectl'];
    const root = folderWith({
      ...kustomization('.', { resources: ['a.yaml'], ...fields }),
      'a.yaml': [configMap('a')],
    });

    expect(await check(root)).toMatchObject({ objects: 1, found: ['warning missing-program'] });
    expect(await command(['explain', root, 'ConfigMap/a'])).toMatchObject({
      status: 0,
      stderr: expect.stringMatching(/warning \[input\] missing-program: .* as they lie/),
    });
    expect((await command(['split', root, '--out', scratch()])).status).toBe(splitStatus);
  });

  test('progress shows on a terminal, and is wiped', async () => {
    let shown = '';
    await command(['check', folderWith(OVERLAYS)], { stderr: { isTTY: true, write: (text) => (shown += text) } });
    expect(shown.split('\r\u001b[K').slice(-2)).toEqual(['Rendered 2 of 2', '']);
  });

  test('a folder with two kustomizations is an error', async () => {
    const { found } = await shop('shop', {
      ...kustomization('shop', { resources: [] }),
      'shop/kustomization.yml': '{}',
    });
    expect(found).toEqual(['error render-failed shop/kustomization.yml']);
  });
});
