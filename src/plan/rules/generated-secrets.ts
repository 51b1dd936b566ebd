import { appendTo } from '../../manifest/json';
import { ObjectIndex } from '../../manifest/object-index';
import { certificateBehind } from '../../model/certificates';
import { helmHookTypes } from '../../model/hooks';
import { makersOf } from '../../model/made-objects';
import { PodReference, podReferences } from '../../model/pod-references';
import { customResourcesBehind } from '../../model/probable-makers';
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

function madeByResources(objects: ObjectIndex, { workload, kind, name, optional, forPulling }: PodReference): Edge[] {
  const { resource, life } = workload;
  const known = makersOf(objects, kind, resource.namespace, name);
  if (known.length === 0) {
    const probable =
      optional || kind === 'PersistentVolumeClaim' ? [] : customResourcesBehind(objects, resource.namespace, name);
    const reason = `that probably makes ${kind} ${name}, which its pods read`;
    // A hazard keeps quiet about giving the edge up, and lets the checks say what that may mean.
    const hazard = probable.length === 1 && life !== 'dormant' && !forPulling ? MAY_HANG : undefined;
    return probable.map((maker) => present(maker, resource, reason, { preference: Preference.SILENT, hazard }));
  }
  const hazard = known.length === 1 && !forPulling ? HANGS_WITHOUT.hazard : MAY_HANG;
  const options =
    optional || life === 'dormant' ? { preference: Preference.SILENT } : { preference: Preference.STRONG, hazard };
  return known.map((maker) => present(maker, resource, `that makes ${kind} ${name}, which its pods read`, options));
}

/** A Secret or ConfigMap that no manifest declares is often made in the cluster, by a Job, an init container or an operator. */
export const makerBeforeSecretUser: Rule = (objects) => {
  const edges: Edge[] = [];
  for (const reference of objects.view(podReferences)) {
    const { workload, kind, name, optional } = reference;
    const { namespace } = workload.resource;
    if (objects.find('', kind, namespace, name)) continue;
    if (kind === 'Secret' && certificateBehind(objects, namespace, name)) continue;
    const isKnown = makersOf(objects, kind, namespace, name).length > 0;
    const creators = (!optional && !isKnown && objects.view(creatorsByName).get(`${kind}/${namespace}/${name}`)) || [];
    if (creators.length > 0 && creators.length <= MAX_CREATORS) {
      if (creators.includes(workload)) continue;
      edges.push(...madeByWorkloads(reference, creators));
    }
    edges.push(...madeByResources(objects, reference));
  }
  return edges;
};
