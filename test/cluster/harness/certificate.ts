import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CLUSTER_STATE } from './cluster';
import { applyObjects } from './kubectl';

/** A certificate that is its own root, for names such as `DNS:shop.example.com` or `IP:192.0.2.1`. */
export function selfSignedCertificate(...names: string[]) {
  const folder = mkdtempSync(join(CLUSTER_STATE, 'certificate-'));
  const [certFile, keyFile] = [join(folder, 'tls.crt'), join(folder, 'tls.key')];
  execFileSync(
    'openssl',
    [
      'req',
      '-x509',
      '-newkey',
      'ec',
      '-pkeyopt',
      'ec_paramgen_curve:prime256v1',
      '-nodes',
      '-days',
      '2',
      '-subj',
      '/CN=test',
      '-addext',
      `subjectAltName=${names.join(',')}`,
      '-out',
      certFile,
      '-keyout',
      keyFile,
    ],
    { stdio: 'pipe' },
  );
  return { certFile, keyFile, cert: readFileSync(certFile, 'utf8'), key: readFileSync(keyFile, 'utf8') };
}

/** Stores a self-signed certificate for the host, and returns it. */
export function addTlsSecret(name: string, namespace: string, host: string): string {
  const { cert, key } = selfSignedCertificate(`DNS:${host}`);
  applyObjects({
    apiVersion: 'v1',
    kind: 'Secret',
    type: 'kubernetes.io/tls',
    metadata: { name, namespace },
    stringData: { 'tls.crt': cert, 'tls.key': key },
  });
  return cert;
}
