import { groupBy } from '../../manifest/json';
import { Resource } from '../../manifest/resource';
import { deployedHookOf } from '../../model/applied';
import { callsOfWorkloads, settingsOfWorkloads } from '../../model/guesses/calls';
import {
  behindOperatedStores,
  isSurelyStore,
  mayCallUnnamedStore,
  readsUnseenSettings,
  storesAt,
  storesByNamespace,
  storesInSettings,
} from '../../model/guesses/stores';
import { ObjectIndex } from '../../model/object-index';
import { grantsOf } from '../../model/rbac';
import { runsToEnd, stageOf } from '../../model/helm-hooks';
import { isOfOneRelease, ReleaseWorkloads } from '../../model/releases';
import { resourcesOf, Workload, workloadOf, workloads } from '../../model/workloads';
import { Edge, isResource, MAY_HANG, Preference, present, Rule } from '../edge';
import { afterAll, GUESS } from './connect';

const NEEDS_STORE = {
  preference: Preference.STRONG,
  guess: true,
  hazard: {
    ...MAY_HANG,
    fix: 'make the hook a Sync hook in a wave after the database, or let split work the waves out',
  },
};

const NAMES_NONE = 'it names no database, and that one is in its namespace';

function isHook(objects: ObjectIndex, resource: Resource): boolean {
  return (stageOf(objects, resource) ?? deployedHookOf(objects, resource)) !== undefined;
}

function storesCalledBy(objects: ObjectIndex, caller: Workload): Workload[] {
  const read = objects.view(settingsOfWorkloads).get(caller) ?? [];
  // A Job may name a Service to put it into a certificate, but not if it has no right to store one.
  const mayOnlyName = grantsOf(objects, caller).length > 0 || caller.life !== 'task';
  const own = storesAt(objects, objects.view(callsOfWorkloads).get(caller), mayOnlyName);
  return [...new Set([...own, ...read.flatMap((settings) => storesInSettings(objects, settings))])];
}

/**
 * Puts first the databases that pre-install hooks call though they are of the same release, which Helm installs later.
 * @param called gains those databases, and all that they call in turn
 */
export function storesBeforeHooks(
  objects: ObjectIndex,
  hooks: readonly Resource[],
  release: ReleaseWorkloads,
  called: Set<Workload>,
): Edge[] {
  const members = new Set(release.members);
  const storesOf = (caller?: Workload): Workload[] =>
    caller ? storesCalledBy(objects, caller).filter((store) => members.has(store)) : [];
  return hooks.filter(runsToEnd).flatMap((hook) => {
    const job = workloadOf(objects, hook);
    // Not just any StatefulSet, which may be the very application that must not roll out before its migration.
    const isUnnamed = job && readsUnseenSettings(objects, job) && mayCallUnnamedStore(objects, job);
    const stores = isUnnamed
      ? release.members.filter(isSurelyStore)
      : [...storesOf(job), ...(job ? behindOperatedStores(objects, job, release.members) : [])];
    // A broker needs its coordinator.
    const reached = new Set(stores);
    for (const store of reached) {
      if (!called.has(store)) for (const further of storesOf(store)) reached.add(further);
      called.add(store);
    }
    return stores.map(({ resource }) =>
      isUnnamed
        ? present(resource, hook, NAMES_NONE, GUESS)
        : present(resource, hook, 'it calls a database of its own release, which that runs', NEEDS_STORE),
    );
  });
}

/** A hook that names no store may call any of the other releases' in its namespace. */
export const nearbyStoresBeforeHook: Rule = (objects) => {
  const hooks = objects
    .view(workloads)
    .filter((job) => job.life === 'task' && isHook(objects, job.resource) && mayCallUnnamedStore(objects, job));
  return [...groupBy(resourcesOf(hooks), ({ namespace }) => namespace)].flatMap(([namespace, there]) =>
    afterAll(`stores in ${namespace}`, objects.view(storesByNamespace).get(namespace) ?? [], there, (store, hook) =>
      isResource(store) && isOfOneRelease(store, hook) ? [] : present(store, hook, NAMES_NONE, GUESS),
    ),
  );
};
