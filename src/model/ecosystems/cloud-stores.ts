// The custom resources that stand for a store outside the cluster, and the settings under which that outlives them.
import { KubeObject, list } from '../../manifest/json';
import { annotationOf, groupOf } from '../../manifest/resource';

interface Provider {
  /** Matches its API groups, and captures the name of the service. */
  readonly groups: RegExp;
  /** By service, the kinds that are a database, a bucket, a topic, a disk, a key or a DNS zone. */
  readonly stores: Readonly<Record<string, string>>;
  whyKept(body: KubeObject): string | undefined;
}

function annotated(key: string, ...values: string[]): Provider['whyKept'] {
  return (body) =>
    values.includes(annotationOf(body, key)!) ? `it is marked ${key}: ${annotationOf(body, key)}` : undefined;
}

/**
 * From `ShouldDelete` in crossplane/crossplane-runtime, pkg/reconciler/managed. A listed Delete overrides Orphan, and
 * the namespaced kinds, whose groups have an `m`, have no deletionPolicy.
 */
function whyCrossplaneKeeps({ apiVersion, spec }: KubeObject): string | undefined {
  const policies = spec?.managementPolicies ? list(spec.managementPolicies) : ['*'];
  if (policies.includes('Delete')) return undefined;
  if (!policies.includes('*')) return 'its managementPolicies lack Delete';
  const isNamespaced = groupOf(apiVersion).includes('.m.');
  return !isNamespaced && spec?.deletionPolicy === 'Orphan' ? 'its deletionPolicy is Orphan' : undefined;
}

/** Crossplane's providers and ACK name AWS's services alike, and not all of their kinds. */
const AWS = {
  backup: 'BackupVault Vault',
  cache: 'CacheCluster ReplicationGroup',
  database: 'RDSInstance',
  docdb: 'Cluster DBCluster',
  documentdb: 'DBCluster',
  dynamodb: 'GlobalTable Table',
  ec2: 'EBSSnapshot EBSVolume Volume',
  ecr: 'Repository',
  efs: 'FileSystem',
  elasticache: 'CacheCluster Cluster ReplicationGroup',
  glacier: 'Vault',
  kafka: 'Cluster',
  kinesis: 'Stream',
  kms: 'Key',
  memorydb: 'Cluster',
  neptune: 'Cluster ClusterSnapshot',
  opensearch: 'Domain',
  opensearchservice: 'Domain',
  rds: 'Cluster ClusterSnapshot DBCluster DBClusterSnapshot DBInstance DBSnapshot Instance Snapshot',
  redshift: 'Cluster',
  route53: 'HostedZone Zone',
  s3: 'Bucket',
  secretsmanager: 'Secret',
  sns: 'Topic',
  sqs: 'Queue',
};

const crossplane = (cloud: string, stores: Provider['stores']): Provider => ({
  groups: new RegExp(`^(?:(\\w+)\\.)?${cloud}\\.(?:m\\.)?(?:upbound|crossplane)\\.io$`),
  stores,
  whyKept: whyCrossplaneKeeps,
});

const PROVIDERS: readonly Provider[] = [
  crossplane('aws', AWS),
  crossplane('gcp', {
    alloydb: 'Backup Cluster',
    bigquery: 'Dataset Table',
    bigtable: 'Instance Table',
    compute: 'Disk RegionDisk Snapshot',
    database: 'CloudSQLInstance',
    dns: 'ManagedZone',
    filestore: 'Backup Instance Snapshot',
    firestore: 'Database',
    kms: 'CryptoKey',
    pubsub: 'Subscription Topic',
    redis: 'Instance',
    secretmanager: 'Secret',
    spanner: 'Database Instance',
    sql: 'Database DatabaseInstance',
    storage: 'Bucket',
  }),
  crossplane('azure', {
    '': 'ResourceGroup',
    compute: 'ManagedDisk Snapshot',
    cosmosdb: 'Account',
    dbformysql: 'FlexibleDatabase FlexibleServer',
    dbforpostgresql: 'FlexibleServer FlexibleServerDatabase',
    eventhub: 'EventHub EventHubNamespace',
    keyvault: 'Key Vault',
    network: 'DNSZone PrivateDNSZone',
    servicebus: 'Queue Topic',
    sql: 'MSSQLDatabase MSSQLServer',
    storage: 'Account Container Share',
  }),
  crossplane('sql', { mssql: 'Database', mysql: 'Database', postgresql: 'Database' }),
  // Every managed resource has these policies, whichever provider it is of.
  { groups: /\.(?:upbound|crossplane)\.io$/, stores: {}, whyKept: whyCrossplaneKeeps },
  // AWS Controllers for Kubernetes. A Namespace or the controller may set the policy too, and that is not counted on.
  {
    groups: /^(\w+)\.services\.k8s\.aws$/,
    stores: AWS,
    whyKept: annotated('services.k8s.aws/deletion-policy', 'retain'),
  },
  // Google's Config Connector.
  {
    groups: /^(\w+)\.cnrm\.cloud\.google\.com$/,
    stores: {
      alloydb: 'AlloyDBCluster',
      bigquery: 'BigQueryDataset BigQueryTable',
      bigtable: 'BigtableInstance BigtableTable',
      compute: 'ComputeDisk ComputeSnapshot',
      dns: 'DNSManagedZone',
      filestore: 'FilestoreInstance',
      firestore: 'FirestoreDatabase',
      kms: 'KMSCryptoKey',
      pubsub: 'PubSubSubscription PubSubTopic',
      redis: 'RedisInstance',
      resourcemanager: 'Project',
      secretmanager: 'SecretManagerSecret',
      spanner: 'SpannerDatabase SpannerInstance',
      sql: 'SQLDatabase SQLInstance',
      storage: 'StorageBucket',
    },
    whyKept: annotated('cnrm.cloud.google.com/deletion-policy', 'abandon'),
  },
  // Azure Service Operator.
  {
    groups: /^(\w+)\.azure\.com$/,
    stores: {
      compute: 'Disk Snapshot',
      dbformariadb: 'Database Server',
      dbformysql: 'FlexibleServer FlexibleServersDatabase',
      dbforpostgresql: 'FlexibleServer FlexibleServersDatabase',
      documentdb: 'DatabaseAccount MongodbDatabase SqlDatabase',
      eventhub: 'Namespace NamespacesEventhub',
      keyvault: 'Vault',
      network: 'DnsZone PrivateDnsZone',
      resources: 'ResourceGroup',
      servicebus: 'Namespace NamespacesQueue NamespacesTopic',
      sql: 'Server ServersDatabase',
      storage: 'StorageAccount StorageAccountsBlobServicesContainer StorageAccountsFileServicesShare',
    },
    whyKept: annotated('serviceoperator.azure.com/reconcile-policy', 'detach-on-delete', 'skip'),
  },
  // From TopicOperatorUtil in strimzi/strimzi-kafka-operator.
  {
    groups: /^(kafka)\.strimzi\.io$/,
    stores: { kafka: 'KafkaTopic' },
    whyKept: (body) => (body.kind === 'KafkaTopic' ? annotated('strimzi.io/managed', 'false')(body) : undefined),
  },
  // The Container Object Storage Interface.
  {
    groups: /^(objectstorage)\.k8s\.io$/,
    stores: { objectstorage: 'Bucket BucketClaim' },
    whyKept: ({ kind, spec }) =>
      kind === 'Bucket' && spec?.deletionPolicy === 'Retain' ? 'its deletionPolicy is Retain' : undefined,
  },
  // From the finalizer of flux-iac/tofu-controller.
  {
    groups: /^(infra)\.contrib\.fluxcd\.io$/,
    stores: { infra: 'Terraform' },
    whyKept: ({ spec }) =>
      spec?.destroyResourcesOnDeletion === true ? undefined : 'it lacks destroyResourcesOnDeletion',
  },
];

export function isCloudStore(group: string, kind: string): boolean {
  return PROVIDERS.some(({ groups, stores }) => {
    const [isOwn, service = ''] = groups.exec(group) ?? [];
    return !!isOwn && Object.hasOwn(stores, service) && stores[service].split(' ').includes(kind);
  });
}

/** Why what a resource stands for stays when the resource is deleted, if its manifest says so. */
export function whyCloudKeeps(body: KubeObject): string | undefined {
  return PROVIDERS.find(({ groups }) => groups.test(groupOf(body.apiVersion)))?.whyKept(body);
}
