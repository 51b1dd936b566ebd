import { Untyped, withSortedKeys } from '../manifest/json';
import { DNS_SUBDOMAIN, LABEL_VALUE, QUALIFIED_NAME } from '../manifest/syntax';
import { checkFactories } from '../props/factories';
import { Problem } from './declarations';

/** Lets pods onto nodes with a matching taint. */
export interface Toleration {
  /**
   * The taint's key.
   * @default - every key, which needs the operator `Exists`
   */
  readonly key?: string;
  /**
   * `Equal` or `Exists`.
   * @default - `Equal` with a value, `Exists` without
   */
  readonly operator?: string;
  /**
   * The taint's value.
   * @default - any value
   */
  readonly value?: string;
  /**
   * `NoSchedule`, `PreferNoSchedule` or `NoExecute`.
   * @default - every effect
   */
  readonly effect?: string;
  /**
   * How long a pod stays on a node after a `NoExecute` taint appears.
   * @default - for ever
   */
  readonly tolerationSeconds?: number;
}

/** Where pods run. */
export interface Placement {
  /**
   * Node labels to require, added to those the pods already have, such as `kubernetes.io/os`.
   * @default - no more labels
   */
  readonly nodeSelector?: Record<string, string>;
  /**
   * Taints to tolerate, added to those the pods already tolerate.
   * @default - no more taints
   */
  readonly tolerations?: Toleration[];
  /**
   * A pod's `affinity`, as Kubernetes spells it. Each of its three parts replaces the pods' own.
   * @default - the pods' own
   */
  readonly affinity?: Record<string, Untyped>;
  /**
   * The pods' PriorityClass.
   * @default - the pods' own
   */
  readonly priorityClassName?: string;
}

/** Ready-made placements. */
export class NodePool {
  /**
   * Nodes that carry `key=value` both as a label and as a taint: the selector keeps pods on them, the toleration lets
   * them in.
   */
  public static dedicated(key: string, value: string): Placement {
    return { nodeSelector: { [key]: value }, tolerations: [{ key, operator: 'Equal', value }] };
  }

  private constructor() {}
}

checkFactories('NodePool', NodePool);

/** The placement fields of a pod spec after `placement` is laid over them. Spread the result into the spec. */
export function placed(podSpec: Readonly<Record<string, Untyped>>, placement: Placement = {}): Placement {
  const tolerations = new Map<string, Toleration>();
  const added = (placement.tolerations ?? []).map((given): Toleration =>
    withSortedKeys({ ...given, operator: given.operator ?? (given.value === undefined ? 'Exists' : 'Equal') }),
  );
  for (const toleration of [...(podSpec.tolerations ?? []), ...added] as Toleration[]) {
    tolerations.set(
      JSON.stringify([toleration.key, toleration.operator ?? 'Equal', toleration.value, toleration.effect]),
      toleration,
    );
  }
  return {
    ...(podSpec.nodeSelector || placement.nodeSelector
      ? { nodeSelector: { ...podSpec.nodeSelector, ...withSortedKeys(placement.nodeSelector) } }
      : {}),
    ...(tolerations.size > 0 ? { tolerations: [...tolerations.values()] } : {}),
    ...(podSpec.affinity || placement.affinity
      ? { affinity: { ...podSpec.affinity, ...withSortedKeys(placement.affinity) } }
      : {}),
    ...(podSpec.priorityClassName || placement.priorityClassName
      ? { priorityClassName: placement.priorityClassName ?? podSpec.priorityClassName }
      : {}),
  };
}

/** What the API server would refuse. `prop` names the placement in messages. */
export function placementProblems(prop: string, placement: Placement = {}): Problem[] {
  const problems: Problem[] = [];
  const refuse = (field: string, value: unknown, expected: string): void => {
    problems.push({
      id: 'invalid-placement',
      cause: `${prop}.${field} has ${JSON.stringify(value)}`,
      fix: `use ${expected}`,
    });
  };
  for (const [key, value] of Object.entries(placement.nodeSelector ?? {})) {
    if (!QUALIFIED_NAME.accepts(key)) refuse('nodeSelector', key, QUALIFIED_NAME.expected);
    if (!LABEL_VALUE.accepts(value)) refuse('nodeSelector', value, LABEL_VALUE.expected);
  }
  for (const { key, operator, value, effect, tolerationSeconds } of placed({}, placement).tolerations ?? []) {
    if (key && !QUALIFIED_NAME.accepts(key)) refuse('tolerations', key, QUALIFIED_NAME.expected);
    if (value && !LABEL_VALUE.accepts(value)) refuse('tolerations', value, LABEL_VALUE.expected);
    if (operator !== 'Equal' && operator !== 'Exists') refuse('tolerations', operator, 'the operator Equal or Exists');
    if (operator === 'Exists' && value) refuse('tolerations', value, 'no value with the operator Exists');
    if (operator === 'Equal' && !key) refuse('tolerations', { operator, value }, 'a key with the operator Equal');
    if (effect && !['NoSchedule', 'PreferNoSchedule', 'NoExecute'].includes(effect))
      refuse('tolerations', effect, 'NoSchedule, PreferNoSchedule or NoExecute');
    if (tolerationSeconds !== undefined && effect !== 'NoExecute')
      refuse('tolerations', { tolerationSeconds }, 'the effect NoExecute with it');
  }
  for (const part of Object.keys(placement.affinity ?? {})) {
    if (!['nodeAffinity', 'podAffinity', 'podAntiAffinity'].includes(part))
      refuse('affinity', part, 'nodeAffinity, podAffinity or podAntiAffinity');
  }
  const { priorityClassName } = placement;
  if (priorityClassName !== undefined && !DNS_SUBDOMAIN.accepts(priorityClassName))
    refuse('priorityClassName', priorityClassName, DNS_SUBDOMAIN.expected);
  return problems;
}
