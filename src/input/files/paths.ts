import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { KUSTOMIZATION_FILE } from '../../bundle/format';
import { Finding, InputError } from '../../findings/finding';
import { compareText } from '../../manifest/json';
import { Document } from '../../manifest/resource';
import { BUNDLE_HEADER, isPassedOver, MANIFEST_FILE } from '../repository/file-names';
import { Gap, MEND_FAULT, Skipped } from '../unit';
import { accessing, readBytes, readDescriptor } from './bytes';
import { decodeLoosely } from './decode';
import { digestOfFile } from './digest';
import { ParsedTexts, parseManifests } from './parse';
import { gatherRefusals } from './refusal';
import { isWithin, pathFrom } from '../../manifest/root-paths';
import { readUrl } from './url';

export interface FileContents {
  readonly documents: Document[];
  readonly skipped: Skipped[];
}

export interface FolderOptions {
  /** Spares plain files the parsing of what another reading has met. */
  readonly parsed?: ParsedTexts;
  /** A further ending of file names to read. */
  readonly alsoEnding?: string;
  /** A folder to stay out of, unless it is named itself. */
  readonly except?: string;
  /** What to leave out of a folder. */
  readonly isExcluded?: (path: string) => boolean;
  /** For a folder that is named, the real path of the repository that no link in it may leave. */
  readonly repositoryOf?: (folder: string) => string | undefined;
  /** Takes the fault of a file that was found in a folder, which is then skipped and stops nothing. */
  readonly onFault?: (fault: Finding) => void;
  /** Stands in for that of the process. */
  readonly readStandardInput?: () => Buffer;
}

const STANDARD_INPUT = '<stdin>';
export const EXCLUDED = { reason: 'it is excluded', isExcluded: true };

export function readStandardInput(): Buffer {
  return accessing(STANDARD_INPUT, () => readDescriptor(0, STANDARD_INPUT));
}

/** With its links resolved, if it is there. */
export function realFolder(folder: string | undefined): string | undefined {
  return folder !== undefined && existsSync(folder) ? realpathSync.native(folder) : undefined;
}

/** Which of an object's three keys a file has, going by its text, which may not parse. */
export function manifestKeysIn(file: string, text: string): string[] {
  const content = text.replace(/^[ \t\ufeff]*(#.*|---.*)?[\r\n]/gm, '').replace(/^\ufeff/, '');
  const indent = `[ \\t]{${/^[ \t]*/.exec(content)![0].length}}`;
  const anywhere = /^\s*[{[]/.test(content) || /\.json$/i.test(file);
  const has = (key: string): boolean =>
    new RegExp(`${anywhere ? '' : `^(?:${indent})?(?:- |\\{.*?)?`}["']?\\b${key}["']? *:`, 'm').test(content);
  return ['apiVersion', 'kind', 'metadata'].filter(has);
}

/** A broken manifest is an error, and a broken values file is not. One key alone proves nothing. */
function whyNoManifest(file: string, text: string): string | undefined {
  if (/^apiVersion: *["']?kustomize\.config\.k8s\.io\//m.test(text) || /^kustomization\.ya?ml$/.test(basename(file))) {
    return 'it is a kustomization, and its patches are not applied';
  }
  return manifestKeysIn(file, text).length >= 2 ? undefined : 'it holds no Kubernetes object';
}

class PathReader implements FileContents {
  public readonly documents: Document[] = [];
  public readonly skipped: Skipped[] = [];
  private readonly seen = new Set<string>();
  private readonly except?: string;
  /** The path that is being read, as it was named. */
  private named = '';
  private source?: string;

  public constructor(private readonly options: FolderOptions) {
    this.except = realFolder(options.except);
  }

  /** @param isOneOfSeveral its objects are noted as from this source */
  public read(path: string, isOneOfSeveral: boolean): void {
    this.source = isOneOfSeveral ? basename(path.replace(/[?#].*/s, '')) : undefined;
    if (path === '-')
      return this.add(parseManifests((this.options.readStandardInput ?? readStandardInput)(), STANDARD_INPUT));
    if (/^https?:\/\//i.test(path)) {
      const [url, sha256] = path.split('#sha256=');
      return this.add(readUrl(url, sha256));
    }
    this.named = path;
    const stats = accessing(path, () => statSync(path));
    if (stats.isDirectory()) this.readFolder(path, realpathSync.native(path), this.options.repositoryOf?.(path));
    else if (!stats.isFile() || this.isNew(realpathSync.native(path)))
      this.add(parseManifests(readBytes(path), path, undefined, this.options.parsed));
  }

  private add(documents: readonly Document[]): void {
    const { source } = this;
    for (const document of documents)
      this.documents.push(source ? { ...document, origin: { ...document.origin, source } } : document);
  }

  /** Links can lead to one file twice, or round in a circle. */
  private isNew(real: string): boolean {
    return this.seen.size < this.seen.add(real).size;
  }

  private staysIn(repository: string | undefined, path: string, real: string): boolean {
    if (repository === undefined || isWithin(repository, real)) return true;
    const gap = this.gapAt(path, 'bring its target inside', false);
    this.skipped.push({
      file: path,
      reason: 'this symbolic link leads out of the repository, and is not followed',
      gap,
    });
    return false;
  }

  private readFolder(folder: string, itsReal: string, repository: string | undefined): void {
    if (!this.isNew(itsReal)) return;
    const { alsoEnding, isExcluded } = this.options;
    const entries = accessing(folder, () => readdirSync(folder, { withFileTypes: true }));
    gatherRefusals(
      entries.sort((a, b) => compareText(a.name, b.name)),
      (entry) => {
        const { name } = entry;
        const path = join(folder, name);
        if (isExcluded?.(path)) return void this.skipped.push({ file: path, ...EXCLUDED });
        const isManifest =
          !name.startsWith('.#') && (MANIFEST_FILE.test(name) || (!!alsoEnding && name.endsWith(alsoEnding)));
        // The listing tells all about an entry, unless it is a link. A broken one matters only if it is named as a manifest.
        const isLink = entry.isSymbolicLink();
        if (isLink && !isManifest && !existsSync(path)) return;
        const type = isLink ? accessing(path, () => statSync(path)) : entry;
        const real = isLink ? realpathSync.native(path) : join(itsReal, name);
        if (type.isDirectory()) {
          const isEntered = !isPassedOver(name) && real !== this.except;
          if (isEntered && this.staysIn(repository, path, real)) this.readFolder(path, real, repository);
        } else if (isManifest && type.isFile() && this.staysIn(repository, path, real) && this.isNew(real))
          this.readFound(path);
      },
    );
  }

  private gapAt(file: string, fix: string, follows = true): Gap | undefined {
    const part = pathFrom(this.named, file);
    return this.options.onFault && { inputs: new Map([[part, digestOfFile(file, follows)]]), part, fix };
  }

  private readFound(file: string): void {
    let bytes: Buffer | undefined;
    try {
      bytes = readBytes(file);
      const documents = parseManifests(bytes, file, undefined, this.options.parsed);
      if (documents.length === 0) this.skipped.push({ file, reason: 'it is empty' });
      this.add(documents);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      const text = bytes && decodeLoosely(bytes);
      // One that a FluxSync wrote only lists the bundles that are read anyway.
      if (basename(file) === KUSTOMIZATION_FILE && BUNDLE_HEADER.test(text ?? '')) return;
      const reason = text !== undefined && whyNoManifest(file, text);
      if (reason) return void this.skipped.push({ file, reason });
      // The waves of a folder are one install, so a damaged one stops everything.
      if (!this.options.onFault || BUNDLE_HEADER.test(text ?? '')) throw error;
      error.findings.forEach(this.options.onFault);
      this.skipped.push({
        file,
        reason: `it could not be read (${error.findings[0].id})`,
        gap: this.gapAt(file, MEND_FAULT),
      });
    }
  }
}

/**
 * Reads files, folders with their subfolders, `-` for standard input, and URLs that end in `#sha256=<digest>`.
 * Throws an `InputError` with the faults of all of them.
 */
export function readPaths(paths: readonly string[], options: FolderOptions = {}): FileContents {
  const reader = new PathReader(options);
  const distinct = new Set(paths);
  gatherRefusals(distinct, (path) => reader.read(path, distinct.size > 1));
  return { documents: reader.documents, skipped: reader.skipped };
}
