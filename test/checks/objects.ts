// The smallest valid object of each kind, with room for the one field that a case is about.

export function object(apiVersion: string, kind: string, metadata: object = {}, rest: object = {}): any {
  return { apiVersion, kind, metadata: { name: 'a', ...metadata }, ...rest };
}

export const configMap = (metadata: object = {}, rest: object = {}) => object('v1', 'ConfigMap', metadata, rest);
export const annotated = (annotations: unknown) => configMap({ annotations });
export const service = (spec: object, metadata: object = {}) => object('v1', 'Service', metadata, { spec });

export function podSpec(container: object = {}, pod: object = {}) {
  return { containers: [{ name: 'app', image: 'app', ...container }], ...pod };
}

export function deployment(container: object = {}, pod: object = {}, template: object = {}) {
  const labels = { app: 'a' };
  return object(
    'apps/v1',
    'Deployment',
    {},
    {
      spec: {
        selector: { matchLabels: labels },
        template: { metadata: { labels, ...template }, spec: podSpec(container, pod) },
      },
    },
  );
}

export function job(metadata: object = {}, spec: object = {}) {
  return object('batch/v1', 'Job', metadata, {
    spec: { template: { spec: podSpec({}, { restartPolicy: 'Never' }) }, ...spec },
  });
}

export function claim(storage: unknown, spec: object = {}) {
  return object(
    'v1',
    'PersistentVolumeClaim',
    {},
    { spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage } }, ...spec } },
  );
}

export const BACKEND = { service: { name: 'web', port: { number: 80 } } };

export function ingress(spec: object = {}, metadata: object = {}) {
  return object('networking.k8s.io/v1', 'Ingress', metadata, { spec: { defaultBackend: BACKEND, ...spec } });
}

export function crd(kind: string, spec: object, version: object = {}) {
  const plural = `${kind.toLowerCase()}s`;
  const schema = { openAPIV3Schema: { type: 'object', properties: { spec } } };
  return object(
    'apiextensions.k8s.io/v1',
    'CustomResourceDefinition',
    { name: `${plural}.example.com` },
    {
      spec: {
        group: 'example.com',
        scope: 'Namespaced',
        names: { kind, plural },
        versions: [{ name: 'v1', served: true, storage: true, schema, ...version }],
      },
    },
  );
}
