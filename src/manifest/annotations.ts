import { KubeObject } from './json';
import { annotationOf, labelsOf } from './resource';

export const SYNC_WAVE = 'argocd.argoproj.io/sync-wave';
export const SYNC_OPTIONS = 'argocd.argoproj.io/sync-options';
export const ARGO_HOOK = 'argocd.argoproj.io/hook';
export const ARGO_HOOK_DELETE_POLICY = 'argocd.argoproj.io/hook-delete-policy';
export const HELM_HOOK = 'helm.sh/hook';
export const HELM_HOOK_WEIGHT = 'helm.sh/hook-weight';
export const HELM_HOOK_DELETE_POLICY = 'helm.sh/hook-delete-policy';
export const HELM_RESOURCE_POLICY = 'helm.sh/resource-policy';

/** Label on our compact CRDs, which must never replace upstream's. */
export const COMPACT_CRD = 'cdk8s-waves/compact-crd';
/** Lists, as `group/Kind` or `group/*`, the kinds that exist once the annotated object is healthy. */
export const PROVIDES = 'cdk8s-waves/provides';
/** Followed by a finding's id. The value is the reason. */
export const WAIVER_PREFIX = 'waive.cdk8s-waves/';

/** The sync options that make Argo CD leave an object behind, whether it leaves Git or its Application is deleted. */
export const RETAINED: Readonly<Record<string, string>> = { [SYNC_OPTIONS]: 'Prune=false,Delete=false' };

/** Far beyond real use, and small enough for exact arithmetic and readable file names. */
export const MAX_WAVE = 2 ** 31 - 1;

/** Reads a wave as Go's `strconv.Atoi` does. Undefined where Argo CD would silently ignore it. */
export function parseWave(value: unknown): number | undefined {
  if (typeof value !== 'string' || !/^[+-]?\d+$/.test(value)) return undefined;
  const wave = Number(value);
  return Math.abs(wave) <= MAX_WAVE ? wave || 0 : undefined;
}

/** The wave that Argo CD gives an object as it is written. */
export function writtenWave(body: KubeObject): number {
  return parseWave(annotationOf(body, SYNC_WAVE)) ?? parseWave(annotationOf(body, HELM_HOOK_WEIGHT)) ?? 0;
}

/** The items of a comma-separated annotation. */
export function listAnnotation(body: KubeObject, key: string): string[] {
  return (
    annotationOf(body, key)
      ?.split(',')
      .map((item) => item.trim())
      .filter(Boolean) ?? []
  );
}

export function isCompactCrd(body: KubeObject): boolean {
  return body.kind === 'CustomResourceDefinition' && labelsOf(body)[COMPACT_CRD] === 'true';
}

/** Whether the object declares that it brings this kind. */
export function providesKind(body: KubeObject, group: string, kind: string): boolean {
  return listAnnotation(body, PROVIDES).some((item) => item === `${group}/${kind}` || item === `${group}/*`);
}
