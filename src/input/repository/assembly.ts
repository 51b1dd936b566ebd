import { posix } from 'node:path';
import { APPLY } from '../../deployers/apply';
import { ARGO_CD } from '../../deployers/argo-cd';
import { FLUX } from '../../deployers/flux';
import { asWarning, Finding } from '../../findings/finding';
import { groupBy, text } from '../../manifest/json';
import { clusterFrom } from '../../model/application';
import { destinationOf } from '../../model/unit';
import { InputUnit, plainUnit, Skipped } from '../unit';
import { Checkout, isUnder } from './checkout';
import { isExampleRoot } from './examples';
import { MANIFEST_FILE } from './file-names';
import { FluxCluster, Holder } from './flux/cluster';
import { FluxLayout } from './flux/layout';
import { unitsOfLayers } from './flux/units';
import { noteUnrendered } from './flux/unrendered';
import { foldersAbove, groupByEnvironment, groupByFolder, repeatsAcrossFiles } from './folders';
import { Branch, everyBranch } from './follow';
import { deploysByApplications, leftOutByApplications } from './left-out';
import { Repository } from './repository';
import { pathsReadBy, pathsUsedBy, Root } from './roots';
import { RepositoryScan } from './scan';
import { SourceReader } from './sources/source-reader';
import { isSurelyPatch, UnlistedFiles } from './unlisted';
import { deploymentBy } from '../../model/child-units';
import { documentsIn, withDoubt } from '../../manifest/resource';

const MAY_BE_PATCH = { reason: 'it may be a patch that nothing names', isUnfinished: true };

/** The parts as one unit, which is synced by itself. */
function joined(name: string, parts: readonly SourceReader[]): InputUnit {
  return {
    ...plainUnit(documentsIn(parts)),
    name,
    source: name,
    site: name,
    sync: { destination: '' },
    inputs: parts.flatMap(({ used, repository }) => [...used].map(repository.checkout.shown)),
    problems: parts.flatMap(({ problems }) => problems),
    skipped: parts.flatMap(({ skipped }) => skipped),
    unreadCharts: parts.flatMap(({ charts, complete }) => (complete ? [] : charts)),
    complete: parts.every(({ complete }) => complete),
    unexpandedSets: parts.flatMap(({ unexpandedSets }) => unexpandedSets),
  };
}

/** Whether it lists the very folders that most of its Applications deploy. A bootstrap lists only a few of them. */
function isUmbrella({ type, reading, branches }: Root): boolean {
  const isListed = ({ application }: Branch): boolean =>
    application.sources.some(({ path }) => !!path && reading.used.has(posix.join(text(path), '.').replace(/\/$/, '')));
  return type === 'kustomization' && branches.filter(isListed).length * 2 > branches.length;
}

/** Gives each root, each Application and each of Flux's layers its unit. */
export class Assembly {
  public readonly units: InputUnit[] = [];
  public readonly skipped: Skipped[] = [];
  private readonly branches: Branch[];
  private readonly branchesByName: Map<string, Branch[]>;
  private readonly names = new Set<string>();
  private readonly checkout: Checkout;
  private readonly isLeftOut: (folder: string) => boolean;
  private readonly applications: ReturnType<typeof deploysByApplications>;
  /** The repository says what is deployed, so its examples are not all that it is for. */
  private readonly hasDeployer: boolean;
  private readonly unlisted: UnlistedFiles;
  private readonly flux: FluxLayout;
  private readonly unitOf = new Map<Holder, InputUnit>();
  private readonly usedFolders = new Set<string>();
  /** For each folder, the roots that deploy an Application that is written in it. */
  private readonly listers = new Map<string, Set<Root>>();

  private constructor(
    private readonly repository: Repository,
    private readonly scan: RepositoryScan,
    private readonly roots: readonly Root[],
    private readonly clusters: readonly FluxCluster[],
  ) {
    this.branches = roots.flatMap(({ branches }) => branches.flatMap(everyBranch));
    this.branchesByName = groupBy(this.branches, ({ application }) => application.name);
    this.checkout = repository.checkout;
    this.isLeftOut = leftOutByApplications(roots);
    this.applications = deploysByApplications(roots.filter((root) => !this.isExample(root)));
    this.unlisted = new UnlistedFiles(repository, scan, roots);
    this.flux = new FluxLayout(clusters);
    this.hasDeployer =
      !!this.applications || clusters.some(({ layers }) => layers.some(({ flux }) => flux.kind === 'Kustomization'));
    roots.forEach((root) => this.noteFolders(root));
  }

  public static of(
    repository: Repository,
    scan: RepositoryScan,
    roots: readonly Root[],
    clusters: readonly FluxCluster[],
  ): Promise<Assembly> {
    return new Assembly(repository, scan, roots, clusters).assemble();
  }

  private async assemble(): Promise<this> {
    const { repository, roots } = this;
    // What writes bundles lists all that it leaves out.
    if (!repository.reading.writesBundles) await this.unlisted.warn(this.deployedAmong(roots));
    noteUnrendered(roots, this.clusters, (root) => !this.flux.startsFrom(root) && !this.isExample(root));
    const files: Root[] = [];
    for (const root of roots.filter(({ type }) => type !== 'layer')) {
      if (root.managesItself) root.branches.forEach((branch) => this.addBranch(branch, undefined, root.path));
      else if (root.type !== 'file') this.addRoot(root.path, [root]);
      else if (root.reading.documents.length > 0 || !root.reading.complete) files.push(root);
    }
    this.noteLinks(roots);
    const kept = files.filter((file) => !this.isStray(file));
    for (const { reading } of kept.filter((file) => file.branches.length === 0 && this.unlisted.isPatch(file)))
      reading.documents = reading.documents.map((document) => withDoubt(document, MAY_BE_PATCH));
    const sorts = groupBy(kept, this.sorterOf(kept));
    for (const sort of ['on', 'dropped', 'example', 'off'] as const) {
      for (const [folder, group] of groupByFolder(sorts.get(sort) ?? []))
        for (const some of this.alternativesIn(folder, group)) this.addRoot(folder, some, sort === 'off');
    }
    await this.addLayers();
    return this;
  }

  /** The units of one tree are a site, with the unit that the tree starts from. */
  private async addLayers(): Promise<void> {
    const { repository, scan, clusters } = this;
    const own = await unitsOfLayers(repository, scan, clusters, (name) => this.unique(name));
    for (const { folder, layers } of clusters) {
      for (const layer of layers) {
        const parent = layer.holder && this.unitOf.get(layer.holder);
        const { name } = own.get(layer)!;
        const { site = name, outerSite, spare, isShelved } = parent ?? {};
        const place = { site, outerSite, root: site, parent, spare, isShelved, bootstrapCharts: scan.bootstrapCharts };
        const unit = { ...joined(name, [layer.reading]), ...own.get(layer), ...place };
        this.units.push(unit);
        this.unitOf.set(layer, unit);
        for (const branch of layer.branches) this.addBranch(branch, unit, folder);
      }
    }
  }

  /** Only files of one sort are applied together. */
  private sorterOf(files: readonly Root[]): (file: Root) => 'on' | 'dropped' | 'example' | 'off' {
    const overlayOf = ({ path }: Root): string | undefined => this.unlisted.overlayAbove(path);
    const holders = files.filter(({ branches }) => branches.length > 0);
    const withApplications = new Set(holders.map(overlayOf));
    const folders = new Set(holders.map(({ path }) => posix.dirname(path)));
    // A root Application at the top of a repository is applied without all that lies below it.
    const isOnlyBelowTop = ({ path }: Root): boolean =>
      this.applications === 'many' &&
      path.includes('/') &&
      foldersAbove(path).find((each) => folders.has(each)) === '.';
    return (file) => {
      if (this.isSwitchedOff(file)) return 'off';
      if (this.isExample(file)) return 'example';
      if (isOnlyBelowTop(file)) return 'dropped';
      const overlay = overlayOf(file);
      return withApplications.size > 0 && overlay !== undefined && !withApplications.has(overlay) ? 'dropped' : 'on';
    };
  }

  /** Files that nothing deploys and that repeat an object are steps or variants, and are never applied at once. */
  private alternativesIn(folder: string, files: readonly Root[]): (readonly Root[])[] {
    const { compares, writesBundles } = this.repository.reading;
    if (compares || writesBundles) return [files];
    if (this.isSpare(folder, files) && repeatsAcrossFiles(files)) return files.map((file) => [file]);
    return this.flux.mayDeploy(folder) || files.some((file) => this.flux.startsFrom(file))
      ? [files]
      : groupByEnvironment(files);
  }

  private deployedAmong(roots: readonly Root[]): (reading: SourceReader) => boolean {
    const spare = new Set(
      roots.flatMap((root) => (root.type !== 'layer' && this.isSpare(root.path, [root]) ? root.reading : [])),
    );
    return (reading) => !spare.has(reading);
  }

  private isSpare(folder: string, roots: readonly Root[]): boolean {
    const branches = roots.flatMap((root) => root.branches);
    if (roots.some((root) => this.flux.isStart(root))) return false;
    // The top is most often that of another repository.
    const isUnused = roots.every((root) => this.isExample(root)) && !this.flux.mayDeploy(folder, { byTop: false });
    // The Application that starts it all may well lie among the scripts.
    if (branches.length > 0) return isUnused && branches.every(({ reading }) => reading.documents.length === 0);
    const [{ type, path }] = roots;
    const byFlux = this.flux.mayDeploy(folder);
    const hasValues = this.repository.settings.rootCharts.some((each) => each.path === path);
    if (type === 'chart' && !hasValues && (this.branches.length > 0 || byFlux || this.flux.deploysRepository))
      return true;
    return !hasValues && (isUnused || this.flux.leavesOut(folder) || (!byFlux && this.isLeftOut(folder)));
  }

  private isExample(root: Root): boolean {
    return isExampleRoot(root, this.repository.belowStart(root.path), this.scan);
  }

  private noteLinks(roots: readonly Root[]): void {
    const used = this.scan.links.length > 0 ? roots.flatMap((root) => [...pathsUsedBy(root)]) : [];
    for (const link of this.scan.links) {
      if (used.some((path) => isUnder(link, path) || isUnder(this.checkout.real(link)!, path))) continue;
      const reason = 'it is a link to a folder, and nothing names it';
      this.skipped.push({ file: this.checkout.shown(link), reason, isLeftOut: true });
    }
  }

  private noteFolders(root: Root): void {
    const read = pathsReadBy(root);
    for (const path of pathsUsedBy(root)) {
      if (path === root.path || !MANIFEST_FILE.test(path)) continue;
      const folder = posix.dirname(path);
      this.usedFolders.add(folder);
      if (!this.scan.withApplications.has(path) || !read.has(path)) continue;
      this.listers.set(folder, (this.listers.get(folder) ?? new Set<Root>()).add(root));
    }
  }

  /** An Application that is left out of what deploys those around it, as when its line is commented out. */
  private isSwitchedOff(file: Root): boolean {
    const listers = foldersAbove(file.path).flatMap((folder) => [...(this.listers.get(folder) ?? [])]);
    return file.branches.length > 0 && listers.length > 0 && !listers.includes(file);
  }

  /** A file beside those of a Kustomization or a chart, which they do not name, is most often a patch or a draft. */
  private isStray(file: Root): boolean {
    const { path, branches, reading } = file;
    const above = foldersAbove(path);
    const isOverlay = (folder: string): boolean => this.scan.kustomizations.has(folder);
    // A comparison must not miss harm for a guess.
    const isPatch = this.unlisted.isPatch(file) && (!this.repository.reading.compares || isSurelyPatch(file));
    const inOverlay = isPatch || isOverlay(above[0]) || (this.usedFolders.has(above[0]) && above.some(isOverlay));
    const inChart = above.some((folder) => this.scan.charts.has(folder));
    const isPastLimit = reading.problems.some(({ id }) => id === 'input-limit');
    if (branches.length > 0 || this.flux.startsFrom(file) || isPastLimit || !(inOverlay || inChart)) return false;
    const reason = inOverlay ? 'no kustomization names it' : 'it is no template of its chart';
    const isLeftOut = reading.documents.length > 0;
    if (inOverlay || reading.complete) this.skipped.push({ file: this.checkout.shown(path), reason, isLeftOut });
    return true;
  }

  private addRoot(folder: string, roots: readonly Root[], isSwitchedOff = false): void {
    const readings = roots.map(({ reading }) => reading);
    const contents = joined(this.unique(`${folder}/`), readings);
    // A comparison must not miss harm for a guess.
    const isForFlux = !this.applications && !this.repository.reading.compares && this.flux.isBeside(folder);
    const byFlux = isForFlux || this.flux.isWrittenFor(folder, contents.documents);
    const spare = isSwitchedOff || this.isSpare(folder, roots);
    const isShelved = isSwitchedOff || (spare && this.hasDeployer && roots.every((root) => this.isExample(root)));
    const isUnbuilt =
      spare && ((this.applications === 'many' && this.isLeftOut(folder)) || this.flux.leavesOut(folder));
    const problems = contents.problems.map((each): Finding =>
      isUnbuilt && each.id === 'missing-source' ? asWarning(each) : each,
    );
    const deployer = byFlux ? FLUX : APPLY;
    const { bootstrapCharts } = this.scan;
    const unit = {
      ...contents,
      problems,
      deployer,
      spare,
      isShelved,
      bootstrapCharts,
      isUmbrella: roots.some(isUmbrella),
      root: roots.some((root) => this.flux.startsFrom(root)) ? contents.site : undefined,
    };
    this.units.push(unit);
    for (const reading of readings) this.unitOf.set(reading, unit);
    for (const root of roots) for (const branch of root.branches) this.addBranch(branch, unit, root.path);
  }

  /** @param root tells apart the Applications of one name, as staging and production often have */
  private addBranch(branch: Branch, parent: InputUnit | undefined, root: string): void {
    const { application, reading, children } = branch;
    const { name } = application;
    const isExcluded = reading.complete && reading.documents.length === 0 && reading.skipped.length > 0;
    if (isExcluded) return void this.skipped.push(...reading.skipped);
    const place = parent?.application && this.branchesByName.get(parent.name)?.length === 1 ? parent.name : root;
    const title = this.branchesByName.get(name)!.length > 1 ? `${name} (${place})` : name;
    const contents = { ...joined(this.unique(title), [reading]), deployer: ARGO_CD };
    const { body } = application.document;
    const deployment = deploymentBy(body, {
      destination: clusterFrom(parent ? destinationOf(parent) : '', application),
      // A root Application is applied by hand, into Argo CD's namespace.
      deployerNamespace:
        (parent?.application && parent.sync?.deployerNamespace) ?? (text(body.metadata?.namespace) || 'argocd'),
    });
    // Roots that lie in one folder may be for different clusters, so each has a site of its own.
    const isRoot = !parent || (!parent.application && children.length > 0);
    const { site, outerSite } = isRoot ? { site: contents.name, outerSite: parent?.site } : parent;
    const unit = {
      ...contents,
      site,
      outerSite,
      root: site,
      ...deployment,
      application,
      parent,
      spare: parent?.spare,
      isShelved: parent?.isShelved,
    };
    this.units.push(unit);
    this.unitOf.set(branch, unit);
    for (const child of children) this.addBranch(child, unit, root);
  }

  private unique(name: string): string {
    let free = name;
    for (let number = 2; this.names.has(free); number++) free = `${name} (${number})`;
    this.names.add(free);
    return free;
  }
}
