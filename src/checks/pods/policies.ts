// What the checks of NetworkPolicies share. Each gives a warning, since some networks enforce no policy.
import { groupBy, list, memoize, record, Untyped } from '../../manifest/json';
import { Resource } from '../../manifest/resource';
import { customKinds } from '../../model/knowledge';
import { LabelIndex } from '../../model/label-index';
import { Direction } from '../../model/network-policies';
import { keyedView, ObjectIndex } from '../../model/object-index';
import { resolve } from '../../model/resolve';
import { matchesSelector, namespaceLabels } from '../../model/selectors';

const NAME = 'kubernetes.io/metadata.name';

/** Whether a selector may take a namespace of which only the name is known. Anyone may have given it other labels. */
export function mayTake(selector: Untyped, namespace: string): boolean {
  const name = selector?.matchLabels?.[NAME] ?? namespace;
  const matchExpressions = list(selector?.matchExpressions).filter((term) => term?.key === NAME);
  return name === namespace && matchesSelector({ matchExpressions }, { [NAME]: namespace });
}

/** In a label that an owner or a distribution may give to the namespaces of the system. */
const SYSTEM = /"system"|kube-|openshift|dns|control-?plane|api-?server|konnectivity|infra|platform/i;

/** Whether a selector, as JSON, asks for what marks some other namespace: its name, or a label that it is seen to have. */
function meansAnother(objects: ObjectIndex): (json: string) => boolean {
  const written = objects.ofKind('', 'Namespace').map(({ name }) => name);
  const names = new Set([
    ...written,
    ...objects.units.flatMap(({ sync }) => (sync?.namespaceLabels && sync.namespace) || []),
  ]);
  const labels = [...names].map((name) => namespaceLabels(objects, name));
  const namespaces = new LabelIndex(
    labels,
    () => '',
    (each) => each,
  );
  return memoize((json: string) => {
    const selector = JSON.parse(json);
    const terms = list(selector?.matchExpressions).filter((term) => /^(In|Exists)$/.test(term?.operator));
    const keys = [...Object.keys(record(selector?.matchLabels)), ...terms.map(({ key }) => key)];
    if (keys.every((key) => key === NAME) || SYSTEM.test(json)) return false;
    return keys.some((key) => /^(name|namespace)$/.test(key)) || namespaces.matching('', selector).length > 0;
  });
}

/** Whether a selector takes a namespace of the system, whose labels are seldom in the input, or may be meant to. */
export function isLikelyToTake(objects: ObjectIndex, selector: Untyped, namespace: string): boolean {
  if (matchesSelector(selector, namespaceLabels(objects, namespace))) return true;
  return mayTake(selector, namespace) && !objects.view(meansAnother)(JSON.stringify(selector));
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
