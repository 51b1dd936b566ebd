import { list } from '../manifest/json';
import { podTemplateOf } from '../model/pods';
import { labelOf, Resource } from '../manifest/resource';
import { Connection, referencesTo } from './connection';
import { Deadline } from './deadline';
import { KubectlError } from './kubectl';
import { isTransient, messagesOf } from './messages';
import { formatDuration, indent, Progress } from './progress';

async function requestDeletion(connection: Connection, resources: readonly Resource[]): Promise<void> {
  // In the foreground, a workload stays until its pods are gone. Other kinds would only wait for the garbage collector.
  for (const cascade of ['background', 'foreground']) {
    const batch = resources.filter(({ body }) => (podTemplateOf(body) !== undefined) === (cascade === 'foreground'));
    const args = ['delete', '--ignore-not-found', '--wait=false', `--cascade=${cascade}`, '--filename=-'];
    if (batch.length > 0) await connection.kubectl.run(args, referencesTo(batch));
  }
}

/** Deletes the objects and waits until they are gone. Throws if the cluster refuses, or at the deadline. */
export async function remove(
  connection: Connection,
  resources: readonly Resource[],
  title: string,
  deadline: Deadline,
  progress: Progress,
): Promise<void> {
  let left = resources;
  let reasons: string[];
  let isRequested = false;
  const pause = deadline.backoff(1000);
  do {
    try {
      if (!isRequested) await requestDeletion(connection, left);
      isRequested = true;
      // An object that a controller has made again under the same name is not the one that we deleted.
      const remaining = [...(await connection.read(left))].filter(([, { metadata }]) => metadata.deletionTimestamp);
      left = remaining.map(([resource]) => resource);
      reasons = remaining.map(([resource, { metadata, spec }]) => {
        const finalizers = [...list(metadata.finalizers), ...list(spec?.finalizers)];
        return `${labelOf(resource)}: ${finalizers.length > 0 ? `held by finalizers: ${finalizers.join(', ')}` : 'is shutting down'}`;
      });
    } catch (error) {
      if (!(error instanceof KubectlError)) throw error;
      reasons = messagesOf(error.stderr).errors;
      if (!reasons.every((reason) => isTransient(reason)))
        throw new Error([`${title}: the cluster refused a deletion:`, ...indent(reasons)].join('\n'), { cause: error });
    }
    if (left.length === 0) return;
    progress.waiting(`${title}: deleting`, reasons);
  } while (await pause());
  throw new Error([`${title}: not deleted after ${formatDuration(deadline.limitMs)}:`, ...indent(reasons)].join('\n'));
}
