// The files that source-controller leaves out of a GitRepository's artifact.
import { lstatSync } from 'node:fs';
import { join, posix } from 'node:path';
import ignore from 'ignore';
import { list, memoize, text, Untyped } from '../../../manifest/json';
import { decodeLoosely } from '../../files/decode';
import { unlessRefused } from '../../files/refusal';
import { Checkout, isUnder } from '../checkout';
import { Repository } from '../repository';
import { insideSource } from './path';

const IGNORE_FILE = '.sourceignore';
const ALWAYS = '.git/ .gitignore .gitmodules .gitattributes';
/** One pattern of the user's own, anywhere, switches all of these off. */
const BY_DEFAULT = `*.jpg *.jpeg *.gif *.png *.wmv *.flv *.tar.gz *.zip .github/ .circleci/ .travis.yml .gitlab-ci.yml
  appveyor.yml .drone.yml cloudbuild.yaml codeship-services.yml codeship-steps.yml .goreleaser.yml .sops.yaml .flux.yaml`;

interface Rule {
  readonly excludes: boolean;
  /** A folder's path ends in a slash. */
  matches(path: string): boolean;
}

/** @param folder the one that the patterns start from */
function rulesOf(lines: readonly string[], folder = '.'): Rule[] {
  return lines
    .filter((line) => line.trim() !== '' && !line.startsWith('#'))
    .map((line) => {
      const matcher = ignore({ ignorecase: false, allowRelativePaths: true }).add(line.replace(/^!/, ''));
      const start = folder === '.' ? '' : `${folder}/`;
      return {
        excludes: !line.startsWith('!'),
        matches: (path) => path.startsWith(start) && path !== start && matcher.ignores(path.slice(start.length)),
      };
    });
}

/**
 * The checkout as the artifact has it, and so with no links. Unlike in Git, the last pattern that matches a file or any
 * folder above it decides, so a file can be taken back from a folder that is left out.
 * @param files all that the checkout has
 * @param spec of the GitRepository
 */
function withoutIgnored(checkout: Checkout, files: readonly string[], spec: Untyped): Checkout {
  const linesOf = (file: string): string[] =>
    (unlessRefused(() => decodeLoosely(checkout.read(file))) ?? '').split(/\r?\n/);
  const own = [
    ...files
      .filter((file) => posix.basename(file) === IGNORE_FILE)
      .sort((a, b) => a.length - b.length)
      .flatMap((file) => rulesOf(linesOf(file), posix.dirname(file))),
    ...rulesOf(text(spec.ignore).split(/\r?\n/)),
  ];
  const rules = [...rulesOf(ALWAYS.split(' ')), ...(own.length > 0 ? own : rulesOf(BY_DEFAULT.split(/\s+/)))];
  const sparse = list(spec.sparseCheckout).map(insideSource);
  const isLeftOut = (path: string): boolean =>
    !!rules.findLast(({ matches }) => matches(path))?.excludes ||
    (sparse.length > 0 && !sparse.some((folder) => isUnder(folder, path)));
  const isHidden: (path: string) => boolean = memoize((path: string) => {
    if (path === '.') return false;
    if (checkout.view.isHidden?.(path)) return true;
    const stats = statsOf(join(checkout.root, path));
    if (!stats?.isDirectory()) return !!stats && (stats.isSymbolicLink() || isLeftOut(path));
    if (!isLeftOut(`${path}/`)) return false;
    return (unlessRefused(() => checkout.entries(path)) ?? []).every(({ name }) => isHidden(posix.join(path, name)));
  });
  const absent = checkout.absent.filter(({ path }) => !isLeftOut(`${path}/`));
  return new Checkout(checkout.root, checkout.shown, absent, { isHidden, originalOf: (path) => ({ checkout, path }) });
}

function statsOf(path: string): ReturnType<typeof lstatSync> {
  try {
    return lstatSync(path);
  } catch {
    return undefined;
  }
}

/** @param spec of the GitRepository */
export function artifactOf(repository: Repository, checkout: Checkout, spec: Untyped): Promise<Checkout> {
  const key = ['artifact', checkout.id, spec.ignore, spec.sparseCheckout];
  return repository.sandbox.once(key, async () => withoutIgnored(checkout, await repository.filesOf(checkout), spec));
}
