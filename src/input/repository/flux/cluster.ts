// Follows the Flux objects of one cluster. A source or a variable may come from anywhere in the tree that needs it, so
// the tree is walked until nothing that was looked up has changed.
import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { appendTo, withSortedKeys } from '../../../manifest/json';
import { Document } from '../../../manifest/resource';
import { clusterFrom } from '../../../model/application';
import { deploymentByFlux } from '../../../model/child-units';
import { fluxKeyOf, FluxObject, fluxObjectOf, fluxSourceOf, isFluxObject, SourceName } from '../../../model/flux';
import { refusal } from '../../files/refusal';
import { MAX_APPLICATIONS } from '../application-set/budget';
import { Branch, Follower, MAX_DEPTH } from '../follow';
import { Repository } from '../repository';
import { Root } from '../roots';
import { SourceReader } from '../sources/source-reader';
import { Asked, ClusterObjects } from './cluster-objects';
import { namesUsedIn } from './envsubst';
import { HeldObjects } from './held';
import { KustomizationReading, readFluxKustomization } from './kustomization';
import { looksLocal, pathOf } from './path';
import { readRelease } from './release';
import { FluxSources, Home } from './sources';

/** A Kustomization or a HelmRelease, and what it deploys. */
export interface Layer extends Root, KustomizationReading {
  readonly flux: FluxObject;
  /** The cluster that holds that object, as `Sync.destination` has it. */
  readonly host: string;
  /** What was read to give that object. Undefined for the one that a cluster starts from. */
  readonly holder?: Holder;
}

/** A root is known by its reading, which outlasts a copy of it. */
export type Holder = SourceReader | Branch | Layer;

/** The Kustomization that is put into a cluster from outside, and deploys all else. */
export interface Bootstrap {
  readonly flux: FluxObject;
  /** Its source, until the tree shows how that is deployed. */
  readonly source?: Document;
  /** The folder that its source is pushed from, if that is an artifact of a part of the repository. */
  readonly top?: string;
}

/** From the top of the repository. */
export function folderOfBootstrap({ flux, top = '.' }: Bootstrap): string {
  return posix.join(top, pathOf(flux.spec));
}

export interface FluxCluster {
  /** The folder that it starts from. */
  readonly folder: string;
  /** Undefined if it starts from files that nothing deploys, so that the cluster may hold more. */
  readonly bootstrap?: Bootstrap;
  /** The tree deploys the bootstrap's Kustomization too, so that is known as the cluster has it. */
  readonly isManaged: boolean;
  /** Only a part of the repository was looked at, so a parent that patches all its Kustomizations may lie elsewhere. */
  readonly isPart: boolean;
  /** The bootstrap's source, if anything defines it. */
  readonly start?: Document;
  /** Each comes after its holder. */
  readonly layers: readonly Layer[];
  /** All that was read to go there, by the cluster that gets it. */
  readonly documents: ReadonlyMap<string, readonly Document[]>;
}

type Pending = Pick<Layer, 'flux' | 'host' | 'holder'>;

interface Attempt {
  readonly asked: readonly Asked[];
  readonly read: KustomizationReading & Pick<Root, 'branches'>;
}

/** Values that feed themselves would never settle. Real trees need three walks at most. */
const MAX_WALKS = 10;

/** One walk of the tree. */
class Walk {
  public readonly layers: Layer[] = [];
  public readonly asked: Asked[] = [];
  public readonly documents = new Map<string, Document[]>();
  public readonly objects: ClusterObjects;
  /** The object that the cluster starts from, as the tree itself deploys it. */
  public managed?: FluxObject;
  private readonly seen = new Set<string>();

  public constructor(
    earlier: Walk | undefined,
    private readonly start: FluxObject | undefined,
  ) {
    this.objects = new ClusterObjects(earlier?.objects);
  }

  /** Notes what a reading and its Applications deploy, and returns the Flux objects among that which are new. */
  public enter(holder: Holder, { documents }: SourceReader, branches: readonly Branch[], host: string): Pending[] {
    this.objects.add(host, documents);
    for (const document of documents) appendTo(this.documents, host, document);
    const held = documents.filter(({ body }) => isFluxObject(body)).map(fluxObjectOf);
    return [
      ...held.filter((flux) => this.isNew(flux, host)).map((flux) => ({ flux, host, holder })),
      ...branches.flatMap((each) => this.enter(each, each.reading, each.children, clusterFrom(host, each.application))),
    ];
  }

  private isNew(flux: FluxObject, host: string): boolean {
    const { start, seen } = this;
    if (
      host === '' &&
      flux.kind === start?.kind &&
      flux.name === start.name &&
      [flux.namespace, ''].includes(start.namespace)
    ) {
      this.managed ??= flux;
      return false;
    }
    return seen.size < seen.add(`${host} ${fluxKeyOf(flux)}`).size;
  }
}

export class ClusterReader {
  private readonly attempts = new Map<string, Attempt[]>();
  /** The sources that some Kustomization takes a folder of this repository from. */
  private readonly withLocalPaths = new Set<string>();

  public constructor(
    private readonly repository: Repository,
    private readonly follower: Follower,
  ) {}

  /** @param from a bootstrap, or else the roots that hold the first Flux objects */
  public async read(folder: string, from: Bootstrap | Root[]): Promise<FluxCluster> {
    const roots = Array.isArray(from) ? from : [];
    let bootstrap = Array.isArray(from) ? undefined : from;
    let walk: Walk | undefined;
    // A chart is slow to render, so the releases wait until their values have settled.
    for (let count = 1, withReleases = false; ; count++) {
      walk = await this.walk(roots, bootstrap, walk, withReleases);
      const { managed } = walk;
      const isSettled =
        walk.objects.agreesWith(walk.asked) &&
        (!managed || isDeepStrictEqual(managed.document.body, bootstrap!.flux.document.body));
      if (withReleases && (isSettled || count >= MAX_WALKS)) break;
      withReleases ||= isSettled || count >= MAX_WALKS / 2;
      if (managed) bootstrap = { ...bootstrap, flux: managed };
    }
    const { layers, documents, objects, managed } = walk;
    const start = bootstrap && startOf(bootstrap, (...wanted) => objects.find('', ...wanted)).source;
    return { folder, bootstrap, isManaged: !!managed, isPart: this.isPart(bootstrap), start, layers, documents };
  }

  private async walk(
    roots: readonly Root[],
    bootstrap: Bootstrap | undefined,
    earlier: Walk | undefined,
    withReleases: boolean,
  ): Promise<Walk> {
    const walk = new Walk(earlier, bootstrap?.flux);
    let level: Pending[] = bootstrap
      ? [{ flux: bootstrap.flux, host: '' }]
      : roots.flatMap(({ reading, branches }) => walk.enter(reading, reading, branches, ''));
    for (let depth = 0; level.length > 0; depth++) {
      const wanted = level.filter(({ flux }) => withReleases || flux.kind === 'Kustomization');
      const isPastLimit = depth > MAX_DEPTH || walk.layers.length + wanted.length > MAX_APPLICATIONS;
      wanted.forEach(({ flux }) => this.notePath(flux));
      const attempts = await Promise.all(
        wanted.map((each) => (isPastLimit ? this.refuse(each) : this.attempt(each, walk, bootstrap))),
      );
      level = attempts.flatMap(({ asked, read }, at) => {
        const layer: Layer = { type: 'layer', path: '', ...wanted[at], ...read };
        walk.layers.push(layer);
        walk.asked.push(...asked);
        return walk.enter(
          layer,
          read.reading,
          read.branches,
          deploymentByFlux(layer.flux, layer.host).sync.destination,
        );
      });
    }
    walk.objects.close();
    return walk;
  }

  private notePath(flux: FluxObject): void {
    const { kind, spec } = flux;
    const path = kind === 'Kustomization' ? pathOf(spec) : pathOf({ path: spec.chart?.spec?.chart });
    if (looksLocal(this.repository.checkout, path)) this.withLocalPaths.add(JSON.stringify(fluxSourceOf(flux)));
  }

  private async refuse({ flux }: Pending): Promise<Attempt> {
    const reading = new SourceReader(this.repository, flux.document.origin);
    const cause = `Flux objects lie over ${MAX_DEPTH} deep here, or beyond the first ${MAX_APPLICATIONS}`;
    const fix = 'look for a Kustomization that makes more of itself, or read a part of the repository';
    await reading.fail(refusal(reading.origin, { id: 'input-limit', cause, fix }), 'its path', (inputs) =>
      inputs.addFolder(this.repository.checkout, '.'),
    );
    return { asked: [], read: { reading, branches: [] } };
  }

  /** Reads an object anew only if it, or something that it has looked up, has changed. */
  private async attempt(
    { flux, host, holder }: Pending,
    { objects }: Walk,
    bootstrap: Bootstrap | undefined,
  ): Promise<Attempt> {
    const source = fluxSourceOf(flux);
    const spec = JSON.stringify(withSortedKeys(flux.spec));
    const unknown = holder && 'built' in holder ? holder.built?.unknown : undefined;
    const inherited = namesUsedIn(spec).filter((name) => unknown?.has(name));
    const ancestry = { inherited: new Set(inherited), isUnread: this.isPart(bootstrap) };
    const key = JSON.stringify([host, fluxKeyOf(flux), spec, inherited, this.hasLocalPaths(source)]);
    const known = this.attempts.get(key)?.find(({ asked }) => objects.agreesWith(asked));
    if (known) return known;
    const asked: Asked[] = [];
    const find: HeldObjects['find'] = (...wanted) => {
      const address = [host, ...wanted] as const;
      asked.push({ address, found: objects.find(...address) });
      return asked.at(-1)!.found;
    };
    const home: Home = {
      start: host === '' && bootstrap ? startOf(bootstrap, find) : undefined,
      hasLocalPaths: (each) => this.hasLocalPaths(each),
    };
    const sources = new FluxSources(this.repository, find, home);
    const cluster: HeldObjects = { find, open: (reference, from) => sources.open(reference, from) };
    const read =
      flux.kind === 'Kustomization'
        ? await readFluxKustomization(this.repository, flux, cluster, ancestry)
        : { reading: await readRelease(this.repository, flux, cluster) };
    const attempt = { asked, read: { ...read, branches: await this.follower.branchesOf(read.reading) } };
    appendTo(this.attempts, key, attempt);
    return attempt;
  }

  private isPart(bootstrap: Bootstrap | undefined): boolean {
    return !bootstrap && !this.repository.isScanned('.');
  }

  private hasLocalPaths(source: SourceName): boolean {
    return this.withLocalPaths.has(JSON.stringify(source));
  }
}

function startOf({ flux, source, top }: Bootstrap, find: HeldObjects['find']): NonNullable<Home['start']> {
  const name = fluxSourceOf(flux);
  return { name, source: find(name.kind, name.namespace, name.name) ?? source, top };
}
