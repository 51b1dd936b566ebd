import { Fault, termFor, Terms } from '../../findings/value-checker';
import { KubeObject, record, text } from '../../manifest/json';
import { labelOf, Resource } from '../../manifest/resource';
import { applicationOf } from '../../model/application';
import { createsDestination } from '../../model/ecosystems/argo-cd';
import { Cluster, ProjectRules } from './project-rules';
import { hasCredentials } from './source-rules';

/** One thing that a project does not permit. */
export interface Refusal {
  readonly of: 'source' | 'destination' | 'new namespace' | 'kind';
  /** The URL, the namespace or the kind. */
  readonly value: string;
  readonly what: string;
  /** Ends with a field of the project. */
  readonly fix: string;
}

export type Deployed = Pick<Resource, 'group' | 'kind' | 'name' | 'namespace' | 'clusterScoped'>;

export function forbiddenBy(project: string, what: string, fix: string): Fault {
  return { id: 'forbidden-by-project', cause: `project ${project} does not permit ${what}`, fix };
}

function sourceFix(rules: ProjectRules, url: string): string {
  if (rules.deniesSource(url)) return 'narrow the entry with "!" that matches it in sourceRepos';
  if (rules.permitsSource(`oci://${url}`)) return 'name the registry without "oci://" in sourceRepos';
  return 'add it, remembering that "*" stops at "/" and "**" does not, to sourceRepos';
}

/** What Argo CD would say of an Application before it syncs anything. */
export function refusalsOf(application: KubeObject, rules: ProjectRules, terms: Terms = {}): Refusal[] {
  const refusals: Refusal[] = [];
  const { sources, namespace } = applicationOf({ body: application, origin: {} });
  for (const url of new Set(sources.map(({ repoURL }) => text(repoURL)))) {
    if (url === '' || hasCredentials(url) || rules.permitsSource(url)) continue;
    refusals.push({ of: 'source', value: url, what: `the source ${JSON.stringify(url)}`, fix: sourceFix(rules, url) });
  }
  const { server, name } = record(application.spec.destination);
  if (!rules.permitsDestination({ server, name: name || undefined }, namespace)) {
    const what = `${namespace ? `namespace ${namespace}` : 'no namespace'} of ${server || name} as a destination`;
    refusals.push({ of: 'destination', value: namespace, what, fix: 'add it to destinations' });
  }
  if (createsDestination(application) && !rules.permitsKind('', 'Namespace', namespace, true)) {
    const option = application.spec.syncPolicy.managedNamespaceMetadata
      ? 'managedNamespaceMetadata'
      : 'CreateNamespace=true';
    const fix = `leave ${termFor(option, terms)} unset, or add Namespace to ${termFor('clusterResourceWhitelist', terms)}`;
    refusals.push({ of: 'new namespace', value: namespace, what: 'creating the destination namespace', fix });
  }
  return refusals;
}

function kindFix(rules: ProjectRules, clusterScoped: boolean, terms: Terms): string {
  const [allowed, denied] = ['White', 'Black'].map((colour) =>
    termFor(`${clusterScoped ? 'cluster' : 'namespace'}Resource${colour}list`, terms),
  );
  return clusterScoped || rules.listsNamespacedKinds
    ? `allow it by ${allowed} and ${denied}`
    : `take it out of ${denied}`;
}

/** What would fail the sync of these objects. Each kind and each namespace is named once. */
export function refusalsOfContents(
  cluster: Cluster,
  objects: readonly Deployed[],
  rules: ProjectRules,
  terms: Terms = {},
): Refusal[] {
  const refusals = new Map<string, Refusal>();
  for (const object of objects) {
    const { group, kind, name, namespace, clusterScoped } = object;
    if (!refusals.has(`${group}/${kind}`) && !rules.permitsKind(group, kind, name, clusterScoped)) {
      const what = `the kind of ${labelOf(object)}${group && `, in group ${group}`}`;
      refusals.set(`${group}/${kind}`, { of: 'kind', value: kind, what, fix: kindFix(rules, clusterScoped, terms) });
    }
    if (namespace && !refusals.has(namespace) && !rules.permitsDestination(cluster, namespace)) {
      const what = `the namespace of ${labelOf(object)}`;
      refusals.set(namespace, { of: 'destination', value: namespace, what, fix: 'add it to destinations' });
    }
  }
  return [...refusals.values()];
}
