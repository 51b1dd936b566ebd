import { App, Chart } from 'cdk8s';
import { IConstruct } from 'constructs';
import { Problem } from '../chart/declarations';
import { ChartUnit } from '../chart/handover';
import { rivalClaims } from '../checks/repository/shared-objects';
import { neighbours } from '../common/neighbours';
import { unmanageable } from '../common/roots';
import { isCompactCrd } from '../manifest/annotations';
import { groupBy } from '../manifest/json';
import { identityOf, labelOf, namespaceOrDefault } from '../manifest/resource';
import { APPLICATION_HEALTH_KEY } from '../model/ecosystems/argo-cd';
import { ApplicationHealth, Platform } from '../model/platform';
import { mustShareCluster, mayShareCluster, Unit } from '../model/unit';
import { PlatformPlan } from '../plan/platform-plan';
import { ArgoCdProjectOptions } from './app';
import { Child } from './children';
import { ArgoCdRepository } from './repository';
import { applicationHealth, isAwaitedUnder } from '../model/application-health';
import { clustersOf, indexOf } from '../model/clusters';
import { stallsOf } from '../plan/stalls';

export const UNORDERED_CHILDREN: Problem = {
  id: 'unordered-children',
  cause:
    'charts depend on each other, and Argo CD orders Applications only with a health check that this app does not ' +
    'install',
  fix: `put ArgoCd.APPLICATION_HEALTH_CHECK in argocd-cm as ${APPLICATION_HEALTH_KEY}, then waive this warning`,
};

/** The health check for Applications that the Argo CD in the cluster of this chart is given. */
export function healthCheckAt(platform: Platform<ChartUnit>, home: Chart): ApplicationHealth {
  const cluster = clustersOf(platform).find(({ units }) => units.some((unit) => (unit as ChartUnit).chart === home))!;
  return applicationHealth(indexOf(platform, cluster));
}

/** A child's Application cannot come before its project. */
export function projectProblems(options: ReadonlyMap<Chart, ArgoCdProjectOptions>): Problem[] {
  return [...options].flatMap(([chart, { project }]) => {
    if (project?.apiObject.chart !== chart) return [];
    const why = `holds ${project.name}, the project that its Application needs first`;
    return unmanageable(chart, why, 'move the project to another chart');
  });
}

export function extensionProblems({ outputFileExtension }: App): Problem[] {
  if (/^[-\w.]*\.ya?ml$/.test(outputFileExtension)) return [];
  const cause = `Argo CD does not read files that end in ${JSON.stringify(outputFileExtension)}`;
  return [{ id: 'unreadable-bundles', cause, fix: "end the app's outputFileExtension in .yaml" }];
}

/** Credentials that only the root could install would leave it unable to read Git. */
export function strandedCredentialProblems(
  root: IConstruct,
  repoUrl: string,
  platform: Platform<ChartUnit>,
): Problem[] {
  const handedOver = new Set(platform.units.flatMap(({ chart, sync }) => (sync ? chart : [])));
  const repositories = neighbours<ArgoCdRepository>(root, 'repository').filter((repository) =>
    repository._opens(repoUrl),
  );
  if (repositories.length === 0 || repositories.some((repository) => !handedOver.has(Chart.of(repository)))) return [];
  const cause =
    `the root needs ${repositories[0].node.path} to read Git, ` + 'and would itself have to install it from there';
  return [{ id: 'credentials-behind-root', cause, fix: `move it to chart ${Chart.of(root).node.path}` }];
}

/** An error here, where `check` warns: a repository may have lived with it for years, and an app can be mended. */
export function sharedObjectProblems(
  units: readonly ChartUnit[],
  plan: PlatformPlan,
  platform: Platform<ChartUnit>,
): Problem[] {
  const resources = units.flatMap((unit) => plan.units.get(unit)?.placed.map(({ resource }) => resource) ?? []);
  // The children leave a CRD that is there as it is, where theirs is a compact one.
  const applied = resources.filter(({ body }) => !isCompactCrd(body));
  const byIdentity = groupBy(applied, (resource) =>
    resource.clusterScoped
      ? resource.key
      : identityOf(resource.body, namespaceOrDefault(platform.unitOf(resource)!.sync?.namespace)),
  );
  // What starts the root is applied again at each upgrade, and would take the object back.
  const areRivals = (first: Unit, again: Unit): boolean =>
    first !== again && (first.sync ? mustShareCluster(first, again) : !!again.sync && mayShareCluster(first, again));
  const pathOf = (unit: Unit): string => (unit as ChartUnit).chart.node.path;
  return [...byIdentity.values()]
    .flatMap((copies) => (copies.length > 1 ? rivalClaims(platform, copies, areRivals) : []))
    .map(([first, { unit, resource }]) => ({
      id: 'shared-object',
      cause:
        `${labelOf(resource)} is in both ${pathOf(first.unit)} and ${pathOf(unit)}, ` +
        "which would keep overwriting each other's",
      fix: "keep it in one chart, or put each cluster's charts in a WaveEnvironment",
    }));
}

/** The root waits for such a child, and so never comes to the one that it needs. */
export function stalledChildProblems(
  { order }: PlatformPlan,
  children: ReadonlyMap<Unit, Child>,
  health: ApplicationHealth,
): Problem[] {
  const waveOf = (unit: Unit): number => children.get(unit)?.wave ?? -Infinity;
  const stalls = stallsOf(
    [...children.keys()].flatMap((unit) => [
      ...order.needsOf(unit),
      ...order.namespaceNeedsOf(unit).map((need) => ({ ...need, blocks: true })),
    ]),
    // Where the app sets no check, the user is told to give their Argo CD ours.
    (unit) => isAwaitedUnder(health === 'none' ? 'ours' : health, children.get(unit)!.awaited),
    (unit, { provider }) => waveOf(provider) > waveOf(unit),
  );
  return [...new Map(stalls.map(({ unit, need }) => [unit, need.provider]))].map(([unit, provider]) => ({
    id: 'needed-by-earlier-chart',
    about: (unit as ChartUnit).chart,
    cause:
      `the root waits for chart ${unit.name} in wave ${waveOf(unit)}, but that needs chart ${provider.name}, directly ` +
      `or through others, which comes in wave ${waveOf(provider)}`,
    fix: 'remove the dependency or the wave that you gave these charts, since their order is inferred',
  }));
}
