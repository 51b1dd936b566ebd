import { waveOf } from '../../deployers/argo-cd/waves';
import { errorAt, Finding, formatOrigin, warningAt } from '../../findings/finding';
import { someOf } from '../../findings/wording';
import { PROVIDES } from '../../manifest/annotations';
import { appendTo, groupBy, KubeObject } from '../../manifest/json';
import { isBuiltInGroup } from '../../manifest/kinds';
import { isCrd, isNamespace, labelOf, Resource } from '../../manifest/resource';
import { ObjectIndex } from '../../model/object-index';
import { resolve } from '../../model/resolve';
import { resolveKind } from '../../model/resolve-kind';
import { kindsBroughtInTime } from '../../model/run-time-kinds';
import { schemaInCrd } from '../../schema/crd';
import { Target } from '../target';
import { isSuperseded } from './compact-crds';
import { missingClasses, takenClass } from './preflight-classes';
import { rivalsIn } from '../../model/repeats';

export interface Preflight {
  readonly findings: readonly Finding[];
  /** Namespaces that do not exist yet. */
  readonly absentNamespaces: ReadonlySet<string>;
  /** Those of them that an object will make in the cluster, as an Application or a HelmRelease may. */
  readonly lateNamespaces: ReadonlySet<string>;
}

function neededBy(users: readonly Resource[]): string {
  return `needed by ${someOf(users.map(labelOf))}`;
}

/** Whether `apply` sends one object before the other, or side by side with it. */
function comesInTime({ order }: Target, provider: Resource, user: Resource): boolean {
  const [from, to] = [order.platform.unitOf(provider)!, order.platform.unitOf(user)!];
  if (from === to) return provider.position < user.position;
  return !order.platform.isDeclaredBefore(to, from) || order.stageOf(to) === order.stageOf(from);
}

/** A guess counts only where the planner, had it chosen these waves, would have declared it in an annotation. */
function kindsInTime(objects: ObjectIndex): Map<Resource, string[]> {
  return kindsBroughtInTime(objects, ({ body }) => waveOf(body));
}

function unservedKinds(target: Target, live: ReadonlyMap<string, KubeObject>): Finding[] {
  const { connection, objects } = target;
  const unserved = new Map<string, Resource[]>();
  for (const resources of objects.kinds) {
    const { group, kind } = resources[0];
    const lacking = resources.filter((each) => !connection.serves(each));
    if (lacking.length === 0) continue;
    const { definitions, makers, infer } = resolveKind(objects, group, kind);
    const likely = infer().providers.filter((each) =>
      objects.view(kindsInTime).get(each)?.includes(`${group}/${kind}`),
    );
    for (const resource of lacking) {
      const { apiVersion } = resource.body;
      const serves = (definition: Resource): boolean => {
        const body = isSuperseded(definition, live.get(definition.key)) ? live.get(definition.key)! : definition.body;
        return isCrd(definition)
          ? schemaInCrd(body, apiVersion).servedVersions.includes(apiVersion)
          : `${group}/${body.spec.version}` === apiVersion;
      };
      // No chart waits for another on a guess.
      const providers = [
        ...definitions.filter(serves),
        ...makers,
        ...likely.filter(({ unit }) => unit === resource.unit),
      ];
      if (!providers.some((provider) => comesInTime(target, provider, resource)))
        appendTo(unserved, `${kind} (${apiVersion})`, resource);
    }
  }
  return [...unserved].map(([name, users]) => {
    const [{ group, kind }] = users;
    const cause = `the cluster does not serve ${name}, and no earlier object brings it: ${neededBy(users)}`;
    const version = connection.versionOf(users[0]);
    const install =
      `install its CRD first; if an earlier object makes it appear, ` +
      `say so with Waves.of(x).provides or the annotation ${PROVIDES}: ${group}/${kind}`;
    const fix = version
      ? `use ${version}, which the cluster serves`
      : isBuiltInGroup(group)
        ? 'check the kind and the version of Kubernetes'
        : install;
    return errorAt(users[0], 'missing-crd', cause, fix);
  });
}

async function checkNamespaces(target: Target): Promise<Preflight> {
  const { connection, objects } = target;
  const resources = objects.own;
  const users = groupBy(resources, ({ namespace }) => namespace);
  users.delete('');
  const [early, lateNamespaces] = [new Map<string, Resource[]>(), new Set<string>()];
  for (const [name, inside] of users) {
    const { status, object, makers } = resolve(objects, { group: '', kind: 'Namespace', namespace: '', name });
    if (status === 'built-in') {
      users.delete(name);
      continue;
    }
    const providers = [...objects.appliedCopiesOf(object), ...makers];
    const needy = inside.filter((user) => !providers.some((provider) => comesInTime(target, provider, user)));
    if (needy.length > 0) early.set(name, needy);
    if (makers.length > 0) lateNamespaces.add(name);
  }
  if (users.size === 0) return { findings: [], absentNamespaces: new Set(), lateNamespaces };

  const { items, isWhole } = await connection.kubectl.getAllowed(['namespaces', '--', ...users.keys()]);
  if (!isWhole) {
    // Someone who may deploy into a namespace often may not read it.
    const cause = 'cannot tell whether the namespaces exist, as you may not read them';
    const unread = warningAt(resources[0], 'unchecked-namespace', cause, 'make sure that they do');
    return { findings: [unread], absentNamespaces: new Set(), lateNamespaces };
  }
  const live = new Map(items.map((item) => [item.metadata.name, item]));
  const findings = [...users].flatMap(([name, [first]]) => {
    if (live.get(name)?.metadata.deletionTimestamp)
      return [errorAt(first, 'missing-namespace', `namespace ${name} is being deleted`, 'wait until it is gone')];
    const needy = early.get(name);
    if (live.has(name) || !needy) return [];
    const cause = `namespace ${name} does not exist, and no earlier object creates it: ${neededBy(needy)}`;
    const fix = `add a Namespace to the chart, or run kubectl create namespace ${name}`;
    return [errorAt(needy[0], 'missing-namespace', cause, fix)];
  });
  return { findings, absentNamespaces: new Set([...users.keys()].filter((name) => !live.has(name))), lateNamespaces };
}

/** Each would undo the other. Equal ones lose nothing, and kubectl takes them, so only `check` refuses those. */
function conflictingDefinitions({ objects }: Target): Finding[] {
  return rivalsIn(objects).map(({ first, again }) => {
    const cause = `${labelOf(again)} is also defined, differently, at ${formatOrigin(first.origin)}`;
    const fix = `keep one of them${first.unit === again.unit ? '' : ', or pick the charts for this cluster with --chart'}`;
    return (isNamespace(again) ? warningAt : errorAt)(again, 'rival-definitions', cause, fix);
  });
}

/**
 * The server reads a server-side apply as YAML, and kubectl sends these unescaped. U+0085 would become
 * a space, and the rest are refused.
 */
function unsendableCharacter(resource: Resource): Finding[] {
  const [character] = /[\u007f-\u009f\ufffe\uffff]/.exec(JSON.stringify(resource.body)) ?? [];
  if (!character || !resource.body.metadata.name) return [];
  const code = character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0');
  const cause = `${labelOf(resource)} holds U+${code}, which server-side apply cannot carry`;
  const fix = "remove it, or put the value in base64 in a ConfigMap's binaryData or a Secret's data";
  return [errorAt(resource, 'unsendable-character', cause, fix)];
}

/** Compares what the objects leave to others with what the cluster has. Changes nothing. */
export async function preflight(target: Target, live: ReadonlyMap<string, KubeObject>): Promise<Preflight> {
  const resources = target.charts.flatMap((chart) => chart.resources);
  const [namespaces, classes] = await Promise.all([checkNamespaces(target), missingClasses(target)]);
  const findings = [
    ...conflictingDefinitions(target),
    ...resources.flatMap(unsendableCharacter),
    ...unservedKinds(target, live),
    ...namespaces.findings,
    ...resources.flatMap((resource) => takenClass(resource, live.get(resource.key))),
    ...classes,
  ];
  return { ...namespaces, findings };
}
