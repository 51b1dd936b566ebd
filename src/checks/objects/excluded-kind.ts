import { warningAt } from '../../findings/finding';
import { text } from '../../manifest/json';
import { ObjectIndex } from '../../model/object-index';
import { labelOf } from '../../manifest/resource';
import { EXCLUDED_KINDS } from '../../model/ecosystems/argo-cd';
import { mayGoToArgoCd } from '../../model/argo-cd-use';
import { Check } from '../check';
import { checkedDeployerOf } from '../deployer';

/** The list in argocd-cm replaces the default one. */
function isExcluded(objects: ObjectIndex, kind: string): boolean {
  if (objects.platform.argoCd.setsExclusions) return false;
  const settings = objects.ofKind('', 'ConfigMap').find(({ name }) => name === 'argocd-cm');
  return !settings || new RegExp(`\\b${kind}\\b`).test(text(settings.body.data?.['resource.exclusions']));
}

/** Argo CD 3 passes over these kinds, and still reports the Application as synced. */
export const excludedKind: Check = ({ objects }) =>
  EXCLUDED_KINDS.flatMap(([group, kind]) => {
    const own = objects
      .ofKind(group, kind)
      .filter(
        (each) => !each.external && checkedDeployerOf(objects, each).excludesKinds && mayGoToArgoCd(objects, each),
      );
    return (own.length > 0 && isExcluded(objects, kind) ? own : []).map((resource) =>
      warningAt(
        resource,
        'excluded-kind',
        `Argo CD does not apply ${labelOf(resource)}: since 3.0 its default settings exclude that kind`,
        `take ${kind} out of resource.exclusions in argocd-cm, or waive this if the cluster is set up so`,
      ),
    );
  });
