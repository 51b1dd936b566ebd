import { compareText, KubeObject, text } from '../../manifest/json';
import { Resource } from '../../manifest/resource';
import { Kubectl } from './kubectl';

function timeOf(event: KubeObject): string {
  return text(event.series?.lastObservedTime ?? event.lastTimestamp ?? event.eventTime).slice(0, 19);
}

/**
 * An object's events, newest first. Those of an earlier object of the same name are left out.
 * @param mayMiss the failures after which there count as none. Any other is thrown
 */
export async function eventsOf(
  kubectl: Kubectl,
  { kind, namespace, name }: Pick<Resource, 'kind' | 'namespace' | 'name'>,
  { uid, mayMiss }: { uid?: string; mayMiss: (message: string) => boolean },
): Promise<KubeObject[]> {
  const selector = `--field-selector=involvedObject.kind=${kind},involvedObject.name=${name}`;
  const events = (
    (await kubectl.getUnless(['events', `--namespace=${namespace || 'default'}`, selector], mayMiss)) ?? []
  )
    // Times are whole seconds. An event's name ends in the nanosecond at which it first happened.
    .sort((a, b) => compareText(timeOf(b), timeOf(a)) || compareText(b.metadata.name, a.metadata.name));
  return events.filter(({ involvedObject }) => involvedObject?.uid === (uid ?? events[0].involvedObject?.uid));
}
