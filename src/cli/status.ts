import type { Command } from 'commander';
import { describeStall } from '../cluster/apply/diagnose';
import { indent } from '../cluster/progress';
import { ObjectStatus, Status, statusOf } from '../cluster/status';
import { findingAsJson, identityAsJson } from '../findings/print';
import { count } from '../findings/wording';
import { labelOf } from '../manifest/resource';
import { addClusterCommand, addFindingOptions, ClusterOptions, onCluster, secretsOf } from './cluster-command';
import { leftoverJson, leftoverSections, printJson } from './cluster-report';
import { Io, ReportedFailure } from './io';
import { formatOption } from './options';
import { waiveFindings } from './waive';

const EXAMPLES = `
Exit status is 1 if an object is missing or not healthy.

Examples:
  cdk8s-waves status dist --context staging
  cdk8s-waves status dist --chart shop --format json`;

function describe({ resource, health, message, causes }: ObjectStatus): string {
  if (health === 'Missing') return `${labelOf(resource)}: is not in the cluster`;
  return describeStall({ resource, health: { status: health, message }, causes });
}

function asText({ healthy, charts, leftovers }: Status): string[] {
  const waves = charts.flatMap((chart) => chart.waves);
  const isUnwell = ({ health }: ObjectStatus): boolean => health !== 'Healthy';
  const lines = waves.flatMap(({ step, objects }) => {
    const unwell = objects.filter(isUnwell);
    const share = unwell.length > 0 ? `${objects.length - unwell.length} of ` : '';
    return [`${step.title}: ${share}${count(objects.length, 'object')} healthy`, ...indent(unwell.map(describe))];
  });
  const unwell = count(waves.flatMap(({ objects }) => objects.filter(isUnwell)).length, 'object');
  return [
    ...lines,
    ...leftoverSections(leftovers),
    healthy ? 'Everything is healthy.' : `Missing or not healthy: ${unwell}.`,
  ];
}

function asJson({ healthy, charts, leftovers, findings }: Status, cluster: string): object {
  const objectJson = ({ resource, health, message, causes }: ObjectStatus): object => ({
    ...identityAsJson(resource),
    health,
    message: message || undefined,
    causes: causes.length > 0 ? causes : undefined,
  });
  const entries = charts.map(({ chart, waves }) => ({
    name: chart.name,
    healthy: waves.every(({ objects }) => objects.every(({ health }) => health === 'Healthy')),
    waves: waves.map(({ step: { phase, wave }, objects }) => ({ phase, wave, objects: objects.map(objectJson) })),
  }));
  return {
    healthy,
    cluster,
    findings: findings.map(findingAsJson),
    charts: entries,
    leftovers: leftovers.map(leftoverJson),
  };
}

export function addStatusCommand(program: Command, io: Io): void {
  addFindingOptions(addClusterCommand(program, 'status'))
    .description('Show the health of each chart and wave, why anything stalls, and what is left over.')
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
        if (!status.healthy) throw new ReportedFailure();
      }),
    );
}
