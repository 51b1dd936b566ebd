import { slowBecause } from '../../model/ends';
import { customResourcesBehind } from '../../model/guesses/probable-makers';
import { certificateBehind, makersOf } from '../../model/made-objects';
import { ObjectIndex } from '../../model/object-index';
import { allReferences } from '../../model/references';
import { Reference } from '../../model/references/reference';
import { resolve, targetOf } from '../../model/resolve';
import { isDormant } from '../../model/workloads';
import { CATCHES_UP, edge, HANGS_WITHOUT, MAY_HANG, Preference, present, ready, Rule } from '../edge';
import { alongReferences, GUESS, SILENT } from './connect';

const FILLS_IN = { preference: Preference.STRONG };

/** A Secret that a manifest declares is there without its Certificate, which only fills it in later. */
function unlessDeclared<T>(objects: ObjectIndex, secret: Reference, options: T): T | typeof FILLS_IN {
  return resolve(objects, secret).status === 'found' ? FILLS_IN : options;
}

/** An issuer that is still registering cannot sign. */
export const issuerBeforeCertificate = alongReferences(['issuer'], (issuer, { from }) =>
  from.kind === 'Certificate'
    ? ready(issuer, from, 'that signs it', CATCHES_UP)
    : ready(issuer, from, 'that signs its certificate', { catchesUp: true }),
);

/** An issuer without its Secret is not Ready, which Argo CD takes for a failure rather than waiting. */
export const secretBeforeIssuer: Rule = (objects) =>
  allReferences(objects, 'issuer-secret', 'challenge-secret').flatMap((reference) => {
    const { from: issuer, namespace, name } = reference;
    const isNeededAtOnce = reference.relation === 'issuer-secret';
    const certificate = certificateBehind(objects, namespace, name);
    const secret = targetOf(objects, reference);
    const hazard = { id: 'needs-later-object', outcome: 'stuck', inSameWave: true } as const;
    const options = { hazard, catchesUp: true };
    const known = [
      ...(secret ? [present(secret, issuer, 'it reads that Secret', isNeededAtOnce ? HANGS_WITHOUT : undefined)] : []),
      ...(certificate
        ? [ready(certificate, issuer, `that makes its Secret ${name}`, unlessDeclared(objects, reference, options))]
        : []),
    ];
    if (known.length > 0) return known;
    const makers = makersOf(objects, 'Secret', namespace, name);
    const ofMaker = { ...SILENT, hazard: isNeededAtOnce ? MAY_HANG : undefined };
    if (makers.length > 0) return makers.map((maker) => ready(maker, issuer, `that makes its Secret ${name}`, ofMaker));
    return customResourcesBehind(objects, namespace, name).map((maker) =>
      present(maker, issuer, `that probably makes its Secret ${name}`, GUESS),
    );
  });

/**
 * A pod that mounts a slow certificate joins it in the last wave, instead of making everything else wait for the
 * authority.
 */
export const certificateBeforePod: Rule = (objects) =>
  allReferences(objects, 'settings').flatMap((reference) => {
    const { from, kind, namespace, name, optional } = reference;
    const certificate = kind === 'Secret' && certificateBehind(objects, namespace, name);
    if (!certificate) return [];
    const options = optional
      ? SILENT
      : unlessDeclared(objects, reference, isDormant(objects, from) ? undefined : HANGS_WITHOUT);
    const strength = slowBecause(objects, certificate) ? 'present' : 'ready';
    return edge(certificate, from, strength, `that makes Secret ${name}, which its pods read`, options);
  });

/** CRDs have their CA injected too, but come first all the same: it is their resources that wait. */
export const certificateBeforeInjection: Rule = (objects) =>
  allReferences(objects, 'ca').flatMap((reference) => {
    const { from, kind, namespace, name } = reference;
    const certificate = kind === 'Secret' ? certificateBehind(objects, namespace, name) : targetOf(objects, reference);
    const options = kind === 'Secret' ? unlessDeclared(objects, reference, HANGS_WITHOUT) : HANGS_WITHOUT;
    return certificate ? ready(certificate, from, 'its CA is injected from that', options) : [];
  });
