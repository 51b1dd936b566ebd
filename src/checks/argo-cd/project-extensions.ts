// What may permit more than a project lists. Argo CD adds to it the entries of global projects, and the repositories
// and clusters whose Secrets name it. Those Secrets are often made by hand.
import { normalizeRepoUrl } from '../../deployers/argo-cd/repo-url';
import { groupBy, KubeObject, list, record, text, Untyped } from '../../manifest/json';
import { labelsOf, Resource } from '../../manifest/resource';
import { applicationOf } from '../../model/application';
import { ARGO, SECRET_TYPE_LABEL } from '../../model/ecosystems/argo-cd';
import { keyedView, ObjectIndex } from '../../model/object-index';
import { applicationSpecOf, applicationsIn } from '../../model/references/others';
import { Refusal } from './project-refusals';
import { Destination, destinationSpec, isOwnCluster, ProjectRules, withoutFinalSlash } from './project-rules';

/** A repository or a cluster, as its Secret gives it. */
type Registered = Readonly<Record<'project' | 'url' | 'server' | 'name' | 'namespaces', string>>;

function registeredBy({ body }: Pick<Resource, 'body'>): Registered {
  const [project, url, server, name, namespaces] = ['project', 'url', 'server', 'name', 'namespaces'].map((key) => {
    const data = text(body.data?.[key]);
    return text(body.stringData?.[key]) || (/^[\w+/=\s]*$/.test(data) ? Buffer.from(data, 'base64').toString() : data);
  });
  return { project, url: url && normalizeRepoUrl(url), server: withoutFinalSlash(server), name, namespaces };
}

interface Registrations {
  readonly byProject: ReadonlyMap<string, Registered[]>;
  /** The URL of each repository, and the server and name of each cluster. */
  readonly known: ReadonlySet<string>;
  /** Some Secret may name a project, and cannot be read. */
  readonly hasUnread: boolean;
}

function registrations(objects: ObjectIndex): Registrations {
  const isArgoCds = (holder: unknown): boolean => SECRET_TYPE_LABEL in labelsOf(record(holder) as KubeObject);
  const mayNameProject = ({ body: { spec } }: Resource): boolean =>
    isArgoCds(spec?.template ?? spec?.target?.template) && /"project"|"dataFrom"/.test(JSON.stringify(spec));
  const all = objects
    .ofKind('', 'Secret')
    .filter(({ body }) => isArgoCds(body))
    .map(registeredBy);
  return {
    byProject: groupBy(all, ({ project }) => project),
    known: new Set(all.flatMap(({ url, server, name }) => (server ? [server, name] : [url]))),
    // A project that is no name is encrypted, or a placeholder.
    hasUnread: objects.all.some(mayNameProject) || all.some(({ project }) => !/^[-\w.]*$/.test(project)),
  };
}

/** A view: the names that Secrets give Argo CD's own cluster. Such a Secret is often deployed to that very name. */
function namesOfOwnCluster({ all, platform }: ObjectIndex): Set<string> {
  const clusters = [...all, ...platform.units.flatMap(({ documents }) => documents)]
    .filter(({ body }) => body.kind === 'Secret' && labelsOf(body)[SECRET_TYPE_LABEL] === 'cluster')
    .map(registeredBy);
  return new Set(clusters.flatMap(({ server, name }) => (name && isOwnCluster({ server }) ? name : [])));
}

/** Whether the destination is Argo CD's own cluster under another name, which the project permits by its server. */
export function isPermittedAsOwn(objects: ObjectIndex, rules: ProjectRules, name: string, namespace: string): boolean {
  return (
    objects.view(namesOfOwnCluster).has(name) &&
    rules.permitsDestination(destinationSpec(undefined, undefined, namespace), namespace) &&
    !rules.deniesDestination({ name }, namespace)
  );
}

interface Settings {
  readonly areSeen: boolean;
  readonly hasGlobal: boolean;
  /** Some project has the name of a global one. */
  readonly namesGlobal: boolean;
  /** What a role may add to a project, as `clusters team`. */
  readonly letsAdd: ReadonlySet<string>;
}

/** As written in Argo CD's ConfigMaps, in its operator's resource or in the values of its chart. */
function settings(objects: ObjectIndex): Settings {
  const holders = objects.all.filter(({ kind, name }) => kind === 'ArgoCD' || /argo/.test(name));
  const written = holders.map(({ body }) => JSON.stringify(body.data ?? body.spec ?? '')).join();
  return {
    areSeen: holders.some(({ kind, name }) => kind === 'ArgoCD' || (kind === 'ConfigMap' && name === 'argocd-cm')),
    hasGlobal: /"globalProjects"|globalProjects:/.test(written),
    namesGlobal: objects.ofKind(ARGO, 'AppProject').some(({ name }) => /global/.test(name)),
    letsAdd: new Set(
      [...written.matchAll(/(repositories|clusters), *(?:create|\*), *([-\w.]+)\//g)].map(
        ([, what, project]) => `${what} ${project}`,
      ),
    ),
  };
}

/** What a project permits, with the repositories and clusters that the input gives it. */
export const rulesOf = keyedView((objects, project: Resource): ProjectRules => {
  const own = objects.view(registrations).byProject.get(project.name) ?? [];
  // Argo CD adds the server alone, and looks it up for an Application that gives the name.
  const clusters = own.flatMap(({ server, name, namespaces }): Destination[] =>
    server ? (namespaces || '*').split(',').map((namespace) => ({ server, name, namespace: namespace.trim() })) : [],
  );
  return new ProjectRules(project.body, own.map(({ url }) => url).filter(Boolean), clusters);
});

/** By repository, the projects whose Applications read it. One that several read is not the own of any. */
function readers(objects: ObjectIndex): Map<string, Set<unknown>> {
  const found = new Map<string, Set<unknown>>();
  for (const spec of applicationsIn(objects).map(applicationSpecOf))
    for (const source of [spec?.source, ...list(spec?.sources)]) {
      const url = normalizeRepoUrl(text(source?.repoURL));
      found.set(url, (found.get(url) ?? new Set()).add(spec?.project));
    }
  return found;
}

/** Tools put these on every object, so they are no sign that something selects by them. */
const TOOLS_LABEL = /^(app|chart|release|heritage)$|(kubernetes\.io|helm\.sh|argoproj\.io|fluxcd\.io)\//;

function mayInherit(objects: ObjectIndex, { body }: Resource): boolean {
  const { areSeen, hasGlobal, namesGlobal } = objects.view(settings);
  return hasGlobal || (!areSeen && (namesGlobal || Object.keys(labelsOf(body)).some((key) => !TOOLS_LABEL.test(key))));
}

/** Whether a project is set up to get its repositories, or its clusters, from their Secrets. */
function expects(objects: ObjectIndex, { name, body: { spec } }: Resource, what: 'repositories' | 'clusters'): boolean {
  const letsAdd = (role: Untyped): boolean => new RegExp(`${what}, *(create|\\*)`).test(list(role?.policies).join());
  return (
    objects.view(registrations).hasUnread ||
    objects.view(settings).letsAdd.has(`${what} ${name}`) ||
    list(spec.roles).some(letsAdd) ||
    list(spec[what === 'clusters' ? 'destinations' : 'sourceRepos']).length === 0 ||
    (what === 'clusters' && spec.permitOnlyProjectScopedClusters === true)
  );
}

function mayOwnSource(objects: ObjectIndex, application: KubeObject, project: Resource, repoUrl: string): boolean {
  const [rules, url] = [rulesOf(objects, project), normalizeRepoUrl(repoUrl)];
  if (expects(objects, project, 'repositories')) return true;
  const isMeantByEntry = rules.permitsSource(repoUrl, '') || rules.permitsSource(`oci://${repoUrl}`, '');
  // Charts are mostly public, and need no Secret.
  const { sources } = applicationOf({ body: application, origin: {} });
  const isChart = sources.some(({ repoURL, chart }) => repoURL === repoUrl && chart);
  const isShared = objects.view(registrations).known.has(url) || (objects.view(readers).get(url)?.size ?? 0) > 1;
  return !(isMeantByEntry || isChart || isShared);
}

function mayOwnCluster(objects: ObjectIndex, { spec: { destination } }: KubeObject, project: Resource): boolean {
  const [server, name] = [withoutFinalSlash(text(destination.server)), text(destination.name)];
  if (expects(objects, project, 'clusters')) return true;
  // Any other cluster has a Secret somewhere.
  const isSeen = isOwnCluster({ server, name }) || objects.view(registrations).known.has(server || name);
  return !isSeen && !rulesOf(objects, project).listsCluster({ server, name });
}

/** What the input does not show, and may well permit what a project refuses. It is a clause. */
export function unseenPermission(
  objects: ObjectIndex,
  application: KubeObject,
  project: Resource,
  { of, value }: Refusal,
): string | undefined {
  const [rules, { destination }] = [rulesOf(objects, project), application.spec];
  // An entry with "!" overrules whatever is added.
  if (of === 'source' ? rules.deniesSource(value) : of === 'destination' && rules.deniesDestination(destination, value))
    return undefined;
  if (mayInherit(objects, project)) return 'a global project permits it';
  if (of === 'source' && mayOwnSource(objects, application, project, value))
    return 'that repository was added to the project by its Secret';
  if (of !== 'destination') return undefined;
  if (mayOwnCluster(objects, application, project)) return 'that cluster was added to the project by its Secret';
  return !destination.name && rules.mayNameOwnCluster(value)
    ? 'the cluster has a name that the project lists'
    : undefined;
}
