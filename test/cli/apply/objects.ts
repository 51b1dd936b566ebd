import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { BundleHeader, headerComments } from '../../../src/bundle/format';
import { orderLine } from '../../../src/bundle/order-line';
import { scratch } from '../../support/charts';

export const HOOK = 'argocd.argoproj.io/hook';

/** A copy of the object in this wave, with more annotations if given. */
export function inWave(wave: number, body: any, annotations: Record<string, string> = {}): any {
  const all = { ...body.metadata.annotations, 'argocd.argoproj.io/sync-wave': String(wave), ...annotations };
  return { ...body, metadata: { ...body.metadata, annotations: all } };
}

export function object(apiVersion: string, kind: string, path: string, fields: object = {}): any {
  const [name, namespace] = path.split('/').reverse();
  return { apiVersion, kind, metadata: { name, namespace }, ...fields };
}

export const namespace = (name: string) => object('v1', 'Namespace', name);
export const configMap = (path: string, data: object = {}) => object('v1', 'ConfigMap', path, { data });
export const claim = (path: string, spec: object = {}) =>
  object('v1', 'PersistentVolumeClaim', path, {
    spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } }, ...spec },
  });
export const ingress = (path: string, spec: object = {}) =>
  object('networking.k8s.io/v1', 'Ingress', path, {
    spec: { defaultBackend: { service: { name: 'web', port: { number: 80 } } }, ...spec },
  });

function podSpec(script: string, container: object = {}): object {
  const main = { name: 'main', image: 'docker.io/library/busybox:1.37', command: ['sh', '-c', script], ...container };
  return { terminationGracePeriodSeconds: 0, containers: [main] };
}

export function deployment(path: string, { script = 'sleep 1000', container = {}, pod = {} } = {}): any {
  const labels = { app: path.split('/').at(-1) };
  const template = { metadata: { labels }, spec: { ...podSpec(script, container), ...pod } };
  return object('apps/v1', 'Deployment', path, { spec: { replicas: 1, selector: { matchLabels: labels }, template } });
}

export function job(path: string, script = 'true', spec: object = {}): any {
  return object('batch/v1', 'Job', path, {
    spec: { backoffLimit: 0, template: { spec: { ...podSpec(script), restartPolicy: 'Never' } }, ...spec },
  });
}

/** A CRD for a kind of the group example.com: one of our compact ones, or a typed one as its makers would ship. */
export function crd(kind: string, style: 'compact' | 'upstream' = 'upstream'): any {
  const plural = `${kind.toLowerCase()}s`;
  const openAPIV3Schema =
    style === 'compact'
      ? { type: 'object', 'x-kubernetes-preserve-unknown-fields': true }
      : { type: 'object', properties: { spec: { type: 'object', properties: { size: { type: 'integer' } } } } };
  const versions = [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema } }];
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: {
      name: `${plural}.example.com`,
      labels: style === 'compact' ? { 'cdk8s-waves/compact-crd': 'true' } : undefined,
    },
    spec: { group: 'example.com', names: { kind, plural }, scope: 'Namespaced', versions },
  };
}

const asYaml = (objects: any[]) => objects.map((body) => JSON.stringify(body)).join('\n---\n');

/** A folder with one file of hand-written waves. */
export function handWritten(...objects: any[]): string {
  const folder = scratch();
  writeFileSync(join(folder, 'all.yaml'), `---\n${asYaml(objects)}\n`);
  return folder;
}

export type BundleFile = BundleHeader & {
  wave: number;
  objects: any[];
  format?: 1 | 2;
  comment?: string;
};

/** A copy of the object with what a bundle of format 2 stores about its order, such as `slow` or `awaited`. */
export const ordered = (order: object, body: any) => ({ ...body, order });

/** The same for an object whose wave the user chose. */
export const pinned = (body: any) => ordered({ ...body.order, pinned: true }, body);

/** A folder of bundles, one per header. Each object gets its file's wave. The comment goes above a file's first. */
export function bundles(...files: BundleFile[]): string {
  const folder = scratch();
  for (const { objects, comment, format = 2, ...header } of files) {
    const [notice] = headerComments(header);
    const waves = files.filter(({ chart }) => chart === header.chart).map(({ wave }) => wave);
    const beside = [waves.findLast((wave) => wave < header.wave), waves.find((wave) => wave > header.wave)];
    const neighbours = format > 1 ? beside.filter((wave) => wave !== undefined) : undefined;
    const opening = [notice, `cdk8s-waves: ${JSON.stringify({ format, ...header, neighbours })}`, comment];
    const documents = objects.map(({ order = {}, ...body }, position) => {
      const comments = [...(position === 0 ? opening : []), format === 2 && orderLine(order)].filter(Boolean);
      return ['---', ...comments.map((line) => `# ${line}`), JSON.stringify(inWave(header.wave, body)), ''].join('\n');
    });
    const name = `${header.chart}.${1000 + header.wave}.wave-${String(header.wave).replace('-', 'minus-')}.k8s.yaml`;
    writeFileSync(join(folder, name), documents.join(''));
  }
  return folder;
}

export const secret = (path: string, fields: object) => object('v1', 'Secret', path, fields);
export const service = (path: string, app: string, spec: object = {}) =>
  object('v1', 'Service', path, { spec: { selector: { app }, ports: [{ port: 80 }], ...spec } });

export function autoscaler(path: string, minReplicas = 1): any {
  const scaleTargetRef = { apiVersion: 'apps/v1', kind: 'Deployment', name: path.split('/').at(-1) };
  const spec = { scaleTargetRef, minReplicas, maxReplicas: 9 };
  return ordered({ slow: true }, object('autoscaling/v2', 'HorizontalPodAutoscaler', path, { spec }));
}

/** A copy of the object with these fields in its spec. */
export const withSpec = (body: any, fields: object) => ({ ...body, spec: { ...body.spec, ...fields } });

/** A Helm hook as our bundles have it. */
export const helmHook = (types: string, body: any, annotations = {}) =>
  inWave(0, body, { 'helm.sh/hook': types, [HOOK]: 'Sync', ...annotations });
