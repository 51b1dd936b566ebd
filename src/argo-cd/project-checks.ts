import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { Problem } from '../chart/declarations';
import { forbiddenBy, Refusal, refusalsOf, refusalsOfContents } from '../checks/argo-cd/project-refusals';
import { everyRegistered, nearestFirst } from '../common/neighbours';
import { KubeObject } from '../manifest/json';
import { Resource } from '../manifest/resource';
import { outsideArgoCd } from './member';
import type { ArgoCdProject } from './project';
import { ProjectRules } from '../checks/argo-cd/project-rules';
import { PROJECT_PROPS } from './project-props';
import type { ArgoCdRepository } from './repository';
import { ArgoCdSyncProps } from './sync-props';
import { AppTree } from '../chart/app-tree';
import { documentOf } from '../chart/defined';
import { Synthesis } from '../chart/synthesis';
import { ARGO } from '../model/ecosystems/argo-cd';
import { ObjectIndex } from '../model/object-index';
import { targetBy } from '../model/resolve';

/** An AppProject that the app defines. */
export interface Project extends Pick<ArgoCdProject, 'name' | 'namespace' | 'node' | 'apiObject'> {
  /** It is no construct of ours, so repositories and global projects that we do not know may widen it. */
  readonly isPlain?: boolean;
}

function forbidden(project: Project, { what, fix }: Refusal): Problem {
  return { ...forbiddenBy(project.name, what, `${fix} of ${project.node.path}`), isWaivable: true };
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

/** What Argo CD would say of an Application, as it is after patches, before it syncs anything. */
export function applicationProblems(application: KubeObject, project: Project): Problem[] {
  const { metadata } = application;
  const rules = rulesOf(project);
  const problems = refusalsOf(application, rules, PROJECT_PROPS).map((refusal) => forbidden(project, refusal));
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
  return refusalsOfContents(spec.destination, objects, rulesOf(project), PROJECT_PROPS).map((refusal) =>
    forbidden(project, refusal),
  );
}
