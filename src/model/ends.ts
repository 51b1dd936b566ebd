import { protectedKindOf } from '../deployers/apply/retention';
import { suspensionOf } from '../deployers/argo-cd/health';
import { Resource } from '../manifest/resource';
import { isAcmeCertificate } from './certificates';
import { claimConsumers } from './claims';
import { GATEWAY_API } from './ecosystems/gateways';
import { ObjectIndex } from './object-index';
import { scaleTargetOf } from './references/others';
import { TRAEFIK_GROUP, OLD_TRAEFIK_GROUP } from './routes/traefik-references';

/** GatewayClass is no foundation: it is healthy only once its controller has accepted it. */
const FOUNDATIONS = new Map([
  ['Namespace', ''],
  ['CustomResourceDefinition', 'apiextensions.k8s.io'],
  ['PriorityClass', 'scheduling.k8s.io'],
  ['RuntimeClass', 'node.k8s.io'],
  ['StorageClass', 'storage.k8s.io'],
  ['IngressClass', 'networking.k8s.io'],
]);

const ROUTES = new Map<string, readonly string[]>([
  ['networking.k8s.io', ['Ingress']],
  [GATEWAY_API, ['Gateway', 'HTTPRoute', 'GRPCRoute', 'TLSRoute', 'TCPRoute', 'UDPRoute', 'BackendTLSPolicy']],
  ['projectcontour.io', ['HTTPProxy']],
  ['route.openshift.io', ['Route']],
  ...[TRAEFIK_GROUP, OLD_TRAEFIK_GROUP].map(
    (group) => [group, ['IngressRoute', 'IngressRouteTCP', 'IngressRouteUDP']] as const,
  ),
]);

/** Whether an object belongs in the first wave: it needs nothing, is healthy at once, and much else needs it. */
export function isFoundation({ group, kind }: Pick<Resource, 'group' | 'kind'>): boolean {
  return FOUNDATIONS.get(kind) === group;
}

/** Argo CD deletes a hook before each sync, and with one of these would go the data or objects that it holds. */
export function mustOutliveSync(resource: Pick<Resource, 'group' | 'kind'>): boolean {
  return isFoundation(resource) || protectedKindOf(resource) !== undefined;
}

export function isSuspended({ body }: Resource): boolean {
  return suspensionOf(body) !== undefined;
}

const SCHEDULED = new Set(['CronJob', 'AdvancedCronJob', 'CronWorkflow', 'ScaledJob']);

/** Nothing can need one as it is installed, and one failed run leaves it Degraded until the next. */
export function runsOnSchedule({ kind }: Resource): boolean {
  return SCHEDULED.has(kind);
}

/** What `slowBecause` says of each own object, by its position. */
export function slowReasons(objects: ObjectIndex): readonly (string | undefined)[] {
  return objects.own.map((resource) => slowBecause(objects, resource));
}

/** What an object needs from outside the install before it is healthy, if that may take long or never come. */
export function slowBecause(objects: ObjectIndex, resource: Resource): string | undefined {
  const { group, kind, body } = resource;
  if (group === '') {
    if (kind === 'Service') return body.spec?.type === 'LoadBalancer' ? 'a load balancer' : undefined;
    return kind === 'PersistentVolumeClaim' && !objects.view(claimConsumers).has(resource)
      ? 'a pod that mounts it'
      : undefined;
  }
  if (ROUTES.get(group)?.includes(kind)) return 'an address from its controller';
  if (scaleTargetOf(resource)) return 'metrics';
  if (isSuspended(resource)) return 'a person to resume it';
  if (runsOnSchedule(resource)) return 'a run that succeeds';
  const isManaged = kind === 'ManagedCertificate' && group === 'networking.gke.io';
  return isManaged || isAcmeCertificate(objects, resource) ? 'a certificate authority' : undefined;
}
