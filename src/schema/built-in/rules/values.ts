// Rules for values that many kinds have.
import { Untyped } from '../../../manifest/json';
import * as syntax from '../../../manifest/syntax';
import { familyOf, prefixOf } from '../../addresses';
import { show } from '../../field-report';
import { parseQuantity } from '../../quantity';
import { keys, matching, must, range, Rule } from './rule';

export const DNS_LABEL = matching(syntax.DNS_LABEL);
export const DNS_SUBDOMAIN = matching(syntax.DNS_SUBDOMAIN);
export const QUALIFIED_NAME = matching(syntax.QUALIFIED_NAME);
export const LABEL_VALUE = matching(syntax.LABEL_VALUE);
export const PORT_NAME = matching(syntax.PORT_NAME);
export const NOT_NEGATIVE = range(0);
export const POSITIVE = range(1);
export const NOT_EMPTY = must('a value', (value) => value !== '');
export const PATH_SEGMENT = matching(syntax.PATH_SEGMENT);

export const PORT = must('a number from 1 to 65535', syntax.isPort);
export const OPTIONAL_PORT: Rule = (port, at) => port === 0 || PORT(port, at);

export const PORT_OR_NAME: Rule = (port, at) => {
  if (typeof port !== 'string') PORT(port, at);
  else if (/^\d+$/.test(port)) at.refuseValue('', port, 'write the number without quotes');
  else PORT_NAME(port, at);
};

// An install repeats a few keys thousands of times.
const [labelKeys, annotationKeys] = [new Set<string>(), new Set<string>()];
const REFUSE_KEYS = keys({ ...syntax.QUALIFIED_NAME, accepts: () => false });

export const LABELS: Rule = (labels, at) => {
  for (const key in labels) {
    if (!labelKeys.has(key)) {
      if (syntax.QUALIFIED_NAME.accepts(key)) labelKeys.add(key);
      else REFUSE_KEYS({ [key]: '' }, at);
    }
    if (!syntax.LABEL_VALUE.accepts(labels[key])) at.apply([key], labels[key], LABEL_VALUE);
  }
};

export const ANNOTATIONS: Rule = (annotations, at) => {
  for (const key in annotations) {
    if (annotationKeys.has(key)) continue;
    if (syntax.QUALIFIED_NAME.accepts(key.toLowerCase())) annotationKeys.add(key);
    else REFUSE_KEYS({ [key]: '' }, at);
  }
};

export const AMOUNT = must('an amount that is not negative', (value) => parseQuantity(value)! >= 0);
export const SIZE = must('a size above zero, such as 512Mi or 1Gi', (value) => parseQuantity(value)! > 0);

export const COUNT_OR_PERCENTAGE = must(
  'a number without quotes that is not negative, or a percentage such as 25%',
  (value) => (typeof value === 'string' ? /^\d+%$/.test(value) : value >= 0),
);

export const COUNT_OR_SHARE: Rule = (value, at) => {
  if (/^\d+%$/.test(value) && parseInt(value, 10) > 100) at.refuseValue('', value, 'use at most 100%');
  else COUNT_OR_PERCENTAGE(value, at);
};

export const RELATIVE_PATH = must(
  'a path that neither starts with "/" nor has ".."',
  (path) => !/^\/|(^|\/)\.\.(\/|$)/.test(path),
);
export const PATH_WITHOUT_BACKSTEP = must('a path without ".."', (path) => !/(^|\/)\.\.(\/|$)/.test(path));

/** Such as `example.com/controller`. */
export const DOMAIN_AND_PATH = must('a domain, "/" and a name, such as example.com/controller', (value) => {
  const [, domain] = /^([^/]+)\/[\w/\-.~%!$&'()*+,;=:]+$/.exec(value) ?? [];
  return syntax.DNS_SUBDOMAIN.accepts(domain);
});

export const DRIVER_NAME = must(
  'a DNS name of at most 63 characters',
  (name) => name.length <= 63 && syntax.DNS_SUBDOMAIN.accepts(name.toLowerCase()),
);

export const IP = must('an IP address', (value) => familyOf(value) > 0);
export const CIDR = must('an address range such as 10.0.0.0/8', (value) => prefixOf(value) !== undefined);

export const ROUTABLE_IP = must(
  'an IP address that is neither unspecified, loopback nor link-local',
  (value) => familyOf(value) > 0 && !/^(0\.0\.0\.0$|127\.|169\.254\.|224\.0\.0\.|::1?$|fe[89ab].:|ff.2:)/i.test(value),
);

/** The first requirement of a label selector that these labels do not meet, in words. */
export function unmetBy(labels: Untyped, { matchLabels, matchExpressions }: Untyped): string | undefined {
  const valueOf = (key: string): unknown => (labels && Object.hasOwn(labels, key) ? (labels[key] ?? '') : undefined);
  for (const key in matchLabels)
    if (valueOf(key) !== (matchLabels[key] ?? '')) return `${key}: ${show(matchLabels[key])}`;
  for (const { key, operator, values } of matchExpressions ?? []) {
    const isFound = operator?.endsWith('In') ? !!values?.includes(valueOf(key)) : valueOf(key) !== undefined;
    if (isFound !== (operator === 'In' || operator === 'Exists'))
      return `${key} ${operator}${values ? ` ${show(values)}` : ''}`;
  }
  return undefined;
}
