import { Comparison, Move, ObjectChange } from '../../change';
import { reasonFor } from '../../change/fate';
import { FieldChange, fingerprint, isUnder } from '../../change/meaning/differences';
import { brief, firstOf } from '../../change/wording';
import { Fates } from '../../deployers/fate';
import { HIDDEN } from '../../findings/secret-mask';
import { count } from '../../findings/wording';
import { groupBy, isRecord } from '../../manifest/json';
import { labelOf } from '../../manifest/resource';

const SIGNS = { added: '+', changed: '~', removed: '-' };
const INDENT = '    ';
const LINES_PER_OBJECT = 16;
const VALUE_WIDTH = 120;
/** A label that changes alike on this many objects, as a chart's version does, is shown once. */
const COMMON = 4;

/** The lines that only one of two texts has. */
function changedLines(before: string, after: string, width: number): string[] {
  const only = (own: string, other: string, sign: string): string[] => {
    const spare = new Map<string, number>();
    for (const line of other.split('\n')) spare.set(line, (spare.get(line) ?? 0) + 1);
    const isMatched = (line: string): boolean => spare.set(line, (spare.get(line) ?? 0) - 1).get(line)! >= 0;
    const lines = own.split('\n').filter((line) => !isMatched(line));
    return lines.map((line) => `  ${sign} ${line.length > width ? `${line.slice(0, width)}...` : line}`);
  };
  const lines = [...only(before, after, '-'), ...only(after, before, '+')];
  return lines.length > 0 ? lines : ['  the same lines in another order'];
}

/** Two long texts from just before where they part, so that the cut does not hide it. */
function fromDifference(before: string, after: string): [string, string] {
  let shared = 0;
  while (shared < before.length && before[shared] === after[shared]) shared++;
  const cut = (value: string): string => (shared > 60 ? `...${value.slice(shared - 30)}` : value);
  return [cut(before), cut(after)];
}

function fieldLines({ path, before, after, reordered }: FieldChange, width: number): string[] {
  if (reordered) return [`${path}: in another order`];
  const areTexts = typeof before === 'string' && typeof after === 'string';
  if (areTexts && before === after && before !== HIDDEN) return [`${path}: changes in what is hidden`];
  if (areTexts && (before + after).includes('\n')) return [`${path}:`, ...changedLines(before, after, width)];
  const isLong = areTexts && Math.max(before.length, after.length) > width;
  const [old, now] = isLong ? fromDifference(before, after) : [before, after];
  return [`${path}: ${brief(old, width)} -> ${brief(now, width)}`];
}

function isInSchema({ pattern }: FieldChange): boolean {
  return pattern.startsWith('spec.versions[].schema.openAPIV3Schema');
}

/** A CRD's schema is told by the fields that it gains, loses or changes, and not by the prose about them. */
function schemaLines({ path, before, after, reordered }: FieldChange): string[] {
  const field = path
    .replace(/^spec\.versions\[(.*?)]\.schema\.openAPIV3Schema\.?/, '$1: ')
    .replace(/\bproperties\./g, '');
  const isWholeField = /\.properties(\.[^.]+|\[".*"])$/.test(path) && isRecord(before ?? after);
  if (isWholeField) return [`${field} is ${before ? 'removed' : 'new'}`];
  return fieldLines({ path: field, pattern: '', before, after, reordered }, VALUE_WIDTH);
}

function abridgeFields(fields: readonly FieldChange[]): string[] {
  const isProse = (field: FieldChange): boolean =>
    isInSchema(field) && /(?<!\.properties)\.description$/.test(field.pattern);
  const told = fields.filter((field) => !isProse(field));
  const lines = told.flatMap((field) => (isInSchema(field) ? schemaLines(field) : fieldLines(field, VALUE_WIDTH)));
  if (told.length < fields.length) lines.push(`${count(fields.length - told.length, 'description')} reworded`);
  if (lines.length <= LINES_PER_OBJECT + 1) return lines;
  return [...lines.slice(0, LINES_PER_OBJECT), `and ${lines.length - LINES_PER_OBJECT} more lines (see --full)`];
}

/** Empty for what the sign of its line says already: a deletion, or an update in place. */
function fateText(fates: Fates = []): string {
  const [{ outcome } = { outcome: 'updated' }, ...others] = fates;
  const reason = reasonFor(fates);
  if (!reason || (outcome === 'updated' && others.length === 0)) return '';
  return `${outcome.replaceAll('-', ' ')}: ${reason}`;
}

/** The moves that are not safe, a line for each reason. */
function riskLines(moves: readonly Move[]): string[] {
  const byFate = [...groupBy(moves, ({ fates }) => fateText(fates))].filter(([text]) => text);
  return byFate.flatMap(([text, same]) => [
    `~ ${firstOf(same.map(({ resource }) => labelOf(resource)))}`,
    INDENT + text,
  ]);
}

function moveLines(moves: readonly Move[], place: string): string[] {
  const ways = groupBy(moves, ({ from, to }) => `from ${from} to ${to}`);
  const commonFirst = [...ways].sort(([, a], [, b]) => b.length - a.length);
  const parts = commonFirst.map(([way, same]) => `${same.length > 1 ? same.length : labelOf(same[0].resource)} ${way}`);
  return moves.length > 0 ? [`${count(moves.length, 'object')} ${place}: ${firstOf(parts)}`] : [];
}

function tagOf(field: FieldChange): string | undefined {
  if (!isUnder(field, 'metadata.labels', 'metadata.annotations')) return undefined;
  return fingerprint([field.path, field.before, field.after]);
}

function commonFields(changes: readonly ObjectChange[]): Map<string | undefined, FieldChange[]> {
  const changed = changes.flatMap(({ fields }) => fields);
  return new Map([...groupBy(changed, tagOf)].filter(([tag, fields]) => tag !== undefined && fields.length >= COMMON));
}

/** What differs, as lines that open with a sign or an indent. Users' text in them is still raw. */
export function changeLines({ changes, waveMoves, ownerMoves }: Comparison, full = false): string[] {
  const common = full ? new Map<string | undefined, FieldChange[]>() : commonFields(changes);
  const block = (title: string, fields: readonly FieldChange[]): string[] => {
    const lines = full ? fields.flatMap((field) => fieldLines(field, Infinity)) : abridgeFields(fields);
    return [title, ...lines.map((line) => INDENT + line)];
  };
  const listed = new Set(changes.map(({ resource }) => resource));
  let sharing = 0;
  const own = changes.flatMap(({ action, resource, place, fields, fates }, at) => {
    const particular = fields.filter((field) => !common.has(tagOf(field)));
    const [fate, next] = [fateText(fates), changes[at + 1]];
    if (action === 'changed' && particular.length === 0 && !fate) return [];
    const lines = block(`${SIGNS[action]} ${labelOf(resource)}${place ? ` (${place})` : ''}`, particular);
    if (!fate) return lines;
    // The objects of one Application often share their fate, and then it follows the last of them.
    sharing++;
    if (fields.length === 0 && next?.fields.length === 0 && fateText(next.fates) === fate) return lines;
    lines.push(`${INDENT}${sharing > 1 ? `all ${sharing} ` : ''}${fate}`);
    sharing = 0;
    return lines;
  });
  return [
    ...own,
    ...[...common.values()].flatMap((fields) => block(`~ ${count(fields.length, 'object')}`, fields.slice(0, 1))),
    ...moveLines(waveMoves, 'in another wave'),
    ...riskLines(ownerMoves.filter(({ resource }) => !listed.has(resource))),
    ...moveLines(
      ownerMoves.filter(({ from, to }) => from !== to),
      'with another owner',
    ),
  ];
}
