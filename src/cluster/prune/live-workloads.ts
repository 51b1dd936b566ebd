import { list } from '../../manifest/json';
import { Resource } from '../../manifest/resource';
import { WORKLOAD_KINDS } from '../../model/pods';
import { Connection, resourceOf } from '../client/connection';
import { isForbidden } from '../client/messages';

/** A Deployment keeps its old ReplicaSets, and the pods of any other are listed as such. */
const MAKERS = WORKLOAD_KINDS.filter(([group, kind]) => group !== '' && kind !== 'ReplicaSet');

function hasEnded({ kind, body: { metadata, status } }: Resource): boolean {
  if (metadata.deletionTimestamp) return true;
  if (kind === 'Pod') return ['Succeeded', 'Failed'].includes(status?.phase);
  const isFinal = (type: string): boolean => type === 'Complete' || type === 'Failed';
  return kind === 'Job' && list(status?.conditions).some((each) => isFinal(each.type) && each.status === 'True');
}

/** What makes pods in a namespace, or will again, as far as the user may list it. */
export async function listWorkloads(connection: Connection, namespace: string): Promise<Resource[]> {
  const kinds = MAKERS.filter(([group, kind]) => connection.versionOf({ group, kind }));
  const names = kinds.map(([group, kind]) => `${kind}.${group}`).join(',');
  const { items } = await connection.kubectl.getAllowed([names, `--namespace=${namespace}`]);
  return items.map(resourceOf).filter((each) => !hasEnded(each));
}

/** Those that have not ended. Undefined if the user may not list them. */
export async function listPods({ kubectl }: Connection, namespace: string): Promise<Resource[] | undefined> {
  const pods = await kubectl.getUnless(['pods', `--namespace=${namespace}`], isForbidden);
  return pods?.map(resourceOf).filter((each) => !hasEnded(each));
}
