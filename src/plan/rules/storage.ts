import { Edge, HANGS_WITHOUT, Preference, present, Rule } from '../edge';
import { bindsAtOnce, claimConsumers, claimSpecs, storageClassesFor } from '../../model/claims';

/** On most clusters a claim is Pending until a pod wants it, so in an earlier wave it would wait for ever. */
export const claimWithFirstPod: Rule = (objects) =>
  [...objects.view(claimConsumers)].flatMap(([claim, consumers]) => {
    const options = bindsAtOnce(objects, claim)
      ? { preference: Preference.SILENT }
      : { preference: Preference.STRONG, hazard: { id: 'claim-before-pod', outcome: 'stuck' } as const };
    return consumers.map((consumer) =>
      present(consumer, claim, 'a claim may not bind until a pod mounts it', {
        ...options,
        earliestOnly: true,
        waveOnly: true,
      }),
    );
  });

/** A claim binds only once its volume or its class exists. */
export const storageBeforeClaim: Rule = (objects) => {
  return objects.view(claimSpecs).flatMap(({ owner, spec }): Edge[] => {
    const volume = objects.find('', 'PersistentVolume', '', spec?.volumeName);
    if (volume) return [present(volume, owner, 'it claims that volume', HANGS_WITHOUT)];
    return storageClassesFor(objects, spec?.storageClassName).map((storageClass) =>
      present(
        storageClass,
        owner,
        'its volume comes from that class',
        spec?.storageClassName ? HANGS_WITHOUT : undefined,
      ),
    );
  });
};
