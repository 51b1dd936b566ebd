import { basename } from 'node:path';
import { chartIndex, parseWaveFileName } from '../bundle/format';
import { FolderLayout } from '../bundle/layout';
import { BundleFile, ChartHeader, DEFAULT_EXTENSION, setAsideFiles, waveFiles } from '../bundle/render';
import { Document } from '../manifest/resource';
import { PlatformPlan } from '../plan/platform-plan';
import { ChartToWrite } from '../input/installs';

function partsOfWaveFile({ origin }: Document): ReturnType<typeof parseWaveFileName> {
  return parseWaveFileName(basename(origin.file ?? ''));
}

/** With the charts called as their files are. A new chart may be deployed in any way, wherever it was read from. */
function headerOf({ order }: PlatformPlan, layout: FolderLayout, unit: ChartToWrite): ChartHeader {
  const { after = [], uses = [], destination, ...rest } = layout.headerOf(unit);
  const nameOf = (name: string): string =>
    (order.platform.named([name])[0] as ChartToWrite | undefined)?.bundleName ?? name;
  return {
    ...rest,
    chart: unit.bundleName,
    next: unit.next,
    after: after.map(nameOf),
    uses: uses.map(nameOf),
    destination: unit.isNew ? undefined : destination,
  };
}

/** The files of these charts, which share a folder, and their extension. Bundles that are only written again keep their names. */
export function filesOf(
  plan: PlatformPlan,
  layout: FolderLayout,
  units: readonly ChartToWrite[],
): { files: BundleFile[]; extension: string } {
  const stored = new Map(units.map((unit) => [unit, unit.documents.map(partsOfWaveFile).find(Boolean)]));
  const extensionOf = (unit: ChartToWrite): string => stored.get(unit)?.extension ?? DEFAULT_EXTENSION;
  const [isIndexed, hasNew] = [units.length > 1 && layout.isIndexed(units), units.some((unit) => !stored.get(unit))];
  const files = units.flatMap((unit) => {
    const keepsIndex = !hasNew && plan.order.stageOf(unit).length === 1;
    const prefixOf = (wave?: number): string =>
      (keepsIndex ? stored.get(unit)!.index : isIndexed && !unit.sync ? chartIndex(layout.depthOf(unit, wave)) : '') +
      unit.bundleName;
    const [share, header] = [layout.planOf(unit), headerOf(plan, layout, unit)];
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
