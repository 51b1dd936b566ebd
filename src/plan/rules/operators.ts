import { hasHealthCheck } from '../../deployers/argo-cd/health';
import { Resource } from '../../manifest/resource';
import { operatorsNaming } from '../../model/guesses/start-up-readers';
import { knowledge } from '../../model/knowledge';
import { ObjectIndex } from '../../model/object-index';
import { operated, Operated } from '../../model/operators';
import { isOfOneRelease } from '../../model/releases';
import { resourcesOf } from '../../model/workloads';
import { Edge, HANGS_WITHOUT, isResource, MAY_HANG, Preference, present, ready, Rule } from '../edge';
import { afterAll, GUESS, SILENT } from './connect';

function afterOperators(objects: ObjectIndex, team: Operated): Edge[] {
  const { key, resources, reports } = team;
  const { group, kind } = resources[0];
  const operators = resourcesOf(team.operators);
  const facts = objects.view(knowledge).ofKind(group, kind);
  const needsOperator = facts.some((each) => each.needsOperator);
  const ofOnlyOperator = reports ? HANGS_WITHOUT.hazard : MAY_HANG;
  const makesHealthy = { preference: Preference.STRONG, hazard: operators.length === 1 ? ofOnlyOperator : undefined };
  const judged = hasHealthCheck(group, kind);
  return afterAll(`operators of ${key}`, operators, resources, (before, resource) => {
    const beside = judged
      ? present(before, resource, 'only that makes it healthy', makesHealthy)
      : present(before, resource, `that operates ${kind} objects`, { preference: Preference.WEAK });
    // The operator's own release may not turn ready without the resource.
    if (!needsOperator || (isResource(before) && isOfOneRelease(before, resource))) return beside;
    return [beside, ready(before, resource, `a ${kind} needs its operator running`, { preference: Preference.MEDIUM })];
  });
}

function beforeOperators(objects: ObjectIndex, { resources, operators }: Operated): Edge[] {
  const { group, kind } = resources[0];
  // One with a health check is named as a default, as an issuer or a GatewayClass is, and is not read at start-up.
  if (hasHealthCheck(group, kind)) return [];
  const facts = objects.view(knowledge).ofKind(group, kind);
  const isKnown = facts.some(({ readAtStartUp }) => readAtStartUp);
  const inReach = ({ namespace }: Resource): Resource[] =>
    resourcesOf(operators).filter((operator) => !namespace || operator.namespace === namespace);
  const readersOf = isKnown ? inReach : operatorsNaming(operators);
  const [reason, options] = isKnown ? ['it reads that as it starts', SILENT] : ['it may read that as it starts', GUESS];
  return resources.flatMap((resource) =>
    readersOf(resource).map((reader) => present(resource, reader, reason, options)),
  );
}

/**
 * A resource comes no earlier than its operator, which deletion then keeps until the resource's finalizers are
 * released. Only facts make it wait for the operator's health, which makes a gate of that.
 */
export const operatorBeforeResources: Rule = (objects) =>
  objects.view(operated).flatMap((team) => afterOperators(objects, team).concat(beforeOperators(objects, team)));
