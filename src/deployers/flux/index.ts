import { Deployer } from '../deployer';
import { KUSTOMIZATION_FATES } from './fates';

/** kustomize-controller. What one Kustomization sets, such as `wait` and `force`, is in its unit's `flux`. */
export const FLUX: Deployer = {
  name: 'Flux',
  hasWaves: false,
  runsHooks: false,
  excludesKinds: false,
  substitutesVariables: true,
  positionsOf: () => [{ phase: 'Sync', wave: 0 }],
  // Of `ReconcileOrder` in fluxcd/pkg's ssa/sort.go, only what it puts last matters to a check.
  rankOf: (kind) => Number(kind.endsWith('WebhookConfiguration')),
  waitsFor: () => false,
  applyMethodOf: () => 'server-side',
  needsKindAtStart: () => false,
  recreates: () => false,
  deletesAfterSync: () => false,
  ...KUSTOMIZATION_FATES,
};
