import { readinessOf, reportsReadiness } from '../../deployers/argo-cd/health/readiness';
import { Connection } from '../client/connection';
import { Pending, Watched } from './observe';

/** Whether we have no rule for its health, and go by what its controller says. */
export function isReporter({ resource: { group, kind } }: Watched): boolean {
  return reportsReadiness(group, kind);
}

/** What the reporters among some objects say of themselves. */
export interface Reports {
  /** Those that say that they are not ready, or cannot be read. */
  readonly unready: readonly Pending[];
  /** Those that have said nothing yet. */
  readonly silent: readonly Watched[];
}

export async function reportsOf(connection: Connection, watched: readonly Watched[]): Promise<Reports> {
  const resources = watched.filter(isReporter).map(({ resource }) => resource);
  const { found, error } = await connection.tryRead(resources);
  const [unready, silent]: [Pending[], Watched[]] = [[], []];
  for (const resource of resources) {
    const live = found.get(resource);
    const health = live ? readinessOf(live) : error && ({ status: 'Unknown', message: error.messages[0] } as const);
    if (live && !health) silent.push({ resource });
    if (health && health.status !== 'Healthy') unready.push({ resource, live, health });
  }
  return { unready, silent };
}
