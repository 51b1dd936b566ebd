import { Untyped } from '../../../manifest/json';
import { Document } from '../../../manifest/resource';
import { Checkout } from '../checkout';

/** What Flux's controllers find in the cluster that holds a Kustomization or a HelmRelease. */
export interface HeldObjects {
  /** A ConfigMap, a Secret or one of Flux's sources, as it was rendered. Undefined if nothing that was read has it. */
  find(kind: string, namespace: string, name: string): Document | undefined;

  /**
   * The files of a source, less those that it ignores. Throws `NotRead`, which says why, if they are not at hand.
   * @param reference a `sourceRef`
   * @param from the object that has it, which gives the namespace and takes the blame
   */
  open(reference: Untyped, from: Document): Promise<Checkout>;
}
