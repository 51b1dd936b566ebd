import { appendTo, groupBy, list, record, Untyped } from '../manifest/json';
import { labelsOf, Resource } from '../manifest/resource';
import { isFoundation } from './ends';
import { ObjectIndex } from './object-index';
import { ADMISSION } from './references/others';
import { selectsSubject, Subject, subjectOf } from './selectors';
import { admissionWebhooks, creates, Webhook } from './webhooks';
import { Workload, workloadOf } from './workloads';

/** A few webhooks with the same rules are ordered among themselves. More are taken as one, to keep the cost linear. */
const MOST_ORDERED_APART = 8;

/** Fail-closed webhooks that are planned as one. Nearly always there is just one. */
export interface Guard {
  readonly webhooks: readonly Webhook[];
}

/** A guard that is asked about an object, or about the pods that it starts. */
export interface Interception {
  readonly guard: Guard;
  readonly of: 'object' | 'pods';
}

/** What the API server matches a webhook's rules against. */
interface Request {
  readonly group: string;
  readonly plural: string;
  readonly scope: string;
}

const POD: Request = { group: '', plural: 'pods', scope: 'Namespaced' };

export function admissionGuards(objects: ObjectIndex): Guard[] {
  const failClosed = objects.view(admissionWebhooks).filter((webhook) => webhook.failClosed.length > 0);
  const alike = groupBy(failClosed, (webhook) => JSON.stringify(webhook.failClosed.map(({ rules }) => rules)));
  return [...alike.values()].flatMap((webhooks): Guard[] =>
    webhooks.length > MOST_ORDERED_APART ? [{ webhooks }] : webhooks.map((webhook) => ({ webhooks: [webhook] })),
  );
}

function subjectFor(objects: ObjectIndex, resource: Resource, of: Interception['of']): Subject {
  return subjectOf(objects, resource, of === 'pods' ? workloadOf(objects, resource)!.podLabels : undefined);
}

function requestFor(objects: ObjectIndex, { group, kind, clusterScoped }: Resource): Request {
  return { group, plural: objects.pluralOf(group, kind), scope: clusterScoped ? 'Cluster' : 'Namespaced' };
}

function hears(entry: Untyped, { group, plural, scope }: Request): boolean {
  const isInScope = (rule: Untyped): boolean => rule.scope === scope || (rule.scope ?? '*') === '*';
  return list(entry.rules).some((rule) => creates(rule, group, plural) && isInScope(rule));
}

/** Labels, as `key=value`, of which whatever the selector takes has one. None if it demands no particular label. */
function demandedBy(selector: Untyped): string[] {
  const [label] = Object.entries(record(selector?.matchLabels));
  if (label) return [label.join('=')];
  const choice = list(selector?.matchExpressions).find((expression) => expression?.operator === 'In');
  return list(choice?.values).map((value) => `${choice.key}=${value}`);
}

/** The entries of a guard that hear of one kind, found by label so that a webhook for each tenant costs no product. */
class Listener {
  private readonly byLabel = new Map<string, Untyped[]>();
  private readonly general: Untyped[] = [];

  public constructor(
    public readonly interception: Interception,
    entries: readonly Untyped[],
    isNamespaced: boolean,
  ) {
    for (const entry of entries) {
      const ofNamespace = isNamespaced ? demandedBy(entry.namespaceSelector) : [];
      const labels = ofNamespace.length > 0 ? ofNamespace : demandedBy(entry.objectSelector);
      for (const label of labels) appendTo(this.byLabel, label, entry);
      if (labels.length === 0) this.general.push(entry);
    }
  }

  public takes(subject: Subject): boolean {
    const isTaken = (entry: Untyped): boolean => selectsSubject(entry, subject);
    if (this.general.some(isTaken)) return true;
    const labels = this.byLabel.size > 0 ? [subject.labels, subject.ofNamespace ?? {}].flatMap(Object.entries) : [];
    return labels.some((label) => this.byLabel.get(label.join('='))?.some(isTaken));
  }
}

/** Whether this webhook is sure to be asked: a CEL condition, which we do not evaluate, may exempt anything. */
export function isSureToAsk(
  objects: ObjectIndex,
  webhook: Webhook,
  resource: Resource,
  of: Interception['of'],
): boolean {
  const request = of === 'pods' ? POD : requestFor(objects, resource);
  const subject = subjectFor(objects, resource, of);
  return webhook.failClosed.some(
    (entry) => list(entry.matchConditions).length === 0 && hears(entry, request) && selectsSubject(entry, subject),
  );
}

function guardsByGroup(guards: readonly Guard[]): Map<unknown, Guard[]> {
  const byGroup = new Map<unknown, Guard[]>();
  for (const guard of guards) {
    const rules = guard.webhooks[0].failClosed.flatMap((entry) => list(entry.rules));
    const groups = new Set(rules.flatMap((rule) => list(rule?.apiGroups)));
    for (const group of groups.has('*') ? ['*'] : groups) appendTo(byGroup, group, guard);
  }
  return byGroup;
}

/** The keys of the labels that any webhook's object selector looks at. */
function watchedLabels(guards: readonly Guard[]): Set<unknown> {
  const entries = guards.flatMap(({ webhooks }) => webhooks.flatMap(({ failClosed }) => failClosed));
  return new Set(
    entries.flatMap(({ objectSelector }) => [
      ...Object.keys(record(objectSelector?.matchLabels)),
      ...list(objectSelector?.matchExpressions).map((expression) => String(expression?.key)),
    ]),
  );
}

/** All that selectors can tell about an object and its pods. Objects of one kind that agree in it are treated alike. */
function looksOf({ namespace, body }: Resource, pods: Workload | undefined, watched: ReadonlySet<unknown>): string {
  if (watched.size === 0) return pods ? `pods in ${namespace}` : namespace;
  const seen = (labels: object): unknown => Object.entries(labels).filter(([key]) => watched.has(key));
  return JSON.stringify([namespace, seen(labelsOf(body)), pods && seen(pods.podLabels)]);
}

/**
 * For each object that any fail-closed webhook intercepts, those webhooks. Objects that look
 * alike share one list, so that what follows from a list can be worked out once.
 */
export function interceptions(objects: ObjectIndex): Map<Resource, readonly Interception[]> {
  const found = new Map<Resource, readonly Interception[]>();
  const byGroup = guardsByGroup(objects.view(admissionGuards));
  if (byGroup.size === 0) return found;
  const listeners = (of: Interception['of'], request: Request): Listener[] =>
    [...(byGroup.get(request.group) ?? []), ...(byGroup.get('*') ?? [])].flatMap((guard) => {
      const entries = guard.webhooks.flatMap(({ failClosed }) => failClosed).filter((entry) => hears(entry, request));
      return entries.length > 0 ? [new Listener({ guard, of }, entries, request.scope === 'Namespaced')] : [];
    });
  const onPods = listeners('pods', POD);
  const watched = watchedLabels(objects.view(admissionGuards));
  const taking = (asked: readonly Listener[], resource: Resource, of: Interception['of']): Interception[] => {
    if (asked.length === 0) return [];
    const subject = subjectFor(objects, resource, of);
    return asked.filter((listener) => listener.takes(subject)).map(({ interception }) => interception);
  };

  for (const resources of objects.kinds) {
    const [first] = resources;
    // The API server never sends a webhook its own kind, and the first wave is applied before any webhook exists.
    if (first.group === ADMISSION || isFoundation(first)) continue;
    const onObjects = listeners('object', requestFor(objects, first));
    const asksAboutPods = onPods.length > 0 && first.kind !== 'Pod';
    if (onObjects.length === 0 && !asksAboutPods) continue;
    const podsOf = (resource: Resource): Workload | undefined =>
      asksAboutPods ? workloadOf(objects, resource) : undefined;
    for (const alike of groupBy(resources, (resource) => looksOf(resource, podsOf(resource), watched)).values()) {
      const matched = [
        ...taking(onObjects, alike[0], 'object'),
        ...taking(podsOf(alike[0]) ? onPods : [], alike[0], 'pods'),
      ];
      if (matched.length > 0) alike.forEach((resource) => found.set(resource, matched));
    }
  }
  return found;
}
