import { ObjectIndex } from '../../model/object-index';
import { Document } from '../../manifest/resource';

/**
 * The documents, with `namespace` on each that is namespaced and has none. Scope comes from their CRDs and the built-in
 * kinds.
 */
export function withDefaultNamespace(
  documents: readonly Document[],
  namespace: string | undefined,
): readonly Document[] {
  if (!namespace) return documents;
  const { own, duplicates } = new ObjectIndex(documents);
  const resources = [...own, ...duplicates.map(([duplicate]) => duplicate)];
  const homeless = new Set(
    resources.filter((resource) => !resource.clusterScoped && !resource.namespace).map(({ body }) => body),
  );
  return documents.map((document) => {
    const { body } = document;
    return homeless.has(body)
      ? { ...document, isNamespaceFilled: true, body: { ...body, metadata: { ...body.metadata, namespace } } }
      : document;
  });
}
