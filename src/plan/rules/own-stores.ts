import { Resource } from '../../manifest/resource';
import { callsOfWorkloads, settingsOfWorkloads } from '../../model/guesses/calls';
import { storesAt, storesInSettings } from '../../model/guesses/stores';
import { ObjectIndex } from '../../model/object-index';
import { grantsOf } from '../../model/rbac';
import { runsToEnd } from '../../model/helm-hooks';
import { ReleaseWorkloads } from '../../model/releases';
import { Workload, workloadOf } from '../../model/workloads';
import { Edge, MAY_HANG, Preference, present } from '../edge';

const NEEDS_STORE = {
  preference: Preference.STRONG,
  hazard: {
    ...MAY_HANG,
    fix: 'make the hook a Sync hook in a wave after the database, or let split work the waves out',
  },
};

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
    const stores = storesOf(workloadOf(objects, hook));
    // A broker needs its coordinator.
    const reached = new Set(stores);
    for (const store of reached) {
      if (!called.has(store)) for (const further of storesOf(store)) reached.add(further);
      called.add(store);
    }
    return stores.map(({ resource }) =>
      present(resource, hook, 'it calls that database of its own release', NEEDS_STORE),
    );
  });
}
