import { command } from '../../support/cli';
import { ReportedFinding } from '../support';

/** What `check` finds in one object, as `severity id: cause. fix`. */
export async function findingsOf(body: object, ...options: string[]): Promise<string[]> {
  const { stdout } = await command(['check', '-', '--format', 'json', ...options], { input: JSON.stringify(body) });
  return JSON.parse(stdout).findings.map(
    ({ severity, id, cause, fix }: ReportedFinding) => `${severity} ${id}: ${cause}. ${fix}`,
  );
}

export async function errorsOf(body: object, ...options: string[]): Promise<string[]> {
  return (await findingsOf(body, ...options)).filter((finding) => finding.startsWith('error'));
}
