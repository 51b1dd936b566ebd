import { Resource } from '../../manifest/resource';
import { http01Solvers, solverClassOf } from '../../model/certificates';
import { CERT_MANAGER } from '../../model/ecosystems/cert-manager';
import { GATEWAY_API } from '../../model/ecosystems/gateways';
import { ObjectIndex } from '../../model/object-index';
import { holders, whoCan } from '../../model/rbac';
import { allReferences, references } from '../../model/references';
import { Reference, Relation } from '../../model/references/reference';
import { classNameOf, NETWORKING } from '../../model/references/routes';
import { isOfOneRelease } from '../../model/releases';
import { targetBy, targetOf } from '../../model/resolve';
import { controllersFor, servicesOf } from '../../model/routes/ingress-controllers';
import { CATCHES_UP, edge, Edge, HANGS_WITHOUT, Preference, present, ready, Rule } from '../edge';
import { alongReferences, SILENT } from './connect';

function throughController(
  objects: ObjectIndex,
  className: string,
  user: Resource,
  what: string,
  needsClass = className !== '',
): Edge[] {
  const edges: Edge[] = [];
  controllersFor(objects, className).forEach(({ ingressClass, workloads, services }) => {
    if (ingressClass)
      edges.push(
        ready(
          ingressClass,
          user,
          `that class serves ${what}`,
          needsClass ? HANGS_WITHOUT : className ? SILENT : undefined,
        ),
      );
    for (const { resource } of workloads) {
      const strength = isOfOneRelease(resource, user) ? 'present' : 'ready';
      edges.push(edge(resource, user, strength, `that controller serves ${what}`, CATCHES_UP));
    }
    for (const service of services) {
      const options = service.body.spec.type === 'LoadBalancer' ? HANGS_WITHOUT : undefined;
      edges.push(present(service, user, `that gives ${what} an address`, options));
    }
  });
  return edges;
}

function attachedTo(objects: ObjectIndex, reference: Reference): Edge[] {
  const gateway = reference.kind === 'Gateway' && targetOf(objects, reference);
  return gateway ? [present(gateway, reference.from, 'its traffic comes through that Gateway', HANGS_WITHOUT)] : [];
}

/** A route of the Gateway API is Degraded while its Service is missing. Any other only serves errors. */
export const backendBeforeRoute = alongReferences(['backend'], (service, { from }) =>
  present(service, from, 'it routes to that Service', from.group === GATEWAY_API ? HANGS_WITHOUT : undefined),
);

/** An Ingress is healthy only once its controller has given it an address. */
export const controllerBeforeIngress: Rule = (objects) => {
  const ingresses = objects.ofKind(NETWORKING, 'Ingress');
  // Often the controller is installed elsewhere, so each class is tried once, on any Ingress.
  const hasController = (name: string): boolean => throughController(objects, name, ingresses[0], 'it').length > 0;
  const served = new Set([...new Set(ingresses.map(classNameOf))].filter(hasController));
  return (served.size > 0 ? ingresses : []).flatMap((ingress) => {
    const [named] = references(objects, ingress, 'route-class');
    return throughController(objects, named?.name ?? '', ingress, 'it', named?.optional === false);
  });
};

/** The authority fetches an HTTP-01 challenge through the ingress controller. */
export const controllerBeforeChallenge: Rule = (objects) =>
  objects.ofKind(CERT_MANAGER, 'Certificate').flatMap((certificate) => {
    const issuer = targetBy(objects, certificate, 'issuer');
    return http01Solvers(issuer, certificate).flatMap((http01): Edge[] => {
      const named = (relation: Relation): Reference[] =>
        references(objects, issuer!, relation)
          .filter(({ holder }) => holder === http01)
          .map((each) => ({ ...each, from: certificate, namespace: each.namespace || certificate.namespace }));
      if (!http01.ingress) return named('solver-gateway').flatMap((reference) => attachedTo(objects, reference));
      const [edited] = named('solver-ingress').map((reference) => targetOf(objects, reference));
      if (edited) return [present(edited, certificate, 'its challenge is added to that Ingress', HANGS_WITHOUT)];
      // An Ingress to edit that is not in the input is taken to be of the default class.
      const className = solverClassOf(objects, issuer!, http01) ?? '';
      return throughController(objects, className, certificate, 'its HTTP-01 challenge');
    });
  });

/** The controller itself is found as an operator. */
export const classBeforeGateway: Rule = (objects) => {
  if (!objects.kinds.some(([{ group }]) => group === GATEWAY_API)) return [];
  const controllers = holders(whoCan(objects, ['update', 'patch'], GATEWAY_API, 'gateways/status'), 'service');
  const services = servicesOf(objects, controllers);
  const afterServices = (user: Resource, reason: string, preference: Preference): Edge[] =>
    services.map((service) => present(service, user, reason, { preference }));
  // Traefik accepts no class while the Service whose address it publishes is missing.
  const classes = objects
    .ofKind(GATEWAY_API, 'GatewayClass')
    .flatMap((each) => afterServices(each, 'its controller publishes that Service', Preference.WEAK));
  const gateways = objects.ofKind(GATEWAY_API, 'Gateway').flatMap((gateway): Edge[] => {
    const gatewayClass = targetBy(objects, gateway, 'route-class');
    const ofClass = gatewayClass ? [present(gatewayClass, gateway, 'it is of that class', HANGS_WITHOUT)] : [];
    return [...ofClass, ...afterServices(gateway, 'that gives it an address', Preference.SILENT)];
  });
  return [...classes, ...gateways];
};

export const gatewayBeforeRoute: Rule = (objects) =>
  allReferences(objects, 'gateway').flatMap((reference) => attachedTo(objects, reference));
