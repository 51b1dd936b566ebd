import { join } from 'node:path';
import { hasHealthCheck } from '../../../src/deployers/argo-cd/health';
import { groupOf } from '../../../src/manifest/resource';
import { bundleFiles, eventually, importImage, kubectl, listObjects, waitHealthy, waves } from '../harness';
import { CERT_MANAGER_USERS, splitWithCertManager } from './corpus';
import { applyOnce, isCrd, objectsIn, waitUntilServed } from './plain-kubectl';

const programs = process.env.CERT_MANAGER_BIN_DIR;

(programs ? describe : describe.skip)("behind the real cert-manager's webhook", () => {
  let previous: string | undefined;

  beforeAll(() => {
    for (const program of ['controller', 'webhook', 'cainjector', 'startupapicheck']) {
      const files = { [`/${program}`]: join(programs!, program) };
      importImage(`quay.io/jetstack/cert-manager-${program}:v1.21.1`, {
        entrypoint: [`/${program}`],
        files,
        user: '1000',
      });
    }
  });

  // Each pair must find a cluster with no cert-manager.
  beforeEach(async () => {
    if (!previous) return;
    expect(await waves('delete', previous, '--yes', '--delete-crds')).toMatchObject({ status: 0 });
    expect(listObjects('pods')).toEqual([]);
    kubectl([
      'delete',
      'leases',
      '--namespace=kube-system',
      '--ignore-not-found',
      'cert-manager-controller',
      'cert-manager-cainjector-leader-election',
    ]);
    kubectl(['delete', 'secrets', '--namespace=cert-manager', '--all']);
  });

  test.each(CERT_MANAGER_USERS)(
    'each wave of %s, split with cert-manager, is accepted with no retry',
    async (user, namespace) => {
      const folder = (previous = splitWithCertManager(user));
      // Their images cannot be pulled here, so these never turn healthy.
      const cannotRun = ({ kind, metadata }: any) =>
        kind === 'APIService' || (kind === 'Deployment' && metadata.namespace === namespace);

      for (const file of bundleFiles(folder)) {
        const objects = objectsIn(file);
        expect(applyOnce(objects)).toBe(objects.length);
        waitUntilServed(objects);
        const gates = objects.filter(
          (body) => hasHealthCheck(groupOf(body.apiVersion), body.kind) && !isCrd(body) && !cannotRun(body),
        );
        for (const { kind, metadata } of gates) await waitHealthy(kind, metadata.name, metadata.namespace);
      }

      // The kubelet tries to pull only once it has mounted the certificate's Secret.
      await eventually(() => {
        const reasons = listObjects('pods', namespace).map(
          ({ status }) => status.containerStatuses[0].state.waiting.reason,
        );
        expect(reasons.join(' ')).toMatch(/^((ErrImagePull|ImagePullBackOff) ?)+$/);
      });
    },
    240_000,
  );
});
