import { Finding, warningAt } from '../../findings/finding';
import { Resource } from '../../manifest/resource';
import { awaitsApplications } from '../../model/application-health';
import { APPLICATION_HEALTH_KEY } from '../../model/ecosystems/argo-cd';
import { isResource, Vertex } from '../../plan/edge';
import { isInWaves } from '../deployer';
import { Timeline } from './timeline';

/** Stock Argo CD has no health check for an Application, so a later wave starts two seconds after it is created. */
export function childApplications(timeline: Timeline): Finding[] {
  const { objects, clusterEdges: edges } = timeline;
  const applications = objects
    .ofKind('argoproj.io', 'Application')
    .filter((each) => !each.external && timeline.has(each) && isInWaves(objects, each));
  if (applications.length === 0 || awaitsApplications(objects)) return [];
  const isApplication = new Set<Vertex>(applications);
  const needed = new Set<Vertex>();
  // An Application that is later only because it waits for its project says nothing about the others.
  const laterAnyway = new Set<Vertex>();
  for (const { before, after, strength } of edges) {
    if (isResource(after) && !timeline.has(after)) continue;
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

  const awaited = applications.filter(
    (application) => needed.has(application) || timeline.stepOf(application) < latest,
  );
  if (awaited.length === 0) return [];
  const first = timeline.firstOf(awaited);
  const counted = timeline.describe(first) + (awaited.length > 1 ? ` and ${awaited.length - 1} more` : '');
  const cause = `later waves count on ${counted}, but by default Argo CD does not wait for an Application`;
  const fix =
    `set ${APPLICATION_HEALTH_KEY} in argocd-cm, as the ArgoCd construct does, ` +
    'or waive this if the cluster has it';
  // One setting cures them all.
  return [{ ...warningAt(first, 'application-not-awaited', cause, fix), sameCause: APPLICATION_HEALTH_KEY }];
}
