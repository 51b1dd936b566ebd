import { Untyped } from '../../../manifest/json';
import * as syntax from '../../../manifest/syntax';
import { all, among, atMost, during, each, keys, must, need, range, Rule, RulesByType, unique } from './rule';
import { AMOUNT, DNS_SUBDOMAIN, DRIVER_NAME, NOT_NEGATIVE, QUALIFIED_NAME, SIZE } from './values';
import { SHARED_SOURCES } from './volumes';

const ACCESS_MODES = must(
  'ReadWriteOncePod alone, or other modes without it',
  (modes) => !modes.includes('ReadWriteOncePod') || modes.every((mode: string) => mode === 'ReadWriteOncePod'),
);
const PARAMETERS = keys({ expected: 'a key that is not empty', accepts: Boolean });
const ANY_CASE_NAME = must(syntax.QUALIFIED_NAME.expected, (name) => syntax.QUALIFIED_NAME.accepts(name.toLowerCase()));

const CLAIM: Rule = ({ resources, dataSource, dataSourceRef }, at) => {
  // Alone, the server drops a dataSource that it cannot use.
  if (
    dataSource &&
    dataSourceRef &&
    ['apiGroup', 'kind', 'name'].some((key) => (dataSource[key] ?? '') !== (dataSourceRef[key] ?? ''))
  )
    at.refuse('dataSource', 'differs from dataSourceRef', 'keep one of them', [dataSource, dataSourceRef]);
  const size = resources?.requests?.storage;
  if (size === undefined || size === null)
    at.refuseValue('resources.requests.storage', size, 'use a size such as 512Mi or 1Gi');
  else at.apply('resources.requests.storage', size, SIZE);
};

const DATA_SOURCE: Rule = ({ apiGroup, kind, name }: Untyped, at) => {
  need(at, 'name', name, 'it names the source');
  need(at, 'kind', kind, 'it names the source');
  if (apiGroup) at.apply('apiGroup', apiGroup, DNS_SUBDOMAIN);
  else if (kind && kind !== 'PersistentVolumeClaim') need(at, 'apiGroup', apiGroup, `the kind is ${kind}`);
};

const VOLUME: Rule = ({ spec }, at) => {
  const { capacity, local, nodeAffinity } = spec;
  need(at, 'spec.capacity.storage', capacity?.storage, 'claims are matched by size');
  at.apply('spec.capacity.storage', capacity?.storage, SIZE);
  at.apply('spec.capacity', capacity, keys({ expected: 'storage alone', accepts: (key) => key === 'storage' }));
  if (spec.volumeAttributesClassName && at.minor >= 34)
    need(at, 'spec.csi', spec.csi, 'it has a volumeAttributesClassName');
  if (local) need(at, 'spec.nodeAffinity', nodeAffinity, 'the volume is local');
};

export const STORAGE_RULES: RulesByType = {
  'core.PersistentVolumeClaim': () => ({ required: 'spec' }),
  'core.PersistentVolumeClaimSpec': () => ({
    required: 'accessModes',
    pointers: 'volumeMode',
    fields: {
      accessModes: ACCESS_MODES,
      storageClassName: DNS_SUBDOMAIN,
      dataSourceRef: DATA_SOURCE,
      volumeAttributesClassName: during(34, Infinity, DNS_SUBDOMAIN),
    },
    ids: { 'invalid-name': 'storageClassName', 'invalid-size': 'resources' },
    check: CLAIM,
  }),
  'core.PersistentVolume': () => ({ required: 'spec', check: VOLUME }),
  'core.PersistentVolumeSpec': () => ({
    required: 'accessModes',
    oneOf: `local ${SHARED_SOURCES}`,
    grows: true,
    pointers: 'volumeMode',
    fields: { accessModes: ACCESS_MODES, storageClassName: DNS_SUBDOMAIN },
  }),
  'core.VolumeNodeAffinity': () => ({ required: 'required' }),
  'core.TopologySelectorTerm': () => ({ fields: { matchLabelExpressions: unique('key') } }),
  'core.TopologySelectorLabelRequirement': () => ({
    required: 'key values',
    fields: { key: QUALIFIED_NAME, values: unique() },
  }),
  'storage.StorageClass': () => ({
    required: 'provisioner',
    pointers: 'volumeBindingMode',
    fields: { provisioner: ANY_CASE_NAME, reclaimPolicy: among('Delete Retain'), parameters: PARAMETERS },
  }),
  'storage.VolumeAttributesClass': () => ({
    required: 'driverName parameters',
    fields: {
      driverName: ANY_CASE_NAME,
      parameters: all(
        PARAMETERS,
        must('at least one', (map) => Object.keys(map).length > 0),
      ),
    },
  }),
  'storage.CSIDriverSpec': () => ({
    pointers: 'fsGroupPolicy',
    fields: {
      fsGroupPolicy: among('ReadWriteOnceWithFSType File None'),
      volumeLifecycleModes: each(among('Persistent Ephemeral')),
      tokenRequests: unique('audience'),
    },
  }),
  'storage.TokenRequest': () => ({ fields: { expirationSeconds: range(600, 2 ** 32) } }),
  'storage.CSINodeSpec': () => ({ fields: { drivers: unique('name') } }),
  'storage.CSINodeDriver': () => ({
    required: 'name nodeID',
    fields: { name: DRIVER_NAME, nodeID: atMost(256), topologyKeys: all(unique(), each(QUALIFIED_NAME)) },
  }),
  'storage.VolumeNodeResources': () => ({ fields: { count: NOT_NEGATIVE } }),
  'storage.CSIStorageCapacity': () => ({
    required: 'storageClassName',
    fields: { storageClassName: DNS_SUBDOMAIN, capacity: AMOUNT },
  }),
  'storage.VolumeAttachment': () => ({ required: 'spec' }),
  'storage.VolumeAttachmentSpec': () => ({
    required: 'attacher nodeName source',
    fields: { attacher: DRIVER_NAME, nodeName: DNS_SUBDOMAIN },
  }),
  'storage.VolumeAttachmentSource': () => ({
    oneOf: 'persistentVolumeName inlineVolumeSpec',
    fields: { persistentVolumeName: DNS_SUBDOMAIN },
  }),
};
