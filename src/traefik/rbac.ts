import type { k8s } from 'cdk8s-plus-28';
import { Construct } from 'constructs';
import { accountAnnotationsOf } from '../common/cloud-identity';
import { emit } from '../common/emit';
import { GATEWAY_API } from '../model/ecosystems/gateways';
import { TRAEFIK_CRDS } from './crds';
import { Settings } from './settings';

const RBAC = 'rbac.authorization.k8s.io';
const READ = ['get', 'list', 'watch'];
const WITH_STATUS = [
  'gatewayclasses',
  'gateways',
  'httproutes',
  'grpcroutes',
  'tcproutes',
  'tlsroutes',
  'backendtlspolicies',
];

function rule(group: string, resources: string[], verbs: string[]): k8s.PolicyRule {
  return { apiGroups: [group], resources, verbs };
}

/** What the providers watch, and no write but the status that they report. */
function rulesFor({ gateway }: Settings): k8s.PolicyRule[] {
  const ownKinds = TRAEFIK_CRDS.map((crd) => crd.spec.names.plural);
  const gatewayStatus = WITH_STATUS.map((resource) => `${resource}/status`);
  const gatewayRules = [
    rule('', ['namespaces'], ['list', 'watch']),
    rule(GATEWAY_API, [...WITH_STATUS, 'referencegrants'], READ),
    rule(GATEWAY_API, gatewayStatus, ['update']),
  ];
  return [
    rule('', ['configmaps', 'nodes', 'secrets', 'services'], READ),
    rule('discovery.k8s.io', ['endpointslices'], ['list', 'watch']),
    rule('networking.k8s.io', ['ingressclasses', 'ingresses'], READ),
    rule('networking.k8s.io', ['ingresses/status'], ['update']),
    rule('traefik.io', ownKinds, READ),
    ...(gateway ? gatewayRules : []),
  ];
}

export function emitRbac(scope: Construct, settings: Settings): void {
  const { name, namespace, instance, labels } = settings;
  emit<k8s.KubeServiceAccountProps>(scope, 'service-account', {
    apiVersion: 'v1',
    kind: 'ServiceAccount',
    metadata: { ...settings.metadata, annotations: accountAnnotationsOf(settings) },
  });
  emit<k8s.KubeClusterRoleProps>(scope, 'cluster-role', {
    apiVersion: `${RBAC}/v1`,
    kind: 'ClusterRole',
    metadata: { name: instance, labels },
    rules: rulesFor(settings),
  });
  emit<k8s.KubeClusterRoleBindingProps>(scope, 'cluster-role-binding', {
    apiVersion: `${RBAC}/v1`,
    kind: 'ClusterRoleBinding',
    metadata: { name: instance, labels },
    roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name: instance },
    subjects: [{ kind: 'ServiceAccount', name, namespace }],
  });
}
