// Deletions that never end, because what has to finish them goes first.
import { hookOf } from '../../deployers/argo-cd/hooks';
import { normalizeRepoUrl } from '../../deployers/argo-cd/repo-url';
import { deploysOthers } from '../../deployers/definitions';
import { destroys } from '../../deployers/fate';
import { errorAt, Finding, warningAt } from '../../findings/finding';
import { appendTo, list, text } from '../../manifest/json';
import { labelOf, labelsOf, Resource } from '../../manifest/resource';
import { holdsData } from '../../model/data';
import { ARGO, SECRET_TYPE_LABEL } from '../../model/ecosystems/argo-cd';
import { customKinds } from '../../model/knowledge';
import { ObjectIndex } from '../../model/object-index';
import { operated } from '../../model/operators';
import { permissions } from '../../model/rbac';
import { isMet } from '../../model/resolve';
import { resolveKind } from '../../model/resolve-kind';
import { Unit } from '../../model/unit';
import { resourcesOf } from '../../model/workloads';
import { ChangeSet, HarmRule } from '../change';
import { isDeletedAfter, secretField } from '../fate/projects';
import { counterpart } from '../sides';
import { firstOf } from '../wording';

const LATER = 'remove it in a later change';

function titlesOf(units: readonly Unit[]): string {
  return firstOf(units.map(({ application, bundleName, name }) => application?.name ?? bundleName ?? name));
}

/** Argo CD looks an Application's project up before it deletes anything for it. */
export const missedProjects: HarmRule = ({ before, removed, fates }) => {
  const projects = removed.filter(({ group, kind }) => group === ARGO && kind === 'AppProject');
  const hung = new Map<unknown, Unit[]>();
  for (const unit of projects.length > 0 ? before.platform.units : [])
    appendTo(hung, fates.owners.endings.missedProjectOf(unit)?.body, unit);
  return projects.flatMap((project): Finding[] => {
    if (!hung.has(project.body)) return [];
    const cause = `${labelOf(project)} goes at once, and without it Argo CD never finishes deleting the Application ${titlesOf(hung.get(project.body)!)}`;
    return [errorAt(project, 'deletion-hangs', cause, `${LATER}, or first give it Argo CD's finalizer`)];
  });
};

function hasDeleteHooks({ documents }: Unit): boolean {
  return documents.some(({ body }) => hookOf(body)?.types.some((type) => /^(pre|post)-?delete$/i.test(type)));
}

/** To run an Application's delete hooks, Argo CD renders it once more. Nothing else in a deletion needs the source. */
export const missedCredentials: HarmRule = ({ before, after, removed, fates }) => {
  const urlOf = ({ body }: Resource): string | undefined =>
    /^repo/.test(text(labelsOf(body)[SECRET_TYPE_LABEL])) ? normalizeRepoUrl(secretField(body, 'url')) : undefined;
  const opens = (secret: Resource, url: string): boolean => !!urlOf(secret) && url.startsWith(urlOf(secret)!);
  return removed
    .filter((each) => each.kind === 'Secret' && urlOf(each) && fates.mayGo(each))
    .flatMap((secret): Finding[] => {
      const needsIt = ({ repoURL }: { repoURL?: unknown }): boolean => {
        const url = normalizeRepoUrl(text(repoURL));
        return opens(secret, url) && !after.ofKind('', 'Secret').some((other) => opens(other, url));
      };
      const hung = before.platform.units.filter(
        (unit) =>
          unit.application?.sources.some(needsIt) && hasDeleteHooks(unit) && fates.owners.endings.isDeleted(unit),
      );
      if (hung.length === 0) return [];
      const cause = `${labelOf(secret)} goes, and Argo CD needs that repository to run the delete hooks of the Application ${titlesOf(hung)}`;
      return [warningAt(secret, 'deletion-hangs', cause, LATER)];
    });
};

/** For each custom resource, the workloads that act on it. */
function operatorsByResource(objects: ObjectIndex): Map<Resource, Resource[]> {
  const byResource = new Map<Resource, Resource[]>();
  for (const { resources, operators } of objects.view(operated))
    for (const resource of resources) for (const each of resourcesOf(operators)) appendTo(byResource, resource, each);
  return byResource;
}

/** The operator of a resource that goes, or the release that was not read and brings it, if that goes no later. */
function lostOperatorOf({ before, after, fates }: ChangeSet, resource: Resource): Resource | undefined {
  const { group, kind } = resource;
  const read = before.view(operatorsByResource).get(resource);
  const releases = (): Resource[] =>
    isMet(resolveKind(after, group, kind))
      ? []
      : resolveKind(before, group, kind).makers.filter((each) => deploysOthers(each.body) && fates.takesContents(each));
  const operators = read ?? releases();
  const goesFirst = (operator: Resource): boolean =>
    fates.mayGo(operator) &&
    !counterpart(operator, after) &&
    !isDeletedAfter(fates.held(operator, 'before'), fates.held(resource, 'before'));
  const hasSuccessor = (): boolean =>
    !!read && after.view(permissions).has(`${group}/${before.pluralOf(group, kind)}/status`);
  return operators.length > 0 && operators.every(goesFirst) && !hasSuccessor() ? operators[0] : undefined;
}

/** `apply` and `delete` take a resource before its operator, and the other deployers do not know to. */
export const strandedFinalizers: HarmRule = (changes) => {
  const { before, fates, alsoDelete } = changes;
  const isListed = ({ body }: Resource): boolean => list(body.metadata?.finalizers).length > 0;
  const hasFinalizer = (each: Resource): boolean =>
    isListed(each) ||
    holdsData(before, each) === 'yes' ||
    before.view(permissions).has(`${each.group}/${before.pluralOf(each.group, each.kind)}/finalizers`);
  const stranded = new Map<Resource, Resource[]>();
  for (const resource of alsoDelete || changes.removed.length === 0 ? [] : before.view(customKinds).flat()) {
    const operator = fates.of(resource).some(destroys) && hasFinalizer(resource) && lostOperatorOf(changes, resource);
    if (operator) appendTo(stranded, operator, resource);
  }
  return [...stranded].map(([operator, resources]) => {
    const isSure = resources.some(isListed);
    const cause = `${labelOf(operator)} may go before it has released ${isSure ? 'the' : 'any'} finalizer of ${firstOf(resources.map(labelOf))}, whose deletion then never ends`;
    return (isSure ? errorAt : warningAt)(operator, 'deletion-hangs', cause, `${LATER}, once its resources are gone`);
  });
};
