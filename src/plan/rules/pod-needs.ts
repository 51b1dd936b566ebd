import { list, text } from '../../manifest/json';
import { Resource } from '../../manifest/resource';
import { Edge, HANGS_WITHOUT, MAY_HANG, Preference, present, ready, Rule } from '../edge';
import { afterAll } from './after-all';
import { podReferences } from '../../model/pod-references';
import { accounts, bindings, roleOf, serviceAccountOf } from '../../model/rbac';
import { Workload, workloads } from '../../model/workloads';

const SECRET_CLASS = ['secrets-store.csi.x-k8s.io', 'SecretProviderClass'] as const;
const NETWORK = ['k8s.cni.cncf.io', 'NetworkAttachmentDefinition'] as const;
const OPTIONAL = { preference: Preference.SILENT };
const REASONS = {
  ConfigMap: 'its pods read that ConfigMap',
  Secret: 'its pods read that Secret',
  PersistentVolumeClaim: 'its pods mount that claim',
};

/** What a pod cannot start, or cannot do its work, without. */
export const needsBeforePod: Rule = (objects) => {
  const edges: Edge[] = [];
  const hazardFor = ({ life }: Workload): typeof HANGS_WITHOUT | undefined =>
    life === 'dormant' ? undefined : HANGS_WITHOUT;

  for (const { workload, kind, name, optional } of objects.view(podReferences)) {
    const needed = objects.find('', kind, workload.resource.namespace, name);
    if (needed)
      edges.push(present(needed, workload.resource, REASONS[kind], optional ? OPTIONAL : hazardFor(workload)));
  }

  for (const workload of objects.view(workloads)) {
    const { resource, pod } = workload;
    const account = objects.find('', 'ServiceAccount', resource.namespace, serviceAccountOf(workload));
    if (account) {
      edges.push(
        present(
          account,
          resource,
          'its pods run as that account',
          account.name === 'default' ? undefined : hazardFor(workload),
        ),
      );
      for (const pull of list(account.body.imagePullSecrets)) {
        const secret = objects.find('', 'Secret', account.namespace, pull?.name);
        if (secret)
          edges.push(present(secret, resource, 'its account pulls images with that Secret', hazardFor(workload)));
      }
    }
    if (!pod.priorityClassName && !pod.runtimeClassName) continue;
    const classes: (Resource | undefined)[] = [
      objects.find('scheduling.k8s.io', 'PriorityClass', '', pod.priorityClassName),
      objects.find('node.k8s.io', 'RuntimeClass', '', pod.runtimeClassName),
    ];
    for (const podClass of classes.filter((found) => found !== undefined)) {
      // A controller retries its pods. A bare Pod is refused, and Argo CD applies these classes last in a wave.
      edges.push(
        resource.kind === 'Pod'
          ? ready(podClass, resource, 'it uses that class', {
              hazard: { id: 'needs-later-object', outcome: 'rejected', inSameWave: true },
            })
          : present(podClass, resource, 'its pods use that class', hazardFor(workload)),
      );
    }
  }
  return edges;
};

/** A server may start without its permissions and get them later. A Job has only one chance. */
export const permissionsBeforePod: Rule = (objects) =>
  objects.view(accounts).flatMap(({ key, grants, workloads: users }) => {
    const granted = [...new Set(grants.flatMap(({ binding, roles }) => [binding, ...roles]))];
    // An account made elsewhere has permissions that we cannot see, and of several bindings a Job may use only some.
    const isOurs = objects.find('', 'ServiceAccount', users[0].resource.namespace, serviceAccountOf(users[0]));
    const hazard = isOurs && (grants.length === 1 ? HANGS_WITHOUT.hazard : MAY_HANG);
    return afterAll(`permissions of ${key}`, granted, users, (before, { resource, life }) => [
      present(before, resource, 'its account needs those permissions', {
        preference: Preference.STRONG,
        hazard: life === 'task' ? hazard : undefined,
      }),
    ]);
  });

/** Whoever is not cluster-admin may bind only a role that exists. */
export const roleBeforeBinding: Rule = (objects) =>
  bindings(objects).flatMap((binding): Edge[] => {
    const role = roleOf(objects, binding);
    return role ? [present(role, binding, 'it binds that role', { preference: Preference.STRONG })] : [];
  });

/** A pod names its Secrets Store class in a volume, and its further networks in an annotation. */
export const attachmentsBeforePod: Rule = (objects) => {
  if (objects.ofKind(...SECRET_CLASS).length + objects.ofKind(...NETWORK).length === 0) return [];
  return objects.view(workloads).flatMap(({ resource, pod, podAnnotations, life }) => {
    const classes = list(pod.volumes).map((volume) =>
      objects.find(...SECRET_CLASS, resource.namespace, volume?.csi?.volumeAttributes?.secretProviderClass),
    );
    const references = text(podAnnotations['k8s.v1.cni.cncf.io/networks']).matchAll(/(?:([-\w]+)\/)?([-\w.]+)/g);
    const networks = [...references].map(([, namespace, name]) =>
      objects.find(...NETWORK, namespace ?? resource.namespace, name),
    );
    const options = { preference: Preference.STRONG, hazard: life === 'dormant' ? undefined : MAY_HANG };
    return [...classes, ...networks].flatMap((needed) =>
      needed ? present(needed, resource, 'its pods do not start without that', options) : [],
    );
  });
};
