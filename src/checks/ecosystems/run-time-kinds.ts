import { addSyncOptionFix, SKIP_DRY_RUN } from '../../deployers/argo-cd/sync-options';
import { Finding, warningAt } from '../../findings/finding';
import { compareText } from '../../manifest/json';
import { labelOf, Resource } from '../../manifest/resource';
import { ObjectIndex } from '../../model/object-index';
import { resolveKind } from '../../model/resolve-kind';
import { RunTimeKind, runTimeKinds } from '../../model/run-time-kinds';
import { Check } from '../check';
import { needsKindAtStart } from '../deployer';
import { mayLoseRace, repositoryUnitOf } from '../order/races';
import { Timeline } from '../order/timeline';

/** What another sync brings is taken to be there. */
function broughtBySync(timeline: Timeline): RunTimeKind[] {
  return timeline.objects
    .view(runTimeKinds)
    .filter(({ group, kind }) => !resolveKind(timeline.objects, group, kind).mayBeThere)
    .filter(({ providers }) => providers.length > 0 && providers.every((provider) => timeline.has(provider)))
    .map((each) => ({ ...each, resources: each.resources.filter((resource) => timeline.has(resource)) }));
}

function origin({ kind, evidence, providers }: RunTimeKind, provider: string): string {
  const others = providers.length > 1 ? ' or one like it' : '';
  return `the CRD of ${kind} ${evidence === 'guessed' ? 'probably comes' : 'comes'} from ${provider}${others}`;
}

/** Of a repository's folder that no Application syncs, we know neither the deployer nor its options. */
function failsDryRun(objects: ObjectIndex, resource: Resource): boolean {
  const unit = repositoryUnitOf(objects, resource);
  return (!unit || !!unit.application) && needsKindAtStart(objects, resource);
}

/**
 * Argo CD looks up every kind before the first wave, so no wave helps. The cluster may have the CRD, so this only
 * warns.
 */
export const missingSkipDryRun: Check = ({ objects, timelines }) =>
  timelines.flatMap(broughtBySync).flatMap((runTimeKind) => {
    const [provider] = runTimeKind.providers.toSorted((a, b) => compareText(a.key, b.key));
    const source = origin(runTimeKind, labelOf(provider));
    const fix = `${addSyncOptionFix(SKIP_DRY_RUN)}, or give its Application that sync option`;
    return runTimeKind.resources.flatMap((resource) => {
      if (!failsDryRun(objects, resource)) return [];
      const cause = `${source}, so on a new cluster the dry run of ${labelOf(resource)} fails and nothing is applied`;
      // One sync option cures all of an Application.
      return { ...warningAt(resource, 'missing-skip-dry-run', cause, fix), sameCause: resource.unit };
    });
  });

/** A kind that the user declared has an edge with a hazard of its own. */
export function crdNotYetInstalled(timeline: Timeline): Finding[] {
  const { objects } = timeline;
  return broughtBySync(timeline).flatMap((runTimeKind) => {
    if (runTimeKind.isDeclared) return [];
    const first = timeline.firstOf(runTimeKind.providers);
    const source = origin(runTimeKind, timeline.describe(first));
    const fix = `move it to a wave after ${labelOf(first)}, or waive this if the cluster has that CRD already`;
    const isTooEarly = (resource: Resource): boolean => {
      const lead = timeline.stepOf(resource) - timeline.stepOf(first);
      // The dry run comes before the race, and has a finding of its own.
      const isTold = !!repositoryUnitOf(objects, resource) && failsDryRun(objects, resource);
      return lead < 0 || (lead === 0 && !isTold && mayLoseRace(objects, resource));
    };
    return runTimeKind.resources.filter(isTooEarly).map((user) => ({
      ...warningAt(user, 'needs-later-object', `${timeline.describe(user)} may be rejected: ${source}`, fix),
      sameCause: `${user.unit} ${first.key}`,
    }));
  });
}
