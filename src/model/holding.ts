import { ARGO_CD } from '../deployers/argo-cd';
import { Deployer } from '../deployers/deployer';
import { list } from '../manifest/json';
import { isKind, Resource } from '../manifest/resource';
import { isApplicationAwaited } from './application-health';
import { isFoundation, isSuspended, runsOnSchedule, slowBecause } from './ends';
import { ObjectIndex } from './object-index';
import { allReferences } from './references';
import { scaleTargetOf } from './references/others';
import { classNameOf, NETWORKING } from './references/routes';
import { targetBy, targetOf } from './resolve';
import { controllersFor, isTraefik } from './routes/ingress-controllers';
import { argumentsOf, isDormant, Workload } from './workloads';

/** Whether a deployer waits for the object to turn healthy. Anything else is done as soon as it exists. */
export function isWaitedFor(objects: ObjectIndex, resource: Resource, deployer: Deployer): boolean {
  const { group, kind, body } = resource;
  if (kind === 'Application' && group === 'argoproj.io' && deployer === ARGO_CD)
    return isApplicationAwaited(objects, body);
  return deployer.waitsFor(resource);
}

/** Whether that can take long under Argo CD, whose waves the planner writes. */
export function canHoldWave(objects: ObjectIndex, resource: Resource): boolean {
  return isWaitedFor(objects, resource, ARGO_CD) && !isFoundation(resource);
}

function publishesNoStatus(objects: ObjectIndex, workload: Workload): boolean {
  if (!isTraefik(workload)) return false;
  const flags = argumentsOf(workload).filter((argument) => /\.ingressendpoint\./i.test(argument));
  const service = targetBy(objects, workload.resource, 'address-service')?.body.spec;
  return (
    flags.length === 0 ||
    Boolean(service && (service.type ?? 'ClusterIP') === 'ClusterIP' && list(service.externalIPs).length === 0)
  );
}

/** The controller of an Ingress, if it is sure never to give it an address. */
export function silentControllerOf(objects: ObjectIndex, resource: Resource): Resource | undefined {
  if (!isKind(resource, NETWORKING, 'Ingress')) return undefined;
  const controllers = controllersFor(objects, classNameOf(resource)).flatMap(({ workloads }) => workloads);
  return controllers.every((workload) => publishesNoStatus(objects, workload)) ? controllers[0]?.resource : undefined;
}

/** The claims of workloads that start no pod yet. Any other unmounted claim may be for an operator's pods. */
function claimsForLater(objects: ObjectIndex): Set<Resource | undefined> {
  const mounts = allReferences(objects, 'claim').filter(({ from }) => isDormant(objects, from));
  return new Set(mounts.map((reference) => targetOf(objects, reference)));
}

/** Whether a sync that waits for it would fail or hang even on a sound cluster. */
export function spoilsSync(objects: ObjectIndex, resource: Resource): boolean {
  if (!slowBecause(objects, resource)) return false;
  return (
    objects.view(claimsForLater).has(resource) ||
    isSuspended(resource) ||
    runsOnSchedule(resource) ||
    Boolean(scaleTargetOf(resource)) ||
    silentControllerOf(objects, resource) !== undefined
  );
}
