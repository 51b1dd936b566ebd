import { keptHookTypes } from '../deployers/helm';
import { appendTo } from '../manifest/json';
import { Document, Resource } from '../manifest/resource';
import { StoredOrder } from '../manifest/stored-order';
import { storedOriginOf } from '../model/releases';
import { PlannedObject } from '../plan/plan';
import { UnitPlan } from '../plan/platform-plan';
import { ByteSink } from './byte-sink';
import { BundleHeader, END_LINE, headerComments, SET_ASIDE_SUFFIX, waveFileStems } from './format';
import { orderLine } from './order-line';
import { yamlComment, yamlOf } from './yaml-writer';

export interface BundleFile {
  /** Relative to the output folder. */
  readonly name: string;
  readonly content: Buffer;
}

/** What every file of one chart says about it. */
export type ChartHeader = Omit<BundleHeader, 'wave' | 'last' | 'neighbours'>;

export const DEFAULT_EXTENSION = '.k8s.yaml';

export type Entry = Pick<PlannedObject, 'comment' | 'order'> & { readonly resource: Document };

/** The separator and the comments above an object, without the last line break. */
function opening({ order, comment }: Entry, above = ''): string {
  const stored = order && orderLine(order);
  return `---\n${above}${stored ? yamlComment(stored) : ''}${comment ? yamlComment(comment) : ''}`.slice(0, -1);
}

function isSameOrder(a: StoredOrder, b: StoredOrder): boolean {
  const fields = Object.keys(a) as (keyof StoredOrder)[];
  return fields.length === Object.keys(b).length && fields.every((field) => field in b && a[field] === b[field]);
}

function hasSameComments(a: Entry, b: Entry): boolean {
  return (
    a.comment === b.comment &&
    (a.order && b.order && a.order !== b.order ? isSameOrder(a.order, b.order) : a.order === b.order)
  );
}

export function render(header: BundleHeader, entries: readonly Entry[]): Buffer {
  const sink = new ByteSink(entries.length);
  let text = opening(entries[0], headerComments(header).map(yamlComment).join(''));
  entries.forEach((entry, position) => {
    // Neighbours mostly have the same comments, or none, and then share the text.
    if (position === 1 || (position > 1 && !hasSameComments(entries[position - 1], entry)))
      text = `\n${opening(entry)}`;
    sink.text(text + yamlOf(entry.resource));
  });
  sink.text(`\n${END_LINE}\n`);
  return sink.bytes();
}

/** Objects of one wave, under a header. */
export function renderWave(plan: UnitPlan, header: BundleHeader, objects: readonly PlannedObject[]): Buffer {
  const { wave } = objects[0];
  return render({ ...header, wave, last: wave === plan.lastWave }, objects);
}

export function byWave({ placed }: UnitPlan): Map<number, PlannedObject[]> {
  const waves = new Map<number, PlannedObject[]>();
  placed.forEach((object) => appendTo(waves, object.wave, object));
  return waves;
}

/** A wave's file, whose name still lacks the chart's before it and the extension after it. */
export interface WaveFile extends BundleFile {
  readonly wave: number;
}

export function waveFiles(plan: UnitPlan, header: ChartHeader): WaveFile[] {
  const waves = byWave(plan);
  const numbers = [...waves.keys()];
  const stems = waveFileStems(numbers);
  return [...waves].map(([wave, objects], position) => {
    const neighbours = [numbers[position - 1], numbers[position + 1]].filter((each) => each !== undefined);
    const next = position === 0 ? header.next : undefined;
    return { name: stems[position], wave, content: renderWave(plan, { ...header, neighbours, next }, objects) };
  });
}

/** `apply` runs some of them, with their release. */
function orderOfSetAside(resource: Resource, withSource: boolean): StoredOrder | undefined {
  return keptHookTypes(resource.body).length > 0 ? storedOriginOf(resource, withSource) : undefined;
}

/** The file of hooks that no install may run, if the plan has any. */
export function setAsideFiles(
  { setAside, placed }: UnitPlan,
  header: ChartHeader,
  prefix = header.chart,
): BundleFile[] {
  const withSource = setAside.length > 0 && placed.some(({ order }) => order?.source);
  const entries = setAside.map((resource) => ({ resource, order: orderOfSetAside(resource, withSource) }));
  return entries.length > 0
    ? [{ name: prefix + SET_ASIDE_SUFFIX, content: render({ ...header, next: undefined }, entries) }]
    : [];
}
