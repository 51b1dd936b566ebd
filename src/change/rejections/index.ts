import { candidatesFor } from '../../deployers/apply';
import { Deployer } from '../../deployers/deployer';
import { isMadeAnew } from '../../deployers/tasks';
import { errorAt, Finding, warningAt } from '../../findings/finding';
import { labelOf, Resource } from '../../manifest/resource';
import { isApplied } from '../../model/applied';
import { HarmRule, isRunAsHook } from '../change';
import { UPDATE_RULES } from './built-in';
import { Rejection } from './rejection';
import { transitionRules } from './transition-rules';

const USUAL_FIX = 'undo it, give the object a new name, or delete the old one first';

function findingOf(resource: Resource, deployer: Deployer, { reason, unless, fix = USUAL_FIX }: Rejection): Finding {
  const label = labelOf(resource);
  if (deployer.recreates(resource.body)) {
    const cause = `Argo CD will delete ${label}, with all that it holds, and create it anew: ${reason}`;
    return warningAt(resource, 'object-replaced', cause, 'if that loses something, remove the sync option Force=true');
  }
  if (!unless) return errorAt(resource, 'rejected-update', `${label}: ${reason}`, fix);
  const cause = `${label}: ${reason}. That is rejected unless ${unless}`;
  return warningAt(resource, 'unjudged-update', cause, `ask the cluster with diff --live. If it says no, ${fix}`);
}

/** The updates that the API server refuses. A hook that is made anew is never updated. */
export const rejections: HarmRule = (changes) =>
  [...changes.updates.values()].flatMap((update) => {
    const { after } = update;
    const deployers = candidatesFor(changes.deployerOf(after));
    const remaking = isRunAsHook(changes, after) ? deployers.filter((each) => isMadeAnew(each, after.body)) : [];
    const deployer = deployers.findLast((each) => !remaking.includes(each));
    if (!deployer || !isApplied(changes.after, after)) return [];
    const ofHook = remaking.length > 0 ? { unless: `${remaking[0].name} deploys it, which makes a hook anew` } : {};
    return (UPDATE_RULES[`${after.group}/${after.kind}`] ?? [transitionRules])
      .flatMap((rule) => rule(update, changes.after))
      .map((rejection) => findingOf(after, deployer, { ...rejection, ...ofHook }));
  });
