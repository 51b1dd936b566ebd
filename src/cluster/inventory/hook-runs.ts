import { runsOnce } from '../../deployers/apply';
import { eventsOf, HelmEvent, Stage } from '../../deployers/helm/hooks';
import { Resource } from '../../manifest/resource';
import { isFoundation, mustOutliveSync } from '../../model/ends';
import { helmTypesOf } from '../../model/helm-hooks';
import { HookedRelease } from '../../model/hooked-releases';
import { ObjectIndex } from '../../model/object-index';

/** One sending of a hook. */
export interface HookRun {
  readonly resource: Resource;
  readonly stage: Stage;
  /** The stage before has sent a hook of the same name, so what the cluster has says nothing of this one. */
  readonly isRepeat: boolean;
  /** It runs on this event alone. */
  readonly isSole: boolean;
}

/** In Helm's order. */
export function runsOn(objects: ObjectIndex, { hooks, members }: HookedRelease, event: HelmEvent): HookRun[] {
  // With nothing in a namespace, there is no telling which release they are of.
  const isStray = ![...hooks, ...members].some(({ namespace }) => namespace);
  const runsIn = (side: 'pre' | 'post', earlier: readonly HookRun[] = []): HookRun[] =>
    hooks.flatMap((resource) => {
      const [types, stage] = [helmTypesOf(objects, resource), `${side}-${event}` as const];
      // A claim or a class must exist on both events, and follow the files.
      const isAlways = isStray || mustOutliveSync(resource);
      const isOnSide = isFoundation(resource) ? side === 'pre' : types.some((type) => type.startsWith(`${side}-`));
      const isDue = isAlways ? isOnSide : types.includes(stage);
      const isRepeat = earlier.some((run) => run.resource.key === resource.key);
      return isDue ? { resource, stage, isRepeat, isSole: !isAlways && eventsOf(types).length === 1 } : [];
    });
  const before = runsIn('pre');
  return [...before, ...runsIn('post', before)];
}

/** As an inventory lists it. */
export function recordOf({ resource, isRepeat }: HookRun): string {
  return isRepeat ? `${resource.key} again` : resource.key;
}

/** The runs of an install that are not repeated once they have succeeded. */
export function onceOnly(runs: readonly HookRun[]): HookRun[] {
  return runs.filter(({ isSole, stage, resource }) => isSole && stage.endsWith('-install') && runsOnce(resource.body));
}
