import { groupBy } from '../../manifest/json';
import { Resource } from '../../manifest/resource';
import {
  mayCallUnnamedStore,
  operatorsCalledOnBy,
  storesByNamespace,
  storesCalledBy,
} from '../../model/guesses/job-stores';
import { sureStores } from '../../model/guesses/stores';
import { runsToEnd, soleEventOf } from '../../model/helm-hooks';
import { ObjectIndex } from '../../model/object-index';
import { ReleaseWorkloads } from '../../model/hooked-releases';
import { resourcesOf, Workload, workloadOf, workloads } from '../../model/workloads';
import { Edge, MAY_HANG, Preference, present, Rule } from '../edge';
import { afterAll, GUESS } from './connect';

const NEEDS_STORE = {
  preference: Preference.STRONG,
  guess: true,
  hazard: {
    ...MAY_HANG,
    fix: 'make the hook a Sync hook in a wave after the database, or let split work the waves out',
  },
};

const MAY_CALL = 'it may call any database in its namespace';

/**
 * Puts first the databases that hooks call though they are of the same release, which Helm installs later.
 * @param called gains those databases, and all that they call in turn
 */
export function storesBeforeHooks(
  objects: ObjectIndex,
  hooks: readonly Resource[],
  release: ReleaseWorkloads,
  called: Set<Workload>,
): Edge[] {
  const members = new Set(release.members);
  const sure = objects.view(sureStores);
  const bring = (stores: readonly Workload[]): void => {
    // A broker needs its coordinator.
    const reached = new Set(stores.filter((store) => members.has(store) && !called.has(store)));
    for (const store of reached) {
      called.add(store);
      for (const further of storesCalledBy(objects, store))
        if (members.has(further) && sure.has(further)) reached.add(further);
    }
  };
  const jobs = hooks.filter(runsToEnd).flatMap((hook) => workloadOf(objects, hook) ?? []);
  const own = release.members.filter((member) => sure.has(member));
  const unsure = resourcesOf(jobs.filter((job) => mayCallUnnamedStore(objects, job)));
  if (unsure.length > 0) bring(own);
  const unnamed = afterAll(`stores of ${release.key}`, resourcesOf(own), unsure, (store, job) =>
    present(store, job, MAY_CALL, GUESS),
  );
  const known = jobs.flatMap((job) => {
    // Any other StatefulSet may be the very application that must not roll out before its migration.
    const isForInstalls = soleEventOf(objects, job.resource) === 'install';
    const named = storesCalledBy(objects, job).filter((each) => members.has(each) && (isForInstalls || sure.has(each)));
    const operators = operatorsCalledOnBy(objects, job).filter((each) => members.has(each));
    const behindOperator = operators.length > 0 ? [...operators, ...own] : [];
    bring([...named, ...behindOperator]);
    return [
      ...named.map(({ resource }) =>
        present(resource, job.resource, 'it calls that database of its own release', NEEDS_STORE),
      ),
      ...behindOperator.map(({ resource }) => present(resource, job.resource, 'its database may need that', GUESS)),
    ];
  });
  return unnamed.concat(known);
}

/** A Job whose database we cannot see may call any in its namespace. */
export const nearbyStoresBeforeJob: Rule = (objects) => {
  const jobs = objects.view(workloads).filter((job) => mayCallUnnamedStore(objects, job));
  return [...groupBy(resourcesOf(jobs), ({ namespace }) => namespace)].flatMap(([namespace, there]) =>
    afterAll(`stores in ${namespace}`, objects.view(storesByNamespace).get(namespace) ?? [], there, (store, job) =>
      present(store, job, MAY_CALL, GUESS),
    ),
  );
};
