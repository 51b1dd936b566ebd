// What a Kustomization or a HelmRelease that was not read may bring, by its names and values.
import { leavesOf, record, text, Untyped } from '../../manifest/json';
import { documentsIn, nameOf } from '../../manifest/resource';
import { knowledge } from '../knowledge';
import { ObjectIndex } from '../object-index';
import { Platform } from '../platform';
import { kindsOfChart } from '../provided-kinds';
import { Address } from '../references/reference';
import { ANY_NAMESPACE, lineageOf, Unit } from '../unit';

/** How likely it is that something unseen has an object. */
export type Chance = 'none' | 'slight' | 'real';

export function greatest(chances: readonly Chance[]): Chance {
  return chances.includes('real') ? 'real' : chances.includes('slight') ? 'slight' : 'none';
}

const CRDS = /^crds?$/;
const SAYS_NOTHING =
  /^(crds?|bootstrap|clusters?|common|core|base|bases|infra|infrastructure|platform|all|config|deploy|apps?|kubernetes|k8s|flux|io|com|helm|charts?|operator)$/;

function wordsIn(...names: unknown[]): string[] {
  return names.flatMap(
    (name) =>
      text(name)
        .toLowerCase()
        .match(/[a-z][a-z0-9]*/g) ?? [],
  );
}

function wordsOf({ name, flux, unreadCharts = [] }: Unit): string[] {
  return wordsIn(flux?.name ?? name, flux?.spec.path, ...unreadCharts.map((chart) => chart.split('/').at(-1)));
}

function isForCrds(unit: Unit): boolean {
  return wordsOf(unit).some((word) => CRDS.test(word));
}

function sourceSpecOf(objects: ObjectIndex, { flux }: Unit): Untyped {
  const { kind, namespace = flux?.namespace, name } = record(flux?.spec.sourceRef);
  return objects.find('source.toolkit.fluxcd.io', text(kind), text(namespace), name)?.body.spec;
}

/** The URL of its source, if that is another's public project and so no team's share of this cluster. */
function projectOf(objects: ObjectIndex, unit: Unit): string | undefined {
  const { url, secretRef } = record(sourceSpecOf(objects, unit));
  const owner = /^(?:https|oci):\/\/(?:github\.com|gitlab\.com|ghcr\.io)\/([^/]+)/.exec(text(url))?.[1];
  const own = text(sourceSpecOf(objects, lineageOf(unit)[0])?.url).toLowerCase();
  const isOther =
    owner === 'fluxcd'
      ? /\/(flux2|flux-manifests)(\.git)?$/.test(url)
      : !!owner && !!own && !own.includes(`${owner.toLowerCase()}/`);
  return isOther && !secretRef ? url : undefined;
}

/** Of one of Flux's own objects. Few charts make any, and a layer that is read in part lacks another project's files. */
export function chanceOfFluxObject(objects: ObjectIndex, unit: Unit, { kind, name }: Address): Chance {
  const { flux, documents } = unit;
  if (flux?.kind === 'HelmRelease') {
    const values = leavesOf(flux.spec.values).join('\n');
    const isForFlux = wordsOf(unit).some((word) => word.startsWith('flux'));
    const isNamed = values.includes(name) || (isForFlux && [flux.name, 'flux-system'].includes(name));
    return isNamed && (isForFlux || values.includes(kind)) ? 'real' : 'none';
  }
  if (isForCrds(unit)) return 'none';
  return documents.length > 0 || projectOf(objects, unit) ? 'slight' : 'real';
}

const BY_HAND = /^(bootstrap|init|install|setup|manual|ansible|terraform|talos)/;

function namespacesOfSetup({ units }: Platform): readonly string[] {
  return units.find(({ bootstrapNamespaces }) => bootstrapNamespaces)?.bootstrapNamespaces ?? [];
}

/** That a script creates the namespace before Flux runs. */
export function chanceBySetup({ platform }: ObjectIndex, name: string): Chance {
  const made = namespacesOfSetup(platform);
  return made.includes(name) ? 'real' : made.includes(ANY_NAMESPACE) ? 'slight' : 'none';
}

/** A view: those of a script, or of a folder that people apply before Flux runs. Any other folder that nothing applies was left behind. */
export function namespacesMadeByHand({ platform }: ObjectIndex): Set<string> {
  const folders = platform.units.filter(
    ({ flux, name, spare }) => !flux && (!spare || wordsIn(name).some((word) => BY_HAND.test(word))),
  );
  return new Set([
    ...documentsIn(folders).flatMap(({ body }) => (body.kind === 'Namespace' ? nameOf(body) : [])),
    ...namespacesOfSetup(platform),
  ]);
}

function namespacesWithReleases(objects: ObjectIndex): Set<string> {
  return new Set(objects.ofKind('helm.toolkit.fluxcd.io', 'HelmRelease').map(({ namespace }) => namespace));
}

/** A chart or a project makes no namespace but its own, as a rule, and nobody installs a chart into a project's. */
export function chanceOfNamespace(objects: ObjectIndex, unit: Unit, name: string): Chance {
  const { flux, sync } = unit;
  if (flux?.kind !== 'HelmRelease') {
    if (isForCrds(unit) || (flux?.spec.targetNamespace || name) !== name) return 'none';
    const project = projectOf(objects, unit);
    if (project)
      return wordsIn(name).some((word) => word !== 'system' && wordsIn(project, flux?.name).includes(word))
        ? 'real'
        : 'slight';
    return unit.documents.length > 0 && objects.view(namespacesWithReleases).has(name) ? 'slight' : 'real';
  }
  const values = JSON.stringify(flux.spec.values ?? {});
  if (
    /"(create\w*namespaces?|namespaces?\w*create)":true|"namespaces?":\{[^}]*"create":true|"kind":"Namespace"/i.test(
      values,
    )
  )
    return sync?.namespace === name || values.includes(name) ? 'real' : 'none';
  return sync?.namespace === name && flux.namespace !== name ? 'slight' : 'none';
}

/**
 * Of a CRD, where no fact says that it brings that.
 * @param project names of the kind, and of what else brings it
 */
export function chanceOfCrd(objects: ObjectIndex, unit: Unit, project: readonly string[]): Chance {
  if (
    unit.unreadCharts?.length &&
    unit.unreadCharts.every((chart) => kindsOfChart(knowledge(objects), chart).length > 0)
  )
    return 'none';
  const telling = wordsOf(unit).filter((word) => !SAYS_NOTHING.test(word));
  const isOfProject = wordsIn(...project).some((word) => telling.includes(word));
  const isGeneral = wordsIn(unit.flux?.name ?? unit.name).every((word) => SAYS_NOTHING.test(word));
  return isForCrds(unit) && (isOfProject || isGeneral) ? 'real' : 'slight';
}

/** One word in common says little of a release that is no operator, as `shop-azure-functions` shows. */
export function isNamedForKind(unit: Unit, group: string, kind: string): boolean {
  const names = (unit.unreadCharts?.length ? unit.unreadCharts : [text(unit.flux?.name)]).map((name) =>
    wordsIn(name.split('/').at(-1)),
  );
  const spelt = `${group}${kind}`.toLowerCase();
  return names.some(
    (words) =>
      words.some((word) => /^(operator|controller|crds?)$/.test(word)) ||
      words.every((word) => spelt.includes(word)) ||
      group.startsWith(`${words.map(([first]) => first).join('')}.`),
  );
}

/** Whether the cluster starts out with the chart of this release, or with one of its project's CRDs. Flux's own pods need the network. */
export function isBootstrapped(objects: ObjectIndex, unit: Unit): boolean {
  const charts = lineageOf(unit).flatMap(({ bootstrapCharts = [] }) => bootstrapCharts);
  const names = [text(unit.flux?.name), ...(unit.unreadCharts ?? []).map((chart) => chart.split('/').at(-1)!)];
  if (
    names.some((name) =>
      knowledge(objects)
        .charts.get(name)
        ?.some(({ supplies }) => supplies === 'network'),
    )
  )
    return true;
  const words = names.flatMap((each) => each.split('-'));
  return charts.some(
    (chart) => names.includes(chart) || (/-crds?$/.test(chart) && words.includes(chart.split('-')[0])),
  );
}

/** Many charts have a switch for their CRDs. */
export function leavesOutCrds({ flux }: Unit): boolean {
  const { installCRDs, crds } = flux?.spec.values ?? {};
  const switches = [installCRDs, crds?.enabled, crds?.install, crds?.create].filter(
    (each) => typeof each === 'boolean',
  );
  return switches.length > 0 ? !switches.includes(true) : flux?.spec.install?.crds === 'Skip';
}
