import { Chart } from 'cdk8s';
import { ARGO_CD } from '../deployers/argo-cd';
import { Finding, isError } from '../findings/finding';
import { SecretMask } from '../findings/secret-mask';
import { documentsOf } from '../model/clusters';
import { chartOf, declaringIn } from './app-tree';
import { objectOf } from './collect';
import { ConstructFinding, errorsOf, findingOn, foreignErrorsOf, isIncomplete, waive, warningsOf } from './problems';
import { PlannedApp, Synthesis } from './synthesis';
import { lineOf } from './warn';
import { settingsOf } from './wave-settings';

/** The default of Argo CD's `reposerver.max.combined.directory.manifests.size`. */
const SOURCE_LIMIT = 10_000_000;
const NEAR_LIMIT = 0.8 * SOURCE_LIMIT;

function clashingNames(charts: readonly Chart[]): Finding[] {
  const first = new Map<string, Chart>();
  return charts.flatMap((chart) => {
    const name = settingsOf(chart)?.name;
    if (name === undefined) return [];
    if (!first.has(name)) first.set(name, chart);
    if (first.get(name) === chart) return [];
    const cause = `its bundles would be named ${name}, as are those of ${first.get(name)!.node.path}`;
    return [findingOn(chart, 'error', { id: 'duplicate-chart', cause, fix: 'set bundleName on one of them' })];
  });
}

function largeSource(app: PlannedApp, chart: Chart): Finding[] {
  if (app.unitOf(chart).deployer !== ARGO_CD) return [];
  const bytes = app.waveFilesOf(app.unitOf(chart)).reduce((sum, { content }) => sum + content.length, 0);
  if (bytes < NEAR_LIMIT) return [];
  const cause = `its bundles hold ${(bytes / 1e6).toFixed(1)} MB, and Argo CD refuses a source of more than 10 MB`;
  const fix =
    'move some objects to another chart, or raise reposerver.max.combined.directory.manifests.size in ' +
    'argocd-cmd-params-cm and waive this warning';
  return [findingOn(chart, 'warning', { id: 'large-source', cause, fix })];
}

/** Every error of a construct in the app, and all that is wrong with these charts. */
function checkApp(synthesis: Synthesis, charts: readonly Chart[]): ConstructFinding[] {
  const { tree, graph, handovers, app } = synthesis;
  const { plan } = app;
  const declaring = declaringIn({ ...tree, charts: plan.contents });
  const verdicts = handovers.map((handover) => ({ root: handover.root, ...handover.check(plan, plan.platform) }));
  const invalid = [
    ...declaring.flatMap((construct) => errorsOf(construct).map((problem) => findingOn(construct, 'error', problem))),
    ...verdicts.flatMap(({ root, errors }) => errors.map((problem) => findingOn(root, 'error', problem))),
  ];
  const asked = new Set<Chart | undefined>([undefined, ...charts]);
  const inCharts = [
    ...charts.flatMap((chart) => plan.contents.get(chart)!.declaring.flatMap(warningsOf)),
    ...verdicts
      .filter(({ root }) => asked.has(chartOf(root)))
      .flatMap(({ root, warnings }) => warnings.map((problem) => findingOn(root, 'warning', problem))),
    ...plan.findings.filter(({ resource }) => asked.has(resource && plan.platform.unitOf(resource)?.chart)),
  ];
  const inApp = [
    ...tree.outerDeclaring.flatMap(warningsOf),
    ...graph.findings,
    ...synthesis.findings,
    ...clashingNames(graph.charts),
  ];

  // A bad prop also makes a bad object, and the construct's own message names the prop.
  // A construct also applies some rules of the object checks itself, so that they hold in a plain chart too.
  const ofConstructs = [...invalid, ...inCharts.filter(({ resource }) => !resource)];
  const reported = new Set(ofConstructs.map(({ id, origin }) => `${id} ${origin.path}`));
  const merelyFollows = (finding: Finding): boolean => {
    const object = objectOf(finding);
    const outer = object?.node.scope?.node.scopes ?? [];
    return (
      (isError(finding) && isIncomplete(object)) || outer.some(({ node }) => reported.has(`${finding.id} ${node.path}`))
    );
  };
  const findings = [...invalid, ...[...inCharts, ...inApp].filter((finding) => !merelyFollows(finding))];
  return findings.some(isError) ? findings : findings.concat(charts.flatMap((chart) => largeSource(app, chart)));
}

/**
 * Plans and checks the charts. Throws with every error in them and in the app's constructs, or returns the warnings.
 */
export function verify(synthesis: Synthesis, charts: readonly Chart[]): Finding[] {
  const foreign: string[] = [];
  synthesis.tree.constructs.forEach((construct) => {
    const messages = foreignErrorsOf(construct);
    if (messages.length > 0) for (const message of messages) foreign.push(`[${construct.node.path}] ${message}`);
  });
  const found = checkApp(synthesis, charts);
  const secrets = new SecretMask(documentsOf(synthesis.app.plan.platform.units));
  const findings = waive(found, secrets);
  const errors = [...new Set([...foreign, ...findings.filter(isError).map(lineOf)])];
  if (errors.length > 0) throw new Error(`Validation failed with the following errors:\n  ${errors.join('\n  ')}`);
  return findings;
}
