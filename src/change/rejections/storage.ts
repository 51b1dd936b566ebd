import { storageClassesOf } from '../../model/claims';
import { ObjectIndex } from '../../model/object-index';
import { parseQuantity } from '../../schema/quantity';
import { Update } from '../sides';
import { FieldChange, isUnder } from '../meaning/differences';
import { describeField } from '../wording';
import { changesUnder, rejectFields, Rejection, specChangesBeyond, UpdateRule } from './rejection';

const NEW_CLAIM = 'undo it, or make a claim of another name and copy the data';
const SIZE = 'resources.requests.storage';

function checkResize(field: FieldChange, { after }: Update, objects: ObjectIndex): Rejection[] {
  const size = (claim: unknown): number => parseQuantity(claim) ?? 0;
  const change = describeField(field);
  if (size(field.after) < size(field.before)) return [{ reason: `${change}, and a claim cannot shrink` }];
  const status = 'Forbidden';
  const className = after.body.spec?.storageClassName;
  if (className === '') return [{ reason: `${change}, and a claim with no storage class cannot grow`, status }];
  const [storageClass] = storageClassesOf(objects, after);
  if (storageClass?.body.allowVolumeExpansion === true) return [];
  const fix = 'see that the class has allowVolumeExpansion: true';
  if (!storageClass)
    return [{ reason: change, unless: 'the claim is bound and its storage class allows expansion', fix, status }];
  return [{ reason: `${change}, and StorageClass/${storageClass.name} does not allow expansion`, fix, status }];
}

export const claim: UpdateRule = (update, objects) => {
  const changed = specChangesBeyond(update, [SIZE, 'volumeAttributesClassName']);
  // The cluster fills these in, so one that is now written out may only say what is already so.
  const spelledOut = (field: FieldChange): boolean =>
    field.before === undefined && isUnder(field, 'spec.storageClassName', 'spec.volumeName');
  const rejections = [
    ...rejectFields(changed.filter((field) => !spelledOut(field))),
    ...changed.filter(spelledOut).map((field) => ({
      reason: describeField(field),
      unless: 'the cluster gave the claim that same value, or none',
    })),
    ...changesUnder(update, `spec.${SIZE}`).flatMap((field) => checkResize(field, update, objects)),
  ];
  return rejections.map((rejection) => ({ fix: NEW_CLAIM, ...rejection }));
};

const VOLUME_MUTABLE = [
  'capacity',
  'accessModes',
  'claimRef',
  'persistentVolumeReclaimPolicy',
  'storageClassName',
  'mountOptions',
];

export const volume: UpdateRule = (update) => {
  const isAllowed = ({ pattern, before, after }: FieldChange): boolean =>
    pattern === 'spec.volumeAttributesClassName'
      ? after !== undefined
      : before === undefined && ['spec.nodeAffinity', 'spec.csi.controllerExpandSecretRef'].includes(pattern);
  return rejectFields(specChangesBeyond(update, VOLUME_MUTABLE).filter((field) => !isAllowed(field)));
};

/** A driver may come or go, but not change. */
export const csiNode: UpdateRule = (update) =>
  rejectFields(changesUnder(update, 'spec.drivers[].nodeID', 'spec.drivers[].topologyKeys'));
