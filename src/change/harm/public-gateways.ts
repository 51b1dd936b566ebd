import { errorAt, Finding } from '../../findings/finding';
import { labelOf, Resource } from '../../manifest/resource';
import { reachOf } from '../../model/guesses/private-gateways';
import { allReferences } from '../../model/references';
import { gatewaysServing } from '../../model/routes/attachment';
import { ChangeSet, HarmRule, touches } from '../change';
import { counterpart } from '../sides';

/** What decides by which Gateways a route is served, besides the route. */
export const GATEWAY_KINDS = ['Gateway', 'GatewayClass', 'Namespace'];

const BY_PATH = ['HTTPRoute', 'GRPCRoute'];
const BY_PORT = ['TCPRoute', 'TLSRoute', 'UDPRoute'];

function ofRoute({ before, after }: ChangeSet, route: Resource): Finding[] {
  const old = counterpart(route, before);
  const earlier = old ? gatewaysServing(before, old) : [];
  const reaches = earlier.map(reachOf);
  const wasPrivate = reaches.every((reach) => reach === 'private');
  // The comparison by host and path knows the private network as a guard.
  if (earlier.length === 0 || reaches.includes('public') || (wasPrivate && BY_PATH.includes(route.kind))) return [];
  const known = new Set(earlier.map(({ parent }) => labelOf(parent)));
  const opening = gatewaysServing(after, route).find((each) =>
    wasPrivate ? reachOf(each) !== 'private' : reachOf(each) === 'public' && !known.has(labelOf(each.parent)),
  );
  if (!opening) return [];
  const seems = wasPrivate ? 'does not seem private' : 'seems public';
  const cause = `${labelOf(route)} is now served by ${labelOf(opening.parent)}, which ${seems} by its names and annotations`;
  return [errorAt(route, 'guard-removed', cause, 'keep it on its former Gateway, unless it is meant to be open')];
}

/** A route of any kind that comes to be served by a Gateway with a wider reach. */
export const publicGateways: HarmRule = (changes) => {
  if (!touches(changes, [...GATEWAY_KINDS, ...BY_PATH, ...BY_PORT])) return [];
  const routes = new Set(allReferences(changes.after, 'gateway').map(({ from }) => from));
  return [...routes].flatMap((route) => (route.external ? [] : ofRoute(changes, route)));
};
