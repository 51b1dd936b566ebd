import { object } from '../../input/files/support';
import { kubectl, LOGIN, REPO_URL } from '../harness';

/** With no schema, which the API server would take long to compile. */
function openCrd(kind: string, subresources: object = {}): object {
  const plural = `${kind.toLowerCase()}s`;
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  const versions = [{ name: 'v1alpha1', served: true, storage: true, schema, subresources }];
  const spec = { group: 'argoproj.io', scope: 'Namespaced', names: { kind, plural }, versions };
  return object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', `${plural}.argoproj.io`, { spec });
}

/** The least that Argo CD's programs need of an install. */
export function installBareArgoCd(namespace: string): void {
  const apply = (...items: object[]) =>
    kubectl(['apply', `--namespace=${namespace}`, '--filename=-'], { apiVersion: 'v1', kind: 'List', items });
  const account = 'argocd-application-controller';
  const ofArgoCd = { labels: { 'app.kubernetes.io/part-of': 'argocd' } };
  apply(
    object('v1', 'Namespace', namespace),
    openCrd('Application'),
    openCrd('AppProject'),
    openCrd('ApplicationSet', { status: {} }),
    object('v1', 'ServiceAccount', account),
    object('rbac.authorization.k8s.io/v1', 'ClusterRoleBinding', account, {
      roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: 'cluster-admin' },
      subjects: [{ kind: 'ServiceAccount', name: account, namespace }],
    }),
    object('v1', 'ConfigMap', 'argocd-cm', { metadata: ofArgoCd }),
    object('v1', 'Secret', 'argocd-secret', { metadata: ofArgoCd, stringData: { 'server.secretkey': 'unused' } }),
    object('v1', 'Secret', 'git', {
      metadata: { labels: { 'argocd.argoproj.io/secret-type': 'repository' } },
      stringData: { url: REPO_URL, ...LOGIN },
    }),
  );
  kubectl(['wait', '--for=condition=Established', '--timeout=30s', 'crd', '--all']);
  const spec = {
    sourceRepos: ['*'],
    sourceNamespaces: ['retail'],
    destinations: [{ server: '*', namespace: '*' }],
    clusterResourceWhitelist: [{ group: '*', kind: '*' }],
  };
  apply(object('argoproj.io/v1alpha1', 'AppProject', 'default', { spec }));
}
