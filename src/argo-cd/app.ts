import { ApiObject, Lazy } from 'cdk8s';
import { Construct } from 'constructs';
import { Application, toJson_ApplicationSpec } from '../../imports/argoproj.io';
import { Problem, reportWarning, validateLater } from '../chart/declarations';
import { ExactObject } from '../chart/exact-object';
import { resolveExactly } from '../chart/resolve';
import { dependOnChartOf } from '../common/emit';
import { PropChecker } from '../common/prop-checker';
import { shaped } from '../common/prop-shape';
import { DNS_LABEL } from '../manifest/syntax';
import { ArgoCdMemberProps } from './argo-cd';
import { argoCdOf, joinArgoCd, outsideArgoCd } from './member';
import { neighbours } from './neighbours';
import { ArgoCdProject } from './project';
import { applicationProblems, rulesOf } from './project-checks';
import { LOCAL_CLUSTER } from './project-rules';
import { APP } from './shapes';
import { ArgoCdSource, SourceDefinition } from './source';
import { checkSources } from './source-checks';
import { sourceFields } from './source-spec';
import { checkSync, syncFields } from './sync-policy';
import { ArgoCdSyncProps } from './sync-props';

const CASCADE = 'resources-finalizer.argocd.argoproj.io';

/** Which project an Application belongs to. Give at most one. */
export interface ArgoCdProjectOptions {
  /**
   * The project. What it forbids stops synthesis.
   * @default - `projectName`
   */
  readonly project?: ArgoCdProject;
  /**
   * The name of a project that is defined elsewhere.
   * @default 'default'
   */
  readonly projectName?: string;
}

/** What Argo CD deploys, where, and when. */
export interface ArgoCdAppProps extends ArgoCdMemberProps, ArgoCdProjectOptions, ArgoCdSyncProps {
  /** Where the manifests come from. If two sources have the same object, the later one wins. */
  readonly sources: ArgoCdSource[];
  /** The namespace of the objects that name none. */
  readonly destinationNamespace: string;
  /**
   * The cluster to deploy to, by the URL of its API server.
   * @default - Argo CD's own cluster, unless `destinationCluster` is set
   */
  readonly destinationServer?: string;
  /**
   * The cluster to deploy to, by its name in Argo CD.
   * @default - that of `destinationServer`
   */
  readonly destinationCluster?: string;
  /**
   * The Application's name.
   * @default - the construct's id, in lower case
   */
  readonly name?: string;
}

function checkApp(check: PropChecker, props: ArgoCdAppProps): void {
  const { project, destinationServer } = props;
  check.required('destinationNamespace', props.destinationNamespace);
  check.name('destinationNamespace', props.destinationNamespace, DNS_LABEL);
  check.name('projectName', props.projectName);
  for (const [one, other] of [
    ['destinationServer', 'destinationCluster'],
    ['project', 'projectName'],
  ] as const) {
    if (props[one] !== undefined && props[other] !== undefined)
      check.refuse('conflicting-props', `both ${one} and ${other} are set`, 'remove one of them');
  }
  if (project !== undefined && !project?.apiObject)
    check.refuse('invalid-project', 'project is not an ArgoCdProject', 'give a name as projectName');
  if (destinationServer !== undefined && !/^https?:\/\/[^\s@]+$/.test(destinationServer)) {
    check.refuse(
      'invalid-url',
      'destinationServer is not a plain URL',
      'use the URL of the API server, or destinationCluster for a name',
    );
  }
  if (props.destinationCluster === '')
    check.refuse('invalid-name', 'destinationCluster is empty', 'name a cluster, or leave it unset');
  checkSync(check, props);
}

function definitionsOf(check: PropChecker, sources: readonly ArgoCdSource[]): SourceDefinition[] {
  if (Array.isArray(sources) && sources.length > 0 && sources.every((source) => source?._define)) {
    return sources.map((source, index) => source._define(check, `sources[${index}]`));
  }
  check.refuse(
    'missing-prop',
    'sources is not a list of one or more ArgoCdSource',
    'add one, such as ArgoCdSource.helm or ArgoCdSource.directory',
  );
  return [];
}

/** An Argo CD Application. */
export class ArgoCdApp extends Construct {
  /** The Application's name. */
  public readonly name: string;
  /** The namespace of the Application itself. */
  public readonly namespace: string;
  /** The Application, for patches. */
  public readonly apiObject: ApiObject;

  private readonly projectName: string;
  private readonly props: ArgoCdAppProps;

  public constructor(scope: Construct, id: string, props: ArgoCdAppProps) {
    super(scope, id);
    const check = new PropChecker(this);
    props = shaped(check, '', props, APP);
    this.props = props;
    this.name = String(props.name ?? id.toLowerCase());
    this.namespace = joinArgoCd(this, props, props.project?.namespace);
    this.projectName = props.project?.name ?? props.projectName ?? 'default';
    dependOnChartOf(this, props.project);

    const definitions = definitionsOf(check, props.sources);
    check.name(props.name === undefined ? 'name, which is taken from the id,' : 'name', this.name);
    checkSources(check, definitions, this.name);
    checkApp(check, props);
    validateLater(this, () => this.membershipProblems());
    if (this.name.length > 63) {
      const cause = `the name has ${this.name.length} characters, and an Argo CD that tracks objects by label, as 2.x does, takes 63`;
      reportWarning(this, { id: 'long-application-name', cause, fix: 'set a shorter name' });
    }

    const manifest = Application.manifest({
      metadata: { name: this.name, namespace: this.namespace, finalizers: props.cascadeDelete ? [CASCADE] : undefined },
    });
    this.apiObject = new ExactObject(this, 'application', {
      ...manifest,
      spec: Lazy.any({ produce: () => this.spec(definitions) }),
    });
  }

  /**
   * The project, if this app defines it.
   * @internal
   */
  public get _project(): ArgoCdProject | undefined {
    if (this.props.project?.apiObject) return this.props.project;
    const named = neighbours<ArgoCdProject>(this, 'project').filter(({ name }) => name === this.projectName);
    return named.find(({ namespace }) => namespace === this.namespace) ?? named[0];
  }

  private spec(definitions: readonly SourceDefinition[]): unknown {
    const { destinationServer, destinationCluster, destinationNamespace } = this.props;
    const project = this._project;
    return toJson_ApplicationSpec({
      project: this.projectName,
      ...sourceFields(definitions, (values) => resolveExactly(values, this.apiObject)),
      destination: {
        server: destinationServer ?? (destinationCluster ? undefined : LOCAL_CLUSTER.server),
        name: destinationCluster,
        namespace: destinationNamespace,
      },
      ...syncFields(this.props, !project || rulesOf(project).permitsKind('', 'Namespace', destinationNamespace, true)),
    });
  }

  private membershipProblems(): Problem[] {
    const project = this._project;
    if (project) return applicationProblems(this.apiObject.toJson(), project);
    // A project defined elsewhere may admit other namespaces. The one that Argo CD makes does not.
    const home = argoCdOf(this, this.props, this.namespace)?.namespace ?? this.namespace;
    const isLost = home !== this.namespace && this.projectName === 'default';
    return isLost ? [outsideArgoCd(this.namespace, home, ', or use a project with sourceNamespaces')] : [];
  }
}
