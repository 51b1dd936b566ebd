// The fields of an ACME solver, which Issuers, ClusterIssuers and Challenges all have.
import {
  ANYTHING,
  arrayOf,
  atomic,
  between,
  BOOLEAN,
  each,
  INT32,
  INT64,
  INT_OR_STRING,
  keyedBy,
  mapOf,
  object,
  oneOf,
  Schema,
  STRING,
  STRING_MAP,
  STRINGS,
} from './words';

export const SECRET_KEY = object({ key: STRING }, { name: STRING });
export const SERVICE_ACCOUNT = object({ audiences: STRINGS }, { name: STRING });
export const METADATA = object({ labels: STRING_MAP, annotations: STRING_MAP });

function dns01(): Schema {
  const azureDNS = object(
    {
      ...each(STRING, 'hostedZoneName tenantID clientID'),
      clientSecretSecretRef: SECRET_KEY,
      managedIdentity: object(each(STRING, 'tenantID clientID resourceID')),
      environment: oneOf('AzurePublicCloud', 'AzureChinaCloud', 'AzureGermanCloud', 'AzureUSGovernmentCloud'),
      zoneType: oneOf('AzurePublicZone', 'AzurePrivateZone'),
    },
    each(STRING, 'subscriptionID resourceGroupName'),
  );
  const route53 = object({
    ...each(STRING, 'region hostedZoneID role accessKeyID'),
    ...each(SECRET_KEY, 'accessKeyIDSecretRef secretAccessKeySecretRef'),
    auth: object({}, { kubernetes: object({}, { serviceAccountRef: SERVICE_ACCOUNT }) }),
  });
  const rfc2136 = object(
    { ...each(STRING, 'tsigKeyName tsigAlgorithm'), tsigSecretSecretRef: SECRET_KEY, protocol: oneOf('TCP', 'UDP') },
    { nameserver: STRING },
  );
  const akamaiKeys = each(SECRET_KEY, 'accessTokenSecretRef clientTokenSecretRef clientSecretSecretRef');
  return object({
    cnameStrategy: oneOf('None', 'Follow'),
    acmeDNS: object({}, { host: STRING, accountSecretRef: SECRET_KEY }),
    akamai: object({}, { serviceConsumerDomain: STRING, ...akamaiKeys }),
    azureDNS,
    cloudDNS: object({ hostedZoneName: STRING, serviceAccountSecretRef: SECRET_KEY }, { project: STRING }),
    cloudflare: object({ email: STRING, ...each(SECRET_KEY, 'apiTokenSecretRef apiKeySecretRef') }),
    digitalocean: object({}, { tokenSecretRef: SECRET_KEY }),
    rfc2136,
    route53,
    webhook: object({ config: ANYTHING }, each(STRING, 'groupName solverName')),
  });
}

function affinity(): Schema {
  const requirements = arrayOf(object({ values: STRINGS }, each(STRING, 'key operator')));
  const nodeTerm = atomic(object(each(requirements, 'matchExpressions matchFields')));
  const selector = atomic(object({ matchLabels: STRING_MAP, matchExpressions: requirements }));
  const podTerm = object(
    {
      ...each(selector, 'labelSelector namespaceSelector'),
      ...each(STRINGS, 'namespaces matchLabelKeys mismatchLabelKeys'),
    },
    { topologyKey: STRING },
  );
  const terms = (required: Schema, preferred: Record<string, Schema>): Schema =>
    object({
      requiredDuringSchedulingIgnoredDuringExecution: required,
      preferredDuringSchedulingIgnoredDuringExecution: arrayOf(object({}, { weight: INT32, ...preferred })),
    });
  return object({
    nodeAffinity: terms(atomic(object({}, { nodeSelectorTerms: arrayOf(nodeTerm) })), { preference: nodeTerm }),
    ...each(terms(arrayOf(podTerm), { podAffinityTerm: podTerm }), 'podAffinity podAntiAffinity'),
  });
}

function podTemplate(): Schema {
  const number = String.raw`(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))`;
  const quantity = { pattern: `^${number}(([KMGTPE]i)|[numkMGTPE]|([eE]${number}))?$`, ...INT_OR_STRING };
  const securityContext = object({
    ...each(INT64, 'runAsUser runAsGroup fsGroup'),
    runAsNonRoot: BOOLEAN,
    supplementalGroups: arrayOf(INT64),
    fsGroupChangePolicy: STRING,
    seLinuxOptions: object(each(STRING, 'user role type level')),
    seccompProfile: object({ localhostProfile: STRING }, { type: STRING }),
    sysctls: arrayOf(object({}, each(STRING, 'name value'))),
  });
  const spec = object({
    ...each(STRING, 'serviceAccountName priorityClassName'),
    nodeSelector: STRING_MAP,
    affinity: affinity(),
    tolerations: arrayOf(object({ ...each(STRING, 'key operator value effect'), tolerationSeconds: INT64 })),
    imagePullSecrets: keyedBy('name', atomic(object({ name: { default: '', ...STRING } }))),
    resources: object(each(mapOf(quantity), 'requests limits')),
    securityContext,
  });
  return object({ metadata: METADATA, spec });
}

/** The Gateway API's reference from a route to its Gateway. */
function parentReference(): Schema {
  const label = '[a-z0-9]([-a-z0-9]*[a-z0-9])?';
  const subdomain = `^${label}(\\.${label})*$`;
  const upTo = (maxLength: number): Schema => ({ maxLength, minLength: 1, ...STRING });
  return object(
    {
      group: { default: 'gateway.networking.k8s.io', maxLength: 253, pattern: `^$|${subdomain}`, ...STRING },
      kind: { default: 'Gateway', pattern: '^[a-zA-Z]([-a-zA-Z0-9]*[a-zA-Z0-9])?$', ...upTo(63) },
      namespace: { pattern: `^${label}$`, ...upTo(63) },
      sectionName: { pattern: subdomain, ...upTo(253) },
      port: between(1, 65535, INT32),
    },
    { name: upTo(253) },
  );
}

function http01(): Schema {
  const pod = { serviceType: STRING, podTemplate: podTemplate() };
  return object({
    ingress: object({
      ...pod,
      ...each(STRING, 'ingressClassName class name'),
      ingressTemplate: object({ metadata: METADATA }),
    }),
    gatewayHTTPRoute: object({ ...pod, labels: STRING_MAP, parentRefs: arrayOf(parentReference()) }),
  });
}

export function solverSchema(): Schema {
  const selector = object({ matchLabels: STRING_MAP, dnsNames: STRINGS, dnsZones: STRINGS });
  return object({ selector, http01: http01(), dns01: dns01(), waitInsteadOfSelfCheck: STRING });
}
