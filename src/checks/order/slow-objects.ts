import { errorAt, Finding, warningAt } from '../../manifest/finding';
import { list } from '../../manifest/json';
import { ObjectIndex } from '../../manifest/object-index';
import { labelOf, Resource } from '../../manifest/resource';
import { bindsAtOnce } from '../../model/claims';
import { slowBecause } from '../../model/ends';
import { classNameOf, controllersFor, isTraefik } from '../../model/ingress-controllers';
import { argumentsOf, Workload } from '../../model/workloads';
import { Install } from '../check';
import { Timeline } from './timeline';

function publishesNoStatus(objects: ObjectIndex, workload: Workload): boolean {
  if (!isTraefik(workload)) return false;
  const flags = argumentsOf(workload).filter((argument) => /\.ingressendpoint\./i.test(argument));
  const published = /\.publishedservice=([^/]+)\/(.+)/i.exec(flags.join('\n'));
  const service = published && objects.find('', 'Service', published[1], published[2])?.body.spec;
  return (
    flags.length === 0 ||
    Boolean(service && (service.type ?? 'ClusterIP') === 'ClusterIP' && list(service.externalIPs).length === 0)
  );
}

function silentControllerOf(objects: ObjectIndex, ingress: Resource): Resource | undefined {
  const controllers = controllersFor(objects, classNameOf(ingress)).flatMap(({ workloads }) => workloads);
  return controllers.every((workload) => publishesNoStatus(objects, workload)) ? controllers[0]?.resource : undefined;
}

/** Whether a load balancer, a controller or an authority will ever answer cannot be told from manifests, so mostly this warns. */
export function slowObjects({ objects }: Install, timeline: Timeline): Finding[] {
  const findings: Finding[] = [];
  for (const resource of objects.own) {
    const needs = slowBecause(objects, resource);
    const heldUp = needs && timeline.heldUpBy(resource);
    if (!heldUp || (resource.kind === 'PersistentVolumeClaim' && bindsAtOnce(objects, resource))) continue;
    const holdsUp =
      timeline.stepOf(heldUp) === timeline.stepOf(resource)
        ? `the sync, because of the hook ${labelOf(heldUp)},`
        : timeline.describe(heldUp);
    const silent = resource.kind === 'Ingress' ? silentControllerOf(objects, resource) : undefined;
    findings.push(
      silent
        ? errorAt(
            resource,
            'ingress-without-status',
            `${holdsUp} waits for ${timeline.describe(resource)}, but ${labelOf(silent)} gives Ingresses no address`,
            'give Traefik an address to publish, or put the Ingress in the last wave with no hook after it',
          )
        : warningAt(
            resource,
            'slow-object-gates',
            `${timeline.describe(resource)} is not healthy until it has ${needs}, and ${holdsUp} waits for that with no time limit`,
            'waive this if the cluster is sure to provide it, or let nothing come after it',
          ),
    );
  }
  return findings;
}
