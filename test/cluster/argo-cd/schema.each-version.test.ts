import { join } from 'node:path';
import { Duration } from 'cdk8s';
import {
  ArgoCd,
  ArgoCdApp,
  ArgoCdAppOfApps,
  ArgoCdIgnoredFields,
  ArgoCdInstall,
  ArgoCdProject,
  ArgoCdPrunePropagation,
  ArgoCdRepository,
  ArgoCdSource,
  IngressTls,
  ManifestSource,
  NodePool,
  WaveChart,
} from 'cdk8s-waves';
import { sharedFile } from '../../support/shared';
import { bundleFiles, createNamespace, kubectl, synth, tryKubectl, waitHealthy } from '../harness';

const git = { repoUrl: 'https://git.example.com/platform.git', revision: 'main', path: 'shop' };
const STRICT = ['apply', '--server-side', '--force-conflicts', '--validate=strict', '--dry-run=server'];

beforeAll(async () => {
  createNamespace('argocd');
  kubectl(['apply', '--server-side', `--filename=${sharedFile('crds', 'argo-cd.yaml')}`]);
  for (const plural of ['applications', 'appprojects']) await waitHealthy('crd', `${plural}.argoproj.io`);
});

function addEveryField(chart: WaveChart, argoCd: ArgoCd): void {
  const project = new ArgoCdProject(chart, 'retail', {
    argoCd,
    description: 'Shops',
    sourceRepos: ['*'],
    sourceNamespaces: ['team-*'],
    destinations: [{ namespace: '*' }, { namespace: '*', cluster: 'edge' }],
    allowedClusterKinds: [{ group: '*', kind: '*' }],
    deniedClusterKinds: [{ kind: 'Node' }],
    deniedNamespacedKinds: [{ kind: 'ResourceQuota' }],
  });
  new ArgoCdRepository(chart, 'charts', { project, repoUrl: 'oci://ghcr.io/example', secretName: 'charts' });
  const helm = {
    releaseName: 'shop',
    valuesFiles: ['a.yaml'],
    valuesFrom: { ...git, files: ['b.yaml'] },
    skipCrds: true,
  };
  new ArgoCdApp(chart, 'everything', {
    project,
    sources: [
      ArgoCdSource.helm({
        ...helm,
        repoUrl: 'oci://ghcr.io/example',
        chart: 'shop',
        version: '1.*',
        values: { a: { b: [1] } },
      }),
      ArgoCdSource.helmFromGit({ ...git, values: { a: null } }),
      ArgoCdSource.kustomize({ ...git, namePrefix: 'a-', nameSuffix: '-b', images: ['a=b:1'], components: ['c'] }),
      ArgoCdSource.directory({ ...git, recurse: true, include: ['a*', 'b*'], exclude: ['c*'] }),
      ArgoCdSource.plugin({ ...git, name: 'cdk8s', env: { A: '1' } }),
    ],
    destinationNamespace: 'shop',
    destinationCluster: 'edge',
    autoSync: true,
    prune: true,
    selfHeal: true,
    cascadeDelete: true,
    retry: { limit: -1, backoff: Duration.seconds(1), factor: 3, maxBackoff: Duration.minutes(1), refresh: true },
    syncOptions: { serverSideApply: true, confirmPrune: true, prunePropagation: ArgoCdPrunePropagation.BACKGROUND },
    ignoreDifferences: [
      ArgoCdIgnoredFields.injectedCaBundles(),
      ArgoCdIgnoredFields.autoscaledReplicas('web'),
      ArgoCdIgnoredFields.rancherPublicEndpoints(),
      ArgoCdIgnoredFields.custom({ group: '*', kind: '*', namespace: 'shop', managedFieldsManagers: ['rancher'] }),
    ],
  });
}

test.each([
  ['the release manifest', () => ManifestSource.fromPath(sharedFile('corpus', 'argo-cd.yaml'))],
  [
    'a Helm chart',
    () =>
      ManifestSource.fromHelmChart({
        chart: join(__dirname, '..', '..', 'fixtures', 'argo-cd', 'chart'),
        releaseName: 'argocd',
      }),
  ],
])(
  "Argo CD from %s, an app of apps and every field of ours pass strict validation against upstream's CRDs",
  (_, source) => {
    const folder = synth((app) => {
      const bootstrap = new WaveChart(app, 'bootstrap');
      const argoCd = new ArgoCd(bootstrap, 'argo-cd', {
        install: ArgoCdInstall.fromManifests(source()),
        placement: NodePool.dedicated('pool', 'platform'),
      });
      new ArgoCdAppOfApps(bootstrap, 'root', { argoCd, ...git });
      const shop = new WaveChart(app, 'shop');
      argoCd.expose(shop, 'argocd', { host: 'cd.example.com', className: 'traefik', tls: IngressTls.none() });
      addEveryField(shop, argoCd);
    });
    const output = kubectl([...STRICT, ...bundleFiles(folder).map((file) => `--filename=${file}`)]);

    for (const name of ['root', 'root-shop', 'everything'])
      expect(output).toContain(`application.argoproj.io/${name} serverside-applied`);
  },
);

test('that validation refuses a misspelt field', () => {
  const spec = { project: 'default', destination: {}, source: { repoURL: git.repoUrl, revision: 'main' } };
  const application = {
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'Application',
    metadata: { name: 'wrong', namespace: 'argocd' },
    spec,
  };
  expect(tryKubectl([...STRICT, '--filename=-'], application).stderr).toContain('.spec.source.revision');
});
