// What stays without its footing: a webhook without its server, and objects without their namespace or their kind.
import { deploysOthers } from '../../deployers/definitions';
import { destroys } from '../../deployers/fate';
import { errorAt, Finding, warningAt } from '../../findings/finding';
import { groupBy, text } from '../../manifest/json';
import { isCrd, labelOf, Resource } from '../../manifest/resource';
import { customKinds } from '../../model/knowledge';
import { allReferences, namespaceReferences, references } from '../../model/references';
import { Reference } from '../../model/references/reference';
import { isMet, Resolution, resolve, targetOf } from '../../model/resolve';
import { resolveKind } from '../../model/resolve-kind';
import { resourcesOf, selectedBy } from '../../model/workloads';
import { ChangeSet, HarmRule } from '../change';
import { reasonFor } from '../fate';
import { counterpart } from '../sides';
import { firstOf } from '../wording';

/** The Service that the API server calls, or else the workload behind it, if the change deletes it. */
function lostServerOf({ before, after, fates }: ChangeSet, reference: Reference): Resource | undefined {
  const service = targetOf(before, reference);
  if (!service) return undefined;
  const now = counterpart(service, after);
  if (!now && fates.mayGo(service)) return isMet(resolve(after, reference)) ? undefined : service;
  const backends = resourcesOf(selectedBy(before, service));
  const areGone = backends.every((each) => fates.mayGo(each) && !counterpart(each, after));
  return areGone && selectedBy(after, now ?? service).length === 0 ? backends[0] : undefined;
}

function consequenceFor({ kind, body }: Resource): string {
  if (kind === 'APIService') return 'its API fails, and with that discovery and the deletion of namespaces';
  return kind === 'CustomResourceDefinition'
    ? `no ${text(body.spec?.names?.kind)} can be converted to another version`
    : 'the API server refuses every request that it should judge';
}

/** A webhook's configuration, an APIService or a CRD that stays, in the files or only in the cluster. */
export const lostServers: HarmRule = (changes) => {
  const { before, after, removed, fates } = changes;
  const callers = removed.length > 0 ? allReferences(before).filter(({ relation }) => relation === 'server') : [];
  return [...new Set(callers.map(({ from }) => from))].flatMap((old): Finding[] => {
    const now = counterpart(old, after);
    const calls = references(now ? after : before, now ?? old, 'server').filter(({ optional }) => !optional);
    const [lost] = calls.flatMap((each) => lostServerOf(changes, each) ?? []);
    if (!lost) return [];
    const outlives = !fates.mayGo(old) || (!destroys(fates.of(old)[0]) && destroys(fates.of(lost)[0]));
    if (!now && !outlives) return [];
    const stays = now ? '' : `. It stays, though it is removed too: ${reasonFor(fates.of(old))}`;
    const cause = `${labelOf(old)} still needs ${labelOf(lost)}, which is removed, so ${consequenceFor(old)}${stays}`;
    const { spec } = old.body;
    const isIdle = isCrd(old) && after.ofKind(text(spec?.group), text(spec?.names?.kind)).length === 0;
    const report = isIdle || resolve(after, lost).status === 'unknown' ? warningAt : errorAt;
    return [report(now ?? old, 'removed-but-used', cause, `keep it until this ${old.kind} is gone or calls another`)];
  });
};

/** What brought a namespace or a kind, unless that merely stays behind. */
function lostSourceOf({ before, after, fates }: ChangeSet, was: Resolution, is: Resolution): string | undefined {
  if (!isMet(was) || isMet(is) || is.mayBeThere) return undefined;
  const source = was.object ?? was.makers[0];
  if (source) {
    const stays = !counterpart(source, after) && !fates.mayGo(source);
    return stays ? undefined : labelOf(source);
  }
  const [unit] = was.makingUnits;
  const { body } = fates.owners.units.definitionOf(before.platform.unitOf({ unit: unit.name }), 'before') ?? {};
  return body && deploysOthers(body) && !fates.owners.endings.isLeftBehind(unit)
    ? `${body.kind} ${body.metadata.name}`
    : undefined;
}

function stillNeeding(
  users: readonly Resource[],
  what: string,
  source: string | undefined,
  isDeclared: boolean,
): Finding[] {
  if (!source) return [];
  const needs = `${firstOf(users.map(labelOf))} still ${users.length > 1 ? 'need' : 'needs'} ${what}`;
  const cause = isDeclared
    ? `${needs}, and ${source} is removed`
    : `${needs}, which ${source} no longer brings to a new cluster`;
  return [warningAt(users[0], 'removed-but-used', cause, 'keep it, or see that something else brings it')];
}

export const lostNamespacesAndKinds: HarmRule = (changes) => {
  const { before, after, removed, updates } = changes;
  if (removed.length === 0 && ![...updates.keys()].some(({ body }) => deploysOthers(body))) return [];
  const byNamespace = groupBy(
    namespaceReferences(after).filter(({ optional }) => !optional),
    ({ name }) => name,
  );
  const ofNamespaces = [...byNamespace].flatMap(([name, all]) => {
    const [was, is] = [before, after].map((side) => resolve(side, all[0]));
    const users = all.map(({ from }) => from);
    return stillNeeding(users, `the namespace ${name}`, lostSourceOf(changes, was, is), !!was.object);
  });
  const ofKinds = after.view(customKinds).flatMap((resources) => {
    const [{ group, kind }] = resources;
    const [was, is] = [before, after].map((side) => resolveKind(side, group, kind));
    return stillNeeding(resources, `the kind ${kind}`, lostSourceOf(changes, was, is), !!was.object);
  });
  return [...ofNamespaces, ...ofKinds];
};
