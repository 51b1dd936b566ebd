// What the values of a release that was not rendered suggest that it uses. Only its chart knows what a value means.
import { Resource } from '../../manifest/resource';
import { SUPPLIES, Supply } from '../ecosystems/ecosystem';
import { Described } from '../knowledge';
import { ObjectIndex } from '../object-index';
import { suppliesOf } from './infrastructure';

/** Most releases do without these, so they are taken along only where the values speak of them. */
const SIGNS_OF_USE: Partial<Record<Supply, RegExp>> = {
  secrets: /issuer|cert-?manager|secret-?store|external-?secret/i,
  ingress: /ingress/i,
};
const VALUES_ELSEWHERE = /"(path|valueFiles|valuesFrom|valuesSecrets)":/;

/** These two read values as a map, as a block of YAML and as a list of parameters. */
const TURNS_MONITOR_ON = /((service|pod)Monitor|prometheusRule)s?\W{1,40}(enabled?|create)\W{1,9}(value\W{1,9})?true/i;
const NAMES_SECRET = /secret\w{0,20}\W{1,40}(?:(?:name|value)\W{1,9})?([a-z0-9][-a-z0-9.]*)/gi;

function valuesOf({ body }: Resource): string {
  return JSON.stringify(body.spec ?? {}).replaceAll('\\n', ' ');
}

/** A supplier builds only on what comes before it, unless its values say otherwise. */
export function suppliesUsedBy(objects: ObjectIndex, release: Described): Supply[] {
  const own = suppliesOf(objects, release);
  const values = valuesOf(release.resource);
  const mayUseAnything = own.length === 0 && VALUES_ELSEWHERE.test(values);
  const ownPosition = SUPPLIES.findIndex((supply) => own.includes(supply));
  return SUPPLIES.filter((supply, position) => {
    if (own.includes(supply)) return false;
    const sign = SIGNS_OF_USE[supply];
    return sign ? mayUseAnything || sign.test(values) : ownPosition < 0 || position < ownPosition;
  });
}

export function hasValuesElsewhere(release: Resource): boolean {
  return VALUES_ELSEWHERE.test(valuesOf(release));
}

export function turnsMonitorOn(release: Resource): boolean {
  return TURNS_MONITOR_ON.test(valuesOf(release));
}

/** Values such as `existingSecret` name a Secret of the namespace that the chart is installed into. */
export function secretsNamedBy(release: Resource): string[] {
  return [...valuesOf(release).matchAll(NAMES_SECRET)].map(([, name]) => name);
}
