import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { toYaml } from '../../bundle/yaml-writer';
import { credentialsIn } from '../../findings/credentials';
import { KubeObject, memoize, withConvertibleMaps } from '../../manifest/json';
import { Document } from '../../manifest/resource';
import { runProgramSync } from '../run-program';
import { holdsSecrets } from '../secrets/fields';
import { withIgnoredSecrets } from '../secrets/ignored';
import { ignoredAmong } from '../secrets/ignored-files';
import { cachePath, writeCache } from './cache';
import { HelmRelease, readHelmChart } from './helm';

/** Changes whenever the same rendering would be read into other documents. */
const FORMAT = 2;
const EXACT_VERSION = /^v?\d+\.\d+\.\d+(-[\w.-]+)?(\+[\w.-]+)?$/;

const versionOf = memoize((helm: string) => {
  const { failure, stdout } = runProgramSync(helm, ['version', '--short']);
  return failure === undefined ? stdout : undefined;
});

/** A range, a local path and a name from `helm repo add` can each come to mean another chart. */
function isFixed({ chart, repoUrl, version = '' }: HelmRelease): boolean {
  const isInRegistry = chart.startsWith('oci://');
  if (isInRegistry && /@sha256:[0-9a-f]{64}$/.test(chart)) return true;
  return (isInRegistry || (Boolean(repoUrl) && !existsSync(chart))) && EXACT_VERSION.test(version);
}

/** Named by a digest of all that decides the rendering. Undefined if some of that cannot be known. */
function cacheFileOf(release: HelmRelease): string | undefined {
  const { values, valuesFiles = [], helmExecutable = 'helm', ...rest } = release;
  const helmVersion = isFixed(release) ? versionOf(helmExecutable) : undefined;
  if (!helmVersion) return undefined;
  try {
    const files = valuesFiles.map((file) => (statSync(file).isFile() ? readFileSync(file, 'base64') : undefined));
    // Reading a pipe would leave nothing in it for helm.
    if (files.includes(undefined)) return undefined;
    const inline = values && toYaml(values as KubeObject);
    const key = JSON.stringify([FORMAT, helmVersion, Object.entries(rest).sort(), files, inline]);
    return cachePath('helm-charts', createHash('sha256').update(key).digest('hex'));
  } catch {
    // helm, or its reader, says what is wrong with the values.
    return undefined;
  }
}

/** Unlike a download, a rendering has no digest to be checked against, so only a file of the user's own is believed. */
function readCache(file: string): Document[] | undefined {
  try {
    const isOwn = statSync(file).uid === (process.getuid?.() ?? 0);
    return isOwn ? withConvertibleMaps(JSON.parse(readFileSync(file, 'utf8'))) : undefined;
  } catch {
    return undefined;
  }
}

/** Earlier releases kept every rendering in this folder, with its Secrets. */
function removeUnsafeEntries(): void {
  try {
    const entries = readdirSync(cachePath('helm')).filter((name) => /^[0-9a-f]{64}(\.\d+)?$/.test(name));
    for (const name of entries) rmSync(cachePath('helm', name));
  } catch {
    // There is none, or it is read-only. It is never read.
  }
}

/**
 * A chart's objects for bundles, with the secrets noted that must not go there. A remote chart of an exact version
 * needs the network only once, unless its rendering holds something secret or generated, which is never kept.
 */
export function readCachedHelmChart(release: HelmRelease, cache = true): Document[] {
  removeUnsafeEntries();
  const { chart, repoUrl, valuesFiles = [] } = release;
  const isOn = cache && process.env.CDK8S_WAVES_HELM_CACHE !== 'off' && Boolean(chart);
  const file = isOn && ignoredAmong(valuesFiles).length === 0 ? cacheFileOf(release) : undefined;
  const known = file ? readCache(file) : undefined;
  if (known) return known;
  const { documents, isRepeatable } = readHelmChart(release);
  if (file && isRepeatable && !documents.some(holdsSecrets) && credentialsIn(release.values).length === 0)
    writeCache(file, JSON.stringify(documents));
  return withIgnoredSecrets(documents, repoUrl ? valuesFiles : [chart, ...valuesFiles]);
}
