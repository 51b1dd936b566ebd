// What reads other people's files. An app that includes none does not load it.
export { readPaths, readUrl } from '../../input/files';
export { readCachedHelmChart } from '../../input/files/helm-cache';
export { readCrds } from '../../input/saved-crds';
export { withIgnoredSecrets } from '../../input/secrets/ignored';
