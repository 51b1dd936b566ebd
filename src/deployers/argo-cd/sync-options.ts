import { listAnnotation } from '../../manifest/annotations';
import { KubeObject } from '../../manifest/json';
import { withAnnotations } from '../../manifest/resource';
import { ApplyMethod } from '../deployer';
import { SYNC_OPTIONS } from './annotations';

/** The options that make Argo CD leave an object behind, whether it leaves Git or its Application is deleted. */
export const RETAIN = ['Prune=false', 'Delete=false'];

export const PRUNE_LAST = 'PruneLast=true';
export const SERVER_SIDE_APPLY = 'ServerSideApply=true';
export const SKIP_DRY_RUN = 'SkipDryRunOnMissingResource=true';

/** Such as `Prune=false`. Those of the object's Application apply as well. */
export function syncOptionsOf(body: KubeObject): string[] {
  return listAnnotation(body, SYNC_OPTIONS);
}

/** For an object that is being made. */
export function syncOptionAnnotations(options: readonly string[]): Record<string, string> {
  return { [SYNC_OPTIONS]: options.join(',') };
}

/** Adds those of the options that the object does not set itself, to any value. */
export function withSyncOptions(body: KubeObject, options: readonly string[]): KubeObject {
  const given = syncOptionsOf(body);
  if (given.length === 0) return options.length > 0 ? withAnnotations(body, syncOptionAnnotations(options)) : body;
  const missing = options.filter((option) => !given.some((item) => item.split('=')[0] === option.split('=')[0]));
  return missing.length > 0 ? withAnnotations(body, syncOptionAnnotations([...given, ...missing])) : body;
}

export function applyMethodOf(body: KubeObject, ofUnit: readonly string[] = []): ApplyMethod {
  const own = syncOptionsOf(body);
  const has = (option: string): boolean => own.includes(option) || ofUnit.includes(option);
  if (has('Replace=true')) return 'replace';
  return has(SERVER_SIDE_APPLY) && !own.includes('ServerSideApply=false') ? 'server-side' : 'client-side';
}

/** Whether the object asks to be deleted and created where it would be updated. */
export function isForceReplaced(body: KubeObject): boolean {
  const options = syncOptionsOf(body);
  return options.includes('Force=true') && options.includes('Replace=true');
}

/** The fix of a finding about an object that lacks this option. */
export function addSyncOptionFix(option: string): string {
  return `annotate it with ${SYNC_OPTIONS}: ${option}`;
}
