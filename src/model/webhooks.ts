import { hookOf } from '../deployers/argo-cd/hooks';
import { appendTo, compareText, groupBy, list, record, Untyped } from '../manifest/json';
import { Resource } from '../manifest/resource';
import { phaseIn } from './applied';
import { CERT_MANAGER } from './ecosystems/cert-manager';
import { keyedView, ObjectIndex } from './object-index';
import { covers, holders, Permission, permissions, whoCan } from './rbac';
import { references } from './references';
import { admissionConfigurations } from './references/others';
import { isUpgradeOnly, stageOf } from './helm-hooks';
import { targetBy, targetOf } from './resolve';
import { argumentsOf, selectedBy, namesIn, resourcesOf, Workload } from './workloads';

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
  readonly entries: readonly Untyped[];
  /** The entries that refuse a request when they cannot be called. */
  readonly failClosed: readonly Untyped[];
}

/** Whether a rule hears of such an object's creation. To the API server, `widgets/*` covers `widgets` itself too. */
export function creates(rule: Untyped, group: string, plural: string): boolean {
  const has = (values: unknown, wanted: string): boolean => list(values).includes(wanted) || list(values).includes('*');
  return (
    has(rule?.operations, 'CREATE') &&
    has(rule.apiGroups, group) &&
    (has(rule.resources, plural) || has(rule.resources, `${plural}/*`) || has(rule.resources, '*/*'))
  );
}

/**
 * A Job that makes a webhook's Secret often shares the patching Job's account, and the Secret often shares the
 * configuration's name.
 */
const OTHER_NAMES = /--\S*(secret|host|namespace|service)[^\s=]*[= ]\S+/gi;

function runsBeforehand(objects: ObjectIndex, resource: Resource): boolean {
  const stage = stageOf(objects, resource);
  return stage ? stage === 'pre-install' : phaseIn(objects, resource) === 'PreSync';
}

/** Who may write the objects of one kind. */
interface Writers {
  /** The Jobs' permissions, by each name that the permission or else the Job's command line holds. */
  readonly byName: ReadonlyMap<string, readonly Permission[]>;
  /** cainjector is the server that watches Certificates, makes none, and may write this kind. */
  readonly caInjectors: readonly Workload[];
}

/** By `group/Kind`. */
const writersOfKind = keyedView((objects, type: string): Writers => {
  const [group, kind] = type.split('/');
  const granted = whoCan(objects, ['update', 'patch'], group, objects.pluralOf(group, kind));
  const byName = new Map<string, Permission[]>();
  for (const may of granted.filter(({ workload }) => workload.life === 'task')) {
    const line = argumentsOf(may.workload).join(' ').replace(OTHER_NAMES, '');
    for (const name of new Set(may.names.length > 0 ? may.names : namesIn([line]))) appendTo(byName, name, may);
  }
  const [watchers, makers] = [['watch'], ['create']].map(
    (verbs) => new Set(holders(whoCan(objects, verbs, CERT_MANAGER, 'certificates'))),
  );
  const caInjectors = holders(granted, 'service').filter((writer) => watchers.has(writer) && !makers.has(writer));
  return { byName, caInjectors };
});

/** The Jobs that write into this very object. */
export function patchingJobs(objects: ObjectIndex, target: Resource): Workload[] {
  const named = writersOfKind(objects, `${target.group}/${target.kind}`).byName.get(target.name) ?? [];
  const jobs = holders(named.filter((may) => covers(may, target)));
  return jobs.filter(({ resource }) => !runsBeforehand(objects, resource) || runsBeforehand(objects, target));
}

function injectorsOf(objects: ObjectIndex, target: Resource): Resource[] {
  const jobs = patchingJobs(objects, target).filter(({ resource }) => !isUpgradeOnly(objects, resource));
  const annotations = Object.keys(record(target.body.metadata?.annotations));
  const isInjected = annotations.some((key) => key.startsWith('cert-manager.io/inject-'));
  const { caInjectors } = writersOfKind(objects, `${target.group}/${target.kind}`);
  return resourcesOf(isInjected ? jobs.concat(caInjectors) : jobs);
}

interface Probe {
  readonly job: Resource;
  readonly group: string;
  readonly plural: string;
}

/** By namespace, each hook Job that runs beside the workloads, with the resources that its RBAC lets it create. */
function probingJobs(objects: ObjectIndex): Map<string | undefined, Probe[]> {
  const probes = new Map<string | undefined, Probe[]>();
  for (const [key, granted] of objects.view(permissions)) {
    const [group, plural] = key.split('/');
    const creators = granted.filter(({ verbs }) => verbs.includes('create'));
    for (const { resource: job } of holders(creators, 'task')) {
      const isBeside = !runsBeforehand(objects, job) && !isUpgradeOnly(objects, job);
      if (isBeside && hookOf(job.body)?.phases[0] === 'Sync') appendTo(probes, job.namespace, { job, group, plural });
    }
  }
  return probes;
}

function describe(objects: ObjectIndex, configuration: Resource, service?: Resource, entries: Untyped[] = []): Webhook {
  const failClosed = entries.filter(({ failurePolicy }) => failurePolicy !== 'Ignore');
  const injectors = injectorsOf(objects, configuration);
  // A rule for every group would take any Job for a probe, so only rules that name the group count.
  const probes = (group: string, plural: string): boolean =>
    group.includes('.') &&
    failClosed.some((entry) =>
      list(entry.rules).some((rule) => creates(rule, group, plural) && rule.apiGroups.includes(group)),
    );
  const checkJobs = (objects.view(probingJobs).get(service?.namespace) ?? [])
    .filter(({ job, group, plural }) => !injectors.includes(job) && probes(group, plural))
    .map(({ job }) => job);
  const backends = service ? resourcesOf(selectedBy(objects, service)) : [];
  return { configuration, service, backends, injectors, checkJobs: [...new Set(checkJobs)], entries, failClosed };
}

export function admissionWebhooks(objects: ObjectIndex): Webhook[] {
  return admissionConfigurations(objects)
    .sort((a, b) => compareText(a.key, b.key))
    .flatMap((configuration) => {
      const services = new Map(
        references(objects, configuration, 'server').map((each) => [each.holder, targetOf(objects, each)]),
      );
      const byService = groupBy(list(configuration.body.webhooks).map(record), (entry) => services.get(entry));
      return [...byService].map(([service, entries]) => describe(objects, configuration, service, entries));
    });
}

export function conversionWebhookOf(objects: ObjectIndex, crd: Resource): Webhook | undefined {
  const service = targetBy(objects, crd, 'server');
  return service && describe(objects, crd, service);
}
