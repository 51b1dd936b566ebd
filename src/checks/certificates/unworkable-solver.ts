import { about, Finding, warningAt } from '../../findings/finding';
import { list } from '../../manifest/json';
import { annotationOf, labelOf, Resource } from '../../manifest/resource';
import { defaultClasses } from '../../model/candidates';
import { solverClassOf, solversFor, solversOf } from '../../model/certificates';
import { CERT_MANAGER } from '../../model/ecosystems/cert-manager';
import { ObjectIndex } from '../../model/object-index';
import { references } from '../../model/references';
import { issuers } from '../../model/references/certificates';
import { classNameOf, NETWORKING } from '../../model/references/routes';
import { madeAt, targetBy } from '../../model/resolve';
import { controllersFor, isUnserved } from '../../model/routes/ingress-controllers';
import { Check } from '../check';
import { controllerArgsIn, GATEWAY_API_OFF, mayServeGateways } from './solvers';

/** With one of these, the Ingress decides how its challenge is served. */
const OVERRIDES = ['edit-in-place', 'ingress-class', 'ingress-ingressclassname'];

function describe(className: string): string {
  return className === '' ? 'no class' : `the class ${className}`;
}

function unservedClasses(objects: ObjectIndex, issuer: Resource): Finding[] {
  const classes = new Set(solversOf(issuer).flatMap((solver) => solverClassOf(objects, issuer, solver.http01) ?? []));
  return [...classes]
    .filter((className) => isUnserved(objects, className))
    .map((className) => {
      const known = objects.ofKind(NETWORKING, 'IngressClass').map(({ name }) => name);
      const finding = warningAt(
        issuer,
        'solver-class-unserved',
        `${labelOf(issuer)} answers HTTP-01 through an Ingress with ${describe(className)}, which nothing here serves`,
        `give the issuer a controller, or one of the classes ${known.join(', ')}; waive this if the cluster serves it`,
      );
      return about(finding, className);
    });
}

function lacksGatewayApi(objects: ObjectIndex): boolean {
  const controllers = controllerArgsIn(objects);
  return controllers.length > 0 && !controllers.some(mayServeGateways);
}

/** Classes are told apart only where both are named or known, and no workload serves both, as it does an alias. */
function areServedApart(objects: ObjectIndex, classes: [string, string]): boolean {
  const [one, other] = classes.map((name) => name || (defaultClasses(objects)[0]?.name ?? ''));
  if (one === other || one === '' || other === '') return false;
  const behind = (name: string): unknown[] => controllersFor(objects, name).flatMap(({ workloads }) => workloads);
  return !behind(one).some((workload) => behind(other).includes(workload));
}

function differingClass(objects: ObjectIndex, ingress: Resource): Finding[] {
  for (const secret of references(objects, ingress, 'tls-secret')) {
    const tls = secret.holder;
    const owner = madeAt(objects, secret).find(({ maker }) => maker.kind === 'Certificate')?.maker ?? ingress;
    const issuer = targetBy(objects, owner, 'issuer');
    if (!issuer || OVERRIDES.some((key) => annotationOf(owner.body, `acme.${CERT_MANAGER}/http01-${key}`))) continue;
    const names = list(owner === ingress ? tls?.hosts : owner.body.spec?.dnsNames);
    for (const host of list(tls?.hosts).filter((each) => typeof each === 'string' && names.includes(each))) {
      const own = classNameOf(ingress);
      // With a selector by label, which one is picked is not known.
      const [solver] = solversFor(issuer, host);
      const solved = solver?.selector?.matchLabels ? undefined : solverClassOf(objects, issuer, solver?.http01);
      if (solved === undefined || isUnserved(objects, solved) || !areServedApart(objects, [own, solved])) continue;
      const cause =
        `${labelOf(ingress)} has ${describe(own)}, but ${labelOf(issuer)} answers the challenge for ${host} ` +
        `through ${describe(solved)}, where the host may not lead`;
      const fix = 'give the issuer a solver of the same class for this host, or a DNS-01 solver';
      return [about(warningAt(ingress, 'solver-class-differs', cause, fix), host, own, solved)];
    }
  }
  return [];
}

/** An HTTP-01 challenge that never reaches its solver leaves the certificate pending for ever. */
export const unworkableSolver: Check = ({ objects }) => {
  const solving = issuers(objects).filter((issuer) => solversOf(issuer).some(({ http01 }) => http01));
  if (solving.length === 0) return [];

  const own = solving.filter(({ external }) => !external);
  const throughGateway = own.filter((issuer) => solversOf(issuer).some(({ http01 }) => http01?.gatewayHTTPRoute));
  const { id, cause, fix } = GATEWAY_API_OFF;
  const ingresses = objects.ofKind(NETWORKING, 'Ingress').filter(({ external }) => !external);
  return [
    ...own.flatMap((issuer) => unservedClasses(objects, issuer)),
    ...(throughGateway.length > 0 && lacksGatewayApi(objects) ? throughGateway : []).map((issuer) =>
      warningAt(issuer, id, cause, fix),
    ),
    ...ingresses.flatMap((ingress) => differingClass(objects, ingress)),
  ];
};
