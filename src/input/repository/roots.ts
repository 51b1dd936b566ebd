import { asWarning, InputError, isError } from '../../findings/finding';
import { blameOf } from '../../findings/ids';
import { appendTo, memoize, record } from '../../manifest/json';
import { allowingForDoubt } from '../../model/unit';
import { parseValues } from '../files';
import { decodeLoosely } from '../files/decode';
import { isPastLimit, unlessRefused } from '../files/refusal';
import { NotRead, ReadInPart } from '../unit';
import { Fingerprint } from './fingerprint';
import { Branch, everyBranch, Follower } from './follow';
import { Repository } from './repository';
import { RepositoryScan } from './scan';
import { KustomizeInputs } from './sources/kustomization';
import { readKustomization } from './sources/kustomize';
import { KustomizeBuild } from './sources/kustomize-build';
import { readRootChart } from './sources/root-chart';
import { addChart } from './sources/source-inputs';
import { SourceReader } from './sources/source-reader';

/** A file, Kustomization or chart that nothing else in the repository deploys. */
export interface Root {
  /** A `layer` is a Flux Kustomization or HelmRelease, which claims files as a root does. Its path is empty. */
  readonly type: 'file' | 'kustomization' | 'chart' | 'layer';
  readonly path: string;
  readonly reading: SourceReader;
  readonly branches: readonly Branch[];
  /** One of its own Applications deploys it, and that one's branch is all there is to check. */
  readonly managesItself?: boolean;
}

/** Jinja, Go or ytt in the place of a key, an item or a whole value. Alert rules have theirs inside text. */
const TEMPLATE = /^ *(- )*(\{[{%]|#@|[\w./-]+: +\{\{)/m;

/** Whether the file parses, and has an object's keys only somewhere deep, as a dashboard or a schema may. */
export function holdsOtherData(bytes: Buffer): boolean {
  const isObject = (value: unknown): boolean => ['apiVersion', 'kind'].some((key) => key in record(value));
  const values = unlessRefused(() => parseValues(bytes, ''));
  return values !== undefined && !values.flat().some(isObject);
}

function usedBy(branch: Branch): string[] {
  return everyBranch(branch).flatMap(({ reading }) => [...reading.used]);
}

function readingsOf({ reading, branches }: Root): SourceReader[] {
  return [reading, ...branches.flatMap(everyBranch).map((branch) => branch.reading)];
}

/** All that a root and its Applications name, whether or not it could be rendered. */
export function pathsUsedBy(root: Root): Set<string> {
  return new Set(readingsOf(root).flatMap(({ used }) => [...used]));
}

/** Leaves out the files that only a skipped overlay names, so that their Applications are followed unpatched. */
export function pathsReadBy(root: Root): Set<string> {
  return new Set(readingsOf(root).flatMap(({ used, documents }) => (documents.length > 0 ? [...used] : [])));
}

function usersOf(roots: readonly Root[], pathsOf: (root: Root) => Set<string>): Map<string, Root[]> {
  const users = new Map<string, Root[]>();
  for (const root of roots) for (const path of pathsOf(root)) appendTo(users, path, root);
  return users;
}

/** Leaves out each candidate that another deploys. Of two that deploy each other, one stays. */
export function dropDeployedByOthers(candidates: readonly Root[]): Root[] {
  const [users, readers] = [usersOf(candidates, pathsUsedBy), usersOf(candidates, pathsReadBy)];
  const live = new Set(candidates);
  for (const root of candidates) {
    const covering = root.type === 'file' && root.branches.length > 0 ? readers : users;
    if (covering.get(root.path)?.some((user) => user !== root && live.has(user))) live.delete(root);
  }
  return [...live].map((root) => {
    const manager = !root.managesItself && root.branches.find((branch) => usedBy(branch).includes(root.path));
    if (!manager) return root;
    const managed = new Set(everyBranch(manager).map(({ application }) => application.name));
    const others = root.branches.filter(({ application }) => !managed.has(application.name));
    return { ...root, branches: [manager, ...others], managesItself: true };
  });
}

/** Finds the roots of a repository. That takes rendering, since any chart or overlay may hold the Applications. */
export class RootFinder {
  private readonly inputsOf = memoize((folder: string) => new KustomizeInputs(this.repository.checkout, folder).paths);
  private allInputs?: ReadonlySet<string>;

  public constructor(
    private readonly repository: Repository,
    private readonly scan: RepositoryScan,
    private readonly follower: Follower,
  ) {}

  /**
   * What may hold Applications goes first, so that little is rendered that an Application then claims.
   * @param layers what Flux is known to deploy
   */
  public async find(layers: readonly Root[]): Promise<Root[]> {
    const { manifests, withApplications } = this.scan;
    const [kustomizations, charts] = [[...this.scan.kustomizations], [...this.scan.charts]];
    const mayHoldApplications = (path: string): boolean => withApplications.has(path);
    const candidates = [...layers];
    for (;;) {
      const roots = dropDeployedByOthers(candidates);
      const tried = new Set(candidates.map(({ path }) => path));
      const [users, readers] = [usersOf(roots, pathsUsedBy), usersOf(roots, pathsReadBy)];
      const isFree = (path: string): boolean => !tried.has(path) && !users.has(path);
      const isUnread = (path: string): boolean => !tried.has(path) && !readers.has(path);
      const overlays = (): string[] => this.topLevel(kustomizations.filter(isFree));
      const stages: [Root['type'], () => string[]][] = [
        ['file', () => this.outsideOverlays(manifests.filter(isFree).filter(mayHoldApplications))],
        ['kustomization', () => overlays().filter((folder) => this.inputsOf(folder).some(mayHoldApplications))],
        ['file', () => manifests.filter(mayHoldApplications).filter(isUnread)],
        ['chart', () => charts.filter(isFree).filter(mayHoldApplications)],
        ['kustomization', overlays],
        ['chart', () => charts.filter(isFree)],
        // Bases that include each other have no top.
        ['kustomization', () => kustomizations.filter(isFree)],
        ['file', () => manifests.filter(isFree)],
      ];
      const stage = stages.find(([, paths]) => paths().length > 0);
      if (!stage) return roots;
      const [type, paths] = stage;
      for (const root of await Promise.all(paths().map((path) => this.rootAt(type, path)))) candidates.push(root);
    }
  }

  /** All that any kustomization names. */
  private get listed(): ReadonlySet<string> {
    return (this.allInputs ??= new Set([...this.scan.kustomizations].flatMap((folder) => this.inputsOf(folder))));
  }

  /** An overlay may patch the Applications that it lists, so their unpatched files are not followed. */
  private outsideOverlays(files: readonly string[]): string[] {
    return files.filter((file) => !this.listed.has(file));
  }

  private topLevel(folders: readonly string[]): string[] {
    const bases = new Set(folders.flatMap((folder) => this.inputsOf(folder).filter((path) => path !== folder)));
    return folders.filter((folder) => !bases.has(folder));
  }

  private async rootAt(type: Root['type'], path: string): Promise<Root> {
    const { checkout } = this.repository;
    const reading = new SourceReader(this.repository, { file: checkout.shown(path) });
    reading.use(checkout, [path]);
    try {
      if (type === 'kustomization') await readKustomization(reading, { checkout, path }, {});
      else if (type === 'chart') await readRootChart(reading, { checkout, path });
      else this.readFile(reading, path);
    } catch (error) {
      const inputsOf = async (inputs: Fingerprint): Promise<void> => {
        if (type === 'kustomization')
          (await KustomizeBuild.at(reading, { checkout, path }, {})).addTo(
            inputs,
            error instanceof ReadInPart ? error : undefined,
          );
        else if (type === 'chart') addChart(inputs, { checkout, path }, false);
        else inputs.addFolder(checkout, path);
      };
      await reading.fail(error, path, inputsOf);
      if (type === 'kustomization') await this.allowForIgnoredFiles(reading, path);
    }
    const branches = await this.follower.branchesOf(reading);
    if (type === 'file' && branches.length > 0 && this.listed.has(path)) {
      // The overlay that could not be rendered may give these Applications what they lack.
      for (const { reading: own } of branches) {
        own.problems = own.problems.map((found) => (blameOf(found) === 'application' ? asWarning(found) : found));
      }
    }
    return { type, path, reading, branches };
  }

  /** A kustomization that is applied by hand may name files that are kept out of Git, as secrets are. */
  private async allowForIgnoredFiles(reading: SourceReader, folder: string): Promise<void> {
    if (!reading.problems.some(isError)) return;
    const lacking = [...new KustomizeInputs(this.repository.checkout, folder).lacking];
    if (lacking.length === 0 || !(await this.repository.ignoresAll(lacking))) return;
    const doubt = { reason: `Git ignores ${lacking[0]}, so it may be made by hand` };
    reading.problems = reading.problems.flatMap((each) =>
      each.id === 'input-limit' ? each : allowingForDoubt(each, doubt),
    );
  }

  private readFile(reading: SourceReader, path: string): void {
    const { checkout } = this.repository;
    const bytes = checkout.read(path);
    reading.use(checkout, [checkout.real(path)!]);
    try {
      reading.add(reading.parse(bytes, checkout.shown(path)));
    } catch (error) {
      if (!(error instanceof InputError) || isPastLimit(error)) throw error;
      if (TEMPLATE.test(decodeLoosely(bytes))) throw new NotRead('it is a template, which some other tool fills in');
      if (!holdsOtherData(bytes)) throw error;
    }
  }
}
