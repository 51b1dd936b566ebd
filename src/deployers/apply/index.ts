import { KubeObject, record } from '../../manifest/json';
import { isBuiltInGroup, isBuiltInNamespace } from '../../manifest/kinds';
import { groupOf, nameOf } from '../../manifest/resource';
import { ARGO_CD } from '../argo-cd';
import { SYNC_OPTIONS } from '../argo-cd/annotations';
import { canJudgeHealth, isHealthyAtOnce } from '../argo-cd/health';
import { hookOf, isDeletedOnSuccess } from '../argo-cd/hooks';
import { isForceReplaced, syncOptionsOf } from '../argo-cd/sync-options';
import { Deployer } from '../deployer';
import { asSent, Circumstances, DELETED, leftBehind, Removal } from '../fate';
import { whyHelmKeeps } from '../helm';
import { flagFor, protectedKindOf } from './retention';

/** Whether the object runs once and then has succeeded or failed for good. */
export function runsOnce({ apiVersion, kind, spec }: KubeObject): boolean {
  const type = `${groupOf(apiVersion)}/${kind}`;
  if (type === '/Pod') return (spec?.restartPolicy ?? 'Always') !== 'Always';
  return type === 'batch/Job' || type === 'argoproj.io/Workflow';
}

/** Without the marks that say how it is deployed, and nothing of what it is. */
export function withoutSyncOptions(body: KubeObject): KubeObject {
  const annotations = Object.entries(record(body.metadata.annotations)).filter(([key]) => key !== SYNC_OPTIONS);
  return { ...body, metadata: { ...body.metadata, annotations: Object.fromEntries(annotations) } };
}

function whyKept(body: KubeObject, removal: Removal, { holdsData, alsoDelete }: Circumstances): string | undefined {
  const group = groupOf(body.apiVersion);
  // These stay unless a flag asks for them, and the flag overrides any mark.
  const kind = protectedKindOf({ group, kind: body.kind });
  if (kind && !alsoDelete?.has(kind)) return `pass ${flagFor(kind)} to delete it`;
  if (kind) return kind === 'namespaces' && isBuiltInNamespace(nameOf(body)) ? 'it belongs to Kubernetes' : undefined;
  if (!isBuiltInGroup(group) && holdsData && holdsData !== 'no') {
    const holds = holdsData === 'yes' ? 'holds' : 'may hold';
    const flag = flagFor('custom-resources');
    return alsoDelete?.has('custom-resources') ? undefined : `it ${holds} data: pass ${flag} to delete it`;
  }
  const mark = syncOptionsOf(body).find((option) => [`${removal}=false`, `${removal}=confirm`].includes(option));
  return whyHelmKeeps(body) ?? (mark && `it is marked ${mark}`);
}

/** Our own `apply` and `delete`. */
export const APPLY: Deployer = {
  name: 'cdk8s-waves apply',
  hasWaves: true,
  runsHooks: true,
  excludesKinds: false,
  substitutesVariables: false,
  positionsOf: ARGO_CD.positionsOf,
  rankOf: ARGO_CD.rankOf,
  waitsFor: ({ group, kind, body }) => canJudgeHealth(group, kind) && !isHealthyAtOnce(body),
  applyMethodOf: () => 'server-side',
  needsKindAtStart: () => false,
  // Only a run has to be deleted to happen again. Other hooks are simply updated.
  recreates: (body) =>
    (hookOf(body) !== undefined || isForceReplaced(body)) && runsOnce(body) && Boolean(body.metadata.name),
  deletesAfterSync: (body) =>
    isDeletedOnSuccess(body) && !protectedKindOf({ group: groupOf(body.apiVersion), kind: body.kind }),
  removalOf(body, removal, circumstances) {
    if (circumstances.isEmptied) return [leftBehind('its whole chart is gone, which takes delete --retired')];
    const why = whyKept(body, removal, circumstances);
    return [why ? leftBehind(why) : DELETED];
  },
  updateOf: (edit) =>
    APPLY.recreates(edit.after) ? { outcome: 'replaced', because: 'it has to be made anew to run' } : asSent(edit),
  whyOrphans: () => undefined,
  howToKeep: ARGO_CD.howToKeep,
};

/** What `apply` can deploy may be given to Argo CD too, which asks more of it. */
export function strictestFor(deployer: Deployer = APPLY): Deployer {
  return deployer === APPLY ? ARGO_CD : deployer;
}

/** Each tool that may be given a unit of this deployer. */
export function candidatesFor(deployer: Deployer = APPLY): Deployer[] {
  return [...new Set([deployer, strictestFor(deployer)])];
}
