import { SKIP_DRY_RUN } from '../../deployers/argo-cd/sync-options';
import { isSavedCrd } from '../../manifest/annotations';
import { waveOf } from '../../deployers/argo-cd/waves';
import { stepAt } from '../../deployers/deployer';
import { tasksOfSync } from '../../deployers/tasks';
import { asWarning, errorAt, Finding, titleOf } from '../../findings/finding';
import { groupBy, KubeObject } from '../../manifest/json';
import { isBuiltInGroup } from '../../manifest/kinds';
import { isNamespace, isCrd, labelOf, nameOf, Resource } from '../../manifest/resource';
import { definesApplications } from '../../model/application';
import { awaitsApplications, isApplicationAwaited } from '../../model/application-health';
import { isApplied } from '../../model/applied';
import { keyedView, ObjectIndex } from '../../model/object-index';
import { exactPatternsOf } from '../../model/provided-kinds';
import { isMet, Resolution, resolve } from '../../model/resolve';
import { resolveKind } from '../../model/resolve-kind';
import { Unit } from '../../model/unit';
import { edgesOf } from '../../plan/unit-edges';
import { ClusterNeeds } from '../../plan/needs';
import { needsKindAtStart } from '../deployer';
import { unmetNeeds } from '../unmet-needs';
import { forkOf, stepIn } from './lineage';
import { namespaceReferences } from '../../model/references';
import { stallsOf } from '../../plan/stalls';

/** A namespace or a kind that a unit needs, with the first object that does. */
export interface Need {
  readonly unit: Unit;
  readonly resource: Resource;
  readonly isKind: boolean;
}

export interface Provider {
  readonly unit: Unit;
  /** Undefined for what the Application brings as a whole. */
  readonly body?: KubeObject;
  /** Known only from the name of a chart or package, whose values may turn it off. */
  readonly guessed?: boolean;
}

export function resolveNeed(objects: ObjectIndex, { resource: { group, kind, namespace }, isKind }: Need): Resolution {
  return isKind
    ? resolveKind(objects, group, kind)
    : resolve(objects, { group: '', kind: 'Namespace', namespace: '', name: namespace });
}

/** An Application counts as the unit that it deploys, and not as an object of its parent. */
export function providersOf(objects: ObjectIndex, need: Need): Provider[] {
  const { status, mayBeThere, object, makers, makingUnits } = resolveNeed(objects, need);
  if (status === 'built-in' || mayBeThere) return [];
  const { group, kind } = need.resource;
  const declared = need.isKind ? resolveKind(objects, group, kind).declared : makers;
  const patterns = exactPatternsOf(group, kind);
  const isDeclaredBy = ({ sync }: Unit): boolean =>
    !need.isKind || patterns.some((each) => sync?.provides?.includes(each));
  const ofObject = (resource: Resource, guessed: boolean): Provider => ({
    unit: objects.platform.unitOf(resource)!,
    body: resource.body,
    guessed,
  });
  return [
    ...objects.appliedCopiesOf(object).map((holder) => ofObject(holder, false)),
    ...makers.filter((maker) => !definesApplications(maker)).map((maker) => ofObject(maker, !declared.includes(maker))),
    ...makingUnits.map((unit) => ({ unit, guessed: !isDeclaredBy(unit) })),
  ];
}

/** For each unit, the first object that needs each kind and each namespace. */
export function needsIn(objects: ObjectIndex): Need[] {
  const installed = new Set(
    objects.platform.crds.filter(({ body }) => !isSavedCrd(body)).map(({ body }) => nameOf(body)),
  );
  const unitOf = (resource: Resource): Unit => objects.platform.unitOf(resource)!;
  const stepOf = (resource: Resource): number => stepIn(unitOf(resource), resource.body);
  const applied = objects.own.filter((each) => isApplied(objects, each)).sort((a, b) => stepOf(a) - stepOf(b));
  const custom = applied.filter(
    ({ group, kind }) => !isBuiltInGroup(group) && !installed.has(objects.definitionOf(group, kind)?.metadata.name),
  );
  const ofKinds = [...groupBy(custom, ({ unit, group, kind }) => `${group}/${kind} ${unit}`).values()];
  return [
    ...ofKinds.map(([resource]) => ({ unit: unitOf(resource), resource, isKind: true })),
    ...namespaceReferences(objects, applied).flatMap(({ from, optional }) =>
      optional ? [] : { unit: unitOf(from), resource: from, isKind: false },
    ),
  ];
}

/** By body, when a unit's sync first applies each object. */
const stepsIn = keyedView((objects, unit: Unit) => {
  const tasks = tasksOfSync(unit.deployer, objects.view(byUnit).get(unit.name) ?? []).reverse();
  return new Map<unknown, number>(tasks.map(({ resource, phase, wave }) => [resource.body, stepAt(phase, wave)]));
});

function byUnit({ own }: ObjectIndex): Map<unknown, Resource[]> {
  return groupBy(own, ({ unit }) => unit);
}

function isLate(objects: ObjectIndex, { unit, resource, isKind }: Need, provider: Provider): boolean {
  const fork = provider.unit === unit ? undefined : forkOf(unit, provider.unit);
  if (!fork) return false;
  const [user, source] = fork.towards.map((child) => child?.application!.definition.body);
  // The checks of one sync know well-known charts too.
  if (!user && provider.guessed) return false;
  if (!user && isKind && unit.application && needsKindAtStart(objects, resource)) return true;
  const stepOfUser = stepIn(fork.at, user ?? resource.body);
  if (source) return stepIn(fork.at, source) > stepOfUser;
  return (stepsIn(objects, provider.unit).get(provider.body) ?? -Infinity) > stepOfUser;
}

function isCertain(objects: ObjectIndex, spare: ObjectIndex, need: Need, provider: Provider): boolean {
  if (provider.guessed || isMet(resolveNeed(spare, need))) return false;
  const isInTime = (unit: Unit): boolean => unit !== provider.unit && !isLate(objects, need, { unit });
  if (resolveNeed(objects, need).unread.some(isInTime)) return false;
  return !getsThereInTheEnd(objects, need.unit);
}

/** Where nothing waits for an Application, one that is set to try again holds nothing up. */
function getsThereInTheEnd(objects: ObjectIndex, { application }: Unit): boolean {
  const body = application?.document.body;
  return !!body?.spec?.syncPolicy?.retry?.limit && !isApplicationAwaited(objects, body);
}

function findingOf({ unit, resource, isKind }: Need, provider: Provider): Finding {
  const { at, towards } = forkOf(unit, provider.unit)!;
  const [user, source] = towards.map((child) => child?.application!.definition.body);
  const what = isKind ? `the CRD of ${resource.kind}.${resource.group}` : `the namespace ${resource.namespace}`;
  const [early, late] = [user ?? resource.body, source ?? provider.body!];
  const onlyDryRun = stepIn(at, late) <= stepIn(at, early);
  const when = onlyDryRun
    ? 'which this sync never gets to create, since its dry run fails first'
    : `in wave ${waveOf(late)} of ${titleOf(at)}, and it is needed in wave ${waveOf(early)}`;
  const cause = `${labelOf(resource)} would be rejected without ${what}. That comes with ${titleOf(provider.unit)}`;
  const mover = source ? titleOf(towards[1]!) : 'it';
  const fix = onlyDryRun
    ? `give this object the sync option ${SKIP_DRY_RUN}`
    : `move ${mover} to a wave before ${waveOf(early)}, or waive this if the cluster has ${what} already`;
  const id = isKind ? 'crd-in-later-application' : 'namespace-in-later-application';
  return { ...errorAt(resource, id, `${cause}, ${when}`, fix), sameCause: `${provider.unit.name} ${onlyDryRun}` };
}

/**
 * Finds what one Application needs and only a later one brings. Those of one wave race, and a retry settles that.
 * @param spare what the folders with no Application hold, which may have been applied by hand at the start
 */
export function laterApplications(objects: ObjectIndex, spare: ObjectIndex): Finding[] {
  return needsIn(objects).flatMap((need) => {
    const providers = providersOf(objects, need);
    if (providers.length === 0 || !providers.every((provider) => isLate(objects, need, provider))) return [];
    const provider = providers.find(({ guessed }) => !guessed) ?? providers[0];
    // Our app of apps marks a child so on purpose.
    if (awaitsApplications(objects) && getsThereInTheEnd(objects, need.unit)) return [];
    const finding = findingOf(need, provider);
    return isCertain(objects, spare, need, provider) ? finding : asWarning(finding);
  });
}

/** An Application that its parent waits for, and whose pods need an object of a later one. */
export function stalledApplications(objects: ObjectIndex): Finding[] {
  if (!awaitsApplications(objects)) return [];
  const { needs } = new ClusterNeeds(objects, edgesOf(objects).ofObjects);
  const stalls = stallsOf(
    needs,
    ({ application }) => !!application && isApplicationAwaited(objects, application.document.body),
    (unit, { before, after: resource }) =>
      !!unit.application &&
      objects
        .appliedCopiesOf(before)
        .every((held) =>
          isLate(objects, { unit, resource, isKind: false }, { unit: objects.platform.unitOf(held)!, body: held.body }),
        ),
  )
    .map(({ need }) => need)
    // A namespace or a kind may come from what was not read, so those are judged above.
    .filter(({ before }) => !isNamespace(before) && !isCrd(before));
  return unmetNeeds(stalls, 'move this object, or its Application, to an earlier wave');
}
