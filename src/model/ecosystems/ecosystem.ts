import { KubeObject } from '../../manifest/json';
import { ChartFacts, InjectorFacts, KindFacts, RelatedObject } from '../facts';

/** What a cluster is given, in the order in which each builds on those before. */
export const SUPPLIES = ['network', 'nodes', 'storage', 'load-balancers', 'secrets', 'ingress'] as const;
export type Supply = (typeof SUPPLIES)[number];

/** Our own facts may also depend on the object in ways that a file cannot say. */
export interface KnownKind extends KindFacts {
  /** Limits these facts to some of the kind's objects. */
  readonly when?: (body: KubeObject) => boolean;
  /** Whether it does nothing until a person acts, so that nothing may wait for it. */
  readonly waitsForPerson?: (body: KubeObject) => boolean;
  /** The keys of the Secret or ConfigMap that it makes. Undefined where they depend on what lies outside. */
  readonly keys?: (body: KubeObject) => string[] | undefined;
  /** The namespace that it installs into, if not its own. May hold placeholders. */
  readonly installsInto?: string;
  /** Whatever it installs is an operator, even one that we do not know. */
  readonly installsOperators?: boolean;
}

export interface KnownInjector extends InjectorFacts {
  /** The charts that install it. */
  readonly charts?: readonly string[];
}

export interface Ecosystem {
  readonly kinds?: readonly KnownKind[];
  readonly charts?: readonly ChartFacts[];
  readonly injectors?: readonly KnownInjector[];
}

export const NAME = '$(metadata.name)';

/** Stands for every object of the kind in the namespace. */
export const ANY_NAME = '*';

export function named(kind: string, ...names: string[]): RelatedObject[] {
  return names.map((name) => ({ kind, name }));
}

/** Objects named after the resource, with each of these endings. */
export function suffixed(kind: string, ...endings: string[]): RelatedObject[] {
  return named(kind, ...endings.map((ending) => NAME + ending));
}

/** The object that a field names as `{ name, namespace }`. */
export function referenced(kind: string, field: string): RelatedObject {
  return { kind, name: `$(${field}.name)`, namespace: `$(${field}.namespace)` };
}

/** The same facts for several kinds of one group. Here and in `chart`, spaces part the items of a list. */
export function each(group: string, kinds: string, facts: Omit<KnownKind, 'kind'>): KnownKind[] {
  return kinds.split(' ').map((kind) => ({ kind: `${group}/${kind}`, ...facts }));
}

/** @param provides whole groups, or single kinds as `group/Kind` */
export function chart(names: string, provides: string, supplies?: Supply): ChartFacts {
  const items = provides.split(' ').filter(Boolean);
  return {
    names: names.split(' '),
    provides: items.map((item) => (item.includes('/') ? item : `${item}/*`)),
    supplies,
  };
}
