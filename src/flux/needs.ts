// What a Kustomization needs before it can apply anything: its source, its keys and its account.
import { Problem } from '../chart/declarations';
import { groupBy } from '../manifest/json';
import { labelOf, Resource } from '../manifest/resource';
import { ObjectIndex } from '../model/object-index';
import { allReferences } from '../model/references';
import { madeAt, targetBy, targetOf } from '../model/resolve';
import { junction } from '../plan/edge';
import { appliedFirst, Tie } from '../plan/layers/ties';
import { RootSettings } from './kustomization';
import { FluxSyncOptions } from './props';

function bringing(objects: ObjectIndex, group: string, kind: string, namespace: string, name?: string): Resource[] {
  if (name === undefined) return [];
  const address = { group, kind, namespace, name };
  return [targetOf(objects, address) ?? madeAt(objects, address).map(({ maker }) => maker)].flat();
}

function bindingsOf(objects: ObjectIndex, namespace: string, account: string | undefined): Resource[] {
  return (account === undefined ? [] : allReferences(objects, 'subject'))
    .filter(
      (subject) => subject.kind === 'ServiceAccount' && subject.name === account && subject.namespace === namespace,
    )
    .map(({ from }) => from);
}

function needsOf(objects: ObjectIndex, namespace: string, options: FluxSyncOptions): Resource[] {
  return [
    ...bringing(objects, '', 'ServiceAccount', namespace, options.serviceAccountName),
    ...bringing(objects, '', 'Secret', namespace, options.decryption?.secretName),
  ];
}

function stranded(needer: string, resource: Resource, fix: string): Problem {
  const cause = `${needer} needs ${labelOf(resource)} before it can apply anything, and would itself have to install it`;
  return { id: 'credentials-behind-root', cause, fix: `${fix}, or waive this if the cluster has it`, isWaivable: true };
}

export function rootProblems(
  objects: ObjectIndex,
  { source, namespace, defaults }: RootSettings,
  isApplied: (resource: Resource) => boolean,
): Problem[] {
  const sources = bringing(objects, 'source.toolkit.fluxcd.io', source.kind, source.namespace, source.name);
  const logins = sources.flatMap(({ body }) =>
    bringing(objects, '', 'Secret', source.namespace, body.spec?.secretRef?.name),
  );
  return [...sources, ...logins, ...needsOf(objects, namespace, defaults)]
    .filter(isApplied)
    .map((resource) => stranded('the root', resource, "move it to the root's chart"));
}

/** @param members the objects of one chart */
export function needsOfChart(
  objects: ObjectIndex,
  { namespace, defaults }: RootSettings,
  options: FluxSyncOptions,
  members: readonly Resource[],
): { ties: Tie[]; errors: Problem[] } {
  const [{ unit }] = members;
  const ofRoot = new Set([
    ...needsOf(objects, namespace, defaults),
    ...bindingsOf(objects, namespace, defaults.serviceAccountName),
  ]);
  const needs = needsOf(objects, namespace, options).filter((each) => !ofRoot.has(each));
  const rights = bindingsOf(objects, namespace, options.serviceAccountName).filter((each) => !ofRoot.has(each));
  const isOwn = groupBy([...needs, ...rights], (each) => each.unit === unit);
  const start = junction(`Kustomization of ${unit}`);
  const ties: Tie[] = (isOwn.get(false) ?? []).map((before) => appliedFirst(before, start, 'Flux needs that for it'));
  if (ties.length > 0) for (const after of members) ties.push(appliedFirst(start, after, ''));
  // Whoever lacks the right to bind any role is refused a binding, even in a dry run, until its role is there.
  for (const binding of options.serviceAccountName ? members.filter(({ kind }) => kind.endsWith('RoleBinding')) : []) {
    const role = targetBy(objects, binding, 'role');
    if (role) ties.push(appliedFirst(role, binding, 'it grants that role'));
  }
  const own = needs.filter((each) => each.unit === unit);
  return { ties, errors: own.map((each) => stranded(`chart ${unit}`, each, 'move it to another chart')) };
}
