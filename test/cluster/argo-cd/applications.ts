import { eventually, getObject, listObjects } from '../harness';
import { NAMESPACE } from './platform';

export const HEALTHY = 'Synced Healthy';

export const application = (name: string) => getObject('application', name, NAMESPACE);

/** Waits for each Application's state, and says what all of them are doing if it does not come. */
export function expectStates(expected: Record<string, string>, revision?: string, seconds = 75): Promise<void> {
  return eventually(
    () => {
      const all = listObjects('applications', NAMESPACE);
      const states = Object.fromEntries(
        all.map(({ metadata, operation, status = {} }) => {
          const isBehind = revision && (status.sync?.revision ?? status.sync?.revisions?.[0]) !== revision;
          return [
            metadata.name,
            `${status.sync?.status} ${status.health?.status}${operation ? ' syncing' : ''}${isBehind ? ' behind' : ''}`,
          ];
        }),
      );
      if (Object.entries(expected).every(([name, state]) => states[name] === state)) return;
      throw new Error(
        all
          .map(({ metadata: { name }, status = {} }) => {
            const drift = status.resources?.filter((resource: any) => resource.status === 'OutOfSync');
            return `${name}: ${states[name]}, expected ${expected[name]}. ${status.operationState?.message} ${JSON.stringify([status.conditions, drift])}`;
          })
          .join('\n'),
      );
    },
    { seconds },
  );
}
