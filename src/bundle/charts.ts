import { writtenWave } from '../manifest/annotations';
import { Finding, InputError } from '../manifest/finding';
import { Document } from '../manifest/resource';
import { FORMAT_VERSION, parseHeader, StoredHeader } from './format';
import { withOrderOfFormat1 } from './format-1';
import { parseOrderLine } from './order-line';

/** The documents that were planned together. */
export interface StoredChart {
  /** Undefined for the documents of all files that are not our bundles. */
  readonly name?: string;
  readonly after: readonly string[];
  readonly argoCd: boolean;
  /** The wave that nothing waits for, if the chart has one. */
  readonly lastWave?: number;
  /** Those of a bundle have their `order`, whatever its format. */
  readonly documents: readonly Document[];
  /** The documents of every chart that this one comes after, directly or not, as far as they were read. */
  readonly external: readonly Document[];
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
  const edited = header.wave !== undefined && writtenWave(document.body) !== header.wave;
  return { ...document, order: edited ? { ...order, pinned: true } : order };
}

function groupByHeader(documents: readonly Document[]): Map<string | undefined, Group> {
  const groups = new Map<string | undefined, Group>();
  let header: StoredHeader | undefined;
  documents.forEach((document, position) => {
    const opening = parseHeader(document.comments);
    if (opening && opening.format > FORMAT_VERSION) throw new InputError([newerFormat(document, opening.format)]);
    if (opening || document.origin.file !== documents[position - 1]?.origin.file) header = opening;
    const group = groups.get(header?.chart) ?? { headers: [], documents: [] };
    groups.set(header?.chart, group);
    if (opening) group.headers.push(opening);
    group.documents.push(header && header.format > 1 ? withOrder(document, header) : document);
  });
  return groups;
}

/** Groups documents by the chart in their file's header, in install order. Files with no header form one last group. */
export function groupByChart(documents: readonly Document[]): StoredChart[] {
  const charts = new Map<string | undefined, StoredChart>();
  /** These charts and all that they come after, each once and in install order. */
  const closure = (names: readonly (string | undefined)[]): StoredChart[] => {
    const seen = new Set<StoredChart>();
    const order: StoredChart[] = [];
    const visit = (name: string | undefined): void => {
      const chart = charts.get(name);
      if (!chart || seen.has(chart)) return;
      seen.add(chart);
      chart.after.forEach(visit);
      order.push(chart);
    };
    names.forEach(visit);
    return order;
  };

  for (const [name, { headers, documents: own }] of groupByHeader(documents)) {
    const lastWave = headers.find(({ last }) => last)?.wave;
    charts.set(name, {
      name,
      after: [...new Set(headers.flatMap(({ after }) => after ?? []))],
      argoCd: headers.some(({ argoCd }) => argoCd),
      lastWave,
      documents: headers.some(({ format }) => format <= 1) ? withOrderOfFormat1(own, lastWave) : own,
      get external(): Document[] {
        return closure([name]).flatMap((chart) => (chart.name === name ? [] : chart.documents));
      },
    });
  }
  return closure([...[...charts.keys()].filter((name) => name !== undefined), undefined]);
}
