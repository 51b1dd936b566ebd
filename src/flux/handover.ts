// One synthesis of a FluxSync.
import { Chart } from 'cdk8s';
import { IConstruct } from 'constructs';
import { BundleFile } from '../bundle/render';
import { AppTree } from '../chart/app-tree';
import { ChartGraph } from '../chart/chart-graph';
import { Problem } from '../chart/declarations';
import { ChartUnit, ChildSettings, Claim, Handover, Output, Verdict } from '../chart/handover';
import { isIncomplete, unwaivedErrorsOf } from '../chart/problems';
import { WaveChart } from '../chart/wave-chart';
import { settingsOf } from '../chart/wave-settings';
import { missingNamespaces } from '../common/child-namespaces';
import { childNameOf, isWaveChart, ownershipProblems, undeployedChartProblems, unmanageable } from '../common/roots';
import { FLUX_SYNC } from '../deployers/flux/sync';
import { Document, namespaceOrDefault } from '../manifest/resource';
import { Platform } from '../model/platform';
import { Unit } from '../model/unit';
import { PlatformPlan, UnitPlan } from '../plan/platform-plan';
import { Arrangement, arrange, ChildOptions } from './arrangement';
import { protectedBootstrap, withOwnNamespaces } from './completion';
import { filesOf } from './files';
import { RootSettings } from './kustomization';
import { FluxChartOptions } from './props';

export class FluxHandover implements Handover {
  public readonly children: ReadonlyMap<Chart, ChildSettings>;

  private readonly options: ReadonlyMap<Chart, ChildOptions>;
  private readonly refused: readonly Problem[];
  private arrangement?: Arrangement;

  public constructor(
    public readonly root: IConstruct,
    private readonly settings: RootSettings,
    configured: ReadonlyMap<Chart, FluxChartOptions>,
    private readonly claim: Claim,
    private readonly tree: AppTree,
    private readonly graph: ChartGraph,
  ) {
    const charts = claim.meant.filter(isWaveChart);
    this.refused = [
      ...ownershipProblems(claim, configured.keys()),
      ...charts
        .filter((chart) => settingsOf(chart)!.argoCdOnly)
        .map((chart) => unmanageable(chart, 'has argoCdOnly', 'remove that, or take the chart out of charts')),
    ];
    // The children would only repeat what is wrong with the root.
    const isSound = this.refused.length === 0 && !isIncomplete(root) && unwaivedErrorsOf(root).length === 0;
    const optionsOf = (chart: WaveChart): ChildOptions => ({
      name: childNameOf(root, settings.name, chart),
      ...settings.defaults,
      ...configured.get(chart),
    });
    this.options = new Map((isSound ? charts : []).map((chart) => [chart, optionsOf(chart)]));
    this.children = new Map([...this.options].map(([chart, options]) => [chart, this.childOf(chart, options)]));
  }

  public complete(platform: Platform<ChartUnit>): Map<Unit, readonly Document[]> {
    return new Map([
      ...protectedBootstrap(this.bootstrapIn(platform)),
      ...withOwnNamespaces(platform, ({ chart }) => this.children.has(chart)),
    ]);
  }

  public arrange(plan: PlatformPlan, platform: Platform<ChartUnit>): ReadonlyMap<Unit, UnitPlan> {
    const { settings, options } = this;
    const home = platform.units.find(({ chart }) => chart === Chart.of(this.root))!;
    this.arrangement = arrange({ settings, options, plan, platform, home, bootstrap: this.bootstrapIn(platform) });
    return this.arrangement.plans;
  }

  public check(plan: PlatformPlan, platform: Platform<ChartUnit>): Verdict {
    if (this.refused.length > 0) return { errors: this.refused, warnings: [] };
    const { errors, warnings } = this.arrangement!;
    return {
      errors,
      warnings: [
        ...undeployedChartProblems(this.root, this.claim, this.tree, this.graph, 'Kustomization and Flux'),
        ...missingNamespaces(plan, platform, this.children, 'the Kustomization of chart'),
        ...warnings,
      ],
    };
  }

  public files(output: Output): BundleFile[] {
    return filesOf(this.arrangement!, output);
  }

  /** An account of its own is a tenant's, and seldom may create a namespace. */
  private childOf(chart: Chart, { serviceAccountName, prune = true }: ChildOptions): ChildSettings {
    const sync = {
      destination: '',
      deployerNamespace: this.settings.namespace,
      namespace: namespaceOrDefault(chart.namespace),
      createsNamespace: serviceAccountName === this.settings.defaults.serviceAccountName,
      healsItself: true,
      prunes: prune,
    };
    return { deployer: FLUX_SYNC, sync, after: [Chart.of(this.root)] };
  }

  private bootstrapIn(platform: Platform<ChartUnit>): ChartUnit[] {
    const charts = this.graph.withPrerequisites(Chart.of(this.root));
    return platform.units.filter(({ chart }) => charts.has(chart));
  }
}
