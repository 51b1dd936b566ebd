// The clusters that a cluster generator finds.
import { list, record, text, Untyped } from '../../../manifest/json';
import { Document, Doubt, groupOf, labelsOf } from '../../../manifest/resource';
import { isOwnCluster, SECRET_TYPE_LABEL } from '../../../model/ecosystems/argo-cd';
import { matchesSelector } from '../../../model/selectors';
import { normalize } from './go-functions';
import { Parameters } from './template-engine';

/** A cluster that Argo CD has a Secret for. */
export interface KnownCluster {
  /** Each is undefined where it is encrypted, or filled in later. */
  readonly name?: string;
  readonly server?: string;
  readonly project?: string;
  readonly labels?: Readonly<Record<string, unknown>>;
  readonly annotations?: Readonly<Record<string, unknown>>;
}

export interface FoundCluster extends KnownCluster {
  /** Why the Argo CD of a set may not have it. */
  readonly doubt?: Doubt;
}

/** One that a file of the repository has the Secret of. */
export interface ClusterSecret extends FoundCluster {
  readonly document: Document;
}

const OWN: KnownCluster = { name: 'in-cluster', server: 'https://kubernetes.default.svc' };
const FILLED_IN = /\{\{|\$\{|<path:|ENC\[/;

/** The Secret that an object is or makes, as far as it says. */
function secretOf({ body }: Document): Untyped {
  if (body.kind === 'Secret') {
    const decoded = Object.entries(record(body.data)).map(([key, value]) => [
      key,
      FILLED_IN.test(text(value)) ? value : Buffer.from(text(value), 'base64').toString(),
    ]);
    return { metadata: body.metadata, data: { ...Object.fromEntries(decoded), ...body.stringData } };
  }
  if (body.kind === 'SealedSecret') return body.spec?.template;
  const isExternal = body.kind === 'ExternalSecret' && groupOf(body.apiVersion) === 'external-secrets.io';
  return isExternal ? (body.spec?.target?.template ?? { metadata: body.metadata }) : undefined;
}

export function clusterIn(document: Document): ClusterSecret[] {
  const { metadata, data } = record(secretOf(document));
  const labels = labelsOf({ metadata: record(metadata) });
  if (labels[SECRET_TYPE_LABEL] !== 'cluster') return [];
  const [name, server, project] = ['name', 'server', 'project'].map((key) =>
    FILLED_IN.test(text(data?.[key])) ? undefined : text(data?.[key]) || undefined,
  );
  const { doubt } = document.origin;
  return [{ name, server, project, labels, annotations: record(metadata.annotations), document, doubt }];
}

export function isNamed({ name, server, labels, annotations }: KnownCluster): boolean {
  return (
    !!name &&
    !!server &&
    !FILLED_IN.test(JSON.stringify([Object.values(labels ?? {}), Object.values(annotations ?? {})]))
  );
}

/** As Argo CD selects: its own cluster needs no Secret, and then has no label. */
export function selectedClusters(known: readonly FoundCluster[], selector: Untyped): FoundCluster[] {
  const found = known.filter(({ labels }) => matchesSelector(selector, { ...labels, [SECRET_TYPE_LABEL]: 'cluster' }));
  const selects = Object.keys(record(selector?.matchLabels)).length + list(selector?.matchExpressions).length > 0;
  return selects || found.some(({ server = '' }) => isOwnCluster(server)) ? found : [...found, OWN];
}

/**
 * Any cluster that a selector may find. It has `word` for all that the selector leaves open.
 * @param set shows which labels and annotations are read
 */
export function standIn(word: string, selector: Untyped, set: Document): KnownCluster {
  const written = JSON.stringify(set.body.spec);
  const keysIn = (map: string): Record<string, string> => {
    const uses = written.matchAll(new RegExp(`metadata\\.${map}(?:\\.| +\\\\")([\\w./-]+)`, 'g'));
    return Object.fromEntries([...uses].map(([, key]) => [key, word]));
  };
  const labels = { ...keysIn('labels'), ...selector?.matchLabels, [SECRET_TYPE_LABEL]: 'cluster' };
  return { name: word, server: `https://${word}`, project: word, labels, annotations: keysIn('annotations') };
}

export function clusterParameters({ name = '', server, project = '', labels, annotations }: KnownCluster): Parameters {
  const metadata = { labels: { ...labels, [SECRET_TYPE_LABEL]: 'cluster' }, ...(annotations && { annotations }) };
  const hasSecret = labels !== undefined || name !== OWN.name;
  return { name, nameNormalized: normalize(name), server, project, ...(hasSecret && { metadata }) };
}
