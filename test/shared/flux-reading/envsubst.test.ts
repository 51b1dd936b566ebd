import { spawnSync } from 'node:child_process';
import fc from 'fast-check';
import { BadSubstitution, substitute } from '../../../src/input/repository/flux/envsubst';

const VARIABLES = { A: 'shop.example.com', B: 'Two Words/and/a/path', EMPTY: '', N: '3', a_1: 'aXaXa', STAR: 'a*' };
const NAMES = [...Object.keys(VARIABLES), 'UNSET'];
const OPERATORS = '= := :- :+ :? - + : : # ## % %% / // /# /% , ,, ^ ^^ ,^ .'.split(' ');
const PIECES = [
  ...'$$${}}\\/:*?. -aX123',
  '$$',
  '${',
  '\\/',
  '-2',
  '[a-s]',
  '[^a]',
  '*.',
  '.*',
  '/*',
  '.com',
  'shop',
  'a*',
];

function randomLine(pick: <T>(items: readonly T[]) => T, depth = 0): string {
  const some = (make: () => string, counts: number[]) => Array.from({ length: pick(counts) }, make).join('');
  const argument = () =>
    some(() => (depth < 2 && pick([0, 0, 0, 0, 1]) ? randomLine(pick, depth + 1) : pick(PIECES)), [0, 1, 1, 1, 1, 2]);
  const operator = pick(['', '', ...OPERATORS]);
  const second = operator.startsWith('/') ? `/${argument()}` : operator === ':' ? pick(['', `:${argument()}`]) : '';
  const rest = /^[,^]*$/.test(operator) ? '' : argument() + second;
  const expression = `\${${operator === '' ? pick(['', '', '#']) : ''}${pick(NAMES)}${operator}${rest}}`;
  return depth > 0
    ? expression
    : some(() => pick(PIECES), [0, 0, 1, 2]) + expression + some(() => pick(PIECES), [0, 1]);
}

function ours(line: string): ReturnType<typeof substitute> | undefined {
  try {
    return substitute(line, (name) => (Object.hasOwn(VARIABLES, name) ? VARIABLES[name] : undefined));
  } catch (error) {
    if (error instanceof BadSubstitution) return undefined;
    throw error;
  }
}

/** It takes each line by itself, and stops at the first that it refuses. */
function flux(lines: readonly string[], ...flags: string[]) {
  const env = { PATH: process.env.PATH, ...VARIABLES };
  const { stdout, status, error } = spawnSync('flux', ['envsubst', ...flags], {
    env,
    input: lines.join('\n'),
    encoding: 'utf8',
  });
  if (error) throw error;
  return { lines: stdout.split('\n').slice(0, -1), status };
}

const drawn = fc
  .noBias(fc.infiniteStream(fc.nat()))
  .map((numbers) => randomLine((items) => items[numbers.next().value % items.length]));
const SETTINGS = { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.EXPRESSIONS ?? 5000) };
const LINES = [...new Set(fc.sample(drawn, SETTINGS))];
/** Each takes a run of its own. */
const REFUSALS = LINES.length / 50;

test('random expressions give what flux envsubst gives', () => {
  const taken = LINES.filter(ours);
  expect(taken.length).toBeGreaterThan(LINES.length / 2);
  const { lines } = flux(taken);
  expect(taken.map((line) => [line, ours(line)!.text])).toEqual(taken.map((line, at) => [line, lines[at]]));
});

test('what we refuse, it refuses', () => {
  const refused = LINES.filter((line) => !ours(line)).slice(0, REFUSALS);
  expect(refused.length).toBeGreaterThan(20);
  expect(refused.filter((line) => flux([line]).status === 0)).toEqual([]);
});

test('a variable that we call undefined fails its strict mode', () => {
  // Before Flux 2.9 it passes over one that has an operator.
  const lacking = LINES.filter((line) => ours(line)?.unset.size && /^[^$]*\$\{UNSET\}/.test(line)).slice(
    0,
    REFUSALS / 4,
  );
  expect(lacking.length).toBeGreaterThan(10);
  expect(lacking.filter((line) => flux([line], '--strict').status === 0)).toEqual([]);
});
