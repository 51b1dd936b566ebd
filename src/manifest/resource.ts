import { compareText, concatenated, Keys, KubeObject, record, shallowCopy, text } from './json';
import { isKnownClusterScoped } from './kinds';
import { StoredOrder } from './stored-order';

/** Where the user can change an object: a construct, a place in a file, or both. */
export interface Origin {
  readonly path?: string;
  readonly file?: string;
  readonly line?: number;
  /** As `namespace/name`, the Helm release that it was rendered for. */
  readonly release?: string;
  /** It lies in the `crds` folder of that release's chart, which Helm applies first and never deletes. */
  readonly isOfCrdsFolder?: boolean;
  /** The name of that release's chart. */
  readonly chart?: string;
  /** The name of the file, folder, URL or construct that read it, where its unit may have several. */
  readonly source?: string;
  /** What reading it has shown must not be written into a bundle. */
  readonly unsafeSecrets?: readonly UnsafeSecret[];
  readonly doubt?: Doubt;
  /** Where a patch brings one of these keys or values into the object. */
  readonly patchWith?: (subject: readonly unknown[]) => Origin | undefined;
}

/** Why an object may reach the cluster in another form than it was read in. */
export interface Doubt {
  readonly reason: string;
  /** It surely does, since it lacks a value. */
  readonly isUnfinished?: boolean;
}

/** A field with a secret that a chart has generated, or that Git was told to keep out of the repository. */
export interface UnsafeSecret {
  readonly keys: Keys;
  /** The file that it comes from. Undefined if it is generated. */
  readonly ignoredFile?: string;
}

/** An object as it was read or synthesised. */
export interface Document {
  readonly body: KubeObject;
  readonly origin: Origin;
  /** The name of the unit that deploys it. */
  readonly unit?: string;
  /** The comment lines that open the YAML document, each without its `# `. */
  readonly comments?: readonly string[];
  /** The line that ends one of our bundles comes after it. */
  readonly endsBundle?: boolean;
  /** Set if it was read from one of our bundles. */
  readonly order?: StoredOrder;
  /** Its keys are written in sorted order, as cdk8s writes them, instead of in the order given. */
  readonly sortKeys?: boolean;
  /** The body's `roughLength`, before we added any annotation of ours. */
  readonly roughLength?: number;
  /** It had no namespace when it was read, and was given one by its Application or by a command. */
  readonly isNamespaceFilled?: boolean;
}

/** A document with its identity worked out. */
export interface Resource extends Document {
  /** Unique in an install: group, kind, namespace and name. */
  readonly key: string;
  /** Empty for the core group. */
  readonly group: string;
  readonly kind: string;
  /** Empty for a cluster-scoped object, and for one that takes the namespace it is applied to. */
  readonly namespace: string;
  /** The name, or else the `generateName` prefix. */
  readonly name: string;
  readonly clusterScoped: boolean;
  /** In the cluster, but not the business of this index: visible to rules and checks, but neither placed nor judged. */
  readonly external: boolean;
  /** Its place in its index's `all`, or -1 with no index, so that facts about each can be kept in a plain list. */
  readonly position: number;
}

export function documentsIn(parts: readonly { readonly documents: readonly Document[] }[]): Document[] {
  return concatenated(parts.map(({ documents }) => documents));
}

const GROUPS = new Map<string, string>();

export function withDoubt(document: Document, doubt: Doubt | undefined): Document {
  const { origin } = document;
  return !doubt || origin.doubt?.isUnfinished ? document : { ...document, origin: { ...origin, doubt } };
}

/** Remembered, because it is asked of every object many times, and each slice would be a new string to hash. */
export function groupOf(apiVersion: string): string {
  let group = GROUPS.get(apiVersion);
  if (group === undefined) GROUPS.set(apiVersion, (group = apiVersion.slice(0, Math.max(0, apiVersion.indexOf('/')))));
  return group;
}

export function keyOf(group: string, kind: string, namespace: string, name: string): string {
  return `${group}/${kind}/${namespace}/${name}`;
}

/**
 * The key of an object whose CRD, and so whose scope, may be unknown.
 * @param destination where it lands if it names no namespace
 */
export function identityOf(body: KubeObject, destination = ''): string {
  const group = groupOf(body.apiVersion);
  const namespace = isKnownClusterScoped(group, body.kind) ? '' : text(body.metadata?.namespace) || destination;
  return keyOf(group, body.kind, namespace, nameOf(body));
}

/** Where an object lands, unless whoever applies it names a namespace for those that have none. */
export function namespaceOrDefault(namespace: string | undefined): string {
  return namespace || 'default';
}

/** Where a name or a selector is looked for after its own namespace. An object with none may land in any. */
export function nextNamespace(namespace: string): string {
  return namespace ? '' : namespaceOrDefault(namespace);
}

/** The namespace in its manifest, which does not depend on what else was read. */
export function writtenNamespaceOf({ clusterScoped, body }: Resource): string {
  return clusterScoped ? '' : text(body.metadata?.namespace);
}

/** For what is stored, and must not change with the way in which the object is deployed. */
export function writtenLabelOf(resource: Resource): string {
  return labelOf({ kind: resource.kind, namespace: writtenNamespaceOf(resource), name: resource.name });
}

/** Its manifest, with the namespace that its unit gives it. */
export function placedBodyOf(resource: Resource): KubeObject {
  const { body, namespace } = resource;
  return namespace === writtenNamespaceOf(resource) ? body : { ...body, metadata: { ...body.metadata, namespace } };
}

export function isKind(resource: Resource, group: string, kind: string): boolean {
  return resource.kind === kind && resource.group === group;
}

export function isNamespace(resource: Resource): boolean {
  return isKind(resource, '', 'Namespace');
}

export function isCrd({ body }: Pick<Document, 'body'>): boolean {
  return body.kind === 'CustomResourceDefinition' && groupOf(body.apiVersion) === 'apiextensions.k8s.io';
}

/** `Kind/name` or `Kind/namespace/name`, as messages print it and `explain` accepts it. */
export function labelOf({ kind, namespace, name }: Pick<Resource, 'kind' | 'namespace' | 'name'>): string {
  return namespace ? `${kind}/${namespace}/${name}` : `${kind}/${name}`;
}

export function annotationOf(body: KubeObject, key: string): string | undefined {
  const value = body.metadata?.annotations?.[key];
  return typeof value === 'string' ? value : undefined;
}

export function labelsOf(body: Pick<KubeObject, 'metadata'>): Readonly<Record<string, unknown>> {
  return record(body.metadata?.labels);
}

export function nameOf(body: KubeObject): string {
  return text(body.metadata?.name) || text(body.metadata?.generateName);
}

/** A copy of the object with these annotations added. */
export function withAnnotations(body: KubeObject, annotations: Readonly<Record<string, string>>): KubeObject {
  const metadata = shallowCopy(body.metadata);
  metadata.annotations = Object.assign(shallowCopy(metadata.annotations), annotations);
  const copy = shallowCopy(body);
  copy.metadata = metadata;
  return copy as KubeObject;
}

/** Picks among equals, so that the object that a message names does not depend on the order of the input. */
export function compareNames(a: Resource, b: Resource): number {
  return compareText(a.name, b.name) || compareText(a.kind, b.kind) || compareText(a.key, b.key);
}
