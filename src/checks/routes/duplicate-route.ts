import { errorAt, Finding, formatOrigin, warningAt } from '../../findings/finding';
import { list, record, text } from '../../manifest/json';
import { annotationOf, labelOf, placedBodyOf, Resource } from '../../manifest/resource';
import { classNameOf } from '../../model/references/routes';
import { crowdedIngresses, pathsOf } from '../../model/routes/routes';
import { ENTRY_POINTS, isCertain, PRIORITY, PRIORITY_FOR, traefikObjects } from '../../model/routes/traefik-references';
import { Check } from '../check';
import { Owners } from '../owners';

/** Annotations by which an Ingress shares its routes on purpose. */
const SHARES_ON_PURPOSE = /\/canary$|^alb\.ingress\.kubernetes\.io\/conditions\./;

/**
 * A priority of the user's own is such an annotation too. A copy at another priority has the routes of its original.
 */
function sharesOnPurpose({ body, name }: Resource): boolean {
  if (annotationOf(body, PRIORITY) !== undefined && annotationOf(body, PRIORITY_FOR) !== name) return true;
  return Object.keys(record(body.metadata?.annotations)).some((key) => SHARES_ON_PURPOSE.test(key));
}

function listenerOf(ingress: Resource): string {
  const ports =
    annotationOf(ingress.body, ENTRY_POINTS) ?? annotationOf(ingress.body, 'alb.ingress.kubernetes.io/listen-ports');
  return `${classNameOf(ingress)} ${ports ?? ''}`;
}

/**
 * The API server accepts both, and the controller picks one. The other's backend, allow-list and authentication then
 * count for nothing, which is an error if only one has a guard.
 */
export const duplicateRoute: Check = ({ objects }) => {
  const findings = new Map<Resource, Finding>();
  const owners = new Owners();
  // With a priority, which is ours, a guarded route is sure to win.
  const isGuarded = (ingress: Resource): boolean =>
    !annotationOf(ingress.body, PRIORITY) &&
    pathsOf(placedBodyOf(ingress), objects.view(traefikObjects)).some(({ guards }) => guards.some(isCertain));
  for (const ingress of objects.view(crowdedIngresses)) {
    if (sharesOnPurpose(ingress)) continue;
    const listener = listenerOf(ingress);
    // With no host, each Ingress may have a load balancer of its own.
    for (const { host, http } of list(ingress.body.spec?.rules).filter((rule) => text(rule?.host))) {
      for (const entry of list(http?.paths)) {
        const route = host + text(entry?.path);
        const clash = owners.claim(`${listener} ${text(entry?.pathType)} ${route}`, ingress);
        if (!clash || clash.blamed === clash.other || findings.has(clash.blamed)) continue;
        const { blamed, other } = clash;
        const cause =
          `${labelOf(blamed)} routes ${JSON.stringify(route)}, ` +
          `and so does ${labelOf(other)} (${formatOrigin(other.origin)}), so only one of them is served`;
        const report = isGuarded(blamed) === isGuarded(other) ? warningAt : errorAt;
        findings.set(blamed, report(blamed, 'duplicate-route', cause, 'give one another host, path or class'));
      }
    }
  }
  return [...findings.values()];
};
