import { runsOnce } from '../../../deployers/apply';
import { KubeObject } from '../../../manifest/json';
import { isKind, Resource } from '../../../manifest/resource';
import { isFoundation } from '../../../model/ends';
import { podTemplateOf } from '../../../model/pods';
import { references } from '../../../model/references';
import { hasPart, targetOf } from '../../../model/resolve';
import { selectedBy, workloads } from '../../../model/workloads';
import { junction, Junction } from '../../../plan/edge';
import { Release } from '../../inventory/releases';
import { mayChange } from '../../preview/dry-run';
import { Target } from '../../target';
import { isServing } from '../giving-way';
import { Install } from '../install';
import { guardsPodsOf } from '../../../plan/guards';
import { binding, Chore, Task, Wait } from '../tasks';
import { allowForDeletions } from './deleted-objects';
import { HookNeeds } from './needs';
import { asInHelm, HookStage } from './stage';

/** The tasks of one release. */
export interface ReleaseTasks {
  readonly before: readonly Task[];
  readonly members: readonly Task[];
  readonly after: readonly Task[];
}

function resourcesOf(tasks: readonly Task[]): Resource[] {
  return tasks.map(({ resource }) => resource);
}

/** Those of the hooks that this run sends or waits for. */
function active(tasks: readonly Task[]): Resource[] {
  return resourcesOf(tasks.filter(({ dryRun }) => !dryRun.skipped || dryRun.running));
}

function isDown(live: KubeObject): boolean {
  return podTemplateOf(live) !== undefined && !runsOnce(live) && !isServing(live);
}

/** One install or upgrade of a release: its first hooks, then its ordinary objects, then its last hooks. */
export class ReleaseRun {
  public readonly before: HookStage;
  public readonly after: HookStage;
  public readonly chores: Chore[] = [];
  public readonly waits: Wait[] = [];
  private readonly members: readonly Task[];
  private readonly byKey: ReadonlyMap<string, Task>;

  public constructor(
    private readonly target: Target,
    private readonly install: Install,
    public readonly release: Release,
    { before, members, after }: ReleaseTasks,
    private readonly needs: HookNeeds,
  ) {
    this.members = members;
    this.byKey = new Map(members.map((task) => [task.resource.key, task]));
    const sentAgain = new Set(after.map(({ resource }) => resource.key));
    const usedLater = needs.of([...resourcesOf(members), ...active(after)], ({ body }) => !runsOnce(body));
    const isTwin = ({ key, body }: Resource): boolean => this.byKey.has(key) && !runsOnce(body);
    const mustStay = (hook: Resource): boolean => isTwin(hook) || (usedLater.has(hook.key) && !sentAgain.has(hook.key));
    this.before = new HookStage(install, before, needs, mustStay);
    this.after = new HookStage(install, after, needs, ({ key }) => this.byKey.has(key));

    const hooksRun = before.length > 0 ? this.holdBackMembers() : undefined;
    if (after.length > 0) this.holdBackLastHooks(hooksRun);
    this.waits.push(...this.before.waits, ...this.after.waits);
  }

  private isGuessed({ resource }: Task): boolean {
    return this.release.guessed.has(resource);
  }

  /** Whether the version that runs can serve a hook, as it does under Helm. One that is down cannot. */
  private isSettled({ dryRun: { live } }: Task): boolean {
    return this.release.event === 'upgrade' && live !== undefined && !isDown(live);
  }

  /** Whether a ConfigMap or Secret, as it is now, lacks a key without which the user's pods do not start. */
  private lacksKey({ resource, dryRun: { live } }: Task, user: Resource): boolean {
    const { objects } = this.target;
    return references(objects, objects.get(user.key)!, 'settings').some(
      (reference) =>
        !reference.optional &&
        targetOf(objects, reference)?.key === resource.key &&
        !hasPart({ ...resource, body: live! }, reference),
    );
  }

  /** The ordinary objects that the first hooks cannot do without, and that are not there to serve them. */
  private neededFirst(): Set<string> {
    const hooks = active(this.before.tasks);
    const lastHooks = new Set(this.after.tasks.map(({ resource }) => resource.key));
    return this.needs.of(hooks, (needed, by, isDeclared) => {
      const [member, user] = [this.byKey.get(needed.key), this.byKey.get(by.key)];
      if (hooks.some(({ key }) => key === needed.key)) return false;
      if (!member) return isDeclared || !lastHooks.has(needed.key);
      // What mends a broken database may lie in its settings.
      const mendsUser = user?.dryRun.live !== undefined && isDown(user.dryRun.live);
      return isDeclared || mendsUser || !this.isSettled(member) || this.lacksKey(member, by);
    });
  }

  /** A database that goes ahead cannot be reached without its Services, and must not serve without its policies. */
  private withCompanions(needed: ReadonlySet<string>): Set<string> {
    const { objects } = this.target;
    const early = objects.view(workloads).filter(({ resource: { key } }) => needed.has(key) && this.byKey.has(key));
    const isCompanion = ({ resource }: Task): boolean =>
      isKind(resource, '', 'Service')
        ? selectedBy(objects, resource).some((backend) => early.includes(backend))
        : early.some((workload) => guardsPodsOf(resource, workload));
    const companions =
      early.length > 0 ? this.members.filter((task) => !this.isSettled(task) && isCompanion(task)) : [];
    return new Set([...needed, ...companions.map(({ resource }) => resource.key)]);
  }

  /** Whether it loses nothing by coming before the hooks, which may need it in ways that no manifest shows. */
  private isFree(task: Task): boolean {
    const { resource, dryRun } = task;
    if (isFoundation(resource)) return this.release.event === 'install' || !dryRun.live || !mayChange(dryRun);
    return this.isGuessed(task) && !podTemplateOf(resource.body) && !this.isSettled(task);
  }

  private choreAfter(stage: HookStage, name: string, run: () => Promise<void>): Chore {
    const { chart } = this.install;
    const chore = { key: `end of ${name} of ${this.release.id} in ${chart.stored.name}`, chart, run };
    this.chores.push(chore);
    for (const task of stage.tasks) this.waits.push(binding(task, chore, stage.strengthBeforeCleanUp(task)));
    return chore;
  }

  /** Returns what stands for the end of the first hooks. */
  private holdBackMembers(): Junction {
    const needed = this.withCompanions(this.neededFirst());
    const held = this.members.filter((task) => !needed.has(task.resource.key) && !this.isFree(task));
    const end = this.choreAfter(this.before, `pre-${this.release.event}`, async () => {
      await this.before.cleanUp();
      await allowForDeletions(this.target, held);
    });
    const done = junction(`after ${end.key}`);
    const reason = `Helm runs the pre-${this.release.event} hooks before the release`;
    this.waits.push(
      ...this.before.tasks.map((task) => binding(task, done, runsOnce(task.resource.body) ? 'ready' : 'present')),
      binding(end, done, 'ready'),
    );
    for (const task of held)
      this.waits.push({ ...asInHelm(done, task, 'present', reason), guess: this.isGuessed(task) });
    return done;
  }

  /** As Helm without `--wait`, it does not wait for the workloads' health, which may depend on these very hooks. */
  private holdBackLastHooks(hooksRun?: Junction): void {
    const [first] = this.after.tasks;
    const { waiting, declared } = this.needs.keptBackBy(active(this.after.tasks));
    const reason = `Helm runs the post-${this.release.event} hooks once the release is applied`;
    if (hooksRun) this.waits.push(asInHelm(hooksRun, first, 'present', 'Helm runs that hook first'));
    for (const task of this.members) {
      const { key } = task.resource;
      if (declared.has(key) || (waiting.has(key) && !this.isSettled(task))) continue;
      // On an install nothing is harmed if an object cannot be sent until a hook has run.
      const isSoft = this.release.event === 'install' && !podTemplateOf(task.resource.body);
      this.waits.push({
        ...asInHelm(task, first, 'accepted', reason),
        hold: isSoft ? 'need' : 'binding',
        guess: this.isGuessed(task),
      });
    }
    this.choreAfter(this.after, `post-${this.release.event}`, () => this.after.cleanUp());
  }
}
