import { list, Untyped } from '../../../manifest/json';
import { podField } from './containers';
import { TEMPLATE_METADATA } from './metadata';
import { all, must, need, range, Rule, RulesByType, TypeRules } from './rule';
import { AMOUNT, DNS_LABEL, DNS_SUBDOMAIN, DRIVER_NAME, PATH_WITHOUT_BACKSTEP, RELATIVE_PATH } from './values';

/** The sources that pods and PersistentVolumes share. */
export const SHARED_SOURCES =
  'csi nfs hostPath awsElasticBlockStore azureDisk azureFile cephfs cinder fc flexVolume flocker gcePersistentDisk ' +
  'glusterfs iscsi photonPersistentDisk portworxVolume quobyte rbd scaleIO storageos vsphereVolume';

const MODE = must(
  'a mode from 0 to 511, which YAML also takes in octal, as 0644',
  (mode) => mode >= 0 && mode <= 0o777,
);
const FILE = all(
  RELATIVE_PATH,
  must('a path that does not start with ".."', (path) => !/^\.\.[^/]/.test(path)),
);
const IN_FILE = 'metadata.name metadata.namespace metadata.uid metadata.labels metadata.annotations';

const DISTINCT_PATHS: Rule = (sources: Untyped[], at) => {
  const items = sources.flatMap(({ secret, configMap, downwardAPI }) =>
    list((secret ?? configMap ?? downwardAPI)?.items),
  );
  const paths = items.map(({ path }) => path).filter(Boolean);
  const seen = new Set<string>();
  const twice = paths.find((path) => seen.size === seen.add(path).size);
  if (twice) at.refuse('', `writes ${JSON.stringify(twice)} twice`, 'give each file its own path', twice);
};

const requires = (required: string) => (): TypeRules => ({ required });
const disk = (required: string) => (): TypeRules => ({ required, fields: { partition: range(0, 255) } });
const iscsi = (): TypeRules => ({
  required: 'targetPortal iqn',
  fields: {
    lun: range(0, 255),
    iqn: must('a name that starts with iqn, eui or naa', (name) => /^(iqn|eui|naa)/.test(name)),
  },
});

export const VOLUME_RULES: RulesByType = {
  'core.Volume': () => ({
    required: 'name',
    // With none it is an emptyDir. Most servers still drop `image`.
    atMostOneOf: `configMap secret emptyDir persistentVolumeClaim projected downwardAPI ephemeral gitRepo ${SHARED_SOURCES}`,
    fields: { name: DNS_LABEL },
    ids: { 'invalid-name': 'name' },
  }),
  'core.ConfigMapVolumeSource': () => ({ required: 'name', fields: { defaultMode: MODE } }),
  'core.SecretVolumeSource': () => ({ required: 'secretName', fields: { defaultMode: MODE } }),
  'core.KeyToPath': () => ({ required: 'key path', fields: { path: FILE, mode: MODE } }),
  'core.EmptyDirVolumeSource': () => ({ fields: { sizeLimit: AMOUNT } }),
  'core.PersistentVolumeClaimVolumeSource': requires('claimName'),
  'core.DownwardAPIVolumeSource': () => ({ fields: { defaultMode: MODE } }),
  'core.DownwardAPIVolumeFile': () => ({
    required: 'path',
    oneOf: 'fieldRef resourceFieldRef',
    fields: {
      path: FILE,
      mode: MODE,
      fieldRef: ({ fieldPath }, at) => at.apply('fieldPath', fieldPath || undefined, podField(IN_FILE)),
      resourceFieldRef: ({ containerName }, at) =>
        need(at, 'containerName', containerName, 'a volume belongs to no container'),
    },
  }),
  'core.ProjectedVolumeSource': () => ({ fields: { defaultMode: MODE, sources: DISTINCT_PATHS } }),
  'core.VolumeProjection': () => ({ atMostOneOf: 'secret configMap downwardAPI serviceAccountToken' }),
  'core.ConfigMapProjection': requires('name'),
  'core.SecretProjection': requires('name'),
  'core.ServiceAccountTokenProjection': () => ({
    required: 'path',
    fields: { expirationSeconds: range(600, 2 ** 32) },
  }),
  'core.EphemeralVolumeSource': requires('volumeClaimTemplate'),
  'core.PersistentVolumeClaimTemplate': () => ({
    required: 'spec',
    unchecked: 'metadata',
    check: ({ metadata }, at) => {
      at.apply('metadata', metadata, TEMPLATE_METADATA);
      for (const key of ['name', 'namespace'])
        if (metadata?.[key])
          at.refuseValue(['metadata', key], metadata[key], 'remove it, since the claim is named after its pod');
    },
  }),
  'core.HostPathVolumeSource': () => ({ required: 'path', fields: { path: PATH_WITHOUT_BACKSTEP } }),
  'core.LocalVolumeSource': () => ({ required: 'path', fields: { path: PATH_WITHOUT_BACKSTEP } }),
  'core.NFSVolumeSource': () => ({
    required: 'server path',
    fields: { path: must('a path that starts with "/"', (path) => path.startsWith('/')) },
  }),
  'core.CSIVolumeSource': () => ({
    required: 'driver',
    fields: {
      driver: DRIVER_NAME,
      nodePublishSecretRef: ({ name }, at) => need(at, 'name', name, 'it names the Secret'),
    },
  }),
  'core.CSIPersistentVolumeSource': () => {
    const secret: Rule = ({ name, namespace }, at) => {
      need(at, 'name', name, 'it names the Secret');
      need(at, 'namespace', namespace, 'a PersistentVolume has none');
      at.apply('name', name || undefined, DNS_SUBDOMAIN);
      at.apply('namespace', namespace || undefined, DNS_LABEL);
    };
    return {
      required: 'driver volumeHandle',
      fields: {
        driver: DRIVER_NAME,
        controllerPublishSecretRef: secret,
        controllerExpandSecretRef: secret,
        nodePublishSecretRef: secret,
        nodeExpandSecretRef: secret,
      },
    };
  },
  'core.AWSElasticBlockStoreVolumeSource': disk('volumeID'),
  'core.GCEPersistentDiskVolumeSource': disk('pdName'),
  'core.AzureDiskVolumeSource': requires('diskName diskURI'),
  'core.AzureFileVolumeSource': requires('secretName shareName'),
  'core.AzureFilePersistentVolumeSource': requires('secretName shareName'),
  'core.CephFSVolumeSource': requires('monitors'),
  'core.CephFSPersistentVolumeSource': requires('monitors'),
  'core.RBDVolumeSource': requires('monitors image'),
  'core.RBDPersistentVolumeSource': requires('monitors image'),
  'core.ISCSIVolumeSource': iscsi,
  'core.ISCSIPersistentVolumeSource': iscsi,
  'core.FlexVolumeSource': requires('driver'),
  'core.FlexPersistentVolumeSource': requires('driver'),
  'core.GitRepoVolumeSource': requires('repository'),
};
