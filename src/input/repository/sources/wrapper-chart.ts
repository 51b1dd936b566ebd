// A chart whose remote dependencies are not fetched. Its own templates are read where they do without those.
import { rmSync } from 'node:fs';
import { join, posix } from 'node:path';
import { list, text } from '../../../manifest/json';
import { Checkout } from '../checkout';
import { DECLARING_FILES, LocalChart, templatesOf, withDependencies } from './chart';
import { readMap } from './source-reader';

/** Whether a template's output may rest on the defaults of a dependency, by its path in the repository. */
export function usesRemoteDefaults(checkout: Checkout, chart: LocalChart): (template: string) => boolean {
  const declared = withDependencies(chart).flatMap(({ folder, files, remote }) =>
    DECLARING_FILES.filter((name) => files.includes(name))
      .flatMap((name) => list(readMap(checkout, posix.join(folder, name)).dependencies))
      .filter((each) => remote.some(({ name }) => name === each?.name)),
  );
  const marks = declared
    .map(({ name, alias }) => text(alias || name))
    .flatMap((key) => [`.Values.${key}`, `.Values "${key}"`]);
  const users = [...templatesOf(checkout, chart)].flatMap(([path, content]) =>
    [...marks, '.Subcharts'].some((mark) => content.includes(mark)) ? path : [],
  );
  const holdsForAll = declared.some((each) => each['import-values']) || users.some((path) => /\/_[^/]*$/.test(path));
  return (template) => holdsForAll || users.includes(template);
}

/** Takes the template that Helm failed on out of the copy. False if it names none. */
export function dropFailedTemplate(chart: LocalChart, copy: string, message: string): boolean {
  const named = /(?:^|[\s(])[\w.-]+\/(templates\/[^\s:]+)/.exec(message)?.[1];
  if (!named || !chart.files.includes(named) || posix.basename(named).startsWith('_')) return false;
  rmSync(join(copy, named), { force: true });
  return true;
}
