// An upgrade of the library replaces a pod only for a reason that CHANGELOG.md gives.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import * as cdk8s from 'cdk8s';
import * as waves from 'cdk8s-waves';
import { FIRST_RELEASE, LAST_RELEASE, releaseFolder } from '../support/release';

/** Runs on both libraries, so it may use nothing from around it. */
function platform({ Testing }: typeof cdk8s, lib: typeof waves): any[] {
  const chart = new lib.WaveChart(Testing.app(), 'edge');
  const common = {
    version: 'v3.7.13',
    trustedProxyCidrs: ['10.0.0.0/8'],
    imagePullSecrets: ['mirror'],
    placement: lib.NodePool.dedicated('pool', 'edge'),
    extraArgs: ['--accesslog=true', '--entrypoints.ssh.address=:2222'],
  };
  const email = 'ops@example.com';
  new lib.Traefik(chart, 'ha', { ...common, name: 'ha', gateway: { tlsSecretNames: ['tls'] } });
  const controller = new lib.TraefikWithPersistentAcme(chart, 'http', { ...common, email, certifyAllHosts: true });
  new lib.TraefikWithPersistentAcme(chart, 'dns', {
    ...common,
    name: 'dns',
    email,
    httpsRedirect: false,
    server: lib.AcmeServer.custom('https://ca.example.com', {
      externalAccountBinding: { keyId: 'one', hmacKey: { name: 'eab', key: 'hmac' } },
    }),
    challenge: lib.TraefikChallenge.dns01({
      provider: 'route53',
      settings: { AWS_REGION: 'eu-west-1' },
      credentials: { AWS_SECRET_ACCESS_KEY: { name: 'aws', key: 'secret' } },
    }),
  });
  new lib.CertManagerStack(chart, 'cert-manager', {
    controller: { podLabels: { team: 'edge' }, extraArgs: ['--v=4'] },
    webhook: { replicas: 3, port: 10260 },
  }).addAcmeIssuer('public', { controller });
  return Testing.synth(chart);
}

function specsOf(manifests: any[]): Record<string, unknown> {
  const kept = ['Deployment', 'Job', 'Service', 'PersistentVolumeClaim', 'PodDisruptionBudget', 'Gateway'];
  const objects = manifests.filter(({ kind }) => kept.includes(kind));
  return Object.fromEntries(objects.map(({ kind, metadata, spec }) => [`${kind}/${metadata.name}`, spec]));
}

test.each([FIRST_RELEASE, LAST_RELEASE])(
  "with Traefik's version pinned, every workload, Service and claim is as %s wrote it",
  (release) => {
    const library = JSON.stringify(join(releaseFolder(release), 'index.js'));
    const program = `console.log(JSON.stringify((${platform})(require('cdk8s'), require(${library}))))`;
    const before = JSON.parse(execFileSync(process.execPath, ['-e', program], { encoding: 'utf8', stdio: 'pipe' }));

    expect(Object.keys(specsOf(before))).toContain('Deployment/dns');
    const now = platform(cdk8s, waves).filter(({ metadata }) => !metadata.name.endsWith('-image-check'));
    expect(specsOf(now)).toEqual(specsOf(before));
  },
);
