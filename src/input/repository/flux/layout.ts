// What Flux makes of the folders that none of its Kustomizations was read to deploy.
import { posix } from 'node:path';
import { list, text } from '../../../manifest/json';
import { Document } from '../../../manifest/resource';
import { isFluxObject, isFluxTemplate } from '../../../model/flux';
import { foldersAbove } from '../folders';
import { Matcher, matcherOf } from '../patterns';
import { Root } from '../roots';
import { FluxCluster, Layer } from './cluster';
import { insideSource, pathOf } from './path';

function topOf(path: string): string {
  return path.split('/')[0];
}

/** A variable in a path may stand for any name. */
function patternOf(path: string): string {
  return path
    .split(/\$\{.*?\}|<<.*?>>/)
    .map((part) => part.replace(/[^\w/.-]/g, '\\$&'))
    .join('*');
}

/** The Flux Operator fills in a ResourceSet, which we do not. */
function pathsInTemplates({ body }: Document): string[] {
  if (!isFluxTemplate(body)) return [];
  const inText = [...text(body.spec?.resourcesTemplate).matchAll(/^ *path: *["']?(.*?)["']?$/gm)].map(
    ([, path]) => path,
  );
  const listed = list(body.spec?.resources).flatMap((each) => (each?.kind === 'Kustomization' ? each.spec?.path : []));
  return [...inText, ...listed].map(insideSource);
}

export class FluxLayout {
  /** Whether a Kustomization was read from this repository. */
  public readonly deploysRepository: boolean;
  private readonly hasBootstrap: boolean;
  /** Tells the paths of the Kustomizations that were not read. An artifact may well be pushed from here. */
  private readonly isUnreadPath: Matcher;
  private readonly hasUnreadTop: boolean;
  /** The folders at the top that Flux deploys from. */
  private readonly trees: ReadonlySet<string>;
  private readonly holders: ReadonlySet<unknown>;

  public constructor(clusters: readonly FluxCluster[]) {
    const layers = clusters.flatMap((cluster) => cluster.layers);
    const kustomizations = layers.filter(({ flux }) => flux.kind === 'Kustomization');
    const isRead = ({ reading, built }: Layer): boolean => !!built && reading.usesOwnFiles;
    const pathsOf = (some: (cluster: FluxCluster) => string[]): string[] =>
      clusters.flatMap((cluster) =>
        some(cluster).map((path) => (path === '.' ? path : posix.join(cluster.bootstrap?.top ?? '.', path))),
      );
    const ofLayers = (cluster: FluxCluster, wasRead: boolean): string[] =>
      cluster.layers.flatMap((each) =>
        each.flux.kind === 'Kustomization' && isRead(each) === wasRead ? pathOf(each.flux.spec) : [],
      );
    const read = pathsOf((cluster) => ofLayers(cluster, true));
    const unread = pathsOf((cluster) => [
      ...ofLayers(cluster, false),
      ...[...cluster.documents.values()].flat().flatMap(pathsInTemplates),
    ]);
    this.deploysRepository = read.length > 0;
    this.hasBootstrap = clusters.some(({ bootstrap }) => bootstrap);
    // Beside what is read from here, the top is that of another repository.
    this.hasUnreadTop = unread.includes('.') && !this.deploysRepository;
    this.isUnreadPath = matcherOf([...new Set(unread)].filter((path) => path !== '.').map(patternOf));
    this.trees = new Set(
      [...read, ...unread, ...kustomizations.flatMap(({ reading }) => [...reading.used])].map(topOf),
    );
    this.holders = new Set(layers.map(({ holder }) => holder));
  }

  /** Whether it holds Flux objects that were followed. */
  public startsFrom({ reading }: Root): boolean {
    return this.holders.has(reading);
  }

  /** Where Flux was bootstrapped, a loose HelmRelease, or a Kustomization with no source, is one that was switched off. */
  public isStart(root: Root): boolean {
    const isWhole = ({ body }: Document): boolean => isFluxObject(body) && !!body.spec?.sourceRef;
    return this.startsFrom(root) && (!this.hasBootstrap || root.reading.documents.some(isWhole));
  }

  /** Whether it lies on the path of a Kustomization that was not read. */
  public mayDeploy(folder: string, { byTop = true } = {}): boolean {
    return (byTop && this.hasUnreadTop) || [folder, ...foldersAbove(folder)].some(this.isUnreadPath);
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
