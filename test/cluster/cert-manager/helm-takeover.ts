import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { CertManagerInstall, CertManagerStack, ManifestSource, WaveChart } from 'cdk8s-waves';
import { applyObjects, CLUSTER_STATE, getObject, install, kubectl, listObjects, synth, waitHealthy } from '../harness';

export async function helm(...args: string[]): Promise<string> {
  return (await promisify(execFile)('helm', [...args, '--namespace=cert-manager'], { maxBuffer: 1 << 26 })).stdout;
}

/** What a takeover must not change. */
export function whatRuns() {
  const pods = listObjects('pods', 'cert-manager', 'app.kubernetes.io/component!=startupapicheck');
  return { pods: pods.map(({ metadata }) => metadata.name), certificate: getObject('secret', 'db').data };
}

/** Installs upstream's chart with a certificate, follows docs/cert-manager.md, and returns what ran before that. */
export async function installAndTakeOver(upstreamChart: string) {
  // Helm waits for the chart's own check, and so for the webhook.
  await helm('install', 'cert-manager', upstreamChart, '--create-namespace', '--set=crds.enabled=true', '--timeout=2m');
  const [apiVersion, metadata] = ['cert-manager.io/v1', { name: 'db', namespace: 'default' }];
  const spec = { secretName: 'db', dnsNames: ['db.internal'], issuerRef: { name: 'db' } };
  applyObjects(
    { apiVersion, kind: 'Issuer', metadata, spec: { selfSigned: {} } },
    { apiVersion, kind: 'Certificate', metadata, spec },
  );
  await waitHealthy('certificate', 'db', 'default', 30);
  const before = whatRuns();

  const file = join(CLUSTER_STATE, 'cert-manager.yaml');
  writeFileSync(file, await helm('get', 'manifest', 'cert-manager'));
  const props = { install: CertManagerInstall.fromManifests(ManifestSource.fromPath(file)) };
  await install(
    synth((app) => new CertManagerStack(new WaveChart(app, 'pki'), 'cert-manager', props)),
    '--adopt',
  );
  kubectl(['delete', 'secret', '--namespace=cert-manager', '--selector=owner=helm,name=cert-manager']);
  return before;
}
