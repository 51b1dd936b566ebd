import { list } from '../manifest/json';
import { ObjectIndex } from '../manifest/object-index';
import { labelsOf, Resource } from '../manifest/resource';
import { Supply } from './ecosystems/ecosystem';
import { described, knowledge } from './knowledge';
import { configurationOf } from './operators';
import { chartsInstalledBy } from './provided-kinds';
import { holders, whoCan } from './rbac';
import { Workload, workloads } from './workloads';

/** What gives the cluster one thing: the programs, and the resources that set them to work. */
export interface Suppliers {
  readonly programs: readonly Resource[];
  readonly resources: readonly Resource[];
}

/** One on the host's network that tolerates every taint is built to run before nodes are ready. */
function runsBeforeNetwork({ pod }: Workload): boolean {
  return (
    pod.hostNetwork === true &&
    list(pod.tolerations).some((toleration) => toleration?.operator === 'Exists' && !toleration.key)
  );
}

function isNodeNetworkAgent({ resource, pod }: Workload): boolean {
  if (resource.kind !== 'DaemonSet') return false;
  const installsPlugin = list(pod.volumes).some((volume) => /\/cni(\/|$)/.test(volume?.hostPath?.path));
  return installsPlugin || (pod.hostNetwork === true && pod.priorityClassName === 'system-node-critical');
}

function isClusterDns({ resource, podLabels }: Workload): boolean {
  const names = [podLabels['k8s-app'], labelsOf(resource.body)['app.kubernetes.io/name']];
  return names.some((name) => name === 'kube-dns' || name === 'coredns' || name === 'node-local-dns');
}

function isStorageNodePlugin({ resource, pod }: Workload): boolean {
  return (
    resource.kind === 'DaemonSet' &&
    list(pod.volumes).some((volume) => /\/plugins_registry\/?$/.test(volume?.hostPath?.path))
  );
}

function programsFor(objects: ObjectIndex, supply: Supply): Workload[] {
  const running = objects.view(workloads).filter(({ life }) => life === 'service');
  const whoWrites = (verbs: string[], group: string, resource: string): Workload[] =>
    holders(whoCan(objects, verbs, group, resource), 'service');
  switch (supply) {
    case 'network':
      return running.filter(
        (workload) =>
          (workload.resource.kind === 'Deployment' && runsBeforeNetwork(workload)) ||
          isNodeNetworkAgent(workload) ||
          isClusterDns(workload),
      );
    case 'nodes':
      // Cloud controllers take the taint off new nodes, and autoscalers add nodes.
      return running.filter(({ containers }) =>
        containers.some(({ image }) => /cloud-controller-manager|cluster-autoscaler/.test(image)),
      );
    case 'storage':
      return [
        ...whoWrites(['create'], '', 'persistentvolumes'),
        ...whoWrites(['create'], 'storage.k8s.io', 'csidrivers'),
        ...running.filter(isStorageNodePlugin),
      ];
    case 'load-balancers':
      return whoWrites(['update', 'patch'], '', 'services/status');
    case 'ingress':
      return whoWrites(['update', 'patch'], 'networking.k8s.io', 'ingresses/status');
    case 'secrets':
      return [];
  }
}

function findSuppliers(objects: ObjectIndex, supply: Supply): Suppliers {
  const { charts } = objects.view(knowledge);
  const programs = [...new Set(programsFor(objects, supply))];
  const known = objects.view(described).filter(({ resource: { body }, facts }) => {
    if (facts.waitsForPerson?.(body)) return false;
    const installed = chartsInstalledBy(body, facts).flatMap((name) => charts.get(name) ?? []);
    return [facts, ...installed].some(({ supplies }) => supplies === supply);
  });
  // An ingress controller's resources are routes, which nothing else needs.
  const configuration = supply === 'ingress' ? [] : configurationOf(objects, programs);
  return {
    programs: programs.map(({ resource }) => resource),
    resources: [...new Set([...configuration, ...known.map(({ resource }) => resource)])],
  };
}

function suppliersBySupply(): Map<Supply, Suppliers> {
  return new Map();
}

export function suppliersOf(objects: ObjectIndex, supply: Supply): Suppliers {
  const found = objects.view(suppliersBySupply);
  if (!found.has(supply)) found.set(supply, findSuppliers(objects, supply));
  return found.get(supply)!;
}

export function allSuppliersOf(objects: ObjectIndex, ...supplies: Supply[]): Resource[] {
  const suppliers = supplies.map((supply) => suppliersOf(objects, supply));
  return [...new Set(suppliers.flatMap(({ programs, resources }) => programs.concat(resources)))];
}

/** What any pod might need: whatever provides the network, DNS, nodes and storage. */
export function infrastructure(objects: ObjectIndex): Resource[] {
  return allSuppliersOf(objects, 'network', 'nodes', 'storage');
}
