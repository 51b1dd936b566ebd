// What Kustomize makes of a Flux Kustomization's path, before any variable is replaced.
import { posix } from 'node:path';
import { InputError } from '../../../findings/finding';
import { list, memoize, text, withSortedKeys } from '../../../manifest/json';
import { Document, Origin } from '../../../manifest/resource';
import { closestName } from '../../../manifest/spelling';
import { FluxObject } from '../../../model/flux';
import { decodeLoosely } from '../../files/decode';
import { refusal, unlessRefused } from '../../files/refusal';
import { NotRead } from '../../unit';
import { Checkout } from '../checkout';
import { RenderError } from '../render-sandbox';
import { Repository } from '../repository';
import { RepositoryPath } from '../sources/helm-values';
import { kustomizationIn, KustomizeInputs, whyMissing } from '../sources/kustomization';
import { prepareBuild, Printed, renderBuild } from '../sources/kustomize';
import { KustomizeBuild } from '../sources/kustomize-build';
import { Fields, isRemote, valuesAt } from '../sources/kustomize-fields';
import { readMap, SourceReader } from '../sources/source-reader';
import { editsOf, withEdits, withKustomization } from './generator';
import { pathOf } from './path';

/** Kustomizations of many clusters share one, so nothing in it is changed. */
export class FluxBuild {
  public readonly printed: Printed = new Map();
  /** What ended it. With something remote left out, it has objects all the same. */
  public error?: InputError | NotRead;
  private readonly files = memoize(
    () =>
      new Map(
        this.kustomize.parts.flatMap(({ checkout, inputs }) =>
          [...inputs.files, ...inputs.kustomizations.keys()].map((path) => [checkout.shown(path), { checkout, path }]),
        ),
      ),
  );

  private constructor(
    public readonly reader: SourceReader,
    public readonly kustomize: KustomizeBuild,
  ) {}

  /** Throws what is wrong with the Kustomization's own fields. */
  public static of(repository: Repository, source: Checkout, flux: FluxObject): Promise<FluxBuild> {
    const path = folderAt(source, flux);
    const edits = editsOf(flux.spec, componentsOf({ checkout: source, path }, flux));
    return repository.sandbox.once(['flux', source.id, path, withSortedKeys(edits)], () =>
      this.run(repository, { checkout: source, path }, edits),
    );
  }

  private static async run(
    repository: Repository,
    { checkout, path }: RepositoryPath,
    edits: Fields,
  ): Promise<FluxBuild> {
    const reader = new SourceReader(repository, { file: checkout.shown(path) });
    const place = { checkout: withKustomization(checkout, path), path };
    const build = new FluxBuild(
      reader,
      await KustomizeBuild.edited(reader, place, (fields) => withEdits(fields, edits)),
    );
    try {
      prepareBuild(reader, build.kustomize);
      refuseExtensions(build.kustomize);
      await renderBuild(reader, build.kustomize, { printed: build.printed });
    } catch (error) {
      if (!(error instanceof InputError || error instanceof NotRead)) throw error;
      build.error = error;
    }
    return build;
  }

  /** Kustomize blames the kustomization at the top, also for what Flux has written into it. */
  public errorFor({ document, spec }: FluxObject): InputError | NotRead | undefined {
    const { error } = this;
    const [{ checkout, path, inputs }] = this.kustomize.parts;
    const top = kustomizationIn(checkout, path)!;
    if (!(error instanceof RenderError) || error.findings[0].origin.file !== checkout.shown(top)) return error;
    const [finding] = error.findings;
    const isGenerated = checkout.shown(top) === checkout.shown(path);
    const listed = posix.join(path, error.programMessage.split(': ')[0]);
    if (isGenerated && inputs.resources.has(listed)) {
      const fix = 'correct it. Flux applies every YAML file here, so name what is no manifest in .sourceignore';
      return refusal({ file: checkout.shown(listed) }, { ...finding, fix });
    }
    const hasOwnPatches = Object.keys(readMap(checkout, top)).some((key) => /^patches/i.test(key));
    const isOfPatch = list(spec.patches).length > 0 && !hasOwnPatches && /patch|operation/i.test(error.programMessage);
    return isGenerated || isOfPatch ? refusal(document.origin, finding) : error;
  }

  /** The text of one of its files, by the name that messages give it. */
  public textOf(file: string | undefined): string {
    const place = this.files(undefined).get(file ?? '');
    return (place && unlessRefused(() => decodeLoosely(place.checkout.read(place.path)))) ?? '';
  }

  /** The line that has this text: in the object's own file, or else in a patch or in what a generator reads. */
  public placeOf({ origin }: Document, pattern: RegExp): Origin {
    const others = this.kustomize.parts.flatMap(({ checkout, inputs }) =>
      [...inputs.files, ...inputs.kustomizations.keys()].flatMap((path) =>
        inputs.resources.has(path) ? [] : checkout.shown(path),
      ),
    );
    for (const file of [origin.file, ...others]) {
      const from = file === origin.file ? (origin.line ?? 1) - 1 : 0;
      const line =
        this.textOf(file)
          .split('\n')
          .findIndex((each, at) => at >= from && pattern.test(each)) + 1;
      if (line > 0) return { file, line };
    }
    return origin;
  }
}

/** The folder whose path differs by slips of the hand. */
function folderMeantBy(checkout: Checkout, path: string): string | undefined {
  let folder = '.';
  for (const name of path.split('/')) {
    const names = checkout.entries(folder).flatMap((entry) => (entry.isDirectory() ? entry.name : []));
    const meant = names.includes(name) ? name : closestName(name, names);
    if (!meant) return undefined;
    folder = posix.join(folder, meant);
  }
  return folder;
}

function missing({ document }: FluxObject, checkout: Checkout, path: string, what: string): InputError {
  const [reason, meant] = [whyMissing(checkout, path), folderMeantBy(checkout, path)];
  const fix = checkout.leavesOut(path)
    ? reason.fix
    : meant
      ? `did you mean ./${meant}?`
      : "correct the path. A Kustomization's path starts at the top of its source, and a component's at that path";
  return refusal(document.origin, { ...reason, cause: `${what}, and ${reason.cause}`, fix });
}

function refusePlaceholder(path: string): void {
  if (/\$\{|\{\{|<</.test(path)) throw new NotRead(`its path ${path} has a placeholder`);
}

function folderAt(checkout: Checkout, flux: FluxObject): string {
  const path = checkout.locate('.', pathOf(flux.spec));
  if (checkout.isFolder(path)) return path;
  refusePlaceholder(path);
  const what = `Kustomization ${flux.name} has the path ${JSON.stringify(text(flux.spec.path))}`;
  if (!checkout.isFile(path)) throw missing(flux, checkout, path, what);
  throw refusal(flux.document.origin, {
    id: 'missing-source',
    cause: `${what}, which is a file`,
    fix: 'give a folder',
  });
}

function componentsOf({ checkout, path }: RepositoryPath, flux: FluxObject): string[] {
  return list(flux.spec.components)
    .map(text)
    .filter((component) => {
      const what = `Kustomization ${flux.name} has the component ${JSON.stringify(component)}`;
      if (isRemote(component) || component.startsWith('/')) {
        const cause = `${what}, and Flux takes only a relative path there`;
        throw refusal(flux.document.origin, { id: 'invalid-source', cause, fix: 'give it from spec.path' });
      }
      const folder = checkout.locate(path, component);
      if (checkout.real(folder) !== undefined) return true;
      refusePlaceholder(component);
      if (flux.spec.ignoreMissingComponents === true) return false;
      throw missing(flux, checkout, folder, what);
    });
}

/** Flux runs Kustomize with neither Helm nor plugins, and has no setting for either. */
function refuseExtensions({ parts }: KustomizeBuild): void {
  for (const { checkout, inputs } of parts) {
    const [withCharts] =
      [...inputs.kustomizations].find(([, fields]) => valuesAt(fields, 'helmCharts').length > 0) ?? [];
    if (withCharts) {
      const cause = 'it has helmCharts, and Flux runs Kustomize without Helm';
      throw refusal(
        { file: checkout.shown(withCharts) },
        { id: 'render-failed', cause, fix: 'install the chart with a HelmRelease' },
      );
    }
    const configurations = [...inputs.configurations, ...inputs.inlineConfigurations];
    const plugin = configurations.flatMap(([, all]) => all).find(({ apiVersion }) => apiVersion !== 'builtin');
    if (plugin && inputs.plugins.length > 0 && !/List$/.test(text(plugin.kind))) {
      const cause = `it needs the Kustomize plugin ${text(plugin.kind)}, and Flux runs none`;
      const fix =
        'commit what the plugin makes. For SOPS, list the encrypted files as resources and set spec.decryption';
      throw refusal(
        { file: checkout.shown(kustomizationIn(checkout, inputs.plugins[0].folder)!) },
        { id: 'render-failed', cause, fix },
      );
    }
  }
}

/** The paths that a Kustomization would use if its source were this checkout. No program is run. */
export function pathsBuiltAt(checkout: Checkout, path: string): readonly string[] {
  try {
    return checkout.isFolder(path) ? new KustomizeInputs(withKustomization(checkout, path), path).paths : [];
  } catch (error) {
    if (error instanceof InputError || error instanceof NotRead) return [];
    throw error;
  }
}
