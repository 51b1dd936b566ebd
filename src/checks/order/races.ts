// Two objects of one wave race. In a repository, that is worth a warning only where losing the race has a cost.
import { Resource } from '../../manifest/resource';
import { ObjectIndex } from '../../model/object-index';
import { Unit } from '../../model/unit';

/** The unit of an object that people wrote in a repository, as opposed to plain input and what we synthesise. */
export function repositoryUnitOf({ platform }: ObjectIndex, resource: Resource): Unit | undefined {
  const unit = platform.unitOf(resource);
  return unit?.source !== undefined && unit.bundleName === undefined ? unit : undefined;
}

/** Argo CD tries an automated sync five times more, unless it is told otherwise. */
function retries({ application }: Unit): boolean {
  const { automated, retry } = application?.document.body.spec?.syncPolicy ?? {};
  return retry ? !!retry.limit : !!automated && automated.enabled !== false;
}

/** Whether an object that is sent together with the source of its kind may never get in. A second try applies it. */
export function mayLoseRace(objects: ObjectIndex, resource: Resource): boolean {
  const unit = repositoryUnitOf(objects, resource);
  return !unit || (!!unit.application && !retries(unit));
}
