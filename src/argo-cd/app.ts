import { ApiObject, Chart, Lazy } from 'cdk8s';
import { Construct } from 'constructs';
import { Application, toJson_ApplicationSpec } from '../../imports/argoproj.io';
import { checkedProps } from '../chart/checked-props';
import { Problem } from '../chart/declarations';
import { ExactObject } from '../chart/exact-object';
import { validateLater, warnLater } from '../chart/problems';
import { resolveExactly } from '../chart/resolve';
import { overriddenNamespaceFaults } from '../checks/argo-cd/sync-rules';
import { unlessEmpty, useChartOf } from '../common/emit';
import { PropChecker } from '../common/prop-checker';
import { Resource } from '../manifest/resource';
import { DNS_LABEL } from '../manifest/syntax';
import { ArgoCdMemberProps } from './argo-cd';
import { ignoredFieldsFor, overwrittenCrdProblems } from './content-guards';
import { argoCdOf, joinArgoCd, outsideArgoCd } from './member';
import { ArgoCdProject } from './project';
import { applicationProblems, contentProblems, createsNamespace, Project, projectOf } from './project-checks';
import { destinationSpec } from '../checks/argo-cd/project-rules';
import { ArgoCdSource, SourceDefinition } from './source';
import { checkSource } from './source-checks';
import { sourceFields } from './source-spec';
import { checkSync, syncFields } from './sync-policy';
import { ArgoCdSyncProps } from './sync-props';
import { Verdict } from '../chart/handover';
import { CASCADE } from '../deployers/argo-cd/fates';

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

/** Which cluster an Application deploys to. Give at most one. */
export interface ArgoCdDestinationOptions {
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
}

/** What Argo CD deploys, where, and when. */
export interface ArgoCdAppProps
  extends ArgoCdMemberProps, ArgoCdProjectOptions, ArgoCdDestinationOptions, ArgoCdSyncProps {
  /** Where the manifests come from. If two sources have the same object, the later one wins. */
  readonly sources: ArgoCdSource[];
  /** The namespace of the objects that name none. */
  readonly destinationNamespace: string;
  /**
   * The Application's name.
   * @default - the construct's id, in lower case
   */
  readonly name?: string;
}

function checkApp(check: PropChecker, props: ArgoCdAppProps): void {
  const { destinationServer } = props;
  if (props.sources.length === 0) {
    check.refuse('missing-prop', 'sources is empty', 'add one, such as ArgoCdSource.helm or ArgoCdSource.directory');
  }
  check.name('destinationNamespace', props.destinationNamespace, DNS_LABEL);
  check.name('projectName', props.projectName);
  for (const [one, other] of [
    ['destinationServer', 'destinationCluster'],
    ['project', 'projectName'],
  ] as const) {
    if (props[one] !== undefined && props[other] !== undefined)
      check.refuse('conflicting-props', `both ${one} and ${other} are set`, 'remove one of them');
  }
  if (destinationServer !== undefined && !/^https?:\/\/[^\s@]+$/.test(destinationServer)) {
    check.refuse(
      'invalid-url',
      'destinationServer is not a plain URL',
      'use the URL of the API server, or destinationCluster for a name',
    );
  }
  if (props.destinationCluster === '')
    check.refuse('invalid-name', 'destinationCluster is empty', 'name a cluster, or leave it unset');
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
  private contents: readonly Resource[] = [];

  public constructor(scope: Construct, id: string, props: ArgoCdAppProps) {
    super(scope, id);
    const check = new PropChecker(this);
    this.props = props = checkedProps(this, 'ArgoCdAppProps', props);
    this.name = props.name ?? id.toLowerCase();
    this.namespace = joinArgoCd(this, props, props.project?.namespace);
    this.projectName = props.project?.name ?? props.projectName ?? 'default';
    useChartOf(this, props.project);

    const definitions = props.sources.map((source) => source._definition);
    check.name(props.name === undefined ? 'name, which is taken from the id,' : 'name', this.name);
    definitions.forEach((definition, index) => checkSource(check, `sources[${index}]`, definition, this.name));
    checkApp(check, props);
    checkSync(check, props);
    this.judgeByProject(() => this.membershipProblems());
    if (this.name.length > 63) {
      const cause =
        `the name has ${this.name.length} characters, ` +
        'and an Argo CD that tracks objects by label, as 2.x does, takes 63';
      check.warn('long-application-name', cause, 'set a shorter name');
    }

    const manifest = Application.manifest({
      metadata: {
        name: this.name,
        namespace: this.namespace,
        labels: unlessEmpty(props.labels),
        annotations: unlessEmpty(props.annotations),
        finalizers: props.cascadeDelete ? [CASCADE] : undefined,
      },
    });
    this.apiObject = new ExactObject(this, 'application', {
      ...manifest,
      spec: Lazy.any({ produce: () => this.spec(definitions) }),
    });
  }

  /**
   * Says which objects of which chart the Application applies, so that it leaves alone what it must.
   * @internal
   */
  public _applies(chart: Chart, objects: readonly Resource[]): void {
    this.contents = objects;
    warnLater(this, () => {
      const application = this.apiObject.toJson();
      return [
        ...overwrittenCrdProblems(application, objects),
        ...overriddenNamespaceFaults(application, objects, 'the chart'),
      ];
    });
    this.judgeByProject(() => this.forbidden(chart, objects));
  }

  /**
   * What the project forbids of these objects of a chart.
   * @internal
   */
  public _forbidden(chart: Chart, objects: readonly Resource[]): Verdict {
    const problems = this.forbidden(chart, objects);
    return this.project?.isPlain ? { errors: [], warnings: problems } : { errors: problems, warnings: [] };
  }

  private judgeByProject(findProblems: () => Problem[]): void {
    validateLater(this, () => (this.project?.isPlain ? [] : findProblems()));
    warnLater(this, () => (this.project?.isPlain ? findProblems() : []));
  }

  private forbidden(chart: Chart, objects: readonly Resource[]): Problem[] {
    const { project } = this;
    const problems = project ? contentProblems(this.apiObject.toJson(), objects, project) : [];
    return problems.map((problem) => ({ ...problem, about: chart }));
  }

  /** The project, if this app defines it. */
  private get project(): Project | undefined {
    return projectOf(this, this.props, this.namespace);
  }

  private spec(definitions: readonly SourceDefinition[]): unknown {
    const { destinationServer, destinationCluster, destinationNamespace } = this.props;
    const ignoreDifferences = [...(this.props.ignoreDifferences ?? []), ...ignoredFieldsFor(this.contents)];
    const createNamespace = createsNamespace(this.props, destinationNamespace, this.project);
    return toJson_ApplicationSpec({
      project: this.projectName,
      ...sourceFields(definitions, (values) => resolveExactly(values, this.apiObject)),
      destination: destinationSpec(destinationServer, destinationCluster, destinationNamespace),
      ...syncFields({ ...this.props, ignoreDifferences }, createNamespace),
    });
  }

  private membershipProblems(): Problem[] {
    const { project } = this;
    if (project) return applicationProblems(this.apiObject.toJson(), project);
    // A project defined elsewhere may admit other namespaces. The one that Argo CD makes does not.
    const home = argoCdOf(this, this.props, this.namespace)?.namespace ?? this.namespace;
    const isLost = home !== this.namespace && this.projectName === 'default';
    return isLost ? [outsideArgoCd(this.namespace, home, ', or use a project with sourceNamespaces')] : [];
  }
}
