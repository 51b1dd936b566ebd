import { isRecord, text, Untyped } from '../../manifest/json';
import { Resource } from '../../manifest/resource';
import { CERT_MANAGER } from '../ecosystems/cert-manager';
import { GATEWAY_API } from '../ecosystems/gateways';
import { customKinds, knowledge } from '../knowledge';
import { ObjectIndex } from '../object-index';
import { allReferences } from '../references';

/** An object that a custom resource seems to name, by the conventions that most operators follow. */
export interface Mention {
  readonly resource: Resource;
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
}

/** `references` knows all that these need. */
const EXACTLY_KNOWN = [CERT_MANAGER, GATEWAY_API];

/** A policy names what it guards in the same way, and must not come after that. */
const POINTS_AT_SUBJECT = /target|parent|owner|workload|selector|match|exclude/i;
const HOLDS_NAME = /(secret|configmap|serviceaccount|claim)s?(key)?(name|ref|refs|reference|selector)?$/i;
const KIND_HELD: Readonly<Record<string, string>> = {
  secret: 'Secret',
  configmap: 'ConfigMap',
  serviceaccount: 'ServiceAccount',
  claim: 'PersistentVolumeClaim',
};
/** The kinds of Kubernetes' own that a field's name can point to. */
export const MENTIONED_CORE_KINDS = Object.values(KIND_HELD);
const SERVICE_ADDRESS =
  /^(?:[a-z+]+:\/\/)?([a-z][-a-z0-9]*)(?:\.([a-z0-9][-a-z0-9]*))?(?:\.svc[a-z.]*)?(?::\d+)?(?:\/|$)/;
const MAX_DEPTH = 12;

function collect(resource: Resource, found: Mention[], value: Untyped, field: string, depth: number): void {
  const add = (kind: string, name: string, namespace: unknown): void => {
    if (name) found.push({ resource, kind, name, namespace: text(namespace) || resource.namespace });
  };
  if (Array.isArray(value)) return value.forEach((item) => collect(resource, found, item, field, depth));
  if (typeof value !== 'string' && !isRecord(value)) return;

  const holds = HOLDS_NAME.exec(field)?.[1].toLowerCase();
  const kind = holds && KIND_HELD[holds];
  if (typeof value === 'string') {
    const address = !kind && /:|\.svc/.test(value) && field !== 'image' && SERVICE_ADDRESS.exec(value);
    if (kind) add(kind, value, undefined);
    else if (address) add('Service', address[1], address[2]);
    return;
  }
  const named = text(value.kind) || kind;
  if (named && !POINTS_AT_SUBJECT.test(field)) add(named, text(value.name), value.namespace);
  if (depth < MAX_DEPTH) for (const key in value) collect(resource, found, value[key], key, depth + 1);
}

/** Leaves out what `references` knows for certain. */
export function mentionsByResources(objects: ObjectIndex): Mention[] {
  const found: Mention[] = [];
  for (const resources of objects.view(customKinds)) {
    const { group, kind } = resources[0];
    if (EXACTLY_KNOWN.includes(group)) continue;
    // A chart's values speak of the namespace that it is installed into, and a pod template is read as a pod's.
    const facts = objects.view(knowledge).ofKind(group, kind);
    if (facts.some(({ installs, podTemplate }) => installs ?? podTemplate)) continue;
    for (const resource of resources) collect(resource, found, resource.body.spec, 'spec', 0);
  }
  const keyOf = (from: Resource, { kind, namespace, name }: Omit<Mention, 'resource'>): string =>
    `${from.position} ${kind}/${namespace}/${name}`;
  const naming = new Set(found.map(({ resource }) => resource));
  const certain = (found.length > 0 ? allReferences(objects) : []).filter(({ from }) => naming.has(from));
  const known = new Set(certain.map((reference) => keyOf(reference.from, reference)));
  return found.filter((mention) => !known.has(keyOf(mention.resource, mention)));
}
