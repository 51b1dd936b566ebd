// What Flux's layers need of each other, whatever their dependsOn says.
import { hasBuiltInHealth } from '../../deployers/flux/health-checks';
import { isStaged } from '../../deployers/flux/stages';
import { FindingId } from '../../findings/ids';
import { getOrInsert, groupBy } from '../../manifest/json';
import { isFluxGroup } from '../../manifest/kinds';
import { isCrd, isNamespace, labelOf, Resource } from '../../manifest/resource';
import { isApplied, phaseIn } from '../../model/applied';
import { isKnownFromStart, unitOfFlux } from '../../model/child-units';
import { likelyProviders } from '../../model/guesses/crd-installers';
import { heldElsewhere } from '../../model/guesses/unseen-makers';
import {
  Chance,
  chanceBySetup,
  chanceOfCrd,
  chanceOfNamespace,
  greatest,
  leavesOutCrds,
  isBootstrapped,
  isNamedForKind,
} from '../../model/guesses/unread-layers';
import { interceptions, isSureToAsk } from '../../model/interceptions';
import { knowledge } from '../../model/knowledge';
import { ObjectIndex } from '../../model/object-index';
import { isWellKnown } from '../../model/provided-kinds';
import { resolve } from '../../model/resolve';
import { resolveKind } from '../../model/resolve-kind';
import { Unit } from '../../model/unit';
import { workloadOf } from '../../model/workloads';
import { Edge, isResource } from '../../plan/edge';
import { ClusterNeeds } from '../../plan/needs';
import { edgesOf } from '../../plan/unit-edges';
import { Need, needsIn, Provider, providersOf, resolveNeed } from '../repository/later-applications';
import { healthChecksOf, Layer, layersOf, Stage, Step } from './layers';
import { namespacesUsed } from './namespaces';
import { inputsOf } from './references';

export interface LayerNeed {
  readonly id: FindingId;
  readonly user: Resource;
  /** What cannot be done until it is met. */
  readonly by: Step;
  /** Any one of these meets it. */
  readonly on: readonly Step[];
  /** Such as `the namespace shop`. */
  readonly what: string;
  /** What happens to the user until then, such as `is rejected`. */
  readonly until: string;
  /** It is known only from the name of a chart, or the object may work without. */
  readonly isGuess: boolean;
  /** That the cluster has it from elsewhere: by hand, or from something unread that does not come too late itself. */
  chanceBeside(isLate: (unit: Unit) => boolean): Chance;
}

const REJECTED = 'is rejected';

/** When its deployer sends an object. Helm sends a chart's other objects in one go, and its last hooks once those are healthy. */
function stageOf(objects: ObjectIndex, layer: Layer, resource: Resource): Stage {
  if (layer.flux.kind === 'Kustomization') return isStaged(resource) ? 'started' : 'applied';
  if (isNamespace(resource) || resource.origin.isOfCrdsFolder) return 'started';
  return phaseIn(objects, resource) === 'PostSync' ? 'ready' : 'applied';
}

/** Undefined for an object that no layer applies, which is there from the start. */
export function stepOfObject(objects: ObjectIndex, resource: Resource): Step | undefined {
  const [layers, unit] = [objects.view(layersOf), objects.platform.unitOf(resource)];
  return layers.has(unit) ? layers.stepOf(unit, stageOf(objects, unit, resource)) : undefined;
}

function allDefined<T>(items: readonly (T | undefined)[]): T[] {
  return items.includes(undefined) ? [] : [...new Set(items as T[])];
}

/** A HelmRelease or a Kustomization counts as its own layer, and not as an object of its parent. */
export function stepOfMaker(objects: ObjectIndex, maker: Resource): Step | undefined {
  const [layers, own] = [objects.view(layersOf), unitOfFlux(objects, maker)];
  return layers.has(own) ? layers.stepOf(own, 'started') : stepOfObject(objects, maker);
}

function byBody({ all }: ObjectIndex): Map<unknown, Resource[]> {
  return groupBy(all, ({ body }) => body);
}

function stepOfProvider(objects: ObjectIndex, { unit, body }: Provider): Step | undefined {
  const layers = objects.view(layersOf);
  const maker = objects
    .view(byBody)
    .get(body)
    ?.find((each) => each.unit === unit.name);
  return maker ? stepOfMaker(objects, maker) : layers.has(unit) ? layers.stepOf(unit, 'started') : undefined;
}

/** What was not read whole, and is no layer of this cluster. People apply CRDs from such a folder by hand. */
function unreadElsewhere({ platform, units }: ObjectIndex): Unit[] {
  // A folder that no Kustomization is known to apply may go to any cluster.
  const isPlaced = units.some((unit) => unit.flux && isKnownFromStart(unit));
  const own = new Set(units);
  return platform.units.filter(
    (unit) => !unit.complete && !unit.isShelved && !(unit.flux && (isPlaced || own.has(unit))),
  );
}

type Sources = Pick<LayerNeed, 'on' | 'what' | 'isGuess' | 'chanceBeside'>;

function sourcesByKind(): Map<string, Sources> {
  return new Map();
}

/** With no steps if the cluster has the kind from the start, or nothing shows where it comes from. */
export function sourcesOfKind(objects: ObjectIndex, need: Need): Sources {
  const { group, kind } = need.resource;
  return getOrInsert(objects.view(sourcesByKind), `${group}/${kind}`, () => findSources(objects, need));
}

function findSources(objects: ObjectIndex, need: Need): Sources {
  const { group, kind } = need.resource;
  const { object, unread, infer } = resolveKind(objects, group, kind);
  const known = providersOf(objects, need);
  const { providers, evidence } = infer();
  const isLikely = (installer: Resource): boolean => {
    const own = unitOfFlux(objects, installer);
    return !own || isNamedForKind(own, group, kind);
  };
  const inferred =
    evidence === 'known'
      ? providers
      : object
        ? []
        : likelyProviders(objects, group, kind, isWellKnown(knowledge(objects), group, kind)).filter(isLikely);
  const steps = allDefined([
    ...known.map((each) => stepOfProvider(objects, each)),
    ...inferred.map((each) => stepOfMaker(objects, each)),
  ]);
  // Flux is running, and so is whatever installed it.
  const isThere =
    /\.fluxcd\.io$|^fluxcd\.controlplane\.io$/.test(group) || steps.some(({ layer }) => isBootstrapped(objects, layer));
  const on = isThere ? [] : steps.filter(({ layer }) => layer.complete || !leavesOutCrds(layer));
  const project = [group, kind, ...on.map(({ layer }) => layer.flux.name)];
  const chanceIn = (unit: Unit): Chance => chanceOfCrd(objects, unit, project);
  const isByHand = (): boolean =>
    objects.view(heldElsewhere).has(`CustomResourceDefinition/${objects.pluralOf(group, kind)}.${group}`) ||
    objects.view(unreadElsewhere).some((unit) => chanceIn(unit) === 'real');
  return {
    on,
    what: `the CRD of ${kind}.${group}`,
    isGuess: known.every(({ guessed }) => guessed),
    chanceBeside: (isLate) => (isByHand() ? 'real' : greatest(unread.filter((unit) => !isLate(unit)).map(chanceIn))),
  };
}

function ofKind(objects: ObjectIndex, need: Need): LayerNeed[] {
  const sent = stepOfObject(objects, need.resource);
  if (!sent) return [];
  // A class is sent after the CRDs of its layer.
  const by = sent.stage === 'started' ? objects.view(layersOf).stepOf(sent.layer, 'applied') : sent;
  return [{ id: 'needs-later-layer', user: need.resource, by, until: REJECTED, ...sourcesOfKind(objects, need) }];
}

function ofNamespace(objects: ObjectIndex, user: Resource): LayerNeed[] {
  const [by, { namespace }] = [stepOfObject(objects, user), user];
  if (!by) return [];
  const need = { unit: by.layer, resource: user, isKind: false };
  const on = allDefined(providersOf(objects, need).map((each) => stepOfProvider(objects, each)));
  const chanceBeside: LayerNeed['chanceBeside'] = (isLate) =>
    greatest([
      ...resolveNeed(objects, need).unread.map((unit) =>
        isLate(unit) ? 'none' : chanceOfNamespace(objects, unit, namespace),
      ),
      chanceBySetup(objects, namespace),
      objects.view(heldElsewhere).has(`Namespace/${namespace}`) ? 'slight' : 'none',
    ]);
  return [
    {
      id: 'needs-later-layer',
      user,
      by,
      on,
      what: `the namespace ${namespace}`,
      until: REJECTED,
      isGuess: false,
      chanceBeside,
    },
  ];
}

/** Its source and its values, and what its health checks name. */
function ofDefinition(objects: ObjectIndex, layer: Layer, user: Resource): LayerNeed[] {
  const layers = objects.view(layersOf);
  const checked = layers.isHere(layer) ? healthChecksOf(layer).filter(({ group }) => !isFluxGroup(group)) : [];
  return [...inputsOf(layer), ...checked].flatMap((address): LayerNeed[] => {
    const { object, makers, status } = resolve(objects, address);
    if (status === 'built-in') return [];
    const on = allDefined([...objects.appliedCopiesOf(object), ...makers].map((each) => stepOfObject(objects, each)));
    const [stage, until] = checked.includes(address)
      ? (['ready', 'fails its health check'] as const)
      : (['started', 'does nothing'] as const);
    // A Secret is often put there by hand, and then taken over.
    const chanceBeside = (): Chance => (address.kind === 'Secret' ? 'slight' : 'none');
    return [
      {
        id: 'needs-later-layer',
        user,
        by: layers.stepOf(layer, stage),
        on,
        what: labelOf(address),
        until,
        isGuess: false,
        chanceBeside,
      },
    ];
  });
}

/** A view. */
export function edgesIn(objects: ObjectIndex): readonly Edge[] {
  return edgesOf(objects).ofObjects;
}

/** Flux takes any other object for healthy unless it has the condition Ready, as the kinds of these two projects have. */
function showsHealth(objects: ObjectIndex, resource: Resource): boolean {
  const { group, body } = resource;
  if (['cert-manager.io', 'external-secrets.io'].includes(group)) return true;
  return hasBuiltInHealth(resource) && body.spec?.replicas !== 0 && !!workloadOf(objects, resource);
}

/** What an object needs to be healthy holds up only the layers that wait for it. */
function ofHealth(objects: ObjectIndex): LayerNeed[] {
  const layers = objects.view(layersOf);
  const isAwaited = ({ after }: Edge): boolean =>
    !isResource(after) || (showsHealth(objects, after) && layers.waitingFor(after).length > 0);
  const { needs } = new ClusterNeeds(objects, objects.view(edgesIn).filter(isAwaited));
  return needs
    .filter(({ blocks, before }) => blocks && !isNamespace(before) && !isCrd(before))
    .flatMap(({ before, after: user, isVital }) => {
      const on = allDefined(objects.appliedCopiesOf(before).map((each) => stepOfMaker(objects, each)));
      const isByHand = before.kind === 'Secret' || objects.view(heldElsewhere).has(`${before.kind}/${before.name}`);
      const need = {
        user,
        on,
        what: labelOf(before),
        until: 'is not healthy',
        isGuess: !isVital || !workloadOf(objects, user),
      };
      const chanceBeside = (): Chance => (isByHand ? 'slight' : 'none');
      return layers.waitingFor(user).map((layer): LayerNeed => ({
        id: 'needs-later-layer',
        by: layers.stepOf(layer, 'ready'),
        ...need,
        chanceBeside,
      }));
    });
}

/** A fail-closed webhook refuses from when its configuration is applied until its pods run. */
function ofWebhooks(objects: ObjectIndex): LayerNeed[] {
  const layers = objects.view(layersOf);
  const needs = new Map<string, LayerNeed>();
  for (const [user, asked] of objects.view(interceptions)) {
    const sent = isApplied(objects, user) && stepOfObject(objects, user);
    if (!sent) continue;
    for (const { guard, of } of asked) {
      for (const webhook of guard.webhooks) {
        const { configuration, backends } = webhook;
        if (backends.every(({ unit }) => unit === configuration.unit)) continue;
        const [inForce, key] = [stepOfObject(objects, configuration), `${user.unit} ${configuration.key} ${of}`];
        if (needs.has(key) || !inForce || inForce.layer === sent.layer || !layers.follows(sent, inForce)) continue;
        const isOwn = backends.includes(user);
        const matters = of === 'object' || isOwn || layers.waitingFor(user).includes(sent.layer);
        if (!matters || !isSureToAsk(objects, webhook, user, of)) continue;
        const by = of === 'object' ? sent : layers.stepOf(sent.layer, 'ready');
        const on =
          isOwn && backends.length === 1 ? [by] : allDefined(backends.map((each) => stepOfObject(objects, each)));
        const what = `${labelOf(backends[0] ?? configuration)} to answer for ${labelOf(configuration)}`;
        const until = of === 'object' ? 'is refused' : 'gets no pods';
        needs.set(key, {
          id: 'webhook-not-ready',
          user,
          by,
          on,
          what,
          until,
          isGuess: false,
          chanceBeside: () => 'none',
        });
      }
    }
  }
  return [...needs.values()];
}

/** A view: those that some layer meets. */
export function layerNeeds(objects: ObjectIndex): LayerNeed[] {
  return [
    ...needsIn(objects).flatMap((need) => (need.isKind ? ofKind(objects, need) : [])),
    ...namespacesUsed(objects).flatMap((user) => ofNamespace(objects, user)),
    ...[...objects.view(layersOf).definitions].flatMap(([layer, definition]) =>
      ofDefinition(objects, layer, definition),
    ),
    ...ofHealth(objects),
    ...ofWebhooks(objects),
  ].filter(({ on }) => on.length > 0);
}
