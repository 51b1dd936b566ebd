import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { ApiObject, App } from 'cdk8s';
import * as current from 'cdk8s-waves';
import {
  applyObjects,
  CLUSTER_STATE,
  commit,
  eventually,
  exists,
  getObject,
  install,
  LOGIN,
  releasedLibrary,
  REPO_URL,
  startGit,
  synth,
} from '../harness';
import { application } from './applications';
import { addArgoCd, NAMESPACE } from './platform';
import { startArgoCd } from './programs';

const claim = {
  apiVersion: 'v1',
  kind: 'PersistentVolumeClaim',
  spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } },
};

function bundles(library: typeof current, namespace: string, holder: string): string {
  const app = new App({ outdir: mkdtempSync(join(CLUSTER_STATE, 'dist-')) });
  for (const name of ['shop', 'storage']) {
    const chart = new library.WaveChart(app, name, { namespace });
    new ApiObject(chart, 'settings', { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name } });
    if (name === holder) new ApiObject(chart, 'data', { ...claim, metadata: { name: 'data' } });
  }
  app.synth();
  return app.outdir;
}

const publish = (holder: string) =>
  commit({ released: bundles(releasedLibrary(), 'released', holder), current: bundles(current, 'current', holder) });

/** Only the chart that the claim leaves is synced, as when its Application is the quicker of the two. */
const shopOf = (name: string) => ({
  apiVersion: 'argoproj.io/v1alpha1',
  kind: 'Application',
  metadata: { name, namespace: NAMESPACE },
  spec: {
    project: 'default',
    source: { repoURL: REPO_URL, path: name, directory: { include: 'shop.*' } },
    destination: { server: 'https://kubernetes.default.svc', namespace: name },
    syncPolicy: { automated: { prune: true }, syncOptions: ['CreateNamespace=true'] },
  },
});

(process.env.ARGOCD_BIN ? test : test.skip)(
  "a pruning Argo CD keeps a claim that moves to another chart, and deleted the last release's",
  async () => {
    startGit();
    publish('shop');
    await install(
      synth((app) => {
        const chart = new current.WaveChart(app, 'argo-cd');
        const open = {
          sourceRepos: ['*'],
          destinations: [{ namespace: '*' }],
          allowedClusterKinds: [{ group: '*', kind: '*' }],
        };
        new current.ArgoCdProject(chart, 'default', { argoCd: addArgoCd(chart), ...open });
      }),
    );
    const labels = { 'argocd.argoproj.io/secret-type': 'repository' };
    const login = {
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { name: 'git', namespace: NAMESPACE, labels },
      stringData: { ...LOGIN, url: REPO_URL },
    };
    applyObjects(login, shopOf('released'), shopOf('current'));
    await startArgoCd(NAMESPACE);
    const syncedTo = (name: string) => application(name).status?.operationState;
    await eventually(
      () => expect(['released', 'current'].map((name) => syncedTo(name)?.phase)).toEqual(['Succeeded', 'Succeeded']),
      { seconds: 75 },
    );
    const { uid } = getObject('pvc', 'data', 'current').metadata;
    expect(exists('pvc', 'data', 'released')).toBe(true);

    const revision = publish('storage');

    await eventually(
      () => {
        expect(syncedTo('current')).toMatchObject({ phase: 'Succeeded', syncResult: { revision } });
        expect(exists('pvc', 'data', 'released')).toBe(false);
      },
      { seconds: 75 },
    );
    expect(getObject('pvc', 'data', 'current').metadata).toMatchObject({ uid });
    expect(getObject('pvc', 'data', 'current').metadata.deletionTimestamp).toBeUndefined();
  },
  300_000,
);
