import { Problem } from '../chart/declarations';
import { KubeObject, list, record, text } from '../manifest/json';
import { labelOf, Resource } from '../manifest/resource';
import { outsideArgoCd } from './member';
import type { ArgoCdProject } from './project';
import { ProjectRules } from './project-rules';
import { hasCredentials } from './repo-url';

function forbidden(project: ArgoCdProject, what: string, fix: string): Problem {
  return {
    id: 'forbidden-by-project',
    cause: `project ${project.name} does not permit ${what}`,
    fix: `${fix} of ${project.node.path}`,
  };
}

export function rulesOf(project: ArgoCdProject): ProjectRules {
  return new ProjectRules(project.apiObject.toJson());
}

/** What Argo CD would say of an Application, as it is after patches, before it syncs anything. */
export function applicationProblems({ metadata, spec }: KubeObject, project: ArgoCdProject): Problem[] {
  const rules = rulesOf(project);
  const problems: Problem[] = [];
  const urls = new Set(
    (list(spec.sources).length > 0 ? list(spec.sources) : [spec.source]).map((source) => text(source?.repoURL)),
  );
  for (const url of urls) {
    if (url === '' || hasCredentials(url) || rules.permitsSource(url)) continue;
    problems.push(
      forbidden(
        project,
        `the source ${JSON.stringify(url)}`,
        'add it, remembering that "*" stops at "/" and "**" does not, to sourceRepos',
      ),
    );
  }
  const { server, name, namespace } = record(spec.destination);
  if (!rules.permitsDestination({ server, name }, text(namespace))) {
    problems.push(
      forbidden(project, `namespace ${namespace} of ${server ?? name} as a destination`, 'add it to destinations'),
    );
  }
  if (
    list(spec.syncPolicy?.syncOptions).includes('CreateNamespace=true') &&
    !rules.permitsKind('', 'Namespace', text(namespace), true)
  ) {
    problems.push(
      forbidden(
        project,
        'creating the destination namespace',
        'leave syncOptions.createNamespace unset, or add Namespace to allowedClusterKinds',
      ),
    );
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
export function contentProblems({ spec }: KubeObject, objects: readonly Resource[], project: ArgoCdProject): Problem[] {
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
