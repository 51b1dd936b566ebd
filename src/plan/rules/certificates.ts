import { slowBecause } from '../../model/ends';
import { customResourcesBehind } from '../../model/guesses/probable-makers';
import { certificateBehind, makersOf } from '../../model/made-objects';
import { allReferences } from '../../model/references';
import { targetOf } from '../../model/resolve';
import { isDormant } from '../../model/workloads';
import { edge, HANGS_WITHOUT, present, ready, Rule } from '../edge';
import { alongReferences, LIKELY, SILENT } from './connect';

/** An issuer that is still registering cannot sign. */
export const issuerBeforeCertificate = alongReferences(['issuer'], (issuer, { from }) =>
  from.kind === 'Certificate'
    ? ready(issuer, from, 'that signs it', HANGS_WITHOUT)
    : ready(issuer, from, 'that signs its certificate'),
);

/** An issuer without its Secret is not Ready, which Argo CD takes for a failure rather than waiting. */
export const secretBeforeIssuer: Rule = (objects) =>
  allReferences(objects, 'issuer-secret', 'challenge-secret').flatMap((reference) => {
    const { from: issuer, namespace, name } = reference;
    const isNeededAtOnce = reference.relation === 'issuer-secret';
    const certificate = certificateBehind(objects, namespace, name);
    if (certificate) {
      const hazard = { id: 'needs-later-object', outcome: 'stuck', inSameWave: true } as const;
      return ready(certificate, issuer, `that makes its Secret ${name}`, { hazard });
    }
    const secret = targetOf(objects, reference);
    if (secret) return present(secret, issuer, 'it reads that Secret', isNeededAtOnce ? HANGS_WITHOUT : undefined);
    const isNeeded = isNeededAtOnce && makersOf(objects, 'Secret', namespace, name).length > 0;
    return customResourcesBehind(objects, namespace, name).map((maker) =>
      ready(maker, issuer, `that probably makes its Secret ${name}`, isNeeded ? LIKELY : SILENT),
    );
  });

/**
 * A pod that mounts a slow certificate joins it in the last wave, instead of making everything else wait for the
 * authority.
 */
export const certificateBeforePod: Rule = (objects) =>
  allReferences(objects, 'settings').flatMap(({ from, kind, namespace, name, optional }) => {
    const certificate = kind === 'Secret' && certificateBehind(objects, namespace, name);
    if (!certificate) return [];
    const options = optional ? SILENT : isDormant(objects, from) ? undefined : HANGS_WITHOUT;
    const strength = slowBecause(objects, certificate) ? 'present' : 'ready';
    return edge(certificate, from, strength, `that makes Secret ${name}, which its pods read`, options);
  });

/** CRDs have their CA injected too, but come first all the same: it is their resources that wait. */
export const certificateBeforeInjection: Rule = (objects) =>
  allReferences(objects, 'ca').flatMap((reference) => {
    const { from, kind, namespace, name } = reference;
    const certificate = kind === 'Secret' ? certificateBehind(objects, namespace, name) : targetOf(objects, reference);
    return certificate ? ready(certificate, from, 'its CA is injected from that', HANGS_WITHOUT) : [];
  });
