import { appendTo, KubeObject } from '../manifest/json';
import { isBuiltInGroup } from '../manifest/kinds';
import { groupOf, Resource } from '../manifest/resource';
import { isApplied } from './applied';
import { ECOSYSTEMS } from './ecosystems';
import { Ecosystem, KnownInjector, KnownKind } from './ecosystems/ecosystem';
import { ChartFacts } from './facts';
import { ObjectIndex } from './object-index';
import { Platform } from './platform';

/** The facts of several ecosystems, by what they are about. */
export class Knowledge {
  public readonly charts = new Map<string, ChartFacts[]>();
  public readonly injectors: KnownInjector[] = [];
  /** Every `group/Kind` and `group/*` that a known chart brings. */
  public readonly provided = new Set<string>();
  private readonly kinds = new Map<string, KnownKind[]>();

  public constructor(ecosystems: readonly Ecosystem[]) {
    for (const { kinds = [], charts = [], injectors = [] } of ecosystems) {
      for (const facts of kinds) appendTo(this.kinds, facts.kind, facts);
      for (const facts of charts) {
        for (const name of facts.names) appendTo(this.charts, name, facts);
        facts.provides?.forEach((item) => this.provided.add(item));
      }
      this.injectors.push(...injectors);
    }
  }

  public ofKind(group: string, kind: string): readonly KnownKind[] {
    return this.kinds.get(`${group}/${kind}`) ?? [];
  }

  public about(body: KubeObject): KnownKind[] {
    return this.ofKind(groupOf(body.apiVersion), body.kind).filter(({ when }) => !when || when(body));
  }
}

const KNOWN = new WeakMap<Platform, Knowledge>();

/** What we know, and what the user's facts add. */
export function knowledge({ platform }: Pick<ObjectIndex, 'platform'>): Knowledge {
  const key = platform.facts.length > 0 ? platform : Platform.EMPTY;
  if (!KNOWN.has(key)) KNOWN.set(key, new Knowledge([...ECOSYSTEMS, ...key.facts]));
  return KNOWN.get(key)!;
}

/** One list for each kind that Kubernetes does not serve by itself. */
export function customKinds({ kinds }: ObjectIndex): (readonly Resource[])[] {
  return kinds.filter(([{ group }]) => !isBuiltInGroup(group));
}

export interface Described {
  readonly resource: Resource;
  readonly facts: KnownKind;
}

/** Each object that an install applies and that facts are about. An object of any other kind costs nothing. */
export function described(objects: ObjectIndex): Described[] {
  if (objects.view(customKinds).length === 0) return [];
  return objects.kinds.flatMap((resources) =>
    objects
      .view(knowledge)
      .ofKind(resources[0].group, resources[0].kind)
      .flatMap((facts) =>
        resources
          .filter((resource) => isApplied(objects, resource) && (!facts.when || facts.when(resource.body)))
          .map((resource) => ({ resource, facts })),
      ),
  );
}

export function waitsForPerson(objects: ObjectIndex, { body }: Resource): boolean {
  return knowledge(objects)
    .about(body)
    .some((facts) => facts.waitsForPerson?.(body));
}

/** The objects that install a chart or a package as soon as they are applied. */
export function automaticReleases(objects: ObjectIndex): Described[] {
  return objects.view(described).filter(({ resource, facts }) => facts.installs && !waitsForPerson(objects, resource));
}
