import { ApiObject, App, Duration } from 'cdk8s';
import {
  CertManagerInstall,
  CertManagerStack,
  CloudIdentity,
  ConfigurableIngress,
  IngressMiddleware,
  IngressTls,
  PodVolume,
  TlsVersion,
  Traefik,
  TraefikCertificate,
  TraefikChallenge,
  TraefikCrds,
  TraefikLoadBalancer,
  TraefikProps,
  TraefikProtocol,
  TraefikServiceType,
  WaveChart,
  Waves,
} from 'cdk8s-waves';
import { failureOf, only } from '../support/charts';
import {
  containerOf,
  errorsOf,
  flagsOf,
  plain,
  podOf,
  portsOf,
  synthesise,
  validate,
  warnings,
  warningsOf,
  withAcme,
} from './support';

const { HTTP, TCP, UDP } = TraefikProtocol;
const password = [IngressMiddleware.basicAuth('users')];

describe('certificates', () => {
  test('an issuer fills the default certificate, beside Traefik', () => {
    const manifests = synthesise((chart) => {
      const issuer = new CertManagerStack(chart, 'pki', { install: CertManagerInstall.existing() }).addCaIssuer('ca');
      new Traefik(chart, 'traefik', { defaultCertificate: TraefikCertificate.fromIssuer(issuer, ['*.example.com']) });
    });
    const { secretName } = only(manifests, 'TLSStore', 'default').spec.defaultCertificate;

    expect(only(manifests, 'Certificate', secretName)).toMatchObject({
      metadata: { namespace: 'traefik' },
      spec: { secretName, dnsNames: ['*.example.com'] },
    });
  });

  test("an issuer's HTTP-01 challenge for it gets past the redirect", () => {
    const bypassWith = (add: 'addAcmeIssuer' | 'addCaIssuer') => {
      const manifests = synthesise((chart) => {
        const issuer = new CertManagerStack(chart, 'pki', { install: CertManagerInstall.existing() })[add]('signer');
        new Traefik(chart, 'traefik', { defaultCertificate: TraefikCertificate.fromIssuer(issuer, ['example.com']) });
      });
      return flagsOf(manifests)['entrypoints.web.allowacmebypass'];
    };

    expect([bypassWith('addAcmeIssuer'), bypassWith('addCaIssuer')]).toEqual(['true', undefined]);
  });

  test("the resolver orders it, and the dashboard's", () => {
    const manifests = withAcme({
      challenge: TraefikChallenge.dns01({ provider: 'route53' }),
      defaultCertificate: TraefikCertificate.fromResolver(['example.com', '*.example.com']),
      dashboard: {
        host: 'a.example.org',
        middlewares: password,
        certificate: TraefikCertificate.fromResolver(['a.example.org']),
      },
      certificateDuration: Duration.days(6),
    });

    expect(only(manifests, 'TLSStore').spec).toEqual({
      defaultGeneratedCert: { resolver: 'acme', domain: { main: 'example.com', sans: ['*.example.com'] } },
    });
    expect(only(manifests, 'IngressRoute').spec.tls).toEqual({
      certResolver: 'acme',
      domains: [{ main: 'a.example.org' }],
    });
    expect(flagsOf(manifests)['certificatesresolvers.acme.acme.certificatesduration']).toBe('144');
  });

  test('two Traefiks cannot each have defaults', () => {
    const found = warningsOf((chart) =>
      ['outer', 'inner'].map((name) => new Traefik(chart, name, { name, namespace: name, tlsOptions: {} })),
    );

    expect(found).toEqual(['several-default-tls']);
  });
});

test('an autoscaler owns the number of pods, which are still spread and budgeted', () => {
  const manifests = plain({ autoscaling: { maxReplicas: 6, memoryPercent: 70 } });
  const { minReplicas, metrics } = only(manifests, 'HorizontalPodAutoscaler').spec;

  expect(only(manifests, 'Deployment').spec).not.toHaveProperty('replicas');
  expect([minReplicas, ...metrics.map(({ resource }: any) => resource.target.averageUtilization)]).toEqual([2, 80, 70]);
  expect(podOf(manifests).topologySpreadConstraints).toHaveLength(2);
  expect(only(manifests, 'PodDisruptionBudget')).toBeDefined();
});

test('the ServiceMonitor selects the metrics Service alone, and the policy opens that port to Prometheus alone', () => {
  const manifests = plain({
    metrics: { serviceMonitor: { interval: Duration.minutes(1) } },
    networkPolicy: { metricsNamespaces: ['monitoring'], egressCidrs: ['192.0.2.1/32'] },
    extraArgs: ['--entrypoints.ssh.address=:2222'],
  });
  const { selector, endpoints } = only(manifests, 'ServiceMonitor').spec;
  const { ingress, egress } = only(manifests, 'NetworkPolicy').spec;

  expect(only(manifests, 'Service', 'traefik-metrics').metadata.labels).toMatchObject(selector.matchLabels);
  expect(only(manifests, 'Service', 'traefik').metadata.labels).not.toMatchObject(selector.matchLabels);
  expect([portsOf(manifests)[endpoints[0].targetPort], endpoints[0].interval]).toEqual([9100, '60s']);
  expect(ingress.map(({ ports }: any) => ports.map(({ port }: any) => port))).toEqual([
    [8000, 8443, 2222, 8080],
    [9100],
  ]);
  expect(ingress[1].from[0].namespaceSelector.matchExpressions[0].values).toEqual(['monitoring']);
  expect(egress[0].to).toEqual([{ namespaceSelector: {} }, { ipBlock: { cidr: '192.0.2.1/32' } }]);
  expect(
    only(plain({ metrics: {}, networkPolicy: { metricsNamespaces: [] } }), 'NetworkPolicy').spec.ingress,
  ).toHaveLength(1);
});

test('the policy opens the metrics that extraArgs turn on', () => {
  const manifests = plain({ networkPolicy: {}, extraArgs: ['--entrypoints.metrics.address=:9200'] });

  expect(only(manifests, 'NetworkPolicy').spec.ingress[1].ports).toEqual([{ port: 9200, protocol: 'TCP' }]);
});

test.each<[string | undefined, TraefikProps]>([
  ['inner', { className: 'inner' }],
  ['routes', { extraArgs: ['--providers.kubernetesCRD.ingressClass=routes'] }],
  [undefined, { className: 'inner', extraArgs: ['--providers.kubernetescrd.ingressclass='] }],
])('the dashboard and the deny routes have the class %s with %j', (className, props) => {
  const manifests = synthesise((chart) => {
    const dashboard = { host: 'traefik.example.com', middlewares: password };
    const controller = new Traefik(chart, 'traefik', { installCrds: false, dashboard, ...props });
    const backend = { namespace: 'default', host: 'shop.example.com', serviceName: 'shop', servicePort: 80 };
    const tls = IngressTls.fromSecret('tls');
    new ConfigurableIngress(chart, 'shop', { ...backend, controller, tls, middlewares: password });
  });
  const routes = manifests.filter(({ kind }) => kind === 'IngressRoute');

  expect(routes.map(({ metadata }) => metadata.annotations['kubernetes.io/ingress.class'])).toEqual([
    className,
    className,
    className,
  ]);
});

test('a change of identity changes the pod, whichever prop makes it', () => {
  const templateWith = (props: TraefikProps) => JSON.stringify(only(plain(props), 'Deployment').spec.template);
  const identities: TraefikProps[] = [
    {},
    { identity: CloudIdentity.gcp('dns@shop.iam.gserviceaccount.com') },
    { identity: CloudIdentity.gcp('other@shop.iam.gserviceaccount.com') },
    { serviceAccountAnnotations: { 'eks.amazonaws.com/role-arn': 'any' } },
  ];

  expect(new Set(identities.map(templateWith)).size).toBe(4);
});

test("pod options join the store's own", () => {
  const manifests = withAcme({
    podLabels: { team: 'edge' },
    env: { TZ: 'UTC' },
    volumes: { '/plugins-storage': PodVolume.emptyDir() },
  });
  const { env, volumeMounts } = containerOf(manifests);

  expect(env.map(({ name }: any) => name)).toEqual(['ACME_STORE', 'TZ']);
  expect(volumeMounts.map(({ mountPath }: any) => mountPath)).toEqual([
    '/tmp',
    '/data',
    '/etc/acme',
    '/plugins-storage',
  ]);
  expect(only(manifests, 'Deployment').spec.template.metadata.labels.team).toBe('edge');
});

test('installCrds leaves the CRDs out, and find gives an object to patch', () => {
  const manifests = synthesise((chart) => {
    const traefik = new Traefik(chart, 'traefik', { installCrds: false });
    traefik.find('IngressClass', 'traefik').metadata.addLabel('team', 'edge');
  });

  expect(manifests.map(({ kind }) => kind)).not.toContain('CustomResourceDefinition');
  expect(only(manifests, 'IngressClass').metadata.labels.team).toBe('edge');
});

test.each(['the same chart', 'an earlier one'])("an alias is refused beside another's class in %s", (where) => {
  const failure = failureOf(() =>
    validate((chart) => {
      const home = where === 'the same chart' ? chart : new WaveChart(App.of(chart), 'base');
      if (home !== chart) chart.addDependency(home);
      const [metadata, spec] = [{ name: 'nginx' }, { controller: 'k8s.io/ingress-nginx' }];
      new ApiObject(home, 'nginx', { apiVersion: 'networking.k8s.io/v1', kind: 'IngressClass', metadata, spec });
      new Traefik(chart, 'traefik', { classAliases: ['nginx'] });
    }),
  );

  expect(failure).toMatch(/duplicate.*IngressClass.nginx|class-taken.*k8s.io\/ingress-nginx/);
});

test.each<[string[], TraefikProps]>([
  [['no-published-address'], { serviceType: TraefikServiceType.NODE_PORT }],
  [['no-published-address'], { entryPoints: { web: { hostPort: 80 } } }],
  [[], { entryPoints: { web: { hostPort: 80 } }, serviceType: TraefikServiceType.CLUSTER_IP }],
  [['unreachable-entry-point'], { entryPoints: { web: { containerPort: 80 } } }],
  [['old-traefik'], { version: 'v3.3.6' }],
  [['old-traefik'], { image: 'registry.example.com:5000/traefik:2.11@sha256:ab' }],
  [['old-traefik'], { image: 'rancher/mirrored-library-traefik:3.6.2' }],
  [['vulnerable-traefik'], { version: '3.7.9' }],
  [['vulnerable-traefik'], { image: 'traefik:v3.7.12-alpine' }],
  [[], { image: 'traefik:v3.7' }],
  [[], { version: 'v3.8.0' }],
  [[], { image: 'registry.example.com/edge:1.4.2' }],
  [['unreachable-entry-point'], { extraArgs: ['--entrypoints.web.address=127.0.0.1:8000'] }],
  [['unreachable-entry-point'], { extraArgs: ['--entrypoints.traefik.address=:$(PORT)'] }],
  [['unreachable-entry-point'], { extraArgs: ['--ping=false'] }],
])('the warnings are %j for %j', (ids, props) => {
  expect(warnings({ installCrds: false, ...props })).toEqual(ids);
});

test.each<[string[], TraefikProps]>([
  [['open-dashboard'], { extraArgs: ['--api.insecure'] }],
  [['open-dashboard'], { extraArgs: ['--API.insecure=1'] }],
  [['inline-credential'], { env: { HTTPS_PROXY: 'http://me:hunter2@proxy.example.com' } }],
  [['inline-credential'], { extraArgs: ['--metrics.influxdb2.token=hunter2'] }],
  [[], { extraArgs: ['--metrics.influxdb2.token=$(TOKEN)', '--accesslog.fields.headers.names.Authorization=drop'] }],
])('the errors are %j for %j, until they are waived', (ids, props) => {
  const add = (chart: WaveChart) => new Traefik(chart, 'traefik', { installCrds: false, ...props });

  expect(errorsOf(add)).toEqual(ids);
  for (const id of ids) expect(errorsOf((chart) => Waves.of(add(chart)).waive(id, 'a test cluster'))).toEqual([]);
});

test.each<[string, TraefikProps]>([
  ['entryPoints.ssh has no port', { entryPoints: { ssh: { protocol: TCP } } }],
  ["entryPoints.metrics is the construct's own", { entryPoints: { metrics: { port: 9100 } } }],
  ['entryPoints.web.protocol is TCP', { entryPoints: { web: { protocol: TCP } } }],
  ['websecure and lan both have port 443/TCP of the main Service', { entryPoints: { lan: { port: 443 } } }],
  ['both have containerPort 8080/TCP', { entryPoints: { web: { containerPort: 8080 } } }],
  ['entryPoints.lan.service is "lna"', { entryPoints: { lan: { port: 443, service: 'lna' } } }],
  ['no entry point is on services.lan', { services: { lan: {} } }],
  ['entryPoints.old.redirectTo is "web"', { entryPoints: { old: { protocol: HTTP, port: 81, redirectTo: 'web' } } }],
  ['entryPoints.web.http3 is set', { entryPoints: { web: { http3: true } } }],
  [
    'loadBalancer is set on a NodePort',
    { serviceType: TraefikServiceType.NODE_PORT, loadBalancer: TraefikLoadBalancer.gcp() },
  ],
  [
    'websecure-h3 takes UDP',
    { entryPoints: { websecure: { http3: true } }, loadBalancer: TraefikLoadBalancer.awsNlb({ proxyProtocol: true }) },
  ],
  ['both have a port named lan-h3', { entryPoints: { lan: { port: 1, http3: true }, 'lan-h3': { port: 2 } } }],
  [
    'set containerPort to 8053 on both',
    {
      entryPoints: { 'dns-tcp': { protocol: TCP, port: 53 }, 'dns-udp': { protocol: UDP, port: 53 } },
      loadBalancer: TraefikLoadBalancer.awsNlb(),
    },
  ],
  ['installCrds is false, and crds says which to install', { installCrds: false, crds: TraefikCrds.compact() }],
  ['loadBalancerSourceRanges is empty', { loadBalancerSourceRanges: [] }],
  ['open-dashboard', { dashboard: { host: 'a.example.com', middlewares: [] } }],
  [
    'open-dashboard',
    { dashboard: { host: 'a.example.com', middlewares: [IngressMiddleware.headers({ response: { A: 'b' } })] } },
  ],
  ['dashboard.entryPoint is "web"', { dashboard: { host: 'a.example.com', middlewares: password, entryPoint: 'web' } }],
  [
    'or set allowCrossNamespace',
    { dashboard: { host: 'a.example.com', middlewares: [IngressMiddleware.existing('sso', { namespace: 'auth' })] } },
  ],
  ['defaultCertificate needs a resolver', { defaultCertificate: TraefikCertificate.fromResolver(['example.com']) }],
  [
    'tlsOptions.cipherSuites is "ECDHE-RSA-AES128-GCM-SHA256"',
    { tlsOptions: { cipherSuites: ['ECDHE-RSA-AES128-GCM-SHA256'] } },
  ],
  ['those of TLS 1.3 are fixed', { tlsOptions: { minVersion: TlsVersion.TLS_1_3, cipherSuites: [] } }],
  ['timeouts.read is 0.5s', { timeouts: { read: Duration.millis(500) } }],
  ['logs.access.statusCodes is "5xx"', { logs: { access: { statusCodes: ['5xx'] } } }],
  ['replicas and daemonSet each say', { replicas: 2, daemonSet: true }],
  ['autoscaling.maxReplicas is 1', { autoscaling: { maxReplicas: 1 } }],
  ['set resources.requests.cpu', { autoscaling: { maxReplicas: 3 }, resources: {} }],
  ['invalid-identity', { identity: CloudIdentity.aws('dns') }],
  ['podLabels sets app.kubernetes.io/name', { podLabels: { 'app.kubernetes.io/name': 'edge' } }],
  ['volumes sets /tmp', { volumes: { '/tmp': PodVolume.emptyDir() } }],
  ['TRAEFIK_LOG_LEVEL has no effect', { env: { TRAEFIK_LOG_LEVEL: 'DEBUG' } }],
  ['networkPolicy.egressCidrs is "192.0.2.1"', { networkPolicy: { egressCidrs: ['192.0.2.1'] } }],
])('refused: %s', (message, props) => {
  expect(failureOf(() => plain({ installCrds: false, ...props }))).toContain(message);
});

test.each<[string, object]>([
  ['acme-single-replica: daemonSet is set', { daemonSet: true }],
  ['acme-single-replica: autoscaling is set', { autoscaling: { maxReplicas: 2 } }],
  ['wildcard-needs-dns01', { defaultCertificate: TraefikCertificate.fromResolver(['*.example.com']) }],
  ['env sets ACME_STORE', { env: { ACME_STORE: '/tmp/store' } }],
  ['certificateDuration in hours is 0.5', { certificateDuration: Duration.minutes(30) }],
])('refused with a store: %s', (message, props) => {
  expect(failureOf(() => withAcme(props))).toContain(message);
});
