// A CronJob's schedule as robfig/cron's standard parser reads it, which is the one that Kubernetes uses.
import { show } from '../../field-report';
import { Rule } from './rule';

const FIELDS = [
  { name: 'minute', min: 0, max: 59, words: '' },
  { name: 'hour', min: 0, max: 23, words: '' },
  { name: 'day of the month', min: 1, max: 31, words: '' },
  { name: 'month', min: 1, max: 12, words: 'jan feb mar apr may jun jul aug sep oct nov dec' },
  { name: 'day of the week', min: 0, max: 6, words: 'sun mon tue wed thu fri sat' },
];
const DESCRIPTOR =
  /^@(yearly|annually|monthly|weekly|daily|midnight|hourly|every [-+]?(0|((\d+(\.\d*)?|\.\d+)([nu\u00b5\u03bcm]?s|m|h))+))$/;

function isRange(written: string, { min, max, words }: (typeof FIELDS)[number]): boolean {
  const numberOf = (part: string): number => {
    const position = part ? words.split(' ').indexOf(part.toLowerCase()) : -1;
    return position >= 0 ? min + position : /^\+?\d+$/.test(part) ? Number(part) : NaN;
  };
  const [span, step = '1', ...moreSteps] = written.split('/');
  if (moreSteps.length > 0 || !/^\+?0*[1-9]\d*$/.test(step)) return false;
  const [first, last = first, ...more] = span.split('-');
  if (first === '*' || first === '?') return true;
  return more.length === 0 && min <= numberOf(first) && numberOf(first) <= numberOf(last) && numberOf(last) <= max;
}

function fixFor(schedule: string): string | undefined {
  if (schedule.includes('TZ')) return 'give the zone in timeZone';
  if (schedule.startsWith('@'))
    return DESCRIPTOR.test(schedule) ? undefined : 'use @hourly, @daily, @weekly, @monthly, @yearly or @every 1h30m';
  const parts = schedule.trim().split(/\s+/);
  if (parts.length !== FIELDS.length) return `give it five fields: ${FIELDS.map(({ name }) => name).join(', ')}`;
  const wrong = FIELDS.findIndex((field, i) => !parts[i].split(',').every((part) => !part || isRange(part, field)));
  if (wrong < 0) return undefined;
  const { name, min, max } = FIELDS[wrong];
  return `the ${name} is ${show(parts[wrong])}, so use numbers from ${min} to ${max}, with "*", ",", "-" or "/"`;
}

export const SCHEDULE: Rule = (schedule, at) => {
  const fix = fixFor(schedule);
  if (fix) at.refuseValue('', schedule, fix);
};

/** Node ignores case where the server does not, and gives the right spelling only of a name that is no alias. */
function spellingOf(zone: string): string | undefined {
  try {
    const known = new Intl.DateTimeFormat('en', { timeZone: zone }).resolvedOptions().timeZone;
    return known.toLowerCase() === zone.toLowerCase() ? known : zone;
  } catch {
    return undefined;
  }
}

/** Node also knows Java's short names, such as PST, which the zone database does not have. */
const NOT_A_ZONE = /^([^a-z]|(?!([CEMW]ET|[EHM]ST|GMT|PRC|RO[CK]|UCT|UTC)$)[a-z]{3}$|SystemV\/)/i;

export const TIME_ZONE: Rule = (zone, at) => {
  const meant = !NOT_A_ZONE.test(zone) ? spellingOf(zone) : undefined;
  if (meant !== zone)
    at.refuseValue('', zone, meant ? `did you mean ${meant}?` : 'use a name such as Europe/Berlin or Etc/UTC');
};
