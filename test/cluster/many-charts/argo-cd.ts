import { App } from 'cdk8s';
import * as current from 'cdk8s-waves';
import { application } from '../argo-cd/applications';
import { addArgoCd, NAMESPACE } from '../argo-cd/platform';
import { startArgoCd } from '../argo-cd/programs';
import { applyObjects, commit, importTraefikOf, install, kubectl, LOGIN, REPO_URL, startGit, synth } from '../harness';

/** An Argo CD that is no part of the platform, with an open project `default` and a login for the repository. */
export async function startOpenArgoCd(): Promise<void> {
  startGit();
  await install(
    synth((app) => {
      const chart = new current.WaveChart(app, 'argo-cd');
      new current.ArgoCdProject(chart, 'default', {
        argoCd: addArgoCd(chart),
        sourceRepos: ['*'],
        destinations: [{ namespace: '*' }],
        allowedClusterKinds: [{ group: '*', kind: '*' }],
      });
    }),
  );
  applyObjects({
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: 'git', namespace: NAMESPACE, labels: { 'argocd.argoproj.io/secret-type': 'repository' } },
    stringData: { ...LOGIN, url: REPO_URL },
  });
  // Comparing twenty Applications every few seconds would leave no processor time for their pods.
  await startArgoCd(NAMESPACE, '--app-resync=45');
}

/** Commits output folders, each under its key, tells Argo CD as a Git host's webhook would, and returns the commit. */
export function publish(folders: Record<string, string>): string {
  Object.values(folders).forEach(importTraefikOf);
  const revision = commit(folders);
  kubectl([
    'annotate',
    'applications',
    '--all',
    `--namespace=${NAMESPACE}`,
    '--overwrite',
    'argocd.argoproj.io/refresh=normal',
  ]);
  return revision;
}

/** An Application written by hand, for the whole folder of the same name. It prunes, and by default never retries. */
export function syncFolder(name: string, retry: object = { limit: 0 }): void {
  applyObjects({
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'Application',
    metadata: { name, namespace: NAMESPACE },
    spec: {
      project: 'default',
      source: { repoURL: REPO_URL, path: name },
      destination: { server: 'https://kubernetes.default.svc' },
      syncPolicy: { automated: { prune: true }, retry },
    },
  });
}

/** An app of apps for the folder of the same name. */
export function addRoot(app: App, name: string, defaults?: current.ArgoCdSyncProps, library = current) {
  const bootstrap = new library.WaveChart(app, `${name}-bootstrap`);
  const root = new library.ArgoCdAppOfApps(bootstrap, name, {
    namespace: NAMESPACE,
    repoUrl: REPO_URL,
    path: name,
    defaults,
  });
  for (const id of ['unordered-children', 'application-not-awaited'])
    library.Waves.of(root).waive(id, 'the cluster has the health check');
  return root;
}

export function expectFirstTry(...names: string[]): void {
  const outcomes = names.map((name) => {
    const { operationState, history } = application(name).status;
    return { name, phase: operationState.phase, retries: operationState.retryCount ?? 0, syncs: history?.length };
  });
  expect(outcomes).toEqual(names.map((name) => ({ name, phase: 'Succeeded', retries: 0, syncs: 1 })));
}
