import { KubeObject, list } from '../../../manifest/json';
import { Document, nameOf, UnsafeSecret } from '../../../manifest/resource';
import { Application } from '../../../model/application';
import { withGeneratedSecrets } from '../../secrets/generated';
import { SourceReader } from './source-reader';

/** Whether a sync leaves the value that the cluster has. */
function isLeftAlone({ keys }: UnsafeSecret, body: KubeObject, { document, syncOptions }: Application): boolean {
  const pointer = keys.map((key) => `/${String(key).replaceAll('~', '~0').replaceAll('/', '~1')}`).join('');
  const rules = list(document.body.spec?.ignoreDifferences).filter(
    (rule) => [body.kind, '*'].includes(rule?.kind) && [nameOf(body), undefined].includes(rule.name),
  );
  // We do not run jq, so its paths are taken to be right.
  const covers = (rule: KubeObject): boolean =>
    list(rule.jqPathExpressions).length > 0 || list(rule.jsonPointers).some((at) => `${pointer}/`.startsWith(`${at}/`));
  return syncOptions.includes('RespectIgnoreDifferences=true') && rules.some(covers);
}

/**
 * A chart's objects, with the secrets noted that it generates, where that does harm: in bundles, and under Argo CD,
 * which renders anew for each sync. When Helm itself installs a chart, `lookup` finds the last value. In a
 * comparison, what it makes up is the same on both sides instead.
 */
export async function withMadeUpValues(
  { application, repository }: SourceReader,
  documents: Document[],
  renderAgain: () => Promise<Document[]>,
): Promise<Document[]> {
  const { renderings } = repository.sandbox;
  if (renderings) return renderings.steadied(application?.name ?? '', documents, renderAgain);
  const { writesBundles } = repository.reading;
  if (!(writesBundles || application)) return documents;
  const noted = withGeneratedSecrets(documents, await renderAgain());
  if (writesBundles) return noted;
  return noted.map((document, at) => {
    const isKept = document.origin.unsafeSecrets?.every((secret) => isLeftAlone(secret, document.body, application!));
    return isKept ? documents[at] : document;
  });
}
