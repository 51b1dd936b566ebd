import { list, text, Untyped } from '../../manifest/json';
import { labelsOf, Resource } from '../../manifest/resource';
import { Supply } from '../ecosystems/ecosystem';
import { described, Described, knowledge } from '../knowledge';
import { keyedView, ObjectIndex } from '../object-index';
import { configurationOf, operated } from '../operators';
import { chartsInstalledBy } from '../provided-kinds';
import { holders, whoCan, whoCanAtAll } from '../rbac';
import { isOfOneRelease } from '../releases';
import { mayBeOfOneRelease } from './siblings';
import { resourcesOf, selectedBy, Workload, workloads } from '../workloads';

/** One on the host's network that tolerates every taint is built to run before nodes are ready. */
function runsBeforeNetwork({ pod }: Workload): boolean {
  return (
    pod.hostNetwork === true &&
    list(pod.tolerations).some((toleration) => toleration?.operator === 'Exists' && !toleration.key)
  );
}

function isDaemonAt({ resource, pod }: Workload, path: RegExp): boolean {
  return resource.kind === 'DaemonSet' && list(pod.volumes).some((volume) => path.test(text(volume?.hostPath?.path)));
}

/** An agent that only watches the node has the host's network too, but also its processes. */
function isNodeNetworkAgent(workload: Workload): boolean {
  const { hostNetwork, hostPID, priorityClassName } = workload.pod;
  const isCritical = hostNetwork === true && !hostPID && priorityClassName === 'system-node-critical';
  return isDaemonAt(workload, /\/cni(\/|$)|\/xtables\.lock$/) || (isCritical && workload.resource.kind === 'DaemonSet');
}

const DNS_NAMES = new Set<unknown>(['kube-dns', 'coredns', 'node-local-dns']);

const DNS_IMAGE = /(^|\/)(coredns\b|k8s-dns-)/;

/** It cannot ask itself, so a server of the cluster's names takes the node's resolver. */
export function isClusterDns({ resource, pod, podLabels, containers }: Workload): boolean {
  const listens = (container: Untyped): boolean => list(container.ports).some((port) => port?.containerPort === 53);
  // Distributions rename the image, and so do tools that run a CoreDNS of their own elsewhere.
  const isDnsImage = (image: string): boolean =>
    DNS_IMAGE.test(image) || (resource.namespace === 'kube-system' && image.includes('coredns'));
  return (
    DNS_NAMES.has(podLabels['k8s-app']) ||
    DNS_NAMES.has(labelsOf(resource.body)['app.kubernetes.io/name']) ||
    containers.some((each) => isDnsImage(text(each.image)) || (pod.dnsPolicy === 'Default' && listens(each)))
  );
}

/** The kubelet and a pod's `dnsConfig` know a resolver by its address, so its Service has a fixed one. */
function behindResolvers(objects: ObjectIndex): Workload[] {
  const isResolver = ({ name, namespace, body: { spec } }: Resource): boolean =>
    (DNS_NAMES.has(name) || namespace === 'kube-system' || (text(spec?.clusterIP) || 'None') !== 'None') &&
    list(spec?.ports).some((entry) => entry?.port === 53);
  return objects
    .ofKind('', 'Service')
    .filter(isResolver)
    .flatMap((service) => selectedBy(objects, service));
}

/** An operator of applications may create volumes too. It creates Services, and has no need to read classes. */
function provisioners(objects: ObjectIndex): Workload[] {
  const operators = new Set(holders(whoCan(objects, ['create'], '', 'services')));
  const readers = new Set(holders(whoCanAtAll(objects, ['list'], 'storage.k8s.io', 'storageclasses')));
  return holders(whoCan(objects, ['create'], '', 'persistentvolumes'), 'service').filter(
    (each) => readers.has(each) || !operators.has(each),
  );
}

export function storagePlugins(objects: ObjectIndex): Workload[] {
  return objects.view(workloads).filter((workload) => isDaemonAt(workload, /\/plugins_registry\/?$/));
}

/** A driver that hands pods their identities or secrets says that it has no persistent volumes. */
function servesOnlyInlineVolumes(objects: ObjectIndex, program: Resource): boolean {
  const drivers = objects.ofKind('storage.k8s.io', 'CSIDriver').filter((driver) => isOfOneRelease(driver, program));
  return (
    drivers.length > 0 && drivers.every(({ body }) => list(body.spec?.volumeLifecycleModes).join() === 'Ephemeral')
  );
}

export function devicePlugins(objects: ObjectIndex): Resource[] {
  return resourcesOf(objects.view(workloads).filter((workload) => isDaemonAt(workload, /\/device-plugins\/?$/)));
}

function programsFor(objects: ObjectIndex, supply: Supply): Workload[] {
  const running = (fits: (workload: Workload) => boolean): Workload[] =>
    objects.view(workloads).filter((workload) => workload.life === 'service' && fits(workload));
  const whoWrites = (verbs: string[], group: string, resource: string): Workload[] =>
    holders(whoCan(objects, verbs, group, resource), 'service');
  switch (supply) {
    case 'network': {
      const agents = running(
        (workload) =>
          (workload.resource.kind === 'Deployment' && runsBeforeNetwork(workload)) ||
          isNodeNetworkAgent(workload) ||
          isClusterDns(workload),
      );
      // The agent of a network is often only one of its parts, and all those run before there is a pod network.
      const daemons = resourcesOf(agents.filter(isNodeNetworkAgent));
      const isPart = ({ resource, pod }: Workload): boolean =>
        pod.hostNetwork === true && daemons.some((daemon) => mayBeOfOneRelease(daemon, resource));
      return [...agents, ...running(isPart), ...behindResolvers(objects)];
    }
    case 'nodes':
      // Cloud controllers take the taint off new nodes, and autoscalers add nodes.
      return running(({ containers }) =>
        containers.some(({ image }) => /cloud-controller-manager|cluster-autoscaler/.test(text(image))),
      );
    case 'storage':
      return [
        ...provisioners(objects),
        ...whoWrites(['create'], 'storage.k8s.io', 'csidrivers'),
        ...storagePlugins(objects),
      ].filter(({ resource }) => !servesOnlyInlineVolumes(objects, resource));
    case 'load-balancers':
      return whoWrites(['update', 'patch'], '', 'services/status');
    case 'ingress':
      return whoWrites(['update', 'patch'], 'networking.k8s.io', 'ingresses/status');
    case 'secrets':
      return [];
  }
}

/** The programs that give the cluster one thing. */
export const programsSupplying = keyedView((objects, supply: Supply) => [...new Set(programsFor(objects, supply))]);

/** There are too many drivers and plug-ins to list, and their names say what they are. */
const SUPPLIERS_BY_NAME: readonly { sign: RegExp; supplies: Supply }[] = [
  {
    sign: /(^|-)(cni|flannel|antrea|ovn|multus|coredns|kube-proxy|kube-router|node-local-dns)(-|$)/,
    supplies: 'network',
  },
  { sign: /cloud-controller|cloud-provider|cluster-autoscaler/, supplies: 'nodes' },
  { sign: /(^|-)(csi|provisioner|openebs|topolvm|piraeus|linstor|trident|portworx|lvms)(-|$)/, supplies: 'storage' },
  { sign: /kube-vip|purelb/, supplies: 'load-balancers' },
];

/** What the facts say that an object gives the cluster, itself or through the charts that it installs. */
export function suppliesOf(objects: ObjectIndex, { resource, facts }: Described): string[] {
  const { charts } = objects.view(knowledge);
  const installed = chartsInstalledBy(resource.body, facts).flatMap(
    (name): readonly { supplies?: string }[] =>
      charts.get(name) ?? SUPPLIERS_BY_NAME.filter(({ sign }) => sign.test(name)),
  );
  return [facts, ...installed].flatMap(({ supplies }) => supplies ?? []);
}

/** The custom resources that install those programs, or set them to work. */
export function resourcesSupplying(objects: ObjectIndex, supply: Supply): Resource[] {
  const known = objects
    .view(described)
    .filter((one) => suppliesOf(objects, one).includes(supply) && !one.facts.waitsForPerson?.(one.resource.body))
    .map(({ resource }) => resource);
  // An ingress controller's resources are routes, which nothing else needs.
  const isConfigured = supply !== 'ingress' && objects.view(operated).length > 0;
  return [...new Set(known.concat(isConfigured ? configurationOf(objects, programsSupplying(objects, supply)) : []))];
}

export function suppliersOf(objects: ObjectIndex, ...supplies: Supply[]): Resource[] {
  const suppliers = supplies.flatMap((supply) => [
    ...resourcesOf(programsSupplying(objects, supply)),
    ...resourcesSupplying(objects, supply),
  ]);
  return [...new Set(suppliers)];
}

/** What any pod might need: whatever provides the network, DNS, nodes and storage. */
export function infrastructure(objects: ObjectIndex): Resource[] {
  return suppliersOf(objects, 'network', 'nodes', 'storage');
}
