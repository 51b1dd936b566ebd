import { KubeObject, text } from '../manifest/json';
import { groupOf, keyOf, Resource } from '../manifest/resource';
import { Host } from './host';
import { Kubectl, KubectlOptions } from './kubectl';
import { messagesOf } from './messages';

/** One cluster, and the APIs that it served when the operation began. */
export class Connection {
  public static async open(host: Host, options: KubectlOptions & { readonly namespace?: string }): Promise<Connection> {
    const config = await new Kubectl(host, options).attempt(['config', 'view', '--minify', '--output=json']);
    const inPod =
      !config.ok &&
      host.env.KUBERNETES_SERVICE_HOST &&
      options.context === undefined &&
      options.kubeconfig === undefined;
    if (!config.ok && !inPod)
      throw new Error(
        `no cluster is selected: ${messagesOf(config.stderr).errors[0]}. fix: pass --context or --kubeconfig`,
      );
    const { contexts, clusters } = config.ok ? JSON.parse(config.stdout) : { contexts: [], clusters: [] };
    const context: string | undefined = contexts?.[0]?.name;
    const name = context ? `${context} (${text(clusters?.[0]?.cluster?.server)})` : 'the cluster that this pod runs in';

    // Naming the context keeps a `kubectl config use-context` in another terminal from sending later waves elsewhere.
    const kubectl = new Kubectl(host, { ...options, context });
    const versions = await kubectl.attempt(['api-versions']);
    if (!versions.ok) throw new Error(`cannot reach ${name}: ${messagesOf(versions.stderr).errors[0]}`);
    // This fails while any aggregated API is down, but still lists the others.
    const resources = await kubectl.attempt(['api-resources', '--no-headers']);
    if (!resources.stdout.trim())
      throw new Error(`cannot list the APIs of ${name}: ${messagesOf(resources.stderr).errors[0]}`);
    const kinds = new Map(
      resources.stdout
        .trim()
        .split('\n')
        .map((row) => {
          const [apiVersion, namespaced, kind] = row.trim().split(/\s+/).slice(-3);
          return [`${groupOf(apiVersion)}/${kind}`, { apiVersion, namespaced: namespaced === 'true' }];
        }),
    );
    const namespace = options.namespace ?? (text(contexts?.[0]?.context?.namespace) || 'default');
    return new Connection(kubectl, name, namespace, new Set(versions.stdout.split(/\s+/)), kinds);
  }

  private constructor(
    public readonly kubectl: Kubectl,
    /** The context and its server. */
    public readonly name: string,
    /** For objects that name none. */
    public readonly namespace: string,
    private readonly apiVersions: ReadonlySet<string>,
    private readonly kinds: ReadonlyMap<string, { apiVersion: string; namespaced: boolean }>,
  ) {}

  /** The version of a kind that the cluster prefers, if it has the kind at all. */
  public versionOf({ group, kind }: Resource): string | undefined {
    return this.kinds.get(`${group}/${kind}`)?.apiVersion;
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
      key,
      body: { ...body, metadata: { ...body.metadata, namespace: namespace || undefined } },
    };
  }

  /** Those of the objects that exist, as the server has them, in one call. */
  public async read(resources: readonly Resource[], ...flags: string[]): Promise<Map<Resource, KubeObject>> {
    const items =
      resources.length === 0 ? [] : await this.kubectl.get(['--filename=-', ...flags], referencesTo(resources));
    const byKey = new Map(
      items.map((item) => [
        keyOf(groupOf(item.apiVersion), item.kind, text(item.metadata.namespace), item.metadata.name),
        item,
      ]),
    );
    return new Map(
      resources.flatMap((resource): [Resource, KubeObject][] => {
        const { group, kind, namespace, name } = resource;
        // A kind that arrived during the operation may turn out to be cluster-scoped.
        const live = byKey.get(keyOf(group, kind, namespace, name)) ?? byKey.get(keyOf(group, kind, '', name));
        return live ? [[resource, live]] : [];
      }),
    );
  }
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
