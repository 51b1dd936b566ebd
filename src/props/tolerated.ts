import { appendTo, isRecord } from '../manifest/json';
import { Field, fieldsOf } from './table';

/** A sort of value that a prop takes although its type does not say so. */
export type Tolerance = 'scalar' | 'token' | 'falsy' | 'null' | 'truthy';

/**
 * What version 0.1 accepted and honoured beyond its types, and so must go on accepting. No new prop belongs here.
 */
const TOLERATED: Readonly<Record<Tolerance, string>> = {
  // A number or a boolean where a string is declared. It is turned into one.
  scalar: `
    ArgoCdAppOfAppsProps.name ArgoCdAppProps.name ArgoCdHelmInstallOptions.version CertManagerArgoCdOptions.name
    ExternalAccountBinding.keyId HelmChartOptions.kubeVersion HelmChartOptions.releaseName HelmChartOptions.version
    TraefikDialectOptions.httpEntryPoint TraefikDns01Options.settings`,
  // A Lazy where a string is declared. It is passed on as it is.
  token: `
    ArgoCdDestinationOptions.destinationCluster ArgoCdIgnoredFieldsProps.group
    ArgoCdIgnoredFieldsProps.jqPathExpressions ArgoCdIgnoredFieldsProps.kind
    ArgoCdIgnoredFieldsProps.managedFieldsManagers ArgoCdIgnoredFieldsProps.name ArgoCdIgnoredFieldsProps.namespace
    ArgoCdKustomizeSourceProps.components ArgoCdKustomizeSourceProps.images ArgoCdKustomizeSourceProps.namePrefix
    ArgoCdKustomizeSourceProps.nameSuffix ArgoCdPluginSourceProps.env ArgoCdPluginSourceProps.name
    ArgoCdProjectProps.description AzureDnsSolverOptions.clientId AzureDnsSolverOptions.hostedZoneName
    AzureDnsSolverOptions.resourceGroupName AzureDnsSolverOptions.subscriptionId
    CertManagerControllerOptions.serviceAccountAnnotations CertManagerDeploymentOptions.extraArgs
    CertificateProps.commonName CertificateProps.secretAnnotations ChartProps.labels ChartProps.namespace
    CloudDnsSolverOptions.hostedZoneName CloudDnsSolverOptions.project Route53SolverOptions.hostedZoneId
    Route53SolverOptions.region Route53SolverOptions.role TraefikProps.serviceAccountAnnotations
    TraefikProps.serviceAnnotations`,
  // What `condition && value` leaves behind: false, 0 or ''. It means false for a switch, and otherwise unset.
  falsy: `
    ArgoCdDirectorySourceProps.recurse ArgoCdHelmOptions.skipCrds ArgoCdIgnoredFieldsProps.group
    ArgoCdIgnoredFieldsProps.name ArgoCdIgnoredFieldsProps.namespace ArgoCdKustomizeSourceProps.namePrefix
    ArgoCdKustomizeSourceProps.nameSuffix ArgoCdPluginSourceProps.name ArgoCdProjectProps.description
    ArgoCdProps.imageRegistry ArgoCdRepositoryProps.matchPrefix ArgoCdRetry.refresh
    ArgoCdSyncOptions.applyOutOfSyncOnly ArgoCdSyncOptions.confirmPrune ArgoCdSyncOptions.createNamespace
    ArgoCdSyncOptions.failOnSharedResource ArgoCdSyncOptions.pruneLast ArgoCdSyncOptions.prunePropagation
    ArgoCdSyncOptions.replace ArgoCdSyncOptions.respectIgnoreDifferences ArgoCdSyncOptions.serverSideApply
    ArgoCdSyncOptions.skipDryRunOnMissingResource ArgoCdSyncProps.autoSync ArgoCdSyncProps.cascadeDelete
    ArgoCdSyncProps.prune ArgoCdSyncProps.selfHeal ArgoCdSyncProps.syncOptions AwsAlbDialectOptions.internetFacing
    AzureDnsSolverOptions.clientId AzureDnsSolverOptions.clientSecret AzureDnsSolverOptions.tenantId
    CertManagerBuiltInOptions.installCrds CertManagerStackProps.annotateNamespace
    CertManagerWebhookOptions.hostNetwork CertificateProps.isCa CertificateProps.reusePrivateKey
    ChartProps.disableResourceNameHashes ChartProps.labels ClientAddressOptions.seesClientAddress
    ConfigurableIngressProps.additionalAnnotations ConfigurableIngressProps.labels
    ConfigurableIngressProps.servicesAnnotatedElsewhere GatewayDialectOptions.servedByTraefik
    HelmChartOptions.kubeVersion HelmChartOptions.repoUrl HelmChartOptions.version Http01SolverOptions.nodePort
    Placement.affinity TraefikDialectOptions.controllerRedirects TraefikDns01Options.credentials
    TraefikDns01Options.settings TraefikProps.gateway TraefikProps.placement
    TraefikWithPersistentAcmeProps.certifyAllHosts WaveChartProps.argoCdOnly`,
  // Null for a switch on which it means false, and not unset.
  null: 'AwsAlbDialectOptions.internetFacing',
  // 1 or 'true' for a switch. It means true, with a warning, since 'false' from the same source will be refused.
  truthy: `
    ArgoCdRepositoryProps.matchPrefix ArgoCdSyncProps.autoSync ArgoCdSyncProps.cascadeDelete
    AwsAlbDialectOptions.internetFacing CertManagerBuiltInOptions.installCrds CertificateProps.reusePrivateKey
    ChartProps.disableResourceNameHashes ClientAddressOptions.seesClientAddress
    ConfigurableIngressProps.servicesAnnotatedElsewhere GatewayDialectOptions.servedByTraefik
    Http01SolverOptions.nodePort TraefikDialectOptions.controllerRedirects
    TraefikWithPersistentAcmeProps.certifyAllHosts WaveChartProps.argoCdOnly`,
};

let byField: Map<string, Tolerance[]> | undefined;

/** Asked only of a value that is not of its type. */
export function tolerates({ id }: Field, tolerance: Tolerance): boolean {
  if (!byField) {
    byField = new Map();
    for (const [each, props] of Object.entries(TOLERATED)) {
      for (const [owner, name] of props
        .trim()
        .split(/\s+/)
        .map((prop) => prop.split('.'))) {
        appendTo(byField, fieldsOf(owner).get(name)!.id, each as Tolerance);
      }
    }
  }
  return byField.get(id)?.includes(tolerance) ?? false;
}

// Version 0.1 ignored the names below, which shared settings often have. A later prop must not turn them into errors.

/** Later props of the structs that version 0.1 had, each with the names that merely resemble it. */
const STRAY_NAMES: Readonly<Record<string, readonly string[] | undefined>> = {
  'ArgoCdSyncProps.revisionHistoryLimit': ['revision'],
  'CertManagerStackProps.gatewayApi': ['gateway'],
  'CertManagerStackProps.networkPolicy': ['network'],
  'ManifestsProps.installCrds': ['install'],
  'PodOptions.secretEnv': ['secret'],
  'PodOptions.volumes': ['values'],
  'TraefikProps.installCrds': ['install'],
  'TraefikProps.networkPolicy': ['network'],
  'TraefikProps.timeouts': ['timeout'],
  'TraefikWithPersistentAcmeProps.certificateDuration': ['certificate'],
  'WaveChartProps.cluster': ['clusterName', 'clusters'],
};

export function isStrayName(name: string, resembled: Field): boolean {
  return STRAY_NAMES[resembled.id]?.includes(name) ?? false;
}

/** Whether a value has the name of a later prop but cannot be meant for it, as `env: 'prod'` cannot. */
export function isStrayValue({ id }: Field, value: unknown): boolean {
  if (id === 'PodOptions.env') return typeof value === 'string' && /^[\w-]*$/.test(value);
  return id === 'WaveChartProps.cluster' && isRecord(value) && !Buffer.isBuffer(value);
}
