import { IConstruct } from 'constructs';
import { MAX_WAVE } from '../deployers/argo-cd/waves';
import { formatProblem } from '../findings/finding';
import { isFindingId } from '../findings/ids';
import { unknownWaiver } from '../findings/waivers';
import { checkedArguments } from './checked-props';
import { declareOn } from './declarations';
import { reportError, reportWarning } from './problems';

/** How far along one object must be before another is applied. */
export enum Strength {
  /** Healthy first, so at least one wave earlier. */
  READY = 'ready',
  /** In the same wave or an earlier one. */
  PRESENT = 'present',
}

/** How and why one construct waits for another. */
export interface WaitOptions {
  /**
   * Written as a comment above each object that waits.
   * @default - says only that the dependency was declared
   */
  readonly reason?: string;
  /**
   * How far along the target must be.
   * @default Strength.READY
   */
  readonly strength?: Strength;
}

/** How the checksum of a workload's ConfigMaps and Secrets is made. */
export interface ConfigChecksumOptions {
  /**
   * Random text that is mixed into the checksum of each Secret. It is written nowhere, so someone who can read a pod
   * cannot test guesses at a Secret against its annotation. Changing it restarts the workloads.
   * @default - none, and the checksum then covers no Secret
   */
  readonly salt?: string;
}

/** Tells the chart what inference cannot see about a construct and everything in it. */
export class Waves {
  /** The declarations of any construct: one object, a group, or a whole chart. */
  public static of(construct: IConstruct): Waves {
    // With no construct there is nowhere to report it later.
    if (!construct?.node) {
      const cause = 'Waves.of was given something that is not a construct';
      throw new Error(formatProblem({ id: 'invalid-value', cause, fix: 'pass the construct itself, not its name' }));
    }
    return new Waves(construct);
  }

  private constructor(private readonly construct: IConstruct) {}

  /**
   * Fixes the wave. The chart never moves it, and moves what it needs earlier.
   *
   * The innermost pin wins, and a sync-wave annotation on an object is innermost. A pin on a group puts every object
   * in it into that wave, except its Namespaces, CRDs and classes.
   */
  public pin(wave: number): Waves {
    if (!checkedArguments(this.construct, 'Waves.pin', [wave])) return this;
    if (Number.isInteger(wave) && Math.abs(wave) <= MAX_WAVE) declareOn(this.construct).pin = wave || 0;
    else
      reportError(this.construct, {
        id: 'malformed-wave',
        cause: `cannot be pinned to wave ${wave}`,
        fix: 'use a whole number, such as -1 or 5',
      });
    return this;
  }

  /** Like `addDependency`, with a reason and a strength. A target in another chart puts that chart first. */
  public waitFor(target: IConstruct, options: WaitOptions = {}): Waves {
    const checked = checkedArguments(this.construct, 'Waves.waitFor', [target, options]);
    if (!checked) return this;
    const { reason = 'it is a declared dependency', strength = Strength.READY } = checked[1] ?? {};
    declareOn(this.construct).dependencies.push({ target, reason, strength });
    return this;
  }

  /**
   * Says that a kind exists once this construct is healthy, as when an operator or an Argo CD Application installs its
   * CRD.
   * Other charts that use the kind then come after this one.
   *
   * @param group the API group, such as `monitoring.coreos.com`
   * @param kind one kind, or `*` for the whole group
   */
  public provides(group: string, kind: string): Waves {
    if (!checkedArguments(this.construct, 'Waves.provides', [group, kind])) return this;
    if (/^[a-z0-9.-]+$/.test(group) && /^(\*|[A-Za-z][A-Za-z0-9]*)$/.test(kind)) {
      declareOn(this.construct).provides.push(`${group}/${kind}`);
    } else {
      const cause = `cannot provide kind ${JSON.stringify(kind)} of group ${JSON.stringify(group)}`;
      reportError(this.construct, {
        id: 'invalid-name',
        cause,
        fix: 'give a group with no version, such as cert-manager.io, and a kind or "*"',
      });
    }
    return this;
  }

  /**
   * Restarts each Deployment, StatefulSet and DaemonSet in this construct when a ConfigMap or Secret that its pods use
   * changes, by a checksum in the pod template. It sees those of every chart that is sure to be installed with it.
   * A Secret counts only with a `salt`.
   */
  public restartOnConfigChange(options: ConfigChecksumOptions = {}): Waves {
    const checked = checkedArguments(this.construct, 'Waves.restartOnConfigChange', [options]);
    declareOn(this.construct).checksumSalt = checked?.[0]?.salt ?? '';
    return this;
  }

  /**
   * Accepts a finding. The waiver is written on the objects that it covers, so the commands honour it too.
   *
   * Waiving `data-removed` says that their data may go, so they are not marked to be kept. A waiver of other harm, such
   * as `guard-removed`, counts only in the change that brings it.
   *
   * @param id the id that the finding printed
   * @param reason why it is safe here
   */
  public waive(id: string, reason: string): Waves {
    if (!checkedArguments(this.construct, 'Waves.waive', [id, reason ?? ''])) return this;
    if (!isFindingId(id)) reportWarning(this.construct, unknownWaiver(id));
    if (reason?.trim()) declareOn(this.construct).waivers.set(id, reason);
    else
      reportError(this.construct, {
        id: 'waiver-without-reason',
        cause: `${id} is waived with no reason`,
        fix: 'say why it is safe here',
      });
    return this;
  }
}
