// A chart that no Application names is installed by hand, with values that the repository need not show.
import { posix } from 'node:path';
import { isRecord, memoize, valueAt } from '../../../manifest/json';
import { Doubt, withDoubt } from '../../../manifest/resource';
import { definesApplications } from '../../../model/application';
import { CHART_FILE } from '../file-names';
import { localChart, templatesOf, usesValues } from './chart';
import { readLocalChart } from './helm';
import { RepositoryPath } from './helm-values';
import { readMap, SourceReader } from './source-reader';

const SETTING = 'rootCharts in the settings file';
const PRINTED = /\{\{-?\s*\$?\.Values\.([\w.]+)\s*(?:\|\s*s?quote\s*)?-?\}\}/g;
const TESTED = /\{\{-?\s*(?:else )?(?:if|with)\b[^}]*/g;

/** A value that a template prints as it is, though the chart leaves it empty. */
function blankValueIn(template: string, defaults: unknown): string | undefined {
  const tests = template.match(TESTED)?.join() ?? '';
  const isBlank = (path: string): boolean => (valueAt(defaults, path.split('.')) ?? '') === '';
  return [...template.matchAll(PRINTED)]
    .map(([, path]) => path)
    .find((path) => isBlank(path) && !tests.includes(`.Values.${path}`));
}

function doubtsIn({ checkout, path }: RepositoryPath): (file: string) => Doubt | undefined {
  const templates = templatesOf(checkout, localChart(checkout, path));
  const shown = new Map([...templates].map(([file, content]) => [checkout.shown(file), content]));
  const valuesFile = posix.join(path, 'values.yaml');
  const defaults = checkout.isFile(valuesFile) ? readMap(checkout, valuesFile) : {};
  return memoize((file: string): Doubt | undefined => {
    const content = shown.get(file);
    if (content !== undefined && !usesValues(content)) return undefined;
    const blank = blankValueIn(content ?? '', defaults);
    const what = blank ? `has no value for ${blank}` : 'was rendered with its default values';
    return {
      reason: `the chart ${checkout.shown(path)} ${what}; give its installer's under ${SETTING}`,
      isUnfinished: !!blank,
    };
  });
}

export async function readRootChart(reader: SourceReader, place: RepositoryPath): Promise<void> {
  const { checkout, path } = place;
  if (readMap(checkout, posix.join(path, CHART_FILE)).type === 'library')
    return reader.skip('it is a library chart that no chart uses');
  const install = reader.repository.settings.rootCharts.find((each) => each.path === path);
  if (install) {
    const { valueFiles = [], values, releaseName, namespace } = install;
    const files = valueFiles.map((file) => `/${file}`);
    const helm = { valueFiles: files, releaseName, namespace, ...(isRecord(values) && { valuesObject: values }) };
    return readLocalChart(reader, place, { helm });
  }
  try {
    await readLocalChart(reader, place, {});
  } finally {
    if (reader.documents.length > 0) {
      const doubtOf = doubtsIn(place);
      const isRoot = reader.documents.some(definesApplications);
      reader.documents = reader.documents.map((each) => {
        const doubt = doubtOf(each.origin.file!);
        // Any other chart is checked as with its defaults, unless those are plainly not enough.
        return withDoubt(each, isRoot ? doubt : doubt?.isUnfinished ? { reason: doubt.reason } : undefined);
      });
    }
  }
}
