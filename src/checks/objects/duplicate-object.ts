import { isDeepStrictEqual } from 'node:util';
import { errorAt, Finding, formatOrigin, warningAt } from '../../findings/finding';
import { labelOf, Resource } from '../../manifest/resource';
import { isOfFluxUser } from '../../model/argo-cd-use';
import { isApplied } from '../../model/applied';
import { ObjectIndex } from '../../model/object-index';
import { Check } from '../check';
import { occasionOf } from '../../model/repeats';

function findingsOf(objects: ObjectIndex, again: Resource, first: Resource): Finding[] {
  const inRepository = objects.platform.unitOf(again)?.source !== undefined;
  const places = `at ${formatOrigin(first.origin)} and at ${formatOrigin(again.origin)}`;
  const twice = `${labelOf(again)} is defined twice, ${places}`;
  const flux = objects.platform.unitOf(again)?.flux;
  // Argo CD only warns of a repeat, and with equal ones nothing is lost. Flux has Kustomize refuse it.
  const report = inRepository && !flux && isDeepStrictEqual(again.body, first.body) ? warningAt : errorAt;
  if (occasionOf(objects, again) === occasionOf(objects, first))
    return [report(again, 'duplicate-object', twice, 'remove or rename one of them')];
  // Helm runs a hook apart from the other objects.
  if (isOfFluxUser(objects, again) || !isApplied(objects, again) || !isApplied(objects, first)) return [];
  const cause = `${twice}, as a hook at least once, and Argo CD keeps only one of them`;
  return [warningAt(again, 'duplicate-object', cause, 'rename one of them, or let split choose')];
}

/** Whichever is applied last wins, so one of the two is silently lost. */
export const duplicateObject: Check = ({ objects }) =>
  objects.duplicates.flatMap(([again, first]) => findingsOf(objects, again, first));
