import { closeSync, openSync, readdirSync, readSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { BundleHeader, FLUX_FOLDER, parseHeader, SET_ASIDE_SUFFIX, StoredHeader, TRACKED_FILE } from './format';
import { DEFAULT_EXTENSION } from './render';

/** Enough for the header of a chart that comes after a thousand others. */
const OPENING_BYTES = 1 << 17;

/** A file in the output folder that opens with our header. */
export interface FoundBundle {
  /** Relative to the folder. */
  readonly name: string;
  readonly header: BundleHeader;
  /** It has a name that we would not give it, so someone copied or renamed it. */
  readonly isCopy: boolean;
}

function openingOf(path: string): Buffer {
  const bytes = Buffer.allocUnsafe(OPENING_BYTES);
  const descriptor = openSync(path, 'r');
  try {
    return bytes.subarray(0, readSync(descriptor, bytes));
  } finally {
    closeSync(descriptor);
  }
}

/** Another app may be writing to the folder at this moment. */
function openingIfThere(path: string): Buffer {
  try {
    return openingOf(path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return Buffer.alloc(0);
    throw error;
  }
}

/** Whatever Git, an editor or a formatter has since done to line ends and to the leading `---`, or put above it. */
export function headerIn(content: Buffer): StoredHeader | undefined {
  const bytes = content.subarray(0, OPENING_BYTES);
  const firstObject = bytes.indexOf('\nkind:');
  const opening = bytes.toString('utf8', 0, firstObject < 0 ? undefined : firstObject);
  const [above] = /^(?:\s|---|#.*)*/.exec(opening)!;
  return parseHeader([...above.matchAll(/# ?(.*)/g)].map(([, comment]) => comment));
}

export function headerOfFile(path: string): StoredHeader | undefined {
  return headerIn(openingOf(path));
}

/** The names that each layout gives a file with this opening, up to their ending. */
function stemsFor({ chart, wave, flux }: BundleHeader, opening: string): RegExp {
  const literal = (text: string): string => text.replace(/\W/g, '\\$&');
  if (flux !== undefined) return new RegExp(`^(kustomization(?=\\.yaml$)|${literal(chart)})`);
  const prefix = `(\\d{4,}-)?${literal(chart)}`;
  if (wave === undefined) return new RegExp(`^${prefix}(?=${literal(SET_ASIDE_SUFFIX)})`);
  const field = (pattern: RegExp): string => literal(pattern.exec(opening)?.[1].replace(/[^\w.-]/g, '') ?? '');
  const object = `${field(/^kind: (.*)/m)}\\.${field(/^ {2}(?:name|generateName): (.*)/m)}(_\\d+)?`;
  return new RegExp(`^(${prefix}\\.\\d{4,}\\.wave-${wave < 0 ? `minus-${-wave}` : wave}|${object}|app)`);
}

function filesIn(folder: string, nested: boolean): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) {
      // A root that has gone leaves its folders too, so these are always looked into.
      const isEntered = (nested || entry.name === FLUX_FOLDER) && !entry.name.startsWith('.');
      return isEntered ? filesIn(path, entry.name === FLUX_FOLDER).map((name) => `${entry.name}/${name}`) : [];
    }
    // Whoever applies the folder follows a link to a file.
    return entry.isFile() || statSync(path, { throwIfNoEntry: false })?.isFile() ? [entry.name] : [];
  });
}

/**
 * The bundles in a folder.
 * @param extension the ending that the app gives its files, if not a usual one
 */
export function bundlesIn(
  folder: string,
  { nested = false, extension = DEFAULT_EXTENSION }: { nested?: boolean; extension?: string },
): FoundBundle[] {
  const endings = [extension, DEFAULT_EXTENSION, '.yaml', '.yml', SET_ASIDE_SUFFIX];
  return filesIn(folder, nested).flatMap((name) => {
    const opening = openingIfThere(join(folder, name));
    const header = headerIn(opening);
    if (!header) return [];
    const stem = stemsFor(header, opening.toString()).exec(basename(name))?.[0];
    const isNamed = (stem && endings.includes(basename(name).slice(stem.length))) || basename(name) === TRACKED_FILE;
    const isInPlace = header.flux === undefined || basename(dirname(name)) === header.flux;
    return [{ name, header, isCopy: !isNamed || !isInPlace }];
  });
}
