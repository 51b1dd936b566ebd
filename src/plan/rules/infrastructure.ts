import { list } from '../../manifest/json';
import { programsSupplying, resourcesSupplying, storagePlugins, suppliersOf } from '../../model/guesses/infrastructure';
import { claimSpecs, resourcesOf, workloads } from '../../model/workloads';
import { guessedAfterAll, Rule } from '../edge';

// A provider works only once its own custom resources exist. Those wait for it, so without these edges
// its users would be left in an earlier wave, where they would never turn healthy.

export const provisionerBeforeClaim: Rule = (objects) => {
  const claiming = objects.view(claimSpecs).filter(({ spec }) => !spec?.volumeName);
  const mounting = objects.view(workloads).filter(({ pod }) => list(pod.volumes).some((volume) => volume?.csi));
  const users = [...new Set([...claiming.map(({ owner }) => owner), ...resourcesOf(mounting)])];
  if (users.length === 0) return [];
  const plugins = mounting.length > 0 ? resourcesOf(storagePlugins(objects)) : [];
  return [
    ...guessedAfterAll('storage', suppliersOf(objects, 'storage'), users, 'that may be what provisions its volume'),
    ...guessedAfterAll('inline volumes', plugins, resourcesOf(mounting), 'that may be what mounts its volume'),
  ];
};

export const addressPoolBeforeLoadBalancer: Rule = (objects) => {
  const users = objects.ofKind('', 'Service').filter(({ body }) => body.spec?.type === 'LoadBalancer');
  if (users.length === 0) return [];
  const providers = suppliersOf(objects, 'load-balancers');
  return guessedAfterAll('load balancers', providers, users, 'that may be what gives it an address');
};

export const networkBeforePods: Rule = (objects) => {
  const providers = resourcesSupplying(objects, 'network');
  if (providers.length === 0) return [];
  const users = objects.view(workloads).filter(({ pod }) => pod.hostNetwork !== true);
  return guessedAfterAll('pod network', providers, resourcesOf(users), 'that may be what sets up the pod network');
};

/** What adds nodes runs on those that are there already, as do the network and the DNS that it needs. */
export const nodesBeforePods: Rule = (objects) => {
  const providers = resourcesSupplying(objects, 'nodes');
  if (providers.length === 0) return [];
  const earlier = new Set(programsSupplying(objects, 'network'));
  const users = objects
    .view(workloads)
    .filter((workload) => !earlier.has(workload) && workload.resource.kind !== 'DaemonSet');
  return guessedAfterAll('nodes', providers, resourcesOf(users), 'that may be what brings nodes for its pods');
};
