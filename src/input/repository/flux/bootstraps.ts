// Where a cluster starts: the Kustomization that `flux bootstrap`, the Flux Operator or a person puts into it.
import { realpathSync, writeFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { InputError } from '../../../findings/finding';
import { KubeObject, list, memoize, record, text, Untyped } from '../../../manifest/json';
import { Document, nameOf, Origin } from '../../../manifest/resource';
import { fluxObjectOf, isFluxObject } from '../../../model/flux';
import { parseManifests, parseValues } from '../../files';
import { decodeLoosely } from '../../files/decode';
import { unlessRefused } from '../../files/refusal';
import { Checkout } from '../checkout';
import { isExample } from '../file-names';
import { Repository } from '../repository';
import { RepositoryScan } from '../scan';
import { readMap } from '../sources/source-reader';
import { FluxBuild, pathsBuiltAt } from './build';
import { Bootstrap } from './cluster';
import { looksLocal, pathOf } from './path';

const FLUX_SYSTEM = 'flux-system';

/** The two objects that both `flux bootstrap` and the Flux Operator make. */
function bootstrapOf(sync: Untyped, namespace: string, origin: Origin): Required<Bootstrap> {
  const [kind, name] = [text(sync.kind) || 'GitRepository', text(sync.name) || namespace];
  const metadata = { name, namespace };
  const spec = { interval: '10m', path: text(sync.path), prune: true, sourceRef: { kind, name } };
  const body = { apiVersion: 'kustomize.toolkit.fluxcd.io/v1', kind: 'Kustomization', metadata, spec };
  const ofSource = { url: sync.url, ref: { name: sync.ref } };
  const source = { body: { apiVersion: 'source.toolkit.fluxcd.io/v1', kind, metadata, spec: ofSource }, origin };
  return { flux: fluxObjectOf({ body, origin }), source };
}

export class BootstrapFinder {
  private readonly checkout: Checkout;
  private readonly builtAt = memoize((path: string) => new Set(pathsBuiltAt(this.checkout, path)));

  public constructor(
    private readonly repository: Repository,
    private readonly scan: RepositoryScan,
  ) {
    this.checkout = repository.checkout;
  }

  /** One for each folder. An instance goes first, since a cluster that has one may keep its old files. */
  public async find(): Promise<Bootstrap[]> {
    const isMeant = (path: string): boolean => !isExample(this.repository.belowStart(path));
    const files = this.scan.withFluxStart.filter(isMeant);
    const all = [
      ...(await Promise.all(files.map((file) => this.ofInstances(file)))).flat(),
      ...files.flatMap((file) => this.managingThemselves(file)),
      ...[...this.scan.kustomizations]
        .filter((folder) => isMeant(`${folder}/`))
        .flatMap((folder) => this.ofFolder(folder)),
    ];
    const paths = new Set<string>();
    return all.filter(({ flux }) => paths.size < paths.add(pathOf(flux.spec)).size);
  }

  /** A Kustomization that applies the very file that it is written in shows that its source is this repository. */
  private managingThemselves(file: string): Bootstrap[] {
    const { checkout } = this;
    const documents = unlessRefused(() => parseManifests(checkout.read(file), checkout.shown(file), () => {})) ?? [];
    return documents.flatMap((document) => {
      const { body } = document;
      if (!isFluxObject(body) || body.kind !== 'Kustomization' || body.spec?.kubeConfig) return [];
      const [path, reference] = [pathOf(body.spec), record(body.spec?.sourceRef)];
      const source = documents.find(
        (each) => each.body.kind === reference.kind && nameOf(each.body) === reference.name,
      );
      // The top of another repository is a common path, and here it would hold every file.
      const { url, ref } = record(source?.body.spec);
      const isPinned = this.repository.isPinned({ repoURL: url, targetRevision: Object.values(record(ref))[0] });
      const isOfTop = this.repository.isAt(text(url)) && !isPinned;
      const mayBeOurs = path !== '.' || isOfTop || (nameOf(body) === FLUX_SYSTEM && reference.name === FLUX_SYSTEM);
      return reference.name && mayBeOurs && this.builtAt(path).has(file)
        ? { flux: fluxObjectOf(document), source }
        : [];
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
      const isOurs = repository.isAt(text(sync.url))
        ? !/[${<]/.test(text(sync.path))
        : looksLocal(checkout, pathOf(sync));
      if (!sync.path || !isOurs) return [];
      const namespace = text(value.spec?.targetNamespace) || text(value.metadata?.namespace) || FLUX_SYSTEM;
      const line =
        content.split('\n').findIndex((each) => /\bpath"?:/.test(each) && each.includes(text(sync.path))) + 1;
      const bootstrap = bootstrapOf(sync, namespace, { file: checkout.shown(file), line: line || undefined });
      return this.patched(bootstrap, list(instance.kustomize?.patches));
    });
    return Promise.all(found);
  }

  /** An instance's patches are how its Kustomization gets `decryption` and `postBuild`. */
  private async patched(bootstrap: Required<Bootstrap>, all: readonly Untyped[]): Promise<Bootstrap> {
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
    return { flux: fluxObjectOf(patchedFlux), source: patchedSource };
  }
}
