import { list, Untyped } from '../../manifest/json';
import { DNS_LABEL, DNS_SUBDOMAIN, PORT_NAME, Syntax } from '../../manifest/syntax';
import { Check } from '../check';
import { FieldReport, inspectEach, show } from '../../schema/field-report';
import { SERVICE_PORTS } from '../../schema';
import { keyOfItem } from '../../schema/shape';

const EXTERNAL_NAME: Syntax = {
  expected: 'a lower-case DNS name with no scheme or port',
  accepts: (name) => DNS_SUBDOMAIN.accepts(name.replace(/\.$/, '')),
};

function inspectPorts(report: FieldReport, ports: readonly Untyped[]): void {
  for (let i = 0; i < ports.length; i++) {
    const port = ports[i];
    const field = `spec.ports[${i}]`;
    report.requiredPort(`${field}.port`, port?.port);
    report.optionalPort(`${field}.nodePort`, port?.nodePort);
    if (typeof port?.targetPort === 'string')
      report.optional('invalid-port', `${field}.targetPort`, port.targetPort, PORT_NAME);
    else report.optionalPort(`${field}.targetPort`, port?.targetPort);
    if (ports.length > 1 && !port?.name)
      report.refuse('invalid-port', field, 'has no name', 'name each port of a Service that has several');
    else report.optional('invalid-port', `${field}.name`, port?.name, DNS_LABEL);
  }
}

function inspectRepeats(report: FieldReport, ports: readonly Untyped[]): void {
  const seen = new Set<string>();
  ports.forEach((port, i) => {
    const keys = [
      port?.name && `the name ${show(port.name)}`,
      port?.port && `port ${show(keyOfItem(port, SERVICE_PORTS))}`,
    ].filter(Boolean);
    const repeated = keys.find((key) => seen.has(key));
    if (repeated) report.refuse('invalid-port', `spec.ports[${i}]`, `repeats ${repeated}`, 'change or remove it');
    keys.forEach((key) => seen.add(key));
  });
}

export const invalidService: Check = ({ objects }) =>
  inspectEach(objects.ofKind('', 'Service'), (report) => {
    const { spec } = report.resource.body;
    const ports = list(spec?.ports);
    const headless = (spec?.clusterIP || list(spec?.clusterIPs)[0]) === 'None';
    if (spec?.type === 'ExternalName')
      report.required('invalid-host', 'spec.externalName', spec.externalName, EXTERNAL_NAME);
    else if (ports.length === 0 && !headless)
      report.refuse('invalid-port', 'spec', 'has no ports', 'add one, or set clusterIP: None');
    inspectPorts(report, ports);
    if (ports.length > 1) inspectRepeats(report, ports);
  });
