import { posix } from 'node:path';
import { Document, Doubt, nameOf } from '../../../manifest/resource';
import { SourceReader } from '../sources/source-reader';
import { clusterIn, ClusterSecret, FoundCluster } from './clusters';

const ELSEWHERE: Doubt = {
  reason: "the cluster's Secret is not deployed with the ApplicationSet, and the settings file gives no clusters",
};

/**
 * The clusters that the repository has a Secret for in a set's namespace. Those that are deployed with the set count as
 * they are rendered. Any other may be of another Argo CD, or changed by an overlay.
 */
export function clusterSecretsFor(
  { repository, documents, used, application }: SourceReader,
  set: Document,
): FoundCluster[] {
  const { namespace } = set.body.metadata;
  const isInNamespace = ({ document }: ClusterSecret): boolean =>
    !namespace || (document.body.metadata.namespace ?? namespace) === namespace;
  const rendered = new Set([...used].map(repository.checkout.shown));
  const scanned = repository.clusterSecrets.filter(({ document }) => !rendered.has(document.origin.file!));
  // Files that nothing names are applied folder by folder.
  const isLoose = !application && [...rendered].every((file) => file === set.origin.file);
  const isBeside = ({ document }: ClusterSecret): boolean =>
    isLoose && posix.dirname(document.origin.file!) === posix.dirname(set.origin.file!);
  const own = [...documents.flatMap(clusterIn), ...scanned.filter(isBeside)].filter(isInNamespace);
  const taken = new Set(own.map(({ document }) => nameOf(document.body)));
  const others = scanned.filter((each) => isInNamespace(each) && !taken.has(nameOf(each.document.body)));
  return [...others.map((each) => ({ ...each, doubt: ELSEWHERE })), ...own];
}
