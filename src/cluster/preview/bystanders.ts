// What a change may open although it is in none of the files: other installations' routes and pods.
import { groupBy, KubeObject, list, record } from '../../manifest/json';
import { isKind, isNamespace, labelsOf, Resource } from '../../manifest/resource';
import { podTemplateOf } from '../../model/pods';
import { NETWORKING } from '../../model/references/routes';
import { matchesSelector } from '../../model/selectors';
import { Connection, resourceOf } from '../client/connection';
import { listPods, listWorkloads } from '../prune/live-workloads';
import { withOwners } from '../prune/owners';
import { bearsOnRoutes, listRouting } from './preflight-routes';

export interface Touched {
  /** As the files have them, with what is in the cluster, if anything. */
  readonly sent: readonly { readonly resource: Resource; readonly live?: KubeObject }[];
  /** Each with its live body. */
  readonly deleted: readonly Resource[];
}

/** The pods that these policies of one namespace select, what makes such pods, and the policies beside them. */
async function underPolicies(connection: Connection, policies: readonly Resource[]): Promise<Resource[]> {
  const [{ namespace }] = policies;
  const [pods, workloads, others] = await Promise.all([
    listPods(connection, namespace),
    listWorkloads(connection, namespace),
    connection.kubectl.getAllowed([`NetworkPolicy.${NETWORKING}`, `--namespace=${namespace}`]),
  ]);
  // Who may not look cannot know that the namespace is empty.
  const unseen = resourceOf({ apiVersion: 'v1', kind: 'Pod', metadata: { name: '(any)', namespace }, spec: {} });
  const isSelected = ({ body }: Resource): boolean => {
    const template = podTemplateOf(body);
    return (
      !!template && policies.some((each) => matchesSelector(record(each.body.spec?.podSelector), labelsOf(template)))
    );
  };
  return [...[...(pods ?? [unseen]), ...workloads].filter(isSelected), ...others.items.map(resourceOf)];
}

/** Reads only what the change can bear on, and leaves out what goes or changes with an owner. */
export async function bystandersOf(connection: Connection, { sent, deleted }: Touched): Promise<Resource[]> {
  const existing = [...sent.flatMap(({ resource, live }) => (live ? { ...resource, body: live } : [])), ...deleted];
  const touched = [...sent.map(({ resource }) => resource), ...deleted];
  const policies = existing.filter((each) => isKind(each, NETWORKING, 'NetworkPolicy'));
  const lists = await Promise.all([
    listRouting(connection, touched.filter(bearsOnRoutes)),
    ...[...groupBy(policies, ({ namespace }) => namespace).values()].map((some) => underPolicies(connection, some)),
  ]);
  const emptied = new Set(deleted.filter(isNamespace).map(({ name }) => name));
  const found = lists
    .flat()
    .filter(({ namespace, body }) => !emptied.has(namespace) && !body.metadata.deletionTimestamp);
  // The routes of an owner that only changes may well stay as they are, while its pods are replaced.
  const [gone, replaced] = [deleted, existing].map((some) => new Set(some.map(({ body }) => body.metadata.uid)));
  const isPod = ({ body }: Resource): boolean => !!podTemplateOf(body);
  const mayFollow = (each: Resource): boolean =>
    list(each.body.metadata.ownerReferences).length > 0 && (isPod(each) || deleted.length > 0);
  const following = (await withOwners(connection, found.filter(mayFollow)))
    .filter(({ object, owners }) => owners.some(({ uid }) => (isPod(object) ? replaced : gone).has(uid)))
    .map(({ object }) => object);
  return found.filter((each) => !following.includes(each));
}
