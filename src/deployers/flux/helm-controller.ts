import { Deployer, Position } from '../deployer';
import { helmHookTypes } from '../helm';
import { deletePoliciesOf, eventsOf, installRankOf } from '../helm/hooks';
import { hookWeightOf } from '../argo-cd/waves';
import { isHookMadeAnew, RELEASE_FATES } from './fates';

/** The labels by which helm-controller marks each object with its HelmRelease. */
export const RELEASE_NAME = 'helm.toolkit.fluxcd.io/name';
export const RELEASE_NAMESPACE = 'helm.toolkit.fluxcd.io/namespace';

/** helm-controller, which installs a HelmRelease with Helm's own code. */
export const FLUX_HELM: Deployer = {
  name: 'Flux',
  hasWaves: false,
  runsHooks: true,
  excludesKinds: false,
  substitutesVariables: false,
  positionsOf(body) {
    const types = helmHookTypes(body);
    if (types.length === 0) return [{ phase: 'Sync', wave: 0 }];
    const at = (side: string, phase: Position['phase']): Position[] =>
      eventsOf(types.filter((type) => type.startsWith(side))).length > 0 ? [{ phase, wave: hookWeightOf(body) }] : [];
    return [...at('pre-', 'PreSync'), ...at('post-', 'PostSync')];
  },
  rankOf: installRankOf,
  waitsFor: () => false,
  applyMethodOf: () => 'server-side',
  needsKindAtStart: () => true,
  recreates: isHookMadeAnew,
  deletesAfterSync: (body) => helmHookTypes(body).length > 0 && deletePoliciesOf(body).includes('hook-succeeded'),
  ...RELEASE_FATES,
};
