import { isWaveAnnotation } from '../../deployers/argo-cd/waves';
import { KubeObject, record, text } from '../../manifest/json';
import { isKind, Resource } from '../../manifest/resource';
import { Fields } from '../../schema/shape';

/** Written by the server, or part of the identity. */
const NOT_CONTENT = [
  'name',
  'namespace',
  'uid',
  'resourceVersion',
  'generation',
  'creationTimestamp',
  'managedFields',
  'selfLink',
];

/** Waves are summed up apart. The others are tools' own records, and two of them copy a whole Secret. */
const NOT_COMPARED = [
  'kubectl.kubernetes.io/last-applied-configuration',
  'kapp.k14s.io/original',
  'deployment.kubernetes.io/revision',
  'deprecated.daemonset.template.generation',
];

function without(map: unknown, names: readonly string[]): Fields {
  return Object.fromEntries(Object.entries(record(map)).filter(([name]) => !names.includes(name)));
}

/** A Secret's values in base64, with `stringData` over `data`, as the server merges them. */
function secretData({ data, stringData }: KubeObject): Record<string, string> {
  // A file's text with no `|` before it becomes a map.
  const asText = (value: unknown): string =>
    value && typeof value === 'object' ? JSON.stringify(value) : `${value ?? ''}`;
  const encode = (map: unknown, encoding: BufferEncoding): [string, string][] =>
    Object.entries(record(map)).map(([key, value]) => [key, Buffer.from(asText(value), encoding).toString('base64')]);
  return Object.fromEntries([...encode(data, 'base64'), ...encode(stringData, 'utf8')]);
}

/** What an apply would store of the object, apart from its identity. */
export function contentOf(resource: Resource): Fields {
  const { body } = resource;
  const compared = Object.entries(without(body.metadata?.annotations, NOT_COMPARED)).filter(
    ([key]) => !isWaveAnnotation(key),
  );
  const metadata = { ...without(body.metadata, NOT_CONTENT), annotations: Object.fromEntries(compared) };
  const content = { ...without(body, ['apiVersion', 'status']), metadata };
  if (isKind(resource, '', 'Secret')) return { ...content, data: secretData(body), stringData: undefined };
  if (!isKind(resource, '', 'Namespace')) return content;
  const labels = { ...record(body.metadata?.labels), 'kubernetes.io/metadata.name': text(body.metadata?.name) };
  return { ...content, metadata: { ...metadata, labels } };
}
