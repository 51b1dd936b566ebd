// Which units the files of a command hold, and which of those are installed together.
import { dirname, join, relative, resolve, sep } from 'node:path';
import { groupByChart, platformOf, StoredChart } from '../bundle/charts';
import { ComparedUnit } from '../change/change';
import { FLUX } from '../deployers/flux';
import { groupBy } from '../manifest/json';
import { Document, documentsIn } from '../manifest/resource';
import { assumingOneSite } from '../model/clusters';
import { Platform, Surroundings } from '../model/platform';
import { Unit } from '../model/unit';
import { withKustomizations } from '../bundle/flux-units';
import { parseHeader } from '../bundle/format';
import { repeatsAcrossFolders, groupByFolder } from './repository/folders';
import { InputUnit } from './unit';

/** Gives one of these charts its new name. What it follows or uses is the nearest of them that has that name. */
function chartRenamer<U extends Unit>(charts: readonly U[], nameOf: (chart: U) => string): (chart: U) => U {
  const byName = groupBy(charts, ({ name }) => name);
  return (chart) => {
    const nearest = (name: string): string => {
      const all = byName.get(name) ?? [];
      const found = all.find(({ site }) => site === chart.site) ?? all.find(({ site }) => site === chart.outerSite);
      return all.length > 0 ? nameOf(found ?? all[0]) : name;
    };
    return { ...chart, name: nameOf(chart), after: chart.after.map(nearest), uses: chart.uses.map(nearest) };
  };
}

/** An Application or a Flux object syncs all that it holds as one. Any other files are the charts of their headers, and the rest. */
function withCharts(units: readonly Unit[]): Unit[] {
  const taken = new Set(units.map(({ name }) => name));
  const names = new Map<Unit, string>();
  const parts = units.flatMap((unit) => {
    const charts = groupByChart(unit.documents, { byFolder: true });
    const { source, spare, isShelved, syncOptions } = unit;
    if (unit.application || unit.flux || charts.length === 0) return { ...unit, documents: documentsIn(charts) };
    return charts.map((chart): Unit => {
      if (!chart.name)
        return source === undefined
          ? { ...chart, name: unit.name, syncOptions }
          : { ...unit, documents: chart.documents };
      const options = syncOptions ? [...(chart.syncOptions ?? []), ...syncOptions] : chart.syncOptions;
      const part = {
        ...chart,
        source,
        spare,
        isShelved,
        syncOptions: options,
        deployer: unit.deployer === FLUX ? FLUX : chart.deployer,
      };
      const choices = [chart.name, unit.name + chart.name, join(dirname(chart.documents[0].origin.file!), chart.name)];
      names.set(part, choices.find((name) => taken.size < taken.add(name).size) ?? join(chart.site, chart.name));
      return part;
    });
  });
  const rename = chartRenamer([...names.keys()], (chart) => names.get(chart)!);
  return parts.map((part) => (names.has(part) ? rename(part) : part));
}

export function foldersOf(documents: readonly Document[]): Set<string> {
  return new Set([...new Set(documents.map(({ origin }) => origin.file ?? ''))].map((file) => dirname(file)));
}

/**
 * The subfolders of a plain folder are units, as in a repository, if they repeat an object, as environments do.
 * @param didRepeat another version of the folder shows that they are
 */
export function dividedByFolder(unit: InputUnit, didRepeat = false): InputUnit[] {
  const { folder, documents } = unit;
  if (folder === undefined) return [unit];
  if (!didRepeat && foldersOf(documents).size < 2) return [unit];
  const files = [...groupBy(documents, ({ origin }) => origin.file!)]
    .filter(([, [first]]) => !parseHeader(first.comments))
    .map(([file, own]) => ({ path: relative(folder, file).replaceAll(sep, '/'), reading: { documents: own } }));
  if (!didRepeat && !repeatsAcrossFolders(files)) return [unit];
  const below = groupByFolder(files)
    .filter(([name]) => name !== '.')
    .map(([name, some]) => ({
      ...unit,
      name,
      folder: undefined,
      documents: some.flatMap(({ reading }) => reading.documents),
    }));
  const taken = new Set(documentsIn(below));
  const rest = documents.filter((document) => !taken.has(document));
  return [...(rest.length > 0 ? [{ ...unit, folder: undefined, documents: rest }] : []), ...below];
}

function unitsIn(inputs: readonly InputUnit[]): (Unit & Partial<StoredChart>)[] {
  return withCharts(inputs.flatMap((unit) => dividedByFolder(unit)));
}

/** The platform that these files hold, as they are deployed. */
export function platformIn(
  units: readonly InputUnit[],
  surroundings?: Surroundings,
): Platform<Unit & Partial<StoredChart>> {
  return platformOf(withKustomizations(unitsIn(units)), surroundings);
}

/** One side of a comparison. Its charts have names that are the same on the other side, wherever that lies. */
export function platformToCompare(inputs: readonly InputUnit[], path: string): Platform<ComparedUnit> {
  const parts = new Platform(unitsIn(inputs)).units.map((unit) => ({ ...unit, owner: unit.source ?? unit.bundleName }));
  const charts = parts.filter(({ bundleName }) => bundleName !== undefined);
  // Two output folders may each have a chart of one name. That comes first, since names pick among clusters.
  const rename = chartRenamer(
    charts,
    ({ bundleName, kustomization, source, site }) =>
      `${kustomization ?? bundleName}-/${source ?? relative(path, site)}`,
  );
  const units = parts.map((unit) => (unit.bundleName === undefined ? unit : rename(unit)));
  return platformOf(withKustomizations(assumingOneSite(units, resolve(path), new Set(charts.map(({ site }) => site)))));
}
