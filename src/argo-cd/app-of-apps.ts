import { App, Chart, Lazy } from 'cdk8s';
import { Construct } from 'constructs';
import { bundleGlob } from '../bundle/format';
import { beforeSynthesis, reportError, reportWarning, validateLater } from '../chart/declarations';
import { planOf } from '../chart/synthesis';
import { WaveChart } from '../chart/wave-chart';
import { Waves } from '../chart/waves';
import { dependOnChartOf } from '../common/emit';
import { PropChecker } from '../common/prop-checker';
import { shaped } from '../common/prop-shape';
import { ArgoCdApp, ArgoCdAppProps, ArgoCdProjectOptions } from './app';
import {
  layoutProblems,
  lostCredentialProblems,
  ownershipProblems,
  sharedObjectProblems,
  strandedCredentialProblems,
} from './app-of-apps-checks';
import { ArgoCdMemberProps } from './argo-cd';
import { awaitedOf, childrenOf, Child, prerequisitesOf } from './children';
import { AWAITED, HEALTH_CHECK_KEY } from './health-check';
import { DEFAULT_NAMESPACE } from './installed';
import { argoCdOf } from './member';
import { everyRegistered, register } from './neighbours';
import { contentProblems } from './project-checks';
import { APP_OF_APPS, CHART_OPTIONS } from './shapes';
import { ArgoCdSource } from './source';
import { ArgoCdGitSourceProps } from './source-props';
import { ArgoCdRetry, ArgoCdSyncProps } from './sync-props';

/** Argo CD never tries a commit again once its retries are spent, and a first install can take longer than five of them. */
const ENDLESS: ArgoCdRetry = { limit: -1, refresh: true };

/** Where the output folder is in Git, and what becomes of each chart. The project is the root's, and its children's unless they have their own. */
export interface ArgoCdAppOfAppsProps extends ArgoCdGitSourceProps, ArgoCdMemberProps, ArgoCdProjectOptions {
  /**
   * The root Application's name. Each child is named after it and its chart, such as `root-shop`.
   * @default - the construct's id, in lower case
   */
  readonly name?: string;
  /**
   * The charts that become Applications.
   * @default - every WaveChart in the app, except this construct's own and those that it depends on
   */
  readonly charts?: WaveChart[];
  /**
   * How the children are synced. The root takes only `retry` from here.
   * @default - automatically, retrying without end, and deleting nothing
   */
  readonly defaults?: ArgoCdSyncProps;
}

/** One chart's Application, where it differs from the others. */
export interface ArgoCdChartOptions extends ArgoCdSyncProps, ArgoCdProjectOptions {}

/** Later layers win, prop by prop and sync option by sync option. */
function layered(...layers: ArgoCdChartOptions[]): ArgoCdChartOptions {
  const merged = (parts: (object | undefined)[]): object =>
    Object.fromEntries(parts.flatMap((part) => Object.entries(part ?? {})).filter(([, value]) => value !== undefined));
  const { project, projectName } = layers.findLast((layer) => layer.project ?? layer.projectName) ?? {};
  return { ...merged(layers), project, projectName, syncOptions: merged(layers.map(({ syncOptions }) => syncOptions)) };
}

/**
 * Hands the app's charts to Argo CD: each becomes an Application under one root, ordered by the charts' dependencies.
 *
 * Put it in the chart that installs Argo CD. `cdk8s-waves apply` installs that chart and leaves the others alone.
 */
export class ArgoCdAppOfApps extends Construct {
  /** The root Application. */
  public readonly root: ArgoCdApp;

  /** Holds the children. The root cannot select them from its own chart without selecting itself and Argo CD too. */
  private readonly applications: WaveChart;
  private readonly options = new Map<WaveChart, ArgoCdChartOptions>();
  private readonly props: ArgoCdAppOfAppsProps;

  public constructor(scope: Construct, id: string, props: ArgoCdAppOfAppsProps) {
    super(scope, id);
    const check = new PropChecker(this);
    props = shaped(check, '', props, APP_OF_APPS);
    this.props = props;
    const { project, projectName } = props;
    const name = String(props.name ?? id.toLowerCase());
    const home = Chart.of(this);
    this.applications = new WaveChart(home.node.scope as Construct, `${home.node.id}-${id}`);
    this.handOver(this.applications);
    const retry = props.defaults?.retry ?? ENDLESS;
    // Pruning a child deletes only the Application, unless that child has asked for cascadeDelete.
    const settings = {
      name,
      project,
      projectName,
      retry,
      autoSync: true,
      prune: true,
      syncOptions: { createNamespace: false },
    };
    const namespace = props.namespace ?? props.argoCd?.namespace ?? project?.namespace ?? DEFAULT_NAMESPACE;
    this.root = new ArgoCdApp(this, 'root', {
      ...settings,
      ...this.selecting(this.applications),
      destinationNamespace: namespace,
    });

    register(this, 'app-of-apps');
    beforeSynthesis(this, () => this.addChildren());
    validateLater(this, () => [
      ...layoutProblems(this.node.root as App),
      ...strandedCredentialProblems(this, props.repoUrl),
    ]);
  }

  /** Sets how one chart's Application differs from `defaults`. */
  public configure(chart: WaveChart, options: ArgoCdChartOptions): void {
    this.options.set(
      chart,
      layered(this.options.get(chart) ?? {}, shaped(new PropChecker(this), 'options', options, CHART_OPTIONS)),
    );
  }

  private selecting(chart: WaveChart): Pick<ArgoCdAppProps, 'argoCd' | 'namespace' | 'sources'> {
    const { argoCd, namespace, repoUrl, revision, path } = this.props;
    const include = [bundleGlob(chart.bundleName, (this.node.root as App).outputFileExtension)];
    return { argoCd, namespace, sources: [ArgoCdSource.directory({ repoUrl, revision, path, include })] };
  }

  private handOver(chart: WaveChart): void {
    chart._handToArgoCd();
    dependOnChartOf(chart, this);
  }

  /** The charts that this root would have, and those of them that it cannot. */
  private claim(): { charts: WaveChart[]; reserved: Set<Chart> } {
    const roots = everyRegistered<ArgoCdAppOfApps>(this, 'app-of-apps');
    const { all, prerequisites } = prerequisitesOf(roots.map((root) => Chart.of(root)));
    const reserved = new Set<Chart>([...prerequisites, ...roots.map((root) => root.applications)]);
    return { charts: [...new Set(this.props.charts ?? all.filter((chart) => !reserved.has(chart)))], reserved };
  }

  private addChildren(): void {
    const { charts: claimed, reserved } = this.claim();
    const rivals = everyRegistered<ArgoCdAppOfApps>(this, 'app-of-apps').filter((root) => root !== this);
    const problems = ownershipProblems(
      claimed,
      reserved,
      new Map(rivals.map((rival) => [rival, rival.claim().charts])),
      this.options,
    );
    for (const problem of problems) reportError(this, problem);
    // The children would only repeat what is wrong with the root.
    if (problems.length > 0 || this.root.node.validate().length > 0) return;

    for (const chart of claimed) {
      this.handOver(chart);
      dependOnChartOf(chart, this.options.get(chart)?.project);
    }
    const children = childrenOf(this, claimed);
    const applications = new Map<WaveChart, ArgoCdApp>();
    for (const child of children) {
      const application = this.addChild(child);
      applications.set(child.chart, application);
      for (const earlier of child.dependencies) {
        Waves.of(application).waitFor(applications.get(earlier)!, {
          reason: `chart ${child.chart.bundleName} depends on chart ${earlier.bundleName}`,
        });
      }
    }
    this.checkContent(this.root, this.applications);
    validateLater(this, () =>
      sharedObjectProblems([...prerequisitesOf([Chart.of(this)]).prerequisites, this.applications, ...claimed]),
    );

    if (
      children.some(({ dependencies }) => dependencies.length > 0) &&
      !argoCdOf(this, this.props, this.root.namespace)?._hasHealthCheck
    ) {
      const cause =
        'charts depend on each other, and Argo CD orders Applications only with a health check that this app does not install';
      const fix = `put ArgoCd.APPLICATION_HEALTH_CHECK in argocd-cm as ${HEALTH_CHECK_KEY}, then waive this warning`;
      reportWarning(this, { id: 'unordered-children', cause, fix });
    }
  }

  private addChild(child: Child): ArgoCdApp {
    const { chart } = child;
    const { project, projectName, defaults = {} } = this.props;
    const hasCredentials = everyRegistered(this, 'repository').some((repository) => Chart.of(repository) === chart);
    const syncOptions = { clientSideApplyMigration: !hasCredentials };
    const application = new ArgoCdApp(this.applications, chart.node.path.replace(/\//g, '.'), {
      ...layered(
        { autoSync: true, retry: ENDLESS, project, projectName, syncOptions },
        defaults,
        this.options.get(chart) ?? {},
      ),
      ...this.selecting(chart),
      name: `${this.root.name}-${chart.bundleName}`,
      destinationNamespace: chart.namespace ?? 'default',
    });
    application.apiObject.metadata.addAnnotation(AWAITED, Lazy.any({ produce: () => awaitedOf(child) }));
    this.checkContent(application, chart);
    if (hasCredentials) validateLater(application, () => lostCredentialProblems(application.apiObject.toJson()));
    return application;
  }

  private checkContent(application: ArgoCdApp, chart: WaveChart): void {
    validateLater(chart, () => {
      const project = application._project;
      return project
        ? contentProblems(
            application.apiObject.toJson(),
            planOf(chart).placed.map(({ resource }) => resource),
            project,
          )
        : [];
    });
  }
}
