// Which release an object is of. A reader that rendered or read it has recorded that, and failing that labels tell.
import { appendTo, text } from '../manifest/json';
import { labelsOf, Resource } from '../manifest/resource';
import { annotated } from './annotated';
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

export function isOfOneRelease(a: Resource, b: Resource): boolean {
  const isRendered = renderedReleaseOf(a) ?? renderedReleaseOf(b);
  if (isRendered || !releaseOf(a)) return Boolean(releaseOf(a) || sourceOf(a)) && releaseIdOf(a) === releaseIdOf(b);
  return releaseOf(a) === releaseOf(b);
}

/** The workloads around which a hook runs. Hooks of one release get the same object. */
export interface ReleaseWorkloads {
  readonly key: string;
  readonly members: readonly Workload[];
}

/** Where a hook looks when its own release has no workloads: in its source, and then in its whole namespace. */
function fallbacksOf(resource: Resource, onlyNameless: boolean): string[] {
  const place = `${onlyNameless ? 'nameless' : 'all'} in ${resource.namespace}`;
  return [`${place} from ${sourceOf(resource) ?? ''}`, place];
}

function byRelease(objects: ObjectIndex): Map<string, ReleaseWorkloads> {
  const lists = new Map<string, Workload[]>();
  for (const workload of objects.view(workloads)) {
    const { resource } = workload;
    if (resource.external || phaseIn(objects, resource) !== 'Sync' || stageOf(objects, resource)) continue;
    const nameless = releaseOf(resource) ? [] : fallbacksOf(resource, true);
    for (const key of [releaseIdOf(resource), ...fallbacksOf(resource, false), ...nameless])
      appendTo(lists, key, workload);
  }
  return new Map([...lists].map(([key, members]) => [key, { key, members }]));
}

/** Those of the hook's release. Where labels must tell and find none, a missing label matches any. */
export function workloadsAround(objects: ObjectIndex, hook: Resource): ReleaseWorkloads | undefined {
  const known = objects.view(byRelease);
  const fallbacks = renderedReleaseOf(hook) ? [] : fallbacksOf(hook, releaseOf(hook) !== '');
  return [releaseIdOf(hook), ...fallbacks].map((key) => known.get(key)).find(Boolean);
}

/** Whether a bundle must record each object's source. Once the waves are written, only hooks need to know theirs. */
export function needsSources(objects: ObjectIndex): boolean {
  const hook = objects.view(annotated).find((each) => stageOf(objects, each) && !renderedReleaseOf(each));
  return hook !== undefined && objects.own.some((each) => sourceOf(each) !== sourceOf(hook));
}
