// What a construct can write only once the whole app is known is a pure function of the objects that the app defines.
// Each synthesis evaluates those functions afresh. This file is the one place that shows their results to cdk8s.
import { ApiObject, Chart, Lazy } from 'cdk8s';
import { Construct, IConstruct } from 'constructs';
import { KubeObject } from '../manifest/json';
import { declareOn, Problem } from './declarations';
import { ExactObject } from './exact-object';
import { validateLater } from './problems';
import { Synthesis } from './synthesis';
import { Strength, Waves } from './waves';
import { chartsByCluster } from './defined';
import { currentTree } from './app-tree';
import { isUnchanged, editsIn } from './edits';

export interface DerivedObject {
  /** Its id in the construct that derives it. */
  readonly id: string;
  readonly body: KubeObject;
  /** The objects of the same construct that must be applied first. */
  readonly after?: { readonly ids: readonly string[]; readonly reason: string };
}

/** What one construct adds to the finished app. */
export interface Derived {
  readonly objects?: readonly DerivedObject[];
  /** They lie over an object's own annotations, and under its patches. */
  readonly annotations?: ReadonlyMap<ApiObject, Readonly<Record<string, string>>>;
  readonly errors?: readonly Problem[];
}

/**
 * It must change nothing, and it sees nothing that was derived.
 *
 * @param inputs the constructs that ask for this function, in the order of the tree
 * @param defined every object of the app
 * @param clusters gives the charts of each cluster
 */
type Derive<Input> = (
  inputs: ReadonlyMap<Construct, Input>,
  defined: readonly ApiObject[],
  clusters: () => readonly (readonly Chart[])[],
) => ReadonlyMap<Construct, Derived>;

class Derivations {
  public readonly inputs = new Map<Derive<never>, Map<Construct, unknown>>();
  public readonly results = new Map<Derive<never>, ReadonlyMap<Construct, Derived>>();
  /** Empty while the functions run, so that they read each object as it was defined. */
  private annotations = new Map<ApiObject, Record<string, string>>();
  /** By construct, its derived objects as JSON. */
  private readonly shown = new Map<Construct, string>();
  private readonly derived = new WeakSet<IConstruct>();
  /** What `editsIn` gave after the last validation. */
  private validated?: unknown[];

  public constructor(private readonly root: IConstruct) {
    declareOn(root).preparations.push(() => this.evaluate());
    root.node.addValidation(this);
  }

  /** Where cdk8s does the synthesis, validations are the only hook, and the root's run first. */
  public validate(): string[] {
    if (Synthesis.around(this.root) || isUnchanged(this.root, this.validated)) return [];
    this.evaluate();
    this.validated = editsIn(this.root);
    return [];
  }

  private evaluate(): void {
    this.annotations = new Map();
    const constructs = this.root.node.findAll();
    const defined = constructs.filter(ApiObject.isApiObject).filter((each) => !this.derived.has(each));
    const annotations = new Map<ApiObject, Record<string, string>>();
    for (const [derive, inputs] of this.inputs) {
      const present = constructs.filter((each) => inputs.has(each));
      const results = derive(new Map(present.map((each) => [each, inputs.get(each) as never])), defined, () =>
        chartsByCluster(currentTree(this.root), defined),
      );
      this.results.set(derive, results);
      for (const construct of present) {
        const derived = results.get(construct) ?? { objects: [] };
        if (derived.objects) this.showObjects(construct, derived.objects);
        for (const [object, added] of derived.annotations ?? [])
          annotations.set(object, { ...annotations.get(object), ...added });
      }
    }
    annotations.forEach((added, object) => this.showAnnotations(object, Object.keys(added)));
    this.annotations = annotations;
  }

  private showAnnotations(object: ApiObject, keys: readonly string[]): void {
    const own = object.metadata.toJson()?.annotations;
    for (const key of keys)
      object.metadata.addAnnotation(
        key,
        Lazy.any({ produce: () => this.annotations.get(object)?.[key] ?? own?.[key] }),
      );
  }

  /**
   * A plain Chart writes only what is in the tree, so the objects become children. They are kept while the result
   * stays the same, because cdk8s holds on to objects in the dependencies that it adds.
   */
  private showObjects(scope: Construct, objects: readonly DerivedObject[]): void {
    const result = JSON.stringify(objects);
    if (this.shown.get(scope) === result) return;
    this.shown.set(scope, result);
    for (const child of scope.node.children) if (this.derived.has(child)) scope.node.tryRemoveChild(child.node.id);
    for (const { id, body, after } of objects) {
      const object = new ExactObject(scope, id, body);
      this.derived.add(object);
      for (const earlier of after?.ids ?? [])
        Waves.of(object).waitFor(scope.node.findChild(earlier), { strength: Strength.PRESENT, reason: after!.reason });
    }
  }
}

const byApp = new WeakMap<IConstruct, Derivations>();

/** Has `derive` called once in each synthesis, for all the constructs that ask for it. */
export function deriveLater<Input>(construct: Construct, derive: Derive<Input>, input: Input): void {
  const { root } = construct.node;
  const derivations = byApp.get(root) ?? new Derivations(root);
  byApp.set(root, derivations);
  derivations.inputs.set(derive, (derivations.inputs.get(derive) ?? new Map()).set(construct, input));
  validateLater(construct, () => [...(derivations.results.get(derive)?.get(construct)?.errors ?? [])]);
}
