// What becomes of each unit as a whole, which is the fate of its Application, Kustomization or HelmRelease.
import { hasFinalizer, holdsUpDeletion, keepingPolicyOf } from '../../deployers/argo-cd/fates';
import { cascades } from '../../deployers/definitions';
import { adding, DELETED, deletedByHand, destroys, Fates, leftBehind, refused, STAYS } from '../../deployers/fate';
import { KubeObject, text } from '../../manifest/json';
import { nameOf } from '../../manifest/resource';
import { Unit } from '../../model/unit';
import { Definition, Held, isNamesake, titleOf } from './definitions';
import { isDeletedAfter, projectOf } from './projects';
import { Succession } from './succession';

export interface Ending {
  /** Those of its definition. */
  readonly fates: Fates;
  /** The definition on the new side, and its unit if that was read. */
  readonly definition?: KubeObject;
  readonly successor?: Unit;
  /** Why its release is uninstalled, though the HelmRelease stays. */
  readonly reinstall?: string;
}

export class Endings {
  private readonly endings = new Map<Unit, Ending>();
  /** By the name of a project, an Application of the new side that has it. */
  private readonly projectUsers: Map<unknown, KubeObject>;

  /** @param fatesOf says what its own unit does to a definition */
  public constructor(
    private readonly units: Succession,
    private readonly fatesOf: (old: Held, now?: Held) => Fates,
  ) {
    this.projectUsers = new Map(units.after.ofKind('Application').map(({ body }) => [body.spec?.project, body]));
  }

  public of(unit: Unit): Ending {
    if (!this.endings.has(unit)) {
      // Definitions may hold each other in a ring.
      this.endings.set(unit, { fates: [DELETED] });
      this.endings.set(unit, this.foresee(unit, this.units.definitionOf(unit, 'before')!));
    }
    return this.endings.get(unit)!;
  }

  /** Whether a unit's definition goes for good, or may. */
  public isDeleted(unit: Unit): boolean {
    return (
      !!this.units.definitionOf(unit, 'before') && !this.units.successorOf(unit) && this.of(unit).fates.some(destroys)
    );
  }

  /** Whether a unit's definition leaves the files, and stays in the cluster. */
  public isLeftBehind(unit: Unit): boolean {
    return !this.of(unit).definition && !this.isDeleted(unit);
  }

  /** The project for want of which the deletion of a unit's Application hangs. */
  public missedProjectOf(unit: Unit): Held | undefined {
    const definition = this.isDeleted(unit) ? this.units.definitionOf(unit, 'before') : undefined;
    return definition && this.projectGoneBefore(definition.body, definition.written);
  }

  /** @param written the object, or the set that makes it */
  public unlessHung(body: KubeObject, written: Held, fates: Fates): Fates {
    if (body.kind === 'AppProject' && hasFinalizer(body) && destroys(fates[0])) {
      const user = this.projectUsers.get(nameOf(body));
      if (user) return [refused(`its finalizer waits for ${titleOf(user)}`), deletedByHand('it goes once that does')];
    }
    const project = destroys(fates[0]) && this.projectGoneBefore(body, written);
    if (!project) return fates;
    return [
      refused(`its deletion hangs, since AppProject ${text(body.spec?.project)} goes first`),
      { ...DELETED, because: 'it is deleted if Argo CD is quicker, or once the project is back' },
    ];
  }

  private foresee(unit: Unit, old: Definition): Ending {
    const successor = this.units.successorOf(unit);
    const next = this.units.definitionOf(successor, 'after');
    const again =
      next && isNamesake(next.written.body, old.written.body) ? next.written : this.units.onNewSide(old.written);
    const definition = next?.body ?? (old.isGenerated ? undefined : again?.body);
    let fates = this.fatesOf(old.written, again);
    // Who takes a definition out of files that no known tool applies means it to go.
    if (!again && !this.units.definitionOf(old.written.unit, 'before') && fates[0].outcome !== 'refused')
      fates = fates.some(destroys) ? [DELETED] : fates;
    if (old.isGenerated) fates = this.fatesOfGenerated(old, fates, again, next);
    if (definition) {
      const doom = fates.find((fate) => destroys(fate) && !fate.isByHand);
      fates = doom ? [{ ...doom, outcome: 'may-be-replaced' }] : STAYS;
    } else if (old.isGenerated) fates = this.unlessHung(old.body, old.written, fates);
    const asks = !definition && destroys(fates[0]) && this.asksBeforeDeletion(unit, old.body);
    if (asks) fates = [refused(`its deletion waits until a person confirms it, as ${titleOf(asks)} asks`)];
    return {
      fates,
      definition,
      successor,
      reinstall: definition && this.units.whyReinstalled(unit, definition, successor),
    };
  }

  private asksBeforeDeletion({ documents }: Unit, definition: KubeObject): KubeObject | undefined {
    if (definition.kind !== 'Application' || !cascades(definition)) return undefined;
    return documents.find(({ body }) => holdsUpDeletion(body, definition))?.body;
  }

  /** @param set the ApplicationSet on the new side, if it is there */
  private fatesOfGenerated({ written }: Definition, ofSet: Fates, set?: Held, next?: Definition): Fates {
    const title = titleOf(written.body);
    if (ofSet !== STAYS) {
      const policy = hasFinalizer(written.body) && keepingPolicyOf(written.body);
      return ofSet.flatMap((fate) => {
        if (!destroys(fate)) return adding(`${title} stays`, fate);
        // The garbage collector does not wait for the set to disown them, unless it is deleted in the background.
        const collected = { ...fate, because: `it goes with ${title} if that is deleted in the foreground` };
        return policy ? [leftBehind(`${title} has the policy ${policy}`), collected] : fate;
      });
    }
    if (next && isNamesake(next.written.body, written.body)) return STAYS;
    const policy = keepingPolicyOf(set!.body);
    return [policy ? leftBehind(`${title} has the policy ${policy}`) : DELETED];
  }

  /** @param written the Application itself, or its set */
  private projectGoneBefore(application: KubeObject, written: Held): Held | undefined {
    if (application.kind !== 'Application' || !cascades(application)) return undefined;
    const project = projectOf(application, written, this.units.before);
    if (!project || hasFinalizer(project.body) || isDeletedAfter(project, written)) return undefined;
    // One that the Application deploys itself is there when its deletion starts.
    if (project.unit && this.units.definitionOf(project.unit, 'before')?.body === application) return undefined;
    const isGone = !this.units.onNewSide(project) && this.fatesOf(project).some((fate) => destroys(fate));
    return isGone ? project : undefined;
  }
}
