import { Finding, InputError } from '../manifest/finding';
import { Document } from '../manifest/resource';
import { BundleHeader, FORMAT_VERSION, parseHeader } from './format';

/** The documents that were planned together. */
export interface StoredChart {
  /** Undefined for the documents of all files that are not our bundles. */
  readonly name?: string;
  readonly after: readonly string[];
  readonly argoCd: boolean;
  /** The wave of slow objects, which nothing waits for, if the chart has one. */
  readonly lastWave?: number;
  readonly documents: readonly Document[];
  /** The documents of every chart that this one comes after, directly or not, as far as they were read. */
  readonly external: readonly Document[];
}

function newerFormat(document: Document, format: number): Finding {
  const cause = `this bundle has format ${format}, and this version reads up to ${FORMAT_VERSION}`;
  return { id: 'newer-format', severity: 'error', origin: document.origin, cause, fix: 'upgrade cdk8s-waves' };
}

/** Groups documents by the chart in their file's header, in install order. Files with no header form one last group. */
export function groupByChart(documents: readonly Document[]): StoredChart[] {
  const groups = new Map<string | undefined, { headers: BundleHeader[]; documents: Document[] }>();
  let header: BundleHeader | undefined;
  documents.forEach((document, position) => {
    const opening = parseHeader(document.comments);
    if (opening && opening.format > FORMAT_VERSION) throw new InputError([newerFormat(document, opening.format)]);
    if (opening || document.origin.file !== documents[position - 1]?.origin.file) header = opening;
    const group = groups.get(header?.chart) ?? { headers: [], documents: [] };
    groups.set(header?.chart, group);
    if (opening) group.headers.push(opening);
    group.documents.push(document);
  });

  const afterOf = (name: string | undefined): string[] => [
    ...new Set(groups.get(name)?.headers.flatMap(({ after }) => after ?? [])),
  ];
  const collect = (
    name: string | undefined,
    seen: Set<string | undefined>,
    order: (string | undefined)[],
  ): (string | undefined)[] => {
    if (seen.has(name) || !groups.has(name)) return order;
    seen.add(name);
    for (const earlier of afterOf(name)) collect(earlier, seen, order);
    order.push(name);
    return order;
  };

  const seen = new Set<string | undefined>();
  const names = [...groups.keys()].filter((name) => name !== undefined);
  return [...names, undefined]
    .flatMap((name) => collect(name, seen, []))
    .map((name) => {
      const { headers, documents: own } = groups.get(name)!;
      return {
        name,
        after: afterOf(name),
        argoCd: headers.some(({ argoCd }) => argoCd),
        lastWave: headers.find(({ last }) => last)?.wave,
        documents: own,
        external: collect(name, new Set(), [])
          .slice(0, -1)
          .flatMap((earlier) => groups.get(earlier)!.documents),
      };
    });
}
