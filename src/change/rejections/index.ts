import { candidatesFor } from '../../deployers/apply';
import { isMadeAnew } from '../../deployers/tasks';
import { errorAt, Finding, warningAt } from '../../findings/finding';
import { labelOf, Resource } from '../../manifest/resource';
import { isApplied } from '../../model/applied';
import { holdsData } from '../../model/data';
import { hooksThatMayDelete } from '../../model/hooked-releases';
import { ObjectIndex } from '../../model/object-index';
import { HarmRule, isRunAsHook } from '../change';
import { UPDATE_RULES } from './built-in';
import { Rejection } from './rejection';
import { transitionRules } from './transition-rules';

const USUAL_FIX = 'undo it, give the object a new name, or delete the old one first';

function replaced(objects: ObjectIndex, resource: Resource, { reason }: Rejection): Finding {
  const cause = `Argo CD will delete ${labelOf(resource)}, with all that it holds, and create it anew: ${reason}`;
  const report = holdsData(objects, resource) === 'no' ? warningAt : errorAt;
  return report(resource, 'object-replaced', cause, 'if that loses something, remove the sync option Force=true');
}

function rejected(resource: Resource, { reason, unless, fix = USUAL_FIX }: Rejection): Finding {
  const label = labelOf(resource);
  if (!unless) return errorAt(resource, 'rejected-update', `${label}: ${reason}`, fix);
  const cause = `${label}: ${reason}. That is rejected unless ${unless}`;
  return warningAt(resource, 'unjudged-update', cause, `ask the cluster with diff --live. If it says no, ${fix}`);
}

/** The updates that the API server refuses. What its deployer makes anew is never updated, and for a hook that is usual. */
export const rejections: HarmRule = (changes) =>
  [...changes.updates.values()].flatMap((update) => {
    const { after } = update;
    const [deployers, isHook] = [candidatesFor(changes.deployerOf(after)), isRunAsHook(changes, after)];
    const remaking = deployers.filter((each) => isMadeAnew(each, after.body));
    const isUpdated = remaking.length < deployers.length;
    if ((isHook && !isUpdated) || !isApplied(changes.after, after)) return [];
    const exception = (): Partial<Rejection> => {
      if (remaking.length > 0) return { unless: `${remaking[0].name} deploys it, which makes it anew` };
      const [hook] = holdsData(changes.before, update.before) === 'no' ? hooksThatMayDelete(changes.after, after) : [];
      return hook ? { unless: `the hook ${labelOf(hook)} deletes it first, as it may` } : {};
    };
    return (UPDATE_RULES[`${after.group}/${after.kind}`] ?? [transitionRules])
      .flatMap((rule) => rule(update, changes.after))
      .flatMap((rejection) => [
        ...(remaking.length > 0 && !isHook ? [replaced(changes.after, after, rejection)] : []),
        ...(isUpdated ? [rejected(after, { ...rejection, ...exception() })] : []),
      ]);
  });
