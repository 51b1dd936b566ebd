// Flux takes an object with no status for healthy, and a Pod that has started or failed too. These say what to wait for.
import { KubeObject, list, text } from '../../manifest/json';
import { Resource } from '../../manifest/resource';

/** An entry of `spec.healthCheckExprs`, without its kind. One that reads a missing field keeps Flux waiting. */
export interface HealthExpressions {
  readonly current: string;
  readonly failed?: string;
}

function hasCondition(type: string): HealthExpressions {
  const isFresh = '(!has(c.observedGeneration) || c.observedGeneration == metadata.generation)';
  return { current: `status.conditions.exists(c, c.type == '${type}' && c.status == 'True' && ${isFresh})` };
}

const READY = hasCondition('Ready');

const BY_KIND: Readonly<Record<string, HealthExpressions | undefined>> = {
  '/Pod': {
    current: `status.phase == 'Succeeded' || (spec.restartPolicy == 'Always' && status.conditions.exists(c, c.type == 'Ready' && c.status == 'True'))`,
    failed: "status.phase == 'Failed'",
  },
  'acid.zalan.do/postgresql': { current: "status.PostgresClusterStatus == 'Running'" },
  'apiextensions.crossplane.io/CompositeResourceDefinition': hasCondition('Established'),
  'apiregistration.k8s.io/APIService': hasCondition('Available'),
  'argoproj.io/Application': { current: "status.health.status == 'Healthy' && status.sync.status == 'Synced'" },
  'argoproj.io/Rollout': { current: "status.phase == 'Healthy'" },
  'argoproj.io/Workflow': { current: "status.phase == 'Succeeded'", failed: "status.phase in ['Failed', 'Error']" },
  'bitnami.com/SealedSecret': hasCondition('Synced'),
  'cert-manager.io/Certificate': READY,
  'cert-manager.io/ClusterIssuer': READY,
  'cert-manager.io/Issuer': READY,
  'elasticsearch.k8s.elastic.co/Elasticsearch': { current: "status.phase == 'Ready'" },
  'external-secrets.io/ClusterSecretStore': READY,
  'external-secrets.io/ExternalSecret': READY,
  'external-secrets.io/SecretStore': READY,
  'gateway.networking.k8s.io/Gateway': hasCondition('Programmed'),
  'gateway.networking.k8s.io/GatewayClass': hasCondition('Accepted'),
  'kafka.strimzi.io/Kafka': READY,
  'keda.sh/ScaledObject': READY,
  'objectbucket.io/ObjectBucketClaim': { current: "status.phase == 'Bound'" },
  'operators.coreos.com/Subscription': { current: 'has(status.installedCSV)' },
  'pkg.crossplane.io/Configuration': hasCondition('Healthy'),
  'pkg.crossplane.io/Provider': hasCondition('Healthy'),
  'postgresql.cnpg.io/Cluster': READY,
};

const JUDGED_BY_FLUX = ['apps/Deployment', 'apps/StatefulSet', 'apps/DaemonSet', 'apps/ReplicaSet', 'batch/Job'];

/** A CRD that prints the condition Ready has a controller that sets it. */
function printsReady(crd: KubeObject | undefined): boolean {
  return list(crd?.spec?.versions)
    .flatMap((version) => list(version?.additionalPrinterColumns))
    .some((column) => /^\.status\.conditions\[\?\(@\.type ?== ?["']Ready["']\)\]/.test(text(column?.jsonPath)));
}

/** Undefined where Flux's own rule is right, or no better one is known. */
export function healthExpressionsOf({ group, kind }: Resource, crd?: KubeObject): HealthExpressions | undefined {
  return BY_KIND[`${group}/${kind}`] ?? (printsReady(crd) ? READY : undefined);
}

/** Of Kubernetes' own kinds. A claim is left out, since it may not bind until a later pod mounts it. */
export function hasBuiltInHealth({ group, kind }: Resource): boolean {
  return JUDGED_BY_FLUX.includes(`${group}/${kind}`) || `${group}/${kind}` in BY_KIND;
}
