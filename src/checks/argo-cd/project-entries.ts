import { Fault, termFor, Terms } from '../../findings/value-checker';
import { KubeObject, list, text } from '../../manifest/json';
import { isBuiltInGroup, isKnownClusterScoped } from '../../manifest/kinds';
import { groupFix, hasWildcard } from './patterns';
import { accepts, asKnown, Destination, destinationsOf, isDenial, normalizeRepoPattern } from './project-rules';
import { hasCredentials } from './source-rules';

const show = (value: unknown): string => JSON.stringify(value);
const isEverything = (pattern: string): boolean => /^\*+$/.test(pattern);

function ineffective(cause: string, fix: string): Fault {
  return { id: 'ineffective-project-entry', cause, fix };
}

function openedBy(prop: string, denial: string, narrow: string): Fault {
  return {
    id: 'denial-permits-the-rest',
    cause: `in ${prop}, ${show(denial)} permits all that it does not deny, so ${show(narrow)} limits nothing`,
    fix: `remove the denial and list only what is permitted, or write "*" for ${show(narrow)} if all the rest is meant`,
  };
}

function repoWarnings(patterns: readonly string[]): Fault[] {
  const denials = patterns.filter(isDenial);
  const grants = patterns.filter((pattern) => !isDenial(pattern));
  const normal = patterns.map(normalizeRepoPattern);
  const problems = denials
    .filter((denial) => denial.startsWith('!oci://'))
    .map((denial) => [denial, denial.replace('oci://', '')])
    .filter(([, forCharts]) => !normal.includes(normalizeRepoPattern(forCharts)))
    .map(([denial, forCharts]) =>
      ineffective(
        `${show(denial)} in sourceRepos denies no chart, whose registry Argo CD names without a scheme`,
        `add ${show(forCharts)}`,
      ),
    );
  if (denials.length > 0 && grants.length > 0 && !grants.some(isEverything))
    problems.push(openedBy('sourceRepos', denials[0], grants[0]));
  return problems;
}

/** Whether `entry` certainly applies to the clusters of `other`. */
function reaches(entry: Destination, other: Destination): boolean {
  const cluster = asKnown(other);
  return (['server', 'name'] as const).some(
    (field) => isEverything(entry[field]) || (cluster[field] !== '' && accepts(entry[field], cluster[field])),
  );
}

function denialWarnings(entry: Destination, all: readonly Destination[]): Fault[] {
  const field = (['namespace', 'server', 'name'] as const).find((name) => isDenial(entry[name]));
  if (!field) return [];
  const others = all.filter((other) => other !== entry && (reaches(entry, other) || reaches(other, entry)));
  const denied = entry.namespace.slice(1);
  // Argo CD lets a denied namespace overrule other entries only where the entry's server matches.
  if (field === 'namespace' && !entry.server && others.some(({ namespace }) => accepts(namespace, denied))) {
    const cause =
      `the destination ${show(entry.namespace)} gives its cluster only by name, ` +
      'so it does not overrule another that permits the namespace';
    return [ineffective(cause, 'give it the server of that cluster')];
  }
  const grants = others.filter((other) => !Object.values(other).some(isDenial));
  const isOpenAnyway = (grant: Destination): boolean =>
    field === 'namespace' ? isEverything(grant.namespace) : isEverything(grant.server) || isEverything(grant.name);
  const narrow = grants.find((grant) => reaches(entry, grant) && accepts(entry.namespace, grant.namespace));
  if (!narrow || grants.some(isOpenAnyway)) return [];
  return [openedBy('destinations', entry[field], narrow[field] || narrow.server || narrow.name)];
}

function destinationWarnings(destinations: readonly Destination[]): Fault[] {
  const slashed = destinations.filter(({ server }) => server.endsWith('/'));
  return [
    ...slashed.map(({ server }) =>
      ineffective(`the destination ${show(server)} ends in "/", which no server does in Argo CD`, 'remove the "/"'),
    ),
    ...destinations.flatMap((entry) => denialWarnings(entry, destinations)),
  ];
}

const [DENIED_CLUSTER, DENIED_NAMESPACED] = ['clusterResourceBlacklist', 'namespaceResourceBlacklist'];
const KIND_LISTS = ['clusterResourceWhitelist', DENIED_CLUSTER, 'namespaceResourceWhitelist', DENIED_NAMESPACED];

/** The list in which a denied kind belongs, if it is in the other. Among the allowed ones, a stray does no harm. */
function rightList(field: string, group: string, kind: string): string | undefined {
  if (isKnownClusterScoped(group, kind)) return field === DENIED_NAMESPACED ? DENIED_CLUSTER : undefined;
  return isBuiltInGroup(group) && !hasWildcard(kind) && field === DENIED_CLUSTER ? DENIED_NAMESPACED : undefined;
}

function kindWarnings(field: string, entries: unknown, terms: Terms): Fault[] {
  return list(entries).flatMap((entry) => {
    const [group, kind] = [text(entry?.group), text(entry?.kind)];
    const other = rightList(field, group, kind);
    const fix = groupFix(group, kind) ?? (other && `move it to ${termFor(other, terms)}`);
    return fix ? [ineffective(`${kind} of group ${show(group)} in ${termFor(field, terms)} matches nothing`, fix)] : [];
  });
}

/** The entries of a project, as it is after patches, that Argo CD accepts and that do not do what they seem to. */
export function projectWarnings(project: KubeObject, terms: Terms = {}): Fault[] {
  const { spec } = project;
  return [
    ...repoWarnings(
      list(spec?.sourceRepos)
        .map(text)
        .filter((pattern) => !hasCredentials(pattern)),
    ),
    ...destinationWarnings(destinationsOf(project)),
    ...list(spec?.sourceNamespaces)
      .map(text)
      .filter(isDenial)
      .map((pattern) =>
        ineffective(`sourceNamespaces has ${show(pattern)}, and knows no denials`, 'list only what is permitted'),
      ),
    ...KIND_LISTS.flatMap((field) => kindWarnings(field, spec?.[field], terms)),
  ];
}
