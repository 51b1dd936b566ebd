import { itemsOf } from '../../manifest/annotations';
import { KubeObject, memoize, text } from '../../manifest/json';
import { annotationOf, withAnnotations } from '../../manifest/resource';
import {
  HELM_HOOK,
  HELM_HOOK_DELETE_POLICY,
  HELM_HOOK_WEIGHT,
  HELM_RESOURCE_POLICY,
  KEPT_HELM_HOOK,
} from './annotations';

/** The fix of a finding about an object that should be no hook. */
export const REMOVE_HELM_HOOK = `remove its ${HELM_HOOK} annotation`;

/** The types in a value of Helm's hook annotation. None with `crd-install`, which marks an ordinary object. */
export const helmHookTypesIn = memoize((value: unknown): readonly string[] => {
  const types = itemsOf(text(value));
  return types.includes('crd-install') ? [] : types;
});

export function helmHookTypes(body: KubeObject): readonly string[] {
  return helmHookTypesIn(body.metadata?.annotations?.[HELM_HOOK]);
}

export function keptHookTypes(body: KubeObject): readonly string[] {
  return helmHookTypesIn(body.metadata?.annotations?.[KEPT_HELM_HOOK]);
}

export function withKeptHookTypes(body: KubeObject): KubeObject {
  return withAnnotations(body, { [KEPT_HELM_HOOK]: helmHookTypes(body).join(',') });
}

/** @param model gives the weight and the delete policy */
export function withHelmHook(body: KubeObject, types: readonly string[], model: KubeObject): KubeObject {
  const settings = [HELM_HOOK_WEIGHT, HELM_HOOK_DELETE_POLICY].map((key) => [key, annotationOf(model, key)]);
  const given = Object.fromEntries(settings.filter(([, value]) => value !== undefined));
  return withAnnotations(body, { ...given, [HELM_HOOK]: types.join(',') });
}

/** An ordinary object to all but `apply`. */
export function withoutHelmHook(body: KubeObject): KubeObject {
  const ordinary = withKeptHookTypes(body);
  delete ordinary.metadata.annotations[HELM_HOOK];
  return ordinary;
}

export function whyHelmKeeps(body: KubeObject): string | undefined {
  return annotationOf(body, HELM_RESOURCE_POLICY) === 'keep' ? `it is marked ${HELM_RESOURCE_POLICY}: keep` : undefined;
}
