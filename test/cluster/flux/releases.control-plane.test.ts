import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { loadAll } from 'js-yaml';
import { after, cluster, findingsIn, layer, release } from '../../checks/flux/support';
import { configMap, folderWith, object } from '../../input/files/support';
import { echoChart, everyRelease, packagedEcho, releasesIn } from '../../input/repository/flux/every-release';
import { Files, repositoryWith } from '../../input/repository/support';
import {
  applyObjects,
  commit,
  eventually,
  exists,
  getObject,
  isolated,
  KUBECONFIG,
  listObjects,
  serveChart,
  startGit,
} from '../harness';
import { describeWithFlux, FLUX_NAMESPACE, KUSTOMIZATIONS, readyConditionOf, startFlux } from './programs';

const byName = (bodies: any[]) =>
  Object.fromEntries(bodies.map((body) => [`${body.kind}/${body.metadata.name}`, body]));

function commitFiles(files: Files): void {
  const root = folderWith(files);
  commit(Object.fromEntries(Object.keys(files).map((path) => [path.split('/')[0], join(root, path.split('/')[0])])));
}

/** With valuesFiles, source-controller puts the generation of its HelmChart after a chart's version. */
const GENERATION = /(?<=chart: [\d.]+)\+\d+/g;

/** What Helm has stored of a release, less the hooks that only a test runs. */
function storedBy({ status }: any): any[] {
  const [{ name, namespace }] = status.history;
  const get = (what: string) =>
    loadAll(
      execFileSync('helm', ['get', what, name, `--namespace=${status.storageNamespace}`], {
        env: { PATH: process.env.PATH, ...isolated(), KUBECONFIG },
        encoding: 'utf8',
      }).replace(GENERATION, ''),
    ) as any[];
  const bodies = [...get('manifest'), ...get('hooks')].filter(
    (body) => body && body.metadata.annotations?.['helm.sh/hook'] !== 'test',
  );
  return bodies.map((body) => ({ ...body, metadata: { ...body.metadata, namespace } }));
}

const creator = release(
  'creator',
  { targetNamespace: 'late', install: { createNamespace: true } },
  { chart: './charts/echo' },
);
const CRD_CHART = './charts/operator';
const GIZMO = object('example.com/v1', 'Gizmo', 'one');
const GIZMOS = object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', 'gizmos.example.com', {
  spec: {
    group: 'example.com',
    scope: 'Cluster',
    names: { kind: 'Gizmo', plural: 'gizmos' },
    versions: [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } }],
  },
});
/** For each Kustomization: its fields, its objects, our error, and what Flux says of it. */
const FAULTS: Record<string, [object, object[], string, RegExp]> = {
  homeless: [{}, [configMap('homeless')], 'no-namespace', /namespace not specified/],
  crd: [{}, [release('operator', {}, { chart: CRD_CHART }), GIZMO], 'needs-later-layer', /no matches for kind "Gizmo"/],
  namespace: [{}, [creator, configMap('beside', 'late')], 'needs-later-layer', /namespaces "late" not found/],
  parent: [{ wait: true, timeout: '30s' }, [layer('child', after('parent'))], 'cycle', /health check/],
};

describeWithFlux('under helm-controller', () => {
  let all: ReturnType<typeof everyRelease>;
  const faulty = {
    ...Object.fromEntries(Object.entries(FAULTS).map(([name, [, objects]]) => [`${name}/all.yaml`, objects])),
    'child/all.yaml': [configMap('child', 'default')],
    ...echoChart('charts/operator', { 'crds/all.yaml': [GIZMOS] }),
  };
  const faultyLayers = Object.entries(FAULTS).map(([name, [spec]]) => layer(name, spec));

  beforeAll(() => {
    all = everyRelease(serveChart(join(packagedEcho('1.2.0'), 'echo-1.2.0.tgz')));
    startGit();
    commitFiles({ ...all.files, ...faulty });
    startFlux();
    applyObjects(...all.top, ...faultyLayers);
  }, 120_000);

  test('every release has the objects that we render', async () => {
    const installed = await eventually(
      () => {
        const releases = listObjects('helmreleases', 'default');
        expect(releases).not.toEqual([]);
        expect(releases.map(readyConditionOf).filter(({ status }) => status !== 'True')).toEqual([]);
        return releases;
      },
      { seconds: 90 },
    );
    const ours = await releasesIn(repositoryWith({ ...cluster({ top: all.top }), ...all.files }), true, {
      PATH: process.env.PATH,
      ...isolated(),
    });
    expect(Object.keys(ours).sort()).toEqual(installed.map(({ metadata }) => metadata.name).sort());
    for (const each of installed) {
      const templated = ours[each.metadata.name].documents.filter(({ origin }) => !origin.isOfCrdsFolder);
      expect(byName(templated.map(({ body }) => body))).toEqual(byName(storedBy(each)));
    }
    const ofFolders = Object.values(ours).flatMap(({ documents }) =>
      documents.filter(({ origin }) => origin.isOfCrdsFolder),
    );
    const crds = listObjects('crd').filter(({ spec }) => spec.group === 'example.com');
    const marks = ({ metadata: { name, labels } }: any) => ({ name, labels });
    expect(ofFolders.map(({ body }) => marks(body))).toEqual(crds.map(marks));
    expect(exists('configmap', 'stray')).toBe(false);
  }, 150_000);

  test('what check calls an error does not come up', async () => {
    const { findings } = await findingsIn({
      ...cluster({ top: faultyLayers }),
      ...faulty,
      ...echoChart('charts/echo'),
    });
    const errors = findings.filter(({ severity }) => severity === 'error').map(({ id }) => id);
    expect(errors.sort()).toEqual(
      Object.values(FAULTS)
        .map(([, , id]) => id)
        .sort(),
    );
    const said = (name: string) => readyConditionOf(getObject(KUSTOMIZATIONS, name, FLUX_NAMESPACE)).message;
    await eventually(() => {
      for (const [name, [, , , message]] of Object.entries(FAULTS)) expect(said(name)).toMatch(message);
      expect(said('child')).toMatch(/dependency .* is not ready/);
    });
    expect(['operator', 'creator'].filter((name) => exists('helmrelease', name))).toEqual([]);
  }, 90_000);
});
