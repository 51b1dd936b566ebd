import { StoredChart } from '../bundle/charts';
import { phaseOf } from '../model/hooks';
import { KubeObject, list, text } from '../manifest/json';
import { isKind, labelOf, Resource } from '../manifest/resource';
import { displacedCrds } from './compact-crds';
import { Connection } from './connection';
import { Deadline } from './deadline';
import { count, formatDuration, Progress } from './progress';
import { remove } from './remove';
import { Precious, preciousKindOf, retentionMarkOf } from './retention';
import { isCrd, isNamespace, resourcesOf, Step } from './steps';

const SYSTEM_NAMESPACES = ['default', 'kube-system', 'kube-public', 'kube-node-lease'];

export interface Removal {
  /** The install's steps in reverse, each with only what exists and may go. */
  readonly steps: readonly Step[];
  /** What stays, with the reason. */
  readonly kept: ReadonlyMap<Resource, string>;
  /** What a deletion takes with it, or breaks, beyond the objects listed. */
  readonly cautions: readonly string[];
}

export interface RemovalOptions {
  readonly alsoDelete: ReadonlySet<Precious>;
  /** The charts that were not picked. */
  readonly otherCharts: readonly StoredChart[];
}

/** The objects that an install has left in the cluster. Each is asked for in a version that is still served. */
async function readInstalled(
  connection: Connection,
  resources: readonly Resource[],
): Promise<Map<Resource, KubeObject>> {
  return connection.read(resources.filter((resource) => resource.body.metadata.name && connection.serves(resource)));
}

function inServedVersion(connection: Connection, resource: Resource): Resource {
  const apiVersion = connection.serves(resource) ? undefined : connection.versionOf(resource);
  return apiVersion ? { ...resource, body: { ...resource.body, apiVersion } } : resource;
}

/** Whether deleting a Namespace or a CRD would delete the other object too. */
function contains(container: Resource, other: Resource): boolean {
  if (isNamespace(container)) return other.namespace === container.name;
  return (
    isCrd(container) && other.group === container.body.spec?.group && other.kind === container.body.spec?.names?.kind
  );
}

function cautionOf(resource: Resource, live: KubeObject): string[] {
  if (isNamespace(resource)) return [`${labelOf(resource)} takes everything in it, whoever put it there`];
  if (isCrd(resource)) return [`${labelOf(resource)} takes every ${live.spec?.names?.kind} in the cluster`];
  const cascades = list(live.metadata.finalizers).some((finalizer) =>
    text(finalizer).startsWith('resources-finalizer.argocd.argoproj.io'),
  );
  return isKind(resource, 'argoproj.io', 'Application') && cascades
    ? [`${labelOf(resource)} takes what Argo CD deployed for it`]
    : [];
}

function titleOf({ name }: StoredChart): string {
  return name === undefined ? 'a file outside the charts' : `chart ${name}`;
}

function dependentCautions(steps: readonly Step[], otherCharts: readonly StoredChart[]): string[] {
  const going = new Set(steps.map(({ chart }) => chart.name));
  return otherCharts.flatMap((chart) =>
    chart.after
      .filter((name) => going.has(name))
      .map(
        (name) =>
          `${titleOf(chart)} depends on chart ${name} and is not being deleted: if it is installed, it may stop working`,
      ),
  );
}

/** Works out what `delete` would do. Changes nothing. */
export async function planRemoval(
  connection: Connection,
  installSteps: readonly Step[],
  { alsoDelete, otherCharts }: RemovalOptions,
): Promise<Removal> {
  const seen = new Set<string>();
  const steps = installSteps
    .map((step) => {
      const firsts = step.resources.filter(({ key }) => !seen.has(key) && seen.add(key));
      return { ...step, resources: firsts.map((resource) => inServedVersion(connection, resource)).reverse() };
    })
    .reverse();
  const live = await readInstalled(
    connection,
    steps.flatMap(({ resources }) => resources),
  );
  const displaced = alsoDelete.has('crds') ? await displacedCrds(connection, [...live.keys()]) : new Map();

  const others = otherCharts.flatMap((chart) =>
    resourcesOf(chart, connection)
      .filter(({ body }) => phaseOf(body))
      .map((resource) => ({ chart, resource })),
  );
  const otherOwners = new Map(others.map(({ chart, resource }) => [resource.key, chart]));

  const kept = new Map<Resource, string>();
  for (const [resource, body] of live) {
    const precious = preciousKindOf(resource);
    const mark = retentionMarkOf(resource) ?? retentionMarkOf({ ...resource, body });
    const otherOwner = otherOwners.get(resource.key);
    if (otherOwner) kept.set(resource, `${titleOf(otherOwner)} defines it too, and is not being deleted`);
    else if (precious && !alsoDelete.has(precious)) kept.set(resource, `pass --${precious} to delete it`);
    else if (displaced.has(resource))
      kept.set(resource, 'it is not our compact CRD, but one that someone else installed');
    else if (isNamespace(resource) && SYSTEM_NAMESPACES.includes(resource.name))
      kept.set(resource, 'it belongs to Kubernetes');
    else if (!precious && mark) kept.set(resource, `it is marked ${mark}`);
  }

  const containers = [...live.keys()].filter(
    (resource) => !kept.has(resource) && (isNamespace(resource) || isCrd(resource)),
  );
  const tenants = others
    .map(({ resource }) => resource)
    .filter((other) => !seen.has(other.key) && containers.some((container) => contains(container, other)));
  const staying = [...kept.keys(), ...(await readInstalled(connection, tenants)).keys()];
  for (const container of containers) {
    // A StatefulSet's claims are in no bundle, so ask the cluster.
    const guardsClaims = isNamespace(container) && !alsoDelete.has('claims');
    const [claim] = guardsClaims
      ? await connection.kubectl.get(['persistentvolumeclaims', `--namespace=${container.name}`])
      : [];
    const tenant = staying.find((other) => contains(container, other));
    if (claim) kept.set(container, `it holds claim ${claim.metadata.name}: pass --claims as well`);
    else if (tenant) kept.set(container, `${labelOf(tenant)} would go with it`);
  }

  const goes = (resource: Resource): boolean => live.has(resource) && !kept.has(resource);
  const going = steps
    .map((step) => ({ ...step, resources: step.resources.filter(goes) }))
    .filter(({ resources }) => resources.length > 0);
  const cautions = [...live]
    .filter(([resource]) => goes(resource))
    .flatMap(([resource, body]) => cautionOf(resource, body));
  return { steps: going, kept, cautions: [...cautions, ...dependentCautions(going, otherCharts)] };
}

/** Each wave is gone before the next is touched, so an operator is still there to release its resources' finalizers. */
export async function uninstall(
  connection: Connection,
  { steps }: Removal,
  timeoutMs: number,
  progress: Progress,
): Promise<void> {
  for (const { title, resources } of steps) {
    const deadline = new Deadline(timeoutMs);
    await remove(connection, resources, title, deadline, progress);
    progress.line(`${title}: ${count(resources.length, 'object')} deleted in ${formatDuration(deadline.elapsedMs)}`);
  }
}
