import { appendTo } from '../manifest/json';
import { Document } from '../manifest/resource';
import { topicsAskedBy, topicsOfChart } from './topics';

/** One chart's place among the others. */
export interface ChartPlace<Chart> {
  readonly chart: Chart;
  /** The charts that it directly depends on. */
  readonly after: readonly Chart[];
  /** About how many objects it has. */
  readonly size: number;
  /** Charts that go to different clusters see nothing of each other. */
  readonly cluster?: string;
}

interface Entry {
  readonly position: number;
  readonly cluster?: string;
  /** A bit for the position of each chart that it comes after, directly or not. */
  readonly earlier: Uint32Array;
  /** At least the number of objects in those charts. */
  readonly reach: number;
  readonly size: number;
  documents?: readonly Document[];
}

interface Filed {
  readonly entry: Entry;
  readonly document: Document;
  readonly rank: number;
}

/** Up to this many objects shown to later charts in all, each is shown everything. It takes about half a second. */
const SHOWN_IN_FULL = 50_000;
/** Beyond that, this many objects answer one question, so that a name which every chart uses costs no more. */
const ANSWERS = 16;

function comesAfter({ earlier }: Entry, { position }: Entry): boolean {
  return (earlier[position >>> 5] & (1 << (position & 31))) !== 0;
}

/**
 * What each chart is shown of the charts that it comes after.
 *
 * Showing each chart all of that costs the square of a chain's length. So in a large app a chart is shown what serves
 * the whole cluster, and otherwise only the objects that have a name, a kind or a host in common with its own.
 */
export class EarlierCharts<Chart> {
  private readonly entries = new Map<Chart, Entry>();
  private readonly byTopic = new Map<string, Filed[]>();
  private readonly shared: Filed[] = [];
  private readonly namespaces = new Set<string>();
  private readonly isLarge: boolean;

  /** @param charts in install order */
  public constructor(charts: readonly ChartPlace<Chart>[]) {
    let [total, shown] = [0, 0];
    charts.forEach(({ chart, after, size, cluster }, position) => {
      const earlier = new Uint32Array((position >>> 5) + 1);
      let reach = 0;
      for (const other of after.flatMap((each) => this.entries.get(each) ?? [])) {
        other.earlier.forEach((bits, word) => (earlier[word] |= bits));
        earlier[other.position >>> 5] |= 1 << (other.position & 31);
        reach = Math.min(total, reach + other.reach + other.size);
      }
      this.entries.set(chart, { position, cluster, earlier, reach, size });
      total += size;
      shown += reach;
    });
    this.isLarge = shown > SHOWN_IN_FULL;
  }

  /** Whether `later` depends on `earlier`, directly or not. */
  public isBefore(earlier: Chart, later: Chart): boolean {
    const [first, second] = [this.entries.get(earlier), this.entries.get(later)];
    return first !== undefined && second !== undefined && comesAfter(second, first);
  }

  /** Records a chart's objects, which must be done before a later chart asks for them. */
  public add(chart: Chart, documents: readonly Document[]): void {
    const entry = this.entries.get(chart)!;
    entry.documents = documents;
    if (!this.isLarge) return;
    topicsOfChart(documents).forEach((topics, rank) => {
      const filed = { entry, document: documents[rank], rank };
      this.namespaces.add(filed.document.body.metadata?.namespace);
      if (topics === 'shared') this.shared.push(filed);
      else for (const topic of topics) appendTo(this.byTopic, topic, filed);
    });
  }

  /** Every object of the charts that this one comes after, in install order. */
  public allBefore(chart: Chart): Document[] {
    const later = this.entries.get(chart)!;
    if (later.reach === 0) return [];
    return [...this.entries.values()].flatMap((entry) => (this.sees(later, entry) ? (entry.documents ?? []) : []));
  }

  /** Those of them that can bear on the chart's own objects. */
  public externalTo(chart: Chart, own: readonly Document[]): Document[] {
    if (!this.isLarge) return this.allBefore(chart);
    const later = this.entries.get(chart)!;
    const found = new Set(this.shared.filter(({ entry }) => this.sees(later, entry)));
    for (const topic of topicsAskedBy(own, this.namespaces)) {
      let answers = 0;
      for (const filed of this.byTopic.get(topic) ?? []) {
        if (!this.sees(later, filed.entry)) continue;
        found.add(filed);
        if (++answers === ANSWERS) break;
      }
    }
    const inOrder = [...found].sort((a, b) => a.entry.position - b.entry.position || a.rank - b.rank);
    return inOrder.map(({ document }) => document);
  }

  private sees(later: Entry, entry: Entry): boolean {
    return later.cluster === entry.cluster && comesAfter(later, entry);
  }
}
