// The defaults are those of Kubernetes' pkg/apis/core/v1, and Go's zero values for fields that are not pointers.
import { record, text } from '../../manifest/json';
import { Fields, LITERAL, METADATA, RESOURCES, SELECTOR, Shape } from '../shape';

function pullPolicyOf(image: unknown): string {
  const [name, digest] = text(image).split('@');
  const tag = /:([^:/]+)$/.exec(name)?.[1] ?? (digest ? '' : 'latest');
  return tag === 'latest' ? 'Always' : 'IfNotPresent';
}

const HTTP_GET: Shape = { defaults: { path: '/', scheme: 'HTTP' } };
const HANDLER: Shape = { fields: { httpGet: HTTP_GET } };
const PROBE: Shape = {
  defaults: { initialDelaySeconds: 0, timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 3 },
  fields: { httpGet: HTTP_GET },
};

const POD_FIELDS = {
  fieldRef: { defaults: { apiVersion: 'v1' } },
  resourceFieldRef: { defaults: { divisor: '0' } },
};

// Not unordered: another order makes another pod template, and so new pods.
const CONTAINERS: Shape = {
  defaults: ({ image }) => ({
    imagePullPolicy: pullPolicyOf(image),
    terminationMessagePath: '/dev/termination-log',
    terminationMessagePolicy: 'File',
    resources: {},
    stdin: false,
    stdinOnce: false,
    tty: false,
  }),
  fields: {
    env: { fields: { valueFrom: { fields: POD_FIELDS } } },
    ports: { defaults: { protocol: 'TCP', hostPort: 0 } },
    volumeMounts: { defaults: { readOnly: false } },
    resources: RESOURCES,
    livenessProbe: PROBE,
    readinessProbe: PROBE,
    startupProbe: PROBE,
    lifecycle: { fields: { postStart: HANDLER, preStop: HANDLER } },
  },
};

export const CLAIM_SPEC: Shape = {
  defaults: { volumeMode: 'Filesystem' },
  fields: { resources: RESOURCES, selector: SELECTOR, storageClassName: LITERAL },
};

export const CLAIM_TEMPLATE: Shape = {
  defaults: { apiVersion: 'v1', kind: 'PersistentVolumeClaim', metadata: {}, status: {} },
  fields: { metadata: METADATA, spec: CLAIM_SPEC, status: { defaults: { phase: 'Pending' } } },
};

const FILES = { defaults: { defaultMode: 0o644 } };
const WRITABLE = { defaults: { readOnly: false } };
const DOWNWARD_API = { fields: { items: { fields: POD_FIELDS } } };

/** The sources that pods and PersistentVolumes share. */
export const VOLUME_SOURCES: Readonly<Record<string, Shape>> = {
  nfs: WRITABLE,
  awsElasticBlockStore: WRITABLE,
  gcePersistentDisk: WRITABLE,
  azureFile: WRITABLE,
  cephfs: WRITABLE,
  fc: WRITABLE,
  csi: { defaults: { readOnly: false, volumeAttributes: {} } },
  iscsi: { defaults: { readOnly: false, iscsiInterface: 'default' } },
  rbd: { defaults: { readOnly: false, pool: 'rbd', user: 'admin', keyring: '/etc/ceph/keyring' } },
  azureDisk: { defaults: { readOnly: false, cachingMode: 'ReadWrite', fsType: 'ext4', kind: 'Shared' } },
};

const VOLUMES: Shape = {
  defaults: (volume) => (Object.keys(volume).some((key) => key !== 'name' && volume[key]) ? {} : { emptyDir: {} }),
  fields: {
    ...VOLUME_SOURCES,
    configMap: FILES,
    secret: FILES,
    downwardAPI: { ...FILES, ...DOWNWARD_API },
    projected: {
      ...FILES,
      fields: {
        sources: {
          fields: { downwardAPI: DOWNWARD_API, serviceAccountToken: { defaults: { expirationSeconds: 3600 } } },
        },
      },
    },
    persistentVolumeClaim: WRITABLE,
    ephemeral: { fields: { volumeClaimTemplate: CLAIM_TEMPLATE } },
    image: { defaults: ({ reference }) => ({ pullPolicy: pullPolicyOf(reference) }) },
  },
};

function podDefaults({ serviceAccount, serviceAccountName }: Fields): Fields {
  return {
    dnsPolicy: 'ClusterFirst',
    restartPolicy: 'Always',
    schedulerName: 'default-scheduler',
    terminationGracePeriodSeconds: 30,
    securityContext: {},
    nodeSelector: {},
    hostNetwork: false,
    hostPID: false,
    hostIPC: false,
    serviceAccount: serviceAccountName || undefined,
    serviceAccountName: serviceAccount || undefined,
  };
}

const TEMPLATE_SPEC: Shape = {
  defaults: podDefaults,
  fields: {
    containers: CONTAINERS,
    initContainers: CONTAINERS,
    volumes: VOLUMES,
    resources: RESOURCES,
  },
};

export const POD_TEMPLATE: Shape = { defaults: { metadata: {} }, fields: { metadata: METADATA, spec: TEMPLATE_SPEC } };

const POD_CONTAINERS: Shape = {
  ...CONTAINERS,
  fields: {
    ...CONTAINERS.fields,
    resources: { ...RESOURCES, defaults: ({ limits }) => ({ limits: {}, requests: record(limits) }) },
  },
};

/** A Pod gets defaults that a template does not. */
export const POD_SPEC: Shape = {
  defaults: (spec) => ({ ...podDefaults(spec), enableServiceLinks: true }),
  fields: { ...TEMPLATE_SPEC.fields, containers: POD_CONTAINERS, initContainers: POD_CONTAINERS },
};
