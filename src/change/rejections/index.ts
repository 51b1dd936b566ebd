import { runsOnce } from '../../deployers/apply';
import { Fate, REJECTED } from '../../deployers/fate';
import { errorAt, Finding, infoAt, warningAt } from '../../findings/finding';
import { labelOf, Resource } from '../../manifest/resource';
import { holdsData } from '../../model/data';
import { hooksThatMayDelete } from '../../model/hooked-releases';
import { ChangeSet, HarmRule, isRunAsHook } from '../change';
import { Update } from '../sides';
import { Rejection } from './rejection';
import { rejectionsOf } from './rules';

const USUAL_FIX = 'undo it, give the object a new name, or delete the old one first';

function replaced(changes: ChangeSet, resource: Resource, tool: string, { because }: Fate, why?: Rejection): Finding {
  const label = labelOf(resource);
  const reason = why ? `: ${why.reason}${why.unless ? `, which is rejected unless ${why.unless}` : ''}` : '';
  const cause = `${tool} will delete ${label}, with all that it holds, and create it anew, as ${because}${reason}`;
  const isHarmless = holdsData(changes.after, resource) === 'no';
  // That is the way to have a Job run again.
  const report = !isHarmless ? errorAt : runsOnce(resource.body) ? infoAt : warningAt;
  return report(resource, 'object-replaced', cause, 'if that loses something, undo the change or stop forcing it');
}

function rejected(resource: Resource, { reason, unless, fix = USUAL_FIX }: Rejection): Finding {
  const label = labelOf(resource);
  if (!unless) return errorAt(resource, 'rejected-update', `${label}: ${reason}`, fix);
  const cause = `${label}: ${reason}. That is rejected unless ${unless}`;
  return warningAt(resource, 'unjudged-update', cause, `ask the cluster with diff --live. If it says no, ${fix}`);
}

function findingsOf(changes: ChangeSet, update: Update, rejection?: Rejection): Finding[] {
  const { before, after } = update;
  const fates = changes.fates.byToolOf(update, rejection && (rejection.status ?? 'Invalid'));
  const remade = fates.findIndex(({ outcome }) => outcome === 'replaced');
  const tool = changes.fates.toolsFor(after)[remade]?.name;
  const isNews = tool && !isRunAsHook(changes, after) && (rejection || holdsData(changes.after, after) !== 'no');
  const found = isNews ? [replaced(changes, after, tool, fates[remade], rejection)] : [];
  if (!rejection || !fates.includes(REJECTED)) return found;
  const [hook] = !tool && holdsData(changes.before, before) === 'no' ? hooksThatMayDelete(changes.after, after) : [];
  const unless = tool
    ? `${tool} deploys it, which makes it anew`
    : hook && `the hook ${labelOf(hook)} deletes it first, as it may`;
  return [...found, rejected(after, { ...rejection, unless: unless ?? rejection.unless })];
}

/** The updates that the API server refuses, and those for which the deployer deletes the object. */
export const rejections: HarmRule = (changes) => {
  const { uprooted } = changes.fates;
  return [...changes.updates.values()].flatMap((update) => {
    // What its old owner deletes first is created, and not updated.
    if (uprooted.has(update.before) && changes.fates.of(update.before)[0].outcome === 'replaced') return [];
    const all = rejectionsOf(changes.after, update);
    return all.length > 0 ? all.flatMap((each) => findingsOf(changes, update, each)) : findingsOf(changes, update);
  });
};
