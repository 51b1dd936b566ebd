import { BUILT_IN_KINDS, BuiltInKind } from '../../manifest/api-table';
import { compareText, groupBy } from '../../manifest/json';

/** Where the API stands: a stable version before a beta before an alpha, and a newer before an older. */
function maturityOf({ apiVersion }: BuiltInKind): string {
  const [, major, stage = 'stable', minor = ''] = /v(\d+)(?:(alpha|beta)(\d+))?$/.exec(apiVersion)!;
  return stage + major + minor;
}

let byName: Map<string, BuiltInKind[]> | undefined;

/** By kind alone, so that a kind in the wrong group is recognised. The preferred version comes first. */
export function builtInKindsByName(): ReadonlyMap<string, readonly BuiltInKind[]> {
  byName ??= groupBy(
    BUILT_IN_KINDS.toSorted((a, b) => compareText(maturityOf(b), maturityOf(a)) || compareText(a.group, b.group)),
    ({ kind }) => kind,
  );
  return byName;
}

export function builtInKind(apiVersion: string, kind: string): BuiltInKind | undefined {
  return BUILT_IN_KINDS.find((each) => each.kind === kind && each.apiVersion === apiVersion);
}
