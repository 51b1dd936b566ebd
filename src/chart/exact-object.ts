import { ApiObject, JsonPatch } from 'cdk8s';
import { Construct } from 'constructs';
import { isRecord, KubeObject, record, shallowCopy, Untyped, withSortedKeys } from '../manifest/json';
import { Origin } from '../manifest/resource';
import { resolveExactly } from './resolve';

/**
 * An ApiObject that emits its body as given. cdk8s drops nulls, and its generated classes drop unknown fields and
 * patches on them.
 * The body may hold `Lazy` values, and is read at synthesis.
 */
export class ExactObject extends ApiObject {
  private readonly exactPatches: JsonPatch[] = [];

  /** @param source the place in a file that the body was read from */
  public constructor(
    scope: Construct,
    id: string,
    private readonly body: KubeObject,
    public readonly source?: Origin,
  ) {
    const { name, namespace, labels, annotations } = record(body.metadata);
    const metadata = { namespace: namespace || undefined, labels: record(labels), annotations: record(annotations) };
    // With a name that is undefined, cdk8s would not use the one that it generates.
    if (name) Object.assign(metadata, { name });
    super(scope, id, { apiVersion: body.apiVersion, kind: body.kind, metadata });
  }

  public override addJsonPatch(...ops: JsonPatch[]): void {
    this.exactPatches.push(...ops);
  }

  public override toJson(): Untyped {
    try {
      const { apiVersion, kind, metadata, ...rest } = resolveExactly(this.body, this);
      const json = { apiVersion, kind, metadata: this.withEdits(record(metadata)), ...rest };
      const patched = this.exactPatches.length > 0 ? JsonPatch.apply(json, ...this.exactPatches) : json;
      // What was read from a file keeps its order. Anything else is sorted as cdk8s sorts, so that the order of a
      // user's map changes no byte.
      return this.source ? patched : { apiVersion, kind, metadata: undefined, ...withSortedKeys(patched) };
    } catch (error) {
      throw new Error(`Failed serializing construct at path '${this.node.path}' with name '${this.name}': ${error}`, {
        cause: error,
      });
    }
  }

  /** The given metadata plus what the chart and `this.metadata` added. */
  private withEdits(given: Readonly<Record<string, Untyped>>): Record<string, Untyped> {
    const merged = shallowCopy(given);
    for (const [field, value] of Object.entries<Untyped>(this.metadata.toJson() ?? {})) {
      if (field === 'name' && !given.name && given.generateName) continue;
      if (Array.isArray(value) && Array.isArray(given[field])) merged[field] = [...given[field], ...value];
      else merged[field] = isRecord(value) ? { ...record(given[field]), ...value } : value;
    }
    return merged;
  }
}

/** The patches that have been added to any object. cdk8s keeps them private. */
export function patchesOf(object: ApiObject): readonly JsonPatch[] {
  return (object as Untyped).exactPatches ?? (object as Untyped).patches ?? [];
}
