// Flux tries everything again and again. So a missing dependsOn only costs time, and what never comes up is a loop of waits.
import { FLUX } from '../../deployers/flux';
import { about, errorAt, Finding, warningAt } from '../../findings/finding';
import { appendTo, groupBy } from '../../manifest/json';
import { labelOf } from '../../manifest/resource';
import { ObjectIndex } from '../../model/object-index';
import { Unit } from '../../model/unit';
import { needsIn } from '../repository/later-applications';
import { Layers, layersOf, Step, titleOfLayer, Wait, waysFrom, wayTo } from './layers';
import { LayerNeed, layerNeeds, sourcesOfKind } from './needs';

/** It is met once any one of `on` is. */
type Condition = Pick<LayerNeed, 'by' | 'on'>;

/** The steps that are never taken. */
function stuckAmong(steps: readonly Step[], conditions: readonly Condition[]): Set<Step> {
  const [open, waiting] = [
    new Map<Step, Set<Condition>>(steps.map((step) => [step, new Set()])),
    new Map<Step, Condition[]>(),
  ];
  for (const condition of conditions) {
    open.get(condition.by)!.add(condition);
    for (const step of condition.on) appendTo(waiting, step, condition);
  }
  const taken = new Set(steps.filter((step) => open.get(step)!.size === 0));
  for (const step of taken) {
    for (const condition of waiting.get(step) ?? []) {
      const left = open.get(condition.by)!;
      if (left.delete(condition) && left.size === 0) taken.add(condition.by);
    }
  }
  return new Set(steps.filter((step) => !taken.has(step)));
}

function asConditions(steps: readonly Step[], counts: (wait: Wait) => boolean = () => true): Condition[] {
  return steps.flatMap(({ waits }) => waits.filter(counts).map(({ by, on }) => ({ by, on: [on] })));
}

const VERBS = {
  dependsOn: 'depends on',
  wait: 'has wait: true, and so waits for',
  healthChecks: 'has a health check of',
  parent: 'is applied by',
};

type Link = Wait & { readonly need?: LayerNeed };

/** Such as `depends on B, which is applied by C`. Empty within one layer. */
function told(way: readonly Link[]): string {
  return way
    .filter(({ why, need }) => why || need)
    .map(({ on, why, need }) => `${why ? VERBS[why] : `needs ${need!.what} from`} ${titleOfLayer(on.layer)}`)
    .join(', which ');
}

function loopsIn(layers: Layers): Wait[][] {
  const steps = layers.allSteps;
  const inLoop = new Set<Step>();
  return [...stuckAmong(steps, asConditions(steps))].flatMap((step) => {
    // Every loop has a dependsOn or a health check, and the user's word is the place to blame.
    const isBlamed = step.waits.some(({ why }) => why === 'dependsOn' || why === 'healthChecks');
    const loop = isBlamed && !inLoop.has(step) ? layers.wayBetween(step, step) : [];
    if (loop[0]?.why !== 'dependsOn' && loop[0]?.why !== 'healthChecks') return [];
    // One wrong entry may close many loops, and they all share steps.
    for (const other of steps) if (layers.follows(step, other) && layers.follows(other, step)) inLoop.add(other);
    return [loop];
  });
}

function cycleOf(layers: Layers, loop: readonly Wait[]): Finding[] {
  const definition = layers.definitions.get(loop[0].by.layer);
  if (!definition) return [];
  const waiter = loop.find(({ why }) => why === 'wait')?.by.layer;
  const fields = loop.some(({ why }) => why === 'healthChecks') ? 'dependsOn or healthChecks' : 'dependsOn';
  const fix = `remove one of these entries of ${fields}${waiter ? `, or take wait: true off ${titleOfLayer(waiter)}` : ''}`;
  const finding = errorAt(
    definition,
    'cycle',
    `${titleOfLayer(loop[0].by.layer)} ${told(loop)}, so ${loop.every(({ by }) => by.layer === loop[0].by.layer) ? 'it never' : 'none of them ever'} becomes ready`,
    fix,
  );
  return [about(finding, ...new Set(loop.map(({ by }) => by.layer.flux.name)))];
}

function fixOf({ id, by, on: [provider], what, user }: LayerNeed, way: readonly Link[]): string {
  const [own, source] = [titleOfLayer(by.layer), titleOfLayer(provider.layer)];
  if (id === 'webhook-not-ready')
    return "apply the webhook's configuration together with its workload, or exempt this namespace from it";
  const orWaive = ', or waive this if the cluster has that from the start';
  const dependent = way.find(({ why }) => why === 'dependsOn');
  if (dependent)
    return `take ${titleOfLayer(dependent.on.layer)} out of the dependsOn of ${titleOfLayer(dependent.by.layer)}, or bring ${what} in an earlier Kustomization${orWaive}`;
  if (by.stage !== 'applied' || way.some(({ need }) => need))
    return `bring ${what} in a Kustomization that does not wait for ${own}${orWaive}`;
  if (what.startsWith('the namespace')) return `add that Namespace to ${own}${orWaive}`;
  if (by.layer.flux.kind === 'HelmRelease')
    return `move the CRD to the chart's crds folder, or ${labelOf(user)} to a later HelmRelease${orWaive}`;
  return `move ${labelOf(user)} to a Kustomization of its own, with dependsOn on the one that has ${source}${orWaive}`;
}

function deadlockOf(layers: Layers, need: LayerNeed, way: readonly Link[]): Finding[] {
  const { id, user, by, on, what, until, isGuess } = need;
  const isLate = (unit: Unit): boolean =>
    layers.has(unit) &&
    [by, ...way.map((link) => link.by)].some((step) => layers.follows(layers.stepOf(unit, 'started'), step));
  const chance = need.chanceBeside(isLate);
  if (chance === 'real' || user.external) return [];
  const [own, source] = [titleOfLayer(by.layer), titleOfLayer(on[0].layer)];
  const holdsUp = { started: '', applied: `, so ${own} applies nothing`, ready: `, so ${own} is not ready` }[by.stage];
  const comes = `That ${isGuess && what.startsWith('the CRD') ? 'probably ' : ''}comes with ${source}`;
  const chain = told(way);
  const cause = `on a new cluster ${labelOf(user)} ${until} without ${what}${layers.definitions.get(by.layer) === user ? '' : holdsUp}. ${comes}${chain ? `, which ${chain}` : ' itself'}`;
  const isSure =
    !isGuess &&
    chance === 'none' &&
    way.every(({ need: other }) => !other || (!other.isGuess && other.chanceBeside(isLate) === 'none'));
  const finding = (isSure ? errorAt : warningAt)(user, id, cause, fixOf(need, way));
  return [{ ...about(finding, what), sameCause: `${own} ${source}` }];
}

interface Deadlocks {
  /** The loops of what the user wrote. */
  readonly loops: readonly (readonly Wait[])[];
  /** The needs that are never met, each with the way by which its provider waits for it. */
  readonly needs: ReadonlyMap<LayerNeed, readonly Link[]>;
}

/** A view. What is only held up behind one of these is not among them. */
export function deadlocksIn(objects: ObjectIndex): Deadlocks {
  const layers = objects.view(layersOf);
  const [steps, loops] = [layers.allSteps, loopsIn(layers)];
  // A loop is mended first, and nobody can say which of its waits will go.
  const counts = ({ by, on, why }: Wait): boolean =>
    loops.length === 0 || !why || why === 'parent' || !layers.follows(on, by);
  const stuck = stuckAmong(steps, [...asConditions(steps, counts), ...objects.view(layerNeeds)]);
  // What the written order covers may lie on a loop, and is not its cause.
  const isOpen = ({ by, on }: LayerNeed): boolean => !on.some((step) => step !== by && layers.follows(by, step));
  const unmet = objects.view(layerNeeds).filter((need) => need.on.every((step) => stuck.has(step)) && isOpen(need));
  const inferred = groupBy(
    unmet.flatMap((need) => need.on.map((on): Link => ({ by: need.by, on, need }))),
    ({ by }) => by,
  );
  const needs = new Map<LayerNeed, Link[]>();
  const written = (step: Step): Link[] => step.waits.filter((wait) => stuck.has(wait.on) && counts(wait));
  const withInferred = (step: Step): Link[] => [
    ...written(step),
    ...(inferred.get(step) ?? []).filter(({ need }) => !needs.has(need!)),
  ];
  // A need that the written order alone rules out goes before one that takes other needs to close its loop.
  for (const linksOf of [written, withInferred]) {
    for (const need of unmet.filter((each) => !needs.has(each))) {
      const ways = need.on.map((step) => (step === need.by ? [] : wayTo(need.by, step, waysFrom(step, linksOf))));
      if (ways.every((way, at) => way.length > 0 || need.on[at] === need.by)) needs.set(need, ways[0]);
    }
  }
  return { loops, needs };
}

export function deadlocks(objects: ObjectIndex): Finding[] {
  const [layers, { loops, needs }] = [objects.view(layersOf), objects.view(deadlocksIn)];
  return [
    ...loops.flatMap((loop) => cycleOf(layers, loop)),
    ...[...needs].flatMap(([need, way]) => deadlockOf(layers, need, way)),
  ];
}

/** A folder that is written for Flux is one layer too, though the Kustomization that applies it lies elsewhere. */
export function besideTheirRelease(objects: ObjectIndex): Finding[] {
  if (!objects.units.some(({ deployer, flux }) => deployer === FLUX && !flux)) return [];
  return needsIn(objects).flatMap((need) => {
    const { unit, resource, isKind } = need;
    if (!isKind || unit.deployer !== FLUX || unit.flux || unit.spare) return [];
    const { on, what, chanceBeside } = sourcesOfKind(objects, need);
    if (
      on.length === 0 ||
      on.some(({ layer }) => layer.parent?.name !== unit.name) ||
      chanceBeside(() => false) === 'real'
    )
      return [];
    const source = titleOfLayer(on[0].layer);
    const cause = `on a new cluster ${labelOf(resource)} is rejected without ${what}, so Flux applies nothing of its folder. That probably comes with ${source}, which lies there too`;
    const fix = `move ${labelOf(resource)} to a Kustomization of its own, with dependsOn on the one that has ${source}, or waive this if the cluster has that from the start`;
    return {
      ...about(warningAt(resource, 'needs-later-layer', cause, fix), what),
      sameCause: `beside ${source}`,
    };
  });
}
