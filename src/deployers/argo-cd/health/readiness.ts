import { KubeObject, text } from '../../../manifest/json';
import { groupOf } from '../../../manifest/resource';
import { canJudgeHealth, hasHealthCheck } from '.';
import { conditionOf, explanationOf, Health, HEALTHY, progressing, UNSEEN } from './status';

/** The first of these that an object has speaks for it. Crossplane's packages say Healthy, and its XRDs Established. */
const CONDITIONS = ['Ready', 'Available', 'Healthy', 'Established'];

/** The common kinds that have no such condition, each with its status field and the value that means ready. */
const STATE_FIELDS: Readonly<Record<string, readonly [string, RegExp]>> = {
  'acid.zalan.do/postgresql': ['PostgresClusterStatus', /^Running$/],
  'elasticsearch.k8s.elastic.co/Elasticsearch': ['phase', /^Ready$/],
  'objectbucket.io/ObjectBucketClaim': ['phase', /^Bound$/],
  'operators.coreos.com/Subscription': ['installedCSV', /./],
};

/** Whether Argo CD waits for this kind by a rule that we do not have. */
export function reportsReadiness(group: string, kind: string): boolean {
  return hasHealthCheck(group, kind) && !canJudgeHealth(group, kind);
}

/**
 * What an object of such a kind says of itself, or undefined if it says nothing that we know. This is a convention
 * and no rule, so nothing may fail on its word.
 */
export function readinessOf({ apiVersion, kind, metadata, spec, status }: KubeObject): Health | undefined {
  const group = groupOf(apiVersion);
  if (!reportsReadiness(group, kind) || !status || spec?.suspend || spec?.paused) return undefined;
  const [field, ready] = STATE_FIELDS[`${group}/${kind}`] ?? [];
  if (field && ready) {
    const state = text(status[field]);
    return ready.test(state) ? HEALTHY : progressing(state ? `is ${state}` : `has no ${field} yet`);
  }
  const condition = CONDITIONS.map((type) => conditionOf(status, type)).find(Boolean);
  if (!condition) return undefined;
  if (condition.observedGeneration > 0 && condition.observedGeneration < metadata.generation) return UNSEEN;
  return condition.status === 'True' ? HEALTHY : progressing(explanationOf(condition) || `is not ${condition.type}`);
}
