import { hasHealthCheck } from '../../deployers/argo-cd/health';
import { appendTo, groupBy } from '../../manifest/json';
import { isBuiltInGroup } from '../../manifest/kinds';
import { Resource } from '../../manifest/resource';
import { candidatesOf } from '../../model/candidates';
import { ANY_NAME } from '../../model/ecosystems/ecosystem';
import { slowBecause } from '../../model/ends';
import { Mention, MENTIONED_CORE_KINDS, mentionsByResources } from '../../model/guesses/mentions';
import { customResourcesBehind } from '../../model/guesses/probable-makers';
import { certificateBehind, makersOf } from '../../model/made-objects';
import { ObjectIndex } from '../../model/object-index';
import { allReferences } from '../../model/references';
import { Address, Reference } from '../../model/references/reference';
import { targetOf } from '../../model/resolve';
import { selectedBy, resourcesOf } from '../../model/workloads';
import { Edge, MAY_HANG, present, Rule } from '../edge';
import { afterAll, NEEDED, SILENT } from './connect';

/** The object at an address, or else what makes it. */
function behind(objects: ObjectIndex, address: Address): readonly Resource[] {
  const { group, kind, namespace, name } = address;
  const found = targetOf(objects, address) ?? (kind === 'Secret' && certificateBehind(objects, namespace, name));
  return found ? [found] : makersOf(objects, kind, namespace, name, group);
}

function afterNamed(objects: ObjectIndex, reference: Reference): Edge[] {
  const { from, kind, name } = reference;
  return behind(objects, reference).flatMap((needed) => {
    const reason =
      needed.kind === kind ? 'it does not work without that' : `that makes ${kind} ${name}, which it needs`;
    return needed === from ? [] : present(needed, from, reason, NEEDED);
  });
}

/** @param needs all of one kind, which any object of that kind in their namespace meets */
function afterAnyOfKind(objects: ObjectIndex, needs: readonly Reference[]): Edge[] {
  const [{ group, kind }] = needs;
  return [...groupBy(needs, ({ namespace }) => namespace)].flatMap(([namespace, there]) => {
    const candidates = candidatesOf(objects, there[0])!;
    const options = { ...NEEDED, hazard: candidates.length === 1 ? MAY_HANG : undefined };
    return afterAll(`${group}/${kind} in ${namespace}`, candidates, there, (before, { from }) =>
      present(before, from, `it does not work without a ${kind} in its namespace`, options),
    );
  });
}

/** What the facts say that a resource needs. Its operator retries, so the two may share a wave. */
export const needsBeforeResource: Rule = (objects) => {
  const needs = allReferences(objects, 'need');
  const named = needs.filter(({ name }) => name !== ANY_NAME).flatMap((reference) => afterNamed(objects, reference));
  const unnamed = needs.filter(({ name }) => name === ANY_NAME);
  const byKind = groupBy(unnamed, ({ group, kind }) => `${group}/${kind}`);
  return named.concat([...byKind.values()].flatMap((alike) => afterAnyOfKind(objects, alike)));
};

/** A reference seldom gives the group. Kubernetes' own kinds come early anyway, or are what a resource acts on. */
function groupsByKind(objects: ObjectIndex): Map<string, string[]> {
  const groups = new Map(MENTIONED_CORE_KINDS.map((kind) => [kind, ['']]));
  for (const [{ group, kind }] of objects.kinds) if (!isBuiltInGroup(group)) appendTo(groups, kind, group);
  return groups;
}

/** Whatever answers at a Service's address. That is there before any load balancer is. */
function behindAddress(objects: ObjectIndex, { resource, namespace, name }: Mention): readonly Resource[] {
  const service = objects.find('', 'Service', namespace, name);
  const itself = service && !slowBecause(objects, service) ? [service] : [];
  if (!hasHealthCheck(resource.group, resource.kind)) return itself;
  if (!service) return customResourcesBehind(objects, namespace, name);
  return [...itself, ...resourcesOf(selectedBy(objects, service))];
}

function afterMentioned(named: readonly Resource[], { resource, kind, name }: Mention, guess = true): Edge[] {
  const options = { ...SILENT, guess, hazard: kind === 'Service' ? undefined : MAY_HANG };
  return named
    .filter((needed) => needed !== resource)
    .map((needed) => present(needed, resource, `it names ${kind} ${name}`, options));
}

/** A custom resource that names another object, or the address of a Service, probably needs it. */
export const mentionedBeforeResource: Rule = (objects) =>
  objects.view(mentionsByResources).flatMap((mention) => {
    if (mention.kind === 'Service') return afterMentioned(behindAddress(objects, mention), mention);
    const groups = objects.view(groupsByKind).get(mention.kind) ?? [];
    return afterMentioned(
      groups.flatMap((group) => behind(objects, { ...mention, group })),
      mention,
    );
  });

/** Traefik's kinds have no health check here, but users add one, and then an object must not precede what it names. */
export const namedBeforeTraefikRoute: Rule = (objects) =>
  allReferences(objects, 'tls-secret', 'virtual-backend', 'auth-secret')
    .filter(({ from }) => from.kind === 'Middleware' || from.kind.startsWith('IngressRoute'))
    .flatMap((reference) =>
      afterMentioned(behind(objects, reference), { ...reference, resource: reference.from }, false),
    );
