// Argo CD cannot tell an install from an upgrade, so it runs some of Helm's hooks when Helm would not.
import { ARGO_CD } from '../../deployers/argo-cd';
import { isDeletedOnSuccess } from '../../deployers/argo-cd/hooks';
import { FLUX_SYNC } from '../../deployers/flux/sync';
import { helmHookTypes, keptHookTypes, REMOVE_HELM_HOOK } from '../../deployers/helm';
import { eventsOf } from '../../deployers/helm/hooks';
import { runsAgain } from '../../deployers/tasks';
import { errorAt, Finding, warningAt } from '../../findings/finding';
import { groupBy, KubeObject } from '../../manifest/json';
import { groupOf, isKind, labelOf, Resource } from '../../manifest/resource';
import { annotated } from '../../model/annotated';
import { deployedHookOf, isApplied } from '../../model/applied';
import { isOfFluxUser, mayGoToArgoCd } from '../../model/argo-cd-use';
import { helmTypesOf, isPlacedForUpgrades, isUpgradeOnly, runsToEnd, soleEventOf } from '../../model/helm-hooks';
import { ObjectIndex } from '../../model/object-index';
import { holders, whoCan } from '../../model/rbac';
import { allReferences } from '../../model/references';
import { ADMISSION } from '../../model/references/others';
import { workloadsAround } from '../../model/hooked-releases';
import { targetOf } from '../../model/resolve';
import { admissionWebhooks, patchingJobs } from '../../model/webhooks';
import { resourcesOf, workloadOf } from '../../model/workloads';
import { Check } from '../check';
import { checkedDeployerOf, isInWaves, syncerOf } from '../deployer';
import { brokenNeeds } from './needs-later-object';
import { Timeline } from './timeline';

const SWITCH = 'set firstInstall (--first-install) for the first sync, and change it afterwards';
const TURN_OFF = "turn it off in the chart's values";

/** An error where Argo CD is known to deploy the object, and a warning where it only may. */
function reporterFor(objects: ObjectIndex, resource: Resource): typeof errorAt {
  return objects.platform.unitOf(resource)?.deployer === ARGO_CD ? errorAt : warningAt;
}

function describe(objects: ObjectIndex, hook: Resource): string {
  return `the ${helmTypesOf(objects, hook).join(',')} hook ${labelOf(hook)}`;
}

/** The Jobs that set a webhook up or try it out, which do no harm when they run again. */
function webhookJobs(objects: ObjectIndex): Set<Resource> {
  const writers = ['mutating', 'validating'].flatMap((sort) =>
    holders(whoCan(objects, ['update', 'patch'], ADMISSION, `${sort}webhookconfigurations`), 'task'),
  );
  const probes = objects.view(admissionWebhooks).flatMap(({ checkJobs }) => checkJobs);
  return new Set([...resourcesOf(writers), ...probes]);
}

/** What Argo CD does to an install-only hook on later syncs, if that can do harm. */
function repetitionOf(objects: ObjectIndex, hook: Resource): string | undefined {
  if (!isInWaves(objects, hook)) return undefined;
  if (isKind(hook, '', 'Secret')) {
    if (isDeletedOnSuccess(hook.body)) return undefined;
    return deployedHookOf(objects, hook) ? 'replaces it at each sync' : 'overwrites it when the chart gives new values';
  }
  const isRepeated = runsToEnd(hook) && runsAgain(checkedDeployerOf(objects, hook), hook.body);
  return isRepeated && !objects.view(webhookJobs).has(hook) ? 'runs it at each sync' : undefined;
}

/** Waves for a first install are warned of as a whole. */
function isSyncedOnce(objects: ObjectIndex, hook: Resource): boolean {
  return runsToEnd(hook) && objects.platform.unitOf(hook)?.firstInstall === true;
}

export const installOnlyHooks: Check = ({ objects }) =>
  objects.view(annotated).flatMap((hook) => {
    const repetition =
      soleEventOf(objects, hook) === 'install' && !isSyncedOnce(objects, hook) && repetitionOf(objects, hook);
    if (!repetition) return [];
    const cause =
      `Helm and cdk8s-waves apply run ${describe(objects, hook)} only on the first install, but ${syncerOf(objects, hook)} cannot ` +
      `tell, and ${repetition}`;
    const fix = runsToEnd(hook)
      ? 'waive this if that does no harm, or set firstInstall to true (--first-install) for the first sync, and to false (--no-first-install) afterwards'
      : 'give the chart a Secret that is made elsewhere, or waive this if its values never change';
    return reporterFor(objects, hook)(hook, 'install-only-hook', cause, fix);
  });

/** The planner makes ordinary objects of these, so they are found only in a chart as Helm renders it. */
export const hookedServers: Check = ({ objects }) =>
  objects.view(annotated).flatMap((hook) => {
    if (!deployedHookOf(objects, hook)?.phases.length || helmTypesOf(objects, hook).length === 0) return [];
    const deployer = checkedDeployerOf(objects, hook);
    const isRemade =
      mayGoToArgoCd(objects, hook) && deployer.recreates(hook.body) && !deployer.deletesAfterSync(hook.body);
    if (!isRemade || runsToEnd(hook) || workloadOf(objects, hook)?.life !== 'service') return [];
    const cause = `Argo CD deletes ${describe(objects, hook)} at each sync, and its pods are down until it is made anew`;
    return reporterFor(objects, hook)(hook, 'hook-made-anew', cause, `${REMOVE_HELM_HOOK}, as split does`);
  });

/** A workload of its release that the hook writes to, and that comes after it. */
function laterTargetOf(timeline: Timeline, hook: Resource): Resource | undefined {
  const { objects } = timeline;
  return resourcesOf(workloadsAround(objects, hook)?.members ?? []).find(
    (member) =>
      timeline.stepOf(member) > timeline.stepOf(hook) && resourcesOf(patchingJobs(objects, member)).includes(hook),
  );
}

function whenRun(objects: ObjectIndex, hook: Resource): string {
  return isUpgradeOnly(objects, hook) ? 'only on an upgrade' : 'before its release only on an upgrade';
}

function upgradeHooksIn(timeline: Timeline, hooks: readonly Resource[]): Finding[] {
  const { objects } = timeline;
  const broken = hooks.some((hook) => isPlacedForUpgrades(objects, hook)) ? brokenNeeds(timeline) : [];
  return hooks.map((hook) => {
    const isPlaced = isPlacedForUpgrades(objects, hook);
    const need = isPlaced ? broken.find(({ after }) => after === hook) : undefined;
    const lacking = need?.before ?? (isPlaced ? laterTargetOf(timeline, hook) : undefined);
    const differs = `Helm and cdk8s-waves apply run ${describe(objects, hook)} ${whenRun(objects, hook)}, but Argo CD cannot tell`;
    if (lacking) {
      const cause =
        `${differs}, so its first sync will fail: the hook comes before ${labelOf(lacking)}, and ` +
        `${need?.guess ? 'as a guess ' : ''}${need?.reason ?? 'it writes to that'}`;
      return warningAt(hook, 'upgrade-only-hook', cause, `${SWITCH}. Waive this once the release is installed`);
    }
    const isInWave = deployedHookOf(objects, hook)?.writtenFor !== 'helm';
    const fix = `waive this if the hook copes with that, or ${isInWave ? SWITCH : TURN_OFF}`;
    return warningAt(hook, 'upgrade-only-hook', `${differs}, and does so on the first install too`, fix);
  });
}

/** The Jobs that a first sync runs where Helm's install would not. */
export const upgradeOnlyHooks: Check = ({ objects, timelines }) => {
  const hooks = objects
    .view(annotated)
    .filter((hook) => runsToEnd(hook) && (isUpgradeOnly(objects, hook) || isPlacedForUpgrades(objects, hook)));
  if (hooks.length === 0) return [];
  const ofFlux = hooks
    .filter((hook) => checkedDeployerOf(objects, hook) === FLUX_SYNC)
    .map((hook) => {
      const cause = `Helm runs ${describe(objects, hook)} ${whenRun(objects, hook)}, but Flux cannot tell, and does so on the first install too`;
      const fix = 'waive this if the hook copes with that, or set firstInstall until the release is installed';
      return warningAt(hook, 'upgrade-only-hook', cause, fix);
    });
  const ofArgoCd = hooks.filter((hook) => mayGoToArgoCd(objects, hook));
  return timelines
    .flatMap((timeline) =>
      upgradeHooksIn(
        timeline,
        ofArgoCd.filter((hook) => timeline.has(hook)),
      ),
    )
    .concat(ofFlux);
};

function differsOnUpgrade(body: KubeObject): boolean {
  const types = [...helmHookTypes(body), ...keptHookTypes(body)];
  if (runsToEnd({ group: groupOf(body.apiVersion), kind: body.kind }) && eventsOf(types).length === 1) return true;
  const isEarlier = types.includes('pre-upgrade') !== types.includes('pre-install');
  return eventsOf(types).includes('upgrade') && (isEarlier || !eventsOf(types).includes('install'));
}

/** A switch that is left on skips migrations in silence. */
export const firstInstallOnly: Check = ({ objects }) =>
  objects.units.flatMap(({ name, firstInstall, documents }) => {
    const hooks = firstInstall ? documents.filter(({ body }) => differsOnUpgrade(body)) : [];
    const [first] =
      hooks.length > 0 ? objects.own.filter((each) => each.unit === name && isApplied(objects, each)) : [];
    if (!first) return [];
    const names = hooks.map(({ body }) => `${body.kind}/${body.metadata.name ?? body.metadata.generateName}`).sort();
    const cause = `these waves are for a first install, so on an upgrade ${syncerOf(objects, first)} would not treat ${names.join(', ')} as Helm does`;
    return warningAt(
      first,
      'first-install',
      cause,
      'remove firstInstall (--first-install) once it is installed, or set it to false',
    );
  });

/** Helm and `apply` leave such a hook out of a first install, which then lacks it. */
export const neededUpgradeHooks: Check = ({ objects }) => {
  const isLeftOut = (resource: Resource): boolean =>
    !runsToEnd(resource) && isUpgradeOnly(objects, resource) && checkedDeployerOf(objects, resource) !== FLUX_SYNC;
  if (!objects.view(annotated).some(isLeftOut)) return [];
  const isInstalled = (user: Resource): boolean =>
    !user.external &&
    isApplied(objects, user) &&
    !isUpgradeOnly(objects, user) &&
    workloadOf(objects, user) !== undefined;
  const needs = allReferences(objects).filter(({ from, optional }) => !optional && isInstalled(from));
  return [...groupBy(needs, (reference) => targetOf(objects, reference))].flatMap(([hook, [{ from }]]) => {
    if (!hook || !isLeftOut(hook)) return [];
    const who = isOfFluxUser(objects, hook) ? 'Helm sends' : 'Helm and cdk8s-waves apply send';
    const cause = `${who} the hook ${labelOf(hook)} only on an upgrade, so a first install of ${labelOf(from)} lacks it`;
    return warningAt(hook.external ? from : hook, 'upgrade-only-hook', cause, 'make it a pre-install hook too');
  });
};
