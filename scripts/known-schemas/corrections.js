// Where the packages differ from the projects' CRDs.
const LATER_FIELDS = require('./later-fields');

const STRING = { type: 'string' };
const BOOLEAN = { type: 'boolean' };
const ANYTHING = { 'x-kubernetes-preserve-unknown-fields': true };
const listOf = (items) => ({ type: 'array', items });
const mapWith = (properties) => ({ type: 'object', properties });

const UPDATE_MODES = ['Off', 'Initial', 'Recreate', 'InPlaceOrRecreate', 'InPlace', 'Auto'];
const POLICY = mapWith({
  gpg: mapWith({ keys: listOf(STRING), mode: STRING }),
  repos: listOf(mapWith({ url: STRING })),
});

/**
 * The fields to add or replace, by the end of the path of the map that holds them. The packages take every field that
 * is called `description` for prose, and lack those of Argo CD 3.5.
 */
const FIELDS = {
  'argoproj.io': [
    [/^AppProject\.spec(\.roles|\.syncWindows)?$/, { description: STRING }],
    [/^AppProject\.spec$/, { sourceIntegrity: mapWith({ git: mapWith({ policies: listOf(POLICY) }) }) }],
    [/^AppProject\.spec\.syncWindows$/, { syncOverrun: BOOLEAN }],
    [/^Application.*\.sources?$/, { tagPrefix: STRING }],
    [/\.plugin\.input$/, { parameters: { type: 'object', additionalProperties: ANYTHING } }],
    [/\.syncSource$/, { repoURL: STRING }],
    [/\.scmProvider\.(gitea|github)$/, { excludeArchivedRepos: BOOLEAN }],
    [/\.scmProvider\.gitlab$/, { includeArchivedRepos: BOOLEAN }],
    // The controller reads any scalar in these, and its smaller CRDs let it through.
    [/^\w*Workflow.*\.parameters$/, { description: ANYTHING, enum: listOf(ANYTHING), value: ANYTHING }],
    [/^\w*Workflow.*\.parameters(\.valueFrom)?$/, { default: ANYTHING }],
    [/^\w*Workflow.*\.histogram$/, { buckets: listOf(ANYTHING) }],
  ],
  'autoscaling.k8s.io': [[/\.updatePolicy$/, { updateMode: { ...STRING, enum: UPDATE_MODES } }]],
  'bitnami.com': [[/\.template$/, { metadata: { type: 'object', ...ANYTHING } }]],
  'cilium.io': [
    [/(Network|LocalRedirect)Policy\.specs?$/, { description: STRING }],
    [
      /^CiliumGatewayClassConfig\.spec$/,
      { description: STRING, envoy: ANYTHING, httpOptions: ANYTHING, telemetry: ANYTHING },
    ],
    [/\.egress(Deny)?$/, { toRequires: ANYTHING }],
    [/\.ingress(Deny)?$/, { fromRequires: ANYTHING }],
  ],
  'gateway.networking.k8s.io': [[/^GatewayClass\.spec$/, { description: STRING }]],
  'gateway.networking.x-k8s.io': [[/^XMesh\.spec$/, { description: STRING }]],
  'kyverno.io': [[/\.foreach$/, { preconditions: ANYTHING }]],
  'monitoring.coreos.com': [[/\.(opsgenie|pagerduty)Configs$/, { description: STRING }]],
  'postgresql.cnpg.io': [[/^Cluster\.spec$/, { description: STRING }]],
};

const OF_STORES = /\.(auth\.\w+\.(path|mountPath)|doppler\.auth\.\w+|(onboardbase|pulumi)\.\w+|webhook\.result)$/;

/** Required in the packages, though the CRD has a default for them or lets them be. */
const OPTIONAL = {
  'argoproj.io': /^\w*Workflow.*\.((container|script)\.name|schedules|volumeClaimTemplates\.(apiVersion|kind))$/,
  'external-secrets.io': OF_STORES,
  'generators.external-secrets.io': /./,
  'gateway.envoyproxy.io': /\.(type|path\.value)$/,
  'gateway.networking.k8s.io': /^GRPCRoute\.spec$/,
  'grafana.integreatly.org': /\.((to|alternateBackends)\.kind|tenantNamespace|rules\.for)$/,
  'helm.toolkit.fluxcd.io': /\.(verify\.provider|healthCheckExprs\.kind)$/,
  'image.toolkit.fluxcd.io': /\.(sourceRef\.kind|update\.strategy)$/,
  'karpenter.sh': /\.budgets\.nodes$/,
  'kustomize.toolkit.fluxcd.io': /\.healthCheckExprs\.kind$/,
  'monitoring.coreos.com': /\.(volumeClaimTemplate\.(apiVersion|kind)|routingKey)$/,
  'notification.toolkit.fluxcd.io': /^Receiver\.spec\.secretRef$/,
  'postgresql.cnpg.io': /^Cluster\.spec\.instances$|\.synchronizeReplicas\.enabled$/,
  'source.toolkit.fluxcd.io': /\.verify\.provider$/,
};

/** Whose limits the project has since widened. */
const UNLIMITED = {
  'external-secrets.io': /\.(templateFrom\.target|generatorRef\.kind|environmentType)$/,
  'generators.external-secrets.io': /\.(spec\.kind|environmentType)$/,
  'gateway.envoyproxy.io': /\.(loadBalancer\.type|filterOrder\.\w+|clientSelectors\.headers|jwt\.providers)$/,
  'karpenter.sh': /\.(consolidationPolicy|requirements\.operator)$/,
  'notification.toolkit.fluxcd.io': /^Receiver\.spec\.(type|resources\.kind)$/,
  'source.toolkit.fluxcd.io': /^GitRepository\.spec\.provider$/,
  'gateway.networking.k8s.io':
    /^GRPCRoute\.spec\.rules\.matches$|^(TCP|UDP)Route\.spec\.rules$|\.caCertificateRefs$|^TLSRoute\.spec\.hostnames$/,
};

/** The packages have no defaults. These are the ones that keep routes out of sync. */
const DEFAULTS = [
  [/^\w+Route\.spec\.parentRefs\.group$/, 'gateway.networking.k8s.io'],
  [/^\w+Route\.spec\.parentRefs\.kind$/, 'Gateway'],
  [/^\w+Route\.spec\.rules\.backendRefs\.group$/, ''],
  [/^\w+Route\.spec\.rules\.backendRefs\.kind$/, 'Service'],
  [/^\w+Route\.spec\.rules\.backendRefs\.weight$/, 1],
  [/^HTTPRoute\.spec\.rules\.matches\.path\.type$/, 'PathPrefix'],
];

/** The packages lose the pattern of Flux's durations, which knows no days. */
const FLUX_DURATION = /^\w+\.spec\.(interval|retryInterval|timeout)$/;

/** Argo Workflows fills in `{{ }}` in any text, and most of its releases set no limits. */
const isOfWorkflow = (group, path) => group === 'argoproj.io' && /^\w*Workflow/.test(path);
const LIMITS = ['enum', 'pattern', 'minLength', 'minItems', 'maxItems', 'minimum', 'maximum'];

/** The package has Go's form of parallel steps, a map around a list. A manifest has the list alone. */
function ofWorkflow(schema) {
  const { steps, ...others } = schema.properties ?? {};
  if (steps && Object.keys(others).length === 0) return steps;
  return Object.fromEntries(Object.entries(schema).filter(([keyword]) => !LIMITS.includes(keyword)));
}

/** @param path the kind, and then the names of fields. A list and its items have the same. */
function corrected(group, path, given) {
  const schema = isOfWorkflow(group, path) ? ofWorkflow(given) : given;
  const result = { ...schema };
  if (UNLIMITED[group]?.test(path)) Object.assign(result, { enum: undefined, maxItems: undefined });
  if (group.endsWith('.fluxcd.io') && FLUX_DURATION.test(path) && !/^(Alert|Provider|Receiver)\./.test(path))
    result.pattern ??= '^([0-9]+(\\.[0-9]+)?(ms|s|m|h))+$';
  if (group === 'gateway.networking.k8s.io') result.default = DEFAULTS.find(([where]) => where.test(path))?.[1];
  for (const inner of ['items', 'additionalProperties'])
    if (schema[inner]) result[inner] = corrected(group, path, schema[inner]);
  if (!schema.properties) return result;
  const fields = Object.entries(schema.properties).map(([name, inner]) => [
    name,
    corrected(group, `${path}.${name}`, inner),
  ]);
  const added = (FIELDS[group] ?? []).filter(([where]) => where.test(path)).map(([, more]) => more);
  const later = Object.entries(LATER_FIELDS[group] ?? {})
    .flatMap(([holder, names]) => (`.${path}`.endsWith(`.${holder}`) ? names.split(' ') : []))
    .filter((name) => !schema.properties[name])
    .map((name) => [name, ANYTHING]);
  const required = (schema.required ?? []).filter((name) => !OPTIONAL[group]?.test(`${path}.${name}`));
  return {
    ...result,
    properties: Object.assign(Object.fromEntries([...fields, ...later]), ...added),
    required: required.length > 0 ? required : undefined,
  };
}

module.exports.corrected = corrected;

/** Kinds that have since been given a new version with the same fields. */
module.exports.LATER_VERSIONS = {
  'gateway.networking.k8s.io/v1alpha2/TCPRoute': 'v1',
  'gateway.networking.k8s.io/v1alpha2/UDPRoute': 'v1',
};

/** Kinds that earlier releases have. Their fields are unknown, but their names are no slips of other kinds'. */
module.exports.RETIRED_KINDS = [
  ['gateway.networking.k8s.io', 'v1alpha2', 'BackendLBPolicy'],
  ['kafka.strimzi.io', 'v1beta2', 'KafkaMirrorMaker'],
];
