// Which release an object is of. A reader that rendered or read it has recorded that, and failing that labels tell.
import { text } from '../manifest/json';
import { labelsOf, Resource } from '../manifest/resource';
import { StoredOrder } from '../manifest/stored-order';
import { annotated } from './annotated';
import { stageOf } from './helm-hooks';
import { ObjectIndex } from './object-index';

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

/** What a bundle keeps of where an object came from. A rendered release says all that its source would. */
export function storedOriginOf(resource: Resource, withSource: boolean): Pick<StoredOrder, 'release' | 'source'> {
  const release = renderedReleaseOf(resource);
  return { release, source: withSource && !release ? sourceOf(resource) : undefined };
}

/** Whether a bundle must record each object's source. Once the waves are written, only hooks need to know theirs. */
export function needsSources(objects: ObjectIndex): boolean {
  const hook = objects.view(annotated).find((each) => stageOf(objects, each) && !renderedReleaseOf(each));
  return hook !== undefined && objects.own.some((each) => sourceOf(each) !== sourceOf(hook));
}
