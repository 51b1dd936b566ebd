import { existsSync, mkdirSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Command } from 'commander';
import { Connection } from '../cluster/client/connection';
import type { KubectlOptions } from '../cluster/client/kubectl';
import { count } from '../findings/wording';
import { accessing } from '../input/files/bytes';
import { formatSavedCrds, holdsSavedCrds } from '../input/saved-crds';
import { Io } from './io';
import { addKubeconfigOptions } from './options';
import { printLine } from './terminal';

const EXAMPLES = `
Name the file under "crds" in .cdk8s-waves.yaml, with --crds, or as clusterCrds of a WaveChart.

Examples:
  cdk8s-waves crds cluster-crds.yaml --context production`;

async function save(io: Io, file: string, options: KubectlOptions, command: Command): Promise<void> {
  if (file === '' || file === '-') command.error('error: name a file to write');
  const isEmpty = (): boolean => statSync(file).isFile() && statSync(file).size === 0;
  if (existsSync(file) && !isEmpty() && !holdsSavedCrds(file))
    command.error(`error: ${file} exists, and this command did not write it. Name another file`);
  const { kubectl, name } = await Connection.open(io, options);
  printLine(io.stdout, `Cluster: ${name}`);
  const crds = await kubectl.get(['customresourcedefinitions.apiextensions.k8s.io']);
  if (crds.length === 0) throw new Error('the cluster has no CRDs, so nothing was written');
  accessing(file, () => {
    const unfinished = `${file}.${process.pid}.tmp`;
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(unfinished, formatSavedCrds(crds));
    renameSync(unfinished, file);
  });
  printLine(io.stdout, `Saved ${count(crds.length, 'CRD')} in ${file}`);
}

export function addCrdsCommand(program: Command, io: Io): void {
  addKubeconfigOptions(program.command('crds').argument('<file>', 'the file to write, or to bring up to date'))
    .description("Save the schemas of a cluster's CRDs, so that its custom resources can be checked offline.")
    .addHelpText('after', EXAMPLES)
    .action((file: string, options: KubectlOptions, command: Command) => save(io, file, options, command));
}
