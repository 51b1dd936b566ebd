import { KubeObject } from '../../manifest/json';
import { annotationOf } from '../../manifest/resource';
import { Deployer } from '../deployer';

const PREFIX = 'kustomize.toolkit.fluxcd.io/';

/** Flux reads its marks from labels as well as annotations. */
function isMarked(body: KubeObject, key: string, value: string): boolean {
  return (annotationOf(body, PREFIX + key) ?? body.metadata?.labels?.[PREFIX + key]) === value;
}

/** A Flux Kustomization with its default settings. Its own `wait`, `force` and `dependsOn` are not read. */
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
  whyKept: (body) => (isMarked(body, 'prune', 'disabled') ? `it is marked ${PREFIX}prune: disabled` : undefined),
};
