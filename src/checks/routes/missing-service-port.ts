import { about, Finding, warningAt } from '../../findings/finding';
import { list } from '../../manifest/json';
import { labelOf, Resource } from '../../manifest/resource';
import { allReferences } from '../../model/references';
import { Reference } from '../../model/references/reference';
import { classNameOf } from '../../model/references/routes';
import { servesPort, targetOf } from '../../model/resolve';
import { show } from '../../schema/field-report';
import { Check } from '../check';

function findingOf({ from: route, port }: Reference, service: Resource): Finding {
  const ports = list(service.body.spec.ports);
  const choices = ports.map((each) => (each?.name ? `${each.port} (${each.name})` : each?.port)).join(', ');
  return warningAt(
    route,
    'missing-service-port',
    `${labelOf(route)} routes to port ${show(port)} of ${labelOf(service)}, which has no such port`,
    `use one of the Service's own ports, not the container's: ${choices}`,
  );
}

/** ingress-nginx also takes the port of the pods. */
function isTargetPortOfNginx({ from, port }: Reference, { body }: Resource): boolean {
  const isOfNginx = from.kind === 'Ingress' && classNameOf(from).includes('nginx');
  return isOfNginx && list(body.spec.ports).some((each) => each?.targetPort === port);
}

/**
 * The API server accepts any port, and the controller then drops the route. The usual slip is to name the container's.
 */
export const missingServicePort: Check = ({ objects }) => {
  const findings = new Map<string, Finding>();
  allReferences(objects, 'backend').forEach((reference) => {
    const { from, kind, port } = reference;
    const service = kind === 'Service' && !from.external && targetOf(objects, reference);
    if (service && !servesPort(service, port) && !isTargetPortOfNginx(reference, service))
      findings.set(`${from.position} ${service.position} ${port}`, about(findingOf(reference, service), port));
  });
  return [...findings.values()];
};
