// A value with a slip in its key changes nothing, and Helm does not say so.
import { posix } from 'node:path';
import { Finding } from '../../../findings/finding';
import { isRecord, list, record, text, Untyped } from '../../../manifest/json';
import { Origin } from '../../../manifest/resource';
import { closestWord } from '../../../manifest/spelling';
import { parseValues } from '../../files';
import { unlessRefused } from '../../files/refusal';
import { Checkout } from '../checkout';
import { LocalChart, templatesOf } from './chart';
import { readMap } from './source-reader';

export interface GivenValues {
  readonly values: unknown;
  readonly origin: Origin;
}

/** Those that stand in the Application itself. */
export function inlineValues({ valuesObject, values, parameters }: Untyped, origin: Origin): GivenValues[] {
  const written = isRecord(valuesObject)
    ? valuesObject
    : unlessRefused(() => parseValues(text(values), '', () => {})[0]);
  const nested = (name: string): unknown =>
    name.split('.').reduceRight<unknown>((inner, key) => ({ [key]: inner }), null);
  const names = list(parameters).flatMap((each) => (/^[\w.-]+$/.test(text(each?.name)) ? each.name : []));
  return [written, ...names.map(nested)].map((each) => ({ values: each, origin }));
}

/** Only a key that no template has, beside one like it that a template reads by name. So no map is taken as a whole. */
export function unreadValues(checkout: Checkout, chart: LocalChart, given: readonly GivenValues[]): Finding[] {
  if (!chart.files.includes('values.yaml') || !given.some(({ values }) => isRecord(values))) return [];
  const defaults = unlessRefused(() => readMap(checkout, posix.join(chart.folder, 'values.yaml'))) ?? {};
  let templates: string | undefined;
  const isMentioned = (words: string): boolean =>
    (templates ??= [...templatesOf(checkout, chart).values()].join('\n'))
      .split(words)
      .slice(1)
      .some((rest) => !/^\w/.test(rest));
  const dependencies = [...chart.local.keys(), ...chart.remote.map(({ name }) => name)];
  const slipsIn = (values: unknown, known: Untyped, path: string, origin: Origin): Finding[] =>
    Object.entries(record(values)).flatMap(([key, value]): Finding[] => {
      if (Object.hasOwn(known, key)) return slipsIn(value, record(known[key]), `${path}${key}.`, origin);
      const meant = closestWord(key, Object.keys(known));
      if (!meant || dependencies.includes(key) || isMentioned(key) || !isMentioned(`.Values.${path}${meant}`))
        return [];
      const cause = `no template of ${checkout.shown(chart.folder)} reads the value ${path}${key}`;
      return [{ id: 'unread-value', severity: 'warning', origin, cause, fix: `did you mean ${path}${meant}?` }];
    });
  return given.flatMap(({ values, origin }) => slipsIn(values, defaults, '', origin));
}
