import { App, Chart, YamlOutputType } from 'cdk8s';
import { IConstruct } from 'constructs';
import { Problem } from '../chart/declarations';
import { planOf, settingsOf } from '../chart/synthesis';
import { KubeObject, list } from '../manifest/json';
import { keyOf, labelOf } from '../manifest/resource';
import type { ArgoCdProjectOptions } from './app';
import { isWaveChart } from './children';
import { everyRegistered } from './neighbours';
import type { ArgoCdRepository } from './repository';

export function layoutProblems({ yamlOutputType, outputFileExtension }: App): Problem[] {
  const problems: Problem[] = [];
  if (yamlOutputType !== YamlOutputType.FILE_PER_CHART) {
    const cause = `Applications select their bundles by file name, and the app writes ${YamlOutputType[yamlOutputType]}`;
    problems.push({ id: 'unreadable-bundles', cause, fix: "leave the app's yamlOutputType unset" });
  }
  if (!/^[-\w.]*\.ya?ml$/.test(outputFileExtension)) {
    const cause = `Argo CD does not read files that end in ${JSON.stringify(outputFileExtension)}`;
    problems.push({ id: 'unreadable-bundles', cause, fix: "end the app's outputFileExtension in .yaml" });
  }
  return problems;
}

/**
 * @param reserved the charts that must be installed before any root can start, and the roots' own
 * @param rivals the charts of each other root
 */
export function ownershipProblems(
  claimed: readonly Chart[],
  reserved: ReadonlySet<Chart>,
  rivals: ReadonlyMap<IConstruct, readonly Chart[]>,
  options: ReadonlyMap<Chart, ArgoCdProjectOptions>,
): Problem[] {
  const problems: Problem[] = [];
  const refuse = (chart: Chart, why: string, fix: string): void => {
    problems.push({ id: 'unmanageable-chart', cause: `chart ${chart?.node?.path} ${why}`, fix });
  };
  for (const chart of claimed) {
    const project = options.get(chart)?.project;
    const rival = [...rivals].find(([, charts]) => charts.includes(chart))?.[0];
    if (!chart || !isWaveChart(chart)) refuse(chart, 'is no WaveChart', 'make it one, or take it out of charts');
    else if (reserved.has(chart))
      refuse(
        chart,
        'must be installed before the root can start',
        "take it out of charts, or remove what makes the root's chart depend on it",
      );
    else if (rival) refuse(chart, `also belongs to ${rival.node.path}`, 'give each app of apps its own charts');
    else if (project?.apiObject?.chart === chart)
      refuse(
        chart,
        `holds ${project.name}, the project that its Application needs first`,
        'move the project to another chart',
      );
  }
  for (const chart of options.keys()) {
    if (!claimed.includes(chart))
      refuse(
        chart,
        'is configured, but is no child of this root',
        "add it to charts, or remove what makes the root's chart depend on it",
      );
  }
  return problems;
}

/** Credentials that only the root could install would leave it unable to read Git. */
export function strandedCredentialProblems(root: IConstruct, repoUrl: string): Problem[] {
  const repositories = everyRegistered<ArgoCdRepository>(root, 'repository').filter((repository) =>
    repository._opens(repoUrl),
  );
  if (repositories.length === 0 || repositories.some((repository) => !settingsOf(Chart.of(repository))?.handedToArgoCd))
    return [];
  const cause = `the root needs ${repositories[0].node.path} to read Git, and would itself have to install it from there`;
  return [{ id: 'credentials-behind-root', cause, fix: `move it to chart ${Chart.of(root).node.path}` }];
}

/** For an Application whose chart has an ArgoCdRepository. The Secret's own sync options cannot overrule these. */
export function lostCredentialProblems({ spec }: KubeObject): Problem[] {
  const options = list(spec.syncPolicy?.syncOptions);
  if (options.includes('ClientSideApplyMigration=false') && !options.includes('Replace=true')) return [];
  const cause =
    'with replace or clientSideApplyMigration, a sync could delete the credentials from the Secret of an ArgoCdRepository in this chart';
  return [
    { id: 'conflicting-props', cause, fix: "remove that sync option, or move the repository to the root's chart" },
  ];
}

/** Argo CD marks each object but a CRD with its Application, so one that two apply keeps both out of sync in turn. */
export function sharedObjectProblems(charts: readonly Chart[]): Problem[] {
  const owners = new Map<string, Chart>();
  const problems: Problem[] = [];
  for (const chart of charts.filter(isWaveChart)) {
    for (const { resource } of planOf(chart).placed) {
      if (resource.kind === 'CustomResourceDefinition' || !resource.body.metadata?.name) continue;
      const key = keyOf(
        resource.group,
        resource.kind,
        resource.clusterScoped ? '' : resource.namespace || 'default',
        resource.name,
      );
      const owner = owners.get(key) ?? chart;
      owners.set(key, owner);
      if (owner === chart || !settingsOf(chart)!.handedToArgoCd) continue;
      const cause = `${labelOf(resource)} is in both ${owner.node.path} and ${chart.node.path}, which would keep overwriting each other's`;
      problems.push({
        id: 'shared-object',
        cause,
        fix: 'keep it in one chart and let the other depend on that, or give each environment an app of apps with its own charts',
      });
    }
  }
  return problems;
}
