import { appendTo } from '../../manifest/json';
import { Resource } from '../../manifest/resource';
import { isReadWhole } from '../child-units';
import { isFluxObject } from '../flux';
import { automaticReleases, described, Described, knowledge } from '../knowledge';
import { ObjectIndex } from '../object-index';
import { crdCreators } from '../operators';
import { chartsInstalledBy } from '../provided-kinds';
import { holders, whoCan } from '../rbac';
import { argumentsOf, resourcesOf, Workload } from '../workloads';

/** An object that could install CRDs, with the name of what it installs. */
interface Installer {
  readonly resource: Resource;
  readonly name: string;
  /** It all but surely installs some. */
  readonly bringsCrds: boolean;
}

const OPERATOR_NAME = /(^|-)(operator|controller|crds?)(-|$)/;
const SAYS_NOTHING = /^(.{0,3}|apps|core|config|operator|operators|openshift|kubernetes|xk8s|helm|example|cluster)$/;

const letters = (name: string): string => name.toLowerCase().replace(/[^a-z0-9]/g, '');

/** As `s3-chart` is for the group `s3.services.k8s.aws`, or `cluster-sizer` for the kind ClusterSizerController. */
function isShortFor(name: string, group: string, kind: string): boolean {
  const [label] = group.split('.');
  const isAbbreviation = label.length <= 3 && !/^(k8s|app|api|db)$/.test(label) && name.split('-').includes(label);
  return isAbbreviation || (name.includes('-') && letters(kind).startsWith(letters(name)));
}

/** What installs a chart or a folder that we have no facts about. An operator package may bring more than we know. */
function unknownReleases(objects: ObjectIndex): Installer[] {
  const { charts } = objects.view(knowledge);
  const isOpen = ({ resource }: Described): boolean => !(isFluxObject(resource.body) && isReadWhole(objects, resource));
  return objects
    .view(described)
    .filter(isOpen)
    .flatMap(({ resource, facts }) =>
      chartsInstalledBy(resource.body, facts)
        .filter((name) => facts.installsOperators || !charts.has(name))
        .map((name) => ({ resource, name, bringsCrds: facts.installsOperators ?? OPERATOR_NAME.test(name) })),
    );
}

/** A Job that is given the right to create CRDs, and not just every right, or that speaks of them, makes some. */
function creatingWorkloads(objects: ObjectIndex): Installer[] {
  const jobs = new Set(
    holders(whoCan(objects, ['create'], 'apiextensions.k8s.io', 'customresourcedefinitions'), 'task'),
  );
  const speaksOfCrds = (job: Workload): boolean =>
    job.life === 'task' && /\bcrds?\b/i.test([job.resource.name, ...argumentsOf(job)].join(' '));
  return [...objects.view(crdCreators)]
    .filter(({ life }) => life !== 'dormant')
    .map((workload) => ({
      resource: workload.resource,
      name: workload.resource.name,
      bringsCrds: jobs.has(workload) || speaksOfCrds(workload),
    }));
}

function installers(objects: ObjectIndex): Installer[] {
  return [...unknownReleases(objects), ...creatingWorkloads(objects)];
}

/** Whatever could install any CRD at all, for all that the manifests show. */
export function possibleInstallers(objects: ObjectIndex): Resource[] {
  return resourcesOf(objects.view(installers));
}

/**
 * The installers whose name or permissions point to a kind.
 * A well-known kind is usually in the cluster already, so it takes more evidence.
 */
export function likelyProviders(objects: ObjectIndex, group: string, kind: string, wellKnown: boolean): Resource[] {
  const hints = [kind, ...group.split('.')].map(letters).filter((hint) => !SAYS_NOTHING.test(hint));
  const plural = objects.pluralOf(group, kind);
  const granted = [plural, '*'].flatMap((resource) => whoCan(objects, [], group, resource));
  const users = new Set(holders(granted).map(({ resource }) => resource));
  const clients = new Set(holders(whoCan(objects, ['create'], group, plural)).map(({ resource }) => resource));
  const candidates = objects.view(installers).filter(({ resource }) => resource.group !== group);
  const alike = candidates.filter(({ resource, name, bringsCrds }) => {
    const isNamedAlike = hints.some((hint) => letters(name).includes(hint)) || isShortFor(name, group, kind);
    // Many programs make a well-known kind for themselves, and are named after the project that they work with.
    const usesKind = users.has(resource) && !(wellKnown && clients.has(resource));
    return wellKnown ? isNamedAlike && (bringsCrds || usesKind) : isNamedAlike || usesKind;
  });
  return resourcesOf(alike);
}

/** Those, or else all that bring CRDs. */
export function guessedProviders(objects: ObjectIndex, group: string, kind: string, wellKnown: boolean): Resource[] {
  const likely = likelyProviders(objects, group, kind, wellKnown);
  if (likely.length > 0 || wellKnown) return likely;
  return resourcesOf(
    objects.view(installers).filter(({ resource, bringsCrds }) => bringsCrds && resource.group !== group),
  );
}

const CRD_CHART = /-(crds?|base)$/;

export interface ChartsOfProject {
  readonly project: string;
  readonly crdCharts: readonly Resource[];
  readonly users: readonly Resource[];
}

/** Many projects ship their CRDs as a chart of their own, named like `linkerd-crds` or `istio-base`. */
export function crdChartsFor(objects: ObjectIndex, releases: readonly Described[]): ChartsOfProject[] {
  const namesOf = ({ resource, facts }: Described): string[] => chartsInstalledBy(resource.body, facts);
  const projectOf = (chart: string): string => chart.slice(0, 5);
  const [crdCharts, users] = [new Map<string, Described[]>(), new Map<string, Described[]>()];
  for (const release of objects.view(automaticReleases))
    for (const name of namesOf(release)) if (CRD_CHART.test(name)) appendTo(crdCharts, projectOf(name), release);
  for (const release of releases)
    for (const name of namesOf(release)) if (!CRD_CHART.test(name)) appendTo(users, projectOf(name), release);
  return [...users].map(([project, some]) => ({
    project,
    crdCharts: resourcesOf(crdCharts.get(project) ?? []),
    users: resourcesOf(some),
  }));
}
