import { KubeObject, list, memoize, record, text, Untyped } from '../../manifest/json';
import { GlobIndex, matchesGlob } from '../../manifest/glob';
import { normalizeRepoUrl } from '../../deployers/argo-cd/repo-url';

/** The cluster that Argo CD runs in, which it knows by both. */
const LOCAL_CLUSTER = { server: 'https://kubernetes.default.svc', name: 'in-cluster' } as const;

/** Of another cluster, an Application gives either the server or the name. Only Argo CD knows the other. */
export interface Cluster {
  readonly server?: string;
  readonly name?: string;
}

export function isOwnCluster(given: Cluster): boolean {
  return knownAs(given) === LOCAL_CLUSTER;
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

export type Destination = Readonly<Record<'server' | 'name' | 'namespace', string>>;

export function destinationsOf({ spec }: KubeObject): Destination[] {
  return list(spec?.destinations)
    .map(record)
    .map(({ server, name, namespace }) => ({ server: text(server), name: text(name), namespace: text(namespace) }));
}

function knownAs(given: Cluster): Cluster {
  return asKnown({ ...given, server: withoutFinalSlash(text(given.server)) || undefined });
}

/** An older Argo CD permits a server that is written with a final "/", so that is only warned of. */
function patternOf(entry: Destination, field: keyof Cluster): string {
  return field === 'name' || isDenial(entry[field]) ? entry[field] : withoutFinalSlash(entry[field]);
}

/** Where the cluster's server or name is not known, any entry that gives one may mean it. */
function takes(entry: Destination, cluster: Cluster, field: keyof Cluster): boolean {
  const [pattern, value] = [patternOf(entry, field), cluster[field]];
  return value === undefined ? pattern !== '' && pattern !== LOCAL_CLUSTER[field] : accepts(pattern, value);
}

function permits(entry: Destination, cluster: Cluster, namespace: string): boolean {
  return (takes(entry, cluster, 'name') || takes(entry, cluster, 'server')) && accepts(entry.namespace, namespace);
}

function denies(entry: Destination, cluster: Cluster, namespace: string): boolean {
  if (permits(entry, cluster, namespace)) return false;
  const [byServer, inNamespace] = [takes(entry, cluster, 'server'), accepts(entry.namespace, namespace)];
  return (
    (isDenial(entry.name) && !takes(entry, cluster, 'name')) ||
    (isDenial(entry.server) && !byServer && inNamespace) ||
    (isDenial(entry.namespace) && !inNamespace && byServer && (cluster.server !== undefined || entry.server === '*'))
  );
}

type Lists<T> = readonly (readonly T[])[];

const someIn = <T>(lists: Lists<T>, test: (item: T) => boolean): boolean => lists.some((items) => items.some(test));

/** A denial accepts all that it does not deny. */
const indexed = <T>(items: readonly T[], pattern: (item: T) => string): GlobIndex<T> =>
  new GlobIndex(items, (item) => (isDenial(pattern(item)) ? '*' : pattern(item)));

/** What an AppProject lets its Applications do, decided as Argo CD decides it. It may have an entry for each of them. */
export class ProjectRules {
  private readonly spec: Readonly<Record<string, Untyped>>;
  private readonly sourceRepos: GlobIndex<string>;
  private readonly deniedRepos: GlobIndex<string>;
  private readonly denials: readonly Destination[];
  private readonly destinations: Record<keyof Cluster, GlobIndex<Destination>>;
  private readonly byNamespace = memoize((entries: readonly Destination[]) =>
    indexed(entries, ({ namespace }) => namespace),
  );
  /** The entries that may mean any other cluster whose server, or name, is not known. */
  private readonly giving: Record<keyof Cluster, readonly Destination[]>;

  /** @param ownRepos the repositories whose credentials are limited to the project, and `ownClusters` likewise */
  public constructor(project: KubeObject, ownRepos: readonly string[], ownClusters: readonly Destination[] = []) {
    this.spec = record(project.spec);
    const repos = [...list(this.spec.sourceRepos).map(text), ...ownRepos].map(normalizeRepoPattern);
    this.sourceRepos = indexed(repos, (pattern) => pattern);
    this.deniedRepos = new GlobIndex(repos.filter(isDenial), (pattern) => pattern.slice(1));
    const entries = [...destinationsOf(project), ...ownClusters];
    this.denials = entries.filter((entry) => Object.values(entry).some(isDenial));
    this.destinations = {
      server: indexed(entries, (entry) => patternOf(entry, 'server')),
      name: indexed(entries, ({ name }) => name),
    };
    this.giving = {
      server: entries.filter((entry) => takes(entry, {}, 'server')),
      name: entries.filter((entry) => takes(entry, {}, 'name')),
    };
  }

  /** @param separator where `*` stops */
  public permitsSource(repoUrl: string, separator = '/'): boolean {
    const url = normalizeRepoUrl(repoUrl);
    return (
      someIn(this.sourceRepos.candidates(url), (each) => accepts(each, url, separator)) && !this.deniesSource(repoUrl)
    );
  }

  public deniesSource(repoUrl: string): boolean {
    const url = normalizeRepoUrl(repoUrl);
    return someIn(this.deniedRepos.candidates(url), (pattern) => !accepts(pattern, url, '/'));
  }

  private entriesFor(cluster: Cluster): Lists<Destination> {
    return (['server', 'name'] as const).flatMap((field) =>
      cluster[field] === undefined ? [this.giving[field]] : this.destinations[field].candidates(text(cluster[field])),
    );
  }

  /** True also where the answer depends on a cluster's server or name that only Argo CD knows. */
  public permitsDestination(given: Cluster, namespace: string): boolean {
    const cluster = knownAs(given);
    const entries = this.entriesFor(cluster).flatMap((some) => this.byNamespace(some).candidates(namespace));
    return someIn(entries, (entry) => permits(entry, cluster, namespace)) && !this.deniesDestination(given, namespace);
  }

  public deniesDestination(given: Cluster, namespace: string): boolean {
    const cluster = knownAs(given);
    return this.denials.some((entry) => denies(entry, cluster, namespace));
  }

  /** Whether an entry is for this cluster, whatever the namespace. */
  public listsCluster(given: Cluster): boolean {
    const cluster = knownAs(given);
    return (['server', 'name'] as const).some((field) => {
      const value = text(cluster[field]);
      return value && someIn(this.destinations[field].candidates(value), (entry) => takes(entry, cluster, field));
    });
  }

  /** Whether an entry might permit it after all, if Argo CD's own cluster has been given another name. */
  public mayNameOwnCluster(namespace: string): boolean {
    const mayMeanIt = (entry: Destination): boolean => !entry.server && accepts(entry.namespace, namespace);
    return someIn(this.byNamespace(this.giving.name).candidates(namespace), mayMeanIt);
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
