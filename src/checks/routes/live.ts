// What is wrong only between the routes of the files and those of the cluster.
import { errorAt, Finding } from '../../findings/finding';
import { someOf } from '../../findings/wording';
import { annotationOf, Document, labelOf } from '../../manifest/resource';
import { ObjectIndex } from '../../model/object-index';
import { NETWORKING } from '../../model/references/routes';
import { classOf } from '../../model/routes/ingress-controllers';
import { routesOf } from '../../model/routes/routes';
import { PRIORITY_FOR } from '../../model/routes/traefik-references';
import { takenRoutes } from './claimed';
import { ignoredGuardOf } from './ignored-access-control';
import { openNeighbours } from './open-neighbour';
import { outrankedRoutes } from './outranked';
import { findingOf, findingOfTaken, losesGuard, onePerObject } from './route-order';

/** The Ingresses that went with one of ours and no longer do, and that lack its guards. */
function openLeftovers(objects: ObjectIndex): Finding[] {
  const guardsOf = new Map(objects.view(routesOf).map(({ resource, guards }) => [resource, guards]));
  return objects.ofKind(NETWORKING, 'Ingress').flatMap((leftover) => {
    const name = leftover.name.replace(/(-http)?(-rank-\d+)?$/, '');
    const main = objects.find(NETWORKING, 'Ingress', leftover.namespace, name);
    if (!leftover.external || !main || main.external || guardsOf.get(leftover)?.length !== 0) return [];
    const [guard] = guardsOf.get(main) ?? [];
    // The deny route covers a plain-HTTP Ingress that has no priority.
    if (!guard || !annotationOf(leftover.body, PRIORITY_FOR)) return [];
    const cause = `${labelOf(leftover)} is left over, and serves routes of ${labelOf(main)} without its ${guard.name}`;
    return [errorAt(main, 'guard-outranked', cause, 'delete it, or apply with --prune')];
  });
}

/** Our guards on a class of the cluster's that ignores them, and the cluster's on a class that we bring. */
function ignoredGuards(objects: ObjectIndex, before: ObjectIndex): Finding[] {
  const ingresses = objects.ofKind(NETWORKING, 'Ingress');
  const ours = ingresses.filter((each) => !each.external && classOf(objects, each)?.external);
  const newClasses = objects
    .ofKind(NETWORKING, 'IngressClass')
    .filter(({ name }) => !before.find(NETWORKING, 'IngressClass', '', name));
  const opened = newClasses.flatMap((added) => {
    const theirs = ingresses.filter(
      (each) => each.external && classOf(objects, each) === added && ignoredGuardOf(objects, each),
    );
    if (theirs.length === 0) return [];
    const cause = `${labelOf(added)} would serve ${someOf(theirs.map(labelOf))} to everyone, since it ignores their guards`;
    return [errorAt(added, 'ignored-access-control', cause, "first write those guards in its controller's terms")];
  });
  return [...ours.flatMap((ingress) => ignoredGuardOf(objects, ingress) ?? []), ...opened];
}

/**
 * The guards that would be passed by once `ours` are applied, and the routes that a guard would take, because of what
 * only the cluster has.
 *
 * @param live the cluster's Ingresses, IngressClasses, IngressRoutes, HTTPRoutes and Middlewares
 */
export function outrankedGuards(ours: readonly Document[], live: readonly Document[]): Finding[] {
  const [objects, before] = [new ObjectIndex(ours, live), new ObjectIndex(live)];
  const across = outrankedRoutes(objects).filter(
    (each) => each.loser.resource.external !== each.winner.resource.external && losesGuard(each, true),
  );
  const taken = takenRoutes(objects)
    .filter(({ loser, claim }) => loser.resource.external !== claim.resource.external)
    .map((each) => {
      const { group, kind, namespace, name } = each.claim.resource;
      // A route that works today must not stop by this run.
      return findingOfTaken(objects, each, !before.find(group, kind, namespace, name));
    });
  const neighbours = openNeighbours(objects).filter(({ routes }) => routes.some(({ resource }) => resource.external));
  return onePerObject([
    ...ignoredGuards(objects, before),
    ...openLeftovers(objects),
    ...across.map((each) => findingOf(objects, each)),
    ...neighbours.map(({ finding }) => finding),
    ...taken,
  ]);
}
