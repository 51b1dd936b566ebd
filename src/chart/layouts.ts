import { App, Chart, Names, Yaml, YamlOutputType } from 'cdk8s';
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { chartIndex } from '../bundle/format';
import { BundleFile, renderWave, setAsideFiles } from '../bundle/render';
import { writeBundles } from '../bundle/write';
import { appendTo, KubeObject } from '../manifest/json';
import { nameOf } from '../manifest/resource';
import { ChartNode } from './chart-graph';
import { Synthesis } from './synthesis';
import { verify } from './verify';
import { warn } from './warn';
import { environmentOf } from './wave-environment';
import { settingsOf } from './wave-settings';

/** How one chart is written. */
interface ChartWriter {
  /** The chart's name, after its index if it has one. */
  readonly prefix: string;
  readonly isStock?: boolean;
  files(): BundleFile[];
  objects(): { body: KubeObject; content: Buffer }[];
  setAside(): BundleFile[];
}

function waveWriter(synthesis: Synthesis, chart: Chart, prefix: string, extension: string): ChartWriter {
  const [plan, header] = [synthesis.planOf(chart), synthesis.headerOf(chart)];
  return {
    prefix,
    files: () =>
      synthesis.waveFilesOf(chart).map(({ name, content }) => ({ name: prefix + name + extension, content })),
    objects: () =>
      plan.placed.map((object) => ({ body: object.resource.body, content: renderWave(plan, header, [object]) })),
    setAside: () => setAsideFiles(plan, header, prefix),
  };
}

/** Any other chart comes out as cdk8s would write it. */
function stockWriter(chart: Chart, prefix: string, extension: string): ChartWriter {
  const encode = (...bodies: KubeObject[]): Buffer => Buffer.from(Yaml.stringify(...bodies));
  return {
    prefix,
    isStock: true,
    files: () => [{ name: prefix + extension, content: encode(...chart.toJson()) }],
    objects: () => chart.toJson().map((body: KubeObject) => ({ body, content: encode(body) })),
    setAside: () => [],
  };
}

/** For the charts of one folder, in install order. */
function writersOf(app: App, synthesis: Synthesis, nodes: readonly ChartNode[]): ChartWriter[] {
  const isIndexed = nodes.some(({ depth }) => depth > 0);
  const isAllStock = !nodes.some(({ chart }) => settingsOf(chart));
  return nodes.map(({ chart, depth }, position) => {
    const settings = settingsOf(chart);
    // Argo CD takes no order from file names, so the charts that it is handed keep theirs whatever they depend on.
    const index = isIndexed && !settings?.handover ? chartIndex(isAllStock ? position : depth) : '';
    return settings
      ? waveWriter(synthesis, chart, index + settings.name, app.outputFileExtension)
      : stockWriter(chart, index + Names.toDnsLabel(chart), app.outputFileExtension);
  });
}

function verifyAll(app: App, synthesis: Synthesis): void {
  warn(app, verify(synthesis, synthesis.charts.map(({ chart }) => chart).filter(settingsOf)));
}

function oneStream(writers: readonly ChartWriter[]): Buffer {
  const separator = Buffer.from('---\n');
  return Buffer.concat(
    writers
      .flatMap((writer) => writer.files())
      .filter(({ content }) => content.length > 0)
      .flatMap(({ content }, position) =>
        position === 0 || content.subarray(0, separator.length).equals(separator) ? [content] : [separator, content],
      ),
  );
}

/**
 * cdk8s names these by kind and name alone, and loses one of two that differ in namespace or chart. We number the later
 * one.
 */
function filePerObject(
  writers: readonly ChartWriter[],
  folderOf: (writer: ChartWriter) => string,
  extension: string,
): BundleFile[] {
  const taken = new Set<string>();
  return writers.flatMap((writer) =>
    writer.objects().map(({ body, content }) => {
      const stem = folderOf(writer) + `${body.kind}.${nameOf(body)}`.replace(/[^0-9a-zA-Z-_.]/g, '');
      let name = stem + extension;
      for (let copy = 2; taken.has(name); copy++) name = `${stem}_${copy}${extension}`;
      taken.add(name);
      return { name, content };
    }),
  );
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
function constructMetadata(app: App, { tree }: Synthesis): BundleFile[] {
  if (!(app as unknown as { recordConstructMetadata?: boolean }).recordConstructMetadata) return [];
  const resources = Object.fromEntries(
    [...tree.charts.values()].flatMap(({ objects }) => objects).map(({ name, node }) => [name, { path: node.path }]),
  );
  return [{ name: 'construct-metadata.json', content: Buffer.from(JSON.stringify({ version: '1.0.0', resources })) }];
}

/** A stock chart's file has no header to know it by, and under its earlier index it would be applied as well. */
function removeRenumbered(folder: string, writers: readonly ChartWriter[], extension: string): void {
  const current = new Set(writers.filter(({ isStock }) => isStock).map(({ prefix }) => prefix + extension));
  if (current.size === 0) return;
  const withoutIndex = (name: string): string => name.replace(/^\d{4}-/, '');
  const charts = new Set([...current].map(withoutIndex));
  for (const name of readdirSync(folder)) {
    if (charts.has(withoutIndex(name)) && !current.has(name)) rmSync(join(folder, name));
  }
}

/** `App.synth`, with each WaveChart split by wave. Nothing is written until all of it has been rendered. */
export function synthApp(app: App): void {
  const write = (synthesis: Synthesis): void => {
    verifyAll(app, synthesis);
    const byFolder = new Map<string, ChartNode[]>();
    for (const node of synthesis.charts) appendTo(byFolder, environmentOf(node.chart)?.folder ?? '', node);
    const folders = [...byFolder].map(([folder, nodes]) => ({ folder, writers: writersOf(app, synthesis, nodes) }));
    const files = folders.flatMap(({ folder, writers }) =>
      [...manifestFiles(app, writers), ...writers.flatMap((writer) => writer.setAside())].map((file) =>
        folder ? { ...file, name: `${folder}/${file.name}` } : file,
      ),
    );
    const { outdir, yamlOutputType, outputFileExtension: extension } = app;
    const warnings = writeBundles(outdir, [...files, ...constructMetadata(app, synthesis)], {
      isStale: () => true,
      mayReplace: (name) => !/\.\d+\.wave-/.test(name),
      nested:
        yamlOutputType === YamlOutputType.FOLDER_PER_CHART_FILE_PER_RESOURCE || folders.some(({ folder }) => folder),
      extension,
    });
    warn(app, warnings);
    if (yamlOutputType !== YamlOutputType.FILE_PER_CHART) return;
    for (const { folder, writers } of folders) removeRenumbered(join(outdir, folder), writers, extension);
  };
  Synthesis.of(app, write, true);
}

/** `App.synthYaml`, with each WaveChart in apply order. */
export function synthAppYaml(app: App): string {
  return Synthesis.of(app, (synthesis) => {
    verifyAll(app, synthesis);
    return oneStream(writersOf(app, synthesis, synthesis.charts)).toString();
  });
}
