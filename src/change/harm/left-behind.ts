// What follows where an object leaves the files and stays in the cluster.
import { automationOf } from '../../deployers/argo-cd/fates';
import { destroys, REJECTED } from '../../deployers/fate';
import { errorAt, Finding, warningAt } from '../../findings/finding';
import { getOrInsert } from '../../manifest/json';
import { isKind, labelOf, Resource } from '../../manifest/resource';
import { definesApplications } from '../../model/application';
import { ObjectIndex } from '../../model/object-index';
import { bindings } from '../../model/rbac';
import { allReferences, references } from '../../model/references';
import { targetBy, targetOf } from '../../model/resolve';
import { workloadOf } from '../../model/workloads';
import { ChangeSet, HarmRule, isRunAsHook, isTransient, touches } from '../change';
import { reasonFor } from '../fate';
import { counterpart } from '../sides';
import { firstOf } from '../wording';
import { loosenedNetworkPolicies } from './network-policies';
import { describeRights, isHeld, Right, rightsOfBinding, rightsOfRole, rightsOfSubject, subjectsOf } from './rights';

const BY_HAND = 'delete it by hand, or see that it is pruned';

/** Whether an old object stays as it is until someone acts, though the change removes or edits it. */
function isStuck(changes: ChangeSet, old: Resource | undefined): old is Resource {
  const [fate] = old ? changes.fates.of(old) : [];
  return !!fate && !destroys(fate) && fate.outcome !== 'updated' && fate !== REJECTED && !isTransient(changes, old!);
}

/** The other rules take a removed object for gone. This puts right what they say of one that stays. */
export function allowingForFate({ removed, fates }: ChangeSet): (finding: Finding) => Finding[] {
  const left = new Set<Resource | undefined>(removed.filter((each) => !fates.mayGo(each)));
  return (finding) => {
    const { id, resource, cause } = finding;
    if (!resource || !left.has(resource)) return [finding];
    const [label, why] = [labelOf(resource), reasonFor(fates.of(resource))];
    if (id === 'load-balancer-replaced') return [];
    if (id === 'route-left-open') return [{ ...finding, cause: `${cause}, and ${why}` }];
    if (id === 'route-removed')
      return [warningAt(resource, 'route-left-open', `${label} is removed, but is still served: ${why}`, BY_HAND)];
    const but = `That is so in a new cluster, or once someone deletes ${label}. It stays in force for now: ${why}`;
    return [{ ...finding, cause: `${cause}. ${but}` }];
  };
}

/** What a binding grants in the cluster, where it or its role is stuck. */
function rightsInForce(changes: ChangeSet, binding: Resource): ReadonlySet<Right> {
  const { before, after } = changes;
  const role = targetBy(before, binding, 'role');
  if (!role || isStuck(changes, role)) return rightsOfBinding(before, binding);
  const now = counterpart(role, after);
  return now ? rightsOfRole(after, now) : new Set();
}

function accountsOfPods(objects: ObjectIndex): Set<Resource | undefined> {
  return new Set(allReferences(objects, 'account').map((each) => targetOf(objects, each)));
}

interface Revocation {
  readonly subjects: Set<string>;
  readonly rights: Set<Right>;
  /** It takes something from more than the accounts of its own Helm release. */
  isOfOthers?: boolean;
}

/** A right that the files take from someone, and that the cluster goes on granting. */
export const rightsLeftInForce: HarmRule = (changes) => {
  const { before, after, fates } = changes;
  if (!touches(changes, ['Role', 'ClusterRole', 'RoleBinding', 'ClusterRoleBinding'])) return [];
  const revocations = new Map<Resource, Revocation>();
  for (const binding of bindings(before)) {
    const stuck = [binding, targetBy(before, binding, 'role')].find((each) => isStuck(changes, each));
    const now = counterpart(binding, after);
    if (!stuck || (stuck !== binding && !now)) continue;
    const [side, inForce] = stuck === binding ? [before, binding] : [after, now!];
    const [labels, named] = [subjectsOf(side, inForce), references(side, inForce, 'subject')];
    labels.forEach((subject, at) => {
      const account = named[at].kind === 'ServiceAccount' ? targetOf(before, named[at]) : undefined;
      // What goes together with its account is the end of a program, unless the account stays for a token's holder.
      if (account && !counterpart(account, after) && (fates.mayGo(account) || before.view(accountsOfPods).has(account)))
        return;
      const held = ['*', binding.namespace].map((scope) => rightsOfSubject(after, `${scope} ${subject}`));
      const rights = [...rightsInForce(changes, binding)].filter((right) => !held.some((some) => isHeld(right, some)));
      if (rights.length === 0) return;
      const revocation = getOrInsert(revocations, stuck, (): Revocation => ({
        subjects: new Set(),
        rights: new Set(),
      }));
      revocation.subjects.add(subject);
      rights.forEach((right) => revocation.rights.add(right));
      revocation.isOfOthers ||= !stuck.origin.release || account?.origin.release !== stuck.origin.release;
    });
  }
  return [...revocations].map(([old, { subjects, rights, isOfOthers }]) => {
    const now = counterpart(old, after);
    const what = `${labelOf(old)} is ${now ? 'changed' : 'removed'}, but goes on giving ${firstOf(subjects, 2)}`;
    const cause = `${what} ${describeRights(rights)}: ${reasonFor(fates.of(old))}`;
    const fix = now ? 'make the change by hand, or see that it is applied' : `${BY_HAND}, or first empty it`;
    // A new version of a chart may well ask for less.
    return (isOfOthers ? errorAt : warningAt)(now ?? old, 'removed-but-in-force', cause, fix);
  });
};

/** A NetworkPolicy that stays allows what the files no longer do. That is found as if a change added it to them. */
export const trafficLeftAllowed: HarmRule = (changes) => {
  const { after, removed, fates } = changes;
  const left = removed.filter((each) => isKind(each, 'networking.k8s.io', 'NetworkPolicy') && isStuck(changes, each));
  if (left.length === 0) return [];
  const placed = left.map((each) => ({
    ...each,
    body: { ...each.body, metadata: { ...each.body.metadata, namespace: each.namespace } },
  }));
  const inCluster = new ObjectIndex([...after.own, ...placed], [], after.platform, after.units);
  const added = left.flatMap(({ key }) => inCluster.get(key) ?? []);
  const found = loosenedNetworkPolicies({
    ...changes,
    before: after,
    after: inCluster,
    added,
    removed: [],
    updates: new Map(),
  });
  const opening = new Set(found.map(({ resource }) => resource!.key));
  return left
    .filter(({ key }) => opening.has(key))
    .map((policy) => {
      const cause = `${labelOf(policy)} is removed, but goes on letting traffic through: ${reasonFor(fates.of(policy))}`;
      return errorAt(policy, 'removed-but-in-force', cause, BY_HAND);
    });
};

/** A workload that is left behind, while its unit starts the same one in another namespace or cluster. */
export const workloadsLeftRunning: HarmRule = (changes) =>
  changes.removed.flatMap((old): Finding[] => {
    const { before, fates } = changes;
    const keepsRunning = workloadOf(before, old)?.life === 'service' || isKind(old, 'batch', 'CronJob');
    if (!keepsRunning || !isStuck(changes, old) || isRunAsHook(changes, old) || !fates.isRelocated(old)) return [];
    const cause = `${labelOf(old)} goes on running beside its copy in the new place: ${reasonFor(fates.of(old))}`;
    return [warningAt(old, 'runs-twice', cause, 'delete the old one by hand once the new one has taken over')];
  });

/** Argo CD goes on tracking what it did not prune, where Flux forgets it. Neither side of this change has that. */
export const leftoversPruned: HarmRule = ({ updates }) =>
  [...updates.values()]
    .filter(({ after }) => definesApplications(after))
    .filter(({ before, after }) => automationOf(before.body) === 'syncs' && automationOf(after.body) === 'prunes')
    .map(({ after }) => {
      const cause = `${labelOf(after)} starts to prune, which deletes all that earlier changes left behind, claims too`;
      return warningAt(after, 'leftovers-pruned', cause, 'first look at what Argo CD lists as requiring pruning');
    });
