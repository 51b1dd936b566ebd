import { formatOrigin, warningAt } from '../../findings/finding';
import { labelOf } from '../../manifest/resource';
import { allProvisions } from '../../model/provides';
import { Check } from '../check';
import { Owners } from '../owners';

/** Two Certificates on one Secret overwrite each other and order again and again. A second Ingress gets none. */
export const sharedSecret: Check = ({ objects }) => {
  const owners = new Owners();
  return objects.view(allProvisions).objects.flatMap(({ maker, name, isCertificate }) => {
    // Listeners of one Gateway may share a Secret.
    const clash = isCertificate && maker.kind !== 'Gateway' && owners.claim(`${maker.namespace}/${name}`, maker);
    if (!clash) return [];
    const { blamed, other } = clash;
    const also = other === blamed ? 'twice' : `and so does ${labelOf(other)} (${formatOrigin(other.origin)})`;
    const cause = `${labelOf(blamed)} has cert-manager write the Secret ${name}, ${also}`;
    const fix = 'give each its own secretName, or keep one Certificate for all the hosts and no issuer annotation';
    return warningAt(blamed, 'shared-certificate-secret', cause, fix);
  });
};
