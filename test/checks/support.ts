import { writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { END_LINE, headerComments } from '../../src/bundle/format';
import { scratch } from '../support/charts';
import { command } from '../support/cli';

export interface ReportedFinding {
  id: string;
  severity: string;
  file: string;
  line: number;
  cause: string;
  fix: string;
}

/** One object a line, so that the n-th object is on line 2n. */
export function yamlOf(objects: readonly object[]): string {
  return objects.map((object) => `---\n${JSON.stringify(object)}\n`).join('');
}

export function fileOf(objects: readonly object[], name = 'input.yaml'): string {
  const file = join(scratch(), name);
  writeFileSync(file, yamlOf(objects));
  return file;
}

/**
 * What `check` finds in each install. Each is written for a cluster of its own, so that one run of the command does them
 * all.
 */
export async function findingsPerInstall(installs: readonly (readonly object[])[]): Promise<ReportedFinding[][]> {
  const folder = scratch();
  installs.forEach((objects, i) => {
    const header = headerComments({ chart: `case-${i}`, cluster: `case-${i}` })
      .map((line) => `# ${line}\n`)
      .join('');
    writeFileSync(join(folder, `${i}.yaml`), yamlOf(objects).replace('---\n', `---\n${header}`) + END_LINE);
  });
  const { stdout, stderr } = await command(['check', folder, '--format', 'json']);
  expect(stderr).toBe('');
  const report = JSON.parse(stdout);
  expect(report.objects > 0 ? [] : report.findings).toEqual([]);
  return installs.map((_, i) => report.findings.filter(({ file }) => basename(file) === `${i}.yaml`));
}

/** A title, the objects, and for a faulty install the one finding: `severity id`, and a piece of its text. */
export type Case = readonly [title: string, objects: object | object[], finding?: string, says?: string];

export function testCases(cases: readonly Case[]): void {
  let found: ReportedFinding[][];
  beforeAll(async () => {
    found = await findingsPerInstall(cases.map(([, objects]) => [objects].flat()));
  });
  cases.forEach(([title, , finding, says], i) =>
    test(`${title}: ${finding ?? 'passes'}`, () => {
      const expected = finding ? [[finding, expect.stringContaining(says ?? '')]] : [];
      expect(found[i].map(({ severity, id, cause, fix }) => [`${severity} ${id}`, `${cause}. ${fix}`])).toEqual(
        expected,
      );
    }),
  );
}
