import { errorAt, warningAt } from '../../findings/finding';
import { Resource } from '../../manifest/resource';
import { guardsOfPolicy } from '../../model/routes/attached-policies';

/** Anything else is a placeholder that some tool fills in, or stands for several names. */
export function isLiteral(name: unknown): name is string {
  return typeof name === 'string' && /^[\w.:@/-]+$/.test(name);
}

/** Someone has switched it off, and may well have removed what it used. */
export function isStopped({ body: { spec } }: Resource): boolean {
  return spec?.replicas === 0 || spec?.suspend === true;
}

/** For an object that misses what it was written for. If it is a guard, that route is served with none. */
export function reportOfDetached(from: Resource): typeof errorAt {
  return guardsOfPolicy(from).length > 0 ? errorAt : warningAt;
}
