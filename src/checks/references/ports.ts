// Ports that are named and not there. A route's own port is judged in ../routes/missing-service-port.ts.
import { about, Finding, warningAt } from '../../findings/finding';
import { someOf } from '../../findings/wording';
import { leavesOf, list, Untyped } from '../../manifest/json';
import { labelOf, Resource } from '../../manifest/resource';
import { closestWord } from '../../manifest/spelling';
import { settingsOfWorkloads, valuesOf } from '../../model/guesses/calls';
import { ObjectIndex } from '../../model/object-index';
import { allReferences } from '../../model/references';
import { targetOf } from '../../model/resolve';
import { MONITORING, PODS, selected, Selection, selections } from '../../model/selection';
import { namesUsedBy, selectedBy, Workload, workloadOf, workloads } from '../../model/workloads';
import { show } from '../../schema/field-report';
import { Check } from '../check';
import { isLiteral } from './judged';

const PROBES = ['startupProbe', 'readinessProbe', 'livenessProbe'];

function probedPort(probe: Untyped): unknown {
  return (probe?.httpGet ?? probe?.tcpSocket ?? probe?.grpc)?.port;
}

function portsOf({ containers }: Pick<Workload, 'containers'>): Untyped[] {
  return containers.flatMap(({ ports }) => list(ports)).filter(Boolean);
}

function isPort(port: Untyped, wanted: unknown): boolean {
  return port.name === wanted || port.containerPort === wanted;
}

function choiceOf(wanted: unknown, ports: readonly Untyped[]): string {
  const meant = closestWord(
    String(wanted),
    ports.flatMap(({ name }) => (typeof name === 'string' ? name : [])),
  );
  const choices = ports.flatMap(({ name, containerPort, port = containerPort }) =>
    Number.isInteger(port) ? `${port}${isLiteral(name) ? ` (${name})` : ''}` : [],
  );
  const all = [...new Set(choices)];
  return meant ? `did you mean ${meant}?` : all.length > 0 ? `name one of ${someOf(all, 6)}` : 'declare that port';
}

function report(from: Resource, cause: string, wanted: unknown, ports: readonly Untyped[]): Finding {
  return about(warningAt(from, 'unknown-port', `${labelOf(from)} ${cause}`, choiceOf(wanted, ports)), wanted);
}

/** The kubelet looks a name up in the container itself. */
function ofProbes({ resource, containers }: Workload, findings: Finding[]): void {
  containers.forEach((container) => {
    if (resource.external || !PROBES.some((probe) => typeof probedPort(container[probe]) === 'string')) return;
    const ports = portsOf({ containers: [container] });
    for (const wanted of new Set(PROBES.map((probe) => probedPort(container[probe])))) {
      if (!isLiteral(wanted) || /^\d+$/.test(wanted) || ports.some((port) => isPort(port, wanted))) continue;
      findings.push(
        report(
          resource,
          `probes the port ${show(wanted)}, which its container ${show(container.name ?? '')} does not name`,
          wanted,
          ports,
        ),
      );
    }
  });
}

/** A number need not be declared. A probe of another port shows where the program listens, unless it is told of both. */
function listensElsewhere(objects: ObjectIndex, workload: Workload, target: number, service: Resource): boolean {
  const ports = portsOf(workload);
  const probed = workload.containers.flatMap((container) =>
    PROBES.flatMap((probe) => probedPort(container[probe]) ?? []),
  );
  const targets = list(service.body.spec.ports).map((each) => each?.targetPort ?? each?.port);
  if (workload.containers.length > 1 || ports.length === 0 || probed.includes(target)) return false;
  if (ports.some((port) => targets.some((each) => isPort(port, each)))) return false;
  const settings = (objects.view(settingsOfWorkloads).get(workload) ?? []).flatMap(valuesOf);
  const words = [...namesUsedBy(workload), ...settings, ...leavesOf(workload.podAnnotations)];
  const number = new RegExp(`(?<!\\d)${target}(?!\\d)`);
  const isMain = (port: Untyped): boolean => !/metric|health|prob|admin|manage|prom/.test(String(port.name));
  return (
    ports.some((port) => isMain(port) && probed.some((each) => isPort(port, each))) &&
    !words.some((word) => number.test(word))
  );
}

function routedPorts(objects: ObjectIndex): Set<string> {
  return new Set(
    allReferences(objects, 'backend', 'server').map((each) => `${targetOf(objects, each)?.position} ${each.port}`),
  );
}

function ofService(objects: ObjectIndex, service: Resource): Finding[] {
  const backends = selectedBy(objects, service);
  const own = backends.length > 0 ? list(service.body.spec.ports).filter(Boolean) : [];
  const lost = own.filter(({ port, targetPort = port }) => {
    if (backends.some((backend) => portsOf(backend).some((each) => isPort(each, targetPort)))) return false;
    if (typeof targetPort !== 'number') return isLiteral(targetPort);
    return (
      service.body.spec.clusterIP !== 'None' &&
      backends.every((each) => listensElsewhere(objects, each, targetPort, service))
    );
  });
  if (lost.length === 0) return lost;
  // Charts leave a port in the Service for a feature that is turned off.
  const matters = ({ name, port }: Untyped): boolean =>
    lost.length === own.length ||
    [name, port].some((each) => objects.view(routedPorts).has(`${service.position} ${each}`));
  return lost.filter(matters).map(({ port, targetPort = port }) => {
    const cause = `sends to the port ${show(targetPort)}, which ${labelOf(backends[0].resource)} does not have`;
    return report(service, cause, targetPort, portsOf(backends[0]));
  });
}

function ofMonitor(objects: ObjectIndex, selection: Selection): Finding[] {
  const { from, of } = selection;
  const wanted = list(from.body.spec.endpoints ?? from.body.spec.podMetricsEndpoints).map((each) => each?.port);
  const targets = wanted.length > 0 && wanted.every(isLiteral) ? selected(objects, selection) : [];
  const ports = targets.flatMap(({ resource }) =>
    of === PODS ? portsOf(workloadOf(objects, resource)!) : list(resource.body.spec?.ports).filter(Boolean),
  );
  const isOwn = selection.selector.matchLabels && targets.some(({ resource }) => resource.unit === from.unit);
  // A mesh adds its own ports to pods.
  if (!isOwn || /envoy|linkerd/.test(wanted.join()) || ports.some(({ name }) => wanted.includes(name))) return [];
  const cause = `scrapes the port named ${show(wanted[0])}, which ${labelOf(targets[0].resource)} does not have`;
  return [report(from, cause, wanted[0], ports)];
}

export const unknownPorts: Check = ({ objects }) => {
  const findings: Finding[] = [];
  objects.view(workloads).forEach((workload) => ofProbes(workload, findings));
  objects.view(selections).forEach((selection) => {
    const { from } = selection;
    if (from.external) return;
    if (from.kind === 'Service') findings.push(...ofService(objects, from));
    else if (from.group === MONITORING) findings.push(...ofMonitor(objects, selection));
  });
  return findings;
};
