import type { k8s } from 'cdk8s-plus-28';
import { Construct } from 'constructs';
import { emit, Plain } from '../common/emit';
import { GATEWAY_API } from '../model/ecosystems/gateways';
import { ACME_GROUP, GROUP } from './crds';
import { Component, minorOf, Settings } from './settings';
import { labelsOf, nameOf, WEBHOOK_CA_SECRET } from './workloads';

const RBAC = 'rbac.authorization.k8s.io';
const READ = ['get', 'list', 'watch'];
const CHANGE = ['update', 'patch'];
const MANAGE = [...READ, 'create', 'delete'];
const SIGNERS = [`issuers.${GROUP}/*`, `clusterissuers.${GROUP}/*`];

type Rule = Plain<k8s.PolicyRule>;

export function rule(group: string, resources: string[], verbs: string[], resourceNames?: string[]): Rule {
  return { apiGroups: [group], resources, resourceNames, verbs };
}

const subresource = (name: string, resources: string[]): string[] => resources.map((resource) => `${resource}/${name}`);

function controllerRules(): Rule[] {
  const [issuers, certificates, acme] = [
    ['issuers', 'clusterissuers'],
    ['certificates', 'certificaterequests'],
    ['orders', 'challenges'],
  ];
  const gateways = ['gateways', 'httproutes', 'listenersets'];
  return [
    rule(GROUP, issuers, [...READ, ...CHANGE]),
    rule(GROUP, certificates, [...MANAGE, ...CHANGE]),
    rule(GROUP, subresource('status', [...issuers, ...certificates]), CHANGE),
    rule(GROUP, subresource('finalizers', [...issuers, ...certificates]), ['update']),
    rule(GROUP, ['signers'], ['approve'], SIGNERS),
    rule(ACME_GROUP, acme, [...MANAGE, ...CHANGE]),
    rule(ACME_GROUP, subresource('status', acme), CHANGE),
    rule(ACME_GROUP, subresource('finalizers', acme), ['update']),
    rule('', ['secrets'], [...MANAGE, ...CHANGE]),
    rule('', ['events'], ['create', 'patch']),
    // HTTP-01 solvers, and Certificates made for annotated Ingresses and Gateways.
    rule('', ['pods', 'services'], MANAGE),
    rule('networking.k8s.io', ['ingresses'], [...MANAGE, 'update']),
    rule('networking.k8s.io', ['ingresses/finalizers'], ['update']),
    rule(GATEWAY_API, gateways, READ),
    rule(GATEWAY_API, ['httproutes'], ['create', 'delete', 'update']),
    rule(GATEWAY_API, subresource('finalizers', gateways), ['update']),
    rule('route.openshift.io', ['routes/custom-host'], ['create']),
    // Kubernetes' own signing requests.
    rule('certificates.k8s.io', ['certificatesigningrequests'], [...READ, 'update']),
    rule('certificates.k8s.io', ['certificatesigningrequests/status'], CHANGE),
    rule('certificates.k8s.io', ['signers'], ['sign'], SIGNERS),
    rule('authorization.k8s.io', ['subjectaccessreviews'], ['create']),
  ];
}

function cainjectorRules(): Rule[] {
  return [
    rule(GROUP, ['certificates'], READ),
    rule('', ['secrets'], READ),
    rule('', ['events'], ['get', 'create', ...CHANGE]),
    rule(
      'admissionregistration.k8s.io',
      ['validatingwebhookconfigurations', 'mutatingwebhookconfigurations'],
      [...READ, ...CHANGE],
    ),
    rule('apiregistration.k8s.io', ['apiservices'], [...READ, ...CHANGE]),
    rule('apiextensions.k8s.io', ['customresourcedefinitions'], [...READ, ...CHANGE]),
  ];
}

/** A `create` cannot be limited to a name. */
function owning(group: string, resource: string, names: string[], verbs: string[]): Rule[] {
  return [rule(group, [resource], verbs, names), rule(group, [resource], ['create'])];
}

export interface Account {
  readonly name: string;
  readonly namespace: string;
  readonly labels: Record<string, string>;
}

/** Adds a role and binds it to the account. */
export function grant(
  scope: Construct,
  account: Account,
  kind: 'Role' | 'ClusterRole',
  name: string,
  rules: Rule[],
): void {
  const metadata = { name, namespace: kind === 'Role' ? account.namespace : undefined, labels: account.labels };
  emit<k8s.KubeRoleProps>(scope, `${name}-role`, { apiVersion: `${RBAC}/v1`, kind, metadata, rules });
  emit<k8s.KubeRoleBindingProps>(scope, `${name}-binding`, {
    apiVersion: `${RBAC}/v1`,
    kind: `${kind}Binding`,
    metadata,
    roleRef: { apiGroup: RBAC, kind, name },
    subjects: [{ kind: 'ServiceAccount', name: account.name, namespace: account.namespace }],
  });
}

/** What the three Deployments may do. */
export function emitPermissions(scope: Construct, { namespace, version }: Settings): void {
  const account = (component: Component): Account => ({
    name: nameOf(component),
    namespace,
    labels: labelsOf(component),
  });
  const [controller, cainjector, webhook] = [account('controller'), account('cainjector'), account('webhook')];
  const leases = (...names: string[]): Rule[] => owning('coordination.k8s.io', 'leases', names, ['get', ...CHANGE]);

  grant(scope, controller, 'ClusterRole', 'cert-manager-controller', controllerRules());
  grant(scope, controller, 'Role', 'cert-manager:leaderelection', leases('cert-manager-controller'));
  // Until 1.21 upstream lets an issuer's serviceAccountRef name the controller's own account.
  if (minorOf(version) < 21)
    grant(scope, controller, 'Role', 'cert-manager-tokenrequest', [
      rule('', ['serviceaccounts/token'], ['create'], [controller.name]),
    ]);
  grant(scope, cainjector, 'ClusterRole', 'cert-manager-cainjector', cainjectorRules());
  grant(
    scope,
    cainjector,
    'Role',
    'cert-manager-cainjector:leaderelection',
    leases('cert-manager-cainjector-leader-election', 'cert-manager-cainjector-leader-election-core'),
  );
  grant(scope, webhook, 'ClusterRole', 'cert-manager-webhook:subjectaccessreviews', [
    rule('authorization.k8s.io', ['subjectaccessreviews'], ['create']),
  ]);
  grant(
    scope,
    webhook,
    'Role',
    'cert-manager-webhook:dynamic-serving',
    owning('', 'secrets', [WEBHOOK_CA_SECRET], [...READ, 'update']),
  );
}

/** Extends Kubernetes' user-facing roles to cert-manager's kinds. */
export function emitUserRoles(scope: Construct): void {
  const aggregate = (name: string, into: string[], rules: Rule[]): void => {
    const labels = {
      ...labelsOf('controller'),
      ...Object.fromEntries(into.map((role) => [`${RBAC}/aggregate-to-${role}`, 'true'])),
    };
    emit<k8s.KubeClusterRoleProps>(scope, `${name}-role`, {
      apiVersion: `${RBAC}/v1`,
      kind: 'ClusterRole',
      metadata: { name, labels },
      rules,
    });
  };
  const namespaced = ['certificates', 'certificaterequests', 'issuers'];
  const remove = ['delete', 'deletecollection'];
  aggregate('cert-manager-cluster-view', ['cluster-reader'], [rule(GROUP, ['clusterissuers'], READ)]);
  aggregate(
    'cert-manager-view',
    ['view', 'edit', 'admin', 'cluster-reader'],
    [rule(GROUP, namespaced, READ), rule(ACME_GROUP, ['orders', 'challenges'], READ)],
  );
  aggregate(
    'cert-manager-edit',
    ['edit', 'admin'],
    [
      rule(GROUP, namespaced, ['create', ...CHANGE, ...remove]),
      rule(GROUP, ['certificates/status'], ['update']),
      rule(ACME_GROUP, ['challenges'], [...CHANGE, ...remove]),
      rule(ACME_GROUP, ['orders'], remove),
    ],
  );
}
