import { list } from '../../manifest/json';
import { ObjectIndex } from '../../manifest/object-index';
import { Resource } from '../../manifest/resource';
import { Edge, guessedAfterAll, Rule } from '../edge';
import { configurationOf } from '../../model/operators';
import { holders, whoCan } from '../../model/rbac';
import { Workload, workloads } from '../../model/workloads';

// A provider works only once its own custom resources exist. Those wait for it, so without these edges
// its users would be left in an earlier wave, where they would never turn healthy.

function withConfiguration(objects: ObjectIndex, providers: readonly Workload[]): Resource[] {
  return [...providers.map(({ resource }) => resource), ...configurationOf(objects, providers)];
}

export const provisionerBeforeClaim: Rule = (objects): Edge[] => {
  const providers = holders(
    [
      ...whoCan(objects, ['create'], '', 'persistentvolumes'),
      ...whoCan(objects, ['create'], 'storage.k8s.io', 'csidrivers'),
    ],
    'service',
  );
  if (providers.length === 0) return [];
  const users = [
    ...objects.ofKind('', 'PersistentVolumeClaim').filter(({ body }) => !body.spec?.volumeName),
    ...objects.ofKind('apps', 'StatefulSet').filter(({ body }) => list(body.spec?.volumeClaimTemplates).length > 0),
  ];
  return guessedAfterAll(
    'storage',
    withConfiguration(objects, providers),
    users,
    'that may be what provisions its volume',
  );
};

export const addressPoolBeforeLoadBalancer: Rule = (objects): Edge[] => {
  const providers = holders(whoCan(objects, ['update', 'patch'], '', 'services/status'), 'service');
  if (providers.length === 0) return [];
  const users = objects.ofKind('', 'Service').filter(({ body }) => body.spec?.type === 'LoadBalancer');
  return guessedAfterAll(
    'load balancers',
    withConfiguration(objects, providers),
    users,
    'that may be what gives it an address',
  );
};

/** An operator on the host's network that tolerates every taint is built to run before nodes are ready, as one that installs the pod network must. */
export const networkBeforePods: Rule = (objects): Edge[] => {
  const all = objects.view(workloads);
  const providers = all.filter(
    ({ resource, pod }) =>
      resource.kind === 'Deployment' &&
      pod.hostNetwork === true &&
      list(pod.tolerations).some((toleration) => toleration?.operator === 'Exists' && !toleration.key),
  );
  if (providers.length === 0) return [];
  const users = all.filter(({ pod }) => pod.hostNetwork !== true).map(({ resource }) => resource);
  return guessedAfterAll(
    'pod network',
    configurationOf(objects, providers),
    users,
    'that may be what sets up the pod network',
  );
};
