import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ROOT } from '../support/cli';
import { blocksOf, commandsOf, PAGES, textOf } from '../support/manual';
import { typeErrors } from '../support/type-errors';

test('every TypeScript block in the docs, and every example, compiles in strict mode', () => {
  const blocks = PAGES.flatMap((page) => blocksOf(page, 'ts'));
  const files = new Map(blocks.map(({ page, line, code }) => [join(ROOT, `${page}.${line}.ts`), `${code}export {};`]));
  const examples = readdirSync(join(ROOT, 'examples'))
    .filter((name) => name.endsWith('.ts'))
    .map((name) => join(ROOT, 'examples', name));
  expect(files.size).toBeGreaterThan(10);
  expect(typeErrors(files, examples)).toBe('');
});

/** As GitHub makes them. */
function anchorsOf(page: string): string[] {
  return [...textOf(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

test.each(PAGES)('%s links only to files and headings that exist', (page) => {
  const broken = [...textOf(page).matchAll(/\]\((?!https?:)([^)#\s]*)(?:#([^)\s]+))?/g)].filter(([, file, anchor]) => {
    const target = file ? join(dirname(page), file) : page;
    if (!existsSync(join(ROOT, target))) return true;
    return anchor !== undefined && PAGES.includes(target) && !anchorsOf(target).includes(anchor);
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});

test('the README lists every page', () => {
  expect(PAGES.slice(1).filter((page) => !textOf('README.md').includes(`(${page})`))).toEqual([]);
});

test('the output that the README shows is that of a page, whose commands are run', () => {
  const elsewhere = PAGES.slice(1).flatMap(commandsOf);
  const samples = commandsOf('README.md').filter(({ shown }) => shown.length > 0);
  expect(samples).toHaveLength(2);
  for (const { line, shown } of samples) {
    expect(elsewhere.find((other) => `npx ${other.line}` === line)?.shown).toEqual(expect.arrayContaining(shown));
  }
});
