import { text } from '../../manifest/json';
import { labelsOf, Resource } from '../../manifest/resource';
import { defaultClasses } from '../candidates';
import { TRAEFIK_CONTROLLER, TRAEFIK_INGRESS_FLAG } from '../ecosystems/traefik';
import { keyedView, ObjectIndex } from '../object-index';
import { holders, whoCan } from '../rbac';
import { NETWORKING } from '../references/routes';
import { resolve, targetBy } from '../resolve';
import { argumentsOf, selects, Workload, workloads } from '../workloads';

/** What the input has of the controller behind one class name. */
export interface IngressController {
  readonly ingressClass?: Resource;
  readonly workloads: readonly Workload[];
  readonly services: readonly Resource[];
}

export function isTraefik(workload: Workload): boolean {
  return argumentsOf(workload).some((argument) => TRAEFIK_INGRESS_FLAG.test(argument));
}

/** The class that an Ingress names, or else the default one. */
export function classOf(objects: ObjectIndex, ingress: Resource): Resource | undefined {
  if (objects.ofKind(NETWORKING, 'IngressClass').length === 0) return undefined;
  return targetBy(objects, ingress, 'route-class') ?? targetBy(objects, ingress, 'default-class');
}

export function servicesOf(objects: ObjectIndex, backends: readonly Workload[]): Resource[] {
  return backends.length === 0
    ? []
    : objects.ofKind('', 'Service').filter((service) => backends.some((workload) => selects(service, workload)));
}

function candidates(objects: ObjectIndex): Workload[] {
  const statusWriters = holders(whoCan(objects, ['update', 'patch'], NETWORKING, 'ingresses/status'), 'service');
  const traefiks = objects.view(workloads).filter((workload) => workload.life === 'service' && isTraefik(workload));
  return [...new Set([...statusWriters, ...traefiks])];
}

/** Nothing in Kubernetes ties a class to a workload, so this takes the best evidence that any candidate offers. */
function workloadsBehind(objects: ObjectIndex, name: string, ingressClass: Resource | undefined): Workload[] {
  const controller = text(ingressClass?.body.spec?.controller);
  const sameLabel = (workload: Workload, key: string): boolean =>
    labelsOf(workload.resource.body)[key] === labelsOf(ingressClass!.body)[key];
  const evidence: ((workload: Workload) => boolean)[] = [
    (workload) =>
      argumentsOf(workload).some((argument) => /ingress[-.]?class(-name)?=(.*)/i.exec(argument)?.[2] === name),
  ];
  if (ingressClass) {
    const byTraefik = controller === TRAEFIK_CONTROLLER;
    evidence.push(
      (workload) =>
        'app.kubernetes.io/name' in labelsOf(ingressClass.body) &&
        sameLabel(workload, 'app.kubernetes.io/name') &&
        sameLabel(workload, 'app.kubernetes.io/instance'),
      (workload) =>
        byTraefik ? isTraefik(workload) : argumentsOf(workload).some((argument) => argument.endsWith(`=${controller}`)),
      (workload) =>
        !isTraefik(workload) && !argumentsOf(workload).some((argument) => /(ingress|controller)-class=/.test(argument)),
    );
  }
  return evidence.map((fits) => objects.view(candidates).filter(fits)).find((found) => found.length > 0) ?? [];
}

/** The controllers for a class name. The empty name stands for the cluster's default. */
export const controllersFor = keyedView((objects, className: string): readonly IngressController[] => {
  const classes = className ? [objects.find(NETWORKING, 'IngressClass', '', className)] : defaultClasses(objects);
  return classes.map((ingressClass) => {
    const behind = workloadsBehind(objects, ingressClass?.name ?? className, ingressClass);
    return { ingressClass, workloads: behind, services: servicesOf(objects, behind) };
  });
});

/** The classes that platforms bring themselves, and placeholders that some tool fills in. */
const NOT_OURS_TO_JUDGE = /^(gce|gce-internal|openshift-default|webapprouting\..*)$|[^\w.-]/;

export function isServed(objects: ObjectIndex, className: string): boolean {
  return controllersFor(objects, className).some(({ workloads }) => workloads.length > 0);
}

/**
 * Whether an Ingress of this class is sure to have no controller. An input with no IngressClass leaves that to the
 * cluster. The empty name stands for the default.
 */
export const isUnserved = keyedView((objects, name: string): boolean => {
  if (objects.ofKind(NETWORKING, 'IngressClass').length === 0 || NOT_OURS_TO_JUDGE.test(name)) return false;
  const relation = name ? 'route-class' : 'default-class';
  const { status } = resolve(objects, { group: NETWORKING, kind: 'IngressClass', namespace: '', name, relation });
  return status === 'missing' && !isServed(objects, name);
});
