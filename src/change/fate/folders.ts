// What an old Application or Kustomization finds in the new commit, where it outlives that commit or sees it first.
import { groupBy, KubeObject, memoize, record } from '../../manifest/json';
import { applicationOf } from '../../model/application';
import { fingerprint } from '../meaning/differences';
import { Definition, Definitions, hostOf, titleOf } from './definitions';

/** Where a definition takes its files from. */
export function folderOf(definition: KubeObject): string {
  const { path, sourceRef } = record(definition.spec);
  const { sources } = applicationOf({ body: definition, origin: {} });
  return fingerprint([
    path,
    sourceRef,
    sources.map((each) => [each.repoURL, each.targetRevision, each.path, each.chart]),
  ]);
}

/** All that decides the kinds and names of a definition's objects. */
function recipeOf({ body, written }: Definition): string {
  const { source, sources, patches, components, postBuild, namePrefix, nameSuffix } = record(body.spec);
  return fingerprint([
    hostOf(written),
    folderOf(body),
    source,
    sources,
    patches,
    components,
    postBuild,
    namePrefix,
    nameSuffix,
  ]);
}

export class Folders {
  private readonly readers = memoize((side: Definitions) =>
    groupBy(
      side.platform.units.filter((unit) => unit.complete && side.of(unit)),
      (unit) => recipeOf(side.of(unit)!),
    ),
  );
  private readonly titlesFor = memoize((definition: Definition) => {
    const [reader] = this.readers(this.after).get(recipeOf(definition)) ?? [];
    return reader && new Set([...reader.documents, ...(reader.tracked ?? [])].map(({ body }) => titleOf(body)));
  });

  public constructor(private readonly after: Definitions) {}

  /** Whether an old definition still finds the object. Undefined unless a new unit is rendered as it was. */
  public stillHas(definition: Definition, body: KubeObject): boolean | undefined {
    return definition.body.kind === 'HelmRelease' || !body.kind
      ? undefined
      : this.titlesFor(definition)?.has(titleOf(body));
  }
}
