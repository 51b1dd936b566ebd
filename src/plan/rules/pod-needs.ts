import { Resource } from '../../manifest/resource';
import { isApplied } from '../../model/applied';
import { ObjectIndex } from '../../model/object-index';
import { Account, accounts } from '../../model/rbac';
import { references } from '../../model/references';
import { Relation } from '../../model/references/reference';
import { targetBy, targetOf } from '../../model/resolve';
import { isDormant } from '../../model/workloads';
import { EdgeOptions, HANGS_WITHOUT, MAY_HANG, Preference, present, ready, Rule } from '../edge';
import { afterAll, alongReferences, NEEDED, REJECTED, SILENT } from './connect';

const POD_NEEDS: Relation[] = ['settings', 'claim', 'pull-secret', 'account', 'pod-class'];
const REASONS: Readonly<Record<string, string>> = {
  ConfigMap: 'its pods read that ConfigMap',
  Secret: 'its pods read that Secret',
  PersistentVolumeClaim: 'its pods mount that claim',
  ServiceAccount: 'its pods run as that account',
};

/** What a pod cannot start, or cannot do its work, without. */
export const needsBeforePod = alongReferences(
  POD_NEEDS,
  (needed, { from, relation, kind, optional }, objects) => {
    if (from.kind === 'ServiceAccount') return [];
    // A controller retries its pods. A bare Pod is refused, and Argo CD applies these classes last in a wave.
    if (relation === 'pod-class' && from.kind === 'Pod')
      return ready(needed, from, 'it uses that class', { hazard: REJECTED });
    const hangs = isDormant(objects, from) ? undefined : HANGS_WITHOUT;
    const reason = REASONS[kind] ?? 'its pods use that class';
    if (relation !== 'account') return present(needed, from, reason, optional ? SILENT : hangs);
    const secrets = references(objects, needed, 'pull-secret').flatMap((pull) => targetOf(objects, pull) ?? []);
    return [
      present(needed, from, reason, optional ? undefined : hangs),
      ...secrets.map((secret) => present(secret, from, 'its account pulls images with that Secret', hangs)),
    ];
  },
  { hasMakerRule: true },
);

const OF_SERVER = { preference: Preference.STRONG };

/** An account made elsewhere has permissions that we cannot see, and of several bindings a Job may use only some. */
function optionsOfTask(objects: ObjectIndex, { grants, workloads: users }: Account): EdgeOptions {
  const isOurs = targetBy(objects, users[0].resource, 'account');
  return { ...OF_SERVER, hazard: isOurs && (grants.length === 1 ? HANGS_WITHOUT.hazard : MAY_HANG) };
}

/** A server may start without its permissions and get them later. A Job has only one chance. */
export const permissionsBeforePod: Rule = (objects) =>
  objects.view(accounts).flatMap((account) => {
    const granted = new Set<Resource>();
    account.grants.forEach(({ binding, roles }) => {
      granted.add(binding);
      roles.forEach((role) => granted.add(role));
    });
    return afterAll(
      `permissions of ${account.key}`,
      Array.from(granted),
      account.workloads,
      (before, { resource, life }) =>
        present(
          before,
          resource,
          'its account needs those permissions',
          life === 'task' ? optionsOfTask(objects, account) : OF_SERVER,
        ),
    );
  });

/** Whoever is not cluster-admin may bind only a role that exists. */
export const roleBeforeBinding = alongReferences(['role'], (role, { from }, objects) =>
  isApplied(objects, from) ? present(role, from, 'it binds that role', { preference: Preference.STRONG }) : [],
);

/** A pod names its Secrets Store class in a volume, and its further networks in an annotation. */
export const attachmentsBeforePod = alongReferences(['attachment'], (needed, { from }, objects) => {
  const options = isDormant(objects, from) ? { preference: Preference.STRONG } : NEEDED;
  return present(needed, from, 'its pods do not start without that', options);
});
