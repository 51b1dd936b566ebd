import type { Command } from 'commander';
import { describeStall } from '../cluster/apply/diagnose';
import { indent } from '../cluster/progress';
import { isInOrder, ObjectStatus, Status, statusOf } from '../cluster/status';
import { isError } from '../findings/finding';
import { findingAsJson, identityAsJson } from '../findings/print';
import { count, someOf } from '../findings/wording';
import { labelOf } from '../manifest/resource';
import {
  addClusterCommand,
  addFindingOptions,
  ClusterOptions,
  onCluster,
  renamedFromOption,
  secretsOf,
} from './cluster-command';
import { leftoverJson, leftoverSections, printJson } from './cluster-report';
import { Io, ReportedFailure } from './io';
import { formatOption } from './options';
import { waiveFindings } from './waive';

const EXAMPLES = `
Exit status is 1 if an object is missing, differs from the files, is not healthy or is left over.

Examples:
  cdk8s-waves status dist --context staging
  cdk8s-waves status dist --chart shop --format json`;

function describe({ resource, health, message, causes, differences }: ObjectStatus): string[] {
  if (health === 'Missing') return [`${labelOf(resource)}: is not in the cluster`];
  return [
    ...(differences.length > 0 ? [`${labelOf(resource)}: differs from the files in ${someOf(differences)}`] : []),
    ...(health === 'Healthy' ? [] : [describeStall({ resource, health: { status: health, message }, causes })]),
  ];
}

function faultsIn({ charts }: Status): ObjectStatus[] {
  return charts.flatMap(({ waves }) => waves.flatMap(({ objects }) => objects.filter((each) => !isInOrder(each))));
}

function hasPassed(status: Status): boolean {
  return faultsIn(status).length === 0 && !status.findings.some(isError);
}

function verdictOn(status: Status): string {
  const [faults, errors] = [faultsIn(status).length, status.findings.filter(isError).length];
  if (faults > 0) return `Missing, different or not healthy: ${count(faults, 'object')}.`;
  return errors > 0 ? `The cluster is not as the files have it: ${count(errors, 'error')}.` : 'Everything is healthy.';
}

function asText(status: Status): string[] {
  const lines = status.charts
    .flatMap((chart) => chart.waves)
    .flatMap(({ step, objects }) => {
      const faults = objects.filter((each) => !isInOrder(each));
      const share = faults.length > 0 ? `${objects.length - faults.length} of ` : '';
      return [`${step.title}: ${share}${count(objects.length, 'object')} healthy`, ...indent(faults.flatMap(describe))];
    });
  return [...lines, ...leftoverSections(status.leftovers), verdictOn(status)];
}

function asJson(status: Status, cluster: string): object {
  const { charts, leftovers, findings } = status;
  const objectJson = ({ resource, health, message, causes, differences }: ObjectStatus): object => ({
    ...identityAsJson(resource),
    health,
    message: message || undefined,
    causes: causes.length > 0 ? causes : undefined,
    differences: differences.length > 0 ? differences : undefined,
  });
  const entries = charts.map(({ chart, waves }) => ({
    name: chart.name,
    healthy: waves.every(({ objects }) => objects.every(isInOrder)),
    waves: waves.map(({ step: { phase, wave }, objects }) => ({ phase, wave, objects: objects.map(objectJson) })),
  }));
  return {
    healthy: hasPassed(status),
    cluster,
    findings: findings.map(findingAsJson),
    charts: entries,
    leftovers: leftovers.map(leftoverJson),
  };
}

export function addStatusCommand(program: Command, io: Io): void {
  addFindingOptions(addClusterCommand(program, 'status'))
    .description('Say whether the cluster is as the files have it and healthy, and why anything stalls.')
    .addOption(renamedFromOption())
    .addOption(formatOption())
    .addHelpText('after', EXAMPLES)
    .action((paths: string[], options: ClusterOptions, command: Command) =>
      onCluster(io, paths, command, async (target) => {
        const waiving = { waivers: target.waivers, secrets: secretsOf(target) };
        const found = await statusOf(target);
        const status = { ...found, findings: waiveFindings(found.findings, waiving, io).reported };
        target.progress.findings(status.findings);
        if (options.format === 'json') printJson(io, asJson(status, target.connection.name));
        else asText(status).forEach((line) => target.progress.line(line));
        if (!hasPassed(status)) throw new ReportedFailure();
      }),
    );
}
