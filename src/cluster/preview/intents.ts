import { isDeepStrictEqual } from 'node:util';
import { asApplied } from '../../change';
import { changedFields } from '../../change/meaning';
import { FieldChange } from '../../change/meaning/differences';
import { runsOnce } from '../../deployers/apply';
import { hookOf } from '../../deployers/argo-cd/hooks';
import { isRecord, KubeObject, list, record, Untyped } from '../../manifest/json';
import { isKind, keyOf, Resource } from '../../manifest/resource';
import { scaledBy } from '../../model/references/others';
import { isRestoredHook } from '../apply/hooks/set-aside';
import { AKS_ENFORCER, isManagedBy, OwnershipTransfer, wasAutoscaled } from '../apply/ownership';
import { resourceOf } from '../client/connection';
import { Outgoing } from '../client/send';
import { ClusterState } from '../inventory/cluster-state';
import { decideHook, HookDecision, overwrittenIn } from '../inventory/releases';
import { Target } from '../target';
import { withBothAccountFields, withGrownClaims } from './lasting-fields';
import { isSuperseded } from './compact-crds';

/** What `apply` means to do with one object. */
export interface Intent extends Outgoing, HookDecision {
  readonly live?: KubeObject;
  readonly transfer: OwnershipTransfer;
  /** The size that its claim has grown to, and keeps although the files ask for less. */
  readonly keptSize?: string;
  /** It shares its name, and the cluster may rightly have the other. */
  readonly isOverwritten?: boolean;
}

const SUPERSEDED = "the cluster's own is kept in place of our compact one";
const PLACEHOLDER_CAS = ['', 'Cg=='];
const AKS_KEYS = ['control-plane', 'kubernetes.azure.com/managedby'];

/**
 * Leaves out placeholders for fields that a controller fills in. Claiming them would make every later
 * run a conflict.
 */
function withoutPlaceholders(resource: Resource): KubeObject {
  const { body } = resource;
  const isAggregated = isKind(resource, 'rbac.authorization.k8s.io', 'ClusterRole') && body.aggregationRule;
  if (isAggregated && list(body.rules).length === 0) return { ...body, rules: undefined };
  if (!/^(admissionregistration|apiextensions|apiregistration)\.k8s\.io$/.test(resource.group)) return body;
  const copy = JSON.parse(JSON.stringify(body));
  const clients = [copy.spec?.conversion?.webhook, ...list(copy.webhooks)].map((webhook) => webhook?.clientConfig);
  for (const holder of [copy.spec, ...clients]) if (PLACEHOLDER_CAS.includes(holder?.caBundle)) delete holder.caBundle;
  return copy;
}

/**
 * Only keys sent as `data` are removed when they leave the chart. Other values than text are the
 * server's to refuse.
 */
function withoutStringData({ stringData, ...secret }: KubeObject): KubeObject {
  const entries = Object.entries(record(stringData));
  if (!isRecord(stringData) || entries.some(([, value]) => typeof value !== 'string' && value !== null))
    return { ...secret, stringData };
  const encoded = entries.map(([key, value]) => [key, Buffer.from(value ?? '').toString('base64')]);
  return entries.length > 0 ? { ...secret, data: { ...secret.data, ...Object.fromEntries(encoded) } } : secret;
}

/** A selector is one field, so ours and AKS's terms cannot be owned apart. Where ours are unchanged, both are sent. */
function withAksTerms(body: KubeObject, live: KubeObject): { body: KubeObject; selectors: boolean } {
  const ownTerms = (selector: Untyped): Untyped => [
    record(selector?.matchLabels),
    list(selector?.matchExpressions).filter((term) => !AKS_KEYS.includes(term?.key)),
  ];
  let selectors = false;
  const webhooks = list(body.webhooks).map((webhook) => {
    const present = list(live.webhooks).find(({ name }) => name === webhook?.name)?.namespaceSelector;
    if (!present || !webhook.namespaceSelector) return webhook;
    const hasAllOurs = list(webhook.namespaceSelector.matchExpressions).every((term) =>
      list(present.matchExpressions).some((other) => isDeepStrictEqual(term, other)),
    );
    if (hasAllOurs && isDeepStrictEqual(ownTerms(present), ownTerms(webhook.namespaceSelector)))
      return { ...webhook, namespaceSelector: present };
    selectors = true;
    return webhook;
  });
  return { body: { ...body, webhooks }, selectors };
}

function scaledKeyOf(autoscaler: Resource): string[] {
  const scaled = autoscaler.kind !== 'VerticalPodAutoscaler' && scaledBy(autoscaler);
  return scaled ? [keyOf(scaled.group, scaled.kind, scaled.namespace, scaled.name)] : [];
}

/** The workloads whose replicas an autoscaler sets. The cluster is asked only where the files leave a doubt. */
async function autoscaledKeys({ connection, charts }: Target, { live }: ClusterState): Promise<Set<string>> {
  const resources = charts.flatMap((chart) => chart.resources);
  const keys = new Set(resources.flatMap(scaledKeyOf));
  const doubtful = resources.filter(({ key, body }) => {
    const present = live.get(key);
    if (!present || keys.has(key) || present.spec?.replicas === undefined) return false;
    return wasAutoscaled(present) || present.spec.replicas !== (body.spec?.replicas ?? 1);
  });
  for (const namespace of new Set(doubtful.map((resource) => resource.namespace))) {
    const { items, isWhole } = await connection.kubectl.getAllowed([
      'horizontalpodautoscalers',
      `--namespace=${namespace}`,
    ]);
    for (const key of items.map(resourceOf).flatMap(scaledKeyOf)) keys.add(key);
    // An autoscaler that cannot be seen may well be there still.
    const unsure = isWhole
      ? []
      : doubtful.filter((one) => one.namespace === namespace && wasAutoscaled(live.get(one.key)!));
    unsure.forEach(({ key }) => keys.add(key));
  }
  return keys;
}

/** A count of 0 switches an autoscaler off, so the chart still decides when a workload stops and starts again. */
function replicasTransfer(body: KubeObject, live: KubeObject, isAutoscaled: boolean): OwnershipTransfer['replicas'] {
  const wanted = body.spec?.replicas;
  const isStopped = live.spec?.replicas === 0 && !wasAutoscaled(live);
  if (isAutoscaled && wanted !== 0 && !isStopped) return 'yield';
  return wanted === undefined ? undefined : 'reclaim';
}

function intentOf(resource: Resource, live: KubeObject | undefined, isAutoscaled: boolean, adopt?: boolean): Intent {
  const body = isKind(resource, '', 'Secret') ? withoutStringData(resource.body) : withoutPlaceholders(resource);
  if (!live) return { resource, body, transfer: {} };
  if (isSuperseded(resource, live)) return { resource, live, body, transfer: {}, skipped: SUPERSEDED };
  if (body.webhooks && isManagedBy(live, AKS_ENFORCER)) {
    const merged = withAksTerms(body, live);
    return { resource, live, body: merged.body, transfer: { adopt, selectors: merged.selectors } };
  }
  const transfer = { adopt, replicas: replicasTransfer(body, live, isAutoscaled) };
  return {
    resource,
    live,
    transfer,
    ...withGrownClaims(resource, withBothAccountFields(resource, body, live, transfer), live),
  };
}

/** Where an autoscaler decides, a dry run sends the present count, and the apply itself sends none. */
export function withReplicas<T extends Intent>(intent: T, replicas: number | undefined): T {
  if (intent.transfer.replicas !== 'yield') return intent;
  return { ...intent, body: { ...intent.body, spec: { ...intent.body.spec, replicas } } };
}

/** Argo CD sends a hook at every sync. A rehearsal does too, but makes nothing anew that may hold a key or data. */
function isRehearsed(hook: Resource, { live }: ClusterState): boolean {
  return hookOf(hook.body) !== undefined && !isRestoredHook(hook) && (runsOnce(hook.body) || !live.has(hook.key));
}

/** One for each object of the picked charts, in install order. */
export async function intentsOf(
  target: Target,
  state: ClusterState,
  { adopt, argoCdOrder }: { adopt?: boolean; argoCdOrder?: boolean } = {},
): Promise<Intent[]> {
  const autoscaled = await autoscaledKeys(target, state);
  const decisions = new Map<Resource, Pick<Intent, keyof HookDecision | 'isOverwritten'>>();
  for (const { releases } of state.histories.values()) {
    for (const release of releases) {
      for (const hook of release.hooks.filter((each) => !argoCdOrder || !isRehearsed(each, state)))
        decisions.set(hook, decideHook(release, hook));
      for (const early of overwrittenIn(release))
        decisions.set(early, { ...decisions.get(early), isOverwritten: true });
    }
  }
  return target.charts.flatMap(({ resources }) =>
    resources.map((resource) => ({
      ...intentOf(resource, state.live.get(resource.key), autoscaled.has(resource.key), adopt),
      ...decisions.get(resource),
    })),
  );
}

/**
 * The fields in which the live object is not as the files have it, as far as that shows without asking the server. What
 * others have added does not count.
 */
export function differencesOf({ objects }: Target, intent: Intent): FieldChange[] {
  const { resource, live } = intent;
  const { body } = withReplicas(intent, live?.spec?.replicas);
  return live ? changedFields({ ...resource, body: asApplied(live, body) }, { ...resource, body }, objects) : [];
}
