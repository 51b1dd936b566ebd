import { ApiObject, Chart } from 'cdk8s';
import { Construct } from 'constructs';
import { chartGraph } from '../chart/chart-graph';
import { objectOf } from '../chart/collect';
import { declareOn, Problem, validateLater } from '../chart/declarations';
import { waiverOver } from '../chart/declared-order';
import { planOf, settingsOf, Synthesis } from '../chart/synthesis';
import { IGNORED_ACCESS_CONTROL, openRoutes, traefikClasses } from '../checks/routes/ignored-access-control';
import { defaultClasses, NETWORKING } from '../model/ingress-controllers';
import { applyWaivers } from '../checks/waivers';
import { Finding, formatOrigin } from '../manifest/finding';
import { Settings, STOCK_CLASS } from './settings';

const INSTALLS = new WeakMap<Chart, Map<Construct, Settings>>();

/** Reports what this Traefik would serve that was meant for another controller. */
export function checkNeighbours(scope: Construct, settings: Settings): void {
  const chart = Chart.of(scope);
  INSTALLS.set(chart, (INSTALLS.get(chart) ?? new Map()).set(scope, settings));
  if (settings.classAliases.length > 0) validateLater(scope, () => otherTraefikProblems(scope));
  const { warnings } = declareOn(scope);
  validateLater(scope, () => {
    const open = openRoutesElsewhere(chart, settings);
    const tied = open.length > 0 ? chartsInCluster(chart) : [];
    const problems = (areTied: boolean): Problem[] =>
      open
        .filter(([other]) => tied.includes(other) === areTied)
        .map(([, { id, origin, cause, fix }]) => ({
          id,
          cause: `${areTied ? '' : 'if both charts go to one cluster, '}${cause} (${formatOrigin(origin)})`,
          fix,
        }));
    // Warnings are read after validation, which may run many times.
    warnings.splice(
      0,
      warnings.length,
      ...warnings.filter(({ id }) => id !== IGNORED_ACCESS_CONTROL),
      ...problems(false),
    );
    return problems(true);
  });
}

/** A Traefik with aliases would publish the routes of another, which may be meant for a private network. */
function otherTraefikProblems(scope: Construct): Problem[] {
  return chartsInCluster(Chart.of(scope))
    .flatMap((other) => [...(INSTALLS.get(other) ?? [])])
    .filter(([other]) => other !== scope)
    .map(([other, { className }]) => ({
      id: 'alias-serves-other-class',
      cause: `with classAliases it serves every Traefik class, also ${className} of ${other.node.path}`,
      fix: 'remove classAliases; to answer to one other name, make that the className of a Traefik of its own',
    }));
}

/** A chart's own checks see only the charts that it comes after, and so may not know of this Traefik. */
function openRoutesElsewhere(home: Chart, { className, classAliases, defaultClass }: Settings): [Chart, Finding][] {
  const servesClassless = classAliases.length > 0 || (defaultClass ?? className === STOCK_CLASS);
  const isIngress = ({ kind }: ApiObject): boolean => kind === 'Ingress';
  if (!settingsOf(home) && !home.node.root.node.findAll().some(settingsOf)) return [];
  return Synthesis.of(home, ({ tree }) =>
    [...tree.charts.values()].flatMap(({ chart, objects: apiObjects }) => {
      if (chart === home || !settingsOf(chart) || !apiObjects.some(isIngress)) return [];
      const { objects } = planOf(chart);
      const reported = objects.view(traefikClasses);
      const classes = [className, ...classAliases].filter(
        (name) => !objects.find(NETWORKING, 'IngressClass', '', name),
      );
      if (servesClassless && defaultClasses(objects).length === 0) classes.push('');
      return applyWaivers(openRoutes(objects, new Set(classes.filter((name) => !reported.has(name)))))
        .filter(({ id, resource }) => !waiverOver(objectOf(resource!), id))
        .map((finding): [Chart, Finding] => [chart, finding]);
    }),
  );
}

/** The chart, and those tied to it by dependencies in either direction. Unrelated charts may be for other clusters. */
function chartsInCluster(chart: Chart): Chart[] {
  const nodes = chartGraph(chart);
  const found = new Set([chart]);
  for (const known of found) {
    for (const { chart: other, dependencies } of nodes) {
      if (other === known) dependencies.forEach((earlier) => found.add(earlier));
      else if (dependencies.includes(known)) found.add(other);
    }
  }
  return [...found];
}
