import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ROOT } from './support/cli';
import { typeErrors } from './support/type-errors';

const PAGES = [
  'README.md',
  ...readdirSync(join(ROOT, 'docs'))
    .filter((name) => name.endsWith('.md') && name !== 'api.md')
    .map((name) => `docs/${name}`),
];
const textOf = (page: string) => readFileSync(join(ROOT, page), 'utf8');

test('every TypeScript block in the docs, and every example, compiles in strict mode', () => {
  const blocks = new Map(
    PAGES.flatMap((page) =>
      [...textOf(page).matchAll(/^```ts\n([^]*?)^```/gm)].map((match): [string, string] => [
        join(ROOT, `${page}.line-${textOf(page).slice(0, match.index).split('\n').length}.ts`),
        `${match[1]}\nexport {};`,
      ]),
    ),
  );
  const examples = readdirSync(join(ROOT, 'examples'))
    .filter((name) => name.endsWith('.ts'))
    .map((name) => join(ROOT, 'examples', name));
  expect(blocks.size).toBeGreaterThan(10);
  expect(typeErrors(blocks, examples)).toBe('');
});

test.each(PAGES)('%s links only to files that exist', (page) => {
  const targets = [...textOf(page).matchAll(/\]\((?!https?:|#)([^)#\s]+)/g)].map(([, target]) => target);
  expect(targets.filter((target) => !existsSync(join(ROOT, dirname(page), target)))).toEqual([]);
});
