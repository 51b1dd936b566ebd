import { strictestFor } from '../../deployers/apply';
import { isMadeAnew } from '../../deployers/tasks';
import { errorAt, Finding, warningAt } from '../../findings/finding';
import { list, record, text, Untyped } from '../../manifest/json';
import { labelOf, Resource } from '../../manifest/resource';
import { deletesClaims, hasClaimTemplates, lostWith } from '../../model/data';
import { ObjectIndex } from '../../model/object-index';
import { containersOf, podTemplateOf } from '../../model/pods';
import { references } from '../../model/references';
import { Reference } from '../../model/references/reference';
import { targetOf } from '../../model/resolve';
import { ChangeSet, HarmRule, isRunAsHook } from '../change';
import { Update } from '../sides';
import { firstOf } from '../wording';

/** Where Traefik keeps its ACME accounts and certificates: each file, with its resolver and its claim. */
function acmeStoresOf(objects: ObjectIndex, workload: Resource): string[] {
  const pod = podTemplateOf(workload.body)?.spec ?? {};
  return containersOf(pod).flatMap((container) =>
    list(container.args).flatMap((argument) => {
      const [, resolver, file] = /^--certificatesresolvers\.([^.]+)\.acme\.storage=(.*)/i.exec(text(argument)) ?? [];
      const mount = file && list(container.volumeMounts).findLast((one) => file.startsWith(`${one?.mountPath}/`));
      const claim =
        mount && references(objects, workload, 'claim').find(({ holder }) => holder.name === mount.name)?.name;
      return claim ? [`${file.slice(mount.mountPath.length + 1)} of resolver ${resolver} on claim ${claim}`] : [];
    }),
  );
}

function mountsOf({ body }: Resource): Record<string, Untyped>[] {
  return containersOf(podTemplateOf(body)?.spec ?? {}).flatMap(({ volumeMounts }) => list(volumeMounts).map(record));
}

function checkDataLeftBehind({ before, after, fields }: Update, changes: ChangeSet): Finding[] {
  const label = labelOf(after);
  const keptStores = acmeStoresOf(changes.after, after);
  const stores = acmeStoresOf(changes.before, before).filter((store) => !keptStores.includes(store));
  if (stores.length > 0) {
    const cause = `${label} no longer uses the ACME store ${firstOf(stores)}, so its certificates are ordered again`;
    const fix = "keep the claim, the resolver's name and the authority, or mind the authority's rate limits";
    return [warningAt(after, 'acme-store-changed', cause, fix)];
  }
  // Most changes are to an image, and need not pay for finding every reference.
  if (!fields.some(({ pattern }) => pattern.includes('.volumes'))) return [];
  // A claim that is removed too has a finding of its own.
  const isRemoved = (claim: Reference): boolean => !!targetOf(changes.before, claim) && !targetOf(changes.after, claim);
  const mounted = references(changes.after, after, 'claim').map(({ name }) => name);
  const left = references(changes.before, before, 'claim').filter(
    (claim) => !mounted.includes(claim.name) && !isRemoved(claim),
  );
  if (left.length === 0) return [];
  const claims = left.map(({ name }) => name);
  const paths = mountsOf(before).flatMap(({ name, mountPath }) =>
    left.some(({ holder }) => holder.name === name) ? mountPath : [],
  );
  // Pods that find another volume at that path start empty.
  const report = mountsOf(after).some(({ mountPath }) => paths.includes(mountPath)) ? errorAt : warningAt;
  const cause = `${label} no longer mounts the claim ${firstOf(claims)}, so its pods do not see the data there`;
  return [report(after, 'data-left-behind', cause, 'keep the claim, or copy the data first')];
}

/** A StatefulSet's pods have a claim for each template whether they mount it or not. */
function checkTemplateMounts({ before, after }: Update): Finding[] {
  const templates = list(before.body.spec?.volumeClaimTemplates).map((template) => template?.metadata?.name);
  if (templates.length === 0) return [];
  const mounts = mountsOf(after);
  const left = mountsOf(before).filter(
    ({ name }) => templates.includes(name) && !mounts.some((now) => now.name === name),
  );
  if (left.length === 0) return [];
  const cause = `${labelOf(after)} no longer mounts its claims ${left[0].name}, so its pods do not see the data there`;
  return [errorAt(after, 'data-left-behind', cause, 'keep the mount, or copy the data first')];
}

function checkScaleDown({ before, after }: Update): Finding[] {
  const [old, now] = [before.body.spec?.replicas ?? 1, after.body.spec?.replicas ?? 1];
  if (now >= old || !hasClaimTemplates(after) || !deletesClaims(after, 'whenScaled')) return [];
  const cause = `${labelOf(after)} goes from ${old} to ${now} replicas, and whenScaled deletes the spare claims`;
  return [errorAt(after, 'data-removed', cause, 'set whenScaled to Retain first, or save the data')];
}

function isRemadeEachSync(changes: ChangeSet, resource: Resource): boolean {
  return isRunAsHook(changes, resource) && isMadeAnew(strictestFor(changes.deployerOf(resource)), resource.body);
}

export const dataInHooks: HarmRule = (changes) =>
  [...changes.updates.values()].flatMap(({ before, after }): Finding[] => {
    const lost =
      isRemadeEachSync(changes, after) && !isRemadeEachSync(changes, before) && lostWith(changes.after, after);
    if (!lost) return [];
    const cause = `${labelOf(after)} becomes a hook, so Argo CD and Helm delete it, and ${lost}, to make it anew`;
    return [errorAt(after, 'data-removed', cause, 'give it an earlier wave instead')];
  });

export const abandonedData: HarmRule = (changes) =>
  [...changes.updates.values()]
    .filter(({ after }) => podTemplateOf(after.body) && !isRunAsHook(changes, after))
    .flatMap((update) => [
      ...checkDataLeftBehind(update, changes),
      ...checkTemplateMounts(update),
      ...checkScaleDown(update),
    ]);
