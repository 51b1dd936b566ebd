import { warningAt } from '../../findings/finding';
import { labelOf } from '../../manifest/resource';
import { isOfFluxUser } from '../../model/argo-cd-use';
import { defaultClasses } from '../../model/candidates';
import { Check } from '../check';

/** Kubernetes gives a new Ingress the newest default, so a route that was meant to be private may become public. */
export const severalDefaultClasses: Check = ({ objects }) => {
  const defaults = defaultClasses(objects);
  const first = defaults.find(({ external }) => external) ?? defaults[0];
  return defaults
    .filter((each) => each.name !== first.name && !each.external)
    .map((each) =>
      warningAt(
        each,
        'several-default-classes',
        `${labelOf(each)} is a default class, and so is ${labelOf(first)}, ` +
          'so an Ingress with no class gets whichever was created last',
        'keep ingressclass.kubernetes.io/is-default-class on one of them' +
          (isOfFluxUser(objects, each) ? '' : '; on a Traefik construct, set defaultClass: false'),
      ),
    );
};
