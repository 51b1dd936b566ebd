// What the annotations of Argo CD and Helm ask for, in the marks of Flux.
import { KubeObject, record } from '../../manifest/json';
import { withAnnotations } from '../../manifest/resource';
import { ARGO_HOOK, ARGO_HOOK_DELETE_POLICY, SYNC_OPTIONS, SYNC_WAVE } from '../argo-cd/annotations';
import { syncOptionsOf } from '../argo-cd/sync-options';
import { whyHelmKeeps } from '../helm';
import { HELM_HOOK, HELM_HOOK_DELETE_POLICY, HELM_HOOK_WEIGHT, KEPT_HELM_HOOK } from '../helm/annotations';
import { Mark } from './marks';

const OF_OTHER_DEPLOYERS = new Set([
  ...[SYNC_WAVE, SYNC_OPTIONS, ARGO_HOOK, ARGO_HOOK_DELETE_POLICY],
  ...[HELM_HOOK, HELM_HOOK_WEIGHT, HELM_HOOK_DELETE_POLICY, KEPT_HELM_HOOK],
]);

export function isMarkedToStay(body: KubeObject): boolean {
  return syncOptionsOf(body).some((option) => /^(Prune|Delete)=(false|confirm)$/.test(option)) || !!whyHelmKeeps(body);
}

/** Adds the marks whose keys the user has not set. */
export function withMarks(body: KubeObject, marks: readonly Mark[]): KubeObject {
  const { labels, annotations } = record(body.metadata);
  const missing = marks.filter(([key]) => (annotations?.[key] ?? labels?.[key]) === undefined);
  return missing.length > 0 ? withAnnotations(body, Object.fromEntries(missing)) : body;
}

/** Without the annotations that order and keep it under other deployers. */
export function withoutForeignMarks(body: KubeObject): KubeObject {
  const { annotations, ...metadata } = record(body.metadata);
  const kept = Object.entries(record(annotations)).filter(([key]) => !OF_OTHER_DEPLOYERS.has(key));
  return { ...body, metadata: kept.length > 0 ? { ...metadata, annotations: Object.fromEntries(kept) } : metadata };
}
