// The labels and annotations that steer kustomize-controller. See internal/controller in fluxcd/kustomize-controller.
import { KubeObject, text } from '../../manifest/json';

const PREFIX = 'kustomize.toolkit.fluxcd.io/';

/** A key and the value that switches it on. */
export type Mark = readonly [key: string, value: string];

export const NEVER_PRUNE: Mark = [`${PREFIX}prune`, 'disabled'];
export const NEVER_RECONCILE: Mark = [`${PREFIX}reconcile`, 'disabled'];
export const IGNORE: Mark = [`${PREFIX}ssa`, 'Ignore'];
export const IF_NOT_PRESENT: Mark = [`${PREFIX}ssa`, 'IfNotPresent'];
export const MERGE: Mark = [`${PREFIX}ssa`, 'Merge'];
export const FORCE: Mark = [`${PREFIX}force`, 'enabled'];

/** The labels that name the one Kustomization that may prune an object. */
export const OWNER_NAME = `${PREFIX}name`;
export const OWNER_NAMESPACE = `${PREFIX}namespace`;

/** Flux reads its marks from labels as well as annotations, and in any case. */
export function isMarked({ metadata }: Pick<KubeObject, 'metadata'>, [key, value]: Mark): boolean {
  return [metadata?.labels, metadata?.annotations].some(
    (marks) => text(marks?.[key]).toLowerCase() === value.toLowerCase(),
  );
}

/** Whether a Kustomization only lists the object in its inventory, and never applies it. */
export function isOnlyTracked(body: Pick<KubeObject, 'metadata'>): boolean {
  return isMarked(body, NEVER_RECONCILE) || isMarked(body, IGNORE);
}
