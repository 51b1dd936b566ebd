import { Construct } from 'constructs';
import { accountAnnotationsOf } from '../common/cloud-identity';
import { emit } from '../common/emit';
import { grant, READ, rule, Rule } from '../common/rbac';
import { GATEWAY_API } from '../model/ecosystems/gateways';
import { TRAEFIK_GROUP } from '../model/routes/traefik-references';
import { TRAEFIK_PLURALS } from './crds';
import { Settings } from './settings';

const WITH_STATUS = [
  'gatewayclasses',
  'gateways',
  'httproutes',
  'grpcroutes',
  'tcproutes',
  'tlsroutes',
  'backendtlspolicies',
];

/** What the providers watch, and no write but the status that they report. */
function rulesFor({ gateway }: Settings): Rule[] {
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
    rule(TRAEFIK_GROUP, TRAEFIK_PLURALS, READ),
    ...(gateway ? gatewayRules : []),
  ];
}

export function emitRbac(scope: Construct, settings: Settings): void {
  const { metadata, instance } = settings;
  const annotations = accountAnnotationsOf(settings);
  emit(scope, 'service-account', 'ServiceAccount', { metadata: { ...metadata, annotations } });
  const ids = { role: 'cluster-role', binding: 'cluster-role-binding' };
  grant(scope, metadata, 'ClusterRole', instance, rulesFor(settings), ids);
}
