import { count } from '../../findings/wording';
import { KubeObject } from '../../manifest/json';
import { Resource } from '../../manifest/resource';
import { readinessOf, reportsReadiness } from '../../deployers/argo-cd/health/readiness';
import { Connection } from '../client/connection';
import { Deadline } from '../client/deadline';
import { describePending, Pending, Watched } from './observe';
import { Target } from '../target';

/** How long a controller has to say anything at all. Some kinds never get a status. */
const FIRST_REPORT_MS = 5000;
const PATIENCE_MS = 120_000;

function reporters(watched: readonly Watched[]): Resource[] {
  return watched.map(({ resource }) => resource).filter(({ group, kind }) => reportsReadiness(group, kind));
}

function unreadyIn(found: ReadonlyMap<Resource, KubeObject>): Pending[] {
  return [...found].flatMap(([resource, live]) => {
    const health = readinessOf(live);
    return health && health.status !== 'Healthy' ? [{ resource, live, health }] : [];
  });
}

/** Among the kinds that we have no rule for, the objects that say that they are not ready, or cannot be read. */
export async function unreadyAmong(connection: Connection, watched: readonly Watched[]): Promise<Pending[]> {
  const resources = reporters(watched);
  const { found, error } = await connection.tryRead(resources);
  const unread = error ? resources.filter((resource) => !found.has(resource)) : [];
  const health = { status: 'Unknown', message: error?.messages[0] ?? '' } as const;
  return [...unreadyIn(found), ...unread.map((resource) => ({ resource, health }))];
}

/**
 * Gives those objects some time, and returns the ones that are still not ready. It never fails, since one may well
 * need what only a later wave brings.
 * @param inFull take all the time that the wave has left
 */
export async function awaitReadiness(
  { connection, progress }: Target,
  title: string,
  watched: readonly Watched[],
  deadline: Deadline,
  inFull = false,
): Promise<Pending[]> {
  const resources = reporters(watched);
  const [pause, start] = [deadline.backoff(1000), deadline.elapsedMs];
  for (;;) {
    const { found, error } = await connection.tryRead(resources);
    if (error) return unreadyAmong(connection, watched);
    const [unready, waitedMs] = [unreadyIn(found), deadline.elapsedMs - start];
    const mayYetReport = waitedMs < FIRST_REPORT_MS && [...found.values()].some((live) => !readinessOf(live));
    if (unready.length === 0 && !mayYetReport) return [];
    progress.waiting(
      title,
      `waiting for ${count(unready.length || found.size, 'object')}`,
      unready.map(describePending),
    );
    if ((waitedMs >= PATIENCE_MS && !inFull) || !(await pause())) return unready;
  }
}
