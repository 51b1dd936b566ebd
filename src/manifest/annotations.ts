import { KubeObject } from './json';
import { annotationOf, labelsOf } from './resource';

/** Label on our compact CRDs, which must never replace upstream's. */
export const COMPACT_CRD = 'cdk8s-waves/compact-crd';
/** The description of their schemas. Unlike the label, it goes when another CRD is applied over ours. Never reword it. */
export const COMPACT_SCHEMA = 'A compact schema by cdk8s-waves.';
/** Lists, as `group/Kind` or `group/*`, the kinds that exist once the annotated object is healthy. */
export const PROVIDES = 'cdk8s-waves/provides';
/** Lists the objects that the annotated one waits for. */
export const WAIT_FOR = 'cdk8s-waves/wait-for';

/** On a child Application: how much of it the later waves of its parent wait for. */
export const AWAITED = 'cdk8s-waves/awaited';
/** On the root Kustomization of a FluxSync, which deploys only the charts that are written with it. */
export const FLUX_ROOT = 'cdk8s-waves/root';
/** Followed by a finding's id. The value is the reason. */
export const WAIVER_PREFIX = 'waive.cdk8s-waves/';

/** The items of a comma-separated list. */
export function itemsOf(value: string | undefined): string[] {
  if (!value) return [];
  return value
    .split(',')
    .map((item) => item.trim())
    .filter(Boolean);
}

export function listAnnotation(body: KubeObject, key: string): string[] {
  return itemsOf(annotationOf(body, key));
}

export function isCompactCrd(body: KubeObject): boolean {
  return body.kind === 'CustomResourceDefinition' && labelsOf(body)[COMPACT_CRD] === 'true';
}

/** Label on a CRD that was read from a saved file. It gives a schema, and does not say that its kind is installed. */
export const SAVED_CRD = 'cdk8s-waves/saved-crd';

export function isSavedCrd(body: KubeObject): boolean {
  return labelsOf(body)[SAVED_CRD] === 'true';
}
