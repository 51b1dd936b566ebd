import { resolve } from 'node:path';
import { printable } from '../manifest/printable';
import { Resource } from '../manifest/resource';
import { pathFrom } from '../manifest/root-paths';
import { Finding, formatFinding, formatOrigin, formatUnits, isError } from './finding';
import { Accepted } from './waivers';
import { count } from './wording';

export type Paint = (text: string) => string;

/** With its severity first, in colour if there are colours. */
export function findingAsText(finding: Finding, colours?: { readonly red: Paint; readonly yellow: Paint }): string {
  const paint = { error: colours?.red, warning: colours?.yellow, info: undefined }[finding.severity] ?? String;
  return `${paint(finding.severity)} ${printable(formatFinding(finding))}`;
}

export function identityAsJson({ body, kind, namespace, name }: Resource): object {
  return { apiVersion: body.apiVersion, kind, namespace: namespace || undefined, name };
}

export function findingAsJson({ id, severity, origin: { file, line }, resource, cause, fix, units }: Finding): object {
  const [object, application] = [resource && identityAsJson(resource), units?.[0].application];
  return { id, severity, file, line, object, application, units: units?.map(({ name }) => name), cause, fix };
}

function causeInPlace({ cause, place }: Finding): string {
  return place ? `in ${place}, ${cause}` : cause;
}

export function acceptedAsText({ finding, how }: Accepted): string {
  return oneLine(`accepted ${finding.id}: ${causeInPlace(finding)}. Accepted ${how}`);
}

export function acceptedAsJson({ finding, how }: Accepted): object {
  return { ...findingAsJson(finding), place: finding.place, how };
}

/** JSON that a CI runner cannot take for a command, since it finds `##[` anywhere in a line. It parses as before. */
export function jsonLines(value: unknown): string[] {
  return JSON.stringify(value, undefined, 2).split('\n').map(printable);
}

/**
 * A workflow command, which GitHub shows at the finding's line.
 * @param workspace the repository's top, where GitHub's paths start whatever folder the step runs in
 */
export function findingAsGitHub(finding: Finding, workspace: string): string {
  const { id, severity, origin, cause, fix } = finding;
  const isFile = origin.file !== undefined && !/^(<|https?:\/\/)/i.test(origin.file);
  const place = isFile ? { file: pathFrom(workspace, resolve(origin.file)), line: origin.line } : {};
  const escape = (text: string, special: RegExp): string => text.replace(special, encodeURIComponent);
  const properties = Object.entries({ ...place, title: id })
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => `${key}=${escape(`${value}`, /[%\r\n:,]/g)}`);
  const units = formatUnits(finding);
  const message = `${units ? `${units}: ` : ''}${cause}\nfix: ${fix}`;
  return `::${severity === 'info' ? 'notice' : severity} ${printable(`${properties.join(',')}::${escape(message, /[%\r\n]/g)}`)}`;
}

/** A name or a key may hold a line break, which must not start a line of its own. */
export function oneLine(text: string): string {
  return printable(text.replace(/\n/g, '\\n'));
}

/** Text that makes no markup. The joiner, which has no width, keeps it from becoming a mention or a link. */
export function markdownText(text: string): string {
  const escaped = oneLine(text).replace(/[\\`*_[\]<>&|~$]/g, '\\$&');
  return escaped.replace(/[@#]|:(?=\S)|www(?=\.)/g, '$&&#8288;');
}

/** An item of a list. */
export function findingAsMarkdown(finding: Finding): string {
  const { id, cause, fix, origin } = finding;
  const mark = isError(finding) ? '**error** ' : '';
  return `- ${mark}\`${id}\` ${markdownText(cause)}.<br>Fix: ${markdownText(`${fix} (${formatOrigin(origin)})`)}`;
}

export function acceptedAsMarkdown({ finding, how }: Accepted): string {
  return `- \`${finding.id}\` ${markdownText(causeInPlace(finding))}.<br>Accepted ${markdownText(how)}`;
}

/** Such as `1 error, 2 warnings, 3 waived`. */
export function formatTotals(findings: readonly Finding[], waived = 0, inBaseline = 0): string {
  const errors = findings.filter(isError).length;
  return [
    count(errors, 'error'),
    count(findings.filter(({ severity }) => severity === 'warning').length, 'warning'),
    ...(waived ? [`${waived} waived`] : []),
    ...(inBaseline ? [`${inBaseline} in the baseline`] : []),
  ].join(', ');
}
