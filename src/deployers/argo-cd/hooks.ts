import { itemsOf, listAnnotation } from '../../manifest/annotations';
import { KubeObject, memoize, text } from '../../manifest/json';
import { withAnnotations } from '../../manifest/resource';
import { Phase, PHASES } from '../deployer';
import { helmHookTypesIn } from '../helm';
import { HELM_HOOK, HELM_HOOK_DELETE_POLICY } from '../helm/annotations';
import { ARGO_HOOK, ARGO_HOOK_DELETE_POLICY } from './annotations';

export const ARGO_HOOK_TYPES: readonly string[] = [...PHASES, 'SyncFail', 'Skip', 'PreDelete', 'PostDelete'];

/** The fix of a finding about an object that should be a hook. */
export const MAKE_SYNC_HOOK = `annotate it with ${ARGO_HOOK}: Sync`;

/** What Argo CD makes of an object's hook annotations. */
export interface Hook {
  /** Whose annotation decides. A valid one of Argo CD's overrides Helm's. */
  readonly writtenFor: 'argo-cd' | 'helm';
  readonly types: readonly string[];
  /** The phases in which an install runs it. None for delete, test, rollback, SyncFail, Skip and misspelt hooks. */
  readonly phases: readonly Phase[];
}

const HELM_PHASES = new Map<string, Phase>([
  ['pre-install', 'PreSync'],
  ['pre-upgrade', 'PreSync'],
  ['post-install', 'PostSync'],
  ['post-upgrade', 'PostSync'],
]);

function readHook(ofArgo: unknown, helm: readonly string[]): Hook | undefined {
  const argo = itemsOf(text(ofArgo));
  if (helm.length > 0 && !argo.some((type) => ARGO_HOOK_TYPES.includes(type))) {
    const phases = PHASES.filter((phase) => helm.some((type) => HELM_PHASES.get(type) === phase));
    return { writtenFor: 'helm', types: helm, phases };
  }
  if (ofArgo === undefined) return undefined;
  return { writtenFor: 'argo-cd', types: argo, phases: PHASES.filter((phase) => argo.includes(phase)) };
}

/** By the values of the two annotations. Each hook is asked about dozens of times, and there are few spellings. */
const hooksBy = memoize((argo: unknown) => memoize((helm: unknown) => readHook(argo, helmHookTypesIn(helm))));

/** Undefined for an ordinary object. */
export function hookOf({ metadata }: KubeObject): Hook | undefined {
  const argo = metadata?.annotations?.[ARGO_HOOK];
  const helm = metadata?.annotations?.[HELM_HOOK];
  return argo === undefined && helm === undefined ? undefined : hooksBy(argo)(helm);
}

/** The first phase in which an install applies the object, or undefined if it never does. */
export function phaseOf(body: KubeObject): Phase | undefined {
  const hook = hookOf(body);
  return hook ? hook.phases[0] : 'Sync';
}

/** For an object that is being made. */
export function hookAnnotations(types: readonly string[], deletePolicy?: string): Record<string, string> {
  return { [ARGO_HOOK]: types.join(','), ...(deletePolicy && { [ARGO_HOOK_DELETE_POLICY]: deletePolicy }) };
}

export function withHook(body: KubeObject, types: readonly string[]): KubeObject {
  return withAnnotations(body, hookAnnotations(types));
}

/** Argo CD deletes a hook before it creates it, unless the hook names other occasions for that. */
export function isDeletedBeforeCreation(body: KubeObject): boolean {
  if (!hookOf(body)?.phases.length) return false;
  const policies = [ARGO_HOOK_DELETE_POLICY, HELM_HOOK_DELETE_POLICY].flatMap((key) => listAnnotation(body, key));
  return policies.length === 0 || policies.some((policy) => /^before-?hook-?creation$/i.test(policy));
}

export function isDeletedOnSuccess(body: KubeObject): boolean {
  return (
    hookOf(body) !== undefined &&
    (listAnnotation(body, ARGO_HOOK_DELETE_POLICY).includes('HookSucceeded') ||
      listAnnotation(body, HELM_HOOK_DELETE_POLICY).includes('hook-succeeded'))
  );
}
