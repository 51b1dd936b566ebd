import { App, Chart, Names, Yaml, YamlOutputType } from 'cdk8s';
import { BundleFile, renderWave, setAsideFiles, waveFiles } from '../bundle/render';
import { writeBundles } from '../bundle/write';
import { KubeObject } from '../manifest/json';
import { nameOf } from '../manifest/resource';
import { settingsOf, Synthesis, verifyAndWarn } from './synthesis';

/** How one chart is written. */
interface ChartWriter {
  /** The chart's name, after its index if any chart depends on another. */
  readonly prefix: string;
  files(): BundleFile[];
  objects(): { body: KubeObject; content: Buffer }[];
  setAside(): BundleFile[];
}

function waveWriter(synthesis: Synthesis, chart: Chart, prefix: string, extension: string): ChartWriter {
  const [plan, header] = [synthesis.planOf(chart), synthesis.headerOf(chart)];
  return {
    prefix,
    files: () => waveFiles(plan, header, prefix, extension),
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
    files: () => [{ name: prefix + extension, content: encode(...chart.toJson()) }],
    objects: () => chart.toJson().map((body: KubeObject) => ({ body, content: encode(body) })),
    setAside: () => [],
  };
}

function writersOf(app: App, synthesis: Synthesis): ChartWriter[] {
  const charts = synthesis.charts.map(({ chart }) => chart);
  verifyAndWarn(synthesis, charts.filter(settingsOf));
  const indexed = synthesis.charts.some(({ dependencies }) => dependencies.length > 0);
  return charts.map((chart, position) => {
    const index = indexed ? `${String(position).padStart(4, '0')}-` : '';
    const name = settingsOf(chart)?.name;
    return name === undefined
      ? stockWriter(chart, index + Names.toDnsLabel(chart), app.outputFileExtension)
      : waveWriter(synthesis, chart, index + name, app.outputFileExtension);
  });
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

/** cdk8s names these by kind and name alone, and loses one of two that differ in namespace or chart. We number the later one. */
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

/** `App.synth`, with each WaveChart split by wave. Nothing is written until all of it has been rendered. */
export function synthApp(app: App): void {
  Synthesis.of(
    app,
    (synthesis) => {
      const writers = writersOf(app, synthesis);
      const files = [
        ...manifestFiles(app, writers),
        ...writers.flatMap((writer) => writer.setAside()),
        ...constructMetadata(app, synthesis),
      ];
      writeBundles(app.outdir, files, {
        isStale: () => true,
        mayReplace: (name) => !/\.\d+\.wave-/.test(name),
        nested: app.yamlOutputType === YamlOutputType.FOLDER_PER_CHART_FILE_PER_RESOURCE,
      });
    },
    true,
  );
}

/** `App.synthYaml`, with each WaveChart in apply order. */
export function synthAppYaml(app: App): string {
  return Synthesis.of(app, (synthesis) => oneStream(writersOf(app, synthesis)).toString());
}
