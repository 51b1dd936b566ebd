// What a Kustomization or a HelmRelease names, and nothing has.
import { IF_NOT_PRESENT, isMarked } from '../../deployers/flux/marks';
import { about, errorAt, Finding, warningAt } from '../../findings/finding';
import { FindingId } from '../../findings/ids';
import { list, record, text, Untyped } from '../../manifest/json';
import { isBuiltInNamespace, isFluxGroup } from '../../manifest/kinds';
import { groupOf, labelOf, Resource } from '../../manifest/resource';
import { closestName } from '../../manifest/spelling';
import { isKnownFromStart } from '../../model/child-units';
import { fluxSourceOf } from '../../model/flux';
import { mayBeGenerated } from '../../model/guesses/generated';
import { Chance, chanceOfFluxObject, greatest } from '../../model/guesses/unread-layers';
import { hasUnknownMaker, heldElsewhere, isMadeUnseen, mayBeMadeUnseen } from '../../model/guesses/unseen-makers';
import { keysOf } from '../../model/keys';
import { ObjectIndex } from '../../model/object-index';
import { Address } from '../../model/references/reference';
import { isMet, resolve, targetOf } from '../../model/resolve';
import { lineageOf, Unit } from '../../model/unit';
import { evidenceAgainst, slipFor, unusedNearNameFor } from '../references/evidence';
import { isLiteral, isStopped } from '../references/judged';
import { healthChecksOf, Layer, layersOf } from './layers';
import { isSurelyNamespaced } from './namespaces';

const SOURCES = 'source.toolkit.fluxcd.io';
const SISTERS = [
  ['kustomize.toolkit.fluxcd.io/Kustomization', 'helm.toolkit.fluxcd.io/HelmRelease'],
  ['GitRepository', 'OCIRepository', 'HelmRepository', 'HelmChart', 'Bucket'].map((kind) => `${SOURCES}/${kind}`),
];

function sourceOf({ flux }: Unit): Address | undefined {
  return flux && { group: SOURCES, ...fluxSourceOf(flux) };
}

function isSame(a: Address | undefined, b: Address): boolean {
  return a?.kind === b.kind && a.namespace === b.namespace && a.name === b.name;
}

function valuesOf({ flux }: Layer): (Address & { key: string })[] {
  const required = list(flux.spec.valuesFrom).filter((each) => each?.optional !== true);
  return required.map((each: Untyped) => ({
    group: '',
    kind: text(each?.kind),
    namespace: flux.namespace,
    name: text(each?.name),
    key: text(each?.valuesKey) || 'values.yaml',
  }));
}

/** What it cannot start without. The source of the first Kustomization comes with Flux. */
export function inputsOf(layer: Layer): Address[] {
  const source = sourceOf(layer)!;
  return [...(isSame(sourceOf(lineageOf<Unit>(layer)[0]), source) ? [] : [source]), ...valuesOf(layer)];
}

/** That the cluster has it all the same. */
function chanceOf(objects: ObjectIndex, layer: Layer, from: Resource, target: Address, isAtStart: boolean): Chance {
  const layers = objects.view(layersOf);
  const { group, kind, namespace, name } = target;
  // What waits for it cannot bring it.
  const isBehind = (unit: Unit): boolean =>
    isSame(sourceOf(unit), target) ||
    (layers.has(unit) &&
      layers.follows(layers.stepOf(unit, 'started'), layers.stepOf(layer, isAtStart ? 'started' : 'ready')));
  const unread = resolve(objects, target).unread.filter((unit) => !isBehind(unit));
  if (mayBeGenerated(objects, kind, name)) return 'real';
  // Any controller may make an ExternalArtifact, but where generators make the others, it is missing from their lists.
  if (kind === 'ExternalArtifact') {
    const generators = objects.ofKind('source.extensions.fluxcd.io', 'ArtifactGenerator');
    const names = generators.flatMap(({ body }) => list(body.spec?.artifacts).map((each) => text(each?.name)));
    return names.length > 0 && names.every((each) => /^[\w.-]+$/.test(each)) ? 'slight' : 'real';
  }
  const isByHand = objects.view(heldElsewhere).has(`${kind}/${name}`);
  if (isFluxGroup(group)) {
    const hasLikes =
      name !== 'flux-system' &&
      objects.ofKind(group, kind).some((each) => each.namespace === namespace && each !== from);
    const ofStart = isKnownFromStart(layer) ? 'none' : hasLikes ? 'slight' : 'real';
    return greatest([
      ofStart,
      isByHand ? 'slight' : 'none',
      ...unread.map((unit) => chanceOfFluxObject(objects, unit, target)),
    ]);
  }
  const isOpen = mayBeMadeUnseen(objects, target, from) || hasUnknownMaker(objects, target, from);
  const isOfCluster = !isAtStart && (!namespace || isBuiltInNamespace(namespace) || namespace === 'flux-system');
  if (isByHand || isOpen || isOfCluster || !isKnownFromStart(layer)) return 'real';
  if (kind === 'ConfigMap' && isAtStart)
    return greatest(
      unread.map((unit) => (unit.flux?.kind === 'HelmRelease' ? 'slight' : chanceOfFluxObject(objects, unit, target))),
    );
  // Where a repository keeps no Secrets, they are made by hand.
  const keepsSecrets =
    objects.ofKind('', 'Secret').length +
      objects.ofKind('external-secrets.io', 'ExternalSecret').length +
      objects.ofKind('bitnami.com', 'SealedSecret').length >
    0;
  return unread.length > 0 || (kind === 'Secret' && !keepsSecrets) ? 'real' : kind === 'Secret' ? 'slight' : 'none';
}

/** The object that was probably meant, as a fix. */
function hintFor(objects: ObjectIndex, from: Resource, target: Address, field: string): string | undefined {
  const { group, kind, name } = target;
  if (!isFluxGroup(group)) {
    const reference = { ...target, from, relation: 'need', field, optional: false } as const;
    return evidenceAgainst(objects, reference, { ...resolve(objects, target), status: 'missing' })?.fix;
  }
  const namesakeOf = (type: string): Resource | undefined =>
    objects
      .ofKind(...(type.split('/') as [string, string]))
      .find((each) => each.name === name && each.key !== from.key);
  const elsewhere = namesakeOf(`${group}/${kind}`);
  if (elsewhere) return `that one is in the namespace ${elsewhere.namespace}: add "namespace: ${elsewhere.namespace}"`;
  // Nothing need depend on a layer, but a source is there to be used.
  const slip = slipFor(objects, target) ?? (group === SOURCES ? unusedNearNameFor(objects, target) : undefined);
  if (slip && slip.name !== from.name) return `did you mean ${slip.name}?`;
  const sister = SISTERS.find((types) => types.includes(`${group}/${kind}`))
    ?.map(namesakeOf)
    .find(Boolean);
  if (!sister) return undefined;
  if (field !== 'dependsOn') return `did you mean ${labelOf(sister)}?`;
  const holder = objects.platform.unitOf(sister)?.flux;
  const instead =
    kind === 'HelmRelease'
      ? 'put the dependsOn on the Kustomization that applies this one'
      : `name ${holder?.name ?? 'the one'}, which applies it, and give that wait: true`;
  return `${labelOf(sister)} has that name, but a ${kind} can depend only on a ${kind}: ${instead}`;
}

interface Use {
  readonly id: FindingId;
  readonly field: string;
  readonly outcome: string;
}

const DEPENDENCY: Use = { id: 'missing-dependency', field: 'dependsOn', outcome: 'it waits for ever' };
const SOURCE: Use = { id: 'missing-source', field: 'source', outcome: 'it deploys nothing' };
const VALUES: Use = { id: 'dangling-reference', field: 'valuesFrom', outcome: 'it is never installed' };
const HEALTH: Use = { id: 'dangling-reference', field: 'healthChecks', outcome: 'it never becomes ready' };

function missing(
  objects: ObjectIndex,
  layer: Layer,
  from: Resource,
  target: Address,
  { id, field, outcome }: Use,
): Finding[] {
  const { group, kind, namespace, name } = target;
  if (![kind, name, namespace || '-'].every(isLiteral)) return [];
  const report = (isSure: boolean, problem: string, fix: string): Finding[] => [
    about(
      (isSure ? errorAt : warningAt)(from, id, `the ${field} of ${labelOf(from)} names ${problem}, so ${outcome}`, fix),
      kind,
      namespace,
      name,
    ),
  ];
  if (field === HEALTH.field && !namespace && isSurelyNamespaced(objects, target))
    return report(true, `the ${kind} ${name} with no namespace, and Flux fills in none`, 'give its namespace');
  const [top] = lineageOf<Unit>(layer);
  const isFirst = isSame(sourceOf(top), target) || isSame(top.flux && { ...top.flux, group }, target);
  // With no namespace of its own, it has a finding for that.
  if (isFirst || (!namespace && field !== HEALTH.field)) return [];
  const address = objects.isClusterScoped(group, kind) ? { ...target, namespace: '' } : target;
  if (isMet(resolve(objects, address)) || isMadeUnseen(objects, address)) return [];
  const [chance, hint] = [
    chanceOf(objects, layer, from, address, field !== HEALTH.field),
    hintFor(objects, from, address, field),
  ];
  if (chance === 'real' && !hint) return [];
  // Anything but Flux's own objects is often made by hand.
  const isSure = chance === 'none' && (isFluxGroup(group) || !!hint);
  const fix =
    hint ??
    `correct the name, or add that ${kind}${isSure ? '' : ', or waive this if it is made outside the repository'}`;
  return report(isSure, `${labelOf(address)}, which nothing deploys to this cluster`, fix).map((finding) => ({
    ...finding,
    sameCause: `${labelOf(address)} ${fix}`,
  }));
}

function missingKey(objects: ObjectIndex, from: Resource, { key, ...target }: Address & { key: string }): Finding[] {
  const known = keysOf(objects, target);
  if (!known || known.keys.has(key) || !isLiteral(key)) return [];
  const isSure =
    known.source.kind === target.kind && !isMarked(known.source.body, IF_NOT_PRESENT) && known.keys.size > 0;
  const meant = closestName(key, [...known.keys]) ?? (known.keys.size === 1 ? [...known.keys][0] : undefined);
  const cause = `the valuesFrom of ${labelOf(from)} reads the key ${key} of ${labelOf(target)}, which has none, so ${VALUES.outcome}`;
  const fix = meant ? `did you mean "valuesKey: ${meant}"?` : 'add the key, or name another in valuesKey';
  return [
    {
      ...about((isSure ? errorAt : warningAt)(from, 'missing-key', cause, fix), target.name, key),
      restsOn: [known.source],
    },
  ];
}

/** A HelmChart has a source in turn. */
function missingBehindChart(objects: ObjectIndex, layer: Layer): Finding[] {
  const chart = sourceOf(layer)!.kind === 'HelmChart' ? targetOf(objects, sourceOf(layer)!) : undefined;
  if (!chart || chart.external) return [];
  const { kind, name } = record(chart.body.spec?.sourceRef);
  return missing(
    objects,
    layer,
    chart,
    { group: SOURCES, kind: text(kind), namespace: chart.namespace, name: text(name) },
    SOURCE,
  );
}

export function missingReferences(objects: ObjectIndex): Finding[] {
  const layers = objects.view(layersOf);
  return [...layers.definitions].flatMap(([layer, from]) => {
    if (isStopped(from)) return [];
    const group = groupOf(from.body.apiVersion);
    const each = (targets: readonly Address[], use: Use): Finding[] =>
      targets.flatMap((target) => missing(objects, layer, from, target, use));
    return [
      ...each(
        layer.flux.dependsOn.map((name) => ({ ...name, group })),
        DEPENDENCY,
      ),
      ...each([sourceOf(layer)!], SOURCE),
      ...missingBehindChart(objects, layer),
      ...each(valuesOf(layer), VALUES),
      ...valuesOf(layer).flatMap((target) => missingKey(objects, from, target)),
      // They are looked for where it deploys.
      ...each(layers.isHere(layer) ? healthChecksOf(layer) : [], HEALTH),
    ];
  });
}
