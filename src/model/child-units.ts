// What the Applications, Kustomizations and HelmReleases among a cluster's objects deploy, and whether that was read.
import { Deployer } from '../deployers/deployer';
import { FLUX } from '../deployers/flux';
import { FLUX_HELM } from '../deployers/flux/helm-controller';
import { FLUX_ROOT, listAnnotation, PROVIDES } from '../manifest/annotations';
import { chartOfGlob } from '../manifest/bundle-glob';
import { appendTo, groupBy, KubeObject, list, record, text } from '../manifest/json';
import { annotationOf, Document, nameOf, Resource } from '../manifest/resource';
import { Application, applicationOf, clusterFrom } from './application';
import { isApplied } from './applied';
import { ARGO, createsDestination } from './ecosystems/argo-cd';
import { fluxKeyOf, FluxObject, fluxObjectOf, isFluxObject, releaseTargetOf } from './flux';
import { ObjectIndex } from './object-index';
import { Platform } from './platform';
import { deploysUnread, destinationOf, emptyUnit, lineageOf, Sync, Unit } from './unit';

/** What an Application says of how its unit is deployed, whether that is a chart, its bundles or a source in Git. */
export function deploymentBy(
  application: KubeObject,
  place: Pick<Sync, 'destination' | 'deployerNamespace'>,
): { sync: Sync; syncOptions: readonly string[] } {
  const { namespace, syncOptions } = applicationOf({ body: application, origin: {} });
  const [createsNamespace, provides] = [createsDestination(application), listAnnotation(application, PROVIDES)];
  const { automated, managedNamespaceMetadata } = record(application.spec?.syncPolicy);
  const sync: Sync = {
    ...place,
    namespace,
    createsNamespace,
    namespaceLabels: createsNamespace ? record(managedNamespaceMetadata?.labels) : undefined,
    healsItself: automated?.selfHeal === true && automated.enabled !== false,
    ignoredDifferences: list(application.spec?.ignoreDifferences),
    prunes: automated?.prune === true,
    provides,
  };
  return { sync, syncOptions };
}

/**
 * The same for a Kustomization or a HelmRelease.
 * @param host the cluster that holds it, as `Sync.destination` has it
 */
export function deploymentByFlux(flux: FluxObject, host = ''): { flux: FluxObject; deployer: Deployer; sync: Sync } {
  const { kind, namespace, spec, document } = flux;
  const remote = text((spec.kubeConfig?.secretRef ?? spec.kubeConfig?.configMapRef)?.name);
  const place = {
    destination: remote ? `${host}>${remote}` : host,
    deployerNamespace: namespace,
    provides: listAnnotation(document.body, PROVIDES),
    ignoredDifferences: list(spec.ignore ?? spec.driftDetection?.ignore).map((rule) => ({
      ...record(rule?.target),
      jsonPointers: rule?.paths,
    })),
  };
  // A Kustomization's targetNamespace is no default: Kustomize writes it into every object.
  if (kind === 'Kustomization')
    return { flux, deployer: FLUX, sync: { ...place, healsItself: true, prunes: spec.prune === true } };
  const sync: Sync = {
    ...place,
    namespace: releaseTargetOf(flux).namespace,
    createsNamespace: spec.install?.createNamespace === true && !!spec.targetNamespace,
    healsItself: spec.driftDetection?.mode === 'enabled',
    prunes: true,
  };
  return { flux, deployer: FLUX_HELM, sync };
}

/** The chart whose bundles are all that an Application selects. */
export function chartSelectedBy({ sources }: Application): string | undefined {
  return sources.length === 1 ? chartOfGlob(text(sources[0].directory?.include)) : undefined;
}

function keyOf({ body, origin }: Document): string {
  return `${body.kind} ${nameOf(body)} ${origin.file}`;
}

/** For each Application or ApplicationSet, the units that a reader made of its sources, and of theirs in turn. */
function childUnits(objects: ObjectIndex): Map<Resource, readonly Unit[]> {
  const byDefinition = new Map<string, Unit[]>();
  for (const unit of objects.platform.units)
    for (const { application } of lineageOf(unit))
      if (application) appendTo(byDefinition, keyOf(application.definition), unit);
  const definitions = ['Application', 'ApplicationSet'].flatMap((kind) => objects.ofKind(ARGO, kind));
  return new Map(definitions.map((each) => [each, byDefinition.get(keyOf(each)) ?? []]));
}

/** The units that a reader made of an Application, or of each Application that a set generates. */
export function unitsDefinedBy(objects: ObjectIndex, definition: Resource): Unit[] {
  const units = objects.view(childUnits).get(definition) ?? [];
  return units.filter(({ application }) => application && keyOf(application.definition) === keyOf(definition));
}

/** What an Application or a set was read to deploy to the cluster that holds it. */
export function deployedBy(objects: ObjectIndex, resource: Resource): Document[] {
  const holder = objects.platform.unitOf(resource);
  const units = (holder && resource.group === ARGO && objects.view(childUnits).get(resource)) || [];
  return units.flatMap((unit) => (destinationOf(unit) === destinationOf(holder!) ? unit.documents : []));
}

/** A repository has many clusters, and each asks about all its units. */
const OF_FLUX = new WeakMap<Platform, Map<string, Unit[]>>();

/** The unit that was made of a Kustomization or a HelmRelease. Undefined for any other object, or if nothing followed it. */
export function unitOfFlux({ platform }: ObjectIndex, resource: Resource): Unit | undefined {
  if (!isFluxObject(resource.body)) return undefined;
  if (!OF_FLUX.has(platform)) {
    const units = platform.units.filter(({ flux }) => flux);
    OF_FLUX.set(
      platform,
      groupBy(units, ({ flux }) => fluxKeyOf(flux!)),
    );
  }
  const [holder, namesakes] = [
    platform.unitOf(resource),
    OF_FLUX.get(platform)!.get(fluxKeyOf(fluxObjectOf(resource))),
  ];
  // The first Kustomization holds itself, and two may hold one.
  const isBeside = ({ root }: Unit): boolean => root !== undefined && root === holder?.root;
  return namesakes?.find(({ parent }) => parent?.name === holder?.name) ?? namesakes?.find(isBeside);
}

/** Whether the repository shows how Flux starts in a unit's cluster, and so all that Flux deploys there. */
export function isKnownFromStart(unit: Unit): boolean {
  return lineageOf(unit)[0].flux !== undefined;
}

/** Whether all that the object deploys is known, so that no name need say what it brings. */
export function isReadWhole(objects: ObjectIndex, resource: Resource): boolean {
  const own = unitOfFlux(objects, resource);
  if (own) return !deploysUnread(own);
  if (annotationOf(resource.body, FLUX_ROOT) !== undefined) return true;
  const units = resource.kind === 'Application' ? objects.view(childUnits).get(resource) : undefined;
  return !!units?.length && !units.some(deploysUnread);
}

/**
 * The units that deploy to this cluster what was not read. An Application that nothing followed, as in a synthesis or
 * in plain files, is one too, unless it selects the bundles of a chart that is here.
 */
export function unreadUnits(objects: ObjectIndex): Unit[] {
  const { platform, units } = objects;
  const charts = new Set(platform.units.map(({ bundleName }) => bundleName));
  const isOfChart = (chart?: string): boolean => chart !== undefined && charts.has(chart);
  const followed = new Set(platform.units.map(({ application }) => application?.name));
  const unfollowed = [...objects.view(childUnits).keys()].flatMap((definition): Unit[] => {
    const [parent, isSet] = [platform.unitOf(definition), definition.kind === 'ApplicationSet'];
    // A reader that expands sets lists those that it could not.
    if ((isSet ? parent?.unexpandedSets : followed.has(definition.name)) || !isApplied(objects, definition)) return [];
    const body = { ...definition.body, ...(isSet && { spec: definition.body.spec?.template?.spec }) };
    const application = applicationOf({ body, origin: definition.origin }, definition);
    const isElsewhere = !isSet && clusterFrom('', application) !== '';
    if (isElsewhere || application.sources.length === 0 || isOfChart(chartSelectedBy(application))) return [];
    const sync = { destination: '', namespace: isSet ? undefined : application.namespace };
    return [{ ...emptyUnit(definition.name), complete: false, application, parent, sync }];
  });
  return [...units.filter(deploysUnread), ...unfollowed];
}
