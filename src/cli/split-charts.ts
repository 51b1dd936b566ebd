import { basename } from 'node:path';
import { DEFAULT_NAME, groupByChart, StoredChart } from '../bundle/charts';
import { BUNDLE_NAME, chartIndex, SET_ASIDE_SUFFIX } from '../bundle/format';
import { FolderLayout } from '../bundle/layout';
import { BundleFile, DEFAULT_EXTENSION, setAsideFiles, waveFiles } from '../bundle/render';
import { ARGO_CD } from '../deployers/argo-cd';
import { refusal } from '../input/files/refusal';
import { Document } from '../manifest/resource';
import { Unit } from '../model/unit';
import { PlatformPlan } from '../plan/platform-plan';

const WAVE_FILE = /^(\d{4}-)?[a-z0-9-]+\.\d{4,}\.wave-(?:minus-)?\d+(\..+)$/;

/** The chart's index and the ending of a file that is named as a wave. */
function partsOfWaveFile({ origin }: Document): { index: string; extension: string } | undefined {
  const match = WAVE_FILE.exec(basename(origin.file ?? ''));
  return match ? { index: match[1] ?? '', extension: match[2] } : undefined;
}

/**
 * The charts that the documents belong to. Bundles keep their chart, and all other documents join the one called
 * `name`, which defaults to the only chart there is.
 */
export function chartsToWrite(
  documents: readonly Document[],
  name: string | undefined,
  argoCdOnly: boolean,
): StoredChart[] {
  const groups = groupByChart(documents);
  const stored = groups.filter((group) => group.name);
  const loose = groups.find((group) => !group.name);
  const home = name ?? (stored.length === 1 ? stored[0].name : DEFAULT_NAME);
  const isNew = loose && !stored.some((chart) => chart.name === home);
  const { site, outerSite } = groups[0];
  const charts = isNew
    ? [...stored, { ...loose, name: home, documents: [], site, outerSite, sync: undefined }]
    : stored;
  return charts.map((chart) => {
    if (!BUNDLE_NAME.accepts(chart.name!)) {
      const cause = `the header names the chart ${JSON.stringify(chart.name)}`;
      throw refusal(chart.documents[0].origin, { id: 'invalid-name', cause, fix: `use ${BUNDLE_NAME.expected}` });
    }
    const joined = chart.name === home && loose ? [...chart.documents, ...loose.documents] : chart.documents;
    return { ...chart, documents: joined, deployer: argoCdOnly ? ARGO_CD : chart.deployer };
  });
}

/** A chart that was only handed to Argo CD has that in its header too, but still sets its hooks aside. */
export function keptAllHooks({ deployer, documents }: Unit): boolean {
  return deployer === ARGO_CD && !documents.some(({ origin }) => origin.file?.endsWith(SET_ASIDE_SUFFIX));
}

/** The files of a plan, and their extension. Bundles that are only written again keep their names. */
export function filesOf(plan: PlatformPlan): { files: BundleFile[]; extension: string } {
  const [layout, { units }] = [new FolderLayout(plan), plan.order.platform];
  const stored = new Map(units.map((unit) => [unit, unit.documents.map(partsOfWaveFile).find(Boolean)]));
  const extensionOf = (unit: Unit): string => stored.get(unit)?.extension ?? DEFAULT_EXTENSION;
  const [isIndexed, hasNew] = [layout.isIndexed(units), units.some((unit) => !stored.get(unit))];
  const files = units.flatMap((unit) => {
    const keepsIndex = !hasNew && plan.order.stageOf(unit).length === 1;
    const prefixOf = (wave?: number): string =>
      (keepsIndex ? stored.get(unit)!.index : isIndexed && !unit.sync ? chartIndex(layout.depthOf(unit, wave)) : '') +
      unit.name;
    const [share, header] = [layout.planOf(unit), layout.headerOf(unit)];
    return [
      ...waveFiles(share, header).map(({ name, wave, content }) => ({
        name: prefixOf(wave) + name + extensionOf(unit),
        content,
      })),
      ...setAsideFiles(share, header, prefixOf()),
    ];
  });
  return { files, extension: extensionOf(units.find((unit) => stored.get(unit)) ?? units[0]) };
}
