import { phaseOf } from '../../deployers/argo-cd/hooks';
import { REMOVE_HELM_HOOK } from '../../deployers/helm';
import { isMadeAnew, runsAgain } from '../../deployers/tasks';
import { errorAt, Finding, warningAt } from '../../findings/finding';
import { groupBy } from '../../manifest/json';
import { isKind, labelOf, Resource } from '../../manifest/resource';
import { annotated } from '../../model/annotated';
import { deployedHookOf, isApplied } from '../../model/applied';
import { holdsData, lostWith } from '../../model/data';
import { mustOutliveSync } from '../../model/ends';
import { ObjectIndex } from '../../model/object-index';
import { holders, whoCan } from '../../model/rbac';
import { allReferences } from '../../model/references';
import { ADMISSION } from '../../model/references/others';
import { helmTypesOf, isUpgradeOnly, runsToEnd, soleEventOf } from '../../model/helm-hooks';
import { targetOf } from '../../model/resolve';
import { admissionWebhooks } from '../../model/webhooks';
import { resourcesOf, workloadOf } from '../../model/workloads';
import { Check } from '../check';
import { checkedDeployerOf } from '../deployer';
import { Timeline } from './timeline';

export const hookDeletesData: Check = ({ objects }) =>
  objects.view(annotated).flatMap((resource) => {
    const hook = deployedHookOf(objects, resource);
    const loss = hook?.phases.length && lostWith(objects, resource);
    if (!loss || !isMadeAnew(checkedDeployerOf(objects, resource), resource.body)) return [];
    const cause = `${labelOf(resource)} is a hook, so Argo CD deletes it, and ${loss} with it, at each sync`;
    const fix =
      hook.writtenFor === 'helm'
        ? REMOVE_HELM_HOOK + (mustOutliveSync(resource) ? ', as split does' : '')
        : 'make it an ordinary object in an early wave';
    return (holdsData(objects, resource) === 'yes' ? errorAt : warningAt)(resource, 'hook-deletes-data', cause, fix);
  });

/** Hooks do not count towards whether an Application is in sync. */
export const onlyHooks: Check = ({ timelines }) => timelines.flatMap(onlyHooksIn);

function onlyHooksIn({ objects, resources }: Timeline): Finding[] {
  const run = resources.every((each) => deployedHookOf(objects, each))
    ? resources.filter(({ body }) => phaseOf(body))
    : [];
  if (run.length === 0) return [];
  const cause =
    'every object here is a hook, so Argo CD always finds the Application in sync and never runs them by itself';
  const fix = 'add an ordinary object that changes with the hooks, such as a ConfigMap, or waive this and sync by hand';
  return [warningAt(run.find(runsToEnd) ?? run[0], 'only-hooks', cause, fix)];
}

/** The Jobs that set a webhook up or try it out, which do no harm when they run again. */
function webhookJobs(objects: ObjectIndex): Set<Resource> {
  const writers = ['mutating', 'validating'].flatMap((sort) =>
    holders(whoCan(objects, ['update', 'patch'], ADMISSION, `${sort}webhookconfigurations`), 'task'),
  );
  const probes = objects.view(admissionWebhooks).flatMap(({ checkJobs }) => checkJobs);
  return new Set([...resourcesOf(writers), ...probes]);
}

function upgradeOnly(resource: Resource, types: string): Finding {
  const cause =
    `Helm and cdk8s-waves apply run the ${types} hook ${labelOf(resource)} only on an upgrade, but Argo CD and ` +
    'kubectl cannot tell, and run it on the first install too';
  const fix = "waive this if the hook copes with a new install, or turn it off in the chart's values";
  return warningAt(resource, 'upgrade-only-hook', cause, fix);
}

function installOnly(resource: Resource, types: string): Finding {
  const cause =
    `Helm and cdk8s-waves apply run the ${types} hook ${labelOf(resource)} only on the first install, but Argo CD ` +
    `cannot tell, and ${runsToEnd(resource) ? 'runs' : 'replaces'} it at each sync`;
  const fix = "waive this if that does no harm, or turn the hook off in the chart's values once it has run";
  return warningAt(resource, 'install-only-hook', cause, fix);
}

/** Argo CD cannot tell an install from an upgrade. */
export const wronglyRepeatedHooks: Check = ({ objects }) =>
  objects.view(annotated).flatMap((resource): Finding[] => {
    const [event, isSecret] = [soleEventOf(objects, resource), isKind(resource, '', 'Secret')];
    if (!event || !(runsToEnd(resource) || isSecret)) return [];
    const types = helmTypesOf(objects, resource).join(',');
    if (event === 'upgrade') return isSecret ? [] : [upgradeOnly(resource, types)];
    const isRepeated = isSecret || runsAgain(checkedDeployerOf(objects, resource), resource.body);
    return !isRepeated || objects.view(webhookJobs).has(resource) ? [] : [installOnly(resource, types)];
  });

/** Helm and `apply` leave such a hook out of a first install, which then lacks it. */
export const neededUpgradeHooks: Check = ({ objects }) => {
  const isLeftOut = (resource: Resource): boolean => !runsToEnd(resource) && isUpgradeOnly(objects, resource);
  if (!objects.view(annotated).some(isLeftOut)) return [];
  const isInstalled = (user: Resource): boolean =>
    !user.external &&
    isApplied(objects, user) &&
    !isUpgradeOnly(objects, user) &&
    workloadOf(objects, user) !== undefined;
  const needs = allReferences(objects).filter(({ from, optional }) => !optional && isInstalled(from));
  return [...groupBy(needs, (reference) => targetOf(objects, reference))].flatMap(([hook, [{ from }]]) => {
    if (!hook || !isLeftOut(hook)) return [];
    const cause = `Helm and cdk8s-waves apply send the hook ${labelOf(hook)} only on an upgrade, so a first install of ${labelOf(from)} lacks it`;
    return warningAt(hook.external ? from : hook, 'upgrade-only-hook', cause, 'make it a pre-install hook too');
  });
};
