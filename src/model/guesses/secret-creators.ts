// The workloads that seem to create a Secret or a ConfigMap. `provides` leaves them out: what they create belongs to no
// object, so it stays when they are removed, and only a first install has to wait for them.
import { appendTo, groupBy } from '../../manifest/json';
import { Resource } from '../../manifest/resource';
import { ObjectIndex } from '../object-index';
import { covers, holders, secretCreators, whoCan, whoCanAtAll } from '../rbac';
import { isUpgradeOnly } from '../helm-hooks';
import { releaseIdOf } from '../releases';
import { argumentsOf, namesIn, namesUsedBy, resourcesOf, Workload } from '../workloads';
import { settingsOfWorkloads, valuesOf } from './calls';

/** A Job's script is often in a ConfigMap. */
function namesUsedByJob(objects: ObjectIndex, job: Workload): string[] {
  const settings = objects.view(settingsOfWorkloads).get(job) ?? [];
  const scripts = settings.filter(({ kind }) => kind === 'ConfigMap').flatMap(valuesOf);
  return [...namesUsedBy(job), ...namesIn(scripts.filter((script) => /\b(create|apply|POST)\b/.test(script)))];
}

/** The workloads that may create a Secret or ConfigMap in their namespace and name it, by `Kind/namespace/name`. */
export function creatorsByName(objects: ObjectIndex): Map<string, Workload[]> {
  const byName = new Map<string, Workload[]>();
  for (const kind of ['Secret', 'ConfigMap']) {
    const plural = `${kind.toLowerCase()}s`;
    const rights = groupBy(whoCan(objects, [], '', plural), ({ workload }) => workload);
    const granted = whoCanAtAll(objects, ['create'], '', plural);
    const atHome = granted.filter((may) => may.names.length > 0 || covers(may, may.workload.resource));
    // Nearly every server may create a ConfigMap, and its variables name what it reads.
    for (const creator of holders(atHome, kind === 'ConfigMap' ? 'task' : undefined)) {
      const words = creator.life === 'task' ? namesUsedByJob(objects, creator) : namesIn(argumentsOf(creator));
      const inRoles = rights.get(creator)?.flatMap(({ names }) => names) ?? [];
      for (const name of new Set([...words, ...inRoles]))
        appendTo(byName, `${kind}/${creator.resource.namespace}/${name}`, creator);
    }
  }
  return byName;
}

/** By release, the Jobs that are given the right to create Secrets. */
export function secretJobsByRelease(objects: ObjectIndex): Map<string, Resource[]> {
  const jobs = resourcesOf(secretCreators(objects, 'task')).filter((job) => !isUpgradeOnly(objects, job));
  return groupBy(jobs, releaseIdOf);
}
