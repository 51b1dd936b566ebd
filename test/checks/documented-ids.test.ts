import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { FINDING_IDS } from '../../src/findings/ids';
import { ROOT } from '../support/cli';

function textOf(folder: string, keep: (file: string) => boolean): string {
  const files = readdirSync(join(ROOT, folder), { recursive: true, encoding: 'utf8' }).filter(keep);
  return files.map((file) => readFileSync(join(ROOT, folder, file), 'utf8')).join('\n');
}

test('every id that a finding can have is on a page of the manual', () => {
  const manual = textOf('docs', (file) => file.endsWith('.md') && file !== 'api.md');
  expect(FINDING_IDS.filter((id) => !manual.includes(`\`${id}\``))).toEqual([]);
});

test('each id is registered once', () => {
  expect(FINDING_IDS.filter((id, position) => FINDING_IDS.indexOf(id) !== position)).toEqual([]);
});

test('every registered id is one that some code gives', () => {
  const code = textOf('src', (file) => file.endsWith('.ts') && !file.startsWith(join('findings', 'ids')));
  expect(FINDING_IDS.filter((id) => !code.includes(`'${id}'`))).toEqual([]);
});
