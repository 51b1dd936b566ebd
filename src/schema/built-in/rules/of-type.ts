import { Untyped } from '../../../manifest/json';
import { isEmpty, Place, Rule, TypeRules } from './rule';

function inspectChoice(map: Untyped, at: Place, choices: readonly string[], isRequired: boolean, grows = false): void {
  let count = 0;
  for (const key in map) if (choices.includes(key) && !isEmpty(map[key])) count++;
  if (count > 1) {
    const set = choices.filter((name) => !isEmpty(map[name]) && !at.isGated(name));
    if (set.length > 1) at.refuse('', `has ${set.join(' and ')}`, 'keep one of them');
  } else if (count === 0 && isRequired && !(grows && at.hasNewerField)) {
    const examples = choices.slice(0, 5).join(', ') + (choices.length > 5 ? ' or the like' : '');
    at.refuse('', `has none of ${examples}`, 'set one of them');
  }
}

/** What a type asks of its fields together, as one rule. */
export function ruleOfType({ required, oneOf, grows, atMostOneOf, check }: TypeRules): Rule | undefined {
  if (!required && !oneOf && !atMostOneOf) return check;
  const names = required?.split(' ') ?? [];
  const choices = (oneOf ?? atMostOneOf)?.split(' ');
  return (map, at) => {
    let isWhole = true;
    for (let index = 0; index < names.length; index++) {
      const value = map[names[index]];
      if (value ? value.length !== 0 : !isEmpty(value)) continue;
      at.refuseValue(names[index], value, 'set it, since the API server requires it');
      isWhole = false;
    }
    if (choices) inspectChoice(map, at, choices, oneOf !== undefined, grows);
    if (isWhole) check?.(map, at);
  };
}
