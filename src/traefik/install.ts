import { ApiObject, Lazy } from 'cdk8s';
import { Construct } from 'constructs';
import { ExactObject } from '../chart/exact-object';
import { validateLater } from '../chart/problems';
import { Waves } from '../chart/waves';
import { emit, emitNamespace } from '../common/emit';
import { emitServiceMonitor, MetricsOptions } from '../common/metrics';
import { emitNetworkPolicy, NetworkPolicyOptions } from '../common/network-policy';
import { IIngressController } from '../ingress/controller';
import { IIngressDialect } from '../ingress/dialect';
import { HttpEntryPoint } from '../ingress/dialect-options';
import { TraefikDialect } from '../ingress/dialects/traefik/dialect';
import { GATEWAY_API } from '../model/ecosystems/gateways';
import { TRAEFIK_CONTROLLER } from '../model/ecosystems/traefik';
import { STOCK_CLASS } from '../model/routes/traefik-installs';
import { Flags, isOn, toArguments, valueAmong } from './arguments';
import { TraefikCrds } from './crds';
import { DashboardOwner, emitDashboard } from './dashboard';
import { socketsOf, speaksHttp, TraefikProtocol } from './entry-points';
import { emitRbac } from './rbac';
import { emitService, proxyProtocolProblems, seesClientAddress } from './services';
import { Settings } from './settings';
import { emitDefaultCertificate, emitTlsOptions } from './tls';
import { emitWorkload, StorePod } from './workload';

const GATEWAY_V1 = `${GATEWAY_API}/v1`;

/** Adds the objects that both constructs have. `flags` is read at synthesis, since an issuer may still change them. */
export function install(
  scope: Construct & IIngressController,
  settings: Settings,
  flags: () => Flags,
  store?: StorePod,
): { workload: ApiObject; service: ApiObject } {
  const { namespace, metadata } = settings;
  emitNamespace(scope, namespace);
  if (settings.installCrds ?? true) (settings.crds ?? TraefikCrds.compact())._emit(scope);
  emitRbac(scope, settings);
  emitIngressClasses(scope, settings);

  const args = Lazy.any({ produce: () => toArguments(flags(), settings.extraArgs) });
  const workload = emitWorkload(scope, settings, args, store);
  const [service] = settings.allServices.map((each) => {
    const object = emitService(scope, each, settings, settings.allowListed);
    validateLater(scope, () => proxyProtocolProblems(each, object, workload));
    return object;
  });

  const owner: DashboardOwner = {
    controller: scope,
    metadata,
    routeClass: routeClassOf(settings),
    allowCrossNamespace:
      settings.allowCrossNamespace ??
      valueAmong(settings.extraArgs, 'providers.kubernetescrd.allowcrossnamespace') === 'true',
    entryPoints: httpEntryPointsOf(settings),
    allowListed: settings.allowListed,
  };
  if (settings.gateway) emitGateway(scope, settings, workload);
  if (settings.defaultCertificate) emitDefaultCertificate(scope, settings.defaultCertificate, owner);
  if (settings.tlsOptions) emitTlsOptions(scope, settings.tlsOptions, owner);
  if (settings.dashboard) emitDashboard(scope, settings.dashboard, owner);
  if (settings.metrics) emitMetrics(scope, settings, settings.metrics);
  if (settings.networkPolicy) emitPolicy(scope, settings, settings.networkPolicy);
  return { workload, service };
}

export function dialectOf(settings: Settings): IIngressDialect {
  const entryPoints = httpEntryPointsOf(settings);
  const { undeclared } = settings.listeners;
  const options = {
    controllerRedirects: settings.httpsRedirect,
    seesClientAddress: entryPoints.some(({ name, seesClientAddress }) => name === 'websecure' && seesClientAddress),
    strictPrefixMatching:
      valueAmong(settings.extraArgs, 'providers.kubernetesingress.strictprefixmatching') !== 'false',
    allowEmptyServices: valueAmong(settings.extraArgs, 'providers.kubernetesingress.allowemptyservices') !== 'false',
    crdIngressClass: routeClassOf(settings),
    hasDefaultCertificate: settings.defaultCertificate !== undefined,
    entryPoints: [...entryPoints, ...undeclared.map(({ name, tls }) => ({ name, tls }))],
  };
  return new TraefikDialect(options, settings.allowListed);
}

/** The class by which this Traefik picks its IngressRoutes. */
function routeClassOf({ extraArgs, className }: Settings): string {
  return (valueAmong(extraArgs, 'providers.kubernetescrd.ingressclass') ?? className) || STOCK_CLASS;
}

function httpEntryPointsOf({ allServices, extraArgs }: Settings): HttpEntryPoint[] {
  return allServices.flatMap((service) =>
    service.entryPoints.filter(speaksHttp).map((entryPoint) => ({
      name: entryPoint.name,
      tls: entryPoint.protocol === TraefikProtocol.HTTPS,
      redirects: entryPoint.redirectTo === undefined ? undefined : true,
      seesClientAddress:
        seesClientAddress(service, entryPoint) &&
        !isOn(extraArgs, `entrypoints.${entryPoint.name}.proxyprotocol.insecure`),
    })),
  );
}

function emitIngressClasses(scope: Construct, { className, classAliases, defaultClass, labels }: Settings): void {
  const emitClass = (id: string, name: string, isDefault: boolean): void => {
    const annotations = isDefault ? { 'ingressclass.kubernetes.io/is-default-class': 'true' } : undefined;
    emit(scope, id, 'IngressClass', {
      metadata: { name, labels, annotations },
      spec: { controller: TRAEFIK_CONTROLLER },
    });
  };
  emitClass('ingress-class', className, defaultClass ?? className === STOCK_CLASS);
  classAliases.forEach((alias, index) => emitClass(`alias-${index}`, alias, false));
}

/** The API server's defaults are spelt out, because Argo CD sees those inside lists as drift. */
function emitGateway(scope: Construct, settings: Settings, workload: ApiObject): void {
  const gatewayClass = new ExactObject(scope, 'gateway-class', {
    apiVersion: GATEWAY_V1,
    kind: 'GatewayClass',
    metadata: { name: settings.className, labels: settings.labels },
    spec: { controllerName: 'traefik.io/gateway-controller' },
  });
  Waves.of(gatewayClass).waitFor(workload, { reason: 'Traefik accepts it' });

  const allowedRoutes = { namespaces: { from: 'All' } };
  const certificateRefs = (settings.gateway?.tlsSecretNames ?? []).map((name) => ({ group: '', kind: 'Secret', name }));
  // Traefik matches a listener to an entry point by the container's port, not the Service's.
  const [web, websecure] = settings.listeners.entryPoints
    .slice(0, 2)
    .map(({ name, protocol, containerPort }) => ({ name, protocol, port: containerPort, allowedRoutes }));
  const secure = certificateRefs.length > 0 ? [{ ...websecure, tls: { mode: 'Terminate', certificateRefs } }] : [];
  new ExactObject(scope, 'gateway', {
    apiVersion: GATEWAY_V1,
    kind: 'Gateway',
    metadata: settings.metadata,
    spec: { gatewayClassName: gatewayClass.name, listeners: [web, ...secure] },
  });
}

/** Metrics get a Service of their own, so that no load balancer publishes them. */
function emitMetrics(scope: Construct, settings: Settings, { serviceMonitor }: MetricsOptions): void {
  const labels = { ...settings.labels, 'app.kubernetes.io/component': 'metrics' };
  const port = { name: 'metrics', port: settings.listeners.metricsPort, targetPort: 'metrics', protocol: 'TCP' };
  emit(scope, 'metrics-service', 'Service', {
    metadata: { name: `${settings.name}-metrics`, namespace: settings.namespace, labels },
    spec: { type: 'ClusterIP', selector: settings.labels, ports: [port] },
  });
  const target = { metadata: settings.metadata, selector: { matchLabels: labels }, portName: 'metrics' };
  if (serviceMonitor) emitServiceMonitor(scope, serviceMonitor, target);
}

function emitPolicy(scope: Construct, settings: Settings, options: NetworkPolicyOptions): void {
  const { entryPoints, undeclared, adminPort, metricsPort } = settings.listeners;
  const hasMetrics = settings.metrics ?? valueAmong(settings.extraArgs, 'entrypoints.metrics.address');
  const served = entryPoints
    .flatMap(socketsOf)
    .map(({ containerPort, protocol }) => ({ port: containerPort, protocol }));
  emitNetworkPolicy(scope, options, {
    metadata: settings.metadata,
    podSelector: { matchLabels: settings.labels },
    // A load balancer that targets pods may call /ping itself.
    open: [...served, ...undeclared.flatMap(({ socket }) => socket ?? []), { port: adminPort, protocol: 'TCP' }],
    metricsPort: hasMetrics ? metricsPort : undefined,
  });
}
