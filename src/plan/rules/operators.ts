import { hasHealthCheck } from '../../deployers/argo-cd/health';
import { appendTo } from '../../manifest/json';
import { Resource } from '../../manifest/resource';
import { knowledge } from '../../model/knowledge';
import { ObjectIndex } from '../../model/object-index';
import { operated, Operated } from '../../model/operators';
import { releaseOf } from '../../model/releases';
import { namesUsedBy, resourcesOf } from '../../model/workloads';
import { Edge, HANGS_WITHOUT, MAY_HANG, Preference, present, ready, Rule } from '../edge';
import { afterAll, SILENT } from './connect';

/** For each resource that an operator reads as it starts, those operators: it says so in its facts, or they name it. */
function startUpReaders(objects: ObjectIndex, { resources, operators }: Operated): (resource: Resource) => Resource[] {
  const { group, kind } = resources[0];
  const known = objects.view(knowledge).ofKind(group, kind);
  const always = known.some(({ readAtStartUp }) => readAtStartUp);
  const byName = new Map<string, Resource[]>();
  for (const operator of operators) {
    const { resource } = operator;
    for (const word of always ? [''] : new Set(namesUsedBy(operator))) {
      appendTo(byName, `${resource.namespace}/${word}`, resource);
      if (resource.namespace) appendTo(byName, `/${word}`, resource);
    }
  }
  return ({ namespace, name }) => byName.get(`${namespace}/${always ? '' : name}`) ?? [];
}

function edgesOf(objects: ObjectIndex, team: Operated): Edge[] {
  const { key, resources, reports } = team;
  const { group, kind } = resources[0];
  const operators = resourcesOf(team.operators);
  const releases = new Set(operators.map(releaseOf).filter(Boolean));
  const readersOf = startUpReaders(objects, team);
  const judged = hasHealthCheck(group, kind);
  const reason = `that operates ${kind} objects`;

  const following = afterAll(`operators of ${key}`, operators, resources, (before, resource) => {
    const mayBeNeeded = releases.has(releaseOf(resource)) || readersOf(resource).length > 0;
    const tidy = mayBeNeeded
      ? present(before, resource, reason, { ...SILENT, follows: true })
      : ready(before, resource, reason, { preference: Preference.WEAK });
    if (!judged) return [tidy];
    const ofOnlyOperator = reports ? HANGS_WITHOUT.hazard : MAY_HANG;
    const hazard = operators.length === 1 ? ofOnlyOperator : undefined;
    return [tidy, present(before, resource, 'only that makes it healthy', { preference: Preference.STRONG, hazard })];
  });
  // One with a health check is named as a default, as an issuer or a GatewayClass is, and is not read at start-up.
  const read = (judged ? [] : resources).flatMap((resource) =>
    readersOf(resource).map((reader) => present(resource, reader, 'it may read that as it starts', SILENT)),
  );
  return following.concat(read);
}

/**
 * Deletion runs in reverse, so an operator that comes first is still there to release its resources' finalizers.
 * That gives way where it may not turn ready without the resource: one that it names, or one of its own release.
 */
export const operatorBeforeResources: Rule = (objects) =>
  objects.view(operated).flatMap((team) => edgesOf(objects, team));
