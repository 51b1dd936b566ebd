/** A declared edge as a bundle keeps it. An end is `group/Kind/namespace/name`, or `@` and a group's name. */
export interface StoredEdge {
  /** Absent if it is the object that the edge is stored with. */
  readonly before?: string;
  /** Absent if it is the object that the edge is stored with. */
  readonly after?: string;
  readonly strength: 'ready' | 'present';
  readonly reason?: string;
  /** How readily it gives way, from 1 to 4. Absent on an edge that must hold. */
  readonly preference?: number;
  /** The planner added it, for a gate that may need the other. */
  readonly guess?: boolean;
  /** `after` stays unhealthy without `before`, so `check` reports waves that break the edge. */
  readonly hangs?: boolean;
}

/** What a bundle records about one object's place, beyond its wave. Users commit this, so it may only grow. */
export interface StoredOrder {
  /** The user chose its wave. */
  readonly pinned?: boolean;
  /** Something waits until it is healthy. */
  readonly awaited?: boolean;
  /** Why later waves wait for it, if it can hold them up. For people. */
  readonly gate?: string;
  /** Its Argo CD hook annotation is the user's own, so its Helm one says nothing. */
  readonly argoHook?: boolean;
  /** It may take long to turn healthy and nothing waits for it, so an install need not either. */
  readonly slow?: boolean;
  /** As `namespace/name`, the Helm release that it was rendered for. */
  readonly release?: string;
  /** The source that it was read from, where hooks must tell several apart. */
  readonly source?: string;
  /** What was declared in code or added for a gate, which no rule could find again. */
  readonly edges?: readonly StoredEdge[];
  /** On one object of each output folder: the user's facts, so that every command knows them. */
  readonly facts?: readonly unknown[];
}
