import { Resource } from '../../manifest/resource';
import { bindsAtOnce, claimConsumers, defaultStorageClasses, needsClass, takesDefaultClass } from '../../model/claims';
import { references } from '../../model/references';
import { Relation } from '../../model/references/reference';
import { targetOf } from '../../model/resolve';
import { claimSpecs } from '../../model/workloads';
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
  objects.view(claimSpecs).flatMap(({ owner, spec }): Edge[] => {
    const named = (relation: Relation): Resource[] =>
      references(objects, owner, relation).flatMap((each) => (each.holder === spec && targetOf(objects, each)) || []);
    const [volume] = named('volume');
    if (volume) return [present(volume, owner, 'it claims that volume', HANGS_WITHOUT)];
    if (!needsClass(spec)) return [];
    const isDefault = takesDefaultClass(spec);
    return (isDefault ? objects.view(defaultStorageClasses) : named('storage-class')).map((storageClass) =>
      present(storageClass, owner, 'its volume comes from that class', isDefault ? undefined : HANGS_WITHOUT),
    );
  });
