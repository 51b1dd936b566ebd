import { App, Names, Yaml, YamlOutputType } from 'cdk8s';
import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { chartIndex } from '../bundle/format';
import { BundleFile, ChartHeader, DEFAULT_EXTENSION, renderWave, setAsideFiles } from '../bundle/render';
import { writeBundles } from '../bundle/write';
import { groupBy, KubeObject } from '../manifest/json';
import { nameOf } from '../manifest/resource';
import { plainChartObjects } from './fallbacks';
import { ChartUnit, Output } from './handover';
import { SharedFolder } from './shared-folder';
import { PlannedApp, Synthesis } from './synthesis';
import { verify } from './verify';
import { warn } from './warn';
import { settingsOf } from './wave-settings';
import { waive, NO_SECRETS } from './problems';

/** A file of a chart, and the number by which it sorts among those of other charts. */
interface ChartFile extends BundleFile {
  readonly depth: number;
}

/** How one chart is written. */
interface ChartWriter {
  /** The chart's name, after its index if it has one. */
  readonly prefix: string;
  readonly isStock?: boolean;
  /** The same for charts that need each other, whose files alternate. */
  readonly stage: unknown;
  readonly unit: ChartUnit;
  files(): ChartFile[];
  /** `render` takes what only the first of the chart's files says. */
  objects(): { body: KubeObject; render(ofFirst?: Pick<ChartHeader, 'files'>): Buffer }[];
  setAside(): BundleFile[];
}

function waveWriter(
  app: PlannedApp,
  unit: ChartUnit,
  prefixOf: (depth: number) => string,
  extension: string,
): Omit<ChartWriter, 'stage' | 'unit'> {
  const { layout } = app;
  const [plan, header, prefix] = [layout.planOf(unit), app.headerOf(unit), prefixOf(layout.depthOf(unit))];
  return {
    prefix,
    files: () =>
      app.waveFilesOf(unit).map(({ name, wave, content }) => {
        const depth = layout.depthOf(unit, wave);
        return { name: prefixOf(depth) + name + extension, content, depth };
      }),
    objects: () =>
      plan.placed.map((object) => ({
        body: object.resource.body,
        render: (ofFirst) => renderWave(plan, { ...header, ...(ofFirst ?? { next: undefined }) }, [object]),
      })),
    setAside: () => setAsideFiles(plan, header, prefix),
  };
}

/** Any other chart comes out as cdk8s would write it. */
function stockWriter(
  unit: ChartUnit,
  prefix: string,
  depth: number,
  extension: string,
): Omit<ChartWriter, 'stage' | 'unit'> {
  const encode = (...bodies: KubeObject[]): Buffer => Buffer.from(Yaml.stringify(...bodies));
  return {
    prefix,
    isStock: true,
    files: () => [{ name: prefix + extension, content: encode(...plainChartObjects(unit)), depth }],
    objects: () => plainChartObjects(unit).map((body) => ({ body, render: () => encode(body) })),
    setAside: () => [],
  };
}

/** For the charts of one folder, in install order. */
function writersOf({ outputFileExtension }: App, app: PlannedApp, units: readonly ChartUnit[]): ChartWriter[] {
  const isIndexed = app.layout.isIndexed(units);
  const isAllStock = !units.some(({ chart }) => settingsOf(chart));
  return units.map((unit, position) => {
    const { chart, sync } = unit;
    // Argo CD takes no order from file names, so the charts that it is handed keep theirs whatever they depend on.
    const indexOf = (depth: number): string => (isIndexed && !sync ? chartIndex(isAllStock ? position : depth) : '');
    const depth = app.layout.depthOf(unit);
    const writer = settingsOf(chart)
      ? waveWriter(app, unit, (each) => indexOf(each) + unit.name, outputFileExtension)
      : stockWriter(unit, indexOf(depth) + Names.toDnsLabel(chart), depth, outputFileExtension);
    return { ...writer, unit, stage: app.plan.order.stageOf(unit) };
  });
}

/** Without those that their roots write. */
function inInstallOrder({ app, handovers }: Synthesis): ChartUnit[] {
  const units = app.plan.order.stages.flat() as ChartUnit[];
  return units.filter(({ chart }) => !handovers.some(({ files, children }) => files && children.has(chart)));
}

function filesOfRoots({ app, handovers }: Synthesis, extension: string, writers: readonly ChartWriter[]): BundleFile[] {
  const output: Output = {
    extension,
    headerOf: (unit) => app.headerOf(unit),
    planOf: (unit) => app.layout.planOf(unit),
    filesOf: (unit) =>
      writers
        .flatMap((each) => (each.unit === unit ? each.files() : []))
        .map(({ name }) => posix.join(unit.site, name)),
  };
  return handovers.flatMap((handover) => handover.files?.(output) ?? []);
}

function verifyAll(app: App, synthesis: Synthesis): void {
  warn(app, verify(synthesis, synthesis.graph.charts.filter(settingsOf)));
}

function oneStream(writers: readonly ChartWriter[]): Buffer {
  const separator = Buffer.from('---\n');
  return Buffer.concat(
    [...groupBy(writers, ({ stage }) => stage).values()]
      .flatMap((stage) => stage.flatMap((writer) => writer.files()).sort((a, b) => a.depth - b.depth))
      .filter(({ content }) => content.length > 0)
      .flatMap(({ content }, position) =>
        position === 0 || content.subarray(0, separator.length).equals(separator) ? [content] : [separator, content],
      ),
  );
}

/**
 * cdk8s names these by kind and name alone, and loses one of two that differ in namespace or chart. We number the later
 * one, and write once what two charts have alike.
 */
function filePerObject(
  writers: readonly ChartWriter[],
  folderOf: (writer: ChartWriter) => string,
  extension: string,
): BundleFile[] {
  const taken = new Map<string, KubeObject>();
  return writers.flatMap((writer) => {
    const named = writer.objects().flatMap(({ body, render }) => {
      const stem = folderOf(writer) + `${body.kind}.${nameOf(body)}`.replace(/[^0-9a-zA-Z-_.]/g, '');
      let name = stem + extension;
      for (let copy = 2; taken.has(name); copy++) {
        if (body.metadata?.name && isDeepStrictEqual(taken.get(name), body)) return [];
        name = `${stem}_${copy}${extension}`;
      }
      taken.set(name, body);
      return { name, render };
    });
    const ofFirst = { files: named.length };
    return named.map(({ name, render }, position) => ({ name, content: render(position === 0 ? ofFirst : undefined) }));
  });
}

function manifestFiles({ yamlOutputType, outputFileExtension }: App, writers: readonly ChartWriter[]): BundleFile[] {
  switch (yamlOutputType) {
    case YamlOutputType.FILE_PER_APP:
      return writers.length > 0 ? [{ name: `app${outputFileExtension}`, content: oneStream(writers) }] : [];
    case YamlOutputType.FILE_PER_RESOURCE:
      return filePerObject(writers, () => '', outputFileExtension);
    case YamlOutputType.FOLDER_PER_CHART_FILE_PER_RESOURCE:
      return filePerObject(writers, ({ prefix }) => `${prefix}/`, outputFileExtension);
    default:
      return writers.flatMap((writer) => writer.files());
  }
}

/** cdk8s-cli asks for this file when validation plugins are configured. */
function constructMetadata(app: App, { app: { plan } }: Synthesis): BundleFile[] {
  if (!(app as unknown as { recordConstructMetadata?: boolean }).recordConstructMetadata) return [];
  const resources = Object.fromEntries(
    [...plan.contents.values()].flatMap(({ objects }) => objects).map(({ name, node }) => [name, { path: node.path }]),
  );
  return [{ name: 'construct-metadata.json', content: Buffer.from(JSON.stringify({ version: '1.0.0', resources })) }];
}

/** `App.synth`, with each WaveChart split by wave. Nothing is written until all of it has been rendered. */
export function synthApp(app: App): void {
  const write = (synthesis: Synthesis): void => {
    verifyAll(app, synthesis);
    const byFolder = groupBy(inInstallOrder(synthesis), ({ site }) => site);
    const folders = [...byFolder].map(([folder, units]) => ({ folder, writers: writersOf(app, synthesis.app, units) }));
    const files = folders.flatMap(({ folder, writers }) =>
      [...manifestFiles(app, writers), ...writers.flatMap((writer) => writer.setAside())].map((file) =>
        folder ? { ...file, name: `${folder}/${file.name}` } : file,
      ),
    );
    const { outdir, yamlOutputType, outputFileExtension: extension } = app;
    const ofRoots = filesOfRoots(
      synthesis,
      extension,
      folders.flatMap(({ writers }) => writers),
    );
    const namesOfRoots = new Set(ofRoots.map(({ name }) => name));
    for (const file of ofRoots) files.push(file);
    const shared = new SharedFolder(outdir, synthesis.app, files);
    const warnings = writeBundles(outdir, [...files, ...constructMetadata(app, synthesis)], {
      ownAmong: (found) => shared.ownAmong(found),
      charts: shared.charts,
      mayReplace: (name) => !/\.\d+\.wave-/.test(name) && !namesOfRoots.has(name),
      nested:
        yamlOutputType === YamlOutputType.FOLDER_PER_CHART_FILE_PER_RESOURCE || folders.some(({ folder }) => folder),
      extension,
    });
    for (const { folder, writers } of yamlOutputType === YamlOutputType.FILE_PER_CHART ? folders : [])
      shared.removeRenumbered(
        folder,
        writers.flatMap(({ isStock, prefix }) => (isStock ? prefix + extension : [])),
      );
    const ofApp = [...warnings, ...shared.finish()].map((finding) => ({ ...finding, construct: app }));
    warn(app, waive(ofApp, NO_SECRETS));
  };
  Synthesis.of(app, write, true);
}

/** `App.synthYaml`, with each WaveChart in apply order. */
export function synthAppYaml(app: App): string {
  return Synthesis.of(app, (synthesis) => {
    verifyAll(app, synthesis);
    const writers = writersOf(app, synthesis.app, inInstallOrder(synthesis));
    const ofRoots = filesOfRoots(synthesis, DEFAULT_EXTENSION, writers).filter(({ name }) =>
      name.endsWith(DEFAULT_EXTENSION),
    );
    return Buffer.concat([oneStream(writers), ...ofRoots.map(({ content }) => content)]).toString();
  });
}
