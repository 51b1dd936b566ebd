import { Command, CommanderError } from 'commander';
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { inspect, types } from 'node:util';
import { InputError } from '../findings/finding';
import { addAcmeCommand } from './acme';
import { addApplyCommand } from './apply';
import { addCheckCommand } from './check';
import { addCrdsCommand } from './crds';
import { addDeleteCommand } from './delete';
import { addDiffCommand } from './diff/command';
import { addExplainCommand } from './explain';
import { addGraphCommand } from './graph';
import { Io, ReportedFailure } from './io';
import { addSplitCommand } from './split';
import { addStatusCommand } from './status';
import { printFindings, printLines, printMessage } from './terminal';

const FAILED = 1;
const WRONG_USAGE = 2;

const EXAMPLES = `
Examples:
  cdk8s-waves split cert-manager.yaml issuers.yaml --out dist
  cdk8s-waves check dist --strict
  cdk8s-waves explain dist ClusterIssuer/letsencrypt
  cdk8s-waves diff origin/main dist
  cdk8s-waves apply dist --context staging

Exit status: 0 success, 1 a finding or a failed operation, 2 wrong usage.`;

function packageVersion(folder = __dirname): string {
  const file = join(folder, 'package.json');
  if (existsSync(file)) return JSON.parse(readFileSync(file, 'utf8')).version;
  return folder === dirname(folder) ? 'unknown' : packageVersion(dirname(folder));
}

function exitStatusOf(error: unknown, io: Io): number {
  // Commander has printed its own message.
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : WRONG_USAGE;
  if (error instanceof ReportedFailure) return FAILED;
  if (error instanceof InputError) {
    printFindings(io, error.findings);
  } else if (types.isNativeError(error) && !['TypeError', 'RangeError'].includes(error.name)) {
    printMessage(io, 'error', error.message);
  } else {
    // Our own bug, so the stack is worth having.
    printLines(io.stderr, [inspect(error)]);
  }
  return FAILED;
}

const COMMANDS: readonly ((program: Command, io: Io) => void)[] = [
  addSplitCommand,
  addCheckCommand,
  addExplainCommand,
  addGraphCommand,
  addStatusCommand,
  addDiffCommand,
  addApplyCommand,
  addDeleteCommand,
  addCrdsCommand,
  addAcmeCommand,
];

/** Runs a command line, given without the program's name, and returns its exit status. */
export async function runCommand(args: readonly string[], io: Io): Promise<number> {
  const program = new Command('cdk8s-waves')
    .description('Work out, check and follow the install order of Kubernetes manifests.')
    .version(packageVersion())
    .addHelpText('after', EXAMPLES)
    .showHelpAfterError('(add --help for usage)')
    .configureOutput({ writeOut: (text) => io.stdout.write(text), writeErr: (text) => io.stderr.write(text) })
    .exitOverride();
  for (const addCommand of COMMANDS) addCommand(program, io);
  try {
    await program.parseAsync(args, { from: 'user' });
    return 0;
  } catch (error) {
    return exitStatusOf(error, io);
  }
}
