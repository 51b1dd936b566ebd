import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { cli } from '../../support/cli';
import { sharedFile } from '../../support/shared';
import { CLUSTER_STATE, createNamespace } from '../harness';

/** Installs that get their serving certificates from cert-manager, each with its namespace. */
export const CERT_MANAGER_USERS = [
  ['cluster-api-core', 'capi-system'],
  ['keda', 'keda'],
];

export const corpusFiles = (user: string) => [user, 'cert-manager'].map((name) => sharedFile('corpus', `${name}.yaml`));

/** Splits cert-manager together with one of its users, and creates the namespaces that the files leave to others. */
export function splitWithCertManager(user: string): string {
  const folder = mkdtempSync(join(CLUSTER_STATE, 'split-'));
  expect(cli(['split', ...corpusFiles(user), '--out', folder])).toMatchObject({ status: 0 });
  ['cert-manager', 'keda'].forEach(createNamespace);
  return folder;
}
