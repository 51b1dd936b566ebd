// A chart that no Application names is installed by hand, with values that the repository need not show.
import { posix } from 'node:path';
import { InputError } from '../../../findings/finding';
import { isRecord, memoize, valueAt } from '../../../manifest/json';
import { Doubt, withDoubt } from '../../../manifest/resource';
import { definesApplications } from '../../../model/application';
import { NotRead } from '../../unit';
import { CHART_FILE, mentionsApplication } from '../file-names';
import { localChart, templatesOf, usesValues } from './chart';
import { NEEDS_VALUES, readLocalChart } from './helm';
import { RepositoryPath } from './helm-values';
import { readMap, SourceReader } from './source-reader';

const SETTING = 'rootCharts in the settings file';
const MORE_VALUES = /^(values[._-].+|.+[._-]values)\.ya?ml$/;
const GLOBAL = /(?<=\.Values\.)global\.[\w.]+/g;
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

function defaultsOf({ checkout, path }: RepositoryPath): unknown {
  const file = posix.join(path, 'values.yaml');
  return checkout.isFile(file) ? readMap(checkout, file) : {};
}

function doubtsIn({ checkout, path }: RepositoryPath): (file: string) => Doubt | undefined {
  const templates = templatesOf(checkout, localChart(checkout, path));
  const shown = new Map([...templates].map(([file, content]) => [checkout.shown(file), content]));
  const defaults = defaultsOf({ checkout, path });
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

/**
 * Whether a chart failed only for want of the values files beside it, which is no fault. One that makes Applications
 * keeps its finding, since all that they deploy then goes unchecked.
 */
async function lacksItsValues(reader: SourceReader, place: RepositoryPath, error: unknown): Promise<boolean> {
  if (!(error instanceof InputError) || error.findings[0].id !== 'render-failed') return false;
  const { checkout, path } = place;
  const values = checkout.entries(path).find(({ name }) => MORE_VALUES.test(name));
  if (!values) return false;
  const templates = [...templatesOf(checkout, localChart(checkout, path)).values()];
  if (templates.some(mentionsApplication)) return false;
  const { cause } = error.findings[0];
  if (NEEDS_VALUES.test(cause)) return true;
  if (!cause.includes('YAML parse error')) return false;
  const defaults = defaultsOf(place);
  const globals = templates.flatMap((template) => template.match(GLOBAL) ?? []);
  // A subchart gets those from the installer.
  if (cause.includes('/charts/') && globals.some((each) => (valueAt(defaults, each.split('.')) ?? '') === ''))
    return true;
  // An empty value may break the YAML, and so may the template itself.
  const trial = new SourceReader(reader.repository, reader.origin);
  return readLocalChart(trial, place, { helm: { valueFiles: [values.name] } }).then(
    () => true,
    (other) => other instanceof InputError && NEEDS_VALUES.test(other.findings[0].cause),
  );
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
  } catch (error) {
    if (!(await lacksItsValues(reader, place, error))) throw error;
    const fix = `give its installer's values under ${SETTING}`;
    throw new NotRead(`it does not render with its default values alone; ${fix}`, fix);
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
