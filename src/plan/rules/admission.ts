import { judgesKind, parameterisedPolicies } from '../../model/admission-policies';
import { isFoundation } from '../../model/ends';
import { attendedStoresOf } from '../../model/guesses/stores';
import { injectors } from '../../model/injectors';
import { workloadOf } from '../../model/workloads';
import { guessedAfterAll, Preference, present, ready, Rule } from '../edge';
import { afterAll, SILENT } from './connect';

/** A pod that asks for a sidecar before its injector answers starts without one, and nobody is told. */
export const injectorBeforePod: Rule = (objects) =>
  objects.view(injectors).flatMap(({ key, name, parts, users, guess }) => {
    const backends = parts.flatMap((part) => workloadOf(objects, part) ?? []);
    const stores = backends.flatMap((backend) => attendedStoresOf(objects, backend));
    const reason = `its pods ask the webhook ${name} to inject something`;
    return [
      ...afterAll(`injector ${key}`, parts, users, (before, user) =>
        ready(before, user, reason, { preference: Preference.MEDIUM, binds: true, guess }),
      ),
      ...guessedAfterAll(`stores of injector ${key}`, stores, users, 'what is injected into its pods may call that'),
    ];
  });

/** A policy whose parameter is missing refuses all that it judges, so the parameter goes before both. */
export const parameterBeforePolicy: Rule = (objects) => {
  const policies = objects.view(parameterisedPolicies);
  if (policies.length === 0) return [];
  const isParameter = new Set(policies.flatMap(({ parameters }) => parameters));
  const bindings = policies.flatMap(({ binding, parameters }) =>
    parameters.map((parameter) =>
      present(parameter, binding, 'that is its parameter', { preference: Preference.STRONG }),
    ),
  );
  const judged = objects.kinds.flatMap((resources) => {
    const [first] = resources;
    const judging = isFoundation(first) ? [] : policies.filter((bound) => judgesKind(objects, bound, first));
    if (judging.length === 0) return [];
    const needed = [...new Set(judging.flatMap(({ parameters }) => parameters))];
    const users = resources.filter((resource) => !isParameter.has(resource));
    return afterAll(`parameters for ${first.group}/${first.kind}`, needed, users, (before, user) =>
      present(before, user, 'a policy refuses it without that parameter', SILENT),
    );
  });
  return bindings.concat(judged);
};
