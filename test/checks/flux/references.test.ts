import '../../input/repository/fake-programs';
import { configMap, object, workload } from '../../input/files/support';
import { after, cluster, findingsIn, inNamespace, layer, namespace, release, source } from './support';

const SOME = [configMap('some', 'default')];
const OTHER = [configMap('other', 'default')];
const tenant = [
  source('GitRepository', 'tenant', { url: 'https://git.example.com/tenant.git' }),
  layer('tenant', { sourceRef: { kind: 'GitRepository', name: 'tenant' } }),
];

describe('dependsOn', () => {
  const check = (spec: object, top: object[] = [layer('storage')], storage: object[] = OTHER) =>
    findingsIn(cluster({ top: [layer('wiki', spec), ...top], wiki: SOME, storage }));

  test('may name another Kustomization', async () => expect((await check(after('storage'))).found).toEqual([]));

  test.each([
    ['nothing', after('queue'), undefined, undefined, 'add that Kustomization'],
    ['a near name', after('storgae'), undefined, undefined, 'did you mean storage?'],
    ['another namespace', after('storage'), [layer('storage', {}, 'default')], undefined, 'add "namespace: default"'],
    ['a HelmRelease', after('disks'), undefined, [release('disks')], 'name storage, which applies it'],
  ])('that names %s is an error', async (_, spec, top, storage, fix) => {
    const { found, said } = await check(spec, top, storage);
    expect(found).toEqual(['error missing-dependency Kustomization/wiki']);
    expect(said).toContain(fix);
  });

  test('of a HelmRelease is judged too, though no chart is read', async () => {
    const { found } = await findingsIn(cluster({ top: [release('wiki', after('postgres')), release('cache')] }));
    expect(found).toEqual(['error missing-dependency HelmRelease/wiki']);
  });

  test('may name what another repository holds, and a near name is then a warning', async () => {
    expect((await check(after('queue'), [layer('storage'), ...tenant])).found).toEqual([]);
    expect((await check(after('storgae'), [layer('storage'), ...tenant])).found).toEqual([
      'warning missing-dependency Kustomization/wiki',
    ]);
  });

  test('may name what a ResourceSet makes', async () => {
    const set = object('fluxcd.controlplane.io/v1', 'ResourceSet', 'all', {
      metadata: { namespace: 'flux-system' },
      spec: { resources: [layer('<< inputs.name >>')] },
    });
    expect((await check(after('queue'), [layer('storage'), set])).found).toEqual([]);
  });

  test('is not judged while the Kustomization is suspended', async () => {
    expect((await check({ ...after('queue'), suspend: true })).found).toEqual([]);
  });

  test("of a tenant's repository may name the platform's Kustomizations", async () => {
    const spec = {
      dependsOn: [{ name: 'infra', namespace: 'flux-system' }],
      sourceRef: { kind: 'GitRepository', name: 'team' },
    };
    expect(
      (await findingsIn({ 'sync/wiki.yaml': [layer('wiki', spec, 'team')], 'wiki/objects.yaml': SOME })).found,
    ).toEqual([]);
  });
});

describe('a source', () => {
  test.each([
    [{ kind: 'HelmRepository', name: 'charts' }, 'add "namespace: flux-system"'],
    [{ kind: 'HelmRepository', name: 'chrats', namespace: 'flux-system' }, 'did you mean charts?'],
    [
      { kind: 'GitRepository', name: 'charts', namespace: 'flux-system' },
      'did you mean HelmRepository/flux-system/charts?',
    ],
    [{ kind: 'HelmRepository', name: 'team-charts', namespace: 'flux-system' }, 'did you mean charts?'],
    [{ kind: 'HelmRepository', name: 'bitnami', namespace: 'flux-system' }, 'add that HelmRepository'],
  ])('%j of a chart is missing', async (sourceRef, fix) => {
    const { found, said } = await findingsIn(cluster({ top: [release('wiki', {}, { sourceRef })] }));
    expect(found).toEqual(['error missing-source HelmRelease/wiki']);
    expect(said).toContain(fix);
  });

  test('that two Kustomizations lack is one error, and neither is taken to hold it', async () => {
    const sourceRef = { kind: 'GitRepository', name: 'team' };
    const { found } = await findingsIn(cluster({ top: [layer('a', { sourceRef }), layer('b', { sourceRef })] }));
    expect(found).toEqual(['error missing-source Kustomization/a']);
  });

  test('may be what an ArtifactGenerator makes', async () => {
    const spec = {
      sources: [{ alias: 'own', kind: 'GitRepository', name: 'flux-system' }],
      artifacts: [{ name: 'website', copy: [{ from: '@own/a/**', to: '@artifact/' }] }],
    };
    const generator = object('source.extensions.fluxcd.io/v1beta1', 'ArtifactGenerator', 'all', {
      metadata: { namespace: 'flux-system' },
      spec,
    });
    const check = (name: string) =>
      findingsIn(
        cluster({
          top: [generator, layer('a', { path: './', sourceRef: { kind: 'ExternalArtifact', name } })],
          a: SOME,
        }),
      );
    expect((await check('website')).found).toEqual([]);
    expect((await check('websiet')).found).toEqual(['warning missing-source Kustomization/a']);
  });

  test('of a HelmChart is judged too', async () => {
    const helmChart = source('HelmChart', 'wiki', {
      chart: 'wiki',
      sourceRef: { kind: 'HelmRepository', name: 'chrats' },
    });
    const wiki = release('wiki', {
      chart: undefined,
      chartRef: { kind: 'HelmChart', name: 'wiki', namespace: 'flux-system' },
    });
    expect((await findingsIn(cluster({ top: [helmChart, wiki] }))).found).toEqual([
      'error missing-source HelmChart/wiki',
    ]);
  });
});

describe('valuesFrom', () => {
  const values = (name: string, data: object = { 'values.yaml': 'a: 1' }) => ({ ...configMap(name, 'default'), data });
  const check = (reference: object, ...top: object[]) =>
    findingsIn(
      cluster({
        top: [release('wiki', { valuesFrom: [{ kind: 'ConfigMap', name: 'wiki-values', ...reference }] }), ...top],
      }),
    );

  test('is met by a ConfigMap, and need not be if it is optional', async () => {
    expect((await check({}, values('wiki-values'))).found).toEqual([]);
    expect((await check({ optional: true }, values('wiki-valuse'))).found).toEqual([]);
  });

  test('that Kustomize has not renamed along with its ConfigMap is an error', async () => {
    const { found, said } = await check({}, values('wiki-values-7g9c5tk2bm'));
    expect(found).toEqual(['error dangling-reference HelmRelease/wiki']);
    expect(said).toContain('with a hash');
  });

  test('of a ConfigMap that nothing has is a warning', async () => {
    expect((await check({})).found).toEqual(['warning dangling-reference HelmRelease/wiki']);
  });

  test('of a Secret is taken to be made by hand, where the repository keeps none', async () => {
    expect((await check({ kind: 'Secret' })).found).toEqual([]);
  });

  test('of a key that the ConfigMap lacks is an error', async () => {
    const { found, said } = await check({}, values('wiki-values', { 'values.yml': 'a: 1' }));
    expect(found).toEqual(['error missing-key HelmRelease/wiki']);
    expect(said).toContain('valuesKey: values.yml');
  });
});

describe('a health check', () => {
  const web = inNamespace('wiki', workload('Deployment', 'website'));
  const check = (target: object, spec: object = {}, ...more: object[]) =>
    findingsIn(
      cluster({
        top: [
          layer('wiki', {
            healthChecks: [
              { apiVersion: 'apps/v1', kind: 'Deployment', name: 'website', namespace: 'wiki', ...target },
            ],
            ...spec,
          }),
        ],
        wiki: [namespace('wiki'), web, ...more],
      }),
    );

  test('may name an object of its layer', async () => expect((await check({})).found).toEqual([]));

  test.each([
    [{ name: 'websiet' }],
    [{ kind: 'StatefulSet' }],
    [{ namespace: undefined }],
    [{ apiVersion: 'helm.toolkit.fluxcd.io/v2', kind: 'HelmRelease' }],
  ])('of %j never passes', async (target) =>
    expect((await check(target)).found).toEqual(['error dangling-reference Kustomization/wiki']),
  );

  test('may name what a chart that was not read makes', async () => {
    expect((await check({ name: 'cache' }, {}, release('redis', {}, { namespace: 'wiki' }))).found).toEqual([]);
  });

  test('is passed over with wait', async () =>
    expect((await check({ name: 'websiet' }, { wait: true })).found).toEqual([]));
});
