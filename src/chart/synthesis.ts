import { Chart } from 'cdk8s';
import { IConstruct } from 'constructs';
import { ChartHeader } from '../bundle/render';
import { planAndCheck } from '../checks/checked-plan';
import { Finding, formatFinding, isError } from '../manifest/finding';
import { Document } from '../manifest/resource';
import { Plan } from '../plan/plan';
import { AppTree, preparedTree } from './app-tree';
import { ChartNode, orderCharts } from './chart-graph';
import { collect, objectOf } from './collect';
import { declarationsOn, errorsOf, foreignErrorsOf, isIncomplete } from './declarations';
import { declaredEdges, pinOf, waiverOver } from './declared-order';
import { edgesOfRule, IOrderingRule } from './ordering-rule';

/** What makes a chart a WaveChart. */
export interface WaveSettings {
  readonly name: string;
  readonly argoCdOnly: boolean;
  handedToArgoCd: boolean;
  readonly rules: IOrderingRule[];
  /** The warnings already printed, since cdk8s may ask for a chart's objects several times. */
  readonly printed: Set<string>;
}

export const WAVE_SETTINGS = Symbol.for('cdk8s-waves.WaveChart');

export function settingsOf(chart: IConstruct): WaveSettings | undefined {
  return (chart as { [WAVE_SETTINGS]?: WaveSettings })[WAVE_SETTINGS];
}

const running = new WeakMap<IConstruct, Synthesis>();

/** One pass over an app, in which each chart is serialised and planned at most once. */
export class Synthesis {
  /**
   * Runs `action` in the pass that is under way on this construct's app, or else in a new one.
   * @param forWriting no object's JSON is handed back to the user, so it may share data with their props
   */
  public static of<T>(construct: IConstruct, action: (synthesis: Synthesis) => T, forWriting = false): T {
    const { root } = construct.node;
    if (running.has(root)) return action(running.get(root)!);
    running.set(root, new Synthesis(preparedTree(root), forWriting));
    try {
      return action(running.get(root)!);
    } finally {
      running.delete(root);
    }
  }

  public static isRunning(construct: IConstruct): boolean {
    return running.has(construct.node.root);
  }

  /** In install order. */
  public readonly charts: readonly ChartNode[];
  private readonly nodes: ReadonlyMap<Chart, ChartNode>;
  private readonly findings: Finding[];
  private readonly documents = new Map<Chart, readonly Document[]>();
  private readonly plans = new Map<Chart, Plan | undefined>();

  private constructor(
    public readonly tree: AppTree,
    private readonly forWriting: boolean,
  ) {
    const { nodes, findings } = orderCharts(tree);
    this.charts = nodes;
    this.nodes = new Map(nodes.map((node) => [node.chart, node]));
    this.findings = [...findings, ...this.clashingNames()];
  }

  public planOf(chart: Chart): Plan {
    if (!this.plans.has(chart)) {
      this.plans.set(chart, undefined);
      this.plans.set(chart, this.plan(chart));
    }
    const plan = this.plans.get(chart);
    if (!plan) throw new Error(`the plan of ${chart.node.path} was asked for while it was being made`);
    return plan;
  }

  /** Plans the charts, and throws with every error in them and every failed validation in the app. Returns the warnings. */
  public verify(charts: readonly Chart[]): Finding[] {
    const { constructs } = this.tree;
    const foreign = constructs.flatMap((construct) =>
      foreignErrorsOf(construct).map((message) => `[${construct.node.path}] ${message}`),
    );
    const invalid = constructs.flatMap((construct) =>
      errorsOf(construct).map((problem): Finding => ({
        ...problem,
        severity: 'error',
        origin: { path: construct.node.path },
      })),
    );
    const findings = [
      ...charts.flatMap((chart) => [...this.constructWarnings(chart), ...this.planOf(chart).findings]),
      ...this.findings,
    ];
    // A bad prop also makes a bad object, and the construct's own message names the prop.
    const repeats = (finding: Finding): boolean =>
      isIncomplete(objectOf(finding)) ||
      invalid.some(({ id, origin }) => id === finding.id && finding.origin.path?.startsWith(`${origin.path}/`));
    const own = [...invalid, ...findings.filter((finding) => isError(finding) && !repeats(finding))];
    const errors = [...new Set([...foreign, ...own.map(formatFinding)])];
    if (errors.length > 0) throw new Error(`Validation failed with the following errors:\n  ${errors.join('\n  ')}`);
    return findings;
  }

  public headerOf(chart: Chart): ChartHeader {
    // A chart that writes no header cannot pass on what it comes after, so look through it.
    const named = (earlier: Chart): string[] =>
      settingsOf(earlier) && this.planOf(earlier).placed.length > 0
        ? [settingsOf(earlier)!.name]
        : this.nodes.get(earlier)!.dependencies.flatMap(named);
    const { name, argoCdOnly, handedToArgoCd } = settingsOf(chart)!;
    return {
      chart: name,
      after: [...new Set(this.nodes.get(chart)!.dependencies.flatMap(named))].sort(),
      argoCd: argoCdOnly || handedToArgoCd,
    };
  }

  private plan(chart: Chart): Plan {
    const { argoCdOnly, rules } = settingsOf(chart)!;
    const refused: Finding[] = [];
    const plan = planAndCheck(this.documentsOf(chart), {
      external: this.externalOf(chart),
      argoCdOnly,
      stampedNamespace: chart.namespace,
      pinOf,
      waiverOf: (resource, id) => waiverOver(objectOf(resource), id),
      declared: (objects) =>
        declaredEdges(this.tree.charts.get(chart)!, objects).concat(
          rules.flatMap((rule) =>
            edgesOfRule(rule, objects, (problem) =>
              refused.push({ ...problem, severity: 'error', origin: { path: chart.node.path } }),
            ),
          ),
        ),
    });
    return { ...plan, findings: [...refused, ...plan.findings] };
  }

  private documentsOf(chart: Chart): readonly Document[] {
    if (!this.documents.has(chart)) {
      const { documents, findings } = collect(this.tree.charts.get(chart)!, this.externalOf(chart), this.forWriting);
      this.documents.set(chart, documents);
      this.findings.push(...findings);
    }
    return this.documents.get(chart)!;
  }

  private externalOf(chart: Chart): Document[] {
    const earlier = new Set(this.nodes.get(chart)!.dependencies);
    for (const other of earlier) this.nodes.get(other)!.dependencies.forEach((further) => earlier.add(further));
    return ([] as Document[]).concat(
      ...this.charts.filter((node) => earlier.has(node.chart)).map((node) => this.documentsOf(node.chart)),
    );
  }

  private constructWarnings(chart: Chart): Finding[] {
    return this.tree.charts.get(chart)!.declaring.flatMap((construct) =>
      declarationsOn(construct)!
        .warnings.filter(({ id }) => !waiverOver(construct, id))
        .map((problem): Finding => ({ ...problem, severity: 'warning', origin: { path: construct.node.path } })),
    );
  }

  private clashingNames(): Finding[] {
    const first = new Map<string, Chart>();
    return this.charts.flatMap(({ chart }): Finding[] => {
      const name = settingsOf(chart)?.name;
      const other = name === undefined ? undefined : first.get(name);
      if (name !== undefined && !other) first.set(name, chart);
      const cause = `its bundles would be named ${name}, as are those of ${other?.node.path}`;
      return other
        ? [
            {
              id: 'duplicate-chart',
              severity: 'error',
              origin: { path: chart.node.path },
              cause,
              fix: 'set bundleName on one of them',
            },
          ]
        : [];
    });
  }
}

/** A WaveChart's plan, for a construct that needs it while another chart is being synthesised. */
export function planOf(chart: Chart): Plan {
  return Synthesis.of(chart, (synthesis) => synthesis.planOf(chart));
}

/** Verifies the charts, and prints each one's warnings once. */
export function verifyAndWarn(synthesis: Synthesis, charts: readonly Chart[]): void {
  for (const warning of synthesis.verify(charts).map(formatFinding)) {
    if (!charts.some((chart) => settingsOf(chart)!.printed.has(warning))) console.warn(`warning ${warning}`);
    for (const chart of charts) settingsOf(chart)!.printed.add(warning);
  }
}
