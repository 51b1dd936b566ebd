// From argoproj/argo-cd: pkg/apis/application/v1alpha1/types.go and docs/operator-manual/health.md. The charts are
// those of argoproj/argo-helm.
import { KubeObject, list, text } from '../../manifest/json';
import { chart, Ecosystem, KnownKind, NAME } from './ecosystem';

export const ARGO = 'argoproj.io';
export const APPLICATION_HEALTH_KEY = 'resource.customizations.health.argoproj.io_Application';
export const SECRET_TYPE_LABEL = 'argocd.argoproj.io/secret-type';

/**
 * What the default `resource.exclusions` of manifests/base/config/argocd-cm.yaml hide, of the kinds that people write.
 */
export const EXCLUDED_KINDS = [
  ['', 'Endpoints'],
  ['discovery.k8s.io', 'EndpointSlice'],
  ['certificates.k8s.io', 'CertificateSigningRequest'],
  ['cert-manager.io', 'CertificateRequest'],
] as const;

export function isArgoCdKind(group: string, kind: string): boolean {
  return group === ARGO && ['Application', 'ApplicationSet', 'AppProject'].includes(kind);
}

export function hasAutomatedSync({ spec }: KubeObject): boolean {
  const automated = spec?.syncPolicy?.automated;
  return Boolean(automated) && automated.enabled !== false;
}

/** Whether a destination's name or server stands for the cluster that Argo CD runs in. */
export function isOwnCluster(cluster: string): boolean {
  return /^(in-cluster|https:\/\/kubernetes\.default\.svc(\.cluster\.local)?(:\d+)?\/?)$/.test(cluster);
}

export function deploysToOwnCluster({ spec }: KubeObject): boolean {
  return isOwnCluster(text(spec?.destination?.name) || text(spec?.destination?.server));
}

/** Whether an Application, or the template of a set, has its destination namespace created. */
export function createsDestination({ spec }: KubeObject): boolean {
  return list(spec?.syncPolicy?.syncOptions).includes('CreateNamespace=true');
}

const application: KnownKind = {
  kind: `${ARGO}/Application`,
  when: deploysToOwnCluster,
  installsInto: '$(spec.destination.namespace)',
  waitsForPerson: (body) => !hasAutomatedSync(body),
};

export const argoCd: Ecosystem = {
  kinds: [
    // A folder that wraps a chart is commonly named after it, or else its Application is.
    // A native OCI source has the name in its URL.
    { ...application, installs: '$(spec.sources.chart|spec.source.chart|spec.sources.path|spec.source.path)' },
    { ...application, when: (body) => deploysToOwnCluster(body) && !body.spec.source?.chart, installs: NAME },
    {
      ...application,
      when: (body) => deploysToOwnCluster(body) && text(body.spec.source?.repoURL).startsWith('oci://'),
      installs: '$(spec.source.repoURL)',
    },
    {
      ...application,
      when: (body) => deploysToOwnCluster(body) && createsDestination(body),
      makes: [{ kind: 'Namespace', name: '$(spec.destination.namespace)' }],
    },
    {
      kind: `${ARGO}/ApplicationSet`,
      when: ({ spec }) => deploysToOwnCluster(spec?.template ?? {}) && createsDestination(spec.template),
      installsInto: '$(spec.template.spec.destination.namespace)',
      makes: [{ kind: 'Namespace', name: '$(spec.template.spec.destination.namespace)' }],
      waitsForPerson: ({ spec }) => !hasAutomatedSync(spec.template),
    },
    // Healthy once its Applications exist, which says nothing of what they install.
    { kind: `${ARGO}/ApplicationSet`, installs: '.' },
    {
      kind: `${ARGO}/ApplicationSet`,
      when: ({ spec }) => deploysToOwnCluster(spec?.template ?? {}) && hasAutomatedSync(spec.template),
      installs:
        '$(spec.generators.list.elements.chart|spec.template.spec.sources.chart|spec.template.spec.source.chart)',
    },
  ],
  charts: [
    chart(
      'argo-cd argocd argocd-operator openshift-gitops-operator',
      `${ARGO}/Application ${ARGO}/ApplicationSet ${ARGO}/AppProject`,
    ),
  ],
};
