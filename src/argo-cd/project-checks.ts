import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { Problem } from '../chart/declarations';
import { everyRegistered, nearestFirst } from '../common/neighbours';
import { KubeObject, list, record, text } from '../manifest/json';
import { labelOf, Resource } from '../manifest/resource';
import { outsideArgoCd } from './member';
import type { ArgoCdProject } from './project';
import { ProjectRules } from './project-rules';
import { hasCredentials } from './repo-url';
import type { ArgoCdRepository } from './repository';
import { ArgoCdSyncProps } from './sync-props';
import { AppTree } from '../chart/app-tree';
import { documentOf } from '../chart/defined';
import { Synthesis } from '../chart/synthesis';
import { ARGO, createsDestination } from '../model/ecosystems/argo-cd';
import { ObjectIndex } from '../model/object-index';
import { targetBy } from '../model/resolve';

/** An AppProject that the app defines. */
export interface Project extends Pick<ArgoCdProject, 'name' | 'namespace' | 'node' | 'apiObject'> {
  /** It is no construct of ours, so repositories and global projects that we do not know may widen it. */
  readonly isPlain?: boolean;
}

function forbidden(project: Project, what: string, fix: string): Problem {
  return {
    id: 'forbidden-by-project',
    cause: `project ${project.name} does not permit ${what}`,
    fix: `${fix} of ${project.node.path}`,
    isWaivable: true,
  };
}

/** Walked once for each pass, since every Application asks. */
const projectsIn = new WeakMap<AppTree, ApiObject[]>();

/** Where cdk8s does the synthesis there is no tree of ours, and only the constructs are known. */
function projectObjects(member: Construct): ApiObject[] {
  const tree = Synthesis.around(member)?.tree;
  if (!tree) return everyRegistered<ArgoCdProject>(member, 'project').map(({ apiObject }) => apiObject);
  const isProject = ({ kind, apiGroup }: ApiObject): boolean => kind === 'AppProject' && apiGroup === ARGO;
  if (!projectsIn.has(tree))
    projectsIn.set(
      tree,
      [...tree.charts.values()].flatMap(({ objects }) => objects.filter(isProject)),
    );
  return projectsIn.get(tree)!;
}

/** The project that these options name, if this app defines it in the member's cluster. */
export function projectOf(
  member: Construct,
  { project, projectName = 'default' }: { readonly project?: ArgoCdProject; readonly projectName?: string },
  namespace: string,
): Project | undefined {
  if (project) return project;
  const named = nearestFirst(
    member,
    projectObjects(member).filter(({ name }) => name === projectName),
  );
  if (named.length === 0) return undefined;
  const body = {
    apiVersion: `${ARGO}/v1alpha1`,
    kind: 'Application',
    metadata: { name: 'member', namespace },
    spec: { project: projectName },
  };
  const objects = new ObjectIndex([{ body, origin: {} }, ...named.map((each) => documentOf(each))]);
  const found = targetBy(objects, objects.own[0], 'project');
  const apiObject = named.find(({ node }) => node.path === found?.origin.path);
  if (!apiObject) return undefined;
  const construct = everyRegistered<ArgoCdProject>(member, 'project').find((each) => each.apiObject === apiObject);
  return (
    construct ?? {
      name: projectName,
      namespace: found!.namespace || namespace,
      node: apiObject.node,
      apiObject,
      isPlain: true,
    }
  );
}

export function rulesOf(project: Project): ProjectRules {
  const repositories = everyRegistered<ArgoCdRepository>(project.apiObject, 'repository');
  const ownRepos = repositories.flatMap((repository) => repository._sourcesFor(project));
  return new ProjectRules(project.apiObject.toJson(), ownRepos);
}

/** Whether an Application has Argo CD create its destination. Unless told, it does where its project permits that. */
export function createsNamespace(
  { syncOptions, managedNamespaceMetadata }: ArgoCdSyncProps,
  namespace: string,
  project: Project | undefined,
): boolean {
  const isPermitted = !project || rulesOf(project).permitsKind('', 'Namespace', namespace, true);
  return syncOptions?.createNamespace ?? (managedNamespaceMetadata !== undefined || isPermitted);
}

function sourceFix(rules: ProjectRules, url: string): string {
  if (rules.deniesSource(url)) return 'narrow the entry with "!" that matches it in sourceRepos';
  if (rules.permitsSource(`oci://${url}`)) return 'name the registry without "oci://" in sourceRepos';
  return 'add it, remembering that "*" stops at "/" and "**" does not, to sourceRepos';
}

/** What Argo CD would say of an Application, as it is after patches, before it syncs anything. */
export function applicationProblems(application: KubeObject, project: Project): Problem[] {
  const { metadata, spec } = application;
  const rules = rulesOf(project);
  const problems: Problem[] = [];
  const urls = new Set(
    (list(spec.sources).length > 0 ? list(spec.sources) : [spec.source]).map((source) => text(source?.repoURL)),
  );
  for (const url of urls) {
    if (url === '' || hasCredentials(url) || rules.permitsSource(url)) continue;
    problems.push(forbidden(project, `the source ${JSON.stringify(url)}`, sourceFix(rules, url)));
  }
  const { server, name, namespace } = record(spec.destination);
  if (!rules.permitsDestination({ server, name }, text(namespace))) {
    problems.push(
      forbidden(project, `namespace ${namespace} of ${server ?? name} as a destination`, 'add it to destinations'),
    );
  }
  if (createsDestination(application) && !rules.permitsKind('', 'Namespace', text(namespace), true)) {
    const prop = spec.syncPolicy.managedNamespaceMetadata ? 'managedNamespaceMetadata' : 'syncOptions.createNamespace';
    const fix = `leave ${prop} unset, or add Namespace to allowedClusterKinds`;
    problems.push(forbidden(project, 'creating the destination namespace', fix));
  }
  if (metadata.namespace !== project.namespace && !rules.permitsApplicationsIn(metadata.namespace)) {
    problems.push(
      outsideArgoCd(
        metadata.namespace,
        project.namespace,
        `, or add ${metadata.namespace} to sourceNamespaces of ${project.node.path}`,
      ),
    );
  }
  return problems;
}

/** What would fail the sync of an Application whose objects are known. Each kind and each namespace is named once. */
export function contentProblems({ spec }: KubeObject, objects: readonly Resource[], project: Project): Problem[] {
  const rules = rulesOf(project);
  const problems = new Map<string, Problem>();
  for (const object of objects) {
    const { group, kind, name, namespace, clusterScoped } = object;
    if (!problems.has(`${group}/${kind}`) && !rules.permitsKind(group, kind, name, clusterScoped)) {
      const fix = clusterScoped
        ? 'allow it by allowedClusterKinds and deniedClusterKinds'
        : 'take it out of deniedNamespacedKinds';
      problems.set(
        `${group}/${kind}`,
        forbidden(project, `the kind of ${labelOf(object)}${group && `, in group ${group}`}`, fix),
      );
    }
    if (namespace && !problems.has(namespace) && !rules.permitsDestination(spec.destination, namespace)) {
      problems.set(namespace, forbidden(project, `the namespace of ${labelOf(object)}`, 'add it to destinations'));
    }
  }
  return [...problems.values()];
}
