// What the servers' OpenAPI does not say of a field: that it is older or newer than the table, or behind a gate.
// Each list is by the type's name in the table, and is only read for a fault.

/** From the Go types of Kubernetes 1.35 to the first beta of 1.37. An entry goes when the table reaches it. */
const LATER: Readonly<Record<string, string>> = {
  'batch.JobSpec': 'scheduling',
  'core.ClusterTrustBundleProjection': 'user',
  'core.ConfigMapVolumeSource': 'defaultUser',
  'core.DownwardAPIVolumeFile': 'user',
  'core.DownwardAPIVolumeSource': 'defaultUser',
  'core.EmptyDirVolumeSource': 'mode',
  'core.GRPCAction': 'mode',
  'core.HTTPGetAction': 'protocol',
  'core.KeyToPath': 'user',
  'core.NodeSpec': 'podPreemptionPolicy',
  'core.PodCertificateProjection': 'user userAnnotations',
  'core.PodSpec': 'evictionResponders schedulingGroup',
  'core.ProjectedVolumeSource': 'defaultUser',
  'core.SecretVolumeSource': 'defaultUser',
  'core.ServiceAccountTokenProjection': 'user',
  'core.VolumeMount': 'bindMountOptions',
  'resource.Device': 'nodeAllocatableResources',
  'resource.DeviceAttribute': 'bools ints strings versions',
  'resource.ResourceSliceSpec': 'partitionTypeAttribute skipNodeOperations',
  'storage.CSIDriverSpec': 'preventPodSchedulingIfMissing serviceAccountTokenInSecrets',
  'storage.CSINode': 'status',
};

/** Those of an older version of the kind, which stay behind when only apiVersion is changed. Each with its heir. */
const FORMER: Readonly<Record<string, string>> = {
  'apiextensions.CustomResourceConversion':
    'webhookClientConfig=webhook.clientConfig conversionReviewVersions=webhook.conversionReviewVersions',
  'apiextensions.CustomResourceDefinitionSpec':
    'version=versions[].name validation=versions[].schema subresources=versions[].subresources ' +
    'additionalPrinterColumns=versions[].additionalPrinterColumns',
  'apps.DaemonSetSpec': 'templateGeneration',
  'apps.DeploymentSpec': 'rollbackTo',
  'autoscaling.v2.ExternalMetricSource':
    'metricName=metric.name metricSelector=metric.selector targetValue=target.value targetAverageValue=target.averageValue',
  'autoscaling.v2.HorizontalPodAutoscalerSpec': 'targetCPUUtilizationPercentage=metrics',
  'autoscaling.v2.ObjectMetricSource': 'metricName=metric.name targetValue=target.value',
  'autoscaling.v2.PodsMetricSource': 'metricName=metric.name targetAverageValue=target.averageValue',
  'autoscaling.v2.ResourceMetricSource':
    'targetAverageUtilization=target.averageUtilization targetAverageValue=target.averageValue',
  'core.ServiceSpec': 'topologyKeys=trafficDistribution ipFamily=ipFamilies',
  'discovery.Endpoint': 'topology=zone',
  'networking.IngressBackend': 'serviceName=service.name servicePort=service.port.number',
  'networking.IngressSpec': 'backend=defaultBackend',
};

/** Each with the minor version from which its gate is on by default, if the table has one. */
const GATED: Readonly<Record<string, string>> = {
  'apiextensions.CustomResourceDefinitionVersion': 'selectableFields=31',
  'autoscaling.v2.HPAScalingRules': 'tolerance',
  'batch.JobSpec': 'managedBy=32 successPolicy=31',
  'coordination.LeaseSpec': 'preferredHolder strategy',
  'core.Container': 'resizePolicy=33 restartPolicyRules',
  'core.EnvVarSource': 'fileKeyRef',
  'core.Lifecycle': 'stopSignal',
  'core.LifecycleHandler': 'sleep=30',
  'core.PersistentVolumeClaimSpec': 'volumeAttributesClassName=34',
  'core.PersistentVolumeSpec': 'volumeAttributesClassName=34',
  'core.PodAffinityTerm': 'matchLabelKeys=31 mismatchLabelKeys=31',
  'core.PodSecurityContext': 'seLinuxChangePolicy=33 supplementalGroupsPolicy=33',
  'core.PodSpec': 'hostUsers=33 hostnameOverride resourceClaims=34 resources=34',
  'core.ResourceRequirements': 'claims=34',
  'core.SecurityContext': 'procMount=33',
  'core.ServiceSpec': 'trafficDistribution=31',
  'core.Volume': 'image',
  'core.VolumeMount': 'recursiveReadOnly=31',
  'core.VolumeProjection': 'clusterTrustBundle podCertificate',
  'resource.Device': 'allNodes consumesCounters nodeName nodeSelector taints',
  'resource.DeviceSubRequest': 'capacity tolerations',
  'resource.ExactDeviceRequest': 'capacity tolerations',
  'resource.ResourceSliceSpec': 'perDeviceNodeSelection sharedCounters',
};

/** What follows the "=" of a field's entry. Undefined if it has no entry. */
function entryOf(list: Readonly<Record<string, string>>, type: string, field: string): string | undefined {
  const entries = list[type]?.split(' ').map((entry) => entry.split('='));
  const entry = entries?.find(([name]) => name === field);
  return entry && (entry[1] ?? '');
}

export function isLaterField(type: string, field: string): boolean {
  return entryOf(LATER, type, field) !== undefined;
}

/** What replaced a former field, or '' if nothing did. Undefined if it is no former field. */
export function heirOf(type: string, field: string): string | undefined {
  return entryOf(FORMER, type, field);
}

/** Whether a server of this version drops the field unread, unless someone has turned its gate on. */
export function isGated(type: string, field: string, minor: number): boolean {
  const since = entryOf(GATED, type, field);
  return since !== undefined && minor < Number(since || Infinity);
}
