// The Kustomizations under one root.
//
// Flux deletes what has left a Kustomization's inventory and still bears its labels, so a move between two that prune
// is a race. Here those that apply never prune. They label their objects for a last one, which lists the whole
// cluster's objects, applies none, and so deletes only what has left the app.
import { Chart } from 'cdk8s';
import { ChartUnit, Verdict } from '../chart/handover';
import { hookOf } from '../deployers/argo-cd/hooks';
import { withWave } from '../deployers/argo-cd/waves';
import { isMarkedToStay, withoutForeignMarks } from '../deployers/flux/translate';
import { FLUX_ROOT } from '../manifest/annotations';
import { NEVER_RECONCILE, OWNER_NAME, OWNER_NAMESPACE } from '../deployers/flux/marks';
import { compareText, groupBy, KubeObject } from '../manifest/json';
import { annotationOf, Resource } from '../manifest/resource';
import { ObjectIndex } from '../model/object-index';
import { Platform } from '../model/platform';
import { Unit } from '../model/unit';
import { Layer, planLayers } from '../plan/layers';
import { PlatformPlan, UnitPlan } from '../plan/platform-plan';
import { withoutCopies } from './copies';
import { healthOf } from './health';
import { kustomizationOf, RootSettings } from './kustomization';
import { clashingNames, fittedName, namesOf } from './names';
import { needsOfChart, rootProblems } from './needs';
import { bodiesForFlux, withBody } from './objects';
import { undecryptable, unrepeatedHooks } from './problems';
import { FluxSyncOptions } from './props';
import { trackedBy } from './tracked';

export type ChildOptions = FluxSyncOptions & { readonly name: string };

export interface Planned {
  readonly settings: RootSettings;
  readonly options: ReadonlyMap<Chart, ChildOptions>;
  readonly plan: PlatformPlan;
  readonly platform: Platform<ChartUnit>;
  /** The root's chart. */
  readonly home: ChartUnit;
  /** That, and what it depends on. */
  readonly bootstrap: readonly ChartUnit[];
}

export interface Child {
  readonly name: string;
  /** The chart that it applies a part of. For one that prunes, the root's. */
  readonly unit: ChartUnit;
  readonly kustomization: KubeObject;
  /** What it applies, by key. */
  readonly members: ReadonlySet<string>;
  readonly tracked?: readonly KubeObject[];
}

export interface Arrangement extends Verdict, Pick<Planned, 'settings' | 'home' | 'bootstrap'> {
  readonly children: readonly Child[];
  /** Of the charts, with their objects as Flux is given them. */
  readonly plans: ReadonlyMap<Unit, UnitPlan>;
}

function withBodies(share: UnitPlan, bodyOf: (resource: Resource) => KubeObject): UnitPlan {
  const placed = share.placed.map((each) => ({ ...each, resource: withBody(each.resource, bodyOf(each.resource)) }));
  return { ...share, placed };
}

/** The root's chart seldom has more than one wave, and then needs no annotation but those that keep data. */
function withoutLoneWave(share: UnitPlan): UnitPlan {
  const [first] = share.placed;
  if (share.placed.some(({ wave, pinned, resource }) => wave !== first.wave || pinned || hookOf(resource.body)))
    return share;
  const { placed } = withBodies(share, ({ body }) =>
    isMarkedToStay(body) && !annotationOf(body, FLUX_ROOT) ? withWave(body, 0) : withoutForeignMarks(body),
  );
  const inOneWave = placed.map((each) => ({ ...each, wave: 0, order: { ...each.order, gate: undefined } }));
  return { ...share, placed: inOneWave, lastWave: undefined };
}

export function arrange(planned: Planned): Arrangement {
  const { settings, plan, platform, home, bootstrap } = planned;
  const { defaults, namespace } = settings;
  const resourcesOf = (unit: Unit): Resource[] => plan.units.get(unit)?.placed.map(({ resource }) => resource) ?? [];
  const units = platform.units.filter(({ chart }) => planned.options.has(chart));
  const unitNamed = (name: string): ChartUnit => platform.named([name])[0];
  const optionsOf = (name: string): ChildOptions => planned.options.get(unitNamed(name).chart)!;
  const objectsOf = (name: string): ObjectIndex => plan.units.get(unitNamed(name))!.whole!.objects;
  const plans = [...new Set(units.map((unit) => plan.units.get(unit)!.whole!))];

  const { applied, errors } = withoutCopies(units.flatMap(resourcesOf), bootstrap.flatMap(resourcesOf));
  const [isApplied, byChart] = [new Set(applied), groupBy(applied, ({ unit }) => unit!)];
  const needs = [...byChart].map(([chart, own]) => needsOfChart(objectsOf(chart), settings, optionsOf(chart), own));
  const layers = planLayers({ plans, resources: applied, ties: needs.flatMap(({ ties }) => ties) });
  const names = namesOf(layers, (chart) => optionsOf(chart).name);
  const bodies = new Map(
    units.flatMap((unit) => {
      const own = resourcesOf(unit);
      return bodiesForFlux(objectsOf(unit.name), own, settings).map((body, at) => [own[at], body] as const);
    }),
  );
  const bodyOf = (resource: Resource): KubeObject => bodies.get(resource) ?? resource.body;

  // With the controller's own rights one can prune for all, also for an account whose last chart has gone.
  const accountOf = ({ serviceAccountName }: FluxSyncOptions): string | undefined =>
    defaults.serviceAccountName && serviceAccountName;
  const prunerOf = (account: string | undefined): string =>
    account === defaults.serviceAccountName
      ? fittedName(settings.name, '.prune')
      : fittedName(`${settings.name}.prune.${account}`);
  // A child whose spec is stale must not apply a new revision, and Flux holds it until the root has applied that.
  const dependsOn = (earlier: Iterable<Layer>): object[] =>
    [settings.name, ...[...earlier].map((layer) => names.get(layer)!).sort(compareText)].map((name) => ({ name }));

  const appliers = layers.map((layer): Child => {
    const [name, unit, options] = [names.get(layer)!, unitNamed(layer.chart), optionsOf(layer.chart)];
    const { prune = true, decryption } = options;
    const labels = { [OWNER_NAME]: prunerOf(accountOf(options)), [OWNER_NAMESPACE]: namespace };
    const kustomization = kustomizationOf(settings, name, unit.site, options, {
      prune: false,
      deletionPolicy: 'Orphan',
      dependsOn: dependsOn(layer.after),
      commonMetadata: prune ? { labels } : undefined,
      decryption: decryption && {
        provider: 'sops',
        secretRef: decryption.secretName && { name: decryption.secretName },
      },
      ...healthOf(objectsOf(layer.chart), layer.checks, bodyOf),
    });
    return { name, unit, kustomization, members: new Set(layer.members.map(({ key }) => key)) };
  });

  const followed = new Set(layers.flatMap(({ after }) => [...after]));
  const pruning = [defaults, ...planned.options.values()].filter(({ prune }) => prune !== false);
  const pruners = [...new Set(pruning.map(accountOf))].map((account): Child => {
    const name = prunerOf(account);
    const kustomization = kustomizationOf(
      settings,
      name,
      home.site,
      { ...defaults, serviceAccountName: account },
      {
        prune: true,
        deletionPolicy: 'Orphan',
        dependsOn: dependsOn(layers.filter((layer) => !followed.has(layer))),
        commonMetadata: { annotations: Object.fromEntries([NEVER_RECONCILE]) },
      },
    );
    const isOwn = (resource: Resource): boolean =>
      isApplied.has(resource) && accountOf(optionsOf(resource.unit!)) === account;
    const tracked = trackedBy(platform, [home, ...units], {
      isOwn,
      bodyOf,
      applied,
      isOfTenant: account !== defaults.serviceAccountName,
    });
    return { name, unit: home, kustomization, members: new Set(), tracked };
  });

  const children = [...appliers, ...pruners];
  const rewritten = units.map((unit) => [unit, withBodies(plan.units.get(unit)!, bodyOf)] as const);
  rewritten.push([home, withoutLoneWave(plan.units.get(home)!)]);
  return {
    settings,
    home,
    bootstrap,
    children,
    plans: new Map(rewritten),
    errors: [
      ...errors,
      ...plans.flatMap(({ objects }) => rootProblems(objects, settings, (each) => isApplied.has(each))),
      ...needs.flatMap((each) => each.errors),
      ...[...byChart].flatMap(([chart, own]) => (optionsOf(chart).decryption ? [] : undecryptable(own))),
      ...clashingNames(children, settings.name),
    ],
    warnings: [...byChart].flatMap(([chart, own]) => unrepeatedHooks(objectsOf(chart), own)),
  };
}
