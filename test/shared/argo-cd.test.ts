import { createHash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { App, Testing } from 'cdk8s';
import { ArgoCd, ArgoCdAppOfApps, ArgoCdInstall, IngressTls, ManifestSource, NodePool, WaveChart } from 'cdk8s-waves';
import { loadAll } from 'js-yaml';
import { only, scratch, waveOf } from '../support/charts';
import { cli } from '../support/cli';
import { sharedFile } from '../support/shared';

const RELEASE = sharedFile('corpus', 'argo-cd.yaml');
const CHART = join(__dirname, '..', 'fixtures', 'argo-cd', 'chart');
const HEALTH_KEY = 'resource.customizations.health.argoproj.io_Application';

const read = (file: string) => loadAll(readFileSync(file, 'utf8')).filter(Boolean) as any[];
const workloadsOf = (objects: any[]) => objects.filter((object) => object.spec?.template);

function bootstrap(source: ManifestSource) {
  const app = new App({ outdir: scratch() });
  const chart = new WaveChart(app, 'bootstrap');
  const argoCd = new ArgoCd(chart, 'argo-cd', {
    install: ArgoCdInstall.fromManifests(source),
    namespace: 'gitops',
    placement: NodePool.dedicated('pool', 'platform'),
  });
  argoCd.expose(chart, 'argocd', { host: 'cd.example.com', className: 'traefik', tls: IngressTls.fromSecret('tls') });
  new ArgoCdAppOfApps(chart, 'root', { argoCd, repoUrl: 'https://git.example.com/platform.git', path: 'dist' });
  new WaveChart(app, 'shop');
  app.synth();
  return { outdir: app.outdir, objects: Testing.synth(chart) };
}

describe("upstream's release manifest", () => {
  let result: ReturnType<typeof bootstrap>;
  beforeAll(() => {
    result = bootstrap(ManifestSource.fromPath(RELEASE));
  });

  test('is what ArgoCdInstall.release pins', () => {
    const fromUrl = jest.spyOn(ManifestSource, 'fromUrl');
    ArgoCdInstall.release();
    expect(fromUrl.mock.calls[0][1]).toBe(createHash('sha256').update(readFileSync(RELEASE)).digest('hex'));
  });

  test('loses no object, and has nothing left in or bound to the namespace that it assumes', () => {
    const identity = ({ kind, metadata }: any) => `${kind}/${metadata.name}`;
    expect(result.objects.map(identity).sort()).toEqual(
      [...read(RELEASE).map(identity), 'Namespace/gitops', 'Ingress/argocd', 'Application/root'].sort(),
    );
    const namespaces = result.objects
      .flatMap((object) => [object.metadata, ...(object.subjects ?? [])])
      .map(({ namespace }) => namespace);
    expect(new Set(namespaces)).toEqual(new Set(['gitops', undefined]));
  });

  test('has every workload on the pool, and no later than the root', () => {
    expect(workloadsOf(result.objects)).toHaveLength(7);
    for (const { spec } of workloadsOf(result.objects)) {
      expect(spec.template.spec).toMatchObject({
        nodeSelector: { 'kubernetes.io/os': 'linux', pool: 'platform' },
        tolerations: [{ key: 'pool' }],
      });
    }
    for (const [kind, name] of [
      ['StatefulSet', 'argocd-application-controller'],
      ['Deployment', 'argocd-repo-server'],
      ['Deployment', 'argocd-server'],
    ]) {
      expect(waveOf(result.objects, kind, name)).toBeLessThanOrEqual(waveOf(result.objects, 'Application'));
    }
  });

  test('keeps its settings beside ours, and its CRDs for ever', () => {
    expect(only(result.objects, 'ConfigMap', 'argocd-cm').data).toEqual({
      ...only(read(RELEASE), 'ConfigMap', 'argocd-cm').data,
      [HEALTH_KEY]: ArgoCd.APPLICATION_HEALTH_CHECK,
      url: 'https://cd.example.com',
    });
    const { annotations } = only(result.objects, 'CustomResourceDefinition', 'applicationsets.argoproj.io').metadata;
    expect(annotations['argocd.argoproj.io/sync-options'].split(',').sort()).toEqual([
      'Delete=false',
      'Prune=false',
      'ServerSideApply=true',
    ]);
  });

  test('passes check', () => {
    expect(cli(['check', '--strict', result.outdir])).toMatchObject({ status: 0 });
  });
});

test('a Helm chart gets its values, the same changes, and its hook before its pods', () => {
  const valuesFile = join(scratch(), 'values.yaml');
  writeFileSync(valuesFile, 'configs: {cm: {exec.enabled: true, timeout.reconciliation: 1m}}');
  const values = { configs: { cm: { 'timeout.reconciliation': '5m', 'admin.enabled': null } } };
  const { objects } = bootstrap(
    ManifestSource.fromHelmChart({ chart: CHART, releaseName: 'cd', values, valuesFiles: [valuesFile] }),
  );

  expect(only(objects, 'ConfigMap', 'argocd-cm').data).toEqual({
    'exec.enabled': 'true',
    'timeout.reconciliation': '5m',
    url: 'https://cd.example.com',
    [HEALTH_KEY]: ArgoCd.APPLICATION_HEALTH_CHECK,
  });
  expect(only(objects, 'ConfigMap', 'argocd-cmd-params-cm').data).toEqual({ 'server.insecure': 'true' });
  expect(only(objects, 'Ingress').spec.rules[0].http.paths[0].backend.service.name).toBe('cd-server');
  expect(workloadsOf(objects).map(({ spec }) => spec.template.spec.nodeSelector.pool)).toEqual([
    'platform',
    'platform',
  ]);
  expect(waveOf(objects, 'Job')).toBeLessThan(waveOf(objects, 'Deployment'));
});
