import { Chart } from 'cdk8s';
import { planAndCheck } from '../checks/checked-plan';
import { APPLY } from '../deployers/apply';
import { ARGO_CD } from '../deployers/argo-cd';
import { Finding } from '../findings/finding';
import { CHANGE_CLASSES } from '../findings/ids';
import { appendTo } from '../manifest/json';
import { minorOf } from '../manifest/kube-version';
import { ObjectIndex } from '../model/object-index';
import { Document, Resource } from '../manifest/resource';
import { Platform } from '../model/platform';
import { Unit } from '../model/unit';
import { Edge, Vertex } from '../plan/edge';
import { PlatformPlan } from '../plan/platform-plan';
import { AppTree, ChartContents, currentTree, declaringIn } from './app-tree';
import { ChartGraph } from './chart-graph';
import { objectOf } from './collect';
import { withConfigChecksums } from './config-checksum';
import { Declarations, declarationsOn } from './declarations';
import { declaredEdges, pinOf } from './declared-order';
import { Replacements, supersededFallbacks } from './fallbacks';
import { ChartUnit, Handover } from './handover';
import { edgesOfRule } from './ordering-rule';
import { waiverOver } from './problems';
import { environmentOf, statedKubeVersion } from './wave-environment';
import { settingsOf } from './wave-settings';

/** What planning starts from. */
export interface AppInput {
  readonly tree: AppTree;
  readonly graph: ChartGraph;
  readonly handovers: readonly Handover[];
  documentsOf(contents: ChartContents, unit: string): readonly Document[];
}

/** All charts of an app, planned together. */
export interface AppPlan extends PlatformPlan {
  readonly platform: Platform<ChartUnit>;
  /** Those of the tree, and the Applications that the apps of apps have made for this plan. */
  readonly contents: ReadonlyMap<Chart, ChartContents>;
}

/** A plain chart, and one whose name is taken, which is an error, go by their paths. */
function unitNames(charts: readonly Chart[]): Map<Chart, string> {
  const taken = new Set<string | undefined>([undefined]);
  return new Map(
    charts.map((chart) => {
      const name = settingsOf(chart)?.name;
      return [chart, taken.size < taken.add(name).size ? name! : `/${chart.node.path}`];
    }),
  );
}

export function platformOf(input: AppInput): Platform<ChartUnit> {
  const { tree, graph, handovers } = input;
  const names = unitNames(graph.charts);
  const syncs = new Map<Chart, Pick<Unit, 'deployer' | 'sync' | 'syncOptions'>>();
  const roots = new Map<Chart, string>();
  for (const { root, holder, children } of handovers) {
    for (const chart of [holder ?? [], ...children.keys()].flat()) roots.set(chart, root.node.path);
    if (holder) syncs.set(holder, { deployer: ARGO_CD, sync: { destination: '' } });
    for (const [chart, child] of children) syncs.set(chart, child);
  }
  const units = graph.charts.map((chart): ChartUnit => {
    const [name, settings, folder] = [names.get(chart)!, settingsOf(chart), environmentOf(chart)?.folder];
    return {
      chart,
      name,
      bundleName: settings?.name,
      documents: input.documentsOf(tree.charts.get(chart)!, name),
      deployer: syncs.get(chart)?.deployer ?? (settings?.argoCdOnly ? ARGO_CD : APPLY),
      keepsAllHooks: settings?.argoCdOnly,
      firstInstall: settings?.firstInstall,
      complete: true,
      site: folder ?? '',
      outerSite: folder && '',
      cluster: settings?.cluster ?? environmentOf(chart)?.cluster,
      kubeVersion: minorOf(statedKubeVersion(chart)),
      sync: syncs.get(chart)?.sync,
      syncOptions: syncs.get(chart)?.syncOptions,
      root: roots.get(chart),
      after: graph.declaredBefore(chart).map((other) => names.get(other)!),
      uses: graph.usedBy(chart).map((other) => names.get(other)!),
    };
  });
  const crds = [...new Set(graph.charts.map((chart) => settingsOf(chart)?.crds ?? []))].flat();
  return new Platform(units, { facts: graph.charts.flatMap((chart) => settingsOf(chart)?.facts ?? []), crds });
}

/** Plain charts stay as cdk8s writes them, but for what `plainChartObjects` adds to their Namespaces. */
function changed(platform: Platform<ChartUnit>, replacements: Replacements): Platform<ChartUnit> {
  const touched = new Set([...replacements.keys()].map(({ unit }) => unit));
  if (touched.size === 0) return platform;
  const units = platform.units.map((unit) => {
    if (!touched.has(unit.name)) return unit;
    const kept = settingsOf(unit.chart)
      ? unit.documents.flatMap((each) => (replacements.has(each) ? (replacements.get(each) ?? []) : each))
      : unit.documents.map((each) => (each.body.kind === 'Namespace' ? (replacements.get(each) ?? each) : each));
    return { ...unit, documents: kept };
  });
  return new Platform(units, platform);
}

/** What the code of the charts declares between objects. A chart's rules order only what concerns that chart. */
function edgesInCode(
  objects: ObjectIndex,
  platform: Platform<ChartUnit>,
  contents: AppPlan['contents'],
  refused: Finding[],
): Edge[] {
  const declares = ({ chart }: ChartUnit): boolean =>
    contents.get(chart)!.dependencies.length + (settingsOf(chart)?.rules.length ?? 0) > 0;
  const byUnit = new Map<ChartUnit, Resource[]>();
  if (platform.units.some(declares))
    objects.own.forEach((resource) => appendTo(byUnit, platform.unitOf(resource)!, resource));
  return [...byUnit].flatMap(([{ chart, name }, own]) => {
    const isOwn = (vertex: Vertex): boolean => (vertex as Resource).unit === name;
    const ofRules = settingsOf(chart)!.rules.flatMap((rule) =>
      edgesOfRule(rule, objects, (problem) =>
        refused.push({ ...problem, severity: 'error', origin: { path: chart.node.path } }),
      ),
    );
    return declaredEdges(contents.get(chart)!, objects, own).concat(
      ofRules.filter(({ before, after }) => isOwn(before) || isOwn(after)),
    );
  });
}

/** What is declared anywhere in the app. Most apps have neither, and need not pay for asking each object. */
interface Declared {
  readonly hasPins: boolean;
  readonly waivedChanges: readonly string[];
}

function plan(
  platform: Platform<ChartUnit>,
  contents: AppPlan['contents'],
  isPlanned: (chart: Chart) => boolean,
  { hasPins, waivedChanges }: Declared,
): PlatformPlan {
  const refused: Finding[] = [];
  const planned = planAndCheck(platform, {
    leavesAlone: (unit) => !isPlanned((unit as ChartUnit).chart),
    stampedNamespaceOf: (resource) => platform.unitOf(resource)!.chart.namespace,
    pinOf: hasPins ? pinOf : undefined,
    waiverOf: (resource, id) => waiverOver(objectOf(resource) ?? platform.unitOf(resource)?.chart, id),
    waivedChanges,
    declared: (objects) => edgesInCode(objects, platform, contents, refused),
  });
  return { ...planned, findings: [...refused, ...planned.findings] };
}

function completed(platform: Platform<ChartUnit>, handover: Handover): Platform<ChartUnit> {
  const changes = handover.complete?.(platform);
  if (!changes) return platform;
  const units = platform.units.map((unit) => (changes.has(unit) ? { ...unit, documents: changes.get(unit)! } : unit));
  return new Platform(units, platform);
}

/** The children's Applications depend on the plan, so they are made after it, and are planned by themselves. */
function arranged(app: AppPlan, input: AppInput, declared: Declared): AppPlan {
  const { handovers } = input;
  const [contents, units] = [new Map(app.contents), new Map(app.units)];
  const holders = new Set(handovers.flatMap(({ holder }) => holder ?? []));
  for (const handover of handovers) {
    const { holder } = handover;
    try {
      handover.arrange(app, app.platform)?.forEach((share, unit) => units.set(unit, share));
      if (holder) contents.set(holder, currentTree(holder).charts.get(holder)!);
    } finally {
      for (const { node } of holder?.node.children ?? []) holder!.node.tryRemoveChild(node.id);
    }
  }
  const ofHolders = app.platform.units.filter(({ chart }) => holders.has(chart));
  const beneath = new Set(ofHolders.flatMap((unit) => [...app.platform.prerequisitesOf(unit)] as ChartUnit[]));
  const filled = ofHolders.map((unit) => ({
    ...unit,
    documents: input.documentsOf(contents.get(unit.chart)!, unit.name),
  }));
  const own = plan(new Platform([...beneath, ...filled], app.platform), contents, (chart) => holders.has(chart), {
    ...declared,
    hasPins: true,
  });
  filled.forEach((unit, index) => units.set(ofHolders[index], own.units.get(unit)!));
  return { ...app, contents, units, findings: [...app.findings, ...own.findings] };
}

/** Serialises the charts, completes them with what depends on the others, and plans and checks them together. */
export function planApp(input: AppInput): AppPlan {
  const { tree, handovers } = input;
  const declarations = declaringIn(tree).map((construct) => declarationsOn(construct)!);
  const anyHas = (field: keyof Declarations): boolean => declarations.some((each) => each[field] !== undefined);
  let platform = platformOf(input);
  if (anyHas('fallback')) platform = changed(platform, supersededFallbacks(platform));
  const checksums = anyHas('checksumSalt') ? withConfigChecksums(platform) : undefined;
  if (checksums) platform = changed(platform, checksums.replacements);
  platform = handovers.reduce(completed, platform);
  const waivedChanges = Object.values(CHANGE_CLASSES)
    .flat()
    .filter((id) => declarations.some(({ waivers }) => waivers.has(id)));
  const declared = { hasPins: anyHas('pin'), waivedChanges };
  const planned = plan(platform, tree.charts, (chart) => settingsOf(chart) !== undefined, declared);
  const app = {
    ...planned,
    findings: planned.findings.concat(checksums?.findings ?? []),
    platform,
    contents: tree.charts,
  };
  return handovers.length > 0 ? arranged(app, input, declared) : app;
}
