import { isBuiltInGroup } from '../../manifest/kinds';
import { groupOf } from '../../manifest/resource';
import { KindSchema } from '../kind-schema';
import { PLAIN } from '../shape';
import { BUILT_IN_SHAPES } from './shapes';
import { builtInKind } from './versions';

/** Whether no CRD can supply this group: that of a CRD has a dot, and is not one of Kubernetes' own. */
export function isOwnApi(group: string): boolean {
  return !group.includes('.') || isBuiltInGroup(group);
}

export function builtInSchema(apiVersion: string, kind: string): KindSchema | undefined {
  const group = groupOf(apiVersion);
  if (!isOwnApi(group)) return undefined;
  return {
    source: 'built-in',
    type: builtInKind(apiVersion, kind)?.type,
    shape: BUILT_IN_SHAPES[`${group}/${kind}`] ?? PLAIN,
  };
}
