import { KubeObject } from '../../manifest/json';
import { annotationOf } from '../../manifest/resource';
import { Deployer } from '../deployer';
import { ARGO_PREFIX, TRACKING_ID } from './annotations';
import { ARGO_CD_FATES } from './fates';
import { hasHealthCheck, isHealthyAtOnce } from './health';
import { hookOf, isDeletedBeforeCreation, isDeletedOnSuccess } from './hooks';
import { applyMethodOf, isForceReplaced, SKIP_DRY_RUN, syncOptionsOf } from './sync-options';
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
  applyMethodOf,
  needsKindAtStart: (body, ofUnit = []) =>
    !ofUnit.includes(SKIP_DRY_RUN) && !syncOptionsOf(body).includes(SKIP_DRY_RUN),
  recreates: (body) => isDeletedBeforeCreation(body) || isForceReplaced(body),
  deletesAfterSync: isDeletedOnSuccess,
  ...ARGO_CD_FATES,
};

export function isArgoCdAnnotation(key: string): boolean {
  return key.startsWith(ARGO_PREFIX);
}

export function isTrackedByArgoCd(live: KubeObject): boolean {
  return Boolean(annotationOf(live, TRACKING_ID));
}
