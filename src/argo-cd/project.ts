import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { AppProject } from '../../imports/argoproj.io';
import { checkedProps } from '../chart/checked-props';
import { ExactObject } from '../chart/exact-object';
import { Problem } from '../chart/declarations';
import { validateLater, warnLater } from '../chart/problems';
import { register } from '../common/neighbours';
import { PropChecker } from '../common/prop-checker';
import { compileGlob } from '../manifest/glob';
import { Syntax } from '../manifest/syntax';
import { ArgoCdMemberProps } from './argo-cd';
import { joinArgoCd, requireArgoCdNamespace } from './member';
import { destinationSpec, isRegularExpression } from '../checks/argo-cd/project-rules';
import { projectWarnings } from '../checks/argo-cd/project-entries';
import { hasCredentials } from '../checks/argo-cd/source-rules';
import { PROJECT_PROPS } from './project-props';
import { normalizeRepoUrl } from '../deployers/argo-cd/repo-url';

/**
 * Where a project's Applications may deploy. Each field is a glob, and a leading `!` denies what it matches and permits
 * all else.
 */
export interface ArgoCdProjectDestination {
  /** The namespaces, such as `team-*`. */
  readonly namespace: string;
  /**
   * The clusters, by the URL of their API server.
   * @default - Argo CD's own cluster, unless `cluster` is set
   */
  readonly server?: string;
  /**
   * The clusters, by their name in Argo CD.
   * @default - only those of `server`
   */
  readonly cluster?: string;
}

/** One kind, or several by `*`. */
export interface ArgoCdKind {
  /** The kind, such as `Namespace`. */
  readonly kind: string;
  /**
   * The API group, with no version.
   * @default - the core group
   */
  readonly group?: string;
}

/** What a project's Applications may do. */
export interface ArgoCdProjectProps extends ArgoCdMemberProps {
  /**
   * Globs for the repositories to deploy from. `*` stops at `/` unless it stands alone, `**` does not, and a leading
   * `!` denies what it matches and permits all else.
   */
  readonly sourceRepos: string[];
  /** Where to deploy. */
  readonly destinations: ArgoCdProjectDestination[];
  /**
   * The project's name.
   * @default - the construct's id, in lower case
   */
  readonly name?: string;
  /**
   * Shown in Argo CD's UI.
   * @default - none
   */
  readonly description?: string;
  /**
   * The cluster-scoped kinds that may be deployed.
   * @default - none, not even Namespace
   */
  readonly allowedClusterKinds?: ArgoCdKind[];
  /**
   * Exceptions to `allowedClusterKinds`.
   * @default - none
   */
  readonly deniedClusterKinds?: ArgoCdKind[];
  /**
   * The namespaced kinds that may not be deployed.
   * @default - none
   */
  readonly deniedNamespacedKinds?: ArgoCdKind[];
  /**
   * Globs, or regular expressions between `/`, for other namespaces whose Applications may use the project. Argo CD's
   * `application.namespaces` must list them too.
   * @default - only Argo CD's own
   */
  readonly sourceNamespaces?: string[];
}

const PATTERN: Syntax = {
  expected: 'a glob in which each "[" holds one range or a list and is closed, and not "!*"',
  accepts: (value) => !/^!?$|^!\*$/.test(value) && compileGlob(value) !== undefined,
};
const REPO_PATTERN: Syntax = {
  expected: `${PATTERN.expected}. Argo CD reads it as a URL first, so it cannot have "{}", or a glob for the port`,
  accepts: (value) =>
    PATTERN.accepts(value) && !value.includes('{') && normalizeRepoUrl(value.replace(/^!/, '')) !== '',
};

function checkProject(check: PropChecker, props: ArgoCdProjectProps): void {
  const repos = props.sourceRepos.filter((pattern) => !hasCredentials(pattern));
  if (repos.length < props.sourceRepos.length)
    check.refuse('credentials-in-url', 'an entry of sourceRepos has a user name or password in it', 'take it out');
  check.each('invalid-glob', 'an entry of sourceRepos', repos, REPO_PATTERN);
  const namespaces = props.sourceNamespaces?.filter((entry) => !isRegularExpression(entry));
  check.each('invalid-glob', 'an entry of sourceNamespaces', namespaces, PATTERN);
  props.destinations.forEach((destination, index) => {
    for (const field of ['namespace', 'server', 'cluster'] as const)
      check.syntax('invalid-glob', `destinations[${index}].${field}`, destination[field], PATTERN);
  });
  for (const prop of ['allowedClusterKinds', 'deniedClusterKinds', 'deniedNamespacedKinds'] as const) {
    for (const { group = '', kind } of props[prop] ?? []) {
      if (/^[a-z0-9.*-]*$/.test(group) && !/^v\d+$/.test(group) && /^[A-Z*][\w*]*$/.test(kind)) continue;
      check.refuse(
        'invalid-name',
        `${prop} has kind ${JSON.stringify(kind)} of group ${JSON.stringify(group)}`,
        'give a kind such as ClusterRole, and a group with no version',
      );
    }
  }
}

/** Argo CD's API refuses to edit a project that lists something twice. */
function distinct<T>(items: readonly T[] | undefined): T[] | undefined {
  return items?.length ? [...new Map(items.map((item) => [JSON.stringify(item), item])).values()] : undefined;
}

/** An Argo CD AppProject. An Application that it forbids stops synthesis. */
export class ArgoCdProject extends Construct {
  /** The project's name. */
  public readonly name: string;
  /** Argo CD's namespace, where the project lives. */
  public readonly namespace: string;
  /** The AppProject, for patches. */
  public readonly apiObject: ApiObject;

  public constructor(scope: Construct, id: string, props: ArgoCdProjectProps) {
    super(scope, id);
    const check = new PropChecker(this);
    props = checkedProps(this, 'ArgoCdProjectProps', props);
    this.name = props.name ?? id.toLowerCase();
    this.namespace = joinArgoCd(this, props);
    check.name('name', this.name);
    checkProject(check, props);
    requireArgoCdNamespace(this, props, this.namespace);
    register(this, 'project');

    const kinds = (given?: ArgoCdKind[]): Required<ArgoCdKind>[] | undefined =>
      distinct(given?.map(({ group = '', kind }) => ({ group, kind })));
    this.apiObject = new ExactObject(
      this,
      'project',
      AppProject.manifest({
        metadata: { name: this.name, namespace: this.namespace },
        spec: {
          description: props.description || undefined,
          sourceRepos: distinct(props.sourceRepos),
          sourceNamespaces: distinct(props.sourceNamespaces),
          destinations: distinct(
            props.destinations.map(({ server, cluster, namespace }) => destinationSpec(server, cluster, namespace)),
          ),
          clusterResourceWhitelist: kinds(props.allowedClusterKinds),
          clusterResourceBlacklist: kinds(props.deniedClusterKinds),
          namespaceResourceBlacklist: kinds(props.deniedNamespacedKinds),
        },
      }),
    );
    const problems = (opens: boolean): Problem[] =>
      projectWarnings(this.apiObject.toJson(), PROJECT_PROPS).filter(
        ({ id }) => (id === 'denial-permits-the-rest') === opens,
      );
    warnLater(this, () => problems(false));
    validateLater(this, () => problems(true).map((problem) => ({ ...problem, isWaivable: true })));
  }
}
