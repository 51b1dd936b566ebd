import { about, warningAt } from '../../findings/finding';
import { memoize } from '../../manifest/json';
import { labelOf } from '../../manifest/resource';
import { closestName } from '../../manifest/spelling';
import { ObjectIndex } from '../../model/object-index';
import { allReferences } from '../../model/references';
import { NETWORKING } from '../../model/references/routes';
import { isMet, resolve } from '../../model/resolve';
import { show } from '../../schema/field-report';
import { Check } from '../check';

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

/** What gives the class that a name is a slip for, if there is one. */
export function meantClass(objects: ObjectIndex): (name: string) => string | undefined {
  const known = [...objects.ofKind(NETWORKING, 'IngressClass').map(({ name }) => name), ...WELL_KNOWN];
  const exact = new Set(known);
  return memoize((name) => (exact.has(name) ? undefined : closestName(name, known)));
}

/** The API server accepts any class, and no controller then serves the Ingress. */
export const misspeltClass: Check = ({ objects }) => {
  const meant = objects.view(meantClass);
  return allReferences(objects, 'route-class', 'solver-class')
    .filter(({ from, kind, name }) => kind === 'IngressClass' && !from.external && meant(name))
    .filter((reference) => !isMet(resolve(objects, reference)))
    .map(({ from, name }) => {
      const cause = `${labelOf(from)} names the Ingress class ${show(name)}, which the input does not define`;
      return about(warningAt(from, 'misspelt-ingress-class', cause, `did you mean ${meant(name)}?`), name);
    });
};
