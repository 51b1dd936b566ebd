import { errorAt, Finding } from '../../findings/finding';
import { list, record } from '../../manifest/json';
import { labelOf, Resource } from '../../manifest/resource';
import { isOfFluxUser } from '../../model/argo-cd-use';
import { keyedView } from '../../model/object-index';
import { servicesOf } from '../../model/routes/ingress-controllers';
import { isOnPublicEntryPoint, routesOf } from '../../model/routes/routes';
import { installsServing, TraefikInstall } from '../../model/routes/traefik-installs';
import { TRAEFIK_GROUP, traefikObjects } from '../../model/routes/traefik-references';
import { workloads } from '../../model/workloads';
import { Check } from '../check';

/** One with `ipStrategy` reads a header in place of the connection's address. */
function judgesConnection({ body: { spec } }: Resource): boolean {
  const options = spec?.ipAllowList ?? spec?.ipWhiteList;
  return options !== undefined && !options?.ipStrategy;
}

function passesThroughNodes({ body: { metadata, spec } }: Resource): boolean {
  const hasPodTargets = Object.entries(record(metadata?.annotations)).some(
    ([key, value]) => key.includes('aws-load-balancer-') && (value === 'ip' || value === 'nlb-ip'),
  );
  return spec.externalTrafficPolicy !== 'Local' && !hasPodTargets;
}

/** A Service by which clients come with a node's address, if they have no other way to this Traefik. */
const hidingService = keyedView((objects, install: TraefikInstall): Resource | undefined => {
  const pod = install.resource.body.spec.template.spec;
  const isOnNode = pod.hostNetwork || list(pod.containers).some((each) => list(each?.ports).some((p) => p?.hostPort));
  if (isOnNode || install.namesIn('entrypoints').some((name) => install.has(`entrypoints.${name}.proxyprotocol`)))
    return undefined;
  const pods = objects.view(workloads).filter(({ resource }) => resource === install.resource);
  const outer = servicesOf(objects, pods).filter(({ body }) => ['LoadBalancer', 'NodePort'].includes(body.spec.type));
  return outer.every(passesThroughNodes) ? outer[0] : undefined;
});

/** A node that passes a connection on puts its own address in the client's place. */
export const hiddenClients: Check = ({ objects }) => {
  if (!objects.ofKind(TRAEFIK_GROUP, 'Middleware').some(judgesConnection)) return [];
  const findings = new Map<Resource, Finding>();
  for (const route of objects.view(routesOf).filter(isOnPublicEntryPoint)) {
    const middlewares = route.middlewares.flatMap((id) => objects.view(traefikObjects).find('Middleware', id) ?? []);
    const allowList = middlewares.find(judgesConnection);
    const services = allowList
      ? installsServing(objects, route.resource).map((each) => hidingService(objects, each))
      : [];
    if (!allowList || allowList.external || services.length === 0 || !services.every(Boolean)) continue;
    const cause =
      `${labelOf(allowList)} is an allow-list, but behind ${labelOf(services[0]!)} Traefik sees the address of a node, ` +
      'which locks everyone out or lets everyone in';
    const inCode = isOfFluxUser(objects, allowList) ? '' : ', which is preserveClientAddress on a Traefik construct';
    const fix = `give that Service externalTrafficPolicy: Local${inCode}`;
    findings.set(allowList, errorAt(allowList, 'client-address-not-preserved', cause, fix));
  }
  return [...findings.values()];
};
