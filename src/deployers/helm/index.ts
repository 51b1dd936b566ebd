import { listAnnotation } from '../../manifest/annotations';
import { KubeObject } from '../../manifest/json';
import { annotationOf, withAnnotations } from '../../manifest/resource';
import { HELM_HOOK, HELM_RESOURCE_POLICY } from './annotations';

/** The fix of a finding about an object that should be no hook. */
export const REMOVE_HELM_HOOK = `remove its ${HELM_HOOK} annotation`;

/** Helm's hook types, without `crd-install`, which marks an ordinary object. */
export function helmHookTypes(body: KubeObject): string[] {
  const types = listAnnotation(body, HELM_HOOK);
  return types.includes('crd-install') ? [] : types;
}

export function withoutHelmHook(body: KubeObject): KubeObject {
  const ordinary = withAnnotations(body, {});
  delete ordinary.metadata.annotations[HELM_HOOK];
  return ordinary;
}

export function whyHelmKeeps(body: KubeObject): string | undefined {
  return annotationOf(body, HELM_RESOURCE_POLICY) === 'keep' ? `it is marked ${HELM_RESOURCE_POLICY}: keep` : undefined;
}
