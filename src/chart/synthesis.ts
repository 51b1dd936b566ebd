import { Chart } from 'cdk8s';
import { IConstruct } from 'constructs';
import { nameOfRunningApp } from '../bundle/app-name';
import { FolderLayout } from '../bundle/layout';
import { ChartHeader, WaveFile, waveFiles } from '../bundle/render';
import { Finding } from '../findings/finding';
import { getOrInsert } from '../manifest/json';
import { Document } from '../manifest/resource';
import { Cluster, clustersOf } from '../model/clusters';
import { UnitPlan } from '../plan/platform-plan';
import { AppInput, AppPlan, planApp, platformOf } from './app-plan';
import { AppTree, ChartContents, preparedTree } from './app-tree';
import { ChartGraph } from './chart-graph';
import { collect } from './collect';
import { ChartUnit, Handover, handoversIn, withHandovers } from './handover';
import { settingsOf } from './wave-settings';

const running = new WeakMap<IConstruct, Synthesis>();

/**
 * One pass over an app. Its phases are: prepare (here, first), plan (app-plan.ts, when the plan is first asked for),
 * check the whole app and waive (verify.ts), and write (layouts.ts). A later pass starts from the tree as it then is.
 */
export class Synthesis implements AppInput {
  /**
   * Runs `action` in the pass that is under way on this construct's app, or else in a new one.
   * @param forWriting no object's JSON is handed back to the user, so it may share data with their props
   */
  public static of<T>(construct: IConstruct, action: (synthesis: Synthesis) => T, forWriting = false): T {
    const { root } = construct.node;
    if (running.has(root)) return action(running.get(root)!);
    const synthesis = new Synthesis(preparedTree(root), forWriting);
    running.set(root, synthesis);
    try {
      synthesis.handOver();
      return action(synthesis);
    } finally {
      running.delete(root);
    }
  }

  /** The pass that is under way on this construct's app. There is none while cdk8s itself synthesises it. */
  public static around(construct: IConstruct): Synthesis | undefined {
    return running.get(construct.node.root);
  }

  public graph: ChartGraph;
  public handovers: readonly Handover[] = [];
  /** What is wrong with the objects that have been serialised. */
  public readonly findings: Finding[] = [];

  private readonly documents = new Map<ChartContents, readonly Document[]>();
  private readonly serialising = new Set<Chart>();
  private readonly hasWaveChart: boolean;
  private isHandedOver = false;
  private clusters?: Chart[][];
  private planned?: PlannedApp;

  private constructor(
    public readonly tree: AppTree,
    private readonly forWriting: boolean,
  ) {
    this.graph = new ChartGraph(tree);
    this.hasWaveChart = this.graph.charts.some(settingsOf);
  }

  /** A Lazy value of one chart may ask for the plan of another, and then gets one that leaves its own chart out. */
  public get app(): PlannedApp {
    if (this.planned) return this.planned;
    const isWhole = this.serialising.size === 0;
    const planned = new PlannedApp(planApp(this));
    if (isWhole) this.planned = planned;
    return planned;
  }

  public planOf(chart: Chart): UnitPlan {
    if (this.serialising.has(chart))
      throw new Error(`the plan of ${chart.node.path} was asked for while it was being made`);
    const { app } = this;
    return app.plan.units.get(app.unitOf(chart))!;
  }

  /** The charts that go to a cluster with this one. Until all objects are known, those that it declares or uses. */
  public chartsWith(chart: Chart): Set<Chart> {
    if (this.isHandedOver && this.serialising.size === 0) {
      const chartsOf = ({ units, shared }: Cluster): Chart[] =>
        [...units, ...shared].map((unit) => (unit as ChartUnit).chart);
      this.clusters ??= clustersOf(platformOf(this)).map(chartsOf);
    }
    return this.graph.withCompanions(chart, this.clusters ?? []);
  }

  private handOver(): void {
    this.handovers = handoversIn(this.tree, this.graph);
    this.graph = withHandovers(this.tree, this.graph, this.handovers);
    this.isHandedOver = true;
  }

  public documentsOf(contents: ChartContents, unit: string): readonly Document[] {
    if (!this.hasWaveChart || this.serialising.has(contents.chart)) return [];
    if (!this.documents.has(contents)) {
      this.serialising.add(contents.chart);
      const { documents, findings } = collect(contents, unit, this.forWriting);
      this.serialising.delete(contents.chart);
      this.documents.set(contents, documents);
      // cdk8s says what is wrong with a plain chart when it writes it.
      if (settingsOf(contents.chart)) this.findings.push(...findings);
    }
    return this.documents.get(contents)!;
  }
}

/** A plan, by chart. */
export class PlannedApp {
  public readonly name = nameOfRunningApp();
  public readonly layout: FolderLayout;
  private readonly units: ReadonlyMap<Chart, ChartUnit>;
  private names?: readonly string[];
  private readonly files = new Map<ChartUnit, WaveFile[]>();

  public constructor(public readonly plan: AppPlan) {
    this.layout = new FolderLayout(plan, undefined, () => this.name);
    this.units = new Map(plan.platform.units.map((unit) => [unit.chart, unit]));
  }

  public unitOf(chart: Chart): ChartUnit {
    return this.units.get(chart)!;
  }

  /** The names of the charts that have bundles, in the order of the alphabet. */
  public get bundleNames(): readonly string[] {
    const { platform, units } = this.plan;
    return (this.names ??= platform.units
      .flatMap((unit) => (units.get(unit)?.placed.length ? (unit.bundleName ?? []) : []))
      .sort());
  }

  public headerOf(unit: ChartUnit): ChartHeader {
    const names = this.bundleNames;
    const next = names.length > 1 ? names[(names.indexOf(unit.name) + 1) % names.length] : undefined;
    return { ...this.layout.headerOf(unit), next };
  }

  public waveFilesOf(unit: ChartUnit): readonly WaveFile[] {
    return getOrInsert(this.files, unit, () => waveFiles(this.layout.planOf(unit), this.headerOf(unit)));
  }
}
