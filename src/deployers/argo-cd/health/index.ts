import { BUILT_IN_RULES } from './built-in';
import { hasBundledCheck } from './bundled-kinds';
import { application, CUSTOM_RULES } from './custom';
import { Health, HealthRule, HEALTHY, progressing } from './status';
import { KubeObject, list } from '../../../manifest/json';
import { groupOf } from '../../../manifest/resource';

export type { Health, HealthStatus } from './status';

/**
 * Stock Argo CD stopped checking Applications in 1.8, so waves wait for one only where that check has been put back.
 */
const APPLICATION = 'argoproj.io/Application';
const HOOK_FINALIZER = 'argocd.argoproj.io/hook-finalizer';

function stockRule(key: string): HealthRule | undefined {
  return BUILT_IN_RULES[key] ?? CUSTOM_RULES[key];
}

/** Remembered, because it is asked of every object. */
const CHECKED = new Map<string, Map<string, boolean>>();

/** Whether stock Argo CD waits for objects of this kind before it starts the next wave. False for Application. */
export function hasHealthCheck(group: string, kind: string): boolean {
  let kinds = CHECKED.get(group);
  if (!kinds) CHECKED.set(group, (kinds = new Map()));
  if (!kinds.has(kind)) kinds.set(kind, stockRule(`${group}/${kind}`) !== undefined || hasBundledCheck(group, kind));
  return kinds.get(kind)!;
}

/** Whether `healthOf` can tell more about this kind than that the object exists. */
export function canJudgeHealth(group: string, kind: string): boolean {
  return stockRule(`${group}/${kind}`) !== undefined || `${group}/${kind}` === APPLICATION;
}

/**
 * The health of an object read from a cluster. An Application must be healthy and synced. A kind with no rule is
 * healthy once it exists.
 */
export function healthOf(live: KubeObject): Health {
  if (live.metadata?.deletionTimestamp && !list(live.metadata.finalizers).includes(HOOK_FINALIZER))
    return progressing('is being deleted');
  const key = `${groupOf(live.apiVersion)}/${live.kind}`;
  return (key === APPLICATION ? application : stockRule(key))?.(live) ?? HEALTHY;
}

/** Whether an object of a kind with a health check has nothing to wait for. */
export function isHealthyAtOnce({ apiVersion, kind, spec }: KubeObject): boolean {
  if (kind === 'Service') return apiVersion === 'v1' && spec?.type !== 'LoadBalancer';
  return kind === 'DaemonSet' && apiVersion === 'apps/v1' && spec?.updateStrategy?.type === 'OnDelete';
}

/** Whether Argo CD keeps waiting for an object that is paused. For a CronJob some versions do, and 3.5 does not. */
export function suspensionOf({ apiVersion, kind, spec }: KubeObject): 'waits' | 'may-wait' | undefined {
  if ((spec?.suspend !== true && spec?.paused !== true) || !hasHealthCheck(groupOf(apiVersion), kind)) return undefined;
  return kind === 'CronJob' ? 'may-wait' : 'waits';
}
