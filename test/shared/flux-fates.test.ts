// What follows from an object's fate under Flux. test/change/removals has the fates that were seen on the real one.
import { App } from 'cdk8s';
import { FluxSync, WaveChart } from 'cdk8s-waves';
import { join } from 'node:path';
import { command } from '../support/cli';
import { scratch } from '../support/charts';
import { chart, Files, repositoryWith } from '../input/repository/support';
import {
  add,
  annotated,
  claim,
  configMap,
  namespace,
  object,
  storageClass,
  widget,
  widgetCrd,
} from '../support/objects';
import { diff } from '../change/outcome';
import { AROUND_FLUX } from '../change/removals/flux';
import { binding, GIT_URL } from '../change/removals/table';

const sourceRef = { kind: 'GitRepository', name: 'flux-system', namespace: 'flux-system' };
const placed = (body: any, where: string) => ({ ...body, metadata: { ...body.metadata, namespace: where } });
const ofFlux = (api: string, kind: string, name: string, spec: object) =>
  placed(object(api, kind, name, { spec: { interval: '1h', ...spec } }), 'flux-system');

const layer = (name: string, spec: object = {}) =>
  ofFlux('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', name, { path: name, prune: true, sourceRef, ...spec });

const CHARTS = ofFlux('source.toolkit.fluxcd.io/v1', 'HelmRepository', 'charts', { url: 'https://charts.example.com' });

function release(
  name: string,
  spec: object = {},
  from: object = { ...sourceRef, kind: 'HelmRepository', name: 'charts' },
) {
  const chartName = from === sourceRef ? `charts/${name}` : name;
  const body = ofFlux('helm.toolkit.fluxcd.io/v2', 'HelmRelease', name, {
    chart: { spec: { chart: chartName, sourceRef: from } },
    ...spec,
  });
  return placed(body, 'ns');
}

/** @param folders the objects of each Kustomization, besides one that stays */
function repository(definitions: object[], folders: Record<string, object[]> = {}, files: Files = {}): string {
  const contents = Object.entries(folders).map(([name, all]) => [
    `${name}/all.yaml`,
    [configMap(`of-${name}`), ...all],
  ]);
  const root = [namespace('ns'), CHARTS, ...definitions];
  return repositoryWith({ ...AROUND_FLUX, 'root/all.yaml': root, ...Object.fromEntries(contents), ...files }, GIT_URL);
}

const data = claim('data');
const CLAIM = 'PersistentVolumeClaim/data';
const LOST = [`error data-removed ${CLAIM}`];

describe('a suspended Kustomization', () => {
  const suspended = (...objects: object[]) => repository([layer('a', { suspend: true })], { a: objects });

  test('deletes a claim once it is resumed, and goes on granting a right until then', async () => {
    expect(await diff(suspended(data, binding({ namespace: 'ns' })), suspended())).toMatchObject({
      fates: { [CLAIM]: 'left-behind', 'RoleBinding/admins': 'left-behind' },
      found: [...LOST, 'error removed-but-in-force RoleBinding/admins'],
    });
  });

  test('applies no change', async () => {
    const { fates } = await diff(suspended(configMap('b')), suspended(configMap('b', { c: 'd' })));
    expect(fates).toEqual({ 'ConfigMap/b': 'refused' });
  });

  test('leaves its objects when it is removed', async () => {
    expect(await diff(suspended(data), repository([]))).toMatchObject({ status: 0, fates: { [CLAIM]: 'left-behind' } });
  });
});

describe('a claim that moves to another Kustomization', () => {
  const AFTER_B = { dependsOn: [{ name: 'b' }] };
  const move = (before: object, after = before, [old, now] = [data, data]) =>
    diff(
      repository([layer('a', before), layer('b')], { a: [old], b: [] }),
      repository([layer('a', after), layer('b')], { a: [], b: [now] }),
    );
  const marked = (key: string, value: string) => annotated(data, { [`kustomize.toolkit.fluxcd.io/${key}`]: value });
  const unpruned = marked('prune', 'disabled');

  test.each<[string, Parameters<typeof move>]>([
    ['depends on the new one', [AFTER_B]],
    ['does not prune', [{ prune: false }]],
    ['finds it marked', [{}, {}, [unpruned, unpruned]]],
  ])('is safe if its old one %s', async (_, how) => {
    expect(await move(...how)).toMatchObject({ fates: { [CLAIM]: 'updated' }, found: [] });
  });

  test.each<[string, Parameters<typeof move>]>([
    ['the dependency comes in the same change', [{}, AFTER_B]],
    ['pruning ends in the same change', [{}, { prune: false }]],
    ['the mark comes in the same change', [{}, {}, [data, unpruned]]],
    ['the new one leaves its labels as they are', [AFTER_B, AFTER_B, [data, marked('ssa', 'IfNotPresent')]]],
  ])('is not if %s', async (_, how) => {
    expect(await move(...how)).toMatchObject({ fates: { [CLAIM]: 'may-be-replaced' }, found: LOST });
  });
});

test('force does not replace a claim that may not grow, since admission refuses that', async () => {
  const sized = (storage: string) =>
    repository([layer('a', { force: true })], {
      a: [storageClass('fixed'), claim('data', { storageClassName: 'fixed', resources: { requests: { storage } } })],
    });
  expect((await diff(sized('2Gi'), sized('3Gi'))).found).toEqual([`error rejected-update ${CLAIM}`]);
  expect((await diff(sized('2Gi'), sized('1Gi'))).found).toEqual([`error object-replaced ${CLAIM}`]);
});

test('a Kustomization that is only taken off the list is deleted, though its files stay', async () => {
  const listing = (...resources: string[]) =>
    repository(
      [layer('apps')],
      { a: [data] },
      {
        'apps/kustomization.yaml': JSON.stringify({ resources: ['note.yaml', ...resources] }),
        'apps/note.yaml': [configMap('note')],
        'apps/a.yaml': [layer('a')],
      },
    );
  const { fates, found } = await diff(listing('a.yaml'), listing());
  expect([fates[CLAIM], found]).toEqual(['deleted', expect.arrayContaining(LOST)]);
});

describe('a release whose chart was not rendered', () => {
  const wiki = release('wiki');
  const lost = async (before: string, after: string) =>
    (await diff(before, after)).found.filter((each) => each.includes('data-removed'));
  const UNINSTALLED = ['error data-removed HelmRelease/wiki'];

  test('loses its claims if it is removed or renamed, unless it is suspended or not pruned', async () => {
    expect(await lost(repository([wiki]), repository([]))).toEqual(UNINSTALLED);
    expect(await lost(repository([wiki]), repository([release('notes', { releaseName: 'wiki' })]))).toEqual(
      UNINSTALLED,
    );
    expect(await lost(repository([release('wiki', { suspend: true })]), repository([]))).toEqual([]);
    const unpruned = (...objects: object[]) => repository([layer('a', { prune: false })], { a: objects });
    expect(await lost(unpruned(wiki), unpruned())).toEqual([]);
  });

  test('may lose them if it moves to another Kustomization', async () => {
    const layers = [layer('a'), layer('b')];
    const [before, after] = [repository(layers, { a: [wiki], b: [] }), repository(layers, { a: [], b: [wiki] })];
    expect(await lost(before, after)).toEqual(UNINSTALLED);
  });

  test('is missed by what uses its kinds or its namespace', async () => {
    const operator = release('cert-manager', { targetNamespace: 'certs', install: { createNamespace: true } });
    const users = [
      object('cert-manager.io/v1', 'Issuer', 'own', { spec: { selfSigned: {} } }),
      placed(configMap('trust'), 'certs'),
    ];
    const side = (...releases: object[]) => repository([layer('a'), ...releases], { a: users });
    expect((await diff(side(operator), side())).found).toEqual(
      expect.arrayContaining(['warning removed-but-used ConfigMap/trust', 'warning removed-but-used Issuer/own']),
    );
  });
});

describe('a release that is removed', () => {
  const removed = (files: Files) => {
    const side = (...releases: object[]) =>
      repository([layer('a'), ...releases], { a: [widget('one')] }, chart('charts/widgets', files));
    return diff(side(release('widgets', {}, sourceRef)), side());
  };

  test('takes the resources of a templated CRD along', async () => {
    expect(await removed({ 'templates/crd.yaml': [widgetCrd()] })).toMatchObject({
      fates: { 'CustomResourceDefinition/widgets.example.com': 'deleted', 'Widget/one': 'deleted' },
      found: ['error data-removed CustomResourceDefinition/widgets.example.com', 'warning removed-but-used Widget/one'],
    });
  });

  test('but not of one that Helm keeps', async () => {
    const crd = annotated(widgetCrd(), { 'helm.sh/resource-policy': 'keep' });
    const { fates, found } = await removed({ 'templates/crd.yaml': [crd] });
    expect([fates['Widget/one'], found]).toEqual([
      undefined,
      ['warning data-left-behind CustomResourceDefinition/widgets.example.com'],
    ]);
  });
});

test('a folder that nothing deploys is not said to be for Argo CD', async () => {
  const { reasons, fates } = await diff(repository([], { loose: [data] }), repository([], { loose: [] }));
  expect([fates, reasons]).toEqual([{ [CLAIM]: 'deleted' }, []]);
});

describe.each<[string, () => string, (root: string) => string]>([
  ['an output folder', scratch, (root) => join(root, 'dist')],
  ['a repository', () => repository([layer('platform', { path: 'dist/flux/root.bootstrap' })]), (root) => root],
])("FluxSync's charts in %s", (_, newRoot, compared) => {
  function synthesised(charts: Record<string, object[]>): string {
    const root = newRoot();
    const app = new App({ outdir: join(root, 'dist') });
    new FluxSync(new WaveChart(app, 'bootstrap'), 'root', { path: 'dist' });
    for (const [name, objects] of Object.entries(charts)) {
      const made = new WaveChart(app, name);
      for (const body of [configMap(`of-${name}`), ...objects]) add(made, body);
    }
    app.synth();
    return compared(root);
  }
  const settings = configMap('settings');

  test('trade objects with no deletion', async () => {
    const [before, after] = [synthesised({ a: [data], b: [settings] }), synthesised({ a: [settings], b: [data] })];
    expect(await diff(before, after)).toMatchObject({
      fates: { [CLAIM]: 'updated', 'ConfigMap/settings': 'updated' },
      found: [],
    });
  });

  test('lose what leaves the app, with its chart or not, but for the data', async () => {
    for (const rest of [{ a: [], b: [] }, { b: [] }] as Record<string, object[]>[]) {
      expect(await diff(synthesised({ a: [data, settings], b: [] }), synthesised(rest))).toMatchObject({
        fates: { [CLAIM]: 'left-behind', 'ConfigMap/settings': 'deleted' },
        found: [`warning data-left-behind ${CLAIM}`],
      });
    }
  });
});

test('a release that was not read and moves is told why it may go, and how to move it', async () => {
  const layers = [layer('a'), layer('b')];
  const sides = [
    repository(layers, { a: [release('wiki')], b: [] }),
    repository(layers, { a: [], b: [release('wiki')] }),
  ];
  const { status, stdout } = await command(['diff', ...sides], { env: process.env });
  expect(status).toBe(1);
  expect(stdout).toMatch(/data-removed: .*Kustomization a prunes it.* fix: mark it \S+prune: disabled/);
  expect(stdout).toContain('1 object with another owner');
});

test('a new dependsOn is not in time for a move because a patch changes too', async () => {
  const patches = [{ target: { kind: 'ConfigMap' }, patch: '- { op: add, path: /data/c, value: d }' }];
  const old = repository([layer('a'), layer('b')], { a: [data], b: [] });
  const now = repository([layer('a', { dependsOn: [{ name: 'b' }], patches }), layer('b')], { a: [], b: [data] });
  expect((await diff(old, now)).found).toEqual(LOST);
});
