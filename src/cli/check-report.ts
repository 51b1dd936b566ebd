import { relative, resolve, sep } from 'node:path';
import { count } from '../cluster/progress';
import { Finding, isError } from '../manifest/finding';
import { SkippedFile } from '../manifest/read';
import { Io } from './io';
import { findingLine, paint, printable } from './terminal';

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

function asText(report: CheckReport, io: Io): string[] {
  const palette = paint(io.stdout, io.env);
  const { red, green, dim } = palette;
  return [
    ...report.skipped.map(({ file, reason }) => dim(printable(`skipped ${file}: ${reason}`))),
    ...report.findings.map((finding) => findingLine(finding, palette)),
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
function pathInRepository(file: string | undefined, env: Io['env']): string | undefined {
  if (file === undefined || /^(<|https?:\/\/)/i.test(file)) return undefined;
  return relative(env.GITHUB_WORKSPACE || '.', resolve(file))
    .split(sep)
    .join('/');
}

function asGitHub(report: CheckReport, io: Io): string[] {
  return [
    ...report.skipped.map(({ file, reason }) => printable(`skipped ${file}: ${reason}`.replace(/\n/g, ' '))),
    ...report.findings.map(({ id, severity, origin, cause, fix }) => {
      const file = pathInRepository(origin.file, io.env);
      return workflowCommand(severity, { file, line: file && origin.line, title: id }, `${cause}\nfix: ${fix}`);
    }),
    summaryOf(report),
  ];
}

/** Each turns a report into the lines to print. */
export const FORMATS = { text: asText, json: asJson, github: asGitHub };
