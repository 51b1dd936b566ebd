// What stands in the way of Helm's order: the needs of a hook that Helm would meet too late, or not at all.
import { runsOnce } from '../../../deployers/apply';
import { groupBy } from '../../../manifest/json';
import { Resource } from '../../../manifest/resource';
import { podTemplateOf } from '../../../model/pods';
import { Edge, isResource, Preference, Vertex } from '../../../plan/edge';

function runsPods(vertex: Vertex): boolean {
  return isResource(vertex) && podTemplateOf(vertex.body) !== undefined;
}

/** Whether an object that runs nothing would be refused without it. */
function isRequired({ preference, strength }: Edge): boolean {
  return preference === undefined || strength === 'ready';
}

/** Follows the planner's edges, by the objects' keys, since a hook may have the name of another object. */
export class HookNeeds {
  private readonly incoming: ReadonlyMap<string, Edge[]>;
  private readonly outgoing: ReadonlyMap<string, Edge[]>;

  /**
   * @param edges all but those that say Helm's order
   * @param ofHooks those by which the waves, too, put a part of a release ahead of its hooks
   */
  public constructor(
    edges: readonly Edge[],
    private readonly declared: ReadonlySet<Edge>,
    private readonly ofHooks: ReadonlySet<Edge>,
  ) {
    const real = edges.filter(
      ({ earliestOnly, waveOnly, yieldsInLastWave }) => !earliestOnly && !waveOnly && !yieldsInLastWave,
    );
    this.incoming = groupBy(real, ({ after }) => after.key);
    this.outgoing = groupBy(real, ({ before }) => before.key);
  }

  /** More than tidiness, or an address that may never be called. */
  private isFirm(edge: Edge): boolean {
    const { preference, hazard } = edge;
    return preference === undefined || preference > Preference.WEAK || hazard !== undefined || this.ofHooks.has(edge);
  }

  /**
   * The keys of all that these objects need, directly or not.
   * @param isTaken whether one counts, and its own needs with it, given what needs it and whether the user said so
   */
  public of(
    resources: readonly Resource[],
    isTaken: (needed: Resource, by: Resource, isDeclared: boolean) => boolean,
  ): Set<string> {
    const [roots, found, seen] = [new Set(resources), new Set<string>(), new Set<string>()];
    const queue = resources.map((by) => ({ key: by.key, by, isSure: true, isDeclared: false }));
    for (const { key, by, ...path } of queue) {
      for (const edge of this.incoming.get(key) ?? []) {
        const { before } = edge;
        if (roots.has(by) && !runsPods(by) && !runsOnce(by.body) && !isRequired(edge)) continue;
        const [isSure, isDeclared] = [path.isSure && this.isFirm(edge), path.isDeclared || this.declared.has(edge)];
        if (!isResource(before)) {
          const way = `${before.key} ${by.key} ${isSure} ${isDeclared}`;
          if (seen.size < seen.add(way).size) queue.push({ key: before.key, by, isSure, isDeclared });
          continue;
        }
        // A server that a pod merely names is what Helm's order keeps from starting early.
        if (found.has(before.key) || (!isSure && runsPods(by) && runsPods(before))) continue;
        if (!isTaken(before, by, isDeclared)) continue;
        found.add(before.key);
        queue.push({ key: before.key, by: before, isSure: true, isDeclared: false });
      }
    }
    return found;
  }

  /** The keys of what cannot be sent until these hooks have run, as behind a webhook that they set up. */
  public keptBackBy(hooks: readonly Resource[]): { waiting: Set<string>; declared: Set<string> } {
    const reach = (counts: (edge: Edge) => boolean, isWait: (edge: Edge) => boolean): Set<string> => {
      const [beside, behind] = [new Set(hooks.map(({ key }) => key)), new Set<string>()];
      const edgesFrom = (key: string): Edge[] => (this.outgoing.get(key) ?? []).filter(counts);
      for (const key of beside) for (const edge of edgesFrom(key)) (isWait(edge) ? behind : beside).add(edge.after.key);
      for (const key of behind) for (const { after } of edgesFrom(key)) behind.add(after.key);
      return behind;
    };
    const isReady = ({ strength }: Edge): boolean => strength === 'ready';
    return {
      waiting: reach((edge) => this.isFirm(edge), isReady),
      declared: reach(
        (edge) => this.declared.has(edge),
        () => true,
      ),
    };
  }
}
