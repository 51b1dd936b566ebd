import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { KubeObject, list, text } from '../../manifest/json';
import { minorOf } from '../../manifest/kube-version';
import { groupOf, keyOf, labelOf, Resource } from '../../manifest/resource';
import { Host } from './host';
import { itemsIn, itemsOf, Kubectl, KubectlError, KubectlOptions } from './kubectl';
import { isTransient, messagesOf } from './messages';

/** Owns our fields in users' clusters, so it can never change. */
export const FIELD_MANAGER = 'cdk8s-waves';

const PARTIAL_LIST = /unable to retrieve the complete list/;

interface ServedKind {
  readonly apiVersion: string;
  readonly namespaced: boolean;
}

/** Inside a pod there is no context. */
async function selectedContext(
  host: Host,
  options: KubectlOptions,
): Promise<{ context?: string; server: string; namespace?: string }> {
  const config = await new Kubectl(host, options).attempt(['config', 'view', '--minify', '--output=json']);
  if (config.ok) {
    const { contexts, clusters } = JSON.parse(config.stdout);
    const [selected] = list(contexts);
    const server = text(clusters?.[0]?.cluster?.server);
    return { context: selected?.name, server, namespace: selected?.context?.namespace };
  }
  const inPod = host.env.KUBERNETES_SERVICE_HOST && options.context === undefined && options.kubeconfig === undefined;
  if (inPod) return { server: '' };
  throw new Error(
    `no cluster is selected: ${messagesOf(config.stderr).errors[0]}. fix: pass --context or --kubeconfig`,
  );
}

/** One cluster, and the APIs that it served when the operation began. */
export class Connection {
  public static async open(host: Host, options: KubectlOptions & { readonly namespace?: string }): Promise<Connection> {
    const { context, server, namespace } = await selectedContext(host, options);
    const name = context ? `${context} (${server})` : 'the cluster that this pod runs in';

    // Naming the context keeps a `kubectl config use-context` in another terminal from sending later waves elsewhere.
    const kubectl = new Kubectl(host, { ...options, context });
    const versions = await kubectl.query(['api-versions'], undefined, (message) => !isTransient(message));
    if (!versions.ok) throw new Error(`cannot reach ${name}: ${messagesOf(versions.stderr).errors[0]}`);
    // This fails while any aggregated API is down, but still lists the others.
    const listing = ['api-resources', '--no-headers'];
    const first = await kubectl.attempt(listing);
    const resources = first.ok ? first : await kubectl.query(listing, undefined, (text) => PARTIAL_LIST.test(text));
    const rows = resources.stdout.split('\n').filter((row) => row.trim());
    if (rows.length === 0 || (!resources.ok && !PARTIAL_LIST.test(resources.stderr)))
      throw new Error(`cannot list the APIs of ${name}: ${messagesOf(resources.stderr).errors[0]}`);
    const kinds = rows.map((row): [string, ServedKind] => {
      const [apiVersion, namespaced, kind] = row.trim().split(/\s+/).slice(-3);
      return [`${groupOf(apiVersion)}/${kind}`, { apiVersion, namespaced: namespaced === 'true' }];
    });
    const silent = [...resources.stderr.matchAll(/([\w.-]+\/)?\bv\d\w*(?=: )/g)].map(([version]) => groupOf(version));
    return new Connection(
      kubectl,
      name,
      context ? [context, server] : [],
      options.namespace ?? (namespace || 'default'),
      new Set(versions.stdout.split(/\s+/)),
      new Map(kinds),
      new Set(resources.ok ? [] : silent),
    );
  }

  private constructor(
    public readonly kubectl: Kubectl,
    /** The context and its server, for people. */
    public readonly name: string,
    /** The same two, apart. */
    public readonly aliases: readonly string[],
    /** For objects that name none. */
    public readonly namespace: string,
    private readonly apiVersions: ReadonlySet<string>,
    private readonly kinds: ReadonlyMap<string, ServedKind>,
    /** The API groups that did not say which kinds they have, so that their objects cannot be read. */
    public readonly silentGroups: ReadonlySet<string>,
  ) {}

  /** The version of a kind that the cluster prefers, if it has the kind at all. */
  public versionOf({ group, kind }: Pick<Resource, 'group' | 'kind'>): string | undefined {
    return this.kinds.get(`${group}/${kind}`)?.apiVersion;
  }

  /** The server's minor version of Kubernetes, unless it does not say. */
  public async kubeVersion(): Promise<number | undefined> {
    const { stdout } = await this.kubectl.attempt(['get', '--raw=/version']);
    return minorOf(/"gitVersion":\s*"([^"]*)"/.exec(stdout)?.[1]);
  }

  public serves(resource: Resource): boolean {
    return this.versionOf(resource) !== undefined && this.apiVersions.has(resource.body.apiVersion);
  }

  /** The object with the scope and the namespace that it will have here. */
  public locate(resource: Resource): Resource {
    const { group, kind, name, body } = resource;
    const clusterScoped = !(this.kinds.get(`${group}/${kind}`)?.namespaced ?? !resource.clusterScoped);
    const namespace = clusterScoped ? '' : resource.namespace || this.namespace;
    const key = body.metadata?.name ? keyOf(group, kind, namespace, name) : resource.key;
    return {
      ...resource,
      clusterScoped,
      namespace,
      isNamespaceFilled: namespace !== resource.namespace,
      key,
      body: { ...body, metadata: { ...body.metadata, namespace: namespace || undefined } },
    };
  }

  /** The object in a version that can be asked for, if the one that it names is no longer served. */
  public inServedVersion(resource: Resource): Resource {
    const apiVersion = this.serves(resource) ? undefined : this.versionOf(resource);
    return apiVersion ? { ...resource, body: { ...resource.body, apiVersion } } : resource;
  }

  /** Those of the objects that exist, as the server has them, in one call. */
  public async read(resources: readonly Resource[], ...flags: string[]): Promise<Map<Resource, KubeObject>> {
    const { found, error } = await this.tryRead(resources, ...flags);
    if (error) throw error;
    return found;
  }

  /** Merges the change into one object. Returns why the server refused, if it did. */
  public async patch({ group, kind, namespace, name, body }: Resource, change: object): Promise<string | undefined> {
    const type = group ? `${kind}.${body.apiVersion.slice(group.length + 1)}.${group}` : kind;
    const place = namespace ? [`--namespace=${namespace}`] : [];
    // A patch of managed fields can be longer than an argument may be.
    const folder = mkdtempSync(join(tmpdir(), 'cdk8s-waves-'));
    try {
      const file = join(folder, 'patch.json');
      writeFileSync(file, JSON.stringify(change));
      const flags = ['--type=merge', `--patch-file=${file}`, `--field-manager=${FIELD_MANAGER}`];
      const { ok, stderr } = await this.kubectl.attempt(['patch', ...place, ...flags, '--', type, name]);
      return ok ? undefined : messagesOf(stderr).errors[0];
    } finally {
      rmSync(folder, { recursive: true, force: true });
    }
  }

  /** Deletes records of our own, and does not wait. Returns why the server refused, if it did. */
  public async discard(resources: readonly Resource[]): Promise<string | undefined> {
    if (resources.length === 0) return undefined;
    const args = ['delete', '--ignore-not-found', '--wait=false', '--filename=-'];
    const { ok, stderr } = await this.kubectl.attempt(args, referencesTo(resources));
    return ok ? undefined : messagesOf(stderr).errors[0];
  }

  /** As `read`, but what cannot be read does not hide the rest. */
  public async tryRead(
    resources: readonly Resource[],
    ...flags: string[]
  ): Promise<{ found: Map<Resource, KubeObject>; error?: KubectlError }> {
    const found = new Map<Resource, KubeObject>();
    if (resources.length === 0) return { found };
    const args = ['get', '--filename=-', ...flags, '--ignore-not-found', '--output=json'];
    const result = await this.kubectl.query(args, referencesTo(resources));
    const byKey = new Map((result.ok ? itemsOf : itemsIn)(result.stdout).map((live) => [resourceOf(live).key, live]));
    for (const resource of resources) {
      const { group, kind, namespace, name } = resource;
      // A kind that arrived during the operation may turn out to be cluster-scoped.
      const live = byKey.get(keyOf(group, kind, namespace, name)) ?? byKey.get(keyOf(group, kind, '', name));
      if (live) found.set(resource, live);
    }
    return { found, error: result.ok ? undefined : new KubectlError(args, result) };
  }
}

/** An object that comes from no file, and whose metadata says all about its place. */
export function resourceOf(body: KubeObject): Resource {
  const [group, namespace, name] = [groupOf(body.apiVersion), text(body.metadata.namespace), body.metadata.name];
  const identity = { group, kind: body.kind, namespace, name };
  const key = keyOf(group, body.kind, namespace, name);
  const origin = { path: labelOf(identity) };
  return { ...identity, key, body, origin, clusterScoped: !namespace, external: false, position: -1 };
}

/** Input for `kubectl --filename=-`. A stream, because one unknown kind would fail a whole List. */
export function streamOf(bodies: readonly KubeObject[]): string {
  return bodies.map((body) => `${JSON.stringify(body)}\n`).join('');
}

/** The same, with nothing but each object's identity. */
export function referencesTo(resources: readonly Resource[]): string {
  return streamOf(
    resources.map(({ body: { apiVersion, kind, metadata }, name }) => ({
      apiVersion,
      kind,
      metadata: { name, namespace: metadata.namespace },
    })),
  );
}
