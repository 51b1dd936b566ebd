import { Finding } from '../findings/finding';
import { findingAsGitHub, findingAsJson, findingAsText, formatTotals, jsonLines } from '../findings/print';
import { count } from '../findings/wording';
import { groupBy } from '../manifest/json';
import { printable } from '../manifest/printable';
import { Skipped, InputUnit } from '../input/unit';
import { Io } from './io';
import { paint } from './terminal';

/** What one run of `check` found. */
export interface CheckReport {
  readonly passed: boolean;
  readonly objects: number;
  readonly findings: readonly Finding[];
  readonly waived: number;
  readonly inBaseline: number;
  /** None for plain input. */
  readonly units: readonly InputUnit[];
  readonly skipped: readonly Skipped[];
}

/** On one line, whatever the names hold. */
export function skippedLine({ file, reason, application }: Skipped): string {
  const what = application === undefined ? file : `a source of Application ${application} (${file})`;
  return printable(`skipped ${what}: ${reason}`.replace(/\n/g, ' '));
}

function coverageOf(units: readonly InputUnit[]): string {
  const incomplete = units.filter(({ complete }) => !complete);
  const unread = incomplete.filter(({ documents }) => documents.length === 0).length;
  const parts = [
    `${units.length - incomplete.length} read`,
    ...(incomplete.length > unread ? [`${incomplete.length - unread} read in part`] : []),
    ...(unread > 0 ? [`${unread} not read`] : []),
  ];
  const byKind = groupBy(units, ({ application, flux }): string | undefined =>
    application ? 'Application' : flux?.kind,
  );
  const named = ['Application', 'Kustomization', 'HelmRelease'].flatMap((kind) =>
    byKind.has(kind) ? count(byKind.get(kind)!.length, kind) : [],
  );
  const others = byKind.get(undefined)?.length ?? 0;
  const kinds =
    others > 0 || byKind.has('Application')
      ? [...named, count(others, named.length > 0 ? 'other folder' : 'folder')]
      : named;
  return `${kinds.join(', ').replace(/, (?=[^,]*$)/, ' and ')}: ${parts.join(', ')}`;
}

function summaryOf({ objects, findings, waived, inBaseline }: CheckReport): string {
  return `${count(objects, 'object')} checked: ${formatTotals(findings, waived, inBaseline)}`;
}

/** A repository's report ends with what was and was not read. */
function withCoverage(
  { units, skipped }: CheckReport,
  findings: readonly string[],
  dim: (text: string) => string,
): string[] {
  const notes = [...new Set(skipped.map(skippedLine))].map(dim);
  return units.length > 0 ? [...findings, ...notes, coverageOf(units)] : [...notes, ...findings];
}

function asText(report: CheckReport, io: Io): string[] {
  const palette = paint(io.stdout, io.env);
  const { red, green, dim } = palette;
  const findings = report.findings.map((finding) => findingAsText(finding, palette));
  return [...withCoverage(report, findings, dim), (report.passed ? green : red)(summaryOf(report))];
}

function asJson({ passed, objects, findings, waived, inBaseline, units, skipped }: CheckReport): string[] {
  const read = units.map(({ name, application, parent, documents, complete }) => ({
    name,
    application: application?.name,
    cluster: application?.cluster,
    parent: parent?.name,
    objects: documents.length,
    complete,
  }));
  const added = { inBaseline: inBaseline || undefined, units: read.length > 0 ? read : undefined };
  const unread = skipped.map(({ file, reason, application }) => ({ file, reason, application }));
  return jsonLines({ passed, objects, waived, ...added, skipped: unread, findings: findings.map(findingAsJson) });
}

function asGitHub(report: CheckReport, io: Io): string[] {
  const findings = report.findings.map((finding) => findingAsGitHub(finding, io.env.GITHUB_WORKSPACE || '.'));
  return [...withCoverage(report, findings, String), summaryOf(report)];
}

/** Each turns a report into the lines to print. */
export const FORMATS = { text: asText, json: asJson, github: asGitHub };
