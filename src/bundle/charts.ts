import { basename, dirname, join, resolve } from 'node:path';
import { APPLY } from '../deployers/apply';
import { ARGO_CD } from '../deployers/argo-cd';
import { waveOf } from '../deployers/argo-cd/waves';
import { FLUX } from '../deployers/flux';
import { Finding, InputError } from '../findings/finding';
import { groupBy, list } from '../manifest/json';
import { Document } from '../manifest/resource';
import { Facts } from '../model/facts';
import { Platform, Surroundings } from '../model/platform';
import { Sync, Unit } from '../model/unit';
import { parseFacts } from '../model/user-facts';
import { FLUX_FOLDER, FORMAT_VERSION, parseHeader, StoredHeader } from './format';
import { withOrderOfFormat1 } from './format-1';
import { parseOrderLine } from './order-line';
import { isArgoKind, applicationOf } from '../model/application';
import { chartSelectedBy, deploymentBy } from '../model/child-units';

/** What `split` calls a chart that was given no name. */
export const DEFAULT_NAME = 'manifests';

/** A chart as its bundles have it. The documents of all other files are one more, with no name. */
export interface StoredChart extends Unit {
  /** The wave that nothing waits for, if the chart has one. */
  readonly lastWave?: number;
  /** The app that wrote it, if its headers say. */
  readonly app?: string;
  /** The waves that its headers name and whose files were not read. Undefined if its headers cannot tell. */
  readonly missingWaves?: readonly number[];
  /** It is of format 1, which recorded no pins and at most one wait for each object. */
  readonly lacksOrder?: boolean;
  /** The Kustomization that applies it, if it is one part of a chart that was handed to Flux. */
  readonly kustomization?: string;
  /** As its header has it. */
  readonly next?: string;
}

interface Group {
  readonly headers: StoredHeader[];
  readonly documents: Document[];
}

function newerFormat(document: Document, format: number): Finding {
  const cause = `this bundle has format ${format}, and this version reads up to ${FORMAT_VERSION}`;
  return { id: 'newer-format', severity: 'error', origin: document.origin, cause, fix: 'upgrade cdk8s-waves' };
}

function withOrder(document: Document, header: StoredHeader): Document {
  const order = parseOrderLine(document);
  // A wave that someone has edited is theirs.
  const edited = header.wave !== undefined && waveOf(document.body) !== header.wave;
  return { ...document, order: edited ? { ...order, pinned: true } : order };
}

/** A chart's files lie in its output folder, or below that in a folder of its own name or of its Kustomization. */
export function outputFolderOf(header: Pick<StoredHeader, 'chart' | 'flux'>, folder: string): string {
  const { chart, flux } = header;
  if (flux !== undefined) return basename(folder) === flux ? dirname(dirname(folder)) : folder;
  return basename(folder).replace(/^\d{4}-/, '') === chart && chart ? outputFolderOf(header, dirname(folder)) : folder;
}

function groupByHeader(documents: readonly Document[], byFolder: boolean): Group[] {
  const groups = new Map<string, Group>();
  let header: StoredHeader | undefined;
  let key = '';
  documents.forEach((document, position) => {
    const { file = '' } = document.origin;
    const opening = parseHeader(document.comments);
    if (opening && opening.format > FORMAT_VERSION) throw new InputError([newerFormat(document, opening.format)]);
    if (opening || document.origin.file !== documents[position - 1]?.origin.file) {
      header = opening;
      key = header?.flux === undefined ? (header?.chart ?? '') : `${FLUX_FOLDER}/${header.flux}`;
      if (header && key && byFolder) key = join(outputFolderOf(header, resolve(dirname(file))), key);
    }
    const group = groups.get(key) ?? { headers: [], documents: [] };
    groups.set(key, group);
    if (opening) group.headers.push(opening);
    group.documents.push(header && header.format > 1 ? withOrder(document, header) : document);
  });
  return [...groups.values()];
}

function missingWavesOf(headers: readonly StoredHeader[]): number[] | undefined {
  // Their count shows a lost file.
  if (headers.some(({ files }) => files !== undefined)) return [];
  if (headers.length === 0 || headers.some(({ wave, neighbours }) => wave !== undefined && !neighbours))
    return undefined;
  const read = new Set(headers.map(({ wave }) => wave));
  const named = new Set(headers.flatMap(({ neighbours }) => neighbours ?? []));
  return [...named].filter((wave) => !read.has(wave)).sort((a, b) => a - b);
}

/** The output folder that a file lies in. One of cdk8s's layouts has a further folder for each chart. */
function siteOf(chart: string, { origin: { file = '' } }: Document, header?: StoredHeader): string {
  const folder = resolve(dirname(file));
  if (header?.flux !== undefined) return outputFolderOf(header, folder);
  const isOfChart = header && !header.neighbours && basename(folder).replace(/^\d{4}-/, '') === chart;
  return isOfChart && !/\.wave-/.test(basename(file)) ? dirname(folder) : folder;
}

function syncOf(headers: readonly StoredHeader[]): Sync | undefined {
  const destination = headers.find((header) => header.destination !== undefined)?.destination;
  // Before format 3, a header did not say whether Argo CD has an Application for this chart alone.
  const isAlone = headers.length === 0 || headers.some(({ format, argoCd, flux }) => flux || (format < 3 && argoCd));
  return destination !== undefined || isAlone ? { destination: destination ?? '' } : undefined;
}

/** A header says only that a chart has an Application of its own. The rest is in that, where it was read too. */
function withApplications(charts: StoredChart[]): StoredChart[] {
  if (!charts.some(({ sync, name }) => sync && name)) return charts;
  const applications = charts.flatMap(({ documents }) => documents.filter((each) => isArgoKind(each, 'Application')));
  const byChart = groupBy(applications, (each) => chartSelectedBy(applicationOf(each)));
  return charts.map((chart) => {
    const [own, another] = (chart.name && byChart.get(chart.name)) || [];
    if (!chart.sync || !own || another) return chart;
    // Argo CD's own namespace is left open, since `apply` may yet have to create it.
    return { ...chart, ...deploymentBy(own.body, chart.sync) };
  });
}

/**
 * Groups documents by the chart in their file's header. Those of a bundle get their `order`, whatever its format.
 * @param byFolder charts of one name in different output folders are different charts
 */
export function groupByChart(documents: readonly Document[], { byFolder = false } = {}): StoredChart[] {
  const charts = groupByHeader(documents, byFolder).map(({ headers, documents: own }): StoredChart => {
    const name = headers[0]?.chart ?? '';
    const kustomization = headers[0]?.flux;
    const lastWave = headers.find(({ last }) => last)?.wave;
    const missingWaves = missingWavesOf(headers);
    const lacksOrder = headers.some(({ format }) => format <= 1);
    const site = siteOf(name, own[0], headers[0]);
    return {
      name: kustomization ?? name,
      kustomization,
      bundleName: headers[0]?.chart,
      documents: lacksOrder ? withOrderOfFormat1(own, lastWave) : own,
      deployer: kustomization ? FLUX : headers.some(({ argoCd }) => argoCd) ? ARGO_CD : APPLY,
      firstInstall: headers.find(({ firstInstall }) => firstInstall !== undefined)?.firstInstall,
      complete: !missingWaves?.length,
      site,
      outerSite: dirname(site),
      cluster: headers.find(({ cluster }) => cluster !== undefined)?.cluster,
      kubeVersion: headers.find(({ kubeVersion }) => kubeVersion !== undefined)?.kubeVersion,
      sync: syncOf(headers),
      plannedAlone: headers.some(({ format }) => format < 3),
      after: [...new Set(headers.flatMap(({ after }) => after ?? []))],
      uses: [...new Set(headers.flatMap(({ uses }) => uses ?? []))],
      app: headers.find(({ app }) => app !== undefined)?.app,
      lacksOrder,
      lastWave,
      missingWaves,
      next: headers.find(({ next }) => next)?.next,
    };
  });
  return withApplications(charts).sort((a, b) => Number(!a.name) - Number(!b.name));
}

/** The facts that these units' bundles hold. */
export function factsIn(units: readonly Pick<Unit, 'documents'>[]): Facts[] {
  return units.flatMap(({ documents }) =>
    documents
      .filter(({ order }) => order?.facts)
      .flatMap(({ order, origin }) => list(order!.facts).map((each) => parseFacts(each, origin))),
  );
}

/** The platform of these units, with the facts that their bundles hold beside those given. */
export function platformOf<U extends Unit>(units: readonly U[], surroundings: Surroundings = {}): Platform<U> {
  const distinct = new Map(
    [...factsIn(units), ...(surroundings.facts ?? [])].map((each) => [JSON.stringify(each), each]),
  );
  return new Platform(units, { ...surroundings, facts: [...distinct.values()] });
}
