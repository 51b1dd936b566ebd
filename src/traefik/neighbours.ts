import { ApiObject, Chart } from 'cdk8s';
import { Construct } from 'constructs';
import { Problem } from '../chart/declarations';
import { validateLater } from '../chart/problems';
import { chartsAround, neighbours, register } from '../common/neighbours';
import { TRAEFIK_CONTROLLER } from '../model/ecosystems/traefik';
import { Settings } from './settings';

type Controller = Construct & Pick<Settings, 'className'>;

/** Reports what this Traefik would serve that was meant for another controller. */
export function checkNeighbours(scope: Construct, settings: Settings): void {
  register(scope, 'traefik');
  if (settings.classAliases.length > 0)
    validateLater(scope, () => [...otherTraefikProblems(scope), ...takenAliasProblems(Chart.of(scope), settings)]);
}

/** A Traefik with aliases would publish the routes of another, which may be meant for a private network. */
function otherTraefikProblems(scope: Construct): Problem[] {
  return neighbours<Controller>(scope, 'traefik')
    .filter((other) => other !== scope)
    .map(({ className, node }) => ({
      id: 'alias-serves-other-class',
      cause: `with classAliases it serves every Traefik class, also ${className} of ${node.path}`,
      fix:
        'remove classAliases; to answer to one other name, make that the className of a Traefik of its own; ' +
        'if the two are for different clusters, set cluster on their charts',
    }));
}

/** A class cannot change its controller. Within one chart, the two are reported as duplicates. */
function takenAliasProblems(home: Chart, { classAliases }: Settings): Problem[] {
  const isAlias = ({ kind, name }: ApiObject): boolean => kind === 'IngressClass' && classAliases.includes(name);
  const others = [...chartsAround(home)].flatMap((chart) => (chart && chart !== home ? chart : []));
  const classes = others.flatMap(({ node }) => node.findAll().filter(ApiObject.isApiObject) as ApiObject[]);
  return classes
    .filter((object) => isAlias(object) && object.chart !== home)
    .flatMap((object): Problem[] => {
      const controller = object.toJson().spec?.controller;
      if (controller === TRAEFIK_CONTROLLER) return [];
      const cause = `the alias ${object.name} is already the class of ${controller} (${object.node.path})`;
      return [{ id: 'class-taken', cause, fix: 'remove that controller and its class first, or remove the alias' }];
    });
}
