import { Finding, warningAt } from '../../manifest/finding';
import { record } from '../../manifest/json';
import { ObjectIndex } from '../../manifest/object-index';
import { Resource } from '../../manifest/resource';
import { isResource, Vertex } from '../../plan/edge';
import { Install } from '../check';
import { Timeline } from './timeline';

const HEALTH_KEY = 'resource.customizations.health.argoproj.io_Application';

function hasApplicationHealthCheck(objects: ObjectIndex): boolean {
  return objects
    .ofKind('', 'ConfigMap')
    .some(
      ({ name, body }) =>
        name === 'argocd-cm' &&
        (HEALTH_KEY in record(body.data) ||
          /argoproj\.io\/Application:/.test(String(body.data?.['resource.customizations']))),
    );
}

/** Stock Argo CD has no health check for an Application, so a later wave starts two seconds after it is created. */
export function childApplications({ objects, edges }: Install, timeline: Timeline): Finding[] {
  const applications = objects.ofKind('argoproj.io', 'Application').filter(({ external }) => !external);
  if (applications.length === 0 || hasApplicationHealthCheck(objects)) return [];
  const isApplication = new Set<Vertex>(applications);
  const needed = new Set<Vertex>();
  // An Application that is later only because it waits for its project says nothing about the others.
  const laterAnyway = new Set<Vertex>();
  for (const { before, after, strength } of edges) {
    if (isApplication.has(before) && (strength === 'ready' || !isResource(after))) needed.add(before);
    else if (
      isApplication.has(after) &&
      strength === 'ready' &&
      (!isResource(before) || timeline.stepOf(before) + 1 === timeline.stepOf(after as Resource))
    ) {
      laterAnyway.add(after);
    }
  }
  const latest = applications.reduce(
    (step, application) => (laterAnyway.has(application) ? step : Math.max(step, timeline.stepOf(application))),
    -Infinity,
  );

  return applications
    .filter((application) => needed.has(application) || timeline.stepOf(application) < latest)
    .map((application) =>
      warningAt(
        application,
        'application-not-awaited',
        `later waves count on ${timeline.describe(application)}, but by default Argo CD does not wait for an Application`,
        `set ${HEALTH_KEY} in argocd-cm, as the ArgoCd construct does, or waive this if the cluster has it`,
      ),
    );
}
