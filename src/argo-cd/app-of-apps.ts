import { App, Chart } from 'cdk8s';
import { Construct } from 'constructs';
import { posix } from 'node:path';
import { bundleGlob } from '../manifest/bundle-glob';
import { AppTree } from '../chart/app-tree';
import { ChartGraph } from '../chart/chart-graph';
import { checkedArguments, checkedProps } from '../chart/checked-props';
import { declareOn, Problem } from '../chart/declarations';
import { ChartUnit, ChildSettings, Claim, Handover, handOverAtSynthesis } from '../chart/handover';
import { isIncomplete, unwaivedErrorsOf, validateLater } from '../chart/problems';
import { WaveChart } from '../chart/wave-chart';
import { environmentOf } from '../chart/wave-environment';
import { settingsOf } from '../chart/wave-settings';
import { Waves } from '../chart/waves';
import { missingNamespaces } from '../common/child-namespaces';
import { everyRegistered, register } from '../common/neighbours';
import { childNameOf, isWaveChart, layoutProblems, ownershipProblems, undeployedChartProblems } from '../common/roots';
import { ARGO_CD } from '../deployers/argo-cd';
import { syncWaveOf } from '../deployers/argo-cd/waves';
import { namespaceOrDefault, Resource } from '../manifest/resource';
import { isOwnCluster } from '../model/ecosystems/argo-cd';
import { Platform } from '../model/platform';
import { Unit } from '../model/unit';
import { PlatformPlan } from '../plan/platform-plan';
import { ArgoCdApp, ArgoCdAppProps } from './app';
import {
  extensionProblems,
  healthCheckAt,
  projectProblems,
  sharedObjectProblems,
  stalledChildProblems,
  strandedCredentialProblems,
  UNORDERED_CHILDREN,
} from './app-of-apps-checks';
import { ArgoCdAppOfAppsProps, ArgoCdChartOptions } from './app-of-apps-props';
import { Child, placeChildren, Sibling } from './children';
import { lostCredentialProblems } from './content-guards';
import { DEFAULT_NAMESPACE } from './installed';
import { createsNamespace, projectOf } from './project-checks';
import { withoutFinalSlash } from '../checks/argo-cd/project-rules';
import { ArgoCdSource } from './source';
import { ArgoCdRetry } from './sync-props';
import { AWAITED } from '../manifest/annotations';
import { deploymentBy } from '../model/child-units';
import { syncFields } from './sync-policy';

/** Argo CD never tries a commit again once its retries are spent, and a first install can outlast five of them. */
const ENDLESS: ArgoCdRetry = { limit: -1, refresh: true };

/** Later layers win: prop by prop, and in sync options, labels and annotations entry by entry. */
function layered(...layers: ArgoCdChartOptions[]): ArgoCdChartOptions {
  const merged = <T>(parts: (T | undefined)[]): T => Object.assign({}, ...parts);
  const { project, projectName } = layers.findLast((layer) => layer.project ?? layer.projectName) ?? {};
  const { destinationServer, destinationCluster } =
    layers.findLast((layer) => layer.destinationServer ?? layer.destinationCluster) ?? {};
  return {
    ...merged(layers),
    project,
    projectName,
    destinationServer,
    destinationCluster,
    syncOptions: merged(layers.map(({ syncOptions }) => syncOptions)),
    labels: merged(layers.map(({ labels }) => labels)),
    annotations: merged(layers.map(({ annotations }) => annotations)),
  };
}

function resourcesOf({ units }: PlatformPlan, unit: Unit): Resource[] {
  return units.get(unit)!.placed.map(({ resource }) => resource);
}

/** Empty for Argo CD's own cluster. */
function remoteClusterOf({ destinationServer, destinationCluster }: ArgoCdChartOptions): string {
  const cluster = destinationServer === undefined ? destinationCluster : withoutFinalSlash(destinationServer);
  return cluster === undefined || isOwnCluster(cluster) ? '' : cluster;
}

/**
 * Hands the app's charts to Argo CD: each becomes an Application under one root, ordered by what the charts need.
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
    this.props = props = checkedProps(this, 'ArgoCdAppOfAppsProps', props);
    const { project, projectName } = props;
    const home = Chart.of(this);
    this.applications = new WaveChart(home.node.scope as Construct, `${home.node.id}-${id}`, {
      cluster: settingsOf(home)?.cluster,
    });
    this.root = new ArgoCdApp(this, 'root', {
      ...this.selecting(this.applications),
      name: props.name ?? id.toLowerCase(),
      project,
      projectName,
      destinationNamespace: props.namespace ?? props.argoCd?.namespace ?? project?.namespace ?? DEFAULT_NAMESPACE,
      retry: props.defaults?.retry ?? ENDLESS,
      autoSync: true,
      // Pruning a child deletes only the Application, unless that child has asked for cascadeDelete.
      prune: true,
      syncOptions: { createNamespace: false },
    });

    register(this, 'app-of-apps');
    handOverAtSynthesis(this, {
      charts: props.charts,
      holder: this.applications,
      take: (claim, tree, graph) => this.handOver(claim, tree, graph),
    });
    validateLater(this, () => [
      ...layoutProblems(this.node.root as App, 'Applications select their bundles by file name'),
      ...extensionProblems(this.node.root as App),
      ...this.sameNameProblems(),
    ]);
  }

  /** Sets how one chart's Application differs from `defaults`. */
  public configure(chart: WaveChart, options: ArgoCdChartOptions): void {
    const checked = checkedArguments(this, 'ArgoCdAppOfApps.configure', [chart, options]);
    if (checked) this.options.set(chart, layered(this.options.get(chart) ?? {}, checked[1]));
  }

  private selecting(chart: WaveChart): Pick<ArgoCdAppProps, 'argoCd' | 'namespace' | 'sources'> {
    const { argoCd, namespace, repoUrl, revision } = this.props;
    const folder = environmentOf(chart)?.folder;
    const path = folder ? posix.join(this.props.path, folder) : this.props.path;
    const include = [bundleGlob(chart.bundleName, (this.node.root as App).outputFileExtension)];
    return { argoCd, namespace, sources: [ArgoCdSource.directory({ repoUrl, revision, path, include })] };
  }

  private get roots(): ArgoCdAppOfApps[] {
    return everyRegistered<ArgoCdAppOfApps>(this, 'app-of-apps');
  }

  private handOver(claim: Claim, tree: AppTree, graph: ChartGraph): Handover {
    // The user has no handle on the chart of the children.
    declareOn(this).waivers.forEach((reason, id) => declareOn(this.applications).waivers.set(id, reason));
    const [home, holder] = [Chart.of(this), this.applications];
    const { meant } = claim;
    const refused = [...ownershipProblems(claim, this.options.keys()), ...projectProblems(this.options)];
    // The children would only repeat what is wrong with the root.
    const isSound = refused.length === 0 && !isIncomplete(this) && unwaivedErrorsOf(this.root).length === 0;
    const settings = new Map<Chart, ArgoCdChartOptions>(
      (isSound ? meant.filter(isWaveChart) : []).map((chart) => [chart, this.optionsOf(chart)]),
    );
    const children = new Map([...settings].map(([chart, options]) => [chart, this.handoverOf(options)]));
    let ofChildren: Problem[] = [];

    return {
      root: this,
      holder,
      children,
      arrange: (plan, platform) => {
        const placed = this.addChildren(plan, platform, settings);
        const health = healthCheckAt(platform, home);
        const isUnordered = [...placed.values()].some(({ dependencies }) => dependencies.size > 0) && health !== 'ours';
        ofChildren = [
          ...(isUnordered ? [UNORDERED_CHILDREN] : []),
          ...missingNamespaces(plan, platform, children, 'the Application of chart'),
          ...stalledChildProblems(plan, placed, health),
        ];
        return undefined;
      },
      check: (plan, platform) => {
        if (!isSound) return { errors: refused, warnings: [] };
        const unitsOf = (charts: ReadonlySet<Chart> | ReadonlyMap<Chart, unknown>): ChartUnit[] =>
          platform.units.filter(({ chart }) => charts.has(chart));
        const [own] = unitsOf(new Set([holder]));
        const forbidden = this.root._forbidden(holder, resourcesOf(plan, own));
        return {
          errors: [
            ...strandedCredentialProblems(this, this.props.repoUrl, platform),
            ...forbidden.errors,
            ...sharedObjectProblems(
              [...unitsOf(graph.withPrerequisites(home)), own, ...unitsOf(children)],
              plan,
              platform,
            ),
          ],
          warnings: [
            ...undeployedChartProblems(this, claim, tree, graph, 'Application and Argo CD'),
            ...forbidden.warnings,
            ...ofChildren,
          ],
        };
      },
    };
  }

  private handoverOf(options: ArgoCdChartOptions): ChildSettings {
    const { project, destinationNamespace } = options;
    const creates = createsNamespace(options, destinationNamespace!, projectOf(this, options, this.root.namespace));
    const spec = { destination: { namespace: destinationNamespace }, ...syncFields(options, creates) };
    const application = {
      apiVersion: 'argoproj.io/v1alpha1',
      kind: 'Application',
      metadata: { annotations: options.annotations },
      spec,
    };
    return {
      deployer: ARGO_CD,
      ...deploymentBy(application, { destination: remoteClusterOf(options), deployerNamespace: this.root.namespace }),
      after: [Chart.of(this), ...(project ? [Chart.of(project)] : [])],
    };
  }

  private addChildren(
    plan: PlatformPlan,
    platform: Platform<ChartUnit>,
    settings: ReadonlyMap<Chart, ArgoCdChartOptions>,
  ): Map<Unit, Child> {
    const units = new Map(platform.units.filter(({ chart }) => settings.has(chart)).map((unit) => [unit.chart, unit]));
    const siblingOf = (chart: Chart): Sibling => ({
      pin: syncWaveOf({ metadata: settings.get(chart) }),
      isManual: settings.get(chart)!.autoSync === false,
    });
    const placed = placeChildren(plan, new Map([...units].map(([chart, unit]) => [unit, siblingOf(chart)])));
    const applications = new Map<Unit, ArgoCdApp>();
    for (const [chart, unit] of units) {
      const application = this.addChild(chart as WaveChart, placed.get(unit)!, settings.get(chart)!);
      application._applies(chart, resourcesOf(plan, unit));
      applications.set(unit, application);
    }
    for (const [unit, { dependencies }] of placed) {
      for (const [earlier, reason] of dependencies)
        Waves.of(applications.get(unit)!).waitFor(applications.get(earlier)!, { reason });
    }
    return placed;
  }

  private optionsOf(chart: WaveChart): ArgoCdChartOptions {
    const { project, projectName, destinationServer, destinationCluster, defaults = {} } = this.props;
    const base: ArgoCdChartOptions = {
      name: childNameOf(this, this.root.name, chart),
      project,
      projectName,
      destinationServer,
      destinationCluster,
      destinationNamespace: namespaceOrDefault(chart.namespace),
      autoSync: true,
      retry: ENDLESS,
      syncOptions: { clientSideApplyMigration: !this.holdsCredentials(chart) },
    };
    return layered(base, defaults, this.options.get(chart) ?? {});
  }

  private holdsCredentials(chart: Chart): boolean {
    return everyRegistered(this, 'repository').some((repository) => Chart.of(repository) === chart);
  }

  private addChild(chart: WaveChart, { wave, awaited }: Child, options: ArgoCdChartOptions): ArgoCdApp {
    const application = new ArgoCdApp(this.applications, chart.node.path.replace(/\//g, '.'), {
      ...options,
      ...this.selecting(chart),
      destinationNamespace: options.destinationNamespace!,
    });
    Waves.of(application).pin(wave);
    application.apiObject.metadata.addAnnotation(AWAITED, awaited);
    if (this.holdsCredentials(chart)) {
      validateLater(application, () => lostCredentialProblems(application.apiObject.toJson()));
    }
    return application;
  }

  /** Each environment may call its root `root`, but not in one Argo CD. */
  private sameNameProblems(): Problem[] {
    const { argoCd } = this.props;
    const hasSameName = ({ props, root }: ArgoCdAppOfApps): boolean =>
      props.argoCd === argoCd && root.name === this.root.name && root.namespace === this.root.namespace;
    const first = argoCd && environmentOf(this) ? this.roots.find(hasSameName) : undefined;
    if (!first || first === this) return [];
    const cause = `${first.node.path} gives the same Argo CD a root named ${this.root.name} too`;
    return [{ id: 'shared-object', cause, fix: 'set name on one of them' }];
  }
}
