// Manifests and folders that lie with a kustomization which does not name them.
import { posix } from 'node:path';
import { hookOf } from '../../deployers/argo-cd/hooks';
import { Finding } from '../../findings/finding';
import { groupBy, KubeObject, list, memoize } from '../../manifest/json';
import { Document, nameOf } from '../../manifest/resource';
import { isFluxObject } from '../../model/flux';
import { decodeLoosely } from '../files/decode';
import { unlessRefused } from '../files/refusal';
import { isUnder } from './checkout';
import { isExampleRoot } from './examples';
import { isDocumentation, MANIFEST_FILE } from './file-names';
import { pathOf } from './flux/path';
import { foldersAbove } from './folders';
import { everyBranch } from './follow';
import { Repository } from './repository';
import { pathsUsedBy, Root } from './roots';
import { RepositoryScan } from './scan';
import { kustomizationIn } from './sources/kustomization';
import { SourceReader } from './sources/source-reader';

const NAMED_AS_PATCH = /(^|[/._-])patch(es)?[/._-]/i;
const IN_PATCH_FOLDER = /(^|\/)patch(es)?\//i;
const DRAFT = /(^|[._-])(temp|tmp|old|bak|orig|copy|updated|draft|wip|unused)\d*\.\w+$/i;
/** More than this are kept there on purpose. */
const MAX_FORGOTTEN = 3;

function keyOf({ body }: { readonly body: KubeObject }): string {
  return `${body.kind}/${nameOf(body)}`;
}

/** A patch need not name the namespace. */
function mayBeSame(a: Document, b: Document): boolean {
  const [one, other] = [a, b].map(({ body }) => body.metadata?.namespace);
  return !one || !other || one === other;
}

function hasDirective({ body }: Document): boolean {
  return JSON.stringify(body).includes('"$patch":');
}

/** No cluster would take it as it is. */
function isHalfWorkload({ kind, spec }: KubeObject): boolean {
  const containers = list(spec?.template?.spec?.containers);
  return (
    /^(Deployment|StatefulSet|DaemonSet)$/.test(kind) && (!spec?.selector || !containers.some((each) => each?.image))
  );
}

export function isSurelyPatch({ reading }: Root): boolean {
  return reading.documents.every((each) => hasDirective(each) || isHalfWorkload(each.body));
}

const BY_HAND =
  /\bmanually\b|\bby hand\b|\bmanual (apply|step|job|run)|\b(kubectl|oc) .*\b(apply|create|replace) .*-[fk]\b/i;
const SETS_APART = /\b(not|optional|disabled|example|only)\b/i;
const AS_EXAMPLE = /^\W*((this is )?(just |only )?an? )?example\b(?![.-]\w)/i;

/** Only a server writes these, so the file was saved from a cluster. */
function isSaved({ metadata }: KubeObject): boolean {
  return Boolean(
    metadata?.uid ?? metadata?.resourceVersion ?? metadata?.annotations?.['pv.kubernetes.io/provisioned-by'],
  );
}

/** A bare pod or Job is a tool for a moment, and anything else may say so of itself. */
function isForHand({ body, comments = [] }: Document): boolean {
  return (
    body.kind === 'Pod' ||
    isSaved(body) ||
    (body.kind === 'Job' && !hookOf(body)) ||
    comments.some((line) => BY_HAND.test(line) || AS_EXAMPLE.test(line))
  );
}

export class UnlistedFiles {
  /** For each kustomization's folder, what was read by way of it. */
  private readonly readers = new Map<string, SourceReader[]>();
  private readonly readings: SourceReader[];
  private readonly copies = memoize(() =>
    groupBy(
      this.readings.flatMap(({ documents }) => documents),
      keyOf,
    ),
  );
  private readonly byKeyIn = memoize((reading: SourceReader) => groupBy(reading.documents, keyOf));

  public constructor(
    private readonly repository: Repository,
    private readonly scan: RepositoryScan,
    private readonly roots: readonly Root[],
  ) {
    const all = roots.flatMap((root) => [root, ...root.branches.flatMap(everyBranch)]);
    this.readings = [...new Set(all.map(({ reading }) => reading))];
    const uses = this.readings.flatMap((reading) =>
      [...reading.used].flatMap((path) => (scan.kustomizations.has(path) ? { path, reading } : [])),
    );
    for (const [path, some] of groupBy(uses, (each) => each.path))
      this.readers.set(
        path,
        some.map(({ reading }) => reading),
      );
  }

  /** Whether a file that nothing names only changes objects, and is none itself. */
  public isPatch({ type, path, reading: { documents } }: Root): boolean {
    if (type !== 'file' || documents.length === 0) return false;
    const overlay = this.overlayAbove(path);
    const isNamed = NAMED_AS_PATCH.test(posix.relative(overlay ?? '.', path));
    return documents.every((document) => {
      if (hasDirective(document) || (overlay !== undefined && this.isBuiltBy(overlay, document))) return true;
      const twins = (): Document[] =>
        this.copies(undefined)
          .get(keyOf(document))!
          .filter(({ origin }) => origin.file !== document.origin.file);
      if (isHalfWorkload(document.body)) return isNamed || twins().length > 0;
      if (!isNamed || twins().some((twin) => mayBeSame(twin, document))) return isNamed;
      // Its object may be a remote one, or gone. But a whole workload needs no other.
      const isWhole = list(document.body.spec?.template?.spec?.containers).length > 0 && !!document.body.spec.selector;
      return !isWhole && (overlay !== undefined || (IN_PATCH_FOLDER.test(path) && this.scan.kustomizations.size > 0));
    });
  }

  /** Gives a warning to the kustomization that each forgotten file or folder lies with. */
  public async warn(isDeployed: (reading: SourceReader) => boolean): Promise<void> {
    const { checkout } = this.repository;
    const loose = this.roots.flatMap((root) => {
      const overlay = this.overlayAbove(root.path);
      if (overlay === undefined || ['chart', 'layer'].includes(root.type) || root.reading.documents.length === 0)
        return [];
      return { root, overlay, entry: posix.join(overlay, posix.relative(overlay, root.path).split('/')[0]) };
    });
    if (loose.length === 0) return;
    const isUsed = this.usedFromOutside(new Set(loose.map(({ entry }) => entry)));
    const switchedOff = this.commentedOut();
    const namesakes = groupBy(
      loose.filter(({ root, entry }) => root.path === entry && root.type === 'file'),
      ({ entry }) => posix.basename(entry),
    );
    // Nobody forgets the same file in so many places.
    const isCustom = (entry: string): boolean => (namesakes.get(posix.basename(entry))?.length ?? 0) > MAX_FORGOTTEN;
    for (const [overlay, all] of groupBy(loose, (each) => each.overlay)) {
      const reader = this.readers.get(overlay)?.find((each) => each.documents.length > 0 && isDeployed(each));
      if (!reader) continue;
      const words = this.wordsBeside(overlay, reader);
      const forgotten = [...groupBy(all, ({ entry }) => entry)].flatMap(([entry, some]) => {
        const isLeftAlone = ({ root }: (typeof some)[number]): boolean =>
          words.has(posix.basename(root.path)) ||
          root.reading.documents.some(isForHand) ||
          isCustom(root.path) ||
          DRAFT.test(posix.basename(root.path)) ||
          root.reading.documents.every((each) => this.isDeployedElsewhere(each)) ||
          root.managesItself ||
          this.isPatch(root) ||
          root.reading.used.has(overlay) ||
          isExampleRoot(root, posix.relative(overlay, root.path), this.scan);
        return words.has(posix.basename(entry)) || isUsed(entry) || switchedOff.has(entry) || some.every(isLeftAlone)
          ? []
          : entry;
      });
      if (forgotten.length === 0 || forgotten.length > MAX_FORGOTTEN) continue;
      const history = await this.repository.linesEverIn(kustomizationIn(checkout, overlay)!);
      const onceListed = new Set(history.flatMap((line) => line.match(/[\w.-]*\w/g) ?? []));
      for (const entry of forgotten) {
        const isFolder = checkout.isFolder(entry);
        if (isFolder && (!this.listsItsFolders(overlay, reader) || this.isRunbook(entry))) continue;
        const finding = this.warning(overlay, entry, isFolder);
        const wasTakenOff = onceListed.has(posix.basename(entry));
        reader.problems.push(
          wasTakenOff
            ? { ...finding, severity: 'info', fix: 'nothing, if it was taken off the list on purpose' }
            : finding,
        );
      }
    }
  }

  public overlayAbove(path: string): string | undefined {
    return foldersAbove(path).find((folder) => this.scan.kustomizations.has(folder));
  }

  /** Steps that a person follows, with no kustomization of their own. */
  private isRunbook(folder: string): boolean {
    const names = this.repository.checkout.entries(folder).map(({ name }) => name);
    const areSteps = names.length > 1 && names.every((name) => /^\d+[-_]/.test(name));
    return !this.scan.kustomizations.has(folder) && (areSteps || names.some((name) => /^readme/i.test(name)));
  }

  private isDeployedElsewhere(document: Document): boolean {
    const namespace = document.body.metadata?.namespace;
    const copies = this.copies(undefined).get(keyOf(document))!;
    return (
      !!namespace &&
      copies.some(({ body, origin }) => origin.file !== document.origin.file && body.metadata?.namespace === namespace)
    );
  }

  private isBuiltBy(overlay: string, document: Document): boolean {
    const built = (this.readers.get(overlay) ?? []).flatMap((each) => this.byKeyIn(each).get(keyOf(document)) ?? []);
    return built.some((each) => mayBeSame(each, document));
  }

  /** Whether something that lies outside one of these files and folders deploys a part of it. */
  private usedFromOutside(entries: ReadonlySet<string>): (entry: string) => boolean {
    const used = new Set<string>();
    for (const root of this.roots) {
      const ofFlux = root.reading.documents.flatMap((each) =>
        isFluxObject(each.body) && each.body.spec?.path ? pathOf(each.body.spec) : [],
      );
      for (const path of [...pathsUsedBy(root), ...ofFlux])
        for (const each of [path, ...foldersAbove(path)])
          if (entries.has(each) && !isUnder(each, root.path)) used.add(each);
    }
    return (entry) => used.has(entry);
  }

  /** What any kustomization lists in a comment, with the folders above that. It is switched off there. */
  private commentedOut(): Set<string> {
    const { checkout } = this.repository;
    const paths = [...this.scan.kustomizations].flatMap((folder) => {
      const content = unlessRefused(() => decodeLoosely(checkout.read(kustomizationIn(checkout, folder) ?? '.'))) ?? '';
      return [...content.matchAll(/^ *#[# ]*- +["']?([\w./-]+)/gm)].map(([, path]) => posix.join(folder, path, '.'));
    });
    return new Set(paths.flatMap((path) => [path, ...foldersAbove(path)]));
  }

  /** What its own comments, and the notes, scripts and plugins beside it, mention. That was left out on purpose. */
  private wordsBeside(overlay: string, { used }: SourceReader): Set<string> {
    const { checkout } = this.repository;
    const files = checkout.entries(overlay).flatMap((entry) => (entry.isFile() ? posix.join(overlay, entry.name) : []));
    const own = kustomizationIn(checkout, overlay);
    const wordsOf = (line: string): string[] => line.match(/[\w.-]*\w/g) ?? [];
    // A folder's name is too common a word anywhere else.
    const filesIn = (line: string): string[] => wordsOf(line).filter((word) => MANIFEST_FILE.test(word));
    return new Set(
      files.flatMap((file) => {
        const content = unlessRefused(() => decodeLoosely(checkout.read(file))) ?? '';
        const comments = (content.match(/(^|\s)#.*/gm) ?? []).join('\n');
        if (file === own) return [...wordsOf(comments), ...filesIn(content)];
        // Of a resource, it is a key or an argument.
        if (used.has(file) && /^metadata:|"metadata":/m.test(content) && !/^files:|"files":/m.test(content))
          return filesIn(comments);
        // A note that describes the deployed files too does not set one apart by naming it.
        const describesAll =
          isDocumentation(file) && filesIn(content).some((name) => used.has(posix.join(overlay, name)));
        return content
          .split('\n')
          .flatMap((line) => (describesAll && !SETS_APART.test(line) && !BY_HAND.test(line) ? [] : filesIn(line)));
      }),
    );
  }

  /** As an index of apps does. A set that was not expanded may deploy any folder. */
  private listsItsFolders(overlay: string, { used }: SourceReader): boolean {
    if (this.readings.some(({ unexpandedSets }) => unexpandedSets.length > 0)) return false;
    const folders = this.repository.checkout.entries(overlay).filter((entry) => entry.isDirectory());
    const named = new Set(
      [...used].flatMap((path) => (isUnder(overlay, path) ? posix.relative(overlay, path).split('/')[0] : [])),
    );
    const listed = folders.filter(({ name }) => named.has(name) && !/^(bases?|patch(es)?|components)$/.test(name));
    return listed.length * 2 >= folders.length;
  }

  private warning(overlay: string, entry: string, isFolder: boolean): Finding {
    const { checkout } = this.repository;
    const own = checkout.shown(kustomizationIn(checkout, overlay)!);
    return {
      id: 'unlisted-file',
      severity: 'warning',
      origin: { file: checkout.shown((isFolder && kustomizationIn(checkout, entry)) || entry) },
      cause: `${own} does not name ${isFolder ? 'the folder ' : ''}${posix.basename(entry)}, so it is not deployed`,
      fix: 'add it to the resources there, or delete it. To keep it switched off, add it as a comment',
    };
  }
}
