import { IConstruct } from 'constructs';
import { closestWord } from '../manifest/spelling';
import { isRecord } from '../manifest/json';
import { reportError, reportWarning } from './declarations';

/** Every prop of a struct. The compiler refuses a list that has drifted from the struct. */
export type PropNames<Props> = Readonly<Record<keyof Props, true>>;

/**
 * Plain JavaScript and tsx check no types, and a misspelt `allowedCidrs` would be an open door. What looks like a slip is an error.
 * Any other unknown prop is a warning, since it may have come with a spread.
 */
export function checkPropNames<Props>(
  construct: IConstruct,
  prop: string,
  given: Props | undefined,
  names: PropNames<Props>,
): void {
  if (!isRecord(given)) return;
  const known = Object.keys(names);
  for (const key of Object.keys(given).filter((name) => given[name] !== undefined && !Object.hasOwn(names, name))) {
    const lower = key.toLowerCase();
    const unset = known.filter((name) => given[name] === undefined);
    const meant =
      closestWord(key, known) ??
      unset.find((name) => key.length > 4 && name.toLowerCase().startsWith(lower)) ??
      unset.find((name) => lower === `${name.toLowerCase()}name`);
    const cause = `${prop ? `${prop}.` : ''}${key} is not a prop, so it would be ignored`;
    if (meant) reportError(construct, { id: 'unknown-prop', cause, fix: `did you mean ${meant}?` });
    else reportWarning(construct, { id: 'unknown-prop', cause, fix: `remove it, or use one of ${known.join(', ')}` });
  }
}
