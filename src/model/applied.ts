import { Hook, hookOf } from '../deployers/argo-cd/hooks';
import { Document } from '../manifest/resource';
import { Platform } from './platform';

interface InPlatform {
  readonly platform: Platform;
}

/** What an object is as a hook, unless its deployer gives hook annotations no meaning. */
export function deployedHookOf({ platform }: InPlatform, document: Document): Hook | undefined {
  const hook = hookOf(document.body);
  return hook && platform.unitOf(document)?.deployer.runsHooks !== false ? hook : undefined;
}

/** Whether an install applies the object. It passes over test, delete and skipped hooks. */
export function isApplied(objects: InPlatform, document: Document): boolean {
  return deployedHookOf(objects, document)?.phases.length !== 0;
}
