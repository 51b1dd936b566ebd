import { KubectlError } from '../client/kubectl';
import { STORE_CHANGED } from './layout';
import { AcmePod } from './pod';
import { AcmeStore, StoredCertificate } from './store';
import { findUsage, Usage } from './usage';

const ATTEMPTS = 3;

export interface PruneRequest {
  /** With none, every unused certificate is removed. */
  readonly hosts: readonly string[];
  /** Removes the named certificates even if they are, or may be, in use. */
  readonly deleteUsed?: boolean;
  readonly dryRun?: boolean;
}

export interface PruneResult {
  readonly removed: readonly StoredCertificate[];
  readonly keptCount: number;
  /** Where the store is kept as it was. Undefined if nothing was changed. */
  readonly backupPath?: string;
}

export async function readStore(pod: AcmePod): Promise<AcmeStore> {
  for (let attempt = 1; attempt <= ATTEMPTS; attempt++) {
    const store = AcmeStore.parse(await pod.readStore());
    if (store) return store;
    // Traefik may be half-way through writing it.
    await pod.kubectl.host.clock.sleep(200);
  }
  throw new Error(
    `${pod.storePath} of ${pod.owner} is damaged. fix: delete the pod; the next one restores the last good copy`,
  );
}

export async function prune(pod: AcmePod, request: PruneRequest): Promise<PruneResult> {
  for (let attempt = 1; ; attempt++) {
    // Routes are read second, so that every certificate in this store had its route by then.
    const store = await readStore(pod);
    const usage = await findUsage(pod);
    const removed = request.hosts.length > 0 ? selectNamed(store, usage, request) : selectUnused(store, usage);
    const result = { removed, keptCount: store.certificates.length - removed.length };
    if (request.dryRun || removed.length === 0) return result;
    try {
      return { ...result, backupPath: await pod.replaceStore(store.content, store.without(removed)) };
    } catch (error) {
      if (attempt === ATTEMPTS || !(error instanceof KubectlError) || !error.stderr.includes(STORE_CHANGED))
        throw error;
    }
  }
}

function requireKnownUsage({ blindSpots }: Usage): void {
  if (blindSpots.length === 0) return;
  throw new Error(
    [
      'cannot tell which certificates are in use:',
      ...blindSpots.map((reason) => `  ${reason}`),
      'fix: use credentials that can list routes in all namespaces, or name the hosts and add --delete-used',
    ].join('\n'),
  );
}

function selectUnused(store: AcmeStore, usage: Usage): StoredCertificate[] {
  requireKnownUsage(usage);
  return store.certificates.filter((certificate) => usage.usersOf(certificate).length === 0);
}

function selectNamed(store: AcmeStore, usage: Usage, request: PruneRequest): StoredCertificate[] {
  const hosts = request.hosts.map((host) => host.toLowerCase());
  const missing = hosts.filter((host) => !store.certificates.some(({ names }) => names.includes(host)));
  if (missing.length > 0)
    throw new Error(`no stored certificate has the name ${missing.join(', ')}. fix: use a name that "acme list" shows`);

  const chosen = store.certificates.filter(({ names }) => names.some((name) => hosts.includes(name)));
  if (request.deleteUsed) return chosen;
  requireKnownUsage(usage);
  const inUse = chosen.flatMap((certificate) =>
    usage.usersOf(certificate).map((user) => `${certificate.names.join(',')} is used by ${user}`),
  );
  if (inUse.length > 0)
    throw new Error(
      `${inUse.join('; ')}. fix: remove the route first, or add --delete-used and Traefik orders a new certificate`,
    );
  return chosen;
}
