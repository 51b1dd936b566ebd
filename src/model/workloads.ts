import { isRecord, list, memoize, record, text, Untyped } from '../manifest/json';
import { labelsOf, nextNamespace, Resource } from '../manifest/resource';
import { deployedHookOf, isApplied } from './applied';
import { described } from './knowledge';
import { ObjectIndex } from './object-index';
import { LabelIndex } from './label-index';
import { valuesAt } from './placeholders';
import { containersOf, PodTemplate, podTemplateOf, WORKLOAD_KINDS } from './pods';

/** A `service` keeps running, a `task` runs once and ends, and a `dormant` one starts no pod when it is installed. */
export type Life = 'service' | 'task' | 'dormant';

export interface Workload {
  readonly resource: Resource;
  readonly pod: Readonly<Record<string, Untyped>>;
  readonly containers: readonly Readonly<Record<string, Untyped>>[];
  readonly podLabels: Readonly<Record<string, unknown>>;
  readonly podAnnotations: Readonly<Record<string, unknown>>;
  readonly life: Life;
}

const usualLifeOf = memoize((kind: string): Life =>
  /(CronJob|ScaledJob)$/.test(kind) ? 'dormant' : kind.endsWith('Job') ? 'task' : 'service',
);

function lifeOf({ kind, body }: Resource, pod: Workload['pod']): Life {
  if (body.spec?.replicas === 0 || body.spec?.suspend === true) return 'dormant';
  return kind === 'Pod' && (pod.restartPolicy ?? 'Always') !== 'Always' ? 'task' : usualLifeOf(kind);
}

function workloadFrom(resource: Resource, template: PodTemplate): Workload {
  const pod = template.spec;
  const life = lifeOf(resource, pod);
  const podLabels = labelsOf(template);
  const podAnnotations = record(template.metadata?.annotations);
  return { resource, pod, containers: containersOf(pod), podLabels, podAnnotations, life };
}

/** The hooks that make pods when an Application is deleted or its sync fails, and that no install runs. */
export function lateHooks(objects: ObjectIndex): Workload[] {
  return [...objects.ofKind('batch', 'Job'), ...objects.ofKind('', 'Pod')].flatMap((resource) => {
    const [hook, template] = [deployedHookOf(objects, resource), podTemplateOf(resource.body)];
    const isLate =
      hook?.phases.length === 0 && hook.types.some((type) => /^((pre|post)-?delete|SyncFail)$/i.test(type));
    return isLate && template ? workloadFrom(resource, template) : [];
  });
}

/** Everything that an install applies and that makes pods, custom kinds with a known pod template included. */
export function workloads(objects: ObjectIndex): Workload[] {
  const found: Workload[] = [];
  const add = (resource: Resource, template: PodTemplate): unknown => found.push(workloadFrom(resource, template));
  for (const [group, kind] of WORKLOAD_KINDS) {
    objects.ofKind(group, kind).forEach((resource) => {
      const template = podTemplateOf(resource.body);
      if (template && isApplied(objects, resource)) add(resource, template);
    });
  }
  for (const { resource, facts } of objects.view(described)) {
    const [template] = facts.podTemplate ? valuesAt(resource.body, facts.podTemplate) : [];
    if (isRecord(template?.spec) && !podTemplateOf(resource.body)) add(resource, template);
  }
  return found;
}

function workloadsByResource(objects: ObjectIndex): Map<Resource, Workload> {
  return new Map(objects.view(workloads).map((workload) => [workload.resource, workload]));
}

export function workloadOf(objects: ObjectIndex, resource: Resource): Workload | undefined {
  return objects.view(workloadsByResource).get(resource);
}

/** The objects behind some workloads or releases, each once. */
export function resourcesOf(items: readonly Pick<Workload, 'resource'>[]): Resource[] {
  return [...new Set(items.map(({ resource }) => resource))];
}

/** Every word of every container's command line. */
export function argumentsOf({ containers }: Workload): string[] {
  const words: string[] = [];
  containers.forEach(({ command, args }) => {
    if (command || args) for (const word of list(command).concat(list(args))) words.push(text(word));
  });
  return words;
}

/** The whole words that could be the name of an object. */
export function namesIn(texts: readonly string[]): string[] {
  return texts.join(' ').split(/[^-\w.]+/);
}

/** The whole words of its command lines and of its variables' values. */
export function namesUsedBy(workload: Workload): string[] {
  const values = workload.containers.flatMap(({ env }) => list(env).map((variable) => text(variable?.value)));
  return namesIn([...argumentsOf(workload), ...values]);
}

/** The workloads by their namespace and the labels of their pods. */
function podIndex(objects: ObjectIndex): LabelIndex<Workload> {
  return new LabelIndex(
    objects.view(workloads),
    ({ resource }) => resource.namespace,
    ({ podLabels }) => podLabels,
  );
}

export function selects(service: Resource, workload: Workload): boolean {
  const selector = Object.entries(record(service.body.spec?.selector));
  return (
    selector.length > 0 &&
    [service.namespace, nextNamespace(service.namespace)].includes(workload.resource.namespace) &&
    selector.every(([key, value]) => workload.podLabels[key] === value)
  );
}

/** The long-running workloads that answer for a Service. */
export function selectedBy(objects: ObjectIndex, service: Resource): Workload[] {
  const matchLabels = record(service.body.spec?.selector);
  if (Object.keys(matchLabels).length === 0) return [];
  const within = (namespace: string): Workload[] =>
    objects
      .view(podIndex)
      .matching(namespace, { matchLabels })
      .filter(({ life }) => life === 'service');
  const selected = within(service.namespace);
  return selected.length > 0 ? selected : within(nextNamespace(service.namespace));
}

export function serviceAccountOf({ pod }: Workload): string {
  return text(pod.serviceAccountName) || text(pod.serviceAccount) || 'default';
}

/** Whether it is a workload that starts no pod when it is installed. */
export function isDormant(objects: ObjectIndex, resource: Resource): boolean {
  return lifeOf(resource, {}) === 'dormant' && workloadOf(objects, resource) !== undefined;
}

/** Each claim, and each template of one in a StatefulSet or an ephemeral volume, with the object that holds it. */
export function claimSpecs(objects: ObjectIndex): { owner: Resource; spec: Untyped }[] {
  const specs = objects.ofKind('', 'PersistentVolumeClaim').map((owner) => ({ owner, spec: owner.body.spec }));
  const mayClaim = ({ resource, pod }: Workload): unknown => resource.body.spec?.volumeClaimTemplates ?? pod.volumes;
  for (const { resource: owner, pod, life } of objects.view(workloads).filter(mayClaim)) {
    for (const template of list(owner.body.spec?.volumeClaimTemplates)) specs.push({ owner, spec: template?.spec });
    for (const volume of life === 'dormant' ? [] : list(pod.volumes))
      if (volume?.ephemeral) specs.push({ owner, spec: volume.ephemeral.volumeClaimTemplate?.spec });
  }
  return specs;
}

/** Whether its pods hold something that another pod may need. */
export function needsNodeOrClaim({ pod, containers }: Workload): boolean {
  return (
    pod.hostNetwork ||
    pod.affinity?.podAntiAffinity ||
    list(pod.volumes).some((volume) => volume?.persistentVolumeClaim) ||
    containers.some(({ ports }) => list(ports).some((port) => port?.hostPort))
  );
}
