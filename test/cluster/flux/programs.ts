import { execFileSync } from 'node:child_process';
import { join, resolve } from 'node:path';
import { loadAll } from 'js-yaml';
import {
  applyObjects,
  Background,
  eventually,
  isolated,
  kubeconfigOf,
  kubectl,
  listObjects,
  LOGIN,
  REPO_URL,
  startProcess,
  stateFolder,
} from '../harness';

export const FLUX_NAMESPACE = 'flux-system';
export const KUSTOMIZATIONS = 'kustomizations.kustomize.toolkit.fluxcd.io';
const CONTROLLERS = ['source-controller', 'kustomize-controller', 'helm-controller'] as const;
const ARTIFACTS = '127.0.0.1:9790';

/** Skipped, and reported so, where the controllers are absent. */
export const describeWithFlux = process.env.FLUX_BIN_DIR ? describe : describe.skip;

/** What `flux bootstrap` installs, without the pods. */
function installFlux(): void {
  const yaml = execFileSync('flux', ['install', '--export', `--components=${CONTROLLERS}`], {
    env: { PATH: process.env.PATH, ...isolated() },
    encoding: 'utf8',
    maxBuffer: 1 << 24,
  });
  const objects = loadAll(yaml) as any[];
  applyObjects(...objects.filter((each) => each && each.kind !== 'Deployment'));
  kubectl(['wait', '--for=condition=Established', '--timeout=30s', 'crd', '--all']);
  const metadata = { name: FLUX_NAMESPACE, namespace: FLUX_NAMESPACE };
  applyObjects(
    { apiVersion: 'v1', kind: 'Secret', metadata, stringData: LOGIN },
    {
      apiVersion: 'source.toolkit.fluxcd.io/v1',
      kind: 'GitRepository',
      metadata,
      spec: { url: REPO_URL, ref: { branch: 'main' }, interval: '2s', secretRef: { name: FLUX_NAMESPACE } },
    },
  );
}

/**
 * Installs Flux with the GitRepository flux-system, after `startGit` and a first `commit`, and runs its controllers
 * beside the cluster in place of their pods.
 */
export function startFlux(): Record<(typeof CONTROLLERS)[number], Background> {
  installFlux();
  const flags = {
    'source-controller': [
      `--storage-path=${stateFolder('artifacts')}`,
      `--storage-addr=${ARTIFACTS}`,
      `--storage-adv-addr=${ARTIFACTS}`,
    ],
    'kustomize-controller': ['--no-remote-bases'],
    'helm-controller': [],
  };
  const start = (name: (typeof CONTROLLERS)[number], at: number) =>
    startProcess(
      join(resolve(process.env.FLUX_BIN_DIR!), name),
      ['--metrics-addr=0', `--health-addr=127.0.0.1:${9440 + at}`, '--requeue-dependency=2s', ...flags[name]],
      {
        ...isolated(),
        KUBECONFIG: kubeconfigOf(name, FLUX_NAMESPACE),
        RUNTIME_NAMESPACE: FLUX_NAMESPACE,
        TMPDIR: stateFolder('tmp'),
      },
    );
  return Object.fromEntries(CONTROLLERS.map((name, at) => [name, start(name, at)])) as any;
}

export function readyConditionOf({ status }: any): { status?: string; reason?: string; message?: string } {
  return status?.conditions?.find(({ type }) => type === 'Ready') ?? {};
}

export function hasApplied(kustomization: any, revision: string): boolean {
  const { metadata, status } = kustomization;
  return (
    readyConditionOf(kustomization).status === 'True' &&
    status.observedGeneration === metadata.generation &&
    status.lastAppliedRevision.endsWith(revision)
  );
}

/** Waits until every Kustomization is ready at this commit, and returns them. */
export function expectReconciled(revision: string, seconds = 120): Promise<any[]> {
  return eventually(
    () => {
      const all = listObjects(KUSTOMIZATIONS);
      const behind = all.filter((each) => !hasApplied(each, revision));
      expect(all).not.toEqual([]);
      expect(behind.map((each) => `${each.metadata.name}: ${readyConditionOf(each).message}`)).toEqual([]);
      return all;
    },
    { seconds },
  );
}
