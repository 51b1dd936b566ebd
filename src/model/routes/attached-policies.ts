// The guards that policies put on the routes and Gateways to which they are attached.
import { appendTo, groupBy, list, record, text, Untyped } from '../../manifest/json';
import { labelsOf, Resource } from '../../manifest/resource';
import { isApplied } from '../applied';
import { ObjectIndex } from '../object-index';
import { allReferences } from '../references';
import { targetOf } from '../resolve';
import { matchesSelector } from '../selectors';
import { attachmentsOf, listenersServing } from './attachment';
import { Route } from './routes';
import { allowList, RouteGuard } from './traefik-references';

const ENVOY = 'gateway.envoyproxy.io';

function logins(spec: Untyped, ...ways: string[]): RouteGuard[] {
  return ways.filter((way) => spec?.[way] && !spec[way].disable).map((name) => ({ type: 'authentication', name }));
}

/** From envoyproxy/gateway: api/v1alpha1. Its rules refuse what none of them allows, unless it is told otherwise. */
function ofEnvoy(spec: Untyped): RouteGuard[] {
  const { authorization, jwt, extAuth } = spec;
  const allowing = list(authorization?.rules).filter((rule) => rule?.action === 'Allow');
  const isByAddress =
    authorization && authorization.defaultAction !== 'Allow' && allowing.every((rule) => rule.principal?.clientCIDRs);
  return [
    ...logins(spec, 'basicAuth', 'oidc', 'apiKeyAuth'),
    ...(jwt?.optional ? [] : logins(spec, 'jwt')),
    ...(extAuth?.failOpen ? [] : logins(spec, 'extAuth')),
    ...(isByAddress ? [allowList(allowing.flatMap((rule) => list(rule.principal.clientCIDRs)))] : []),
  ];
}

/** By `group/Kind`. The others are from kgateway-dev/kgateway and Kuadrant/kuadrant-operator. */
const READERS: Readonly<Record<string, (spec: Untyped) => RouteGuard[]>> = {
  [`${ENVOY}/SecurityPolicy`]: ofEnvoy,
  'gateway.kgateway.dev/TrafficPolicy': (spec) =>
    logins(spec, 'basicAuth', 'extAuth', 'jwtAuth', 'apiKeyAuth', 'oauth2'),
  'kuadrant.io/AuthPolicy': (spec) => logins((spec.defaults ?? spec.overrides ?? spec).rules, 'authentication'),
};

export const GUARD_POLICY_KINDS = Object.keys(READERS).map((key) => key.split('/') as [string, string]);

export function guardsOfPolicy({ group, kind, body }: Resource): RouteGuard[] {
  return READERS[`${group}/${kind}`]?.(record(body.spec)) ?? [];
}

interface Attached {
  readonly policy: Resource;
  /** The one listener or rule that it is for. */
  readonly section?: string;
}

function policiesByTarget(objects: ObjectIndex): Map<Resource, Attached[]> {
  const byTarget = new Map<Resource, Attached[]>();
  const policies = new Set(GUARD_POLICY_KINDS.flatMap(([group, kind]) => objects.ofKind(group, kind)));
  for (const reference of policies.size > 0 ? allReferences(objects, 'policy-target') : []) {
    const { from: policy, holder } = reference;
    const target = policies.has(policy) && isApplied(objects, policy) && targetOf(objects, reference);
    if (target) appendTo(byTarget, target, { policy, section: holder.sectionName });
  }
  const selecting = groupBy(
    [...policies].filter(({ body }) => body.spec?.targetSelectors),
    ({ namespace }) => namespace,
  );
  for (const target of selecting.size > 0 ? objects.all : []) {
    for (const policy of selecting.get(target.namespace) ?? []) {
      const selects = (selector: Untyped): boolean =>
        selector?.kind === target.kind && matchesSelector(selector, labelsOf(target.body));
      if (list(policy.body.spec.targetSelectors).some(selects)) appendTo(byTarget, target, { policy });
    }
  }
  return byTarget;
}

function policiesOn(objects: ObjectIndex, target: Resource | undefined, name: unknown): Resource[] {
  const attached = (target && objects.view(policiesByTarget).get(objects.holdersOf(target)[0])) ?? [];
  const ofSection = attached.filter(({ section }) => section && section === text(name));
  return (ofSection.length > 0 ? ofSection : attached.filter(({ section }) => !section)).map(({ policy }) => policy);
}

/** The guards that policies put on one host and path, by whichever listener it is reached. */
export function attachedGuardsOf(objects: ObjectIndex, { resource, host, holder }: Route): RouteGuard[] {
  if (objects.view(policiesByTarget).size === 0) return [];
  const own = policiesOn(objects, resource, holder?.name);
  // A route's policy takes the place of its Gateway's, even one that only sets CORS, unless it asks to be merged.
  const isReplaced = ({ kind }: Resource): boolean =>
    kind !== 'TrafficPolicy' && own.some((policy) => policy.kind === kind && !policy.body.spec?.mergeType);
  const ways = attachmentsOf(objects, resource).flatMap((attachment) =>
    attachment.gateway
      ? listenersServing(attachment, host).map(({ name }) =>
          policiesOn(objects, attachment.gateway, name)
            .filter((policy) => !isReplaced(policy))
            .flatMap(guardsOfPolicy)
            .filter(({ name: way }) => !own.some(({ body }) => body.spec?.[way])),
        )
      : [[]],
  );
  const isOnEveryWay = ({ type }: RouteGuard): boolean => ways.every((way) => way.some((guard) => guard.type === type));
  return [...own.flatMap(guardsOfPolicy), ...ways.flat().filter(isOnEveryWay)];
}
