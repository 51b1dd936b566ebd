import { relative, resolve, sep } from 'node:path';
import { count } from '../cluster/progress';
import { Finding, formatFinding, isError } from '../manifest/finding';
import { SkippedFile } from '../manifest/read';
import { paint } from './terminal';

/** What one run of `check` found. */
export interface CheckReport {
  readonly passed: boolean;
  readonly objects: number;
  readonly findings: readonly Finding[];
  readonly waived: number;
  readonly skipped: readonly SkippedFile[];
}

function summaryOf({ objects, findings, waived }: CheckReport): string {
  const errors = findings.filter(isError).length;
  return `${count(objects, 'object')} checked: ${count(errors, 'error')}, ${count(findings.length - errors, 'warning')}${waived ? `, ${waived} waived` : ''}`;
}

/** Names come from the input, and must not steer the terminal. */
function printable(text: string): string {
  return text.replace(
    /(?!\n {4})\p{Cc}/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

function asText(report: CheckReport): string[] {
  const { red, yellow, green, dim } = paint(process.stdout);
  return [
    ...report.skipped.map(({ file, reason }) => dim(printable(`skipped ${file}: ${reason}`))),
    ...report.findings.map(
      (finding) => `${(isError(finding) ? red : yellow)(finding.severity)} ${printable(formatFinding(finding))}`,
    ),
    (report.passed ? green : red)(summaryOf(report)),
  ];
}

function asJson({ passed, objects, findings, waived, skipped }: CheckReport): string[] {
  const entries = findings.map(({ id, severity, origin: { file, line }, resource, cause, fix }) => {
    const object = resource && {
      apiVersion: resource.body.apiVersion,
      kind: resource.kind,
      namespace: resource.namespace || undefined,
      name: resource.name,
    };
    return { id, severity, file, line, object, cause, fix };
  });
  return [JSON.stringify({ passed, objects, waived, skipped, findings: entries }, undefined, 2)];
}

function workflowCommand(
  name: string,
  properties: Record<string, string | number | undefined>,
  message: string,
): string {
  const escape = (text: string, special: RegExp): string => text.replace(special, encodeURIComponent);
  const pairs = Object.entries(properties)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => `${key}=${escape(`${value}`, /[%\r\n:,]/g)}`);
  return `::${name} ${pairs.join(',')}::${escape(message, /[%\r\n]/g)}`;
}

/** GitHub finds a file by its path from the repository's root, whatever folder the step runs in. */
function pathInRepository(file: string | undefined): string | undefined {
  if (file === undefined || /^(<|https?:\/\/)/i.test(file)) return undefined;
  return relative(process.env.GITHUB_WORKSPACE || '.', resolve(file))
    .split(sep)
    .join('/');
}

function asGitHub(report: CheckReport): string[] {
  return [
    ...report.skipped.map(({ file, reason }) => printable(`skipped ${file}: ${reason}`.replace(/\n/g, ' '))),
    ...report.findings.map(({ id, severity, origin, cause, fix }) => {
      const file = pathInRepository(origin.file);
      return workflowCommand(severity, { file, line: file && origin.line, title: id }, `${cause}\nfix: ${fix}`);
    }),
    summaryOf(report),
  ];
}

/** Each turns a report into the lines to print. */
export const FORMATS = { text: asText, json: asJson, github: asGitHub };
