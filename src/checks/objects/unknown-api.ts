import { about, errorAt, Finding, warningAt } from '../../findings/finding';
import { BuiltInKind, livesIn, NEWEST_MINOR, OLDEST_MINOR } from '../../manifest/api-table';
import { labelOf, Resource } from '../../manifest/resource';
import { closestWord } from '../../manifest/spelling';
import { kubeVersionOf } from '../../model/kube-version';
import { isOwnApi } from '../../schema/built-in';
import { builtInKind, builtInKindsByName } from '../../schema/built-in/versions';
import { show } from '../../schema/field-report';
import { Check } from '../check';

const UNSTABLE = /v\d(alpha|beta)\d$/;

/**
 * With no version given it is only a warning, since an old cluster may still serve it.
 * @param gone the first version without it, or the table's first where it went before that
 */
function removed(resource: Resource, gone: number, minor: number | undefined, fix: string): Finding[] {
  const since = gone === OLDEST_MINOR ? 'Kubernetes no longer' : `no Kubernetes since 1.${gone}`;
  const cause = `${labelOf(resource)} is of ${resource.body.apiVersion}, which ${since} serves`;
  return [(minor !== undefined && minor >= gone ? errorAt : warningAt)(resource, 'removed-api', cause, fix)];
}

function unserved(resource: Resource, problem: string, fix: string): Finding[] {
  const { apiVersion } = resource.body;
  const cause = `apiVersion of ${labelOf(resource)} is ${show(apiVersion)}, ${problem}`;
  return [about(errorAt(resource, 'unserved-version', cause, fix), apiVersion)];
}

function fixAmong(versions: readonly BuiltInKind[], minor = NEWEST_MINOR): string {
  const served = versions.find((each) => livesIn(each, minor));
  return served ? `use ${served.apiVersion}` : 'remove it, or give the version that the cluster runs';
}

function inspectLifetime(
  resource: Resource,
  { since, until, kind }: BuiltInKind,
  minor: number | undefined,
): Finding[] {
  const fix = (): string => fixAmong(builtInKindsByName().get(kind)!, minor);
  if (until < (minor ?? NEWEST_MINOR)) return removed(resource, until + 1, minor, `${fix()}, and its fields`);
  if (minor === undefined || minor >= since) return [];
  return unserved(
    resource,
    `which has that kind only from Kubernetes 1.${since}, and the cluster runs 1.${minor}`,
    fix(),
  );
}

function isInTable(minor: number | undefined): boolean {
  return minor !== undefined && minor >= OLDEST_MINOR && minor <= NEWEST_MINOR;
}

function inspectVersion(resource: Resource, versions: readonly BuiltInKind[], minor: number | undefined): Finding[] {
  const { group, body } = resource;
  const isOfGroup = group === 'extensions' || versions.some((each) => each.group === group);
  // A kind that was stable before the table begins gets no new version, and loses none.
  const isSettled = versions.some(({ since, apiVersion }) => since === 0 && !UNSTABLE.test(apiVersion));
  if (isSettled && isOfGroup && UNSTABLE.test(body.apiVersion))
    return minor! < OLDEST_MINOR - 3
      ? []
      : removed(resource, OLDEST_MINOR, minor, `${fixAmong(versions)}, and its fields`);
  return isSettled || isInTable(minor) ? unserved(resource, 'which has no such kind', fixAmong(versions, minor)) : [];
}

function inspectUnknownKind(resource: Resource, minor: number | undefined): Finding[] {
  const { kind, body } = resource;
  if (kind === 'PodSecurityPolicy')
    return minor! < 25
      ? []
      : removed(resource, 25, minor, 'remove it, and label the namespace for Pod Security admission');
  const meant = closestWord(kind, [...builtInKindsByName().keys()]);
  const cause = `${body.apiVersion} has no kind ${show(kind)}`;
  if (meant) return [errorAt(resource, 'misspelt-kind', cause, `did you mean ${meant}?`)];
  if (!isInTable(minor)) return [];
  return unserved(
    resource,
    `which has no such kind in Kubernetes 1.${minor}`,
    'correct the kind, or give its own group',
  );
}

function inspect(resource: Resource, minor: number | undefined): Finding[] {
  const known = builtInKind(resource.body.apiVersion, resource.kind);
  if (known) return inspectLifetime(resource, known, minor);
  const versions = builtInKindsByName().get(resource.kind);
  return versions ? inspectVersion(resource, versions, minor) : inspectUnknownKind(resource, minor);
}

/** Kinds and versions that no CRD can supply, and that the cluster's Kubernetes does not serve. */
export const unknownApi: Check = ({ objects }) => {
  const minor = kubeVersionOf(objects);
  return objects.kinds.flatMap((resources) => {
    const [{ group, kind }] = resources;
    if (!isOwnApi(group) || objects.definitionOf(group, kind)) return [];
    const sound = new Set<string>();
    const findings: Finding[] = [];
    resources.forEach((resource) => {
      if (resource.external || sound.has(resource.body.apiVersion)) return;
      if (findings.length === findings.push(...inspect(resource, minor))) sound.add(resource.body.apiVersion);
    });
    return findings;
  });
};
