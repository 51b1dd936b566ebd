// A chart may make up values, so two renderings of it differ where nothing has changed.
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { getOrInsert, Keys, KubeObject, setField, valueAt } from '../../manifest/json';
import { Document, nameOf } from '../../manifest/resource';
import { fieldsOf } from '../secrets/fields';
import { counterparts } from '../secrets/generated';

const PEM = /-----BEGIN [A-Z ]+-----[^-]*-----END [A-Z ]+-----/g;
const TIME = /\d{4}-\d\d-\d\d[T _-]\d\d[:-]\d\d[:-]\d\d(\.\d+)?/g;
const WORD = /([A-Za-z\d]+)/;
/** These cannot be updated, so a random name is there to have a new one made. */
const RUN_ONCE = ['Job', 'Pod'];

/** The text with a `*` for each part that the other has otherwise. */
function lineShape(line: string, other: string): string {
  if (line === other) return line;
  const [a, b] = [line, other].map((each) => each.replace(TIME, '*').split(WORD));
  const isSame = (part: string, at: number): boolean => part === b[at];
  const isAligned = a.length === b.length && a.every((part, at) => at % 2 === 1 || isSame(part, at));
  const start = a.findIndex((part, at) => !isSame(part, at));
  const end = a.findLastIndex((part, at) => part !== b[at + b.length - a.length]);
  const parts = isAligned
    ? a.map((part, at) => (isSame(part, at) ? part : '*'))
    : [...a.slice(0, start), '*', ...a.slice(Math.max(start, end + 1))];
  // Whether a made-up value has punctuation in it is chance too.
  return parts.join('').replace(/[^A-Za-z\d\s]+/g, (run) => (run.includes('*') ? '*' : run));
}

function shapeOf(text: string, other: string): string {
  const withoutNewPems = (own: string, rest: string): string =>
    own.replace(PEM, (block) => (rest.includes(block) ? block : '*'));
  const [a, b] = [withoutNewPems(text, other), withoutNewPems(other, text)].map((each) => each.split('\n'));
  if (a.length !== b.length) return lineShape(a.join('\n'), b.join('\n'));
  return a.map((line, at) => lineShape(line, b[at])).join('\n');
}

function withValues(body: KubeObject, values: readonly (readonly [Keys, unknown])[]): KubeObject {
  const copy = structuredClone(body);
  for (const [keys, value] of values) setField(valueAt(copy, keys.slice(0, -1)), String(keys.at(-1)), value);
  return copy;
}

/** The fields that differ between two renderings of an object, each with what is the same in both. */
function madeUpIn(body: KubeObject, other: KubeObject): [Keys, string][] {
  const others = new Map(fieldsOf(other).map(({ keys, text }) => [JSON.stringify(keys), text]));
  return fieldsOf(body).flatMap(({ keys, text }): [Keys, string][] => {
    const again = others.get(JSON.stringify(keys));
    return again === undefined || again === text ? [] : [[keys, shapeOf(text, again)]];
  });
}

/** By today's date, or by the seconds since 1970. */
function tellsTime(documents: readonly Document[]): boolean {
  const now = new Date();
  const days = [now, new Date(+now - now.getTimezoneOffset() * 60_000)].map((each) =>
    each.toISOString().slice(0, 10).replaceAll('-', '\\W?'),
  );
  return new RegExp([...days, `\\b${String(+now).slice(0, 6)}\\d{4}`].join('|')).test(
    JSON.stringify(documents.map(({ body }) => body)),
  );
}

/** What the charts of one comparison have given, on either side. */
export class Renderings {
  private readonly outputs = new Map<string, string>();
  private readonly madeUp = new Map<string, unknown>();

  /** The same inputs give the same output, even where two runs would seldom show that it is random. */
  public async outputFor(inputs: string, run: () => Promise<string>): Promise<string> {
    const output = this.outputs.get(inputs) ?? (await run());
    return getOrInsert(this.outputs, inputs, () => output);
  }

  /**
   * The objects, in which each made-up value is the one that was first made up in its place. A field whose fixed part
   * has changed keeps its own value.
   * @param owner names what deploys them
   */
  public async steadied(
    owner: string,
    documents: Document[],
    renderAgain: () => Promise<Document[]>,
  ): Promise<Document[]> {
    // A time shows as made up only once the clock has moved on.
    if (tellsTime(documents)) await sleep(1000);
    const others = counterparts(documents, await renderAgain());
    const counts = new Map<string, number>();
    return documents.map((document, at) => {
      const [{ body }, other] = [document, others[at]?.body];
      if (!other || isDeepStrictEqual(body, other)) return document;
      const fields = madeUpIn(body, other);
      const shape = withValues(body, fields);
      const identity = RUN_ONCE.includes(body.kind) && nameOf(shape) !== nameOf(body) ? shape : nameOf(shape);
      const values = fields.map(([keys, fixed]): [Keys, unknown] => {
        // An item keeps its value when another is put before it.
        const path = keys.filter((key) => typeof key === 'string');
        const place = JSON.stringify([owner, body.kind, shape.metadata?.namespace, identity, path, fixed]);
        counts.set(place, (counts.get(place) ?? 0) + 1);
        return [keys, getOrInsert(this.madeUp, `${place}${counts.get(place)}`, () => valueAt(body, keys))];
      });
      return { ...document, body: withValues(body, values) };
    });
  }
}
