import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { outputFolderOf } from '../bundle/charts';
import { FoundBundle } from '../bundle/own-files';
import { BundleFile } from '../bundle/render';
import { Finding, InputError } from '../findings/finding';
import { someOf } from '../findings/wording';
import { getOrInsert, groupBy } from '../manifest/json';
import { PlannedApp } from './synthesis';

/** By output folder, the charts and files that this process has written or has already spoken of. */
const ACCOUNTED_FOR = new Map<string, Set<string>>();

function withoutIndex(name: string): string {
  return name.replace(/^\d{4}-/, '');
}

function siteOf({ name, header }: FoundBundle): string {
  return outputFolderOf(header, dirname(name));
}

/** An output folder, which other Apps may write to as well. A file goes only if it is sure to be this app's. */
export class SharedFolder {
  /** The names of the app's WaveCharts. */
  public readonly charts: ReadonlySet<string>;
  private readonly sites: ReadonlyMap<string | undefined, string>;
  private readonly doubtful = new Map<string, string>();

  public constructor(
    private readonly outdir: string,
    private readonly app: PlannedApp,
    private readonly files: readonly BundleFile[],
  ) {
    const units = app.plan.platform.units.filter(({ bundleName }) => bundleName !== undefined);
    this.charts = new Set(units.map(({ bundleName }) => bundleName!));
    this.sites = new Map(units.map(({ bundleName, site }) => [bundleName, site || '.']));
  }

  /** Another program's bundles are known by their headers, and are never replaced. */
  private withoutOtherApps(found: readonly FoundBundle[]): FoundBundle[] {
    const isForeign = ({ header }: FoundBundle): boolean =>
      !!header.app && !!this.app.name && header.app !== this.app.name;
    const names = new Set(this.files.map(({ name }) => name));
    const rival = found.find(
      (file) => isForeign(file) && (names.has(file.name) || this.sites.get(file.header.chart) === siteOf(file)),
    );
    if (!rival) return found.filter((file) => !isForeign(file));
    const cause = `the app ${rival.header.app} wrote this for its chart ${rival.header.chart}, and ${this.app.name} would replace it`;
    const fix =
      'give each app a folder or chart names of its own. If you renamed or moved the program, delete its old files';
    throw new InputError([
      { id: 'output-in-the-way', severity: 'error', origin: { file: join(this.outdir, rival.name) }, cause, fix },
    ]);
  }

  /** One program may make several Apps, or other charts in each run, so among its bundles the ring decides. */
  public ownAmong(all: readonly FoundBundle[]): FoundBundle[] {
    const found = this.withoutOtherApps(all);
    const byChart = groupBy(found, ({ header }) => header.chart);
    // A chart has moved from another subfolder only if it is not yet in its own.
    const filesOf = (chart: string): FoundBundle[] => {
      const all = byChart.get(chart) ?? [];
      const atHome = all.filter((file) => siteOf(file) === this.sites.get(chart) || siteOf(file) === '.');
      return atHome.length > 0 ? atHome : all;
    };
    const writtenWith = (chart: string): Set<string> => {
      const ring = new Set([chart]);
      for (const each of ring) for (const { header } of filesOf(each)) if (header.next) ring.add(header.next);
      return ring;
    };
    // Unless its charts were last written together, this may be another app that merely has one of their names.
    const names = this.app.bundleNames;
    const ring = names.length > 0 ? [...writtenWith(names[0])] : [];
    const isClosed =
      ring.length === 1 || ring.some((chart) => filesOf(chart).some(({ header }) => header.next === ring[0]));
    const isSameApp = isClosed && names.every((name) => ring.includes(name));
    const own = new Set([...this.charts, ...(isSameApp ? ring : [])]);
    // Every chart of a FluxSync comes after the root's, so none of them is in doubt.
    for (const { header } of found)
      if (header.flux !== undefined && header.after?.some((chart) => this.charts.has(chart))) own.add(header.chart);
    for (const [chart, [{ name }]] of byChart) if (!own.has(chart)) this.doubtful.set(chart, name);
    return [...own].flatMap(filesOf);
  }

  /**
   * A plain chart's file has no header to know it by, and under its earlier index it would be applied as well.
   * @param written the files that the plain charts of this subfolder have now
   */
  public removeRenumbered(subfolder: string, written: readonly string[]): void {
    if (written.length === 0) return;
    const folder = join(this.outdir, subfolder);
    const current = new Map(written.map((name) => [withoutIndex(name), name]));
    for (const name of readdirSync(folder)) {
      const now = current.get(withoutIndex(name));
      if (now === undefined || now === name) continue;
      if (readFileSync(join(folder, name)).equals(readFileSync(join(folder, now)))) rmSync(join(folder, name));
      else this.doubtful.set(name, join(subfolder, name));
    }
  }

  /** The warning of what was kept in doubt. A program of many Apps gets it once. */
  public finish(): Finding[] {
    const known = getOrInsert(ACCOUNTED_FOR, resolve(this.outdir), () => new Set());
    const files = [...this.doubtful].flatMap(([key, file]) => (known.has(key) ? [] : file));
    for (const key of [...this.charts, ...this.doubtful.keys()]) known.add(key);
    if (files.length === 0) return [];
    const cause = `this run did not write ${someOf(files)}, and cannot tell a chart that you dropped from that of another App. Whatever applies the folder will apply those too`;
    const fix =
      'delete the files of a chart that you renamed or removed. If apps share the folder, waive this on the app';
    return [{ id: 'foreign-file', severity: 'warning', origin: { file: this.outdir }, cause, fix }];
  }
}
