// What Flux makes of the folders that none of its Kustomizations was read to deploy.
import { Document } from '../../../manifest/resource';
import { isFluxObject } from '../../../model/flux';
import { foldersAbove } from '../folders';
import { Root } from '../roots';
import { FluxCluster } from './cluster';
import { pathOf } from './path';

function topOf(path: string): string {
  return path.split('/')[0];
}

export class FluxLayout {
  /** Whether a Kustomization was read from this repository. */
  public readonly deploysRepository: boolean;
  private readonly hasBootstrap: boolean;
  /** The paths of the Kustomizations whose source was not opened. An artifact may well be pushed from here. */
  private readonly unreadPaths: ReadonlySet<string>;
  /** The folders at the top that Flux deploys from. */
  private readonly trees: ReadonlySet<string>;
  private readonly holders: ReadonlySet<unknown>;

  public constructor(clusters: readonly FluxCluster[]) {
    const layers = clusters.flatMap((cluster) => cluster.layers);
    const kustomizations = layers.filter(({ flux }) => flux.kind === 'Kustomization');
    const pathsOf = (isRead: boolean): string[] =>
      kustomizations.filter(({ reading }) => reading.usesOwnFiles === isRead).map(({ flux }) => pathOf(flux.spec));
    const [read, unread] = [pathsOf(true), pathsOf(false)];
    this.deploysRepository = read.length > 0;
    this.hasBootstrap = clusters.some(({ bootstrap }) => bootstrap);
    // Beside what is read from here, the top is that of another repository.
    this.unreadPaths = new Set(unread.filter((path) => path !== '.' || !this.deploysRepository));
    this.trees = new Set(
      [...read, ...unread, ...kustomizations.flatMap(({ reading }) => [...reading.used])].map(topOf),
    );
    this.holders = new Set(layers.map(({ holder }) => holder));
  }

  /** Whether it holds Flux objects that were followed. */
  public startsFrom({ reading }: Root): boolean {
    return this.holders.has(reading);
  }

  /** Whether it lies on the path of a Kustomization that was not read. */
  public mayDeploy(folder: string, { byTop = true } = {}): boolean {
    return [folder, ...foldersAbove(folder)].some((each) => this.unreadPaths.has(each) && (byTop || each !== '.'));
  }

  /** Whether Flux would apply it, if anything did. */
  public isWrittenFor(folder: string, documents: readonly Document[]): boolean {
    return this.mayDeploy(folder) || documents.some(({ body }) => isFluxObject(body));
  }

  /** Whether it lies where Flux takes its folders from, and is none of them. */
  public leavesOut(folder: string): boolean {
    return !this.mayDeploy(folder) && this.deploysRepository && (this.hasBootstrap || this.trees.has(topOf(folder)));
  }

  /** An unused base or overlay beside those that Flux applies was written for Flux too. */
  public isBeside(folder: string): boolean {
    return this.hasBootstrap || (folder !== '.' && this.trees.has(topOf(folder)));
  }
}
