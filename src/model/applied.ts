import { Hook, hookOf } from '../deployers/argo-cd/hooks';
import { Phase } from '../deployers/deployer';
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

/** The first phase in which an install applies the object. Undefined if it never does. */
export function phaseIn(objects: InPlatform, document: Document): Phase | undefined {
  const hook = deployedHookOf(objects, document);
  return hook ? hook.phases[0] : 'Sync';
}
