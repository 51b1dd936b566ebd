// How `split` turns what was read into charts and output folders. `explain` and `graph` show the same plan.
import { posix, relative } from 'node:path';
import { groupByChart, StoredChart } from '../bundle/charts';
import { ARGO_CD } from '../deployers/argo-cd';
import { groupBy } from '../manifest/json';
import { Document, documentsIn } from '../manifest/resource';
import { ObjectIndex } from '../model/object-index';
import { InputUnit } from './unit';
import { hasReadApplications, Unit } from '../model/unit';
import { assumingOneSite } from '../model/clusters';
import { dividedByFolder, foldersOf } from './platform';
import { SET_ASIDE_SUFFIX } from '../bundle/format';
import { APPLY } from '../deployers/apply';

/** What is written into one folder. */
export interface InstallInput {
  /** Tells it from the others. Undefined if it is the only one. */
  readonly title?: string;
  readonly units: readonly InputUnit[];
  readonly documents: readonly Document[];
}

/** Folders that no Application keeps apart, and that repeat no object, can be written as one install. */
export function areOneInstall(units: readonly InputUnit[]): boolean {
  return !hasReadApplications(units) && new ObjectIndex(documentsIn(units)).duplicates.length === 0;
}

/** All but those that no Application deploys. */
export function unitsToWrite(all: readonly InputUnit[]): readonly InputUnit[] {
  const hasApplications = hasReadApplications(all);
  // Where no source of any Application could be read, the Applications themselves are what there is to order.
  const deployed = all.filter((unit) => (hasApplications ? !unit.spare : !unit.application && !unit.flux));
  return deployed.length > 0 ? deployed : all;
}

/** A unit by itself. Output folders in it stay apart if they have charts of one name. */
export function installsOf(unit: InputUnit, title?: string): InstallInput[] {
  const parts = dividedByFolder(unit);
  if (parts.length > 1) return parts.flatMap((part) => installsOf(part, part.name));
  const whole = [{ title, units: [unit], documents: unit.documents }];
  if (unit.application || foldersOf(unit.documents).size < 2) return whole;
  const charts = groupByChart(unit.documents, { byFolder: true });
  if (new Set(charts.map(({ name }) => name)).size === charts.length) return whole;
  return [...groupBy(charts, ({ site }) => site)].map(([site, some]) => {
    const files = new Set(some.flatMap(({ documents }) => documents.map(({ origin }) => origin.file)));
    const documents = unit.documents.filter(({ origin }) => files.has(origin.file));
    return { title: `${relative('', site)}/`, units: [unit], documents };
  });
}

/** Units make one install, unless they are Applications or repeat an object. Then each is one. */
export function installsIn(all: readonly InputUnit[]): InstallInput[] {
  const units = unitsToWrite(all);
  if (units.length === 1) return installsOf(units[0]);
  return hasReadApplications(all) || !areOneInstall(units)
    ? units.flatMap((unit) => installsOf(unit, unit.name))
    : [{ units, documents: documentsIn(units) }];
}

export interface ChartOptions {
  /** The chart that files which are no bundles join. By default the only one there is. */
  readonly name?: string;
  /** Their chart where there is not just one. */
  readonly defaultName: string;
  readonly argoCdOnly?: boolean;
  readonly firstInstall?: boolean;
}

/** A chart of an install. Its name is unique among all installs, and its `bundleName` is what its files are called. */
export interface ChartToWrite extends StoredChart {
  readonly bundleName: string;
  /** No bundle of it was read. */
  readonly isNew: boolean;
}

/** Files that are no bundles keep all that was read of their unit, but for who deploys them. */
function asRead([unit, ...others]: readonly InputUnit[]): Partial<Unit> {
  if (unit.source === undefined) return {};
  return others.length > 0 ? { source: unit.source } : { ...unit, deployer: APPLY };
}

/** A chart that was only handed to Argo CD has that in its header too, but still sets its hooks aside. */
function keptAllHooks({ deployer, documents }: Unit): boolean {
  return deployer === ARGO_CD && !documents.some(({ origin }) => origin.file?.endsWith(SET_ASIDE_SUFFIX));
}

/** Bundles keep their chart, and all other documents join one. */
function chartsOf({ units, documents }: InstallInput, options: ChartOptions): ChartToWrite[] {
  const { name, defaultName, argoCdOnly, firstInstall } = options;
  const groups = groupByChart(documents);
  const stored = groups.filter((group) => group.name);
  const loose = groups.find((group) => !group.name);
  const home = name ?? (stored.length === 1 ? stored[0].name : defaultName);
  const charts = stored.map((chart) => ({
    ...chart,
    // A header does not say what its Application creates.
    sync: chart.sync && { ...(units[0].application && units[0].sync), ...chart.sync },
  }));
  if (loose && !stored.some((chart) => chart.name === home)) {
    const { site, outerSite } = groups[0];
    charts.push({
      ...loose,
      site,
      outerSite,
      // Each output folder is synced by itself.
      sync: stored.length === 0 ? loose.sync : undefined,
      ...(stored.length === 0 && asRead(units)),
      name: home,
      documents: [],
    });
  }
  return charts.map((chart) => ({
    ...chart,
    bundleName: chart.name,
    isNew: chart.bundleName === undefined,
    firstInstall: firstInstall ?? chart.firstInstall,
    keepsAllHooks: argoCdOnly || keptAllHooks(chart),
    documents: chart.name === home && loose ? [...chart.documents, ...loose.documents] : chart.documents,
    deployer: argoCdOnly ? ARGO_CD : chart.deployer,
  }));
}

/** The charts of each install. Together they are one platform, in which `clustersOf` says which see each other. */
export function chartsToWrite(
  installs: readonly InstallInput[],
  optionsOf: (install: InstallInput, position: number) => ChartOptions,
): ChartToWrite[][] {
  const taken = new Set<string>();
  const named = installs.map((install, position) => {
    const charts = chartsOf(install, optionsOf(install, position));
    const names = new Map(charts.map(({ name }) => [name, taken.has(name) ? posix.join(install.title!, name) : name]));
    const nameOf = (name: string): string => names.get(name) ?? name;
    names.forEach((name) => taken.add(name));
    return charts.map((chart) => ({
      ...chart,
      name: nameOf(chart.name),
      after: chart.after.map(nameOf),
      uses: chart.uses.map(nameOf),
    }));
  });
  const all = named.flat();
  if (hasReadApplications(all)) return named;
  // The user gave these folders to one command, so those that can go to one cluster are planned for it.
  const outputFolders = new Set(all.flatMap(({ isNew, site }) => (isNew ? [] : site)));
  const placed = new Map(assumingOneSite(all, '', outputFolders).map((chart, position) => [all[position], chart]));
  return named.map((charts) => charts.map((chart) => placed.get(chart)!));
}
