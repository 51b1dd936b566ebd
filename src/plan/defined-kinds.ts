import { listAnnotation, PROVIDES } from '../manifest/annotations';
import { appendTo, KubeObject } from '../manifest/json';
import { isBuiltInGroup } from '../manifest/kinds';
import { Document, groupOf, withAnnotations } from '../manifest/resource';

/** Templates from which an operator makes a CRD spell out the kind as a CRD does. */
function kindsDefinedBy({ apiVersion, spec }: KubeObject): unknown[] | undefined {
  const names = isBuiltInGroup(groupOf(apiVersion)) ? undefined : (spec?.crd?.spec?.names ?? spec?.names);
  return typeof names?.kind === 'string' ? [names.kind, spec.claimNames?.kind] : undefined;
}

/** Marks each such template as providing its kind, where the input uses that kind, so that `apply` knows to wait for it too. */
export function withDefinedKinds(documents: readonly Document[]): readonly Document[] {
  if (!documents.some(({ body }) => kindsDefinedBy(body))) return documents;
  const used = new Map<unknown, string[]>();
  const defined = new Set(
    documents
      .filter(({ body }) => body.kind === 'CustomResourceDefinition')
      .map(({ body: { spec } }) => `${spec?.group}/${spec?.names?.kind}`),
  );
  for (const {
    body: { apiVersion, kind },
  } of documents) {
    const group = groupOf(apiVersion);
    if (!isBuiltInGroup(group) && !defined.has(`${group}/${kind}`)) appendTo(used, kind, `${group}/${kind}`);
  }
  return documents.map((document) => {
    const kinds = kindsDefinedBy(document.body)?.flatMap((kind) => used.get(kind) ?? []) ?? [];
    const provides = [...new Set([...listAnnotation(document.body, PROVIDES), ...kinds])].sort().join(',');
    return kinds.length === 0
      ? document
      : { ...document, body: withAnnotations(document.body, { [PROVIDES]: provides }) };
  });
}
