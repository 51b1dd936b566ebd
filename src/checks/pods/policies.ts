// What the checks of NetworkPolicies share. Each gives a warning, since some networks enforce no policy.
import { groupBy, list, record, Untyped } from '../../manifest/json';
import { Resource } from '../../manifest/resource';
import { customKinds } from '../../model/knowledge';
import { Direction } from '../../model/network-policies';
import { keyedView, ObjectIndex } from '../../model/object-index';
import { resolve } from '../../model/resolve';
import { matchesSelector } from '../../model/selectors';

const NAME = 'kubernetes.io/metadata.name';

/** Whether a selector may take a namespace of which only the name is known. Anyone may have given it other labels. */
export function mayTake(selector: Untyped, namespace: string): boolean {
  const name = selector?.matchLabels?.[NAME] ?? namespace;
  const matchExpressions = list(selector?.matchExpressions).filter((term) => term?.key === NAME);
  return name === namespace && matchesSelector({ matchExpressions }, { [NAME]: namespace });
}

/** By namespace, the policies of Cilium, Calico and the like that have rules for a direction. */
const otherPolicies = keyedView((objects, direction: Direction) => {
  const policies = objects.view(customKinds).filter(([{ kind }]) => kind.endsWith('NetworkPolicy'));
  const hasRules = ({ body: { spec, specs } }: Resource): boolean =>
    [spec, ...list(specs)].some((each) => list(record(each)[direction.toLowerCase()]).length > 0);
  return groupBy(policies.flat().filter(hasRules), ({ kind, namespace }) =>
    /Cluster|Global|Admin/.test(kind) ? '' : namespace,
  );
});

/** Whether something that we cannot judge may let more through: another kind of policy, or one that was not read. */
export function mayBeOpenedElsewhere(objects: ObjectIndex, resource: Resource, direction: Direction): boolean {
  const { namespace } = resource;
  const others = otherPolicies(objects, direction);
  if (others.has('') || others.has(namespace)) return true;
  const { unread } = resolve(objects, { group: 'networking.k8s.io', kind: 'NetworkPolicy', namespace, name: '' });
  return unread.some(({ name, sync }) => name === resource.unit || sync?.namespace === namespace);
}
