import { appendTo, text } from '../manifest/json';
import { labelsOf, Resource } from '../manifest/resource';
import { phaseIn } from './applied';
import { stageOf } from './helm-hooks';
import { ObjectIndex } from './object-index';
import { Workload, workloads } from './workloads';

/** Rendered YAML keeps no record of its release but the labels that charts customarily set. */
export function releaseOf({ body }: Resource): string {
  const labels = labelsOf(body);
  return text(labels['app.kubernetes.io/instance']) || text(labels.release);
}

/** The workloads around which a hook runs. Hooks of one release get the same object. */
export interface ReleaseWorkloads {
  readonly key: string;
  readonly members: readonly Workload[];
}

function byRelease(objects: ObjectIndex): Map<string, ReleaseWorkloads> {
  const lists = new Map<string, Workload[]>();
  for (const workload of objects.view(workloads)) {
    const { resource } = workload;
    if (resource.external || phaseIn(objects, resource) !== 'Sync' || stageOf(objects, resource)) continue;
    appendTo(lists, `${resource.namespace}/${releaseOf(resource)}`, workload);
    appendTo(lists, resource.namespace, workload);
  }
  return new Map([...lists].map(([key, members]) => [key, { key, members }]));
}

/** Those of the hook's namespace with its release label. Failing that, a missing label matches any. */
export function workloadsAround(objects: ObjectIndex, hook: Resource): ReleaseWorkloads | undefined {
  const [known, release] = [objects.view(byRelease), releaseOf(hook)];
  return known.get(`${hook.namespace}/${release}`) ?? known.get(release ? `${hook.namespace}/` : hook.namespace);
}
