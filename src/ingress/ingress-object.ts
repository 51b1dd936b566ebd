import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { emit, unlessEmpty } from '../common/emit';
import { groupBy } from '../manifest/json';
import { IngressRequest } from './dialect';
import { hostsOf } from './rules';

/** Writes an Ingress. `request.annotations` are the final ones. */
export function emitIngress(scope: Construct, id: string, request: IngressRequest): ApiObject {
  const { name, namespace, labels, annotations, rules } = request;
  const hosts = hostsOf(rules);
  return emit(scope, id, 'Ingress', {
    metadata: { name, namespace, labels: unlessEmpty(labels), annotations: unlessEmpty(annotations) },
    spec: {
      ingressClassName: request.className,
      // A resolver reads its hosts from the rules.
      tls:
        request.tls && request.resolverName === undefined
          ? [{ hosts: unlessEmpty(hosts), secretName: request.tlsSecretName }]
          : undefined,
      rules: [...groupBy(rules, ({ host }) => host)].map(([host, paths]) => ({
        host,
        http: {
          paths: paths.map(({ path, pathType, serviceName, servicePort, servicePortName }) => ({
            path,
            pathType,
            backend: {
              service: {
                name: serviceName,
                port: servicePortName !== undefined ? { name: servicePortName } : { number: servicePort },
              },
            },
          })),
        },
      })),
    },
  });
}
