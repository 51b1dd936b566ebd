// Which clusters a repository gives to Flux.
import { posix } from 'node:path';
import { FLUX_ROOT } from '../../../manifest/annotations';
import { groupBy, memoize } from '../../../manifest/json';
import { annotationOf, Document } from '../../../manifest/resource';
import { fluxObjectOf, isFluxObject } from '../../../model/flux';
import { isExampleRoot } from '../examples';
import { foldersAbove, groupByFolder } from '../folders';
import { everyBranch, Follower } from '../follow';
import { Repository } from '../repository';
import { dropDeployedByOthers, pathsUsedBy, Root } from '../roots';
import { RepositoryScan } from '../scan';
import { BootstrapFinder } from './bootstraps';
import { pathsBuiltAt } from './build';
import { Bootstrap, ClusterReader, FluxCluster, folderOfBootstrap, Layer } from './cluster';
import { FluxLayout } from './layout';
import { looksLocal, pathOf } from './path';

function fluxDocumentsOf({ reading, branches }: Root): Document[] {
  const readings = [reading, ...branches.flatMap(everyBranch).map((each) => each.reading)];
  return readings.flatMap(({ documents }) => documents.filter(({ body }) => isFluxObject(body)));
}

function kustomizationsOf(root: Root): Document[] {
  return fluxDocumentsOf(root).filter(({ body }) => body.kind === 'Kustomization');
}

/** The same for two definitions of a Kustomization that deploy one folder. */
function purposeOf(document: Document): string {
  const { kind, name, spec } = fluxObjectOf(document);
  return `${kind} ${name} ${pathOf(spec)}`;
}

/** By either it is known again, whatever a patch has done to it. */
function signsOf({ flux: { document, kind, name } }: Layer): string[] {
  return [purposeOf(document), `${kind} ${name} in ${document.origin.file}`];
}

function folderOf({ type, path }: Root): string {
  return type === 'file' ? posix.dirname(path) : path;
}

export class FluxRoots {
  public readonly clusters: FluxCluster[] = [];
  private readonly builtAt = memoize((path: string) => pathsBuiltAt(this.repository.checkout, path));

  public constructor(
    private readonly repository: Repository,
    private readonly scan: RepositoryScan,
    private readonly follower: Follower,
  ) {}

  private get layers(): Layer[] {
    return this.clusters.flatMap(({ layers }) => layers);
  }

  /** Reads the clusters whose start is written down. That goes first, so that nothing of theirs is rendered twice. */
  public async readBootstrapped(): Promise<Root[]> {
    const finder = new BootstrapFinder(this.repository, this.scan);
    await this.addBootstrapped(await finder.find());
    const used = this.usedPaths();
    await this.addBootstrapped(await finder.findInOverlays((folder) => !used.has(folder)));
    return this.layers;
  }

  private usedPaths(): Set<string> {
    return new Set(this.layers.flatMap((layer) => [...pathsUsedBy(layer)]));
  }

  private async addBootstrapped(bootstraps: readonly Bootstrap[]): Promise<void> {
    const read = (each: Bootstrap): Promise<FluxCluster> =>
      new ClusterReader(this.repository, this.follower).read(folderOfBootstrap(each), each);
    const all = [...this.clusters.splice(0), ...(await Promise.all(bootstraps.map(read)))];
    // A Kustomization may apply its own file, and still be deployed by another.
    const below = new Map(all.map((each) => [each, new Set(each.layers.slice(1).flatMap(signsOf))]));
    const live = new Set(all);
    for (const cluster of all.toReversed()) {
      const signs = signsOf(cluster.layers[0]);
      const deploysIt = (other: FluxCluster): boolean =>
        other !== cluster && signs.some((each) => below.get(other)!.has(each));
      if ([...live].some(deploysIt)) live.delete(cluster);
    }
    this.clusters.push(...live);
  }

  /** Follows the Flux objects that these roots hold, and returns the roots less what that deploys. */
  public async followFrom(found: readonly Root[]): Promise<Root[]> {
    const hasBootstraps = this.clusters.length > 0;
    const tried = new Set<Root['reading']>();
    let roots = [...found];
    // A Kustomization may deploy any of the releases, so those go last.
    for (const heldBy of [kustomizationsOf, fluxDocumentsOf]) {
      const free = roots.filter((root) => root.type !== 'layer' && !tried.has(root.reading));
      const holders = free.filter((root) => heldBy(root).length > 0);
      if (holders.length === 0) continue;
      const isBelow = this.belowOthers(holders);
      const isLeftOut = this.leftOut(hasBootstraps);
      const isTop = (root: Root): boolean => !isBelow(root) && !isLeftOut(root);
      const tops = new Set(holders.filter(isTop));
      // Those that deploy each other have no top.
      if (tops.size + this.clusters.length === 0 && !isLeftOut(holders[0])) tops.add(holders[0]);
      const files = free.filter(
        (root) => root.type === 'file' && !root.managesItself && (tops.has(root) || isTop(root)),
      );
      const groups = [
        ...groupByFolder(files),
        ...[...tops].filter((root) => !files.includes(root)).map((root): [string, Root[]] => [root.path, [root]]),
      ].filter(([, group]) => group.some((root) => tops.has(root)));
      for (const [, group] of groups) group.forEach(({ reading }) => tried.add(reading));
      const clusters = await Promise.all(
        groups.map(([folder, group]) => new ClusterReader(this.repository, this.follower).read(folder, group)),
      );
      this.clusters.push(...clusters);
      const kept = new Set(
        dropDeployedByOthers([...roots, ...clusters.flatMap(({ layers }) => layers)]).map(({ reading }) => reading),
      );
      roots = [
        ...roots.filter(({ reading }) => kept.has(reading) || tried.has(reading)),
        ...clusters.flatMap(({ layers }) => layers),
      ];
    }
    return roots;
  }

  /** Tells the roots that a Kustomization of another would deploy, or that lie in a folder which it deploys. */
  private belowOthers(holders: readonly Root[]): (root: Root) => boolean {
    const reached = holders.flatMap((holder) =>
      kustomizationsOf(holder)
        .map(({ body }) => pathOf(body.spec))
        .filter((path) => looksLocal(this.repository.checkout, path))
        .flatMap((path) => this.builtAt(path).map((each) => ({ path: each, holder }))),
    );
    const byPath = groupBy(reached, ({ path }) => path);
    return (root) =>
      [root.path, ...foldersAbove(root.path)].some((path) => byPath.get(path)?.some(({ holder }) => holder !== root));
  }

  /** Tells the roots whose Flux objects reach no cluster: examples, copies, and what the known clusters pass over. */
  private leftOut(hasBootstraps: boolean): (root: Root) => boolean {
    const { clusters } = this;
    const [used, layout] = [this.usedPaths(), new FluxLayout(clusters)];
    const known = new Set(this.layers.map(({ flux }) => purposeOf(flux.document)));
    const parents = new Set(clusters.map(({ folder }) => posix.dirname(folder)));
    const holdsClusters = (folder: string): boolean =>
      /^clusters?$/.test(posix.basename(folder)) || (folder !== '.' && parents.has(folder));
    const taken = new Set(clusters.flatMap(({ folder }) => [folder, ...foldersAbove(folder)]));
    const isOtherCluster = (folder: string): boolean => holdsClusters(posix.dirname(folder)) && !taken.has(folder);
    return (root) => {
      const folders = [folderOf(root), ...foldersAbove(folderOf(root))];
      if (isExampleRoot(root, this.repository.belowStart(root.path), this.scan)) return true;
      const held = kustomizationsOf(root);
      // A FluxSync's root may be applied by hand, beside whatever else there is.
      if (held.some(({ body }) => annotationOf(body, FLUX_ROOT)))
        return held.some((each) => known.has(purposeOf(each)));
      if (root.branches.length > 0 || layout.mayDeploy(folders[0], { byTop: false })) return false;
      if (folders.some((folder) => folder !== '.' && used.has(folder))) return true;
      if (
        held.length > 0 &&
        held.every((each) => known.has(purposeOf(each))) &&
        !folders.slice(0, 2).some(isOtherCluster)
      )
        return true;
      if (held.length === 0 && !hasBootstraps) return layout.leavesOut(folders[0]);
      return hasBootstraps && !folders.slice(0, 2).some(isOtherCluster);
    };
  }
}
