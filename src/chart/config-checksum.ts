import { createHash, scryptSync } from 'node:crypto';
import { appendTo, KubeObject, record, withSortedKeys } from '../manifest/json';
import { ObjectIndex } from '../manifest/object-index';
import { Document, labelOf, Resource } from '../manifest/resource';
import { podReferences } from '../model/pod-references';

const CONFIG_CHECKSUM = 'cdk8s-waves/config-checksum';
/** The kinds that replace their pods when `spec.template` changes. A Job's cannot be changed at all. */
const ROLLING = ['Deployment', 'StatefulSet', 'DaemonSet', 'Rollout', 'DeploymentConfig'];
/** About 20 ms for each Secret, and so for each guess at one. */
const SCRYPT = { N: 2 ** 13 };

/** What a pod would read, however it is spelt. */
function contentOf({ kind, body }: Resource): string {
  const [plain, encoded] = kind === 'Secret' ? [body.stringData, body.data] : [body.data, body.binaryData];
  const encode = ([key, value]: [string, unknown]): string[] => [key, Buffer.from(String(value)).toString('base64')];
  return JSON.stringify(
    withSortedKeys({ ...record(encoded), ...Object.fromEntries(Object.entries(record(plain)).map(encode)) }),
  );
}

/** People who may not read a Secret can often read pods, so a Secret's digest is salted and slow to try guesses on. */
function digestOf(source: Resource, salt: string): string {
  if (source.kind !== 'Secret') return createHash('sha256').update(contentOf(source)).digest('hex');
  return scryptSync(contentOf(source), `${labelOf(source)} ${salt}`, 32, SCRYPT).toString('hex');
}

function withChecksum(body: KubeObject, checksum: string): KubeObject {
  const { template } = body.spec;
  const annotations = { ...template.metadata?.annotations, [CONFIG_CHECKSUM]: checksum };
  return {
    ...body,
    spec: { ...body.spec, template: { ...template, metadata: { ...template.metadata, annotations } } },
  };
}

/**
 * The documents, with a checksum of its ConfigMaps and Secrets in the pod template of each workload that asks for one.
 * @param saltOf undefined for a workload that does not ask
 */
export function withConfigChecksums(
  documents: readonly Document[],
  external: readonly Document[],
  saltOf: (workload: Resource) => string | undefined,
): Document[] {
  const objects = new ObjectIndex(documents, external);
  const known = new Map<string, string>();
  const digests = new Map<KubeObject, string[]>();
  for (const { workload, kind, name } of podReferences(objects)) {
    const { resource, pod } = workload;
    const salt = resource.external || !ROLLING.includes(resource.kind) ? undefined : saltOf(resource);
    const source = kind === 'PersistentVolumeClaim' ? undefined : objects.find('', kind, resource.namespace, name);
    // The kubelet reads a pull Secret anew at each pull.
    const isForPulling = JSON.stringify(pod.imagePullSecrets ?? []).includes(JSON.stringify(name));
    if (salt === undefined || !source || (isForPulling && /^kubernetes.io\/docker/.test(source.body.type))) continue;
    const key = `${source.key} ${salt}`;
    if (!known.has(key)) known.set(key, `${labelOf(source)} ${digestOf(source, salt)}`);
    appendTo(digests, resource.body, known.get(key)!);
  }
  return documents.map((document) => {
    const parts = digests.get(document.body);
    if (!parts) return document;
    const checksum = createHash('sha256')
      .update([...new Set(parts)].sort().join('\n'))
      .digest('hex');
    return { ...document, body: withChecksum(document.body, checksum.slice(0, 16)) };
  });
}
