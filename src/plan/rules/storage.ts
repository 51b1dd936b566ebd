import { bindsAtOnce, claimConsumers } from '../../model/claims';
import { allReferences } from '../../model/references';
import { targetsOf } from '../../model/resolve';
import { Edge, HANGS_WITHOUT, Preference, present, Rule } from '../edge';
import { SILENT } from './connect';

/** On most clusters a claim is Pending until a pod wants it, so in an earlier wave it would wait for ever. */
export const claimWithFirstPod: Rule = (objects) =>
  [...objects.view(claimConsumers)].flatMap(([claim, consumers]) => {
    const hazard = { id: 'claim-before-pod', outcome: 'stuck' } as const;
    const need = bindsAtOnce(objects, claim) ? SILENT : { preference: Preference.STRONG, hazard };
    const options = { ...need, earliestOnly: true, waveOnly: true };
    return consumers.map((consumer) => present(consumer, claim, 'a claim may not bind until a pod mounts it', options));
  });

/** A claim binds only once its volume or its class exists. */
export const storageBeforeClaim: Rule = (objects) =>
  allReferences(objects, 'volume', 'storage-class', 'default-class').flatMap((reference): Edge[] => {
    const { from, kind, relation, optional } = reference;
    if (optional || kind === 'IngressClass') return [];
    const reason = relation === 'volume' ? 'it claims that volume' : 'its volume comes from that class';
    return targetsOf(objects, reference).map((needed) =>
      present(needed, from, reason, relation === 'default-class' ? undefined : HANGS_WITHOUT),
    );
  });
