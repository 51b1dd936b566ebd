import { edited } from '../update-cases';
import { testHarm } from './cases';
import { annotated, httpRoute, ingress, object, openShiftRoute, service } from './objects';

const secret = object('v1', 'Secret', 'tls');
const withSecret = edited(ingress(), { 'spec.tls': [{ secretName: 'tls' }] });
const certificate = object('cert-manager.io/v1', 'Certificate', 'shop', { spec: { secretName: 'tls' } });
const gateway = object('gateway.networking.k8s.io/v1', 'Gateway', 'edge', {
  spec: { listeners: [{ tls: { certificateRefs: [{ name: 'tls' }] } }] },
});
const ingressClass = { apiVersion: 'networking.k8s.io/v1', kind: 'IngressClass', metadata: { name: 'edge' } };
const middleware = object('traefik.io/v1alpha1', 'Middleware', 'zip', { spec: { compress: {} } });
const zipped = annotated(ingress(), { 'traefik.ingress.kubernetes.io/router.middlewares': 'ns-zip@kubernetescrd' });
const fallback = object('networking.k8s.io/v1', 'Ingress', 'rest', {
  spec: { defaultBackend: { service: { name: 'web', port: { number: 80 } } } },
});
const fromAfar = edited(httpRoute, { 'metadata.namespace': 'far', 'spec.rules.0.backendRefs.0.namespace': 'ns' });

const canary = object('flagger.app/v1beta1', 'Canary', 'web', {
  spec: { targetRef: { kind: 'Deployment', name: 'web' } },
});

const NEEDS: [string, any, any][] = [
  ["an Ingress's certificate", withSecret, secret],
  ["a Gateway's certificate", gateway, secret],
  ["a route's Gateway", httpRoute, gateway],
  ["an Ingress's class", edited(ingress(), { 'spec.ingressClassName': 'edge' }), ingressClass],
  ["an Ingress's Middleware", zipped, middleware],
  ['a default backend', fallback, service],
  ['a backend in another namespace', fromAfar, service],
  ["a GRPCRoute's backend", edited(httpRoute, { kind: 'GRPCRoute' }), service],
  ["an OpenShift Route's backend", openShiftRoute, service],
];

testHarm([
  ...NEEDS.map(([title, user, needed]): [string, any[], any[], string] => [
    `${title} goes`,
    [user, needed],
    [user],
    `removed-but-used still needs ${needed.kind}/`,
  ]),
  [
    'a Service that something also makes loses its port',
    [ingress(), service, canary],
    [ingress(), edited(service, { 'spec.ports.0.port': 81 }), canary],
    'removed-but-used still needs port 80 of Service/',
  ],
  ['a Certificate takes over the Secret', [withSecret, secret], [withSecret, certificate]],
  [
    "a Middleware moves to Traefik's new group",
    [zipped, { ...middleware, apiVersion: 'traefik.containo.us/v1alpha1' }],
    [zipped, middleware],
  ],
]);
