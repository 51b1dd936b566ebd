import { cpSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { scratch } from './charts';
import { ROOT } from './cli';

export const PAGES = [
  'README.md',
  ...readdirSync(join(ROOT, 'docs'))
    .filter((name) => name.endsWith('.md') && name !== 'api.md')
    .map((name) => `docs/${name}`),
];

export const textOf = (page: string) => readFileSync(join(ROOT, page), 'utf8');

/** The fenced blocks of a page that are in one of these languages. */
export function blocksOf(page: string, ...languages: string[]) {
  const text = textOf(page);
  return [...text.matchAll(/^( *)```(\w*)\n([^]*?)^\1```/gm)]
    .filter((match) => languages.includes(match[2]))
    .map(({ index, 1: indent, 2: language, 3: code }) => ({
      page,
      language,
      line: text.slice(0, index).split('\n').length,
      code: code.replace(new RegExp(`^${indent}`, 'gm'), ''),
    }));
}

/** Each command line that a page shows. One that ends in the comment `fails` is meant to. */
export function commandsOf(page: string) {
  return blocksOf(page, 'sh', 'console').flatMap(({ language, code }) =>
    code
      .replace(/\\\n\s*/g, '')
      .split('\n')
      .filter((line) => (language === 'console' ? line.startsWith('$ ') : /^\s*[^\s#]/.test(line)))
      .map((line) => line.replace(/^\$ /, ''))
      .map((line) => ({ page, line, fails: /# fails\b/.test(line) })),
  );
}

/** A folder to follow a page in: the example's bundles, and the files that the page's samples name. */
export function folderFor(page: string): string {
  const folder = scratch();
  cpSync(join(ROOT, 'dist'), join(folder, 'dist'), { recursive: true });
  const fixtures = join(ROOT, 'test', 'fixtures', 'docs', basename(page, '.md'));
  if (existsSync(fixtures)) cpSync(fixtures, folder, { recursive: true });
  return folder;
}
