import { KubeObject } from '../../manifest/json';
import { annotationOf } from '../../manifest/resource';
import { Deployer } from '../deployer';
import { whyHelmKeeps } from '../helm';
import { ARGO_PREFIX, TRACKING_ID } from './annotations';
import { hasHealthCheck, isHealthyAtOnce } from './health';
import { hookOf, isDeletedBeforeCreation, isDeletedOnSuccess } from './hooks';
import { isForceReplaced, SERVER_SIDE_APPLY, SKIP_DRY_RUN, syncOptionsOf } from './sync-options';
import { kindRank, waveOf } from './waves';

export const ARGO_CD: Deployer = {
  name: 'Argo CD',
  hasWaves: true,
  runsHooks: true,
  excludesKinds: true,
  substitutesVariables: false,
  positionsOf(body) {
    const wave = waveOf(body);
    return hookOf(body)?.phases.map((phase) => ({ phase, wave })) ?? [{ phase: 'Sync', wave }];
  },
  rankOf: kindRank,
  waitsFor: ({ group, kind, body }) => hasHealthCheck(group, kind) && !isHealthyAtOnce(body),
  applyMethodOf(body, ofUnit = []) {
    const own = syncOptionsOf(body);
    const has = (option: string): boolean => own.includes(option) || ofUnit.includes(option);
    if (has('Replace=true')) return 'replace';
    return has(SERVER_SIDE_APPLY) && !own.includes('ServerSideApply=false') ? 'server-side' : 'client-side';
  },
  needsKindAtStart: (body, ofUnit = []) =>
    !ofUnit.includes(SKIP_DRY_RUN) && !syncOptionsOf(body).includes(SKIP_DRY_RUN),
  recreates: (body) => isDeletedBeforeCreation(body) || isForceReplaced(body),
  deletesAfterSync: isDeletedOnSuccess,
  whyKept(body, removal) {
    const option = `${removal}=false`;
    if (syncOptionsOf(body).includes(option)) return `it is marked ${option}`;
    if (removal === 'Prune' && hookOf(body)) return 'it is a hook';
    // Argo CD reads Helm's policy as Delete=false, so it still prunes such an object.
    return removal === 'Delete' ? whyHelmKeeps(body) : undefined;
  },
};

export function isArgoCdAnnotation(key: string): boolean {
  return key.startsWith(ARGO_PREFIX);
}

export function isTrackedByArgoCd(live: KubeObject): boolean {
  return Boolean(annotationOf(live, TRACKING_ID));
}
