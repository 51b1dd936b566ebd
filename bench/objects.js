/** Four objects for each application, as plain JSON. bench/helm-chart renders the same. */
function application(index) {
  const name = `app-${index}`;
  const metadata = { name, namespace: `team-${index % 50}`, labels: { app: name } };
  return [
    { apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { LOG_LEVEL: 'info', PORT: '8080' } },
    {
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      metadata,
      spec: {
        replicas: 2,
        selector: { matchLabels: { app: name } },
        template: {
          metadata: { labels: { app: name } },
          spec: {
            containers: [
              {
                name: 'main',
                image: `registry.example.com/${name}:1.0.0`,
                ports: [{ containerPort: 8080 }],
                envFrom: [{ configMapRef: { name } }],
                resources: { requests: { cpu: '100m', memory: '128Mi' }, limits: { memory: '256Mi' } },
                readinessProbe: { httpGet: { path: '/healthz', port: 8080 } },
              },
            ],
          },
        },
      },
    },
    {
      apiVersion: 'v1',
      kind: 'Service',
      metadata,
      spec: { selector: { app: name }, ports: [{ port: 80, targetPort: 8080 }] },
    },
    {
      apiVersion: 'networking.k8s.io/v1',
      kind: 'Ingress',
      metadata,
      spec: {
        ingressClassName: 'traefik',
        rules: [
          {
            host: `${name}.example.com`,
            http: { paths: [{ path: '/', pathType: 'Prefix', backend: { service: { name, port: { number: 80 } } } }] },
          },
        ],
      },
    },
  ];
}

/** The same four as cdk8s-plus constructs. */
function addPlusApplication(kplus, scope, index) {
  const name = `app-${index}`;
  const metadata = { name, namespace: `team-${index % 50}` };
  const config = new kplus.ConfigMap(scope, `${name}-config`, { metadata, data: { LOG_LEVEL: 'info', PORT: '8080' } });
  const deployment = new kplus.Deployment(scope, name, {
    metadata,
    containers: [
      { image: `registry.example.com/${name}:1.0.0`, portNumber: 8080, envFrom: [kplus.Env.fromConfigMap(config)] },
    ],
  });
  const service = new kplus.Service(scope, `${name}-service`, {
    metadata,
    selector: deployment,
    ports: [{ port: 80, targetPort: 8080 }],
  });
  new kplus.Ingress(scope, `${name}-ingress`, {
    metadata,
    rules: [{ host: `${name}.example.com`, backend: kplus.IngressBackend.fromService(service) }],
  });
}

/**
 * Some CRDs with a resource each, and some fail-closed webhooks. Each guards a share of those kinds, and every
 * application's objects and pods.
 */
function extensions(crdCount = 200, webhookCount = 50) {
  const crds = Array.from({ length: crdCount }, (_, index) => {
    const [group, kind, plural] = [`group${index % 50}.example.com`, `Kind${index}`, `kind${index}s`];
    const schema = {
      openAPIV3Schema: {
        type: 'object',
        properties: { spec: { type: 'object', properties: { size: { type: 'integer' } } } },
      },
    };
    const spec = {
      group,
      scope: 'Namespaced',
      names: { kind, plural },
      versions: [{ name: 'v1', served: true, storage: true, schema }],
    };
    return [
      {
        apiVersion: 'apiextensions.k8s.io/v1',
        kind: 'CustomResourceDefinition',
        metadata: { name: `${plural}.${group}` },
        spec,
      },
      { apiVersion: `${group}/v1`, kind, metadata: { name: 'one', namespace: 'team-0' }, spec: { size: 1 } },
    ];
  });
  const webhooks = Array.from({ length: webhookCount }, (_, index) => {
    const [, deployment, service] = application(`hook-${index}`).map((body) => ({
      ...body,
      metadata: { ...body.metadata, namespace: 'system' },
    }));
    const { name } = service.metadata;
    return [application(`hook-${index}`)[0], deployment, service]
      .map((body) => ({ ...body, metadata: service.metadata }))
      .concat({
        apiVersion: 'admissionregistration.k8s.io/v1',
        kind: 'ValidatingWebhookConfiguration',
        metadata: { name },
        webhooks: [
          {
            name: `${name}.example.com`,
            sideEffects: 'None',
            admissionReviewVersions: ['v1'],
            clientConfig: { service: { name, namespace: 'system' } },
            namespaceSelector: {
              matchExpressions: [{ key: 'kubernetes.io/metadata.name', operator: 'NotIn', values: ['system'] }],
            },
            rules: [
              {
                apiGroups: ['', 'apps', 'networking.k8s.io', `group${index}.example.com`],
                apiVersions: ['*'],
                operations: ['CREATE'],
                resources: ['*'],
              },
            ],
          },
        ],
      });
  });
  return [...crds, ...webhooks].flat();
}

/** What every team's chart uses: the Namespaces, one CRD, and one webhook that guards it and all applications. */
function platform() {
  const names = ['system', ...Array.from({ length: 50 }, (_, index) => `team-${index}`)];
  return [...names.map((name) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } })), ...extensions(1, 1)];
}

/** The hundred objects of one team's chart: 24 applications, and four resources of the platform's CRD. */
function team(index) {
  const applications = Array.from({ length: 24 }, (_, offset) => application(index * 24 + offset));
  const resources = applications
    .slice(0, 4)
    .map(([{ metadata }]) => ({ apiVersion: 'group0.example.com/v1', kind: 'Kind0', metadata, spec: { size: 1 } }));
  return [...applications.flat(), ...resources];
}

module.exports = { application, addPlusApplication, extensions, platform, team };
