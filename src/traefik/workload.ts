import { ApiObject } from 'cdk8s';
import type { k8s } from 'cdk8s-plus-28';
import { Construct } from 'constructs';
import { TRAEFIK_CONTAINER } from '../cluster/acme/layout';
import { placed } from '../chart/placement';
import { emit, Plain } from '../common/emit';
import { Flags, under } from './flags';
import { metadataOf, PORTS, Settings } from './settings';

const NON_ROOT_ID = 65532;
const DEFAULT_RESOURCES = { requests: { cpu: '100m', memory: '128Mi' }, limits: { memory: '1Gi' } };

/** What a pod needs to keep an ACME store. */
export interface StorePod {
  readonly labels: Record<string, string>;
  readonly annotations: Record<string, string>;
  readonly command: string[];
  readonly env: Plain<k8s.EnvVar>[];
  readonly volumes: Plain<k8s.Volume>[];
  readonly volumeMounts: k8s.VolumeMount[];
}

/** Keeps a stopping pod accepting connections until every node has dropped it from the Service. */
export const DRAIN_FLAGS: Flags = under('entrypoints', {
  'web.transport.lifecycle.requestacceptgracetimeout': '5s',
  'websecure.transport.lifecycle.requestacceptgracetimeout': '5s',
});

export function emitDeployment(scope: Construct, settings: Settings, args: string[], store?: StorePod): ApiObject {
  const { labels, replicas } = settings;
  return emit<k8s.KubeDeploymentProps>(scope, 'deployment', {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: metadataOf(settings),
    spec: {
      replicas,
      // Two pods on one store overwrite each other, or hang on the volume.
      strategy: store
        ? { type: 'Recreate' }
        : { type: 'RollingUpdate', rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } },
      selector: { matchLabels: labels },
      template: {
        metadata: { labels: { ...labels, ...store?.labels }, annotations: store?.annotations },
        spec: {
          serviceAccountName: settings.name,
          // A ServiceAccount that is taken over from upstream's chart says false.
          automountServiceAccountToken: true,
          enableServiceLinks: false,
          terminationGracePeriodSeconds: 60,
          imagePullSecrets: settings.imagePullSecrets?.map((name) => ({ name })),
          securityContext: podSecurity(settings, store !== undefined),
          ...placed({ nodeSelector: { 'kubernetes.io/os': 'linux' } }, settings.placement),
          topologySpreadConstraints: replicas > 1 ? spreadOut(labels) : undefined,
          containers: [container(settings, args, store)],
          volumes: [{ name: 'tmp', emptyDir: {} }, ...(store?.volumes ?? [])],
        },
      },
    },
  });
}

export function emitDisruptionBudget(scope: Construct, settings: Settings): void {
  emit<k8s.KubePodDisruptionBudgetProps>(scope, 'disruption-budget', {
    apiVersion: 'policy/v1',
    kind: 'PodDisruptionBudget',
    metadata: metadataOf(settings),
    spec: { maxUnavailable: 1, selector: { matchLabels: settings.labels } },
  });
}

function podSecurity(settings: Settings, hasVolume: boolean): Plain<k8s.PodSecurityContext> {
  const fallback = settings.omitUserAndGroup ? undefined : NON_ROOT_ID;
  const { runAsUser = fallback, runAsGroup = fallback } = settings;
  return {
    runAsNonRoot: true,
    runAsUser,
    runAsGroup,
    // A fresh cloud disk belongs to root, and only fsGroup makes it writable.
    ...(hasVolume ? { fsGroup: runAsGroup, fsGroupChangePolicy: 'OnRootMismatch' } : {}),
    seccompProfile: { type: 'RuntimeDefault' },
  };
}

function spreadOut(matchLabels: Record<string, string>): k8s.TopologySpreadConstraint[] {
  return ['kubernetes.io/hostname', 'topology.kubernetes.io/zone'].map((topologyKey) => ({
    topologyKey,
    maxSkew: 1,
    whenUnsatisfiable: 'ScheduleAnyway',
    labelSelector: { matchLabels },
  }));
}

function container(settings: Settings, args: string[], store?: StorePod): Plain<k8s.Container> {
  const ping = { httpGet: { path: '/ping', port: 'traefik' }, timeoutSeconds: 2 };
  return {
    name: TRAEFIK_CONTAINER,
    image: settings.image,
    command: store?.command,
    args,
    env: store?.env,
    ports: Object.entries(PORTS).map(([name, containerPort]) => ({ name, containerPort, protocol: 'TCP' })),
    // /ping answers before the routes are loaded, hence the delay.
    readinessProbe: { ...ping, initialDelaySeconds: 2, periodSeconds: 2, failureThreshold: 3 },
    livenessProbe: { ...ping, initialDelaySeconds: 10, periodSeconds: 10, failureThreshold: 3 },
    resources: settings.resources ?? DEFAULT_RESOURCES,
    securityContext: { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: ['ALL'] } },
    terminationMessagePolicy: 'FallbackToLogsOnError',
    volumeMounts: [{ name: 'tmp', mountPath: '/tmp' }, ...(store?.volumeMounts ?? [])],
  };
}
