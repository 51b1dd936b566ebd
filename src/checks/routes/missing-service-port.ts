import { warningAt } from '../../manifest/finding';
import { list } from '../../manifest/json';
import { labelOf } from '../../manifest/resource';
import { Check } from '../check';
import { show } from '../objects/field-report';
import { NETWORKING } from '../../model/ingress-controllers';

/**
 * The API server accepts any port, and the controller then drops the route. The usual slip is to name the container's.
 */
export const missingServicePort: Check = ({ objects }) => {
  if (objects.ofKind('', 'Service').length === 0) return [];
  return objects.ofKind(NETWORKING, 'Ingress').flatMap((ingress) => {
    if (ingress.external) return [];
    const { defaultBackend, rules } = ingress.body.spec ?? {};
    const fixes = new Map<string, string>();
    const inspect = (backend: typeof defaultBackend): void => {
      const service = objects.find('', 'Service', ingress.namespace, backend?.service?.name);
      const { number, name } = backend?.service?.port ?? {};
      // With use-annotation, AWS's controller reads an action and not the Service.
      if (!service || service.body.spec?.type === 'ExternalName' || !(name || number) || name === 'use-annotation')
        return;
      const ports = list(service.body.spec?.ports);
      if (ports.length === 0 || ports.some((port) => (name ? port?.name === name : port?.port === number))) return;
      const choices = ports.map((port) => (port?.name ? `${port.port} (${port.name})` : port?.port)).join(', ');
      fixes.set(
        `${labelOf(ingress)} routes to port ${show(name || number)} of ${labelOf(service)}, which has no such port`,
        `use one of the Service's own ports, not the container's: ${choices}`,
      );
    };
    inspect(defaultBackend);
    for (const rule of list(rules)) for (const path of list(rule?.http?.paths)) inspect(path?.backend);
    return [...fixes].map(([cause, fix]) => warningAt(ingress, 'missing-service-port', cause, fix));
  });
};
