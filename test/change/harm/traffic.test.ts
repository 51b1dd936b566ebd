import { edited } from '../update-cases';
import { testHarm } from './cases';
import {
  annotated,
  balancer,
  bumped,
  config,
  httpRoute,
  ingress,
  MAIN,
  openShiftRoute,
  pathTo,
  reading,
  renamed,
  service,
  web,
} from './objects';

const grpcRoute = (...matches: object[]) => edited(httpRoute, { kind: 'GRPCRoute', 'spec.rules.0.matches': matches });
const calling = (service: string, method?: string) => ({ method: { service, method } });
const fallback = edited(ingress(), { 'spec.defaultBackend': pathTo('/').backend });

testHarm([
  [
    'a Recreate workload restarts',
    [edited(web, { 'spec.strategy.type': 'Recreate' })],
    [edited(bumped(web), { 'spec.strategy.type': 'Recreate' })],
    'restart-stops-traffic Recreate',
  ],
  [
    'a selector misses',
    [web, service],
    [web, edited(service, { 'spec.selector.app': 'shop' })],
    'service-selects-nothing Deployment/ns/web',
  ],
  [
    'a workload goes to zero',
    [web, service],
    [edited(web, { 'spec.replicas': 0 }), service],
    'service-selects-nothing no running pod',
  ],
  [
    'a port is renamed',
    [web, service],
    [edited(web, { [`${MAIN}.ports.0.name`]: 'web' }), service],
    'service-selects-nothing the port http',
    'workload-restarts ports',
  ],
  [
    'a Service and its pods change labels at once',
    [web, service],
    [edited(web, { 'spec.template.metadata.labels.tier': 'a' }), edited(service, { 'spec.selector.tier': 'a' })],
    'service-selects-nothing none of the pods that run today',
    'workload-restarts metadata.labels',
  ],
  ['a workload is renamed', [web, service], [renamed(web), service]],
  [
    'a host goes',
    [ingress()],
    [ingress(undefined, 'new.example.com')],
    'route-removed shop.example.com/ is no longer served',
  ],
  [
    'a path falls to another Service',
    [ingress([pathTo('/'), pathTo('/api', 'api')])],
    [ingress()],
    'route-removed shop.example.com/api now falls',
  ],
  ['a path is covered by a wider one', [ingress([pathTo('/api')])], [ingress()]],
  ['an Ingress becomes an HTTPRoute', [ingress()], [httpRoute]],
  ['an Ingress becomes an OpenShift Route', [ingress()], [openShiftRoute]],
  ['an OpenShift Route goes', [openShiftRoute, service], [service], 'route-removed shop.example.com/ is no longer'],
  [
    'an OpenShift Route loses TLS',
    [edited(openShiftRoute, { 'spec.tls': { termination: 'edge' } })],
    [openShiftRoute],
    'tls-removed no longer has TLS',
  ],
  [
    'an OpenShift Route loses its allow-list',
    [annotated(openShiftRoute, { 'haproxy.router.openshift.io/ip_allowlist': '10.0.0.0/8' })],
    [openShiftRoute],
    'guard-removed without allow-list',
  ],
  [
    'a gRPC service goes',
    [grpcRoute(calling('a.Cart'), calling('a.Till'))],
    [grpcRoute(calling('a.Cart'))],
    'route-removed shop.example.com/a.Till is no longer',
  ],
  ['a gRPC method is covered by its service', [grpcRoute(calling('a.Cart', 'Add'))], [grpcRoute(calling('a.Cart'))]],
  ['a default backend goes', [fallback], [ingress()], 'route-removed its default backend'],
  ['a default backend moves to another Ingress', [fallback], [renamed(fallback)]],
  ['a default backend becomes a rule for every host', [fallback], [ingress(undefined, '')]],
  ['a routed Service goes', [ingress(), service], [ingress()], 'removed-but-used Service/ns/web'],
  [
    'a routed port goes',
    [ingress(), service],
    [ingress(), edited(service, { 'spec.ports.0.port': 81 })],
    'removed-but-used port 80',
  ],
  [
    'a ConfigMap in use goes',
    [reading('b'), config('1')],
    [reading('b')],
    'removed-but-used no new pod of Deployment/ns/web',
  ],
  ['a load balancer is renamed', [balancer], [renamed(balancer)], 'load-balancer-replaced gives up'],
  [
    'a load balancer turns internal',
    [balancer],
    [annotated(balancer, { 'service.beta.kubernetes.io/aws-load-balancer-scheme': 'internal' })],
    'load-balancer-replaced scheme',
  ],
]);
