import {
  ArgoCdAppOfApps,
  ArgoCdProject,
  ArgoCdRepository,
  Certificate,
  CertManagerInstall,
  CertManagerStack,
  NodePool,
  WaveChart,
} from 'cdk8s-waves';
import { importCertManager } from '../cert-manager/fixtures';
import {
  commit,
  getObject,
  install,
  kubectl,
  listObjects,
  LOGIN,
  NODE_NAME,
  REPO_URL,
  serveChart,
  startGit,
  synth,
} from '../harness';
import { application, expectStates, HEALTHY } from './applications';
import { addArgoCd, NAMESPACE } from './platform';
import { startArgoCd } from './programs';

const { ARGOCD_BIN, CERT_MANAGER_BIN_DIR, CERT_MANAGER_CHART } = process.env;

function platform(repoUrl: string): string {
  return synth((app) => {
    const bootstrap = new WaveChart(app, 'bootstrap');
    const argoCd = addArgoCd(bootstrap);
    // The project `default` is made by Argo CD's API server, which does not run here.
    const project = new ArgoCdProject(bootstrap, 'platform', {
      argoCd,
      sourceRepos: [REPO_URL, repoUrl],
      destinations: [{ namespace: '!kube-*' }],
      allowedClusterKinds: [{ group: '*', kind: '*' }],
    });
    new ArgoCdRepository(bootstrap, 'git', { argoCd, repoUrl: REPO_URL, secretName: 'git' });
    new ArgoCdAppOfApps(bootstrap, 'root', { argoCd, project, repoUrl: REPO_URL, path: 'dist' });

    const chart = new WaveChart(app, 'certificates');
    const certManager = new CertManagerStack(chart, 'cert-manager', {
      install: CertManagerInstall.throughArgoCd({ argoCd, project, repoUrl }),
      placement: NodePool.dedicated('pool', 'platform'),
    });
    new Certificate(chart, 'db', {
      issuer: certManager.addCaIssuer('private'),
      namespace: 'default',
      secretName: 'db',
      dnsNames: ['db.internal'],
    });
  });
}

(ARGOCD_BIN && CERT_MANAGER_BIN_DIR && CERT_MANAGER_CHART ? describe : describe.skip)(
  "upstream's cert-manager chart, installed by real Argo CD",
  () => {
    beforeAll(async () => {
      importCertManager(CERT_MANAGER_BIN_DIR!);
      // From here on only pods with the placement can start.
      kubectl(['label', 'node', NODE_NAME, 'pool=platform']);
      kubectl(['taint', 'node', NODE_NAME, 'pool=platform:NoSchedule']);
      startGit();
      const dist = platform(serveChart(CERT_MANAGER_CHART!));
      commit({ dist });
      await install(dist);
      kubectl([
        'patch',
        'secret',
        'git',
        `--namespace=${NAMESPACE}`,
        `--patch=${JSON.stringify({ stringData: LOGIN })}`,
      ]);
      await startArgoCd(NAMESPACE);
      await expectStates({ root: HEALTHY, 'root-certificates': HEALTHY, 'cert-manager': HEALTHY }, undefined, 200);
    }, 300_000);

    test.each(['root', 'root-certificates', 'cert-manager'])('%s syncs at the first try', (name) => {
      const { operationState, history } = application(name).status;
      expect([operationState.phase, operationState.retryCount, history.length]).toEqual(['Succeeded', undefined, 1]);
    });

    test('the issuers wait for the gate, and then sign', () => {
      const opened = Date.parse(getObject('job', 'cert-manager-gate', 'cert-manager').status.completionTime);
      const issuers = listObjects('clusterissuers');
      expect(issuers.map(({ metadata }) => metadata.name)).toContain('private');
      for (const { metadata } of issuers) expect(Date.parse(metadata.creationTimestamp)).toBeGreaterThanOrEqual(opened);
      expect(getObject('certificate', 'db', 'default').status.conditions).toContainEqual(
        expect.objectContaining({ type: 'Ready', status: 'True' }),
      );
    });

    test('each component has the placement, and keeps the OS selector', () => {
      const selectors = listObjects('deployments', 'cert-manager').map(({ spec }) => spec.template.spec.nodeSelector);
      expect(selectors).toEqual(Array(3).fill({ 'kubernetes.io/os': 'linux', pool: 'platform' }));
    });
  },
);
