// Two workloads that need one port of one node. The nodes are not known, so only their own placement can show that.
import { about, Finding, warningAt } from '../../findings/finding';
import { list, record } from '../../manifest/json';
import { labelOf } from '../../manifest/resource';
import { isInForce } from '../../model/neighbourhood';
import { ObjectIndex } from '../../model/object-index';
import { HostPort, hostPortsOf, nodesOf } from '../../model/placement';
import { Workload } from '../../model/workloads';
import { mayBeAbsent } from './admission';
import { contenders } from './rollouts';

interface Holder extends HostPort {
  readonly workload: Workload;
}

/** Whether a DaemonSet with no selector also runs on the tainted nodes that the other may be meant for. */
function follows({ pod }: Workload, other: Workload): boolean {
  const tolerated = list(pod.tolerations).map(record);
  const isShared = (wanted: unknown): boolean =>
    tolerated.some(({ key, operator }) => (key ? key === record(wanted).key : operator === 'Exists'));
  return list(other.pod.tolerations).every(isShared);
}

/** By nodes and port, and then also by address. The first of each is enough. */
class Holders {
  private readonly firsts = new Map<string, Holder>();

  public add(nodes: string, holder: Holder): void {
    for (const key of [`${nodes} ${holder.port}`, `${nodes} ${holder.port} ${holder.address}`])
      if (!this.firsts.has(key)) this.firsts.set(key, holder);
  }

  public of(nodes: string, { port, address }: HostPort): Holder[] {
    const keys = address ? [`${nodes} ${port} ${address}`, `${nodes} ${port} `] : [`${nodes} ${port}`];
    return keys.flatMap((key) => this.firsts.get(key) ?? []);
  }
}

export function takenHostPorts(objects: ObjectIndex): Finding[] {
  const users = objects
    .view(contenders)
    .filter((each) => hostPortsOf(each).length > 0 && isInForce(objects, each.resource))
    .map((workload) => {
      const { key, isOne } = nodesOf(workload);
      const isDaemon = workload.resource.kind === 'DaemonSet';
      // Those that take the port on all their nodes go first, and the widest first of all.
      return { workload, nodes: key, isDaemon, rank: isDaemon && !key ? 0 : isDaemon || isOne ? 1 : 2 };
    });
  const holders = new Holders();
  return users
    .sort((a, b) => a.rank - b.rank)
    .flatMap(({ workload, nodes, isDaemon, rank }) => {
      const { resource } = workload;
      const ports = hostPortsOf(workload);
      const rival = ports
        .flatMap((port) => [
          ...(nodes || isDaemon ? holders.of(nodes, port) : []),
          ...holders.of('', port).filter((holder) => follows(holder.workload, workload)),
        ])
        .find(
          ({ workload: { resource: other } }) =>
            !mayBeAbsent(objects, other, resource) && !mayBeAbsent(objects, resource, other),
        );
      if (rank < 2) for (const port of ports) holders.add(nodes, { ...port, workload });
      if (!rival) return [];
      const other = rival.workload.resource;
      const cause = `${labelOf(resource)} and ${labelOf(other)} need the host port ${rival.port} on the same nodes, so the pods of one cannot start`;
      const fix = 'give one of them another port, or other nodes';
      return about(warningAt(resource.external ? other : resource, 'host-port-taken', cause, fix), rival.port, nodes);
    });
}
