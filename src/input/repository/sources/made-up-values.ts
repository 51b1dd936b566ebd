import { isDeepStrictEqual } from 'node:util';
import { hookOf } from '../../../deployers/argo-cd/hooks';
import { Finding } from '../../../findings/finding';
import { Keys, KubeObject, list, valueAt } from '../../../manifest/json';
import { Document, nameOf, UnsafeSecret } from '../../../manifest/resource';
import { Application } from '../../../model/application';
import { fieldsOf } from '../../secrets/fields';
import { counterparts, withGeneratedSecrets } from '../../secrets/generated';
import { SourceReader } from './source-reader';

/** Whether Argo CD passes over a difference in this field. */
function isIgnored(keys: Keys, body: KubeObject, { document }: Application): boolean {
  const pointer = keys.map((key) => `/${String(key).replaceAll('~', '~0').replaceAll('/', '~1')}`).join('');
  const rules = list(document.body.spec?.ignoreDifferences).filter(
    (rule) => [body.kind, '*'].includes(rule?.kind) && [nameOf(body), undefined].includes(rule.name),
  );
  // We do not run jq, so its paths are taken to be right.
  const covers = (rule: KubeObject): boolean =>
    list(rule.jqPathExpressions).length > 0 || list(rule.jsonPointers).some((at) => `${pointer}/`.startsWith(`${at}/`));
  return rules.some(covers);
}

/** Whether a sync leaves the value that the cluster has. */
function isLeftAlone({ keys }: UnsafeSecret, body: KubeObject, application: Application): boolean {
  return application.syncOptions.includes('RespectIgnoreDifferences=true') && isIgnored(keys, body, application);
}

/** The first field that keeps the Application out of sync. Hooks are not compared. */
function unstableField(first: readonly Document[], second: readonly Document[], application: Application): Finding[] {
  const others = counterparts(first, second);
  for (const [at, document] of first.entries()) {
    const [{ body }, other] = [document, others[at]?.body];
    if (!other || isDeepStrictEqual(body, other) || hookOf(body)) continue;
    const field = fieldsOf(body).find(
      ({ keys }) => valueAt(body, keys) !== valueAt(other, keys) && !isIgnored(keys, body, application),
    );
    if (!field) continue;
    const path = field.keys.join('.');
    // A name that is made up would make a new finding of each run.
    const isNamed = nameOf(body) === nameOf(other);
    const cause = `the chart makes up ${path} of ${isNamed ? `${body.kind}/${nameOf(body)}` : `a ${body.kind}`} at each rendering, so Argo CD finds it out of sync whenever it renders anew`;
    const fix = `give it a fixed value, such as a checksum, or ${isNamed ? 'add the field to ignoreDifferences' : 'make the object a hook'}`;
    return [{ id: 'unstable-render', severity: 'warning', origin: document.origin, cause, fix }];
  }
  return [];
}

/**
 * A chart's objects, with the secrets noted that it generates, where that does harm: in bundles, and under Argo CD,
 * which renders anew for each sync. When Helm itself installs a chart, `lookup` finds the last value. In a
 * comparison, what it makes up is the same on both sides instead.
 */
export async function withMadeUpValues(
  { application, repository, problems }: SourceReader,
  documents: Document[],
  renderAgain: () => Promise<Document[]>,
): Promise<Document[]> {
  const { renderings } = repository.sandbox;
  if (renderings) return renderings.steadied(application?.name ?? '', documents, renderAgain);
  const { writesBundles } = repository.reading;
  if (!(writesBundles || application)) return documents;
  const again = await renderAgain();
  const noted = withGeneratedSecrets(documents, again);
  if (writesBundles) return noted;
  const kept = noted.map((document, at) => {
    const isKept = document.origin.unsafeSecrets?.every((secret) => isLeftAlone(secret, document.body, application!));
    return isKept ? documents[at] : document;
  });
  // A checksum most often follows from such a secret, which is an error of its own.
  if (!kept.some(({ origin }) => origin.unsafeSecrets)) problems.push(...unstableField(documents, again, application!));
  return kept;
}
