import { KubeObject, list, record, text, Untyped } from '../../manifest/json';
import { matchesGlob } from '../../manifest/glob';
import { normalizeRepoUrl } from '../../deployers/argo-cd/repo-url';

/** The cluster that Argo CD runs in, which it knows by both. */
const LOCAL_CLUSTER = { server: 'https://kubernetes.default.svc', name: 'in-cluster' } as const;

/** Of another cluster, an Application gives either the server or the name. Only Argo CD knows the other. */
export interface Cluster {
  readonly server?: string;
  readonly name?: string;
}

/** Argo CD's own cluster with both its server and its name, and any other as it is given. */
export function asKnown<C extends Cluster>(cluster: C): C | typeof LOCAL_CLUSTER {
  return cluster.server === LOCAL_CLUSTER.server || cluster.name === LOCAL_CLUSTER.name ? LOCAL_CLUSTER : cluster;
}

/** An Application's destination, or a project's. With neither a server nor a name, it is Argo CD's own cluster. */
export function destinationSpec(
  server: string | undefined,
  name: string | undefined,
  namespace: string,
): Cluster & { namespace: string } {
  return { server: server ?? (name ? undefined : LOCAL_CLUSTER.server), name, namespace };
}

export const isDenial = (pattern: string): boolean => pattern.startsWith('!');

export function accepts(pattern: string, value: string, separator?: string): boolean {
  if (isDenial(pattern)) return !matchesGlob(pattern.slice(1), value, separator);
  return pattern === '*' || matchesGlob(pattern, value, separator);
}

export function normalizeRepoPattern(pattern: string): string {
  return isDenial(pattern) ? `!${normalizeRepoUrl(pattern.slice(1))}` : normalizeRepoUrl(pattern);
}

/** A cluster's server as Argo CD knows it. */
export const withoutFinalSlash = (server: string): string => server.replace(/\/+$/, '');

/** Of an entry of `sourceNamespaces`. */
export const isRegularExpression = (pattern: string): boolean => /^\/.*\/$/.test(pattern);

/** What an AppProject lets its Applications do, decided as Argo CD decides it. */
export class ProjectRules {
  private readonly spec: Readonly<Record<string, Untyped>>;
  private readonly sourceRepos: readonly string[];

  /** @param ownRepos the repositories whose credentials are limited to the project */
  public constructor(project: KubeObject, ownRepos: readonly string[]) {
    this.spec = record(project.spec);
    this.sourceRepos = [...list(this.spec.sourceRepos).map(text), ...ownRepos].map(normalizeRepoPattern);
  }

  public permitsSource(repoUrl: string): boolean {
    const url = normalizeRepoUrl(repoUrl);
    return this.sourceRepos.some((pattern) => accepts(pattern, url, '/')) && !this.deniesSource(repoUrl);
  }

  public deniesSource(repoUrl: string): boolean {
    const url = normalizeRepoUrl(repoUrl);
    return this.sourceRepos.some((pattern) => isDenial(pattern) && !accepts(pattern, url, '/'));
  }

  /** True also where the answer depends on a cluster's server or name that only Argo CD knows. */
  public permitsDestination(given: Cluster, namespace: string): boolean {
    const cluster = asKnown({ ...given, server: withoutFinalSlash(text(given.server)) || undefined });
    let permitted = false;
    for (const entry of list(this.spec.destinations).map(record)) {
      const [byName, byServer] = (['name', 'server'] as const).map((field) => {
        const value = cluster[field];
        const written = text(entry[field]);
        // An older Argo CD permits a server that is written with a final "/", so that is only warned of.
        const pattern = field === 'name' || isDenial(written) ? written : withoutFinalSlash(written);
        return value === undefined ? pattern !== '' && pattern !== LOCAL_CLUSTER[field] : accepts(pattern, value);
      });
      const inNamespace = accepts(text(entry.namespace), namespace);
      if ((byName || byServer) && inNamespace) permitted = true;
      else if (isDenial(text(entry.name)) && !byName) return false;
      else if (isDenial(text(entry.server)) && !byServer && inNamespace) return false;
      else if (
        isDenial(text(entry.namespace)) &&
        !inNamespace &&
        byServer &&
        (cluster.server !== undefined || entry.server === '*')
      )
        return false;
    }
    return permitted;
  }

  /** Whether an entry might permit it after all, if Argo CD's own cluster has been given another name. */
  public mayNameOwnCluster(namespace: string): boolean {
    return list(this.spec.destinations)
      .map(record)
      .some((entry) => entry.name && !entry.server && accepts(text(entry.namespace), namespace));
  }

  public get listsNamespacedKinds(): boolean {
    return this.spec.namespaceResourceWhitelist != null;
  }

  public permitsKind(group: string, kind: string, name: string, clusterScoped: boolean): boolean {
    const listed = (entries: unknown): boolean =>
      list(entries)
        .map(record)
        .some(
          (entry) =>
            matchesGlob(text(entry.group), group) &&
            matchesGlob(text(entry.kind), kind) &&
            (!entry.name || matchesGlob(text(entry.name), name)),
        );
    if (clusterScoped) return listed(this.spec.clusterResourceWhitelist) && !listed(this.spec.clusterResourceBlacklist);
    return (
      (this.spec.namespaceResourceWhitelist == null || listed(this.spec.namespaceResourceWhitelist)) &&
      !listed(this.spec.namespaceResourceBlacklist)
    );
  }

  /**
   * Whether Applications outside Argo CD's namespace may use the project. A regular expression of Go's is taken on
   * trust.
   */
  public permitsApplicationsIn(namespace: string): boolean {
    return list(this.spec.sourceNamespaces)
      .map(text)
      .some((pattern) => isRegularExpression(pattern) || matchesGlob(pattern, namespace));
  }
}
