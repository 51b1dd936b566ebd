// Some hooks leave no trace in the cluster, so only the inventory can say whether a version's run came to its end.
import { fingerprint } from '../../change/meaning/differences';
import { contentOf } from '../../change/meaning/stored-form';
import { APPLY, runsOnce } from '../../deployers/apply';
import { isMadeAnew } from '../../deployers/tasks';
import { isKind, Resource } from '../../manifest/resource';
import { soleEventOf } from '../../model/helm-hooks';
import { digestOf, PlacedChart, Target } from '../target';

/** What `apply` deletes or sends only on some occasions, and a finished run, say something only while they are there. */
export function mayBeAbsent({ objects }: Target, resource: Resource): boolean {
  const { body } = resource;
  const expires = runsOnce(body) && body.spec?.ttlSecondsAfterFinished !== undefined;
  const isPassing = isMadeAnew(APPLY, body) || !!soleEventOf(objects, resource);
  return expires || isPassing || !body.metadata.name;
}

/** Undefined if the chart's objects tell all. It leaves out Secrets, whose values a digest would let others guess. */
export function versionToFinish(target: Target, { resources }: PlacedChart): string | undefined {
  if (!resources.some((resource) => mayBeAbsent(target, resource))) return undefined;
  const open = resources.filter((resource) => !isKind(resource, '', 'Secret'));
  return digestOf(open.map((resource) => fingerprint([resource.name, contentOf(resource)])));
}
