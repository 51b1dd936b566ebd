// Which units the files of a command hold, and which of those are installed together.
import { dirname, join, relative, resolve } from 'node:path';
import { groupByChart, platformOf } from '../bundle/charts';
import { ComparedUnit } from '../change/change';
import { FLUX } from '../deployers/flux';
import { groupBy, memoize } from '../manifest/json';
import { assumingOneSite } from '../model/clusters';
import { Platform, Surroundings } from '../model/platform';
import { Unit } from '../model/unit';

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

/** An Application syncs all that it holds as one. Any other files are the charts of their headers, and the rest. */
function withCharts(units: readonly Unit[]): Unit[] {
  const taken = new Set(units.map(({ name }) => name));
  const names = new Map<Unit, string>();
  const parts = units.flatMap((unit) => {
    const charts = groupByChart(unit.documents, { byFolder: true });
    const { source, spare, syncOptions } = unit;
    if (unit.application || charts.length === 0)
      return { ...unit, documents: charts.flatMap(({ documents }) => documents) };
    return charts.map((chart): Unit => {
      if (!chart.name)
        return source === undefined ? { ...chart, syncOptions } : { ...unit, documents: chart.documents };
      const part = { ...chart, source, spare, syncOptions, deployer: unit.deployer === FLUX ? FLUX : chart.deployer };
      const choices = [chart.name, unit.name + chart.name, join(dirname(chart.documents[0].origin.file!), chart.name)];
      names.set(part, choices.find((name) => taken.size < taken.add(name).size) ?? join(chart.site, chart.name));
      return part;
    });
  });
  const rename = chartRenamer([...names.keys()], (chart) => names.get(chart)!);
  return parts.map((part) => (names.has(part) ? rename(part) : part));
}

/** The platform that these files hold, as they are deployed. */
export function platformIn(units: readonly Unit[], surroundings?: Surroundings): Platform {
  return platformOf(withCharts(units), surroundings);
}

/** Plain files may hold several installs, such as `staging/` and `production/`, whose objects must not be paired. */
function byFolder(plain: Unit, path: string): ComparedUnit[] {
  const folderOf = memoize((file: string) => dirname(relative(path, file)).replace(/^\.$/, ''));
  return [...groupBy(plain.documents, ({ origin }) => folderOf(origin.file ?? ''))].flatMap(([folder, documents]) =>
    withCharts([{ ...plain, documents }]).map((unit) => (unit.name ? withOwner(unit) : { ...unit, name: folder })),
  );
}

function withOwner(unit: Unit): ComparedUnit {
  return { ...unit, owner: unit.source ?? unit.name };
}

/** One side of a comparison. Its units have names that are the same on the other side, wherever that lies. */
export function platformToCompare(inputs: readonly Unit[], path: string): Platform<ComparedUnit> {
  const parts = inputs.flatMap((input) => (input.name ? withCharts([input]).map(withOwner) : byFolder(input, path)));
  const isChart = ({ name, source, owner }: ComparedUnit): boolean => owner !== undefined && name !== source;
  const charts = parts.filter(isChart);
  // Two output folders may each have a chart of one name. That comes first, since names pick among clusters.
  const rename = chartRenamer(charts, ({ name, source, site }) => `${name}-/${source ?? relative(path, site)}`);
  const units = parts.map((unit) => (isChart(unit) ? rename(unit) : unit));
  return platformOf(assumingOneSite(units, resolve(path), new Set(charts.map(({ site }) => site))));
}
