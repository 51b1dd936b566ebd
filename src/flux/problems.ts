// The objects that Flux cannot treat as their owner expects.
import { objectOf } from '../chart/collect';
import { Problem } from '../chart/declarations';
import { hookOf } from '../deployers/argo-cd/hooks';
import { isRecord } from '../manifest/json';
import { isBuiltInGroup } from '../manifest/kinds';
import { labelOf, Resource } from '../manifest/resource';
import { isFluxObject } from '../model/flux';
import { runsToEnd, soleEventOf } from '../model/helm-hooks';
import { ObjectIndex } from '../model/object-index';
import { isRepeatedByStamp } from './objects';

export function unrepeatedHooks(objects: ObjectIndex, resources: readonly Resource[]): Problem[] {
  const acts = (resource: Resource): boolean => runsToEnd(resource) || !isBuiltInGroup(resource.group);
  return resources
    .filter((each) => hookOf(each.body) && acts(each) && !isRepeatedByStamp(each))
    .filter((hook) => soleEventOf(objects, hook) !== 'install')
    .map((hook) => ({
      id: 'hook-not-repeated',
      about: objectOf(hook),
      cause: `Flux does not make the hook ${labelOf(hook)} anew when the rest of its chart changes`,
      fix: 'make it a Job, give it a generateName in place of its name, or waive this if once is enough',
    }));
}

/** An operator's own kind may be meant to reach it encrypted. */
export function undecryptable(resources: readonly Resource[]): Problem[] {
  return resources
    .filter(({ group, body }) => isRecord(body.sops) && (isBuiltInGroup(group) || isFluxObject(body)))
    .map((encrypted) => ({
      id: 'missing-prop',
      about: objectOf(encrypted),
      cause: `SOPS has encrypted ${labelOf(encrypted)}, and Flux refuses it without decryption`,
      fix: 'set decryption in the defaults of the FluxSync, or configure it for this chart',
    }));
}
