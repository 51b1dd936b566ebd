// Where a workload's pods can go, and what only one pod, or the pods of one node, can have at a time.
import { list, record, text, Untyped } from '../manifest/json';
import { Resource } from '../manifest/resource';
import { storageClassesOf } from './claims';
import { reachOfDriver, Reach } from './guesses/storage-reach';
import { ObjectIndex } from './object-index';
import { references } from './references';
import { targetBy, targetOf } from './resolve';
import { matchesSelector } from './selectors';
import { Workload } from './workloads';

export const HOSTNAME = 'kubernetes.io/hostname';

/** How many values of a node label a required node selector leaves. Its terms are alternatives. */
function valuesLeftBy(selector: Untyped, key: string): number {
  const valuesOf = (term: Untyped): Untyped =>
    list(term?.matchExpressions)
      .concat(key === HOSTNAME ? list(term?.matchFields) : [])
      .find((each) => each?.operator === 'In' && (each.key === key || each.key === 'metadata.name'))?.values;
  const choices = list(selector?.nodeSelectorTerms).map(valuesOf);
  return choices.length > 0 && choices.every(Array.isArray) ? new Set(choices.flat()).size || Infinity : Infinity;
}

const REQUIRED = 'requiredDuringSchedulingIgnoredDuringExecution';

/** The most nodes, or zones or the like by their label, that a pod's own fields leave it. */
export function placesFor({ pod }: Workload, key = HOSTNAME): number {
  const { nodeName, nodeSelector, affinity } = pod;
  if (nodeName || nodeSelector?.[HOSTNAME] || nodeSelector?.[key]) return 1;
  return valuesLeftBy(affinity?.nodeAffinity?.[REQUIRED], key);
}

/** A key that is the same for workloads that ask for the same nodes, and is empty for all the Linux ones. */
export function nodesOf(workload: Workload): { key: string; isOne: boolean } {
  const { nodeName, nodeSelector, affinity } = workload.pod;
  const node = text(nodeName) || text(nodeSelector?.[HOSTNAME]);
  if (node) return { key: node, isOne: true };
  const labels = Object.entries(record(nodeSelector)).filter((pair) => !/kubernetes\.io\/os,linux$/.test(pair.join()));
  const required = affinity?.nodeAffinity?.[REQUIRED];
  const key = labels.length > 0 || required ? JSON.stringify([labels.sort(), required]) : '';
  return { key, isOne: placesFor(workload) === 1 };
}

/** The node labels by which a pod must be apart from the pods of `other` in its own namespace. */
export function topologiesOf({ pod, resource }: Workload, other: Workload): string[] {
  const holds = (term: Untyped): boolean =>
    !!term?.labelSelector &&
    // These tell one revision from the next, or may.
    !term.matchLabelKeys &&
    !term.mismatchLabelKeys &&
    (list(term.namespaces).includes(resource.namespace) ||
      (term.namespaceSelector ? Object.keys(term.namespaceSelector).length === 0 : !list(term.namespaces).length)) &&
    matchesSelector(term.labelSelector, other.podLabels);
  // The scheduler never sees a pod that names its node.
  const terms = pod.nodeName ? [] : list(pod.affinity?.podAntiAffinity?.[REQUIRED]);
  return terms.filter(holds).map(({ topologyKey }) => text(topologyKey));
}

/** Whether something holds all its pods to one node: their own fields, or the pods that they must be beside. */
export function staysOnOneNode(workload: Workload): boolean {
  const terms = list(workload.pod.affinity?.podAffinity?.[REQUIRED]);
  return placesFor(workload) === 1 || terms.some((term) => term?.topologyKey === HOSTNAME);
}

export interface HostPort {
  /** As `80/TCP`. */
  readonly port: string;
  /** Empty for every address of the node. */
  readonly address: string;
}

/** On the host's network, the server makes a host port of each port that a container lists. */
export function hostPortsOf({ pod, containers }: Workload): HostPort[] {
  const lasting = containers.filter((each) => each.restartPolicy === 'Always' || list(pod.containers).includes(each));
  return lasting.flatMap(({ ports }) =>
    list(ports).flatMap((port) => {
      const number = port?.hostPort || (pod.hostNetwork === true && port?.containerPort);
      if (!number) return [];
      return {
        port: `${number}/${port.protocol ?? 'TCP'}`,
        address: port.hostIP === '0.0.0.0' ? '' : text(port.hostIP),
      };
    }),
  );
}

/** Whether the scheduler keeps their pods off one node. */
export function portsClash(a: HostPort, b: HostPort): boolean {
  return a.port === b.port && (a.address === b.address || !a.address || !b.address);
}

function reachOfVolume(objects: ObjectIndex, { body: { spec } }: Resource): Reach {
  if (spec?.local || valuesLeftBy(spec?.nodeAffinity?.required, HOSTNAME) === 1) return 'local';
  // Nothing is attached, so nothing stops a second node.
  if (spec?.hostPath || spec?.nfs || spec?.cephfs || spec?.glusterfs || spec?.azureFile) return 'shared';
  return reachOfProvisioner(objects, text(spec?.csi?.driver));
}

function reachOfProvisioner(objects: ObjectIndex, name: string): Reach {
  const reach = reachOfDriver(name);
  const driver = objects.find('storage.k8s.io', 'CSIDriver', '', name);
  return reach === 'attached' && driver?.body.spec?.attachRequired === false ? 'shared' : reach;
}

function reachOf(objects: ObjectIndex, claim: Resource): Reach {
  const volume = targetBy(objects, claim, 'volume');
  if (volume) return reachOfVolume(objects, volume);
  const [storageClass] = storageClassesOf(objects, claim);
  if (storageClass) return reachOfProvisioner(objects, text(storageClass.body.provisioner));
  const { storageClassName, volumeName } = record(claim.body.spec);
  return reachOfDriver(text(storageClassName) || text(volumeName));
}

export interface HeldClaim {
  readonly claim: Resource;
  /** ReadWriteOncePod, where the others are ReadWriteOnce. */
  readonly isForOnePod: boolean;
  readonly reach: Reach;
}

/** The claims of a workload that only one pod or one node can use at a time. */
export function heldClaimsOf(objects: ObjectIndex, { resource }: Workload): HeldClaim[] {
  // A StatefulSet's template replaces the volume of its name.
  const templates = list(resource.body.spec?.volumeClaimTemplates).map((template) => template?.metadata?.name);
  return references(objects, resource, 'claim').flatMap((reference): HeldClaim[] => {
    const claim = templates.includes(reference.holder?.name) ? undefined : targetOf(objects, reference);
    // Attaching goes by the volume's modes, which may be more than the claim asks for.
    const modes = list((claim && (targetBy(objects, claim, 'volume') ?? claim))?.body.spec?.accessModes);
    if (!claim || modes.length === 0 || !modes.every((mode) => text(mode).startsWith('ReadWriteOnce'))) return [];
    const isForOnePod = list(claim.body.spec?.accessModes).includes('ReadWriteOncePod');
    return [{ claim, isForOnePod, reach: reachOf(objects, claim) }];
  });
}
