import { helmHookTypes, phaseOf } from '../../model/hooks';
import { Edge, HANGS_WITHOUT, Preference, present, Rule } from '../edge';
import { certificateBehind } from '../../model/certificates';
import { customResourcesBehind } from '../../model/operators';
import { podReferences } from '../../model/pod-references';
import { covers, holders, whoCan } from '../../model/rbac';
import { mentions, Workload } from '../../model/workloads';

/** A hook that runs after the workloads cannot be what they need to start. */
function runsAfterwards({ resource: { body } }: Workload): boolean {
  const types = helmHookTypes(body);
  return phaseOf(body) === 'PostSync' || (types.length > 0 && types.every((type) => type.startsWith('post-')));
}

/** A Secret or ConfigMap that no manifest declares is often made in the cluster, by a Job, an init container or an operator. */
export const makerBeforeSecretUser: Rule = (objects) => {
  const [creators, readers] = [
    whoCan(objects, ['create'], '', 'secrets'),
    whoCan(objects, [], '', 'secrets').filter(({ names }) => names.length > 0),
  ];
  return objects.view(podReferences).flatMap(({ workload, kind, name, optional }): Edge[] => {
    const { resource } = workload;
    const { namespace } = resource;
    if (kind === 'PersistentVolumeClaim' || optional || objects.find('', kind, namespace, name)) return [];
    if (kind === 'Secret' && certificateBehind(objects, namespace, name)) return [];
    const makers = holders(creators.filter((may) => kind === 'Secret' && covers(may, { namespace, name }))).filter(
      (maker) =>
        maker.resource.namespace === namespace &&
        !runsAfterwards(maker) &&
        (mentions(maker, name) || readers.some((may) => may.workload === maker && may.names.includes(name))),
    );
    if (makers.includes(workload)) return [];
    const reason = `that makes Secret ${name}, which its pods read`;
    return [
      ...makers.map((maker) =>
        present(maker.resource, resource, reason, {
          preference: Preference.STRONG,
          hazard:
            makers.length === 1 && maker.life === 'task' && workload.life === 'service'
              ? HANGS_WITHOUT.hazard
              : undefined,
        }),
      ),
      ...customResourcesBehind(objects, namespace, name).map((maker) =>
        present(maker, resource, `that probably makes ${kind} ${name}, which its pods read`, {
          preference: Preference.SILENT,
        }),
      ),
    ];
  });
};
