// Commit dist/ to the repository below, then run `cdk8s-waves apply dist` once. It installs the bootstrap chart, and
// Argo CD does the rest.
import { App } from 'cdk8s';
import {
  ArgoCd,
  ArgoCdApp,
  ArgoCdAppOfApps,
  ArgoCdInstall,
  ArgoCdProject,
  ArgoCdRepository,
  ArgoCdSource,
  ManifestSource,
  TraefikWithPersistentAcme,
  WaveChart,
} from 'cdk8s-waves';

const repoUrl = 'https://git.example.com/platform.git';
const app = new App();

// The release is downloaded once and verified. With no network, name a local copy in ARGO_CD_MANIFEST.
const localCopy = process.env.ARGO_CD_MANIFEST;
const install = localCopy ? ArgoCdInstall.fromManifests(ManifestSource.fromPath(localCopy)) : ArgoCdInstall.release();

const bootstrap = new WaveChart(app, 'bootstrap');
const argoCd = new ArgoCd(bootstrap, 'argo-cd', { install });
new ArgoCdRepository(bootstrap, 'git', { argoCd, repoUrl, secretName: 'platform-git' });
new ArgoCdAppOfApps(bootstrap, 'root', { argoCd, repoUrl, revision: 'main', path: 'dist' });

const edge = new WaveChart(app, 'edge');
const traefik = new TraefikWithPersistentAcme(edge, 'traefik', { email: 'ops@example.com' });
argoCd.expose(edge, 'argocd', { host: 'cd.example.com', controller: traefik });

const data = new WaveChart(app, 'data');
const project = new ArgoCdProject(data, 'data', {
  argoCd,
  sourceRepos: ['https://airflow.apache.org', repoUrl],
  destinations: [{ namespace: 'airflow' }],
  allowedClusterKinds: [{ kind: 'Namespace' }],
});
// As Helm hooks, Airflow's two Jobs would run only after its pods are healthy, and the pods wait for the migration.
const duringSync = {
  useHelmHooks: false,
  applyCustomEnv: false,
  jobAnnotations: { 'argocd.argoproj.io/hook': 'Sync' },
};
new ArgoCdApp(data, 'airflow', {
  project,
  sources: [
    ArgoCdSource.helm({
      repoUrl: 'https://airflow.apache.org',
      chart: 'airflow',
      version: '1.15.0',
      valuesFrom: { repoUrl, revision: 'main', files: ['airflow/values.yaml'] },
      values: { migrateDatabaseJob: duringSync, createUserJob: duringSync },
    }),
  ],
  destinationNamespace: 'airflow',
  autoSync: true,
});

new ArgoCdApp(new WaveChart(app, 'security'), 'trivy-operator', {
  argoCd,
  sources: [
    ArgoCdSource.helm({
      repoUrl: 'https://aquasecurity.github.io/helm-charts',
      chart: 'trivy-operator',
      version: '0.34.0',
      values: { trivy: { severity: 'HIGH,CRITICAL', ignoreUnfixed: true } },
    }),
  ],
  destinationNamespace: 'trivy-system',
  autoSync: true,
  prune: true,
  selfHeal: true,
});

app.synth();
