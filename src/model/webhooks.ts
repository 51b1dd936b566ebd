import { hookOf, phaseOf } from './hooks';
import { compareText, list, record, Untyped } from '../manifest/json';
import { ObjectIndex } from '../manifest/object-index';
import { Resource } from '../manifest/resource';
import { CERT_MANAGER } from './ecosystems/cert-manager';
import { covers, holders, permissions, whoCan } from './rbac';
import { isUpgradeOnly, stageOf } from './releases';
import { backendsOf, mentions, serviceAt, Workload } from './workloads';

export const ADMISSION = 'admissionregistration.k8s.io';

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

/** Whether a rule hears of such an object's creation. To the API server, `widgets/*` covers `widgets` itself too. */
export function creates(rule: Untyped, group: string, plural: string): boolean {
  const has = (values: unknown, ...wanted: string[]): boolean =>
    list(values).some((item) => item === '*' || wanted.includes(item));
  return (
    has(rule?.operations, 'CREATE') && has(rule.apiGroups, group) && has(rule.resources, plural, `${plural}/*`, '*/*')
  );
}

/** A Job that makes a webhook's Secret often shares the patching Job's account, and the Secret often shares the configuration's name. */
const OTHER_NAMES = /--\S*(secret|host|namespace|service)[^\s=]*[= ]\S+/gi;

function runsBeforehand(objects: ObjectIndex, resource: Resource): boolean {
  const stage = stageOf(objects, resource);
  return stage ? stage === 'pre-install' : phaseOf(resource.body) === 'PreSync';
}

/** The Jobs that write into this very object. */
export function patchingJobs(objects: ObjectIndex, target: Resource): Workload[] {
  const granted = whoCan(objects, ['update', 'patch'], target.group, objects.pluralOf(target.group, target.kind));
  return holders(
    granted.filter(
      (may) => covers(may, target) && (may.names.length > 0 || mentions(may.workload, target.name, OTHER_NAMES)),
    ),
    'task',
  ).filter(({ resource }) => !runsBeforehand(objects, resource) || runsBeforehand(objects, target));
}

function injectorsOf(objects: ObjectIndex, target: Resource): Resource[] {
  const found = patchingJobs(objects, target).filter(({ resource }) => !isUpgradeOnly(objects, resource));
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
      .filter(({ resource }) => hookOf(resource.body)?.phases[0] === 'Sync')
      .filter(({ resource }) => !runsBeforehand(objects, resource) && !isUpgradeOnly(objects, resource))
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
