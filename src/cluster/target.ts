import { createHash } from 'node:crypto';
import { dirname } from 'node:path';
import { nameOfOutput } from '../bundle/app-name';
import { StoredChart } from '../bundle/charts';
import { filesOf, isFile } from '../bundle/missing-files';
import { compareText, groupBy } from '../manifest/json';
import { Document, isNamespace, Resource } from '../manifest/resource';
import { documentsOf, unitsAround } from '../model/clusters';
import { ObjectIndex } from '../model/object-index';
import { Platform } from '../model/platform';
import { emptyUnit, Unit } from '../model/unit';
import { ClusterNeeds } from '../plan/needs';
import { edgesOf } from '../plan/unit-edges';
import { UnitOrder } from '../plan/unit-order';
import { withRestoredHooks, withoutSetAside } from './apply/hooks/set-aside';
import { Step, stepsOf } from './apply/steps';
import { Connection } from './client/connection';
import { Deadline } from './client/deadline';
import { Failure } from './failure';
import { Progress } from './progress';

/** A chart as it will be in one cluster. */
export interface PlacedChart {
  readonly stored: StoredChart;
  /** Undefined for files that are not bundles and were given no name. Those have no inventory. */
  readonly name?: string;
  readonly steps: readonly Step[];
  /** Those of all its steps, each once. */
  readonly resources: readonly Resource[];
  /** The namespace of its inventory and its Lease. With the name, it tells one installation from another. */
  readonly home: string;
  /** Where an earlier version of the chart may have had its home. */
  readonly formerHomes: ReadonlySet<string>;
  /** Where its bundles lie in their project, if they lie in one. */
  readonly folder?: string;
  /** The installations that the user says it continues. */
  readonly renamedFrom: readonly { readonly home: string; readonly chart: string }[];
  /** The user named only some of its files. Unlike one that has lost a file, it leaves the rest of its inventory alone. */
  readonly partial: boolean;
}

/** What a command works on. */
export interface Target {
  readonly connection: Connection;
  /** The picked charts, in install order. */
  readonly charts: readonly PlacedChart[];
  readonly otherCharts: readonly PlacedChart[];
  /** The objects of the picked charts. Within a chart they are in the order in which they are sent. */
  readonly objects: ObjectIndex;
  readonly order: UnitOrder;
  /** Whole folders were read, so a chart that is not there has been taken out. */
  readonly wholeFolders: boolean;
  readonly progress: Progress;
  /** How long to wait for anything to move. */
  readonly timeoutMs: number;
}

export function deadlineOf({ connection, timeoutMs }: Target): Deadline {
  return new Deadline(connection.kubectl.host.clock, timeoutMs);
}

export function titleOf({ name }: Pick<PlacedChart, 'name'>): string {
  return name === undefined ? 'a file outside the charts' : `chart ${name}`;
}

/** Short, and the same for the same texts in any order. */
export function digestOf(texts: readonly string[]): string {
  return createHash('sha256').update(JSON.stringify(texts.toSorted())).digest('hex').slice(0, 10);
}

/** A good place for the inventory: whoever may apply the chart has rights there, and each environment has its own. */
function mostUsedNamespace(resources: readonly Resource[]): string {
  const counts = new Map<string, number>();
  for (const { namespace } of resources) if (namespace) counts.set(namespace, (counts.get(namespace) ?? 0) + 1);
  const ranked = [...counts].sort(([a, inA], [b, inB]) => inB - inA || compareText(a, b));
  return ranked[0]?.[0] ?? 'default';
}

/** @param crds those of all charts, which say whether a kind that is not served yet has namespaces */
export function placeChart(
  connection: Connection,
  stored: StoredChart,
  { name, partial, crds }: { name?: string; partial: boolean; crds: readonly Document[] },
): PlacedChart {
  const kinds = new Set(stored.documents.map(({ body }) => body.kind));
  const { own, duplicates } = new ObjectIndex(
    withoutSetAside(documentsOf([stored]), !partial),
    crds.filter(({ body }) => kinds.has(body.spec?.names?.kind)),
  );
  const written = [...own, ...duplicates.map(([duplicate]) => duplicate)];
  const located = written.map((resource) => connection.locate(resource));
  const steps = stepsOf(stored, withRestoredHooks(located));
  const resources = [...new Set(steps.flatMap((step) => step.resources))];
  // Applied with another --namespace, such a chart is another installation.
  const takesNamespace = located.some(({ namespace }, position) => namespace && !written[position].namespace);
  const used = resources.map((resource) => (isNamespace(resource) ? resource.name : resource.namespace));
  const home = takesNamespace ? connection.namespace : mostUsedNamespace(resources);
  const formerHomes = new Set(takesNamespace ? [] : used.filter(Boolean));
  const isOnDisk = stored.bundleName !== undefined && filesOf(stored).every(isFile);
  const folder = isOnDisk ? nameOfOutput(stored.site) : undefined;
  return { stored, name, steps, resources, folder, home, formerHomes, renamedFrom: [], partial };
}

/** A chart that is in no file any more, so all that its inventory lists is left over. */
export function retiredChart(home: string, name: string): PlacedChart {
  return {
    stored: emptyUnit(name),
    name,
    steps: [],
    resources: [],
    home,
    formerHomes: new Set(),
    renamedFrom: [],
    partial: false,
  };
}

/** Charts of one name from several folders are installations of their own, if each is whole and has its own home. */
export function refuseSharedInventories(charts: readonly PlacedChart[]): void {
  for (const [name, alike] of groupBy(charts, (chart) => chart.name)) {
    const areApart = new Set(alike.map(({ home }) => home)).size === alike.length;
    if (alike.length === 1 || (areApart && !alike.some(({ stored }) => stored.missingWaves?.length))) continue;
    const folders = alike.map(({ stored, home }) => `${dirname(stored.documents[0].origin.file!)} (namespace ${home})`);
    const fix = 'put the files of one chart into one folder, or give each chart a bundleName of its own';
    throw new Failure(`several folders hold a chart ${name}, and one inventory cannot serve them`, folders, fix);
  }
}

/** The other charts that go where the picked ones do. What is kept or masked goes by all others, to be safe. */
export function neighboursOf({ charts, otherCharts, order }: Target): PlacedChart[] {
  if (otherCharts.length === 0) return [];
  const picked = order.platform.named(charts.map(({ stored }) => stored.name));
  const around = unitsAround(order.platform, picked);
  return otherCharts.filter(({ stored }) => around.has(stored));
}

/** Takes these charts for the contents of one cluster, whatever they were planned with, and puts them in order. */
export function inInstallOrder(
  platform: Platform,
  placed: readonly PlacedChart[],
): Pick<Target, 'charts' | 'objects' | 'order'> {
  const documents = placed.flatMap(({ resources }) => resources);
  const objects = new ObjectIndex(
    documents,
    [],
    platform,
    placed.map(({ stored }) => stored),
  );
  const needs = placed.length > 1 ? [new ClusterNeeds(objects, edgesOf(objects).ofObjects)] : [];
  const order = new UnitOrder(platform, needs);
  const byUnit = new Map<Unit, PlacedChart>(placed.map((chart) => [chart.stored, chart]));
  return { charts: order.stages.flat().flatMap((unit) => byUnit.get(unit) ?? []), objects, order };
}
