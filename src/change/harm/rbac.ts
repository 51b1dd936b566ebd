import { Finding, warningAt } from '../../findings/finding';
import { getOrInsert } from '../../manifest/json';
import { labelOf, labelsOf, Resource } from '../../manifest/resource';
import { bindings } from '../../model/rbac';
import { RBAC } from '../../model/references/others';
import { targetBy } from '../../model/resolve';
import { ChangeSet, HarmRule, touches } from '../change';
import { counterpart } from '../sides';
import { firstOf } from '../wording';
import { describeRights, isHeld, Right, rightsOfBinding, rightsOfRole, rightsOfSubject, subjectsOf } from './rights';

const FIX = 'see that each new right is needed';

interface Gain {
  readonly subjects: Set<string>;
  readonly rights: Set<Right>;
  readonly scopes: Set<string>;
}

/** By the object to look at: the binding if it has changed, and else its role. */
function gainsThroughBindings({ added, updates, before, after }: ChangeSet): Map<Resource, Gain> {
  const gains = new Map<Resource, Gain>();
  const isNew = new Set(added);
  const hasChanged = (resource: Resource): boolean =>
    isNew.has(resource) || !!updates.get(resource)?.fields.some(({ pattern }) => !pattern.startsWith('metadata'));
  for (const binding of bindings(after)) {
    const source = hasChanged(binding) ? binding : targetBy(after, binding, 'role');
    if (!source || !(hasChanged(source) || source.body.aggregationRule)) continue;
    const scopes = binding.clusterScoped ? ['*'] : ['*', binding.namespace];
    for (const subject of subjectsOf(after, binding)) {
      const held = scopes.map((scope) => rightsOfSubject(before, `${scope} ${subject}`));
      const rights = [...rightsOfBinding(after, binding)].filter((right) => !held.some((old) => isHeld(right, old)));
      if (rights.length === 0) continue;
      const gain = getOrInsert(gains, source, (): Gain => ({
        subjects: new Set(),
        rights: new Set(),
        scopes: new Set(),
      }));
      gain.subjects.add(subject);
      gain.scopes.add(binding.clusterScoped ? 'every namespace' : binding.namespace || 'its namespace');
      for (const right of rights) gain.rights.add(right);
    }
  }
  return gains;
}

function isAggregated({ body }: Resource): boolean {
  return Object.keys(labelsOf(body)).some((key) => key.startsWith(`${RBAC}/aggregate-to-`));
}

/** A role that nothing here binds may be bound elsewhere, or be part of one of Kubernetes' own. */
function unboundGains({ added, updates, before, after }: ChangeSet): Finding[] {
  const bound = new Set(bindings(after).map((binding) => targetBy(after, binding, 'role')));
  return [...added.filter(isAggregated), ...updates.keys()].flatMap((role): Finding[] => {
    if (role.group !== RBAC || !role.kind.endsWith('Role') || bound.has(role)) return [];
    const earlier = counterpart(role, before);
    const held = earlier ? rightsOfRole(before, earlier) : new Set<Right>();
    const rights = new Set([...rightsOfRole(after, role)].filter((right) => !isHeld(right, held)));
    if (rights.size === 0) return [];
    return [warningAt(role, 'rbac-widened', `whoever holds ${labelOf(role)} gains ${describeRights(rights)}`, FIX)];
  });
}

/** Compares what each subject may do, so that rules which are only regrouped or renamed are no gain. */
export const widenedRights: HarmRule = (changes) => {
  if (!touches(changes, ['Role', 'ClusterRole', 'RoleBinding', 'ClusterRoleBinding'])) return [];
  const bound = [...gainsThroughBindings(changes)].map(([resource, { subjects, rights, scopes }]) => {
    const cause = `${labelOf(resource)} newly gives ${firstOf(subjects, 2)}, in ${firstOf(scopes, 2)}`;
    return warningAt(resource, 'rbac-widened', `${cause}: ${describeRights(rights)}`, FIX);
  });
  return [...bound, ...unboundGains(changes)];
};
