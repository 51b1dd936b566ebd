import { Resource } from '../../manifest/resource';
import { customResourcesBehind } from '../../model/guesses/probable-makers';
import { creatorsByName, secretJobsByRelease } from '../../model/guesses/secret-creators';
import { knowledge } from '../../model/knowledge';
import { certificateBehind, makersOf } from '../../model/made-objects';
import { ObjectIndex } from '../../model/object-index';
import { isWellKnown } from '../../model/provided-kinds';
import { allReferences } from '../../model/references';
import { Reference } from '../../model/references/reference';
import { releaseIdOf } from '../../model/releases';
import { targetOf } from '../../model/resolve';
import { Life, Workload, workloadOf } from '../../model/workloads';
import { Edge, HANGS_WITHOUT, MAY_HANG, Preference, present, Rule } from '../edge';
import { GUESS, LIKELY, SILENT } from './connect';

/** More workloads than this that name one Secret are reading it. */
const MAX_CREATORS = 8;

function madeByWorkloads(reference: Reference, life: Life, makers: readonly Workload[]): Edge[] {
  const { from, kind, name } = reference;
  const [first] = makers;
  const byOneJob = makers.length === 1 && first.life === 'task' && life !== 'dormant';
  const options = { preference: Preference.STRONG, guess: true, hazard: byOneJob ? MAY_HANG : undefined };
  return makers.map(({ resource }) =>
    present(resource, from, `that probably makes ${kind} ${name}, which its pods read`, options),
  );
}

/** A node may manage to pull images without their Secret, so that need is never certain. */
function madeByResources(reference: Reference, life: Life, makers: readonly Resource[]): Edge[] {
  const { from, kind, name, optional, relation } = reference;
  const hazard = makers.length === 1 && relation !== 'pull-secret' ? HANGS_WITHOUT.hazard : MAY_HANG;
  const verb = relation === 'settings' || relation === 'pull-secret' ? 'read' : 'use';
  const options = optional || life === 'dormant' ? SILENT : { preference: Preference.STRONG, hazard };
  return makers.map((maker) => present(maker, from, `that makes ${kind} ${name}, which its pods ${verb}`, options));
}

function probablyMade(objects: ObjectIndex, { from, kind, name, relation }: Reference, life: Life): Edge[] {
  const makers = customResourcesBehind(objects, from.namespace, name);
  const isNeeded = makers.length === 1 && life !== 'dormant' && relation !== 'pull-secret';
  // Of a kind that we know, the facts would have said so, and many a resource is named like its application.
  const isLikely = (maker: Resource): boolean =>
    makersOf(objects, kind, '*', name).includes(maker) ||
    !isWellKnown(objects.view(knowledge), maker.group, maker.kind);
  const reason = `that probably makes ${kind} ${name}, which its pods read`;
  return makers.map((maker) => present(maker, from, reason, isNeeded && isLikely(maker) ? LIKELY : GUESS));
}

/** The name of the Secret may be compiled into the one Job of the release that can make it. */
function madeByOnlyJob(objects: ObjectIndex, { from, kind, name, relation }: Reference, life: Life): Edge[] {
  if (kind !== 'Secret' || relation === 'pull-secret' || life !== 'service') return [];
  const jobs = objects.view(secretJobsByRelease).get(releaseIdOf(from)) ?? [];
  return jobs.length === 1 ? [present(jobs[0], from, `that may make Secret ${name}, which its pods read`, LIKELY)] : [];
}

function makerEdges(objects: ObjectIndex, reference: Reference): Edge[] {
  const { from, kind, namespace, name, optional } = reference;
  const workload = workloadOf(objects, from);
  if (!workload || (kind === 'Secret' && certificateBehind(objects, namespace, name))) return [];
  const { life } = workload;
  const known = makersOf(objects, kind, namespace, name);
  if (known.length > 0) return madeByResources(reference, life, known);
  if (optional || (kind !== 'Secret' && kind !== 'ConfigMap')) return [];
  const naming = objects.view(creatorsByName).get(`${kind}/${namespace}/${name}`) ?? [];
  const probable = probablyMade(objects, reference, life);
  if (naming.length > MAX_CREATORS) return probable;
  if (naming.length === 0) return probable.length > 0 ? probable : madeByOnlyJob(objects, reference, life);
  return naming.includes(workload) ? [] : [...madeByWorkloads(reference, life, naming), ...probable];
}

/**
 * A Secret or ConfigMap that no manifest declares is often made in the cluster, by a Job, an init container or an
 * operator.
 */
export const makerBeforeSecretUser: Rule = (objects) =>
  allReferences(objects, 'settings', 'claim', 'pull-secret', 'account', 'pod-class')
    .filter((reference) => !targetOf(objects, reference))
    .flatMap((reference) => makerEdges(objects, reference));
