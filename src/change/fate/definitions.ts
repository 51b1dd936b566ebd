// What has each unit deployed, and which unit of the new side it has become.
import { asGenerated } from '../../deployers/argo-cd/fates';
import { ARGO_CD } from '../../deployers/argo-cd';
import { appendTo, groupBy, KubeObject, memoize, text } from '../../manifest/json';
import { isFluxGroup } from '../../manifest/kinds';
import { Document, groupOf, nameOf, Origin } from '../../manifest/resource';
import { applicationOf } from '../../model/application';
import { chartSelectedBy } from '../../model/child-units';
import { ARGO, SECRET_TYPE_LABEL } from '../../model/ecosystems/argo-cd';
import { Platform } from '../../model/platform';
import { destinationOf, Unit } from '../../model/unit';

/** An object, in the unit that applies it. */
export interface Held {
  readonly body: KubeObject;
  readonly origin: Origin;
  /** Empty for one that has none. */
  readonly namespace: string;
  /** Undefined where the input does not say. */
  readonly unit?: Unit;
}

/** A unit's Application, Kustomization or HelmRelease. */
export interface Definition {
  /** As the cluster has it. */
  readonly body: KubeObject;
  /** The object itself, or the ApplicationSet that makes it. */
  readonly written: Held;
  readonly isGenerated: boolean;
}

function held({ body, origin }: Document, unit?: Unit): Held {
  return { body, origin, unit, namespace: text(body.metadata?.namespace) || (unit?.sync?.namespace ?? '') };
}

function isOfDeployer({ apiVersion, metadata }: KubeObject): boolean {
  const group = groupOf(apiVersion);
  return group === ARGO || isFluxGroup(group) || !!metadata?.labels?.[SECRET_TYPE_LABEL];
}

export function titleOf(body: KubeObject): string {
  return `${body.kind} ${nameOf(body)}`;
}

function mayShareNamespace(a: KubeObject, b: KubeObject): boolean {
  const [one, other] = [a, b].map(({ metadata }) => text(metadata?.namespace));
  return !one || !other || one === other;
}

/** Whether two objects have one name, for all that they say. */
export function isNamesake(a: KubeObject, b: KubeObject): boolean {
  return titleOf(a) === titleOf(b) && mayShareNamespace(a, b);
}

/** The cluster that holds the object. */
export function hostOf({ unit }: Held): string {
  return unit ? destinationOf(unit) : '';
}

/** The objects of Argo CD and Flux on one side, in whichever cluster. */
export class Definitions {
  /** Undefined for a unit that may be given to any tool, with any settings. */
  public readonly of = memoize((unit: Unit) => this.definitionOf(unit));

  private readonly byName = new Map<string, Held[]>();
  private readonly byKind = new Map<string, Held[]>();
  private readonly byChart: Map<string | undefined, Held[]>;

  public constructor(public readonly platform: Platform) {
    for (const unit of platform.units) {
      for (const each of unit.documents.filter(({ body }) => isOfDeployer(body)).map((one) => held(one, unit))) {
        appendTo(this.byName, titleOf(each.body), each);
        appendTo(this.byKind, each.body.kind, each);
      }
    }
    this.byChart = groupBy(this.ofKind('Application'), ({ body, origin }) =>
      chartSelectedBy(applicationOf({ body, origin })),
    );
  }

  public ofKind(kind: string): readonly Held[] {
    return this.byKind.get(kind) ?? [];
  }

  /** Those of this name that may be in the cluster of `near`, the likeliest first. */
  public named(wanted: KubeObject, near: Held): Held[] {
    const likeness = ({ unit }: Held): number =>
      2 * Number(unit?.name === near.unit?.name) + Number(unit?.root === near.unit?.root);
    return (this.byName.get(titleOf(wanted)) ?? [])
      .filter((each) => mayShareNamespace(each.body, wanted) && hostOf(each) === hostOf(near))
      .sort((a, b) => likeness(b) - likeness(a));
  }

  /** Whether a unit was read from files that lie in the repository, though nothing deploys its definition. */
  public isIdle(unit: Unit | undefined): boolean {
    const holder = unit && this.of(unit)?.written.unit;
    if (!unit?.parent || unit.spare) return !!unit?.spare;
    return !holder || (holder.name === unit.parent.name && this.isIdle(holder));
  }

  private definitionOf(unit: Unit): Definition | undefined {
    const { application, flux, parent, bundleName, site, deployer, sync } = unit;
    const document = application?.definition ?? flux?.document;
    if (!document) {
      // The bundles of an app of apps, which no reader has followed.
      const all = (bundleName && sync && deployer === ARGO_CD && this.byChart.get(bundleName)) || [];
      const written = all.length === 1 ? all[0] : all.find((each) => each.unit?.site === site);
      return written && { body: written.body, written, isGenerated: false };
    }
    const copies = (this.byName.get(titleOf(document.body)) ?? []).filter(({ body }) =>
      isNamesake(body, document.body),
    );
    const written =
      copies.find((each) => each.unit?.name === parent?.name) ??
      copies.find(({ origin }) => origin.file === document.origin.file) ??
      held(document);
    const isGenerated = document.body.kind === 'ApplicationSet';
    return {
      body: isGenerated ? asGenerated(application!.document.body, document.body) : document.body,
      // What holds itself was first applied by hand.
      written: written.unit === unit ? { ...written, unit: undefined } : written,
      isGenerated,
    };
  }
}

/** What tells apart the definitions of one name, as staging and production have, from the surest to the least. */
const LIKENESSES: readonly ((unit: Unit) => unknown)[] = [
  ({ name }) => name,
  (unit) => `${unit.parent?.name} ${destinationOf(unit)}`,
  ({ parent }) => parent?.name,
  ({ root }) => root,
  destinationOf,
  () => '',
];

/** For each old unit, the new one whose definition is the same object. Their own names depend on their neighbours. */
export function successorsOf(before: Definitions, after: Definitions): Map<Unit, Unit> {
  const successors = new Map<Unit, Unit>();
  const taken = new Set<Unit>();
  for (const likeness of LIKENESSES) {
    const likenessIn = (side: Definitions, unit: Unit): string => {
      const { body, written } = side.of(unit)!;
      return `${titleOf(body)} ${hostOf(written)} ${likeness(unit)}`;
    };
    const free = after.platform.units.filter((unit) => after.of(unit) && !taken.has(unit));
    const candidates = groupBy(free, (unit) => likenessIn(after, unit));
    for (const unit of before.platform.units.filter((each) => before.of(each) && !successors.has(each))) {
      const fits = (next: Unit): boolean =>
        !taken.has(next) &&
        (!after.isIdle(next) || before.isIdle(unit)) &&
        mayShareNamespace(before.of(unit)!.body, after.of(next)!.body);
      const next = candidates.get(likenessIn(before, unit))?.find(fits);
      if (next) successors.set(unit, next);
      if (next) taken.add(next);
    }
  }
  return successors;
}
