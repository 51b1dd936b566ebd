import { Comparison, Move, ObjectChange } from '../../change';
import { reasonFor } from '../../change/fate';
import { Fates } from '../../deployers/fate';
import { Finding, isError } from '../../findings/finding';
import { CHANGE_CLASSES } from '../../findings/ids';
import {
  acceptedAsJson,
  acceptedAsMarkdown,
  acceptedAsText,
  findingAsJson,
  findingAsMarkdown,
  findingAsText,
  formatTotals,
  identityAsJson,
  jsonLines,
  markdownText,
  oneLine,
} from '../../findings/print';
import { Accepted } from '../../findings/waivers';
import { Unread } from '../../input/coverage';
import { groupBy } from '../../manifest/json';
import { skippedLine } from '../check-report';
import { Io } from '../io';
import { paint } from '../terminal';
import { changeLines } from './change-lines';

/** Two sides, compared. */
export interface Outcome extends Comparison {
  /** What was not compared, and what `apply --prune` would keep. */
  readonly notes: readonly string[];
  readonly unread?: readonly Unread[];
}

/** What one run of `diff` found. Its findings are those that were not waived. */
export interface DiffReport extends Outcome {
  readonly passed: boolean;
  readonly waived: number;
  readonly accepted: readonly Accepted[];
  /** Show every field, and every value whole. */
  readonly full?: boolean;
}

const FAULTS = 'Faults';

const HEADINGS: readonly (readonly [string, readonly string[]])[] = [
  ['Not compared', ['uncompared-change']],
  ['Rejected by the API server', CHANGE_CLASSES.rejected],
  ['A deletion hangs', CHANGE_CLASSES.stuck],
  ['Data is lost or left behind', CHANGE_CLASSES.data],
  ['Traffic stops', CHANGE_CLASSES.traffic],
  ['A door opens', CHANGE_CLASSES.exposure],
  ['What runs', CHANGE_CLASSES.runs],
  ['Drift', CHANGE_CLASSES.drift],
  [FAULTS, []],
];

const ACCEPTED = 'Accepted';

/** The findings under their headings, the worst first. */
function sectionsOf(findings: readonly Finding[]): [string, Finding[]][] {
  const errorsFirst = findings.toSorted((a, b) => Number(isError(b)) - Number(isError(a)));
  const sections = groupBy(errorsFirst, ({ id }) => HEADINGS.find(([, ids]) => ids.includes(id))?.[0] ?? FAULTS);
  return HEADINGS.flatMap(([heading]) => (sections.has(heading) ? [[heading, sections.get(heading)!]] : []));
}

function unreadLines({ unread = [] }: DiffReport): string[] {
  const changedFirst = unread.toSorted((a, b) => Number(b.changed) - Number(a.changed));
  const stateOf = ({ gap, changed }: Unread): string => (gap ? ` (${changed ? 'changed' : 'unchanged'})` : '');
  return [...new Set(changedFirst.map((each) => skippedLine(each) + stateOf(each)))];
}

function summaryOf({ changes, unchanged, unread = [], findings, waived }: DiffReport): string {
  const total = (action: ObjectChange['action']): string =>
    `${changes.filter((one) => one.action === action).length} ${action}`;
  const totals = formatTotals(findings, waived);
  const gaps = new Set(
    unread.filter(({ gap, isExcluded, application }) => gap || isExcluded || application).map(skippedLine),
  ).size;
  const notRead = gaps > 0 ? `, ${gaps} not read` : '';
  if (changes.length + unchanged === 0) return `Nothing was compared${notRead}: ${totals}`;
  return `${total('added')}, ${total('changed')}, ${total('removed')}, ${unchanged} unchanged${notRead}: ${totals}`;
}

function asText(report: DiffReport, io: Io): string[] {
  const palette = paint(io.stdout, io.env);
  const { red, green, yellow, bold, dim } = palette;
  const colours: Record<string, (text: string) => string> = { '+': green, '-': red, '~': yellow };
  const blocks = [
    changeLines(report, report.full).map((line) => (colours[line[0]] ?? String)(oneLine(line))),
    [...unreadLines(report), ...report.notes].map((note) => dim(oneLine(note))),
    ...sectionsOf(report.findings).map(([heading, findings]) => [
      bold(heading),
      ...findings.map((one) => findingAsText(one, palette)),
    ]),
    report.accepted.length > 0 ? [bold(ACCEPTED), ...report.accepted.map(acceptedAsText)] : [],
    [(report.passed ? green : red)(summaryOf(report))],
  ];
  return blocks
    .filter(({ length }) => length > 0)
    .flatMap((block, position) => (position > 0 ? ['', ...block] : block));
}

/** GitHub refuses a comment of more than 65,536 characters. */
const MARKDOWN_BUDGET = { findings: 35_000, changes: 25_000, unread: 4_000 };

function truncateLines(budget: number, lines: readonly string[]): string[] {
  let used = 0;
  const kept = lines.filter((line) => (used += line.length + 1) <= budget);
  return kept.length < lines.length ? [...kept, '', `${lines.length - kept.length} more lines do not fit here.`] : kept;
}

function asMarkdown(report: DiffReport): string[] {
  const findings = sectionsOf(report.findings).flatMap(([heading, own]) => [
    '',
    `#### ${heading}`,
    '',
    ...own.map(findingAsMarkdown),
  ]);
  const accepted =
    report.accepted.length > 0 ? ['', `#### ${ACCEPTED}`, '', ...report.accepted.map(acceptedAsMarkdown)] : [];
  const notes = report.notes.flatMap((note) => ['', `Note: ${markdownText(note)}`]);
  const changes = truncateLines(MARKDOWN_BUDGET.changes, changeLines(report, report.full).map(oneLine));
  const longestRun = (changes.join().match(/`+/g) ?? []).reduce((longest, { length }) => Math.max(longest, length), 2);
  const fence = '`'.repeat(longestRun + 1);
  const details = [
    '',
    '<details><summary>What changes</summary>',
    '',
    `${fence}diff`,
    ...changes,
    fence,
    '',
    '</details>',
  ];
  const unread = truncateLines(
    MARKDOWN_BUDGET.unread,
    unreadLines(report).map((line) => `- ${markdownText(line)}`),
  );
  return [
    `### Manifests: ${summaryOf(report)}`,
    ...truncateLines(MARKDOWN_BUDGET.findings, [...accepted, ...findings, ...notes]),
    ...(changes.length > 0 ? details : []),
    ...(unread.length > 0
      ? ['', '<details><summary>What was not read</summary>', '', ...unread, '', '</details>']
      : []),
  ];
}

function fateAsJson(fates?: Fates): object | undefined {
  return fates && { fate: fates[0].outcome, because: reasonFor(fates) };
}

function asJson(report: DiffReport): string[] {
  const { passed, unchanged, waived, accepted, notes, changes, waveMoves, ownerMoves, findings } = report;
  const changeAsJson = ({ action, resource, place, fields, fates }: ObjectChange): object => ({
    action,
    object: identityAsJson(resource),
    ...fateAsJson(fates),
    place,
    file: resource.origin.file,
    line: resource.origin.line,
    fields: fields.map(({ path, before, after, reordered }) => ({ path, before, after, reordered })),
  });
  const moveAsJson = ({ resource, from, to, fates }: Move): object => ({
    object: identityAsJson(resource),
    from,
    to,
    ...fateAsJson(fates),
  });
  return jsonLines({
    passed,
    unchanged,
    waived,
    notes,
    skipped: (report.unread ?? []).map(({ file, reason, application, gap, changed }) => ({
      file,
      reason,
      application,
      changed: gap && changed,
    })),
    changes: changes.map(changeAsJson),
    waveMoves: waveMoves.map(moveAsJson),
    ownerMoves: ownerMoves.map(moveAsJson),
    findings: findings.map(findingAsJson),
    accepted: accepted.map(acceptedAsJson),
  });
}

/** Each turns a report into the lines to print. */
export const FORMATS = { text: asText, markdown: asMarkdown, json: asJson };
