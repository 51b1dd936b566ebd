import { HELM_HOOK_WEIGHT, parseWave } from '../../manifest/annotations';
import { helmHookTypes, phaseOf } from '../../model/hooks';
import { appendTo, text } from '../../manifest/json';
import { isBuiltInGroup } from '../../manifest/kinds';
import { annotationOf, labelsOf, Resource } from '../../manifest/resource';
import { edge, Edge, Preference, ready, Rule } from '../edge';
import { annotated } from '../../model/annotated';
import { isFoundation } from '../../model/ends';
import { workloads } from '../../model/workloads';

const AS_IN_HELM = { preference: Preference.STRONG };

/** Rendered YAML keeps no record of its release but the labels that charts customarily set. */
function releaseOf({ body }: Resource): string {
  const labels = labelsOf(body);
  return text(labels['app.kubernetes.io/instance']) || text(labels.release);
}

function runsToEnd({ kind }: Resource): boolean {
  return kind === 'Job' || kind === 'Pod';
}

function inWeightOrder(hooks: readonly Resource[]): Edge[] {
  const byWeight = new Map<number, Resource[]>();
  for (const hook of hooks) appendTo(byWeight, parseWave(annotationOf(hook.body, HELM_HOOK_WEIGHT)) ?? 0, hook);
  const steps = [...byWeight].sort(([a], [b]) => a - b).map(([, step]) => step);
  return steps
    .slice(1)
    .flatMap((step, position) =>
      steps[position].flatMap((before) =>
        step.map((after) =>
          edge(before, after, runsToEnd(before) ? 'ready' : 'present', 'that Helm hook has a lower weight', AS_IN_HELM),
        ),
      ),
    );
}

/** Helm's hooks become Sync hooks, so it is these edges that keep them before or after their release's workloads. */
export const helmHookOrder: Rule = (objects) => {
  const groups = new Map<string, Resource[]>();
  for (const resource of objects.view(annotated)) {
    const types = helmHookTypes(resource.body);
    if (types.length === 0 || phaseOf(resource.body) !== 'Sync' || isFoundation(resource)) continue;
    const when = ['pre-install', 'post-install', 'pre-upgrade', 'post-upgrade']
      .find((type) => types.includes(type))
      ?.split('-')[0];
    if (when) appendTo(groups, `${when} ${resource.namespace} ${releaseOf(resource)}`, resource);
  }

  return [...groups].flatMap(([key, hooks]): Edge[] => {
    const neighbours = objects
      .view(workloads)
      .map(({ resource }) => resource)
      .filter((resource) => resource.namespace === hooks[0].namespace && helmHookTypes(resource.body).length === 0);
    const labelled = neighbours.filter((resource) => releaseOf(resource) === releaseOf(hooks[0]));
    const release =
      labelled.length > 0 ? labelled : neighbours.filter((resource) => !releaseOf(resource) || !releaseOf(hooks[0]));
    const around = key.startsWith('pre')
      ? hooks
          .filter(runsToEnd)
          .flatMap((hook) =>
            release.map((workload) => ready(hook, workload, 'Helm runs that hook before the release', AS_IN_HELM)),
          )
      : hooks
          .filter((hook) => runsToEnd(hook) || !isBuiltInGroup(hook.group))
          .flatMap((hook) =>
            release.map((workload) => ready(workload, hook, 'Helm runs this hook after the release', AS_IN_HELM)),
          );
    return [...inWeightOrder(hooks), ...around];
  });
};
