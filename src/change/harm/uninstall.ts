import { isError } from '../../findings/finding';
import { isBuiltInGroup } from '../../manifest/kinds';
import { holdsData } from '../../model/data';
import { podTemplateOf } from '../../model/pods';
import { HarmRule } from '../change';
import { lostServers } from './foundations';
import { loosenedNetworkPolicies } from './network-policies';
import { mayGuard, weakenedPolicies } from './policies';
import { routes } from './routes';
import { stillUsed } from './still-used';

/** Who uninstalls means to stop what goes, but neither to break nor to open what stays. */
export const harmToWhatStays: HarmRule = (changes) => {
  const { after } = changes;
  // The pods of a database that is kept are in no manifest.
  const running = after.own.filter(
    (each) => podTemplateOf(each.body) || (!isBuiltInGroup(each.group) && holdsData(after, each) !== 'no'),
  );
  const namespaces = new Set(running.map(({ namespace }) => namespace));
  return [
    ...stillUsed(changes),
    ...lostServers(changes),
    ...weakenedPolicies(changes).filter(({ resource }) => running.some((each) => mayGuard(resource!, each))),
    ...routes(changes).filter(isError),
    ...loosenedNetworkPolicies(changes).filter(({ resource }) => namespaces.has(resource!.namespace)),
  ];
};
