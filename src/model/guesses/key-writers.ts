// What may write more keys into a Secret or ConfigMap than its manifest or its maker shows.
import { list, record } from '../../manifest/json';
import { Resource } from '../../manifest/resource';
import { ObjectIndex } from '../object-index';
import { covers, whoCanAtAll } from '../rbac';
import { allReferences } from '../references';
import { Reference } from '../references/reference';
import { Mentioner, mentioners } from './unseen-makers';

/** Any other annotation may ask a generator, a replicator or an injector to fill the object. */
const ASKS_NOTHING = /^([\w.]*(argoproj\.io|helm\.sh|cdk8s-waves|kubernetes\.io|stakater\.com)\/|[^/]*$)/;
const ASKS_BY_LABEL = /inject|generat|replicat|managed$/;
/** Kubernetes fills these. */
const TOKEN = 'kubernetes.io/service-account-token';

function asksToBeFilled({ name, body: { type, metadata, data, stringData } }: Resource): boolean {
  return (
    type === TOKEN ||
    name === 'argocd-secret' ||
    'placeholder' in record(stringData ?? data) ||
    Object.keys(record(metadata?.annotations)).some((key) => !ASKS_NOTHING.test(key)) ||
    Object.keys(record(metadata?.labels)).some((key) => ASKS_BY_LABEL.test(key))
  );
}

function knownUses(objects: ObjectIndex): Set<string> {
  return new Set(allReferences(objects).map(({ from, name }) => `${from.position} ${name}`));
}

/** @param source the object itself, or what makes it */
export function mayGainKeys(objects: ObjectIndex, source: Resource, reference: Reference): boolean {
  const { kind, name } = reference;
  const { namespace } = source;
  const unit = objects.platform.unitOf(source);
  // People tell Argo CD to look away from what is filled in the cluster.
  const ignored = list(unit?.application?.document.body.spec?.ignoreDifferences).some((rule) => rule?.kind === kind);
  if (ignored || unit?.complete === false || asksToBeFilled(source)) return true;
  const mayMerge = (each: Mentioner): boolean =>
    each !== source &&
    each.group.includes('.') &&
    each.kind.includes('Secret') &&
    !objects.view(knownUses).has(`${each.position} ${name}`);
  const isNamesake = ([{ group, kind: other }]: readonly Resource[]): boolean => {
    const found = objects.at(group, other, namespace, name);
    return found !== undefined && mayMerge(found);
  };
  const isNeighbour = (each: Mentioner): boolean => each.namespace === namespace && mayMerge(each);
  if (objects.view(mentioners).get(name)?.some(isNeighbour) || objects.kinds.some(isNamesake)) return true;
  // Every cluster has operators that may write all Secrets. One beside it, or with a role there, has a reason to.
  return whoCanAtAll(objects, ['update', 'patch'], '', `${kind.toLowerCase()}s`).some(
    (right) =>
      covers(right, { namespace, name }) && (right.workload.resource.namespace === namespace || !right.reach.has('/')),
  );
}
