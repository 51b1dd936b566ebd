import { KubeObject, list, record, text, Untyped } from '../manifest/json';
import { matchesGlob } from '../manifest/glob';
import { normalizeRepoUrl } from './repo-url';

/** The cluster that Argo CD runs in, which it knows by both. */
export const LOCAL_CLUSTER = { server: 'https://kubernetes.default.svc', name: 'in-cluster' } as const;

/** Of another cluster, an Application gives either the server or the name. Only Argo CD knows the other. */
export interface Cluster {
  readonly server?: string;
  readonly name?: string;
}

const isDenial = (pattern: string): boolean => pattern.startsWith('!');

function accepts(pattern: string, value: string, separator?: string): boolean {
  if (isDenial(pattern)) return !matchesGlob(pattern.slice(1), value, separator);
  return pattern === '*' || matchesGlob(pattern, value, separator);
}

/** What an AppProject lets its Applications do, decided as Argo CD decides it. */
export class ProjectRules {
  private readonly spec: Readonly<Record<string, Untyped>>;

  public constructor(project: KubeObject) {
    this.spec = record(project.spec);
  }

  public permitsSource(repoUrl: string): boolean {
    const url = normalizeRepoUrl(repoUrl);
    const patterns = list(this.spec.sourceRepos)
      .map(text)
      .map((given) => (isDenial(given) ? `!${normalizeRepoUrl(given.slice(1))}` : normalizeRepoUrl(given)));
    return (
      patterns.some((pattern) => accepts(pattern, url, '/')) &&
      patterns.filter(isDenial).every((pattern) => accepts(pattern, url, '/'))
    );
  }

  /** Gives a cluster the benefit of the doubt where the answer depends on what only Argo CD knows. */
  public permitsDestination(given: Cluster, namespace: string): boolean {
    const cluster: Cluster =
      given.server === LOCAL_CLUSTER.server || given.name === LOCAL_CLUSTER.name ? LOCAL_CLUSTER : given;
    let permitted = false;
    for (const entry of list(this.spec.destinations).map(record)) {
      const [byName, byServer] = (['name', 'server'] as const).map((field) => {
        const value = cluster[field];
        return value === undefined
          ? Boolean(entry[field]) && entry[field] !== LOCAL_CLUSTER[field]
          : accepts(text(entry[field]), value);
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
      .some((pattern) => /^\/.*\/$/.test(pattern) || matchesGlob(pattern, namespace));
  }
}
