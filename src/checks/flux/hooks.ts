// Helm waits for each hook before it goes on, and creates a chart's other objects only after those of pre-install.
import { helmHookTypes } from '../../deployers/helm';
import { about, errorAt, Finding } from '../../findings/finding';
import { labelOf, Resource } from '../../manifest/resource';
import { runsToEnd } from '../../model/helm-hooks';
import { ObjectIndex } from '../../model/object-index';
import { isResource } from '../../plan/edge';
import { stepIn } from '../repository/lineage';
import { edgesIn } from './needs';

export function hooksBeforeTheirNeeds(objects: ObjectIndex): Finding[] {
  const findings = new Map<Resource, Finding>();
  for (const { before, after: hook, hazard, reason } of objects.view(edgesIn)) {
    if (!hazard || hazard.guess || !isResource(before) || !isResource(hook) || hook.external) continue;
    const unit = objects.platform.unitOf(hook);
    if (unit?.flux?.kind !== 'HelmRelease' || unit.flux.spec.install?.disableHooks === true) continue;
    if (!runsToEnd(hook) || !helmHookTypes(hook.body).includes('pre-install')) continue;
    const isLater = (each: Resource): boolean =>
      each.unit === hook.unit && stepIn(unit, each.body) > stepIn(unit, hook.body);
    // A hook may have the name of an ordinary object, and so stand in for it.
    const namesakes = objects.duplicates.flat().filter(({ key }) => key === before.key);
    if (![...objects.holdersOf(before), ...namesakes].every(isLater)) continue;
    const cause = `the pre-install hook ${labelOf(hook)} never ends without ${labelOf(before)}, which Helm creates only after it: ${reason}`;
    const fix = `make ${labelOf(before)} a pre-install hook of a lower weight, or this a post-install one`;
    findings.set(hook, about(errorAt(hook, 'needs-later-object', cause, fix), before.name));
  }
  return [...findings.values()];
}
