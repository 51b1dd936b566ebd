// Each example as it is written, on what its first comment says the cluster has. many-charts.ts has tests of its own.
import { mkdtempSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { AcmeServer, Traefik, WaveChart } from 'cdk8s-waves';
import { crd } from '../../cli/apply/objects';
import { contentsOf } from '../../support/charts';
import { ROOT } from '../../support/cli';
import { sharedFile } from '../../support/shared';
import { importCertManager, WEBHOOK } from '../cert-manager/fixtures';
import {
  applyObjects,
  bundleFiles,
  CLUSTER_STATE,
  createNamespace,
  createStorage,
  importImage,
  install,
  kubectl,
  NODE_NAME,
  startPebble,
  synth,
  tryKubectl,
  waves,
} from '../harness';
import { serverOf } from '../traefik/support';

const PROGRAMS = process.env.CERT_MANAGER_BIN_DIR;
const EXAMPLES = readdirSync(join(ROOT, 'examples')).filter((name) => name.endsWith('.ts'));

function synthesised(name: string): string {
  expect(readFileSync(join(ROOT, 'examples', name), 'utf8')).not.toMatch(/waive/i);
  const folder = mkdtempSync(join(CLUSTER_STATE, 'example-'));
  Object.assign(process.env, { CDK8S_OUTDIR: folder, ARGO_CD_MANIFEST: sharedFile('corpus', 'argo-cd.yaml') });
  jest.requireActual(join(ROOT, 'examples', name));
  delete process.env.CDK8S_OUTDIR;
  return folder;
}

function importImagesOf(folder: string): void {
  // That is the default of cdk8s-plus, and there is no registry here.
  for (const file of bundleFiles(folder))
    writeFileSync(file, readFileSync(file, 'utf8').replaceAll('imagePullPolicy: Always', 'imagePullPolicy: Never'));
  const text = Object.values(contentsOf(folder)).join('');
  for (const [, image, program] of text.matchAll(/\bimage: "?(\S+\/cert-manager-(\w+):[^\s"]+)/g))
    importImage(image, {
      entrypoint: [`/${program}`],
      files: { [`/${program}`]: join(PROGRAMS!, program) },
      user: '1000',
    });
}

async function uninstall(folder: string): Promise<void> {
  const flags = ['--yes', '--delete-claims', '--delete-crds', '--delete-namespaces'];
  // No challenge can be answered here, and one that is open outlives cert-manager.
  const release = setInterval(() => {
    const { stdout } = tryKubectl(['get', 'challenges', '--all-namespaces', '--output=json']);
    if (stdout.includes('finalizer'))
      tryKubectl(
        ['patch', '--filename=-', '--type=merge', '--patch={"metadata":{"finalizers":null}}'],
        JSON.parse(stdout).items,
      );
  }, 3000);
  const result = await waves('delete', folder, '--timeout=90s', ...flags).finally(() => clearInterval(release));
  expect(result).toMatchObject({ status: 0 });
}

(PROGRAMS ? describe : describe.skip)('with no waiver', () => {
  beforeAll(async () => {
    createStorage();
    importCertManager(PROGRAMS!);
    importImage('docker.io/traefik/whoami:v1.11.0', {
      entrypoint: ['sh', '-c', 'httpd -p 8080; trap exit TERM; sleep 999 & wait'],
    });
    importImage('registry.example.com/quota-operator:1.4.0', {
      entrypoint: ['node', '-e', WEBHOOK.replace('/tls/', '/tmp/k8s-webhook-server/serving-certs/')],
      files: { '/usr/local/bin/node': process.execPath },
    });
    kubectl(['label', 'node', NODE_NAME, 'pool=platform', 'node-restriction.kubernetes.io/reserved-for=platform']);
    const pebble = serverOf(await startPebble());
    for (const authority of ['letsEncrypt', 'letsEncryptStaging'] as const)
      jest.spyOn(AcmeServer, authority).mockReturnValue(pebble);
    jest.spyOn(console, 'error').mockImplementation();

    const [group, monitors] = ['monitoring.coreos.com', crd('ServiceMonitor', 'compact')];
    applyObjects({ ...monitors, metadata: { name: `servicemonitors.${group}` }, spec: { ...monitors.spec, group } });
  }, 180_000);

  // Argo CD's programs have tests of their own, and this is all that a waiver could be needed for.
  test('gitops.ts passes every check before the first write', async () => {
    expect(await waves('apply', synthesised('gitops.ts'), '--dry-run')).toMatchObject({ status: 0 });
    kubectl(['apply', '--server-side', '--filename', join(ROOT, 'imports', 'crds', 'argoproj.io.yaml')]);
    createNamespace('argocd');
  });

  test.each(EXAMPLES.filter((name) => !/^(gitops|many-charts)\./.test(name)))(
    '%s installs',
    async (name) => {
      const ofK3s =
        name === 'k3s.ts' && synth((app) => new Traefik(new WaveChart(app, 'built-in'), 'traefik', { replicas: 1 }));
      if (ofK3s) await install(ofK3s);
      if (name === 'home-cluster.ts') {
        createNamespace('cert-manager');
        kubectl(['--namespace=cert-manager', 'create', 'secret', 'generic', 'cloudflare', '--from-literal=token=none']);
      }
      const dist = synthesised(name);
      importImagesOf(dist);

      expect(await install(dist)).not.toMatch(/^(error|accepted)/m);

      for (const folder of ofK3s ? [dist, ofK3s] : [dist]) await uninstall(folder);
    },
    400_000,
  );
});
