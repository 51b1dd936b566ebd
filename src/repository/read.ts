import { join, posix } from 'node:path';
import { appendTo, compareText } from '../manifest/json';
import { Checkout, pathFrom } from './checkout';
import { foldersAbove, groupByFolder } from './folders';
import { Branch, everyBranch } from './follow';
import { pathMatcher } from './patterns';
import { identityOf, Repository } from './repository';
import { pathsUsedBy, Root, RootFinder } from './roots';
import { Settings } from './settings';
import { Survey } from './survey';
import { Contents, RepositoryContents, Skipped, Unit } from './unit';
import { Workshop, WorkshopOptions } from './workshop';

export interface RepositoryOptions extends WorkshopOptions {
  /** The real path of the repository's top. */
  readonly root: string;
  /** Where to look for what it deploys: each as the user named it, and its real path. */
  readonly folders: readonly { readonly named: string; readonly real: string }[];
  readonly settings: Settings;
  /** The checkout whose remotes count, if `root` is only an export of it. */
  readonly checkout?: string;
  /** The real path of a folder that is no input. */
  readonly except?: string;
}

function joined(parts: readonly Contents[]): Contents {
  return {
    documents: parts.flatMap(({ documents }) => documents),
    problems: parts.flatMap(({ problems }) => problems),
    skipped: parts.flatMap(({ skipped }) => skipped),
    charts: parts.flatMap(({ charts }) => charts ?? []),
    complete: parts.every(({ complete }) => complete),
  };
}

/** Gives each root and each Application its unit. */
class Assembly {
  public readonly units: Unit[] = [];
  public readonly skipped: Skipped[] = [];
  private readonly branches: Branch[];
  private readonly namesakes = new Map<string, Branch[]>();
  private readonly names = new Set<string>();
  private readonly deploysOwnFiles: boolean;

  public constructor(
    private readonly checkout: Checkout,
    private readonly survey: Survey,
    roots: readonly Root[],
  ) {
    this.branches = roots.flatMap(({ branches }) => branches.flatMap(everyBranch));
    for (const branch of this.branches) appendTo(this.namesakes, branch.application.name, branch);
    this.deploysOwnFiles = this.branches.some(({ reading }) => reading.used.size > 0);
    const files: Root[] = [];
    for (const root of roots) {
      if (root.managesItself) root.branches.forEach((branch) => this.addBranch(branch, undefined, root.path));
      else if (root.type === 'file') files.push(root);
      else this.addRoot(root.path, [root]);
    }
    for (const [folder, group] of groupByFolder(this.withoutStrays(files, roots))) this.addRoot(folder, group);
  }

  /** A file beside those of a Kustomization or a chart, which they do not name, is most often a patch or a draft. */
  private withoutStrays(files: readonly Root[], roots: readonly Root[]): Root[] {
    const { kustomizations, charts } = this.survey;
    const [chartFolders, overlays] = [new Set(charts), new Set(kustomizations)];
    const used = roots.flatMap((root) => [...pathsUsedBy(root)].filter((path) => path !== root.path));
    const folders = new Set(used.filter((path) => /\.ya?ml$/.test(path)).map((path) => posix.dirname(path)));
    return files.filter(({ path, branches, reading }) => {
      const above = foldersAbove(path);
      const inOverlay = overlays.has(above[0]) || (folders.has(above[0]) && above.some((each) => overlays.has(each)));
      const inChart = above.some((folder) => chartFolders.has(folder));
      if (branches.length > 0 || !(inOverlay || inChart)) return true;
      const reason = inOverlay ? 'no kustomization names it' : 'it is no template of its chart';
      if (inOverlay || reading.complete) this.skipped.push({ file: this.checkout.shown(path), reason });
      return false;
    });
  }

  private addRoot(folder: string, roots: readonly Root[]): void {
    const branches = roots.flatMap((root) => root.branches);
    const { type } = roots[0];
    const isInstalledWithValues = type === 'chart' && (this.branches.length > 0 || this.survey.usesFlux);
    const unit = {
      ...joined(roots.map(({ reading }) => reading)),
      name: this.unique(`${folder}/`),
      spare: branches.length === 0 && (this.deploysOwnFiles || isInstalledWithValues),
    };
    this.units.push(unit);
    for (const root of roots) for (const branch of root.branches) this.addBranch(branch, unit, root.path);
  }

  /** @param root tells apart the Applications of one name, as staging and production often have */
  private addBranch({ application, reading, children }: Branch, parent: Unit | undefined, root: string): void {
    const { name } = application;
    const place = parent?.application && this.namesakes.get(parent.name) ? parent.name : root;
    const title = this.namesakes.get(name)!.length > 1 ? `${name} (${place})` : name;
    const unit = { ...joined([reading]), name: this.unique(title), application, parent };
    this.units.push(unit);
    for (const child of children) this.addBranch(child, unit, root);
  }

  private unique(name: string): string {
    let free = name;
    for (let number = 2; this.names.has(free); number++) free = `${name} (${number})`;
    this.names.add(free);
    return free;
  }
}

/** Reads what a repository deploys, as Argo CD would. */
export async function readRepository(options: RepositoryOptions): Promise<RepositoryContents> {
  const { root, folders, settings, except } = options;
  const [{ named, real }] = folders;
  const checkout = new Checkout(root, (path) => join(named, pathFrom(real, join(root, path))));
  const workshop = new Workshop(options);
  try {
    const identity = await identityOf(options.checkout ?? root, options.env);
    const repository = new Repository(checkout, workshop, settings, pathMatcher(settings.exclude), identity);
    const starts = folders.map((folder) => pathFrom(root, folder.real));
    const survey = new Survey(repository, starts, except && pathFrom(root, except));
    const roots = await new RootFinder(repository, survey).find();
    const { units, skipped } = new Assembly(
      checkout,
      survey,
      roots.sort((a, b) => compareText(a.path, b.path)),
    );
    const { awaitsApplications, usesFlux } = survey;
    return { units, skipped: [...survey.skipped, ...skipped], awaitsApplications, usesFlux };
  } finally {
    workshop.close();
  }
}
