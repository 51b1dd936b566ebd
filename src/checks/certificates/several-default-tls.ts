import { errorAt, formatOrigin, warningAt } from '../../findings/finding';
import { text } from '../../manifest/json';
import { Check } from '../check';

/** Every Traefik reads the TLSStore and the TLSOption named `default` of any namespace, and of two it uses neither. */
export const severalDefaultTls: Check = ({ objects }) =>
  ['TLSStore', 'TLSOption'].flatMap((kind) => {
    const defaults = objects.ofKind('traefik.io', kind).filter(({ name }) => name === 'default');
    const blamed = defaults.findLast(({ external }) => !external);
    const other = defaults.find(({ namespace }) => namespace !== blamed?.namespace);
    if (!blamed || !other) return [];
    // Without it Traefik asks for no client certificate.
    const guards = defaults.some(({ body }) => text(body.spec?.clientAuth?.clientAuthType).startsWith('Require'));
    return (guards ? errorAt : warningAt)(
      blamed,
      'several-default-tls',
      `there is a ${kind} named default in ${blamed.namespace} and in ${other.namespace} ` +
        `(${formatOrigin(other.origin)}), so Traefik ignores both`,
      'keep one, which every Traefik of the cluster then uses',
    );
  });
