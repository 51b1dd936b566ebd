import {
  PRUNE_LAST,
  RETAIN,
  SERVER_SIDE_APPLY,
  SKIP_DRY_RUN,
  withSyncOptions,
} from '../deployers/argo-cd/sync-options';
import { hasWave, withWave } from '../deployers/argo-cd/waves';
import { Finding, isError } from '../findings/finding';
import { FindingId } from '../findings/ids';
import { SecretMask } from '../findings/secret-mask';
import { applyWaivers } from '../findings/waivers';
import { listAnnotation, PROVIDES, WAIVER_PREFIX } from '../manifest/annotations';
import { appendTo, isRecord, KubeObject } from '../manifest/json';
import { annotationOf, Resource, withAnnotations } from '../manifest/resource';
import { documentsOf } from '../model/clusters';
import { lossOf } from '../model/data';
import { customKinds } from '../model/knowledge';
import { ObjectIndex } from '../model/object-index';
import { operated } from '../model/operators';
import { Platform } from '../model/platform';
import { grantsOf } from '../model/rbac';
import { targetBy } from '../model/resolve';
import { kindsBroughtInTime } from '../model/run-time-kinds';
import { Plan } from '../plan/plan';
import { planPlatform, PlatformPlan, PlatformPlanOptions } from '../plan/platform-plan';
import { runChecks } from '.';
import { needingServerSideApply } from './objects/oversized';
import { dataHolders } from './retention';
import { unmetNeeds } from './unmet-needs';

export interface CheckedPlanOptions extends Omit<PlatformPlanOptions, 'finish'> {
  /** The namespace that cdk8s gave to every object of a unit, cluster-scoped ones too. */
  readonly stampedNamespaceOf?: (resource: Resource) => string | undefined;
  /** The reason for which the user accepts a finding, if not given in an annotation. */
  readonly waiverOf?: (resource: Resource, id: string) => string | undefined;
  /** The ids of `diff` and `apply` that `waiverOf` may answer for. No plan finds them, so each is written unasked. */
  readonly waivedChanges?: readonly string[];
}

const DATA_REMOVED: FindingId = 'data-removed';

/**
 * The index, the edges and the plan all hold the resource, so it is the body that is swapped. The caller's documents
 * stay as they were.
 */
function replaceBody(resource: Resource, body: KubeObject): void {
  (resource as { body: KubeObject }).body = body;
}

/**
 * The operators, and their permissions, that share a wave with a resource of theirs. Argo CD prunes a wave at once, and
 * a resource whose operator has gone keeps its finalizers for ever.
 */
function besideTheirResources(objects: ObjectIndex, waveOf: Plan['waveOf']): Set<Resource> {
  const found = objects.view(operated).flatMap(({ operators, resources }) => {
    const waves = new Set(resources.map(waveOf));
    const parts = operators.flatMap((operator) => [
      operator.resource,
      targetBy(objects, operator.resource, 'account') ?? [],
      grantsOf(objects, operator).flatMap(({ binding, roles }) => [binding, ...roles]),
    ]);
    return parts.flat().filter((part) => waves.has(waveOf(part)));
  });
  return new Set(found);
}

/** The sync options of the few objects that need any. */
function neededSyncOptions({ objects, waveOf }: Plan): Map<Resource, string[]> {
  const needed = new Map(needingServerSideApply(objects).map((resource) => [resource, [SERVER_SIDE_APPLY]]));
  for (const resources of objects.view(customKinds)) {
    const crd = objects.crdOf(resources[0].group, resources[0].kind);
    // A chart may be synced by itself, and before the one that has the CRD.
    const holders = new Set(objects.appliedCopiesOf(crd).map(({ unit }) => unit));
    for (const resource of resources) if (!holders.has(resource.unit)) appendTo(needed, resource, SKIP_DRY_RUN);
  }
  for (const resource of objects.view(dataHolders)) {
    const mayGo = annotationOf(resource.body, WAIVER_PREFIX + DATA_REMOVED)?.trim();
    if (!mayGo) for (const option of RETAIN) appendTo(needed, resource, option);
  }
  for (const resource of besideTheirResources(objects, waveOf)) appendTo(needed, resource, PRUNE_LAST);
  return needed;
}

function writeChangeWaivers(objects: ObjectIndex, { waivedChanges = [], waiverOf }: CheckedPlanOptions): void {
  for (const id of waivedChanges) {
    const covered = id === DATA_REMOVED ? objects.own.filter((each) => lossOf(objects, each)) : objects.own;
    for (const resource of covered) {
      const reason = isRecord(resource.body.metadata?.annotations ?? {}) && waiverOf?.(resource, id);
      if (reason) replaceBody(resource, withAnnotations(resource.body, { [WAIVER_PREFIX + id]: reason }));
    }
  }
}

/** Writes into each object its wave, the sync options that it needs and the kinds that it brings. */
function annotate(plan: Plan, { stampedNamespaceOf }: CheckedPlanOptions): void {
  const { objects, waveOf } = plan;
  const options = neededSyncOptions(plan);
  objects.own.forEach((resource) => {
    const given = resource.body;
    const written = given.metadata?.annotations ?? undefined;
    // What is malformed stays as it is, for the checks to report.
    if (written !== undefined && !isRecord(written)) return;
    let body = hasWave(given) ? withAnnotations(given, {}) : withWave(given, waveOf(resource));
    if (options.size > 0 && options.has(resource)) body = withSyncOptions(body, options.get(resource)!);
    if (resource.clusterScoped && body.metadata.namespace && body.metadata.namespace === stampedNamespaceOf?.(resource))
      delete body.metadata.namespace;
    replaceBody(resource, body);
  });
  // So that `apply` knows that these kinds will appear.
  for (const [provider, kinds] of kindsBroughtInTime(objects, waveOf)) {
    const provides = [...new Set([...listAnnotation(provider.body, PROVIDES), ...kinds])].sort().join(',');
    replaceBody(provider, withAnnotations(provider.body, { [PROVIDES]: provides }));
  }
}

/** A waiver that was given in code is written on its object, so that `cdk8s-waves check` honours it too. */
function waive(findings: readonly Finding[], secrets: SecretMask, { waiverOf }: CheckedPlanOptions): Finding[] {
  const reasonInCode = ({ id, resource }: Finding): string | undefined => resource && waiverOf?.(resource, id);
  const { reported, waivedInCode } = applyWaivers(findings, { reasonInCode, secrets });
  for (const [{ id, resource }, reason] of waivedInCode)
    replaceBody(resource!, withAnnotations(resource!.body, { [WAIVER_PREFIX + id]: reason }));
  return reported;
}

/**
 * What a synthesis and `split` do to a platform: plan, annotate, check, waive.
 * The findings are those not waived. With an error among them, write nothing.
 */
export function planAndCheck(platform: Platform, options: CheckedPlanOptions = {}): PlatformPlan {
  const finish = (plan: Plan): Finding[] => {
    writeChangeWaivers(plan.objects, options);
    annotate(plan, options);
    // Waves that the planner gave up on would only be reported a second time, in other words.
    return [...plan.findings, ...runChecks(plan.objects, plan.edges, plan.findings.some(isError))];
  };
  const plan = planPlatform(platform, { ...options, finish });
  const secrets = new SecretMask(documentsOf(platform.units));
  return { ...plan, findings: waive([...plan.findings, ...unmetNeeds(plan.order.unmet)], secrets, options) };
}
