import type { Command } from 'commander';
import { AcmePod, PodChoice } from '../cluster/acme/pod';
import { prune, readStore } from '../cluster/acme/prune';
import type { StoredCertificate } from '../cluster/acme/store';
import { findUsage } from '../cluster/acme/usage';
import { Connection } from '../cluster/client/connection';
import type { KubectlOptions } from '../cluster/client/kubectl';
import { count, someOf } from '../findings/wording';
import { compareText } from '../manifest/json';
import { printJson } from './cluster-report';
import { Io } from './io';
import { addKubeconfigOptions, notEmpty } from './options';
import { printLine, printMessage } from './terminal';

type Target = KubectlOptions & PodChoice;

const DAY = 86_400_000;
const USERS_SHOWN = 2;

const LIST_EXAMPLES = `
Examples:
  cdk8s-waves acme list
  cdk8s-waves acme list --context production --namespace edge --json`;

const PRUNE_EXAMPLES = `
Traefik restarts inside its pod, which interrupts traffic for a few seconds.

Examples:
  cdk8s-waves acme prune --dry-run
  cdk8s-waves acme prune old.example.com`;

export function addAcmeCommand(program: Command, io: Io): void {
  const acme = program
    .command('acme')
    .description('list or prune the certificates that a TraefikWithPersistentAcme has stored');

  withTarget(acme.command('list'))
    .description('show each stored certificate, when it expires and which routes use it')
    .option('--json', 'print JSON')
    .addHelpText('after', LIST_EXAMPLES)
    .action((options) => listCertificates(io, options));

  withTarget(acme.command('prune'))
    .description('remove certificates from the store, and leave a backup on the volume')
    .argument('[hosts...]', 'names whose certificates go (default: every certificate that no route uses)')
    .option('--dry-run', 'show what would go, and change nothing')
    .option('--delete-used', 'remove the named certificates even if a route uses them')
    .addHelpText('after', PRUNE_EXAMPLES)
    .action((hosts, options, command) => pruneCertificates(io, hosts, options, command));
}

function withTarget(command: Command): Command {
  return addKubeconfigOptions(command)
    .option('-n, --namespace <name>', "Traefik's namespace (default: search all)", notEmpty)
    .option('--name <name>', "Traefik's name, if the namespace has several", notEmpty);
}

async function listCertificates(io: Io, options: Target & { json?: boolean }): Promise<void> {
  const { kubectl, name: cluster } = await Connection.open(io, options);
  const pod = await AcmePod.find(kubectl, options);
  const { certificates } = await readStore(pod);
  const usage = await findUsage(pod);
  const entries = [...certificates]
    .sort((a, b) => compareText(a.names.join(), b.names.join()))
    .map((certificate) => {
      const { names, resolver, expires } = certificate;
      const usedBy = usage.usersOf(certificate);
      const status = usedBy.length > 0 ? 'used' : usage.blindSpots.length > 0 ? 'unknown' : 'unused';
      return { names, resolver, expires, status, usedBy };
    });

  for (const reason of usage.blindSpots) printMessage(io, 'warning', reason);
  if (options.json) return printJson(io, { cluster, traefik: pod.owner, store: pod.storePath, certificates: entries });
  printLine(io.stdout, `Cluster: ${cluster}`);
  printLine(io.stdout, `Traefik ${pod.owner} has ${count(entries.length, 'certificate')} in ${pod.storePath}`);
  if (entries.length === 0) return;
  printTable(io, [
    ['NAMES', 'EXPIRES', 'STATUS', 'USED BY'],
    ...entries.map(({ names, expires, status, usedBy }) => [
      names.join(','),
      formatExpiry(expires, io.clock.now()),
      status,
      someOf(usedBy, USERS_SHOWN),
    ]),
  ]);
}

async function pruneCertificates(
  io: Io,
  hosts: string[],
  options: Target & { dryRun?: boolean; deleteUsed?: boolean },
  command: Command,
): Promise<void> {
  if (options.deleteUsed && hosts.length === 0) command.error('error: --delete-used needs the hosts to remove');
  const { kubectl, name: cluster } = await Connection.open(io, options);
  const pod = await AcmePod.find(kubectl, options);
  printLine(io.stdout, `Cluster: ${cluster}`);
  const { removed, keptCount, backupPath } = await prune(pod, { ...options, hosts });

  const describe = ({ names, expires }: StoredCertificate): string =>
    `${names.join(',')} (expiry ${formatExpiry(expires, io.clock.now())})`;
  for (const certificate of removed)
    printLine(io.stdout, `${options.dryRun ? 'Would remove' : 'Removed'} ${describe(certificate)}`);
  if (removed.length === 0) printLine(io.stdout, 'Nothing to remove.');
  printLine(io.stdout, `Traefik ${pod.owner} keeps its account and ${count(keptCount, 'certificate')}.`);
  if (backupPath) printLine(io.stdout, `The store as it was is ${backupPath}`);
}

function formatExpiry(expires: Date | undefined, now: number): string {
  if (!expires) return 'unreadable';
  const days = Math.floor((expires.getTime() - now) / DAY);
  return `${expires.toISOString().slice(0, 10)}, ${days < 0 ? 'expired' : `${days} d left`}`;
}

function printTable(io: Io, rows: readonly string[][]): void {
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  const padded = (cell: string, column: number): string => cell.padEnd(widths[column]);
  for (const row of rows) printLine(io.stdout, row.map(padded).join('  ').trimEnd());
}
