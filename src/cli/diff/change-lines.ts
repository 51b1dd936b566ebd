import { Comparison, Move, ObjectChange } from '../../change';
import { FieldChange, fingerprint, isUnder } from '../../change/meaning/differences';
import { brief, firstOf } from '../../change/wording';
import { count } from '../../cluster/progress';
import { appendTo } from '../../manifest/json';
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
  if (areTexts && (before + after).includes('\n')) return [`${path}:`, ...changedLines(before, after, width)];
  const isLong = areTexts && Math.max(before.length, after.length) > width;
  const [old, now] = isLong ? fromDifference(before, after) : [before, after];
  return [`${path}: ${brief(old, width)} -> ${brief(now, width)}`];
}

function moveLines(moves: readonly Move[], place: string): string[] {
  const ways = new Map<string, Move[]>();
  for (const move of moves) appendTo(ways, `from ${move.from} to ${move.to}`, move);
  const commonFirst = [...ways].sort(([, a], [, b]) => b.length - a.length);
  const parts = commonFirst.map(([way, same]) => `${same.length > 1 ? same.length : labelOf(same[0].resource)} ${way}`);
  return moves.length > 0 ? [`${count(moves.length, 'object')} in another ${place}: ${firstOf(parts)}`] : [];
}

function tagOf(field: FieldChange): string | undefined {
  if (!isUnder(field, 'metadata.labels', 'metadata.annotations')) return undefined;
  return fingerprint([field.path, field.before, field.after]);
}

function commonFields(changes: readonly ObjectChange[]): Map<string | undefined, FieldChange[]> {
  const alike = new Map<string | undefined, FieldChange[]>();
  for (const field of changes.flatMap(({ fields }) => fields)) appendTo(alike, tagOf(field), field);
  return new Map([...alike].filter(([tag, fields]) => tag !== undefined && fields.length >= COMMON));
}

/** What differs, as lines that open with a sign or an indent. Users' text in them is still raw. */
export function changeLines({ changes, waveMoves, ownerMoves }: Comparison, full = false): string[] {
  const common = full ? new Map<string | undefined, FieldChange[]>() : commonFields(changes);
  const [width, limit] = full ? [Infinity, Infinity] : [VALUE_WIDTH, LINES_PER_OBJECT];
  const block = (title: string, fields: readonly FieldChange[]): string[] => {
    const isProse = ({ pattern }: FieldChange): number => Number(pattern.endsWith('.description'));
    const lines = fields.toSorted((a, b) => isProse(a) - isProse(b)).flatMap((field) => fieldLines(field, width));
    const shown =
      lines.length > limit + 1
        ? [...lines.slice(0, limit), `and ${lines.length - limit} more lines (see --full)`]
        : lines;
    return [title, ...shown.map((line) => INDENT + line)];
  };
  const own = changes.flatMap(({ action, resource, place, fields }) => {
    const particular = fields.filter((field) => !common.has(tagOf(field)));
    if (action === 'changed' && particular.length === 0) return [];
    return block(`${SIGNS[action]} ${labelOf(resource)}${place ? ` (${place})` : ''}`, particular);
  });
  return [
    ...own,
    ...[...common.values()].flatMap((fields) => block(`~ ${count(fields.length, 'object')}`, fields.slice(0, 1))),
    ...moveLines(waveMoves, 'wave'),
    ...moveLines(ownerMoves, 'chart or Application'),
  ];
}
