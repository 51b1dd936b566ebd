import { ARGO_HOOK } from '../manifest/annotations';
import { Finding, warningAt } from '../manifest/finding';
import { helmHookTypes, hookOf, Phase } from '../model/hooks';
import { KubeObject } from '../manifest/json';
import { Resource, withAnnotations } from '../manifest/resource';
import { isFoundation } from '../model/ends';

const DELETE_HOOKS = new Map([
  ['pre-delete', 'PreDelete'],
  ['post-delete', 'PostDelete'],
]);

/**
 * Makes a Sync hook of what would otherwise escape the waves: a Helm hook, which Argo CD runs before or after all of them,
 * and a Job that deletes itself before anyone has seen it succeed.
 */
export function asSyncHook(body: KubeObject): KubeObject {
  const hook = hookOf(body);
  if (hook?.writtenFor === 'helm' && hook.phases.length > 0) {
    return withAnnotations(body, {
      [ARGO_HOOK]: ['Sync', ...hook.types.flatMap((type) => DELETE_HOOKS.get(type) ?? [])].join(','),
    });
  }
  const vanishes =
    !hook && body.kind === 'Job' && body.apiVersion === 'batch/v1' && body.spec?.ttlSecondsAfterFinished === 0;
  return vanishes ? withAnnotations(body, { [ARGO_HOOK]: 'Sync' }) : body;
}

export function upgradeOnlyHook(resource: Resource): Finding[] {
  const types = helmHookTypes(resource.body);
  if (
    resource.external ||
    !types.some((type) => type.endsWith('-upgrade')) ||
    types.some((type) => type.endsWith('-install'))
  )
    return [];
  const cause = `Helm runs this ${types.join(',')} hook only on an upgrade, but a sync cannot tell, so it runs on the first install too`;
  return [
    warningAt(
      resource,
      'upgrade-only-hook',
      cause,
      "waive this if the hook copes with a new install, or turn it off in the chart's values",
    ),
  ];
}

export function hookSetAside(resource: Resource): Finding {
  const cause = `this ${hookOf(resource.body)!.types.join(',') || 'empty'} hook must never run on an install, so it is in no wave`;
  return warningAt(
    resource,
    'hook-set-aside',
    cause,
    'waive this, or keep it in the bundles with argoCdOnly (--argo-cd-only) if only Argo CD applies them',
  );
}

/** Files sort by wave, while Argo CD and `apply` go by phase first. Only a pin can make the two differ. */
export function phasesOutOfOrder(inFileOrder: readonly { resource?: Resource; phase?: Phase }[]): Finding[] {
  const isOrdinary = ({ resource, phase }: (typeof inFileOrder)[number]): boolean =>
    phase === 'Sync' && !isFoundation(resource!);
  const [first, last] = [inFileOrder.findIndex(isOrdinary), inFileOrder.findLastIndex(isOrdinary)];
  return inFileOrder
    .filter(
      ({ phase }, position) =>
        (phase === 'PreSync' && first >= 0 && position > first) || (phase === 'PostSync' && position < last),
    )
    .map(({ resource, phase }) =>
      warningAt(
        resource!,
        'hook-out-of-file-order',
        `its wave puts this ${phase} hook ${phase === 'PreSync' ? 'after' : 'before'} ordinary objects in the files, which is the order that plain kubectl follows`,
        'remove its wave, or waive this if only Argo CD or cdk8s-waves apply installs the bundles',
      ),
    );
}
