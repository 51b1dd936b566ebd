import { isRecord, KubeObject, record, text } from '../../manifest/json';
import { Reason } from './refusal';

function isKustomization(value: unknown): boolean {
  return (
    text(record(value).apiVersion).startsWith('kustomize.config.k8s.io/') ||
    (record(value).kind === 'Kustomization' && !record(value).metadata)
  );
}

/**
 * The items of a `List`, or undefined for anything else. Those of a typed list, such as `PodList`, may leave out their
 * kind.
 */
export function itemsOf(value: unknown): readonly unknown[] | undefined {
  const { apiVersion, kind, items } = record(value);
  if (!Array.isArray(items)) return kind === 'List' && !items ? [] : undefined;
  if (!text(kind)) return undefined;
  const itemKind = kind.replace(/List$/, '');
  return items.map((item) =>
    itemKind && isRecord(item) && !item.kind && !item.apiVersion
      ? Object.assign(item, { apiVersion, kind: itemKind })
      : item,
  );
}

function typeOf(value: unknown): string {
  if (value === null) return 'null';
  if (typeof value === 'object') return Array.isArray(value) ? 'a list' : 'a map';
  return typeof value === 'string' ? 'text' : `a ${typeof value}`;
}

function notAManifest(cause: string, fix: string): Reason {
  return { id: 'not-a-manifest', cause, fix };
}

function notText(field: string, value: unknown): Reason | undefined {
  if (value === undefined || value === null || typeof value === 'string') return undefined;
  return notAManifest(`${field} is ${typeOf(value)}, not text`, 'put it in quotes');
}

function misshapen(field: string, value: string, shape: RegExp, example: string): Reason | undefined {
  return shape.test(value)
    ? undefined
    : notAManifest(
        `${field} is ${JSON.stringify(value.slice(0, 100))}`,
        `write it like ${example}, with no other characters`,
      );
}

function notMap(field: string, value: unknown): Reason | undefined {
  if (value === undefined || value === null || isRecord(value)) return undefined;
  return notAManifest(`${field} is ${typeOf(value)}, not a map`, 'write it as indented "key: value" lines');
}

/** Why a value cannot be identified as a Kubernetes object, if it cannot. */
export function whyNoObject(value: unknown): Reason | undefined {
  if (!isRecord(value)) {
    const fix = Array.isArray(value)
      ? 'separate the objects with "---" lines, or wrap them in a List'
      : 'give a map with apiVersion, kind and metadata';
    return notAManifest(`this is ${typeOf(value)}, not a Kubernetes object`, fix);
  }
  if (isKustomization(value))
    return notAManifest('this is a kustomization', 'read the output of "kubectl kustomize" instead');
  const { apiVersion, kind, metadata } = value as KubeObject;
  if ((apiVersion ?? '') === '' || (kind ?? '') === '') {
    const missing = ['apiVersion', 'kind'].filter((field) => (value[field] ?? '') === '');
    return notAManifest(
      `this document has no ${missing.join(' and no ')}`,
      'add what is missing, or leave the document out',
    );
  }
  const { name, generateName, namespace, labels, annotations } = record(metadata);
  return (
    notText('apiVersion', apiVersion) ??
    notText('kind', kind) ??
    notMap('metadata', metadata) ??
    misshapen('apiVersion', apiVersion, /^([a-z0-9.-]*\/)?[a-z][a-z0-9-]*$/, 'v1 or apps/v1') ??
    misshapen('kind', kind, /^[A-Za-z][A-Za-z0-9-]*$/, 'ConfigMap') ??
    notText('metadata.name', name) ??
    notText('metadata.generateName', generateName) ??
    notText('metadata.namespace', namespace) ??
    notMap('metadata.labels', labels) ??
    notMap('metadata.annotations', annotations) ??
    (name || generateName ? undefined : notAManifest(`this ${kind} has no name`, 'set metadata.name'))
  );
}
