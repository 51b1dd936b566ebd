import { fileOf } from '../checks/support';
import { command } from '../support/cli';

/** The findings of the command, each with its id and cause. */
export async function diff(before: object[], after: object[]): Promise<string[]> {
  const { stdout } = await command(['diff', fileOf(before), fileOf(after), '--format=json']);
  return JSON.parse(stdout).findings.map(({ id, cause }) => `${id}: ${cause}`);
}
