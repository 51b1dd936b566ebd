// The guards that policies put on the routes and Gateways to which they are attached.
import { appendTo, list, record, text, Untyped } from '../../manifest/json';
import { Resource } from '../../manifest/resource';
import { isApplied } from '../applied';
import { ObjectIndex } from '../object-index';
import { allReferences } from '../references';
import { targetBy, targetOf } from '../resolve';
import { selected, targetSelectionsOf } from '../selection';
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

interface PolicyKind {
  readonly guardsOf: (spec: Untyped) => RouteGuard[];
  /** The implementations that enforce it. */
  readonly enforcers: readonly string[];
}

/** By `group/Kind`. The others are from kgateway-dev/kgateway and Kuadrant/kuadrant-operator. */
const POLICY_KINDS: Readonly<Record<string, PolicyKind>> = {
  [`${ENVOY}/SecurityPolicy`]: { guardsOf: ofEnvoy, enforcers: ['envoyproxy'] },
  'gateway.kgateway.dev/TrafficPolicy': {
    guardsOf: (spec) => logins(spec, 'basicAuth', 'extAuth', 'jwtAuth', 'apiKeyAuth', 'oauth2'),
    enforcers: ['kgateway'],
  },
  'kuadrant.io/AuthPolicy': {
    guardsOf: (spec) => logins((spec.defaults ?? spec.overrides ?? spec).rules, 'authentication'),
    enforcers: ['envoyproxy', 'istio'],
  },
};

const IMPLEMENTATION = /envoyproxy|kgateway|istio|cilium|traefik|nginx|kong|contour|haproxy|gke|aws/;

export const GUARD_POLICY_KINDS = Object.keys(POLICY_KINDS).map((key) => key.split('/') as [string, string]);

export function guardsOfPolicy({ group, kind, body }: Resource): RouteGuard[] {
  return POLICY_KINDS[`${group}/${kind}`]?.guardsOf(record(body.spec)) ?? [];
}

/** Unless the Gateway's class is known to be another implementation's. */
function isEnforcedOn(objects: ObjectIndex, { group, kind }: Resource, gateway: Resource | undefined): boolean {
  const controller =
    gateway &&
    (targetBy(objects, gateway, 'route-class')?.body.spec?.controllerName ?? gateway.body.spec?.gatewayClassName);
  const [implementation] = IMPLEMENTATION.exec(text(controller)) ?? [];
  return !implementation || POLICY_KINDS[`${group}/${kind}`].enforcers.includes(implementation);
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
    // A policy reaches no further than its own namespace.
    const counts = policies.has(policy) && isApplied(objects, policy) && reference.namespace === policy.namespace;
    const target = counts && targetOf(objects, reference);
    if (target) appendTo(byTarget, target, { policy, section: holder.sectionName });
  }
  for (const selection of [...policies].filter((each) => isApplied(objects, each)).flatMap(targetSelectionsOf))
    for (const { resource } of selected(objects, selection)) appendTo(byTarget, resource, { policy: selection.from });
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
  const guardsBy = (gateway?: Resource, listener?: Untyped): RouteGuard[] => {
    const enforced = (policies: readonly Resource[]): RouteGuard[] =>
      policies.filter((policy) => isEnforcedOn(objects, policy, gateway)).flatMap(guardsOfPolicy);
    const inherited = enforced(policiesOn(objects, gateway, listener?.name).filter((policy) => !isReplaced(policy)));
    return [...enforced(own), ...inherited.filter(({ name }) => !own.some(({ body }) => body.spec?.[name]))];
  };
  const ways = attachmentsOf(objects, resource).flatMap((attachment) => {
    const { gateway } = attachment;
    return gateway ? listenersServing(attachment, host).map((listener) => guardsBy(gateway, listener)) : [guardsBy()];
  });
  const isOnEveryWay = ({ type }: RouteGuard): boolean => ways.every((way) => way.some((guard) => guard.type === type));
  return ways.length > 0 ? ways.flat().filter(isOnEveryWay) : guardsBy();
}
