#!/usr/bin/env node
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Command, CommanderError } from 'commander';
import { formatFinding, InputError } from '../manifest/finding';
import { addAcmeCommand } from './acme';
import { addApplyCommand } from './apply';
import { addCheckCommand } from './check';
import { addDeleteCommand } from './delete';
import { addExplainCommand } from './explain';
import { addGraphCommand } from './graph';
import { addSplitCommand } from './split';
import { paint } from './terminal';

const FAILED = 1;
const WRONG_USAGE = 2;

const EXAMPLES = `
Examples:
  cdk8s-waves split cert-manager.yaml issuers.yaml --out dist
  cdk8s-waves check dist --strict
  cdk8s-waves explain dist ClusterIssuer/letsencrypt
  cdk8s-waves apply dist --context staging

Exit status: 0 success, 1 a finding or a failed operation, 2 wrong usage.`;

function packageVersion(folder = __dirname): string {
  const file = join(folder, 'package.json');
  if (existsSync(file)) return JSON.parse(readFileSync(file, 'utf8')).version;
  return folder === dirname(folder) ? 'unknown' : packageVersion(dirname(folder));
}

function exitStatusOf(error: unknown): number {
  // Commander has printed its own message.
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : WRONG_USAGE;
  const label = paint(process.stderr).red('error');
  if (error instanceof InputError)
    error.findings.forEach((finding) => console.error(`${label} ${formatFinding(finding)}`));
  else if (error instanceof Error && error.constructor !== TypeError && error.constructor !== RangeError)
    console.error(`${label} ${error.message}`);
  else console.error(error); // Our own bug, so the stack is worth having.
  return FAILED;
}

const program = new Command('cdk8s-waves')
  .description('Work out, check and follow the install order of Kubernetes manifests.')
  .version(packageVersion())
  .addHelpText('after', EXAMPLES)
  .showHelpAfterError('(add --help for usage)')
  .exitOverride();

for (const addCommand of [
  addSplitCommand,
  addCheckCommand,
  addExplainCommand,
  addGraphCommand,
  addApplyCommand,
  addDeleteCommand,
  addAcmeCommand,
]) {
  addCommand(program);
}

// A reader that stops early, such as `head`, is no failure, and must not cut an install short.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

program.parseAsync().catch((error: unknown) => {
  process.exitCode = exitStatusOf(error);
});
