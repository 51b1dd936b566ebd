import { APPLY } from '../deployers/apply';
import { Deployer } from '../deployers/deployer';
import { asWarning, Finding, isError } from '../findings/finding';
import { Document, Doubt } from '../manifest/resource';
import { Application } from './application';
import { FluxObject } from './flux';

/** What is deployed in one go: a chart, an Argo CD Application, a Kustomization, a Helm release or a folder. */
export interface Unit {
  /** Unique in its platform. Empty for manifests that belong to nothing with a name. */
  readonly name: string;
  /** What a chart's files are called. Charts of several output folders may share it, and then their names differ. */
  readonly bundleName?: string;
  readonly documents: readonly Document[];
  readonly deployer: Deployer;
  /** False if some of its sources were not read, so that an object's absence proves nothing. */
  readonly complete: boolean;
  /** Its ApplicationSets whose Applications are not all known. */
  readonly unexpandedSets?: readonly Document[];
  /** The Helm charts among what was not read. */
  readonly unreadCharts?: readonly string[];

  /** What it is installed with, such as an output folder. Units of one site go to one cluster, unless they cannot. */
  readonly site: string;
  /** A site whose units may serve this one too, as the charts outside all environments do. */
  readonly outerSite?: string;
  /** The one cluster that the commands may use it on. */
  readonly cluster?: string;
  /** The minor version of Kubernetes that it was written for. Ask `kubeVersionOf`. */
  readonly kubeVersion?: number;
  /** Set if it is synced by itself, as an Application is. Otherwise it shares one line of waves with its site. */
  readonly sync?: Sync;

  /** The hooks that no install runs stay in its waves, because only Argo CD applies it. */
  readonly keepsAllHooks?: boolean;
  /** Its waves serve a first install alone, so they leave out what Helm runs only on an upgrade. */
  readonly firstInstall?: boolean;
  /** Its waves were chosen without regard to the other units, as in bundles before format 3. */
  readonly plannedAlone?: boolean;

  /** The Application or folder of a repository that it was read from, by name. A folder may hold several charts. */
  readonly source?: string;
  /** Its Argo CD Application, where that was read. */
  readonly application?: Application;
  /** Its Flux Kustomization or HelmRelease, where that was read or written. */
  readonly flux?: FluxObject;
  /** What its Kustomization lists in its inventory, and so may prune, but never applies. */
  readonly tracked?: readonly Document[];
  /** The unit that holds that Application or Flux object, or the ApplicationSet that makes it. */
  readonly parent?: Unit;
  /** The root Application, app of apps, folder of Applications or root Kustomization whose one deployer has it. */
  readonly root?: string;
  /** Nothing in its repository deploys it as it was read, so a fault in it may never reach a cluster. */
  readonly spare?: boolean;
  /** It is spare on purpose: an example, something put away, or an Application that was switched off. */
  readonly isShelved?: boolean;
  /** It lists Applications and what they deploy too, so no sync follows its waves. */
  readonly isUmbrella?: boolean;
  /** The charts that its repository installs by other means, such as a helmfile that starts the cluster. */
  readonly bootstrapCharts?: readonly string[];
  /** The namespaces that a script or a helmfile creates before Flux runs. They may include `ANY_NAMESPACE`. */
  readonly bootstrapNamespaces?: readonly string[];
  /** Argo CD's sync options for all its objects. */
  readonly syncOptions?: readonly string[];

  /** The units that the user has put before it. */
  readonly after: readonly string[];
  /** The units whose constructs it was given. They go to its cluster, and the order between them is inferred. */
  readonly uses: readonly string[];
}

/** How a unit with a line of waves to itself is deployed. */
export interface Sync {
  /** The cluster, as its deployer calls it. Empty for the deployer's own. */
  readonly destination: string;
  /** The namespace that its deployer runs in. */
  readonly deployerNamespace?: string;
  /** The namespace of the objects that name none. */
  readonly namespace?: string;
  /** Whether that namespace is created before its first object. */
  readonly createsNamespace?: boolean;
  /** The labels that its deployer puts on that namespace. */
  readonly namespaceLabels?: Readonly<Record<string, unknown>>;
  /** Whether its deployer undoes what changes in the cluster. */
  readonly healsItself?: boolean;
  /** The entries of Argo CD's `ignoreDifferences`. */
  readonly ignoredDifferences?: readonly unknown[];
  /** Whether what leaves the unit is deleted with nobody asked. */
  readonly prunes?: boolean;
  /** The kinds that it is declared to bring, as `group/Kind` or `group/*`. */
  readonly provides?: readonly string[];
}

/** A unit with no objects that `apply` deploys, and that has nothing to do with any other. */
export function emptyUnit(name: string): Unit {
  return { name, documents: [], deployer: APPLY, complete: true, site: '', after: [], uses: [] };
}

/** Whether it deploys objects that were not read, by itself or through Applications. */
export function deploysUnread({ complete, unexpandedSets = [] }: Unit): boolean {
  return !complete || unexpandedSets.length > 0;
}

/** Whether the source of any Application or Flux object could be read. */
export function hasReadApplications(units: readonly Unit[]): boolean {
  return units.some(({ application, flux, documents }) => (application ?? flux) && documents.length > 0);
}

export function destinationOf({ sync }: Unit): string {
  return sync?.destination ?? '';
}

/** The same for the units whose waves one sync follows, and which must therefore be valid together. */
export function lineOf({ sync, name, site }: Unit): string {
  return sync ? `unit ${name}` : `site ${site}`;
}

/** Whether two units may go to one cluster, for all that they say of themselves. */
export function mayShareCluster(a: Unit, b: Unit): boolean {
  return destinationOf(a) === destinationOf(b) && (a.cluster ?? b.cluster) === (b.cluster ?? a.cluster);
}

/** Whether they are two definitions of one Application, of which only one is in force at a time. */
export function areAlternatives(a: Unit, b: Unit): boolean {
  if (!a.application || a.application.name !== b.application?.name) return false;
  const namespaces = new Set([a, b].flatMap(({ application }) => application!.document.body.metadata?.namespace || []));
  return namespaces.size < 2 && destinationOf(a.parent ?? a) === destinationOf(b.parent ?? b);
}

/** Whether two units go to one cluster whatever they repeat, since one Argo CD deploys both to one destination. */
export function mustShareCluster(a: Unit, b: Unit): boolean {
  return a.root !== undefined && a.root === b.root && destinationOf(a) === destinationOf(b) && !areAlternatives(a, b);
}

/** From the root down to the unit itself. */
export function lineageOf<U extends { readonly parent?: U }>(unit: U): U[] {
  return unit.parent ? [...lineageOf(unit.parent), unit] : [unit];
}

/** A finding of a repository, with the unit that it was found in, and at the patch that brings the fault if one does. */
export function foundIn(
  { name, application, spare, isShelved }: Pick<Unit, 'name' | 'application' | 'spare' | 'isShelved'>,
  finding: Finding,
): Finding {
  const origin = (finding.subject && finding.origin.patchWith?.(finding.subject)) ?? finding.origin;
  const severity = spare && isShelved ? 'info' : spare && isError(finding) ? 'warning' : finding.severity;
  return { ...finding, severity, origin, units: [{ name, application: application?.name }] };
}

/** What is left of a finding about something that may be deployed in another form. */
export function allowingForDoubt(finding: Finding, doubt: Doubt | undefined): Finding[] {
  if (doubt?.isUnfinished) return [];
  if (!doubt || !isError(finding)) return [finding];
  return [{ ...asWarning(finding), fix: `${finding.fix}. This is no error, since ${doubt.reason}` }];
}

/** Stands for a name that a script takes from a variable. */
export const ANY_NAMESPACE = '*';
