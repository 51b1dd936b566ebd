import { warningAt } from '../../manifest/finding';
import { list, text } from '../../manifest/json';
import { ObjectIndex } from '../../manifest/object-index';
import { labelOf, Resource } from '../../manifest/resource';
import { Check } from '../check';
import { show } from '../objects/field-report';
import { classNameOf, controllersFor, NETWORKING } from '../../model/ingress-controllers';
import { closestName } from '../../manifest/spelling';

const WELL_KNOWN = [
  'alb',
  'cilium',
  'contour',
  'gce',
  'gce-internal',
  'haproxy',
  'istio',
  'kong',
  'nginx',
  'openshift-default',
  'traefik',
];

/** Platforms bring these themselves. */
const BUILT_IN = /^(gce|gce-internal|openshift-default|webapprouting\..*)$/;

/** An input with no IngressClass at all leaves that to the cluster. */
function isUnserved(objects: ObjectIndex, name: string): boolean {
  const classes = objects.ofKind(NETWORKING, 'IngressClass');
  if (classes.length === 0 || !/^[\w.-]+$/.test(name) || BUILT_IN.test(name)) return false;
  if (objects.find(NETWORKING, 'IngressClass', '', name)) return false;
  return controllersFor(objects, name).every(({ workloads }) => workloads.length === 0);
}

function solverClassesOf({ body }: Resource): string[] {
  return list(body.spec?.acme?.solvers).map(
    (solver) => text(solver?.http01?.ingress?.ingressClassName) || text(solver?.http01?.ingress?.class),
  );
}

/** The API server accepts any class, and no controller then serves the Ingress. */
export const misspeltClass: Check = ({ objects }) => {
  const known = [...objects.ofKind(NETWORKING, 'IngressClass').map(({ name }) => name), ...WELL_KNOWN];
  const meanings = new Map<string, string | undefined>(['', ...known].map((name) => [name, undefined]));
  const inspect = (user: Resource, name: string): ReturnType<Check> => {
    if (!meanings.has(name)) meanings.set(name, closestName(name, known));
    const meant = meanings.get(name);
    if (user.external) return [];
    if (!meant) {
      if (user.kind !== 'Ingress' || !isUnserved(objects, name)) return [];
      const classes = objects.ofKind(NETWORKING, 'IngressClass').map((each) => each.name);
      const cause = `${labelOf(user)} has the class ${show(name)}, which no controller in the input serves`;
      const fix = `use ${classes.slice(0, 5).join(' or ')}, or waive this if the cluster has such a controller`;
      return [warningAt(user, 'ingress-class-unserved', cause, fix)];
    }
    return [
      warningAt(
        user,
        'misspelt-ingress-class',
        `${labelOf(user)} names the Ingress class ${show(name)}, which the input does not define`,
        `did you mean ${meant}?`,
      ),
    ];
  };
  const issuers = ['Issuer', 'ClusterIssuer'].flatMap((kind) => objects.ofKind('cert-manager.io', kind));
  return [
    ...objects.ofKind(NETWORKING, 'Ingress').flatMap((ingress) => inspect(ingress, classNameOf(ingress))),
    ...issuers.flatMap((issuer) => solverClassesOf(issuer).flatMap((name) => inspect(issuer, name))),
  ];
};
