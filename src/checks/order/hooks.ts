import { phaseOf } from '../../deployers/argo-cd/hooks';
import { REMOVE_HELM_HOOK } from '../../deployers/helm';
import { isMadeAnew } from '../../deployers/tasks';
import { errorAt, Finding, warningAt } from '../../findings/finding';
import { labelOf } from '../../manifest/resource';
import { annotated } from '../../model/annotated';
import { deployedHookOf } from '../../model/applied';
import { isOfFluxUser, mayGoToArgoCd } from '../../model/argo-cd-use';
import { holdsData, lostWith } from '../../model/data';
import { mustOutliveSync } from '../../model/ends';
import { runsToEnd, soleEventOf } from '../../model/helm-hooks';
import { Check } from '../check';
import { checkedDeployerOf, syncerOf } from '../deployer';
import { Timeline } from './timeline';

export const hookDeletesData: Check = ({ objects }) =>
  objects.view(annotated).flatMap((resource) => {
    const hook = deployedHookOf(objects, resource);
    const loss = hook?.phases.length && lostWith(objects, resource);
    if (!loss || !isMadeAnew(checkedDeployerOf(objects, resource), resource.body)) return [];
    const byHelm = isOfFluxUser(objects, resource);
    // Helm runs a hook of the install alone only once.
    const staysOnce =
      soleEventOf(objects, resource) === 'install' &&
      !checkedDeployerOf(objects, resource).deletesAfterSync(resource.body);
    if (byHelm && staysOnce) return [];
    const [who, when] = byHelm ? ['Helm', 'each time that it runs'] : [syncerOf(objects, resource), 'at each sync'];
    const cause = `${labelOf(resource)} is a hook, so ${who} deletes it, and ${loss} with it, ${when}`;
    const fix =
      hook.writtenFor === 'helm'
        ? REMOVE_HELM_HOOK + (mustOutliveSync(resource) && !byHelm ? ', as split does' : '')
        : 'make it an ordinary object in an early wave';
    return (holdsData(objects, resource) === 'yes' ? errorAt : warningAt)(resource, 'hook-deletes-data', cause, fix);
  });

/** Hooks do not count towards whether an Application is in sync. */
export const onlyHooks: Check = ({ timelines }) => timelines.flatMap(onlyHooksIn);

function onlyHooksIn({ objects, resources }: Timeline): Finding[] {
  const run = resources.every((each) => deployedHookOf(objects, each))
    ? resources.filter(({ body }) => phaseOf(body))
    : [];
  if (!run.some((hook) => mayGoToArgoCd(objects, hook))) return [];
  const cause =
    'every object here is a hook, so Argo CD always finds the Application in sync and never runs them by itself';
  const fix = 'add an ordinary object that changes with the hooks, such as a ConfigMap, or waive this and sync by hand';
  return [warningAt(run.find(runsToEnd) ?? run[0], 'only-hooks', cause, fix)];
}
