import { Finding, warningAt } from '../../manifest/finding';
import { list, Untyped } from '../../manifest/json';
import { ObjectIndex } from '../../manifest/object-index';
import { labelOf, Resource } from '../../manifest/resource';
import { Check } from '../check';
import { show } from '../objects/field-report';
import { backendsOfIngress, NETWORKING } from '../../model/ingress-controllers';

function serviceOf(objects: ObjectIndex, ingress: Resource, backend: Untyped): Resource | undefined {
  return objects.find('', 'Service', ingress.namespace, backend.service?.name);
}

function lacksPort(service: Resource | undefined, backend: Untyped): boolean {
  if (!service || service.body.spec?.type === 'ExternalName') return false;
  const { number, name } = backend.service.port ?? {};
  // With use-annotation, AWS's controller reads an action and not the Service.
  if (!(name || number) || name === 'use-annotation') return false;
  const ports = list(service.body.spec?.ports);
  return ports.length > 0 && !ports.some((port) => (name ? port?.name === name : port?.port === number));
}

function findingsOf(objects: ObjectIndex, ingress: Resource, backends: readonly Untyped[]): Finding[] {
  const fixes = new Map<string, string>();
  for (const backend of backends) {
    const service = serviceOf(objects, ingress, backend)!;
    const { number, name } = backend.service.port;
    const choices = list(service.body.spec.ports).map((port) =>
      port?.name ? `${port.port} (${port.name})` : port?.port,
    );
    fixes.set(
      `${labelOf(ingress)} routes to port ${show(name || number)} of ${labelOf(service)}, which has no such port`,
      `use one of the Service's own ports, not the container's: ${choices.join(', ')}`,
    );
  }
  return [...fixes].map(([cause, fix]) => warningAt(ingress, 'missing-service-port', cause, fix));
}

/**
 * The API server accepts any port, and the controller then drops the route. The usual slip is to name the container's.
 */
export const missingServicePort: Check = ({ objects }) => {
  if (objects.ofKind('', 'Service').length === 0) return [];
  return objects.ofKind(NETWORKING, 'Ingress').flatMap((ingress) => {
    if (ingress.external) return [];
    const broken = backendsOfIngress(ingress).filter((backend) =>
      lacksPort(serviceOf(objects, ingress, backend), backend),
    );
    return broken.length > 0 ? findingsOf(objects, ingress, broken) : [];
  });
};
