import { list, record, text, Untyped } from '../manifest/json';
import { Resource } from '../manifest/resource';
import { soundsLikeOptIn } from './guesses/injection';
import { automaticReleases, knowledge } from './knowledge';
import { ObjectIndex } from './object-index';
import { chartsInstalledBy } from './provided-kinds';
import { targetBy } from './resolve';
import { namespaceLabels, selectsSubject } from './selectors';
import { admissionWebhooks, creates } from './webhooks';
import { resourcesOf, Workload, workloads } from './workloads';

/** A mutating webhook that lets pods start without it, and the workloads whose pods ask for it. */
export interface Injector {
  readonly key: string;
  /** The name of its configuration, or of the webhook where a chart brings it. */
  readonly name: string;
  /** All that must be there for it to answer. */
  readonly parts: readonly Resource[];
  readonly users: readonly Resource[];
  /** Neither facts nor a selector say how a pod asks for it. */
  readonly guess?: boolean;
}

type Marks = Readonly<Record<string, unknown>>;

const DECLINES = /^(false|disabled?|no|off|n|0|)$/i;

export function isFailOpenOnPods({ failurePolicy, rules }: Untyped): boolean {
  return failurePolicy === 'Ignore' && list(rules).some((rule) => creates(rule, '', 'pods'));
}

/** Whether only what carries some label gets through it. */
function demandsLabel(selector: Untyped): boolean {
  return (
    Object.keys(record(selector?.matchLabels)).length > 0 ||
    list(selector?.matchExpressions).some((term) => term?.operator === 'In' || term?.operator === 'Exists')
  );
}

/** The keys that the facts say ask for a webhook. */
function optInKeysOf(objects: ObjectIndex, name: string): Set<string> {
  const known = objects.view(knowledge).injectors.filter(({ webhook }) => `.${name}`.endsWith(`.${webhook}`));
  return new Set(known.flatMap(({ optIn }) => optIn));
}

function hasSelector({ objectSelector, namespaceSelector }: Untyped): boolean {
  return demandsLabel(objectSelector) || demandsLabel(namespaceSelector);
}

/** Undefined where nothing is said either way. */
function answerIn(marks: readonly Marks[], isOptIn: (key: string) => boolean): boolean | undefined {
  const values = marks.flatMap((map) =>
    Object.keys(map)
      .filter(isOptIn)
      .map((key) => text(map[key])),
  );
  return values.length > 0 ? values.some((value) => !DECLINES.test(value)) : undefined;
}

function asksFor(objects: ObjectIndex, entry: Untyped): (workload: Workload) => boolean {
  const keys = optInKeysOf(objects, text(entry.name));
  const isOptIn = keys.size > 0 ? (key: string): boolean => keys.has(key) : soundsLikeOptIn(text(entry.name));
  const bySelector = hasSelector(entry);
  return ({ resource, podLabels, podAnnotations }) => {
    const account = targetBy(objects, resource, 'account');
    const { labels, annotations } = record(objects.find('', 'Namespace', '', resource.namespace)?.body.metadata);
    const answer =
      answerIn([podLabels, podAnnotations, record(account?.body.metadata.annotations)], isOptIn) ??
      answerIn([record(labels), record(annotations)], isOptIn);
    const subject = { labels: podLabels, ofNamespace: namespaceLabels(objects, resource.namespace) };
    return (answer ?? bySelector) && selectsSubject(entry, subject);
  };
}

function usersOf(objects: ObjectIndex, entries: readonly Untyped[], parts: readonly Resource[]): Resource[] {
  const tests = entries.map((entry) => asksFor(objects, entry));
  return (tests.length > 0 ? objects.view(workloads) : [])
    .filter((workload) => workload.life !== 'dormant' && tests.some((asks) => asks(workload)))
    .map(({ resource }) => resource)
    .filter((resource) => !resource.external && !parts.includes(resource));
}

/** Until such a release is installed there is no webhook at all, so it makes no difference how that fails. */
function installedByReleases(objects: ObjectIndex): Injector[] {
  const releases = objects.view(automaticReleases);
  return (releases.length > 0 ? objects.view(knowledge).injectors : []).flatMap(({ webhook: name, charts = [] }) => {
    const installing = releases.filter(({ resource, facts }) =>
      chartsInstalledBy(resource.body, facts).some((chart) => charts.includes(chart)),
    );
    const parts = resourcesOf(installing);
    return parts.length > 0 ? { key: name, name, parts, users: usersOf(objects, [{ name }], parts) } : [];
  });
}

function inManifests(objects: ObjectIndex): Injector[] {
  return objects
    .view(admissionWebhooks)
    .flatMap(({ configuration, service, entries, backends, injectors: patchers }) => {
      if (configuration.kind !== 'MutatingWebhookConfiguration') return [];
      const parts = [...backends, ...patchers, configuration];
      const failOpen = entries.filter(isFailOpenOnPods);
      const users = usersOf(objects, failOpen, parts);
      const guess = failOpen.some((entry) => !hasSelector(entry) && optInKeysOf(objects, text(entry.name)).size === 0);
      return { key: `${configuration.key} ${service?.key}`, name: configuration.name, parts, users, guess };
    });
}

export function injectors(objects: ObjectIndex): Injector[] {
  return [...inManifests(objects), ...installedByReleases(objects)].filter(({ users }) => users.length > 0);
}
