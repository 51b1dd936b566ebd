import { appendTo } from '../../manifest/json';
import { ObjectIndex } from '../../manifest/object-index';
import { Resource } from '../../manifest/resource';
import { certificateBehind } from '../../model/certificates';
import { helmHookTypes } from '../../model/hooks';
import { knowledge } from '../../model/knowledge';
import { makersOf } from '../../model/made-objects';
import { PodReference, podReferences } from '../../model/pod-references';
import { customResourcesBehind } from '../../model/probable-makers';
import { isWellKnown } from '../../model/provided-kinds';
import { covers, holders, whoCan, whoCanAtAll } from '../../model/rbac';
import { argumentsOf, Workload, namesUsedBy } from '../../model/workloads';
import { Edge, HANGS_WITHOUT, MAY_HANG, Preference, present, Rule } from '../edge';

/** Workloads that may create Secrets or ConfigMaps, by `Kind/namespace/name` of each that they name in their own namespace. */
function creatorsByName(objects: ObjectIndex): Map<string, Workload[]> {
  const byName = new Map<string, Workload[]>();
  for (const kind of ['Secret', 'ConfigMap']) {
    const plural = `${kind.toLowerCase()}s`;
    const granted = new Map<Workload, readonly string[][]>();
    for (const { workload, names } of whoCan(objects, [], '', plural))
      granted.set(workload, [...(granted.get(workload) ?? []), names]);
    const creators = whoCanAtAll(objects, ['create'], '', plural).filter(
      (may) => may.names.length > 0 || covers(may, may.workload.resource),
    );
    for (const creator of holders(creators)) {
      // A server names in its variables what it reads, and nearly every one may create a ConfigMap.
      if (kind === 'ConfigMap' && creator.life !== 'task') continue;
      const words =
        creator.life === 'task'
          ? namesUsedBy(creator)
          : argumentsOf(creator)
              .join(' ')
              .split(/[^-\w.]+/);
      for (const name of new Set([...words, ...(granted.get(creator) ?? []).flat()]))
        appendTo(byName, `${kind}/${creator.resource.namespace}/${name}`, creator);
    }
  }
  return byName;
}

/** More workloads than this that name one Secret are reading it. */
const MAX_CREATORS = 8;

function madeByWorkloads({ workload, kind, name }: PodReference, makers: readonly Workload[]): Edge[] {
  const byOneJob = makers.length === 1 && makers[0].life === 'task' && workload.life === 'service';
  const { resource } = makers[0];
  const isCertain =
    kind === 'Secret' &&
    argumentsOf(makers[0]).some((argument) => argument.includes(name)) &&
    !helmHookTypes(resource.body).some((type) => type.startsWith('post-'));
  const hazard = byOneJob ? (isCertain ? HANGS_WITHOUT.hazard : MAY_HANG) : undefined;
  return makers.map((maker) =>
    present(maker.resource, workload.resource, `that makes ${kind} ${name}, which its pods read`, {
      preference: Preference.STRONG,
      hazard,
    }),
  );
}

function madeByResources(
  { workload, kind, name, optional, forPulling }: PodReference,
  makers: readonly Resource[],
): Edge[] {
  const hazard = makers.length === 1 && !forPulling ? HANGS_WITHOUT.hazard : MAY_HANG;
  const isNeeded = !optional && workload.life !== 'dormant';
  const options = isNeeded ? { preference: Preference.STRONG, hazard } : { preference: Preference.SILENT };
  return makers.map((maker) =>
    present(maker, workload.resource, `that makes ${kind} ${name}, which its pods read`, options),
  );
}

function probablyMade(objects: ObjectIndex, { workload, kind, name, forPulling }: PodReference): Edge[] {
  const makers = customResourcesBehind(objects, workload.resource.namespace, name);
  const isNeeded = makers.length === 1 && workload.life !== 'dormant' && !forPulling;
  return makers.map((maker) =>
    present(maker, workload.resource, `that probably makes ${kind} ${name}, which its pods read`, {
      preference: Preference.SILENT,
      // Of a kind that we know, the facts would have said so, and many a resource is named like its application.
      hazard: isNeeded && !isWellKnown(objects.view(knowledge), maker.group, maker.kind) ? MAY_HANG : undefined,
    }),
  );
}

function makerEdges(objects: ObjectIndex, reference: PodReference): Edge[] {
  const { workload, kind, name, optional } = reference;
  const { namespace } = workload.resource;
  if (kind === 'Secret' && certificateBehind(objects, namespace, name)) return [];
  const known = makersOf(objects, kind, namespace, name);
  if (known.length > 0) return madeByResources(reference, known);
  if (optional || kind === 'PersistentVolumeClaim') return [];
  const naming = objects.view(creatorsByName).get(`${kind}/${namespace}/${name}`) ?? [];
  if (naming.length === 0 || naming.length > MAX_CREATORS) return probablyMade(objects, reference);
  return naming.includes(workload) ? [] : [...madeByWorkloads(reference, naming), ...probablyMade(objects, reference)];
}

/** A Secret or ConfigMap that no manifest declares is often made in the cluster, by a Job, an init container or an operator. */
export const makerBeforeSecretUser: Rule = (objects) =>
  objects
    .view(podReferences)
    .filter(({ workload, kind, name }) => !objects.find('', kind, workload.resource.namespace, name))
    .flatMap((reference) => makerEdges(objects, reference));
