import { ApiObject, App, JsonPatch } from 'cdk8s';
import {
  ArgoCd,
  ArgoCdApp,
  ArgoCdAppOfApps,
  ArgoCdInstall,
  ArgoCdProject,
  ArgoCdRepository,
  ArgoCdSource,
  ConfigurableIngress,
  ManifestSource,
  WaveChart,
} from 'cdk8s-waves';
import { sharedFile } from '../../support/shared';
import { BUSYBOX_IMAGE, REPO_URL } from '../harness';

/** Not the namespace that upstream's manifest assumes. */
export const NAMESPACE = 'gitops';

export interface Platform {
  /** Charts of one ConfigMap each, by name, with the charts that they depend on. */
  readonly charts: Record<string, string[]>;
  /** The charts that also have a Deployment that never starts. */
  readonly broken?: string[];
  readonly greeting?: Record<string, unknown>;
}

function pod(name: string, script: string, container: object = {}) {
  const spec = {
    terminationGracePeriodSeconds: 0,
    containers: [{ name, image: BUSYBOX_IMAGE, command: ['sh', '-c', script], ...container }],
  };
  return { metadata: { labels: { app: name } }, spec };
}

function deployment(chart: WaveChart, name: string, script: string): ApiObject {
  const template = pod(name, script, {
    readinessProbe: { exec: { command: ['test', '-f', '/ready'] }, periodSeconds: 1 },
  });
  return new ApiObject(chart, name, {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name },
    spec: { selector: { matchLabels: { app: name } }, template },
  });
}

/**
 * Several waves: a slow database, a hook Job, what needs both, and an Ingress that no controller will ever give an
 * address.
 */
function addBase(chart: WaveChart): void {
  const database = deployment(chart, 'database', 'sleep 3; touch /ready; sleep 9999');
  const template = pod('migrate', 'sleep 2');
  const migrate = new ApiObject(chart, 'migrate', {
    apiVersion: 'batch/v1',
    kind: 'Job',
    metadata: { name: 'migrate', annotations: { 'argocd.argoproj.io/hook': 'Sync' } },
    spec: { template: { ...template, spec: { ...template.spec, restartPolicy: 'Never' } } },
  });
  migrate.addDependency(database);
  deployment(chart, 'api', 'touch /ready; sleep 9999').addDependency(migrate);
  new ConfigurableIngress(chart, 'web', {
    host: 'api.example.com',
    serviceName: 'api',
    servicePort: 80,
    className: 'absent',
  });
}

export function addArgoCd(chart: WaveChart): ArgoCd {
  const install = ArgoCdInstall.fromManifests(ManifestSource.fromPath(sharedFile('corpus', 'argo-cd.yaml')));
  const argoCd = new ArgoCd(chart, 'argo-cd', { install, namespace: NAMESPACE });
  // No image can be pulled, so the real programs run beside the cluster instead.
  for (const workload of argoCd.manifests!.apiObjects.filter(
    ({ kind }) => kind === 'Deployment' || kind === 'StatefulSet',
  )) {
    workload.addJsonPatch(JsonPatch.add('/spec/replicas', 0));
  }
  return argoCd;
}

function addBootstrap(app: App) {
  const chart = new WaveChart(app, 'bootstrap');
  const argoCd = addArgoCd(chart);
  const project = new ArgoCdProject(chart, 'platform', {
    argoCd,
    sourceRepos: ['http://127.0.0.1:9418/*'],
    destinations: [{ namespace: '!kube-*' }],
    allowedClusterKinds: [{ kind: 'Namespace' }],
  });
  new ArgoCdRepository(chart, 'git', { argoCd, repoUrl: REPO_URL, secretName: 'git' });
  new ArgoCdAppOfApps(chart, 'root', { argoCd, project, repoUrl: REPO_URL, path: 'dist' });
  return { argoCd, project };
}

export function addPlatform(app: App, { charts: wanted, broken = [], greeting = {} }: Platform): void {
  const { argoCd, project } = addBootstrap(app);
  const charts = new Map<string, WaveChart>();
  for (const [name, dependencies] of Object.entries(wanted)) {
    const chart = new WaveChart(app, name, { namespace: name });
    charts.set(name, chart);
    for (const dependency of dependencies) chart.addDependency(charts.get(dependency)!);
    new ApiObject(chart, 'settings', {
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { name: 'settings' },
      data: { chart: name },
    });
    if (broken.includes(name)) deployment(chart, 'crashing', 'exit 1');
  }
  addBase(charts.get('base')!);

  const shop = charts.get('shop')!;
  const valuesFrom = { repoUrl: REPO_URL, files: ['greeting/production.yaml'] };
  const sources = [
    ArgoCdSource.helmFromGit({
      repoUrl: REPO_URL,
      path: 'greeting',
      valuesFrom,
      values: { data: { added: 'inline', ...greeting } },
    }),
  ];
  new ArgoCdApp(shop, 'greeting', { argoCd, project, sources, destinationNamespace: 'greeting', autoSync: true });
  new ArgoCdRepository(shop, 'charts', { argoCd, repoUrl: 'oci://registry.example.com/charts', secretName: 'charts' });
}
