import { App } from 'cdk8s';
import * as library from 'cdk8s-waves';
import { Field, fieldsOf, PUBLIC_TYPES } from '../../src/props/table';
import { failureOf } from '../support/charts';
import { CALLS, entries, Entry, newChart } from './samples';

// A source that is read must reach neither helm nor the network.
jest.mock('node:child_process', () => ({
  spawnSync: () => ({ status: 1, stdout: Buffer.from(''), stderr: 'not run in this test' }),
}));

jest.spyOn(console, 'warn').mockImplementation();

const ENTRIES = entries();

/** Where a construct goes is the business of the constructs library. */
const isChecked = ({ name, type }: Field) => type !== 'any' && !['scope', 'id'].includes(name);
const misspelt = (name: string) => name[0] + name;

function wrongFor({ type }: Field): unknown {
  if (type === 'string') return Buffer.from('text');
  return type === 'boolean' ? 'false' : 'some text';
}

/** Only synthesis may fail, and only with findings. `find` has nothing to give back, and so fails at once. */
function refusalOf({ owner, give }: Entry, values: Record<string, unknown>): string {
  const chart = newChart();
  if (owner.endsWith('.find')) return failureOf(() => give(values, chart));
  give(values, chart);
  const message = failureOf(() => (chart.node.root as App).synthYaml());
  expect(message).toMatch(/^Validation failed/);
  expect(message).not.toMatch(/TypeError|is not a function|Cannot read prop|is not iterable/);
  return message;
}

function expectRefused(message: string, { name, variadic }: Field): void {
  const prop = `${name}${variadic ? '\\[0\\]' : ''}`;
  expect(message).toMatch(new RegExp(`\\] [a-z-]+: (\\S+\\.)?${prop} is (not (?!set|a prop)|"(false|some text)")`));
}

describe.each(ENTRIES.map((entry) => [entry.owner, entry.route, entry] as const))(
  '%s, by %s',
  (owner, _route, entry) => {
    const fields = [...fieldsOf(owner).values()];
    const checked = fields.filter(isChecked);
    const optional = checked.filter((field) => field.optional);
    const spelt = PUBLIC_TYPES[owner]!.kind === 'struct' ? fields : [];

    if (optional.length + spelt.length > 0) {
      test('each optional prop of a wrong type, and each misspelt one, is refused by its name', () => {
        const message = refusalOf(entry, {
          ...Object.fromEntries(optional.map((field) => [field.name, wrongFor(field)])),
          ...Object.fromEntries(spelt.map(({ name }) => [misspelt(name), 'some text'])),
        });
        for (const field of optional) expectRefused(message, field);
        for (const { name } of spelt) {
          expect(message).toContain(
            `${misspelt(name)} is not a prop, so it would be ignored. fix: did you mean ${name}?`,
          );
        }
      });
    }

    const required = spelt.filter((field) => !field.optional);
    if (required.length > 0) {
      test('each required prop that is left out is named', () => {
        const message = refusalOf(entry, Object.fromEntries(required.map(({ name }) => [name, undefined])));
        for (const { name } of required)
          expect(message).toMatch(new RegExp(`missing-prop: (\\S+\\.)?${name} is not set`));
      });
    }

    for (const field of checked.filter((each) => !each.optional)) {
      test(`${field.name} of a wrong type is refused by its name`, () => {
        const message = refusalOf(entry, { [field.name]: wrongFor(field) });
        // A construct calls its one struct "props", whatever the method that made it calls it.
        const isStruct = PUBLIC_TYPES[field.type]?.kind === 'struct' && PUBLIC_TYPES[owner]!.kind === 'call';
        expectRefused(message, isStruct ? { ...field, name: `(${field.name}|props)` } : field);
      });
    }
  },
);

test('every public constructor, factory and method that takes arguments is among those', () => {
  const covered = new Set(ENTRIES.map(({ owner }) => owner));
  expect(CALLS.filter((call) => !covered.has(call))).toEqual([]);
  const exported = Object.keys(library).filter((name) => name !== '__esModule');
  expect(exported.filter((name) => !PUBLIC_TYPES[name])).toEqual([]);
});
