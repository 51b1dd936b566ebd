import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { checkedProps } from '../chart/checked-props';
import { emit, useChartOf } from '../common/emit';
import { register } from '../common/neighbours';
import { PropChecker } from '../common/prop-checker';
import { RETAIN, SERVER_SIDE_APPLY, syncOptionAnnotations } from '../deployers/argo-cd/sync-options';
import { SECRET_TYPE_LABEL } from '../model/ecosystems/argo-cd';
import { ArgoCdMemberProps } from './argo-cd';
import { joinArgoCd, requireArgoCdNamespace } from './member';
import { ArgoCdProject } from './project';
import { isBareAddress } from '../checks/argo-cd/source-rules';
import { checkRepoUrl, withoutOciScheme } from './repo-url';
import { normalizeRepoUrl } from '../deployers/argo-cd/repo-url';

/** What a repository holds. */
export enum ArgoCdRepositoryType {
  /** A Git repository. */
  GIT = 'git',
  /** Helm charts, in a chart repository or, with an `oci://` URL, in a registry. */
  HELM = 'helm',
}

/** A private repository, and the Secret that opens it. */
export interface ArgoCdRepositoryProps extends ArgoCdMemberProps {
  /** The repository, as Applications name it. */
  readonly repoUrl: string;
  /**
   * A Secret of type Opaque that you create in Argo CD's namespace, with Argo CD's names for its keys:
   * `username` and `password`, `sshPrivateKey`, or those of a GitHub App. Each repository needs its own.
   */
  readonly secretName: string;
  /**
   * What the repository holds.
   * @default - Helm charts for a registry, with or without `oci://`, otherwise Git
   */
  readonly type?: ArgoCdRepositoryType;
  /**
   * Whether the credentials are for every repository whose URL starts with `repoUrl`.
   * @default false
   */
  readonly matchPrefix?: boolean;
  /**
   * The one project whose Applications may use the credentials, even if its `sourceRepos` lacks the repository. Not
   * with `matchPrefix`.
   * @default - every project
   */
  readonly project?: ArgoCdProject;
}

/**
 * Points Argo CD at a Secret with a repository's credentials.
 *
 * Argo CD wants the URL, a label and the credentials in one Secret. The bundle holds the first two, and server-side
 * apply merges them into yours.
 */
export class ArgoCdRepository extends Construct {
  /** Our part of the Secret, for patches. */
  public readonly apiObject: ApiObject;

  private readonly props: ArgoCdRepositoryProps;

  public constructor(scope: Construct, id: string, props: ArgoCdRepositoryProps) {
    super(scope, id);
    const check = new PropChecker(this);
    this.props = props = checkedProps(this, 'ArgoCdRepositoryProps', props);
    const { repoUrl, secretName, matchPrefix, project } = props;
    const namespace = joinArgoCd(this, props, project?.namespace);
    requireArgoCdNamespace(this, props, namespace);
    useChartOf(this, project);
    register(this, 'repository');
    checkRepoUrl(check, 'repoUrl', repoUrl, false);
    check.name('secretName', secretName);
    if (matchPrefix && project)
      check.refuse(
        'conflicting-props',
        'Argo CD cannot limit credentials with matchPrefix to a project',
        'remove one of them',
      );

    const url = withoutOciScheme(repoUrl);
    const type =
      props.type ?? (url !== repoUrl || isBareAddress(url) ? ArgoCdRepositoryType.HELM : ArgoCdRepositoryType.GIT);
    const isRegistry = type === ArgoCdRepositoryType.HELM && !url.includes('://');
    this.apiObject = emit(this, 'secret', 'Secret', {
      metadata: {
        name: secretName,
        namespace,
        labels: { [SECRET_TYPE_LABEL]: matchPrefix ? 'repo-creds' : 'repository' },
        annotations: {
          ...syncOptionAnnotations([SERVER_SIDE_APPLY, ...RETAIN]),
          // A server-side apply takes over, and then deletes, all fields of whoever owns this annotation. So we own it.
          'kubectl.kubernetes.io/last-applied-configuration': '{"apiVersion":"v1","kind":"Secret"}',
        },
      },
      stringData: { type, url, ...(isRegistry && { enableOCI: 'true' }), ...(project && { project: project.name }) },
    });
  }

  /**
   * What Argo CD adds to the `sourceRepos` of this project.
   * @internal
   */
  public _sourcesFor(project: unknown): string[] {
    return this.props.project === project ? [withoutOciScheme(this.props.repoUrl)] : [];
  }

  /** @internal */
  public _opens(repoUrl: string): boolean {
    const [own, other] = [this.props.repoUrl, repoUrl].map(normalizeRepoUrl);
    return this.props.matchPrefix ? other.startsWith(own) : other === own;
  }
}
