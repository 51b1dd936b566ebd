// Which release an object is of. A reader that rendered or read it has recorded that, and failing that labels tell.
import { appendTo, text } from '../manifest/json';
import { labelsOf, Resource } from '../manifest/resource';
import { phaseIn } from './applied';
import { stageOf } from './helm-hooks';
import { ObjectIndex } from './object-index';
import { Workload, workloads } from './workloads';

/** As `namespace/name`, the Helm release that it was rendered for. */
export function renderedReleaseOf({ order, origin }: Resource): string | undefined {
  return order ? order.release : origin.release;
}

/** What it was read from, where its unit has several sources. */
export function sourceOf({ order, origin }: Resource): string | undefined {
  return order ? order.source : origin.source;
}

/** The name of its release. Empty if we did not render it and it has none of the labels that charts customarily set. */
export function releaseOf(resource: Resource): string {
  const rendered = renderedReleaseOf(resource);
  if (rendered) return rendered.slice(rendered.indexOf('/') + 1);
  const labels = labelsOf(resource.body);
  return text(labels['app.kubernetes.io/instance']) || text(labels.release);
}

/** The same for all objects of one release. One that we did not render is taken to end at its namespace. */
export function releaseIdOf(resource: Resource): string {
  const source = sourceOf(resource);
  return renderedReleaseOf(resource) ?? `${resource.namespace}/${releaseOf(resource) || (source ? `(${source})` : '')}`;
}

/** The workloads around which a hook runs. Hooks of one release get the same object. */
export interface ReleaseWorkloads {
  readonly key: string;
  readonly members: readonly Workload[];
}

function sourceKeyOf(resource: Resource, isNamed: boolean): string {
  return `${isNamed ? 'nameless' : 'all'} in ${resource.namespace} from ${sourceOf(resource) ?? ''}`;
}

function byRelease(objects: ObjectIndex): Map<string, ReleaseWorkloads> {
  const lists = new Map<string, Workload[]>();
  for (const workload of objects.view(workloads)) {
    const { resource } = workload;
    if (resource.external || phaseIn(objects, resource) !== 'Sync' || stageOf(objects, resource)) continue;
    appendTo(lists, releaseIdOf(resource), workload);
    if (renderedReleaseOf(resource)) continue;
    appendTo(lists, sourceKeyOf(resource, false), workload);
    if (!releaseOf(resource)) appendTo(lists, sourceKeyOf(resource, true), workload);
  }
  return new Map([...lists].map(([key, members]) => [key, { key, members }]));
}

/** Those of the hook's release. Where labels must tell and find none, a missing label matches any in its source. */
export function workloadsAround(objects: ObjectIndex, hook: Resource): ReleaseWorkloads | undefined {
  const known = objects.view(byRelease);
  const own = known.get(releaseIdOf(hook));
  return own ?? (renderedReleaseOf(hook) ? undefined : known.get(sourceKeyOf(hook, releaseOf(hook) !== '')));
}
