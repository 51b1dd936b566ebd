// A program often needs the others of its release in ways that are compiled in.
import { appendTo } from '../../manifest/json';
import { Resource } from '../../manifest/resource';
import { isOfOneRelease, releaseOf, renderedReleaseOf, sourceOf } from '../releases';

function placeOf(resource: Resource): string {
  return `${resource.unit} ${sourceOf(resource)} ${resource.namespace}`;
}

export function mayBeOfOneRelease(a: Resource, b: Resource): boolean {
  return releaseOf(a) || releaseOf(b) ? isOfOneRelease(a, b) : placeOf(a) === placeOf(b);
}

/** Objects that hold up a wave, by their release. */
export class Siblings {
  private readonly byRelease = new Map<string | undefined, Resource[]>();
  /** The release that a source names in a namespace, or '' where it names several. */
  private readonly soleNames = new Map<string, string>();

  public constructor(candidates: readonly Resource[]) {
    for (const resource of candidates.filter((each) => sourceOf(each) && releaseOf(each))) {
      const [place, name] = [placeOf(resource), releaseOf(resource)];
      this.soleNames.set(place, (this.soleNames.get(place) ?? name) === name ? name : '');
    }
    for (const resource of candidates) appendTo(this.byRelease, this.keyOf(resource, true), resource);
  }

  /**
   * The same list for all of one release, or undefined if nothing says what that is.
   * @param isProgram whether it may count on the objects with no label that were read with it
   */
  public of(resource: Resource, isProgram: boolean): readonly Resource[] | undefined {
    const key = this.keyOf(resource, isProgram);
    return key === undefined ? undefined : this.byRelease.get(key);
  }

  /** Unlike a hook, a gate looks for its label in every namespace, since taking too little would hang. */
  private keyOf(resource: Resource, evenUnlabelled: boolean): string | undefined {
    const rendered = renderedReleaseOf(resource);
    if (rendered) return `rendered ${rendered}`;
    const name = releaseOf(resource) || this.soleNames.get(placeOf(resource));
    if (name) return `labelled ${name}`;
    const wasRead = resource.origin.file !== undefined || sourceOf(resource) !== undefined;
    return evenUnlabelled && wasRead && !resource.clusterScoped ? `read ${placeOf(resource)}` : undefined;
  }
}
