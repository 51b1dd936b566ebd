// From a sourceRef to files.
import { realpathSync } from 'node:fs';
import { list, record, text, Untyped, withSortedKeys } from '../../../manifest/json';
import { Document, nameOf } from '../../../manifest/resource';
import { SourceName, sourceNameOf } from '../../../model/flux';
import { digestOf } from '../../files/digest';
import { withoutCredentials } from '../../files/url';
import { NotRead } from '../../unit';
import { Checkout } from '../checkout';
import { Repository, repositoryKey } from '../repository';
import { Artifact } from './artifact';
import { HeldObjects } from './held';
import { insideSource } from './path';
import { artifactOf } from './source-ignore';

/** Sources can include each other in a ring. */
const MAX_INCLUDES = 5;

/** Flux takes the first of these that is set. */
function revisionOf({ ref }: Untyped): string {
  const { commit, name, semver, tag, branch } = record(ref);
  if (semver && !commit && !name)
    throw new NotRead(`its source follows the tags ${String(semver)}, and no range is resolved`);
  return String(commit || name || tag || branch || '');
}

/** The same for two sources that get the same commit. */
export function addressOf({ url, ref }: Untyped): string {
  return JSON.stringify([repositoryKey(text(url)), withSortedKeys(ref ?? {})]);
}

/** What tells the working tree among a cluster's sources, where no remote does. */
export interface Home {
  /** The source that the cluster starts from, as far as it is known. Its files are those that we read the start in. */
  readonly start?: { readonly name: SourceName; readonly source?: Document; readonly top?: string };
  /** Whether a source that nothing defines is seen to hold folders of this repository. */
  hasLocalPaths(source: SourceName): boolean;
}

/** Opens the sources of one cluster. */
export class FluxSources {
  public constructor(
    private readonly repository: Repository,
    private readonly find: HeldObjects['find'],
    private readonly home: Home,
    private readonly depth = 0,
  ) {}

  public async open(reference: Untyped, from: Document): Promise<Checkout> {
    const source = sourceNameOf(reference, from);
    const { kind, namespace, name } = source;
    if (!kind || !name) throw new NotRead('it names no source');
    if (this.depth > MAX_INCLUDES) throw new NotRead(`its sources include each other over ${MAX_INCLUDES} deep`);
    if (kind === 'ExternalArtifact') return this.generated(source);
    const { start } = this.home;
    const document = this.find(kind, namespace, name);
    const isStart =
      kind === start?.name.kind && name === start.name.name && [namespace, ''].includes(start.name.namespace);
    const spec = record(document?.body.spec ?? (isStart ? start.source?.body.spec : undefined));
    const isGit = kind === 'GitRepository';
    const isHome = document
      ? !!start?.source && addressOf(spec) === addressOf(record(start.source.body.spec))
      : isGit && this.home.hasLocalPaths(source);
    if (isStart || isHome) return this.withIncludes(await this.workingTree(), spec, document ?? from);
    if (!document) throw new NotRead(`nothing that was read defines its source, ${kind} ${name}`);
    if (!isGit) throw new NotRead(`its source is the ${kind} ${name}, which is not downloaded`);
    return this.withIncludes(await this.checkoutOf(source, spec, from), spec, document);
  }

  private workingTree(): Promise<Checkout> {
    const { sandbox, checkout } = this.repository;
    const top = this.home.start?.top ?? '.';
    return sandbox.once(['within', checkout.id, top], async () => checkout.within(top));
  }

  private checkoutOf(source: SourceName, spec: Untyped, { origin }: Document): Promise<Checkout> {
    const { repository } = this;
    const [url, revision] = [text(spec.url), revisionOf(spec)];
    if (`${url}${revision}`.includes('${'))
      throw new NotRead(`the address of its source has a variable whose value is not known`);
    if (!repository.isAt(url) && !repository.sandbox.mayFetch && !this.home.start && this.home.hasLocalPaths(source)) {
      const hint = 'if it is this repository, give --repo-url';
      throw new NotRead(
        `${withoutCredentials(url)} is no remote of this checkout; ${hint}`,
        `${hint}, and else --fetch`,
      );
    }
    return repository.open(url, revision, origin);
  }

  private get inner(): FluxSources {
    return new FluxSources(this.repository, this.find, this.home, this.depth + 1);
  }

  private async withIncludes(checkout: Checkout, spec: Untyped, source: Document): Promise<Checkout> {
    const own = await artifactOf(this.repository, checkout, spec);
    const includes = list(spec.include).map(record);
    if (includes.length === 0) return own;
    const references = includes.map((each) => ({ kind: 'GitRepository', name: text(each.repository?.name) }));
    const opened = await Promise.all(
      references.map((each) =>
        this.inner.open(each, source).catch((error) => (error instanceof NotRead ? error : Promise.reject(error))),
      ),
    );
    const specs = references.map(
      ({ kind, name }) => this.find(kind, text(source.body.metadata?.namespace), name)?.body.spec,
    );
    return this.composed(
      `GitRepository ${nameOf(source.body)}`,
      [own.id, includes, specs, opened.map((each) => (each instanceof NotRead ? null : each.id))],
      (artifact) => {
        artifact.add({ checkout: own, path: '.' }, '.');
        opened.forEach((each, at) => {
          const { fromPath, toPath } = includes[at];
          const to = insideSource(toPath || references[at].name);
          if (each instanceof NotRead)
            artifact.addAbsent(to, each, digestOf(addressOf(record(specs[at])) + text(fromPath)));
          else artifact.add({ checkout: each, path: insideSource(fromPath) }, to);
        });
      },
    );
  }

  private async generated({ kind, namespace, name }: SourceName): Promise<Checkout> {
    const generator = this.find(kind, namespace, name);
    const wanted = list(generator?.body.spec?.artifacts).find((each) => each?.name === name);
    if (!generator || !wanted)
      throw new NotRead(`no ArtifactGenerator that was read makes its source, ${kind} ${name}`);
    const copies = await Promise.all(
      list(wanted.copy).map(async (copy) => {
        const [, alias, pattern = ''] = /^@([^/]*)\/(.*)$/.exec(text(copy?.from)) ?? [];
        const reference = list(generator.body.spec.sources).find((each) => each?.alias === alias);
        return { copy, pattern, checkout: await this.inner.open(reference, generator) };
      }),
    );
    const key = [wanted, copies.map(({ checkout }) => checkout.id)];
    return this.composed(`${kind} ${name}`, key, (artifact) =>
      copies.forEach(({ checkout, pattern, copy }) => artifact.copy(checkout, pattern, record(copy))),
    );
  }

  private composed(name: string, key: unknown, fill: (artifact: Artifact) => void): Promise<Checkout> {
    const { sandbox } = this.repository;
    return sandbox.once(['composed', key], async () => {
      const artifact = new Artifact(name);
      fill(artifact);
      return artifact.writeTo(realpathSync.native(sandbox.newFolder()));
    });
  }
}
