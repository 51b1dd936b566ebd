import { SERVER_SIDE_APPLY, syncOptionsOf } from '../../deployers/argo-cd/sync-options';
import { Finding, infoAt } from '../../findings/finding';
import { FindingId } from '../../findings/ids';
import { record } from '../../manifest/json';
import { isBuiltInGroup } from '../../manifest/kinds';
import { labelOf, Resource } from '../../manifest/resource';
import { ObjectIndex } from '../../model/object-index';
import { Violation } from '../../schema/kind-schema';
import { applyMethodOf } from '../deployer';

const IDENTITY = ['apiVersion', 'kind', 'metadata'];

export function hasOnlyMetadata({ body }: Resource): boolean {
  return Object.keys(body).every((key) => IDENTITY.includes(key));
}

/** At the top, or directly in the spec. */
function isMissingPart({ isMissing, field }: Violation): boolean {
  return isMissing === true && /^(?!metadata)\w+(\.\w+)?$/.test(field);
}

/** Whether it lacks more than someone who meant to write the whole object would forget. */
function isFragment({ body }: Resource, missing: readonly Violation[], isServerSide: boolean): boolean {
  const spec = record(body.spec);
  if (spec.selector || spec.template?.metadata?.labels) return false;
  const lacksBody = missing.some(({ field }) => /^spec\.(selector|template|jobTemplate|ports)$/.test(field));
  return Object.keys(spec).length === 1 || (isServerSide && lacksBody);
}

/**
 * An apply merges, so a manifest may be meant to add to an object that something else has made. That is plain of one
 * that Argo CD is told not to validate, and of a fragment that is applied server-side or lies in a repository.
 */
export function isPartial(objects: ObjectIndex, resource: Resource, invalid: readonly Violation[]): boolean {
  const missing = invalid.filter(isMissingPart);
  if (missing.length === 0) return false;
  const { source, syncOptions = [] } = objects.platform.unitOf(resource) ?? {};
  const own = syncOptionsOf(resource.body);
  if ([...syncOptions, ...own].includes('Validate=false')) return true;
  const isServerSide = applyMethodOf(objects, resource) === 'server-side';
  if (source === undefined && !isServerSide) return false;
  if (hasOnlyMetadata(resource)) return true;
  // A whole custom resource often sets little, so there the object itself must ask for the merge.
  const mayMerge = isBuiltInGroup(resource.group) || own.includes(SERVER_SIDE_APPLY);
  return mayMerge && isFragment(resource, missing, isServerSide);
}

/** Stands for all that a partial object lacks. */
export function partialNote(resource: Resource, id: FindingId, invalid: readonly Violation[]): Finding {
  const { field } = invalid.find(isMissingPart)!;
  const cause = `${labelOf(resource)} has no ${field}, so it can only add to an object that exists`;
  return infoAt(resource, id, cause, 'complete it if it is to make the object');
}
