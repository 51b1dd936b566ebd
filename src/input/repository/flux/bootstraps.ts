// Where a cluster starts: the Kustomization that `flux bootstrap`, the Flux Operator or a person puts into it.
import { realpathSync, writeFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { InputError } from '../../../findings/finding';
import { KubeObject, list, memoize, ownField, record, text, Untyped } from '../../../manifest/json';
import { Document, nameOf, Origin } from '../../../manifest/resource';
import { FluxObject, fluxObjectOf, isFluxObject } from '../../../model/flux';
import { parseManifests, parseValues } from '../../files';
import { decodeLoosely } from '../../files/decode';
import { unlessRefused } from '../../files/refusal';
import { Checkout } from '../checkout';
import { isExample } from '../file-names';
import { foldersAbove } from '../folders';
import { Repository } from '../repository';
import { RepositoryScan } from '../scan';
import { kustomizationIn } from '../sources/kustomization';
import { readMap } from '../sources/source-reader';
import { FluxBuild, pathsBuiltAt } from './build';
import { Bootstrap, folderOfBootstrap } from './cluster';
import { looksLocal, pathOf } from './path';
import { artifactOf } from './source-ignore';

const FLUX_SYSTEM = 'flux-system';

type Sourced = Bootstrap & { readonly source: Document };

/** The two objects that both `flux bootstrap` and the Flux Operator make. */
function bootstrapOf(sync: Untyped, namespace: string, origin: Origin): Sourced {
  const [kind, name] = [text(sync.kind) || 'GitRepository', text(sync.name) || namespace];
  const metadata = { name, namespace };
  const spec = { interval: '10m', path: text(sync.path), prune: true, sourceRef: { kind, name } };
  const body = { apiVersion: 'kustomize.toolkit.fluxcd.io/v1', kind: 'Kustomization', metadata, spec };
  const ofSource = { url: sync.url, ref: { [kind === 'OCIRepository' ? 'tag' : 'name']: sync.ref } };
  const source = { body: { apiVersion: 'source.toolkit.fluxcd.io/v1', kind, metadata, spec: ofSource }, origin };
  return { flux: fluxObjectOf({ body, origin }), source };
}

/** One that deploys to the cluster that holds it. */
function isOwnKustomization({ body }: Document): boolean {
  return isFluxObject(body) && body.kind === 'Kustomization' && !!body.spec?.sourceRef?.name && !body.spec.kubeConfig;
}

function sourceAmong(documents: readonly Document[], { spec: { sourceRef } }: FluxObject): Document | undefined {
  return documents.find(({ body }) => body.kind === sourceRef.kind && nameOf(body) === sourceRef.name);
}

/** One that applies itself also replaces the variables of its own path. */
function withOwnVariables(document: Document): FluxObject {
  const flux = fluxObjectOf(document);
  const variables = record(flux.spec.postBuild?.substitute);
  const path = text(flux.spec.path).replace(/\$\{(\w+)\}/g, (whole, name) =>
    String(ownField(variables, name) ?? whole),
  );
  return fluxObjectOf({ ...document, body: { ...document.body, spec: { ...flux.spec, path } } });
}

export class BootstrapFinder {
  private readonly checkout: Checkout;
  private readonly starts: ReadonlySet<string>;
  private readonly documentsIn = memoize(
    (file: string) =>
      unlessRefused(() => parseManifests(this.checkout.read(file), this.checkout.shown(file), () => {})) ?? [],
  );
  private readonly builtAt = memoize((path: string) => new Set(pathsBuiltAt(this.checkout, path)));

  public constructor(
    private readonly repository: Repository,
    private readonly scan: RepositoryScan,
  ) {
    this.checkout = repository.checkout;
    this.starts = new Set(scan.withFluxStart);
  }

  /** One for each folder. An instance goes first, since a cluster that has one may keep its old files. */
  public async find(): Promise<Bootstrap[]> {
    const files = [...this.starts].filter((file) => this.isMeant(file));
    // Of several that deploy each other, the start is likely to hold the most.
    const sizeOf = (each: Bootstrap): number =>
      each.flux.name === FLUX_SYSTEM ? Infinity : this.startsAt(folderOfBootstrap(each)).length;
    const all = [
      ...(await Promise.all(files.map((file) => this.ofInstances(file)))).flat(),
      ...files.flatMap((file) => this.managingThemselves(file)).sort((a, b) => sizeOf(b) - sizeOf(a) || 0),
      ...[...this.scan.kustomizations]
        .filter((folder) => this.isMeant(`${folder}/`))
        .flatMap((folder) => this.ofFolder(folder)),
    ];
    const paths = new Set<string>();
    return all.filter((each) => paths.size < paths.add(folderOfBootstrap(each)).size);
  }

  /**
   * The overlays that apply themselves once they are built, as where all clusters patch one Kustomization.
   * @param isFree whether no cluster that is known uses a folder
   */
  public async findInOverlays(isFree: (folder: string) => boolean): Promise<Bootstrap[]> {
    if (this.starts.size === 0) return [];
    const free = [...this.scan.kustomizations].filter((folder) => isFree(folder) && this.isMeant(`${folder}/`));
    const bases = new Set(free.flatMap((folder) => [...this.builtAt(folder)].filter((path) => path !== folder)));
    const tops = free.filter((folder) => !bases.has(folder) && this.startsAt(folder).length > 0);
    const found = tops.map(async (folder): Promise<Bootstrap[]> => {
      const { flux } = bootstrapOf({ path: folder }, FLUX_SYSTEM, {});
      const artifact = await artifactOf(this.repository, this.checkout, {});
      if (!artifact.isFolder(folder) || !kustomizationIn(artifact, folder)) return [];
      const { documents } = (await FluxBuild.of(this.repository, artifact, flux)).reader;
      const own = documents
        .filter(isOwnKustomization)
        .map(withOwnVariables)
        .find(({ spec }) => pathOf(spec) === folder);
      return own && folder !== '.' ? [{ flux: own, source: sourceAmong(documents, own) }] : [];
    });
    return (await Promise.all(found)).flat();
  }

  private isMeant(path: string): boolean {
    return !isExample(this.repository.belowStart(path));
  }

  private startsAt(path: string): string[] {
    return [...this.builtAt(path)].filter((each) => this.starts.has(each));
  }

  /**
   * An artifact or a bucket is often filled from one folder. That is one in which the path leads to Kustomizations.
   * @param file names the source, and most often lies in that folder
   */
  private topOf(kind: unknown, path: string, file: string): string {
    const { checkout } = this;
    if (!['OCIRepository', 'Bucket'].includes(text(kind)) || path === '.' || looksLocal(checkout, path)) return '.';
    const fits = (top: string): boolean =>
      this.isMeant(`${top}/`) &&
      looksLocal(checkout, posix.join(top, path)) &&
      this.startsAt(posix.join(top, path)).length > 0;
    const others = checkout.entries('.').flatMap(({ name }) => (fits(name) ? name : []));
    return foldersAbove(file).find(fits) ?? (others.length === 1 ? others[0] : '.');
  }

  /** Whether a Kustomization of this path, or one that it deploys, applies the file. */
  private leadsTo(file: string, first: string, top: string): boolean {
    const paths = new Set([first]);
    for (const path of paths) {
      const files = this.startsAt(posix.join(top, path));
      if (files.includes(file)) return true;
      for (const { body } of files.flatMap(this.documentsIn).filter(isOwnKustomization))
        if (pathOf(body.spec) !== '.' && looksLocal(this.checkout, posix.join(top, pathOf(body.spec))))
          paths.add(pathOf(body.spec));
    }
    return false;
  }

  /** A Kustomization that applies the very file that it is written in shows that its source is this repository. */
  private managingThemselves(file: string): Bootstrap[] {
    const documents = this.documentsIn(file);
    return documents
      .filter(isOwnKustomization)
      .map(fluxObjectOf)
      .flatMap((flux) => {
        const [path, source] = [pathOf(flux.spec), sourceAmong(documents, flux)];
        const { url, ref } = record(source?.body.spec);
        const isPinned = this.repository.isPinned({ repoURL: url, targetRevision: Object.values(record(ref))[0] });
        const isOfBootstrap = flux.name === FLUX_SYSTEM && flux.spec.sourceRef.name === FLUX_SYSTEM;
        // The top of another repository is a common path, and here it would hold every file.
        const mayBeOurs = path !== '.' || isOfBootstrap || (this.repository.isAt(text(url)) && !isPinned);
        const top = this.topOf(flux.spec.sourceRef.kind, path, file);
        return mayBeOurs && this.leadsTo(file, path, top) ? { flux, source, top } : [];
      });
  }

  /** The folder that `flux bootstrap` fills, whose files may still be empty, or lie in a base. */
  private ofFolder(folder: string): Bootstrap[] {
    if (posix.basename(folder) !== FLUX_SYSTEM) return [];
    const file = [...this.builtAt(folder)].find((path) => posix.basename(path) === 'gotk-sync.yaml');
    const path = posix.dirname(folder);
    if (!file || !this.builtAt(path).has(folder)) return [];
    const isShared = posix.dirname(file) !== folder;
    const isEmpty = unlessRefused(() => Object.keys(readMap(this.checkout, file)).length === 0);
    const origin = { file: this.checkout.shown(file) };
    return isShared || isEmpty ? [{ flux: bootstrapOf({ path }, FLUX_SYSTEM, origin).flux }] : [];
  }

  /** A FluxInstance, or the values of its chart, in a HelmRelease or in a file of their own. */
  private async ofInstances(file: string): Promise<Bootstrap[]> {
    const { checkout, repository } = this;
    const content = unlessRefused(() => decodeLoosely(checkout.read(file))) ?? '';
    if (!/\bsync"?:/.test(content)) return [];
    const found = (unlessRefused(() => parseValues(content, file, () => {})) ?? []).map(record).flatMap((value) => {
      const isInstance = value.kind === 'FluxInstance';
      const instance = record(isInstance ? value.spec : (value.instance ?? value.spec?.values?.instance));
      const sync = record(instance.sync);
      const top = this.topOf(sync.kind, pathOf(sync), file);
      const isOurs = repository.isAt(text(sync.url))
        ? !/[${<]/.test(text(sync.path))
        : looksLocal(checkout, posix.join(top, pathOf(sync)));
      if (!sync.path || !isOurs) return [];
      const namespace = text(value.spec?.targetNamespace) || text(value.metadata?.namespace) || FLUX_SYSTEM;
      const line =
        content.split('\n').findIndex((each) => /\bpath"?:/.test(each) && each.includes(text(sync.path))) + 1;
      const bootstrap = bootstrapOf(sync, namespace, { file: checkout.shown(file), line: line || undefined });
      return this.patched({ ...bootstrap, top }, list(instance.kustomize?.patches));
    });
    return Promise.all(found);
  }

  /** An instance's patches are how its Kustomization gets `decryption` and `postBuild`. */
  private async patched(bootstrap: Sourced, all: readonly Untyped[]): Promise<Bootstrap> {
    const { flux, source } = bootstrap;
    const patches = all.filter((each) => [flux.kind, source.body.kind].includes(each?.target?.kind));
    if (patches.length === 0) return bootstrap;
    const { origin } = source;
    const root = realpathSync.native(this.repository.sandbox.newFolder());
    const bodies: KubeObject[] = [flux.document.body, source.body];
    writeFileSync(join(root, 'sync.yaml'), bodies.map((body) => `---\n${JSON.stringify(body)}\n`).join(''));
    const { reader, error } = await FluxBuild.of(this.repository, new Checkout(root, () => origin.file!), {
      ...flux,
      spec: { patches },
    });
    const [patchedFlux, patchedSource] = bodies.map((body): Document => ({
      body: reader.documents.find((each) => each.body.kind === body.kind)?.body ?? body,
      origin:
        error instanceof InputError
          ? { ...origin, doubt: { reason: 'the patches of its instance could not be applied' } }
          : origin,
    }));
    return { ...bootstrap, flux: fluxObjectOf(patchedFlux), source: patchedSource };
  }
}
