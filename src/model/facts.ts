/**
 * What the manifests of an operator do not show, for the planner and the checks to use.
 *
 * A kind is written `group/Kind`, or `Kind` alone in the core group. Where a text may hold placeholders,
 * `$(spec.target.name|metadata.name)` stands for the first of those fields that the object has.
 */
export interface Facts {
  /**
   * What the resources of a kind make, need and bring.
   * @default - none
   */
  readonly kinds?: KindFacts[];
  /**
   * What a Helm chart or an operator package brings when another object installs it.
   * @default - none
   */
  readonly charts?: ChartFacts[];
  /**
   * How pods ask for a sidecar from a webhook that lets them start without one.
   * @default - none
   */
  readonly injectors?: InjectorFacts[];
}

/** What is true of every resource of one kind. */
export interface KindFacts {
  /** Such as `acme.example.com/Database`. */
  readonly kind: string;
  /**
   * The Secrets, ConfigMaps, Services, Namespaces and other objects that its operator makes for it.
   * @default - none
   */
  readonly makes?: RelatedObject[];
  /**
   * The objects without which it does not work.
   * @default - none
   */
  readonly needs?: RelatedObject[];
  /**
   * The kinds that exist once it is healthy, as `group/Kind`, `group/*` or `*.domain/*`. May hold placeholders.
   * @default - none
   */
  readonly provides?: string[];
  /**
   * The name of the chart or package that it installs, such as `$(spec.chart)`.
   * @default - it installs none
   */
  readonly installs?: string;
  /**
   * The field that holds the template of its pods, such as `spec.template`.
   * @default - it has none
   */
  readonly podTemplate?: string;
  /**
   * What it gives the whole cluster: `network`, `nodes`, `storage`, `load-balancers`, `secrets` or `ingress`.
   * @default - none of these
   */
  readonly supplies?: string;
  /**
   * Whether its operator does not turn ready until it exists.
   * @default false
   */
  readonly readAtStartUp?: boolean;
  /**
   * Whether its operator must be healthy before one is applied, as when that registers a webhook for it as it starts.
   * The operator is then a gate for the resources of other releases.
   * @default - false, so the two may share a wave
   */
  readonly needsOperator?: boolean;
  /**
   * Whether deleting one loses data, as with a database or a bucket. Only with `false` is one pruned unasked.
   * @default - what we know of the kind, or else it may
   */
  readonly holdsData?: boolean;
}

/** An object that a resource makes or needs. Each text may hold placeholders. */
export interface RelatedObject {
  /** Such as `Secret` or `acme.example.com/Store`. */
  readonly kind: string;
  /** Such as `$(metadata.name)-credentials`. */
  readonly name: string;
  /**
   * Where it is.
   * @default - the namespace of the resource
   */
  readonly namespace?: string;
}

/** What a Helm chart or an operator package brings. */
export interface ChartFacts {
  /** The names that it goes by, without a repository or a version. */
  readonly names: string[];
  /**
   * The kinds whose CRDs it installs, as `group/Kind`, `group/*` or `*.domain/*`.
   * @default - none
   */
  readonly provides?: string[];
  /**
   * What it gives the whole cluster: `network`, `nodes`, `storage`, `load-balancers`, `secrets` or `ingress`.
   * @default - none of these
   */
  readonly supplies?: string;
}

/** A mutating webhook that adds something to the pods that ask for it. */
export interface InjectorFacts {
  /** The name of the entry in the MutatingWebhookConfiguration, or the end of that name. */
  readonly webhook: string;
  /**
   * The annotations and labels by which a pod or its namespace asks. A value such as `false` or `disabled` declines.
   */
  readonly optIn: string[];
}
