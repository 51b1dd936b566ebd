import { ByteSink } from '../manifest/byte-sink';
import { appendTo } from '../manifest/json';
import { writeYaml, yamlComment } from '../manifest/yaml-writer';
import { Plan, PlannedObject } from '../plan/plan';
import { BundleHeader, headerComments, SET_ASIDE_SUFFIX, waveFileStems } from './format';
import { orderLine } from './order-line';

export interface BundleFile {
  /** Relative to the output folder. */
  readonly name: string;
  readonly content: Buffer;
}

/** What every file of one chart says about it. */
export type ChartHeader = Pick<BundleHeader, 'chart' | 'after' | 'argoCd' | 'cluster'>;

export const DEFAULT_EXTENSION = '.k8s.yaml';
const SEPARATOR = Buffer.from('\n---');

function render(
  header: BundleHeader,
  documents: readonly Pick<PlannedObject, 'resource' | 'comment' | 'order'>[],
): Buffer {
  const sink = new ByteSink();
  const commented = (lines: readonly string[]): string => `---\n${lines.map(yamlComment).join('')}`.slice(0, -1);
  documents.forEach(({ resource, comment, order }, position) => {
    if (position > 0 && !comment && !order) {
      sink.piece(SEPARATOR);
    } else {
      const lines = [order && orderLine(order), comment].filter((line): line is string => Boolean(line));
      sink.text(position > 0 ? `\n${commented(lines)}` : commented([...headerComments(header), ...lines]));
    }
    writeYaml(sink, resource);
  });
  sink.text('\n');
  return sink.bytes();
}

/** Objects of one wave, under a header. */
export function renderWave(plan: Plan, header: ChartHeader, objects: readonly PlannedObject[]): Buffer {
  const { wave } = objects[0];
  return render({ ...header, wave, last: wave === plan.lastWave }, objects);
}

export function byWave({ placed }: Plan): Map<number, PlannedObject[]> {
  const waves = new Map<number, PlannedObject[]>();
  for (const object of placed) appendTo(waves, object.wave, object);
  return waves;
}

/** @param prefix starts each name: the chart's name, after its index if charts depend on each other */
export function waveFiles(
  plan: Plan,
  header: ChartHeader,
  prefix = header.chart,
  extension = DEFAULT_EXTENSION,
): BundleFile[] {
  const waves = byWave(plan);
  const stems = waveFileStems(prefix, [...waves.keys()]);
  return [...waves.values()].map((objects, position) => ({
    name: stems[position] + extension,
    content: renderWave(plan, header, objects),
  }));
}

/** The file of hooks that no install may run, if the plan has any. */
export function setAsideFiles({ setAside }: Plan, header: ChartHeader, prefix = header.chart): BundleFile[] {
  return setAside.length === 0
    ? []
    : [
        {
          name: prefix + SET_ASIDE_SUFFIX,
          content: render(
            header,
            setAside.map((resource) => ({ resource })),
          ),
        },
      ];
}
