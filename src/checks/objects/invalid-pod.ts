import { list, record, text, Untyped } from '../../manifest/json';
import { containersOf, podTemplateOf, WORKLOAD_KINDS } from '../../model/pods';
import { DNS_LABEL, PORT_NAME } from '../../manifest/syntax';
import { Check } from '../check';
import { FieldReport, inspectEach, isUnset, show } from '../../schema/field-report';
import { inspectSize } from '../../schema/quantity';

function inspectProbe(report: FieldReport, field: string, name: string, probe: Untyped): void {
  const action = probe.httpGet ?? probe.tcpSocket;
  if (isUnset(action)) return;
  if (typeof action.port === 'string')
    report.required('invalid-port', `the port of ${field}.${name}`, action.port, PORT_NAME);
  else report.requiredPort(`the port of ${field}.${name}`, action.port);
}

function inspectPorts(report: FieldReport, field: string, container: Untyped): void {
  const ports = list(container.ports);
  for (let i = 0; i < ports.length; i++) {
    const port = ports[i];
    report.requiredPort(`${field}.ports[${i}].containerPort`, port?.containerPort);
    report.optionalPort(`${field}.ports[${i}].hostPort`, port?.hostPort);
    report.optional('invalid-port', `${field}.ports[${i}].name`, port?.name, PORT_NAME);
  }
  const { livenessProbe, readinessProbe, startupProbe } = container;
  if (livenessProbe) inspectProbe(report, field, 'livenessProbe', livenessProbe);
  if (readinessProbe) inspectProbe(report, field, 'readinessProbe', readinessProbe);
  if (startupProbe) inspectProbe(report, field, 'startupProbe', startupProbe);
}

function inspectResources(report: FieldReport, field: string, resources: Untyped): void {
  const requests = record(resources.requests);
  const limits = record(resources.limits);
  for (const name in requests) if (!(name in limits)) inspectSize(report, `${field}.requests.${name}`, requests[name]);
  for (const name in limits) {
    const request = inspectSize(report, `${field}.requests.${name}`, requests[name]);
    const limit = inspectSize(report, `${field}.limits.${name}`, limits[name]);
    if (request !== undefined && limit !== undefined && request > limit) {
      report.refuse(
        'invalid-size',
        `${field}.requests.${name}`,
        `is ${show(requests[name])}, above its limit of ${show(limits[name])}`,
        'lower it, or raise the limit',
      );
    }
  }
}

function inspectContainer(report: FieldReport, container: Untyped): void {
  const field = `containers[${text(container.name)}]`;
  report.required('invalid-name', 'the name of a container', container.name, DNS_LABEL);
  inspectPorts(report, field, container);
  if (container.resources) inspectResources(report, `${field}.resources`, container.resources);
  list(container.volumeMounts).forEach((mount, i) => {
    const path = mount?.mountPath;
    if (!text(path))
      report.refuseValue('invalid-path', `${field}.volumeMounts[${i}].mountPath`, path, 'a path in the container');
  });
}

function inspectPod(report: FieldReport): void {
  const pod = podTemplateOf(report.resource.body)?.spec;
  if (!pod) return;
  containersOf(pod).forEach((container) => inspectContainer(report, container));
  list(pod.volumes).forEach((volume, i) => {
    report.required('invalid-name', `volumes[${i}].name`, volume?.name, DNS_LABEL);
    inspectSize(report, `volumes[${i}].emptyDir.sizeLimit`, volume?.emptyDir?.sizeLimit);
  });
}

/** The names, ports, mount paths and sizes in a workload's pods. */
export const invalidPod: Check = ({ objects }) =>
  WORKLOAD_KINDS.flatMap(([group, kind]) => inspectEach(objects.ofKind(group, kind), inspectPod));
