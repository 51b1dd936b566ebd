import { strictestFor } from '../../deployers/apply';
import { Deployer } from '../../deployers/deployer';
import { errorAt, Finding, warningAt } from '../../findings/finding';
import { labelOf, Resource } from '../../manifest/resource';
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

/** The updates that the API server refuses. A hook is deleted and created anew, so it is never updated. */
export const rejections: HarmRule = (changes) =>
  [...changes.updates.values()]
    .filter(({ after }) => !isRunAsHook(changes, after))
    .flatMap((update) => {
      const rules = UPDATE_RULES[`${update.after.group}/${update.after.kind}`] ?? [transitionRules];
      const deployer = strictestFor(changes.deployerOf(update.after));
      return rules
        .flatMap((rule) => rule(update, changes.after))
        .map((rejection) => findingOf(update.after, deployer, rejection));
    });
