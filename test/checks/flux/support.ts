import { object } from '../../input/files/support';
import { check, Files, repositoryWith, URL } from '../../input/repository/support';

export const OWN_SOURCE = { kind: 'GitRepository', name: 'flux-system', namespace: 'flux-system' };
/** What a user of Flux has no use for. */
export const FOREIGN = /(?<![-/])\bwaves?\b|Application|Argo|\bsync|construct|\bsplit\b/i;

export function inNamespace(namespace: string | undefined, body: any): any {
  return { ...body, metadata: { ...body.metadata, namespace } };
}

export function source(kind: string, name: string, spec: object, namespace = 'flux-system'): any {
  return object('source.toolkit.fluxcd.io/v1', kind, name, {
    metadata: { namespace },
    spec: { interval: '1h', ...spec },
  });
}

/** A Kustomization of the folder of its name. */
export function layer(name: string, spec: object = {}, namespace = 'flux-system'): any {
  return object('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', name, {
    metadata: { namespace },
    spec: { interval: '1h', path: `./${name}`, prune: true, sourceRef: OWN_SOURCE, ...spec },
  });
}

/** Of a remote chart of its name, or with a path of a local one. */
export function release(name: string, spec: object = {}, { namespace = 'default', ...chart }: any = {}): any {
  const sourceRef = chart.chart?.startsWith('./')
    ? OWN_SOURCE
    : { ...OWN_SOURCE, kind: 'HelmRepository', name: 'charts' };
  return object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', name, {
    metadata: { namespace },
    spec: { interval: '1h', chart: { spec: { chart: name, sourceRef, ...chart } }, ...spec },
  });
}

export const after = (...names: string[]) => ({ dependsOn: names.map((name) => ({ name })) });
export const namespace = (name: string) => object('v1', 'Namespace', name);

/** The files of a cluster that was bootstrapped. Each list of objects is a folder, and `top` is the cluster's own. */
export function cluster(
  { top = [], ...folders }: Record<string, object[]>,
  charts = 'https://charts.example.com',
): Files {
  return {
    'clusters/home/flux-system/gotk-sync.yaml': [
      source('GitRepository', 'flux-system', { url: URL, ref: { branch: 'main' } }),
      layer('flux-system', { path: './clusters/home' }),
    ],
    'clusters/home/top.yaml': [source('HelmRepository', 'charts', { url: charts }), ...top],
    ...Object.fromEntries(Object.entries(folders).map(([name, objects]) => [`${name}/objects.yaml`, objects])),
  };
}

/** Each finding as `severity id Kind/name`. Whatever a test is about, none may speak of another deployer. */
export async function findingsIn(files: Files, ...flags: string[]) {
  const report = await check(repositoryWith(files), ...flags);
  const said = report.findings.map(({ cause, fix }) => `${cause}. fix: ${fix}`);
  expect(said.filter((each) => FOREIGN.test(each))).toEqual([]);
  const found = report.findings.map(
    ({ severity, id, object: at }) => `${severity} ${id}${at ? ` ${at.kind}/${at.name}` : ''}`,
  );
  return { ...report, found, said: said.join('\n') };
}
