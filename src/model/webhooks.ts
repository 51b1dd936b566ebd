import { helmHookTypes, hookOf } from './hooks';
import { compareText, list, record, Untyped } from '../manifest/json';
import { ObjectIndex } from '../manifest/object-index';
import { podTemplateOf } from './pods';
import { labelsOf, Resource } from '../manifest/resource';
import { CERT_MANAGER } from './certificates';
import { isFoundation } from './ends';
import { covers, holders, permissions, whoCan } from './rbac';
import { matchesSelector } from './selectors';
import { backendsOf, mentions, serviceAt, Workload } from './workloads';

const ADMISSION = 'admissionregistration.k8s.io';

/** The webhooks of one configuration that share a Service, or a CRD's conversion webhook. */
export interface Webhook {
  /** The webhook configuration, or the CRD. */
  readonly configuration: Resource;
  readonly service?: Resource;
  readonly backends: readonly Resource[];
  /** What writes its CA bundle: cert-manager's injector, or a Job. */
  readonly injectors: readonly Resource[];
  /** Jobs that end only when the webhook answers. */
  readonly checkJobs: readonly Resource[];
  /** The entries that refuse a request when they cannot be called. */
  readonly failClosed: readonly Untyped[];
}

export function admissionConfigurations(objects: ObjectIndex): Resource[] {
  return [
    ...objects.ofKind(ADMISSION, 'MutatingWebhookConfiguration'),
    ...objects.ofKind(ADMISSION, 'ValidatingWebhookConfiguration'),
  ];
}

function creates(rule: Untyped, group: string, plural: string): boolean {
  const has = (values: unknown, value: string): boolean => list(values).some((item) => item === value || item === '*');
  return (
    has(rule?.operations, 'CREATE') &&
    has(rule.apiGroups, group) &&
    (has(rule.resources, plural) || list(rule.resources).includes('*/*'))
  );
}

/** A Job that makes a webhook's Secret often shares the patching Job's account, and the Secret often shares the configuration's name. */
const OTHER_NAMES = /--\S*(secret|host|namespace|service)[^\s=]*[= ]\S+/gi;

function runsBeforehand({ body }: Resource): boolean {
  return hookOf(body)?.phases[0] === 'PreSync' || helmHookTypes(body).some((type) => type.startsWith('pre-'));
}

/** The Jobs that write into this very object. */
export function patchingJobs(objects: ObjectIndex, target: Resource): Workload[] {
  const granted = whoCan(objects, ['update', 'patch'], target.group, objects.pluralOf(target.group, target.kind));
  return holders(
    granted.filter(
      (may) => covers(may, target) && (may.names.length > 0 || mentions(may.workload, target.name, OTHER_NAMES)),
    ),
    'task',
  ).filter(({ resource }) => !runsBeforehand(resource) || runsBeforehand(target));
}

function injectorsOf(objects: ObjectIndex, target: Resource): Resource[] {
  const found = patchingJobs(objects, target);
  if (Object.keys(record(target.body.metadata?.annotations)).some((key) => key.startsWith('cert-manager.io/inject-'))) {
    // cainjector is the one that watches Certificates, makes none, and may write this kind.
    const [watchers, makers] = [['watch'], ['create']].map((verbs) =>
      holders(whoCan(objects, verbs, CERT_MANAGER, 'certificates')),
    );
    const writers = holders(
      whoCan(objects, ['update', 'patch'], target.group, objects.pluralOf(target.group, target.kind)),
      'service',
    );
    found.push(...writers.filter((workload) => watchers.includes(workload) && !makers.includes(workload)));
  }
  return found.map(({ resource }) => resource);
}

/** Each hook Job that runs after the workloads, with the resources that its RBAC lets it create. */
function probingJobs(objects: ObjectIndex): { job: Resource; group: string; plural: string }[] {
  return [...objects.view(permissions)].flatMap(([key, granted]) => {
    const [group, plural] = key.split('/');
    return holders(
      granted.filter(({ verbs }) => verbs.includes('create')),
      'task',
    )
      .filter(({ resource }) => hookOf(resource.body)?.phases[0] === 'Sync' && !runsBeforehand(resource))
      .map(({ resource }) => ({ job: resource, group, plural }));
  });
}

function describe(
  objects: ObjectIndex,
  configuration: Resource,
  service: Resource | undefined,
  failClosed: readonly Untyped[],
): Webhook {
  const injectors = injectorsOf(objects, configuration);
  // A rule for every group would take any Job for a probe, so only rules that name the group count.
  const probes = (group: string, plural: string): boolean =>
    group.includes('.') &&
    failClosed.some((entry) =>
      list(entry.rules).some((rule) => creates(rule, group, plural) && rule.apiGroups.includes(group)),
    );
  const checkJobs = objects
    .view(probingJobs)
    .filter(
      ({ job, group, plural }) =>
        job.namespace === service?.namespace && !injectors.includes(job) && probes(group, plural),
    )
    .map(({ job }) => job);
  const backends = service ? backendsOf(objects, service).map(({ resource }) => resource) : [];
  return { configuration, service, backends, injectors, checkJobs: [...new Set(checkJobs)], failClosed };
}

export function admissionWebhooks(objects: ObjectIndex): Webhook[] {
  return admissionConfigurations(objects)
    .sort((a, b) => compareText(a.key, b.key))
    .flatMap((configuration) => {
      const entries = list(configuration.body.webhooks)
        .map(record)
        .map((entry) => ({ entry, service: serviceAt(objects, entry.clientConfig?.service) }));
      return [...new Set(entries.map(({ service }) => service))].map((service) =>
        describe(
          objects,
          configuration,
          service,
          entries
            .filter((other) => other.service === service && other.entry.failurePolicy !== 'Ignore')
            .map(({ entry }) => entry),
        ),
      );
    });
}

export function conversionWebhookOf(objects: ObjectIndex, crd: Resource): Webhook | undefined {
  const service = serviceAt(objects, crd.body.spec?.conversion?.webhook?.clientConfig?.service);
  return service && describe(objects, crd, service, []);
}

/** A fail-closed webhook that is asked about an object, or about the pods that it starts. */
export interface Interception {
  readonly webhook: Webhook;
  readonly of: 'object' | 'pods';
  /** A CEL condition, which we do not evaluate, may still exempt it. */
  readonly conditional: boolean;
}

/** Only the labels that the input shows. Those that someone put on a namespace made elsewhere cannot be known. */
function namespaceLabels(objects: ObjectIndex, name: string): Record<string, unknown> {
  const namespace = objects.find('', 'Namespace', '', name);
  return { ...(namespace && labelsOf(namespace.body)), 'kubernetes.io/metadata.name': name };
}

/** For each of the install's own objects that any fail-closed webhook intercepts, those webhooks. */
export function interceptions(objects: ObjectIndex): Map<Resource, Interception[]> {
  const found = new Map<Resource, Interception[]>();
  const entries = objects
    .view(admissionWebhooks)
    .flatMap((webhook) => webhook.failClosed.map((entry) => ({ webhook, entry })));
  if (entries.length === 0) return found;
  const listeners = (
    of: Interception['of'],
    group: string,
    plural: string,
    scope: string,
  ): { entry: Untyped; interception: Interception }[] =>
    entries
      .filter(({ entry }) =>
        list(entry.rules).some((rule) => creates(rule, group, plural) && ['*', scope].includes(rule.scope ?? '*')),
      )
      .map(({ webhook, entry }) => ({
        entry,
        interception: { webhook, of, conditional: list(entry.matchConditions).length > 0 },
      }));
  const onPods = listeners('pods', '', 'pods', 'Namespaced');

  for (const resources of objects.kinds) {
    const { group, kind, clusterScoped } = resources[0];
    // The API server never sends a webhook its own kind, and the first wave is applied before any webhook exists.
    if (group === ADMISSION || isFoundation(resources[0])) continue;
    const onObjects = listeners(
      'object',
      group,
      objects.pluralOf(group, kind),
      clusterScoped ? 'Cluster' : 'Namespaced',
    );
    for (const resource of resources) {
      const template = onPods.length > 0 && kind !== 'Pod' ? podTemplateOf(resource.body) : undefined;
      if (resource.external || (onObjects.length === 0 && !template)) continue;
      const inNamespace = clusterScoped ? undefined : namespaceLabels(objects, resource.namespace);
      const matched = (template ? [...onObjects, ...onPods] : onObjects).filter(
        ({ entry, interception }) =>
          matchesSelector(entry.objectSelector, labelsOf(interception.of === 'pods' ? template! : resource.body)) &&
          (!inNamespace || matchesSelector(entry.namespaceSelector, inNamespace)),
      );
      if (matched.length > 0)
        found.set(
          resource,
          matched.map(({ interception }) => interception),
        );
    }
  }
  return found;
}
