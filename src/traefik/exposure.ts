import { ApiObject } from 'cdk8s';
import type { k8s } from 'cdk8s-plus-28';
import { Construct } from 'constructs';
import { ExactObject } from '../chart/exact-object';
import { Waves } from '../chart/waves';
import { emit } from '../common/emit';
import { metadataOf, PORTS, Settings, STOCK_CLASS } from './settings';

const GATEWAY_API = 'gateway.networking.k8s.io/v1';

export function emitService(scope: Construct, settings: Settings): ApiObject {
  return emit<k8s.KubeServiceProps>(scope, 'service', {
    apiVersion: 'v1',
    kind: 'Service',
    metadata: { ...metadataOf(settings), annotations: settings.serviceAnnotations },
    spec: {
      type: settings.serviceType,
      selector: settings.labels,
      externalTrafficPolicy: settings.preserveClientAddress ? 'Local' : undefined,
      ports: [
        { name: 'web', port: 80, targetPort: 'web', protocol: 'TCP' },
        { name: 'websecure', port: 443, targetPort: 'websecure', protocol: 'TCP' },
      ],
    },
  });
}

export function emitIngressClasses(
  scope: Construct,
  { className, classAliases, defaultClass, labels }: Settings,
): void {
  const emitClass = (id: string, name: string, isDefault: boolean): unknown =>
    emit<k8s.KubeIngressClassProps>(scope, id, {
      apiVersion: 'networking.k8s.io/v1',
      kind: 'IngressClass',
      metadata: {
        name,
        labels,
        annotations: isDefault ? { 'ingressclass.kubernetes.io/is-default-class': 'true' } : undefined,
      },
      spec: { controller: 'traefik.io/ingress-controller' },
    });
  emitClass('ingress-class', className, defaultClass ?? className === STOCK_CLASS);
  classAliases.forEach((alias, index) => emitClass(`alias-${index}`, alias, false));
}

/** The API server's defaults are spelt out, because Argo CD sees those inside lists as drift. */
export function emitGateway(scope: Construct, settings: Settings, deployment: ApiObject): void {
  const gatewayClass = new ExactObject(scope, 'gateway-class', {
    apiVersion: GATEWAY_API,
    kind: 'GatewayClass',
    metadata: { name: settings.className, labels: settings.labels },
    spec: { controllerName: 'traefik.io/gateway-controller' },
  });
  Waves.of(gatewayClass).waitFor(deployment, { reason: 'Traefik accepts it' });
  const allowedRoutes = { namespaces: { from: 'All' } };
  const certificateRefs = (settings.gateway?.tlsSecretNames ?? []).map((name) => ({ group: '', kind: 'Secret', name }));
  // Traefik matches a listener to an entry point by the container's port, not the Service's.
  const web = { name: 'web', protocol: 'HTTP', port: PORTS.web, allowedRoutes };
  const websecure = {
    name: 'websecure',
    protocol: 'HTTPS',
    port: PORTS.websecure,
    allowedRoutes,
    tls: { mode: 'Terminate', certificateRefs },
  };
  new ExactObject(scope, 'gateway', {
    apiVersion: GATEWAY_API,
    kind: 'Gateway',
    metadata: metadataOf(settings),
    spec: { gatewayClassName: gatewayClass.name, listeners: certificateRefs.length > 0 ? [web, websecure] : [web] },
  });
}
