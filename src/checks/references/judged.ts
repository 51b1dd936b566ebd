import { Resource } from '../../manifest/resource';

/** Anything else is a placeholder that some tool fills in, or stands for several names. */
export function isLiteral(name: unknown): name is string {
  return typeof name === 'string' && /^[\w.:@/-]+$/.test(name);
}

/** Someone has switched it off, and may well have removed what it used. */
export function isStopped({ body: { spec } }: Resource): boolean {
  return spec?.replicas === 0 || spec?.suspend === true;
}
