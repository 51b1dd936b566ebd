// Which custom kinds hold data. Any kind that is not here may, so a mistake belongs on the side of leaving one out.
import { memoize } from '../../manifest/json';

/** By API group: its kinds, parted by spaces, or `*` for all. */
type Kinds = Readonly<Record<string, string>>;

/** Deleting one deletes a database, a queue's messages, a volume or a cloud's store. */
const WITH_DATA: Kinds = {
  'acid.zalan.do': 'postgresql',
  'ceph.rook.io': 'CephBlockPool CephCluster CephFilesystem CephObjectStore',
  'elasticsearch.k8s.elastic.co': 'Elasticsearch',
  'k8s.mariadb.com': 'Database MariaDB',
  'kafka.strimzi.io': 'Kafka KafkaNodePool KafkaTopic',
  'longhorn.io': 'Backup Volume',
  'minio.min.io': 'Tenant',
  'mongodbcommunity.mongodb.com': 'MongoDBCommunity',
  'objectbucket.io': 'ObjectBucketClaim',
  'postgres-operator.crunchydata.com': 'PostgresCluster',
  'postgresql.cnpg.io': 'Cluster',
  'rabbitmq.com': 'Queue RabbitmqCluster Vhost',
  'snapshot.storage.k8s.io': 'VolumeSnapshot VolumeSnapshotContent',
};

/** Settings alone: applying the manifest again restores all that its deletion takes away. */
const WITHOUT_DATA: Kinds = {
  'acme.cert-manager.io': '*',
  'apps.kruise.io': 'AdvancedCronJob BroadcastJob DaemonSet SidecarSet',
  'apps.openshift.io': 'DeploymentConfig',
  'argoproj.io':
    'AnalysisRun AnalysisTemplate Application ApplicationSet AppProject ClusterAnalysisTemplate ' +
    'ClusterWorkflowTemplate CronWorkflow EventSource Experiment Rollout Sensor Workflow WorkflowTemplate',
  'authorization.openshift.io': '*',
  'autoscaling.k8s.io': 'VerticalPodAutoscaler',
  'bitnami.com': 'SealedSecret',
  'cert-manager.io': '*',
  'cilium.io':
    'CiliumBGPAdvertisement CiliumBGPClusterConfig CiliumBGPPeerConfig CiliumBGPPeeringPolicy ' +
    'CiliumClusterwideNetworkPolicy CiliumL2AnnouncementPolicy CiliumLoadBalancerIPPool CiliumNetworkPolicy',
  'cloud.google.com': 'BackendConfig',
  'config.gatekeeper.sh': '*',
  'configuration.konghq.com': '*',
  'constraints.gatekeeper.sh': '*',
  'crd.projectcalico.org': 'GlobalNetworkPolicy GlobalNetworkSet NetworkPolicy NetworkSet',
  'elbv2.k8s.aws': '*',
  'extensions.istio.io': '*',
  'external-secrets.io': 'ClusterExternalSecret ClusterSecretStore ExternalSecret SecretStore',
  'externaldns.k8s.io': 'DNSEndpoint',
  'flagger.app': '*',
  'gateway.envoyproxy.io': '*',
  'gateway.networking.k8s.io': '*',
  'gateway.networking.x-k8s.io': '*',
  'gateway.nginx.org': '*',
  'getambassador.io': '*',
  'grafana.integreatly.org': 'GrafanaAlertRuleGroup GrafanaContactPoint GrafanaDashboard GrafanaDatasource',
  'helm.cattle.io': 'HelmChartConfig',
  'helm.toolkit.fluxcd.io': 'HelmRelease',
  'image.toolkit.fluxcd.io': '*',
  'isindir.github.com': 'SopsSecret',
  'k8s.cni.cncf.io': 'NetworkAttachmentDefinition',
  'k8s.nginx.org': '*',
  'keda.sh': '*',
  'kustomize.toolkit.fluxcd.io': 'Kustomization',
  'kyverno.io': 'PolicyException',
  'linkerd.io': 'ServiceProfile',
  'metallb.io': '*',
  'monitoring.coreos.com': 'AlertmanagerConfig PodMonitor Probe PrometheusRule ScrapeConfig ServiceMonitor',
  'monitoring.googleapis.com': 'ClusterPodMonitoring ClusterRules PodMonitoring Rules',
  'mutations.gatekeeper.sh': '*',
  'networking.gke.io': 'FrontendConfig GCPBackendPolicy GCPGatewayPolicy HealthCheckPolicy ManagedCertificate',
  'networking.istio.io': '*',
  'notification.toolkit.fluxcd.io': '*',
  'onepassword.com': 'OnePasswordItem',
  'opentelemetry.io': 'Instrumentation',
  'operators.coreos.com': 'CatalogSource OperatorGroup Subscription',
  'operator.victoriametrics.com': 'VMNodeScrape VMPodScrape VMProbe VMRule VMServiceScrape VMStaticScrape',
  'policy.linkerd.io': '*',
  'postgresql.cnpg.io': 'ClusterImageCatalog ImageCatalog Pooler',
  'projectcalico.org': 'GlobalNetworkPolicy GlobalNetworkSet NetworkPolicy NetworkSet',
  'projectcontour.io': '*',
  'route.openshift.io': 'Route',
  'secrets-store.csi.x-k8s.io': 'SecretProviderClass',
  'secrets.hashicorp.com': 'VaultAuth VaultConnection VaultStaticSecret',
  'security.istio.io': '*',
  'security.openshift.io': 'SecurityContextConstraints',
  'serving.knative.dev': '*',
  'snapshot.storage.k8s.io': 'VolumeSnapshotClass',
  'source.toolkit.fluxcd.io': '*',
  'tailscale.com': 'Connector DNSConfig ProxyClass',
  'tekton.dev': 'Pipeline Task',
  'telemetry.istio.io': '*',
  'templates.gatekeeper.sh': '*',
  'traefik.containo.us': '*',
  'traefik.io': '*',
  'triggers.tekton.dev': '*',
  'trust.cert-manager.io': 'Bundle',
};

function lists(kinds: Kinds, group: string, kind: string): boolean {
  return Object.hasOwn(kinds, group) && (kinds[group] === '*' || kinds[group].split(' ').includes(kind));
}

/** Whether the resources of a `group/Kind` hold data. Undefined if we do not know. */
export const isKindWithData = memoize((type: string): boolean | undefined => {
  const [group, kind] = type.split('/');
  return lists(WITH_DATA, group, kind) || (lists(WITHOUT_DATA, group, kind) ? false : undefined);
});
