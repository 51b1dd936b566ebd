import { Finding } from '../findings/finding';
import { Untyped } from '../manifest/json';
import { ObjectIndex } from '../model/object-index';
import { Resource } from '../manifest/resource';
import { edge, Edge, Preference } from '../plan/edge';
import { Strength } from './waves';

/** An object as a rule sees it: after patches and resolvers, and before it has a wave. */
export interface ChartObject {
  /** Identifies it in an `OrderingEdge`. Treat it as opaque. */
  readonly key: string;
  /** Empty for the core group. */
  readonly group: string;
  /** Such as `Deployment`. */
  readonly kind: string;
  /** Empty for a cluster-scoped object, and for one that names none, unless an app of apps gives it a destination. */
  readonly namespace: string;
  /** Its `metadata.name`. */
  readonly name: string;
  /** The whole object as JSON. Do not change it. */
  readonly manifest: Untyped;
}

/** The objects of a chart, and of the other charts for its cluster. */
export interface IChartObjects {
  /** Every object. */
  all(): ChartObject[];
  /** The objects of one kind. The core group is the empty string. */
  ofKind(group: string, kind: string): ChartObject[];
  /** One object, if any of the charts has it. The namespace of a cluster-scoped object is the empty string. */
  find(group: string, kind: string, namespace: string, name: string): ChartObject | undefined;
}

/** One object comes before another. */
export interface OrderingEdge {
  /** The `key` of the object that is needed. */
  readonly before: string;
  /** The `key` of the object that waits. */
  readonly after: string;
  /** Written as a comment above the object that waits. */
  readonly reason: string;
  /**
   * How far along `before` must be.
   * @default Strength.READY
   */
  readonly strength?: Strength;
  /**
   * Whether to drop the edge, with a warning, when it would close a loop or cross a pin.
   * @default false - that is an error
   */
  readonly preferred?: boolean;
}

/** Order that the built-in rules cannot know, such as that of your own operator. */
export interface IOrderingRule {
  /** Called once for each plan. It should depend on nothing but the objects. */
  edges(objects: IChartObjects): OrderingEdge[];
}

function shown({ key, group, kind, namespace, name, body }: Resource): ChartObject {
  return { key, group, kind, namespace, name, manifest: body };
}

class ChartObjects implements IChartObjects {
  public constructor(private readonly objects: ObjectIndex) {}

  public all(): ChartObject[] {
    return Array.from(this.objects.all, shown);
  }

  public ofKind(group: string, kind: string): ChartObject[] {
    return this.objects.ofKind(group, kind).map(shown);
  }

  public find(group: string, kind: string, namespace: string, name: string): ChartObject | undefined {
    const found = this.objects.find(group, kind, namespace, name);
    return found && shown(found);
  }
}

/** @param refuse takes what is wrong with an edge, which is then left out */
export function edgesOfRule(
  rule: IOrderingRule,
  objects: ObjectIndex,
  refuse: (problem: Pick<Finding, 'id' | 'cause' | 'fix'>) => void,
): Edge[] {
  return rule.edges(new ChartObjects(objects)).flatMap(({ before, after, reason, strength, preferred }) => {
    const [needed, waiting] = [objects.get(before), objects.get(after)];
    if (needed && waiting && reason?.trim()) {
      return [
        edge(
          needed,
          waiting,
          strength ?? Strength.READY,
          reason,
          preferred ? { preference: Preference.STRONG } : undefined,
        ),
      ];
    }
    const fault =
      needed && waiting ? 'with no reason' : `for ${JSON.stringify(needed ? after : before)}, which is no object's key`;
    refuse({
      id: 'invalid-edge',
      cause: `a rule returned an edge ${fault}`,
      fix: 'give the keys of two objects that the rule was shown, and a reason',
    });
    return [];
  });
}
