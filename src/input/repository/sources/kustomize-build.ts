import { InputError } from '../../../findings/finding';
import { list, record, text, Untyped } from '../../../manifest/json';
import { parseAsKustomize } from '../../files/parse';
import { refusal } from '../../files/refusal';
import { withoutCredentials } from '../../files/url';
import { NotRead, ReadInPart } from '../../unit';
import { buildEnvironment } from '../application';
import { NeedsAbsent } from '../checkout';
import { isDocumentation } from '../file-names';
import { Fingerprint } from '../fingerprint';
import { RepositoryPath } from './helm-values';
import { Edit, KustomizeInputs } from './kustomization';
import { Fields, isMerged, isRemote, RESOURCE_FIELDS, valuesAt, withItems } from './kustomize-fields';
import { withOverrides } from './kustomize-overrides';
import { SourceReader } from './source-reader';

/** The top of a build, or a base that names this very repository by its URL. */
export interface BuildPart extends RepositoryPath {
  readonly inputs: KustomizeInputs;
  readonly edit?: Edit;
}

/** By these, one resource can change another. */
const COUPLING_FIELDS = ['replacements', 'vars', 'configurations', 'crds', 'transformers'];

function isMissingFile(obstacle: Error): boolean {
  return obstacle instanceof InputError && obstacle.findings[0].id === 'missing-source';
}

/** The part's inputs, less the resources and generated objects that lie beside what is remote and cannot change it. */
function aroundRemote({ checkout, path, edit }: BuildPart): KustomizeInputs {
  return new KustomizeInputs(checkout, path, (written, folder): Fields => {
    const leadsOut = (reference: string): boolean => {
      if (isRemote(reference)) return true;
      const base = checkout.real(checkout.locate(folder, reference))!;
      const below = checkout.isFolder(base) ? new KustomizeInputs(checkout, base) : undefined;
      return !!below && below.remote.length + below.plugins.length > 0;
    };
    const fields = withItems(edit?.(written, folder) ?? written, RESOURCE_FIELDS, (item) =>
      leadsOut(text(item)) ? [item] : [],
    );
    const isUnread = (generator: Untyped): boolean =>
      isMerged(generator) || list(generator?.files).some((item) => text(item).split('=').some(isRemote));
    return withItems(fields, ['configMapGenerator', 'secretGenerator'], (item) => (isUnread(item) ? [item] : []));
  });
}

/** One run of Kustomize: all that it would open, in every revision that it would open. */
export class KustomizeBuild {
  /** The first is the top. */
  public readonly parts: BuildPart[] = [];
  /** By the URL that names each. */
  public readonly ownBases = new Map<string, BuildPart>();
  /** Those at a revision that the clone lacks, which count as remote. */
  public readonly unreadBases = new Map<string, NotRead>();
  public readonly obstacles: (InputError | NotRead)[] = [];

  private constructor(private readonly reader: SourceReader) {}

  /** @param source has the overrides of the top kustomization */
  public static at(reader: SourceReader, place: RepositoryPath, source: Untyped): Promise<KustomizeBuild> {
    const { checkout, path: top } = place;
    const exists = (path: string): boolean => checkout.isFolder(checkout.locate(top, path));
    const substitute = buildEnvironment(reader.application, source);
    return this.edited(reader, place, (fields) => withOverrides(fields, record(source.kustomize), substitute, exists));
  }

  /** @param edit changes the top kustomization */
  public static async edited(
    reader: SourceReader,
    place: RepositoryPath,
    edit: (fields: Fields) => Fields,
  ): Promise<KustomizeBuild> {
    const build = new KustomizeBuild(reader);
    build.add(place, (fields, folder) => (folder === place.path ? edit(fields) : fields));
    // The list grows as it is read.
    for (const { inputs } of build.parts) {
      for (const { reference } of inputs.remote.filter(({ role }) => role === 'resource' || role === 'component')) {
        await build.addOwnBase(reference).catch((error) => {
          if (!(error instanceof InputError || error instanceof NotRead)) throw error;
          if (error instanceof NotRead && !(error instanceof NeedsAbsent)) build.unreadBases.set(reference, error);
          else build.obstacles.push(error);
        });
      }
    }
    return build;
  }

  /** What would have to be fetched. */
  public get remote(): KustomizeInputs['remote'] {
    return this.parts.flatMap(({ inputs }) => inputs.remote).filter(({ reference }) => !this.ownBases.has(reference));
  }

  public get plugins(): KustomizeInputs['plugins'] {
    return this.parts.flatMap(({ inputs }) => inputs.plugins);
  }

  public get hasLocalObjects(): boolean {
    const hasFiles = ({ inputs }: BuildPart): boolean =>
      inputs.resources.size + inputs.localCharts.size + inputs.generatorFiles.size > 0;
    return this.parts.some(hasFiles) || this.valuesAt('configMapGenerator.literals').length > 0;
  }

  /** What all its kustomizations have in a field. */
  public valuesAt(path: string): Untyped[] {
    return this.parts.flatMap(({ inputs }) =>
      [...inputs.kustomizations.values()].flatMap((each) => valuesAt(each, path)),
    );
  }

  /** @param read that the local objects were rendered, so only what bears on the others counts */
  public addTo(fingerprint: Fingerprint, read?: ReadInPart): void {
    read?.mention(fingerprint.mentions);
    const isCoupled =
      COUPLING_FIELDS.some((key) => this.valuesAt(key).length > 0) ||
      this.parts.some(({ inputs }) => inputs.mayReadMore);
    for (const part of this.parts) {
      const { checkout } = part;
      const inputs = read && !isCoupled ? aroundRemote(part) : part.inputs;
      const isSet = ([, value]: [string, unknown]): boolean =>
        value !== null && !(Array.isArray(value) && list(value).length === 0);
      inputs.kustomizations.forEach((fields, file) =>
        fingerprint.addValue(file, Object.fromEntries(Object.entries(fields).filter(isSet))),
      );
      for (const file of inputs.files) {
        if (inputs.generatorFiles.has(file)) fingerprint.addFile(checkout, file);
        else if (inputs.valuesFiles.has(file)) fingerprint.addValues(checkout, file);
        else fingerprint.addData(checkout, file, parseAsKustomize);
      }
      inputs.links.forEach((target, link) => fingerprint.addValue(link, target));
      inputs.localCharts.forEach((folder) => fingerprint.addFolder(checkout, folder));
      // What stood in the way, such as a plugin, may read more than we saw it name.
      if (inputs.obstacles.every(isMissingFile) && inputs.plugins.length === 0) continue;
      const isUnseen = (file: string): boolean =>
        !part.inputs.files.has(file) && !part.inputs.kustomizations.has(file) && !isDocumentation(file);
      inputs.folders.forEach((folder) => fingerprint.addFolder(checkout, folder, isUnseen));
    }
    this.obstacles.forEach((obstacle) => fingerprint.addObstacle(obstacle));
  }

  private add({ checkout, path }: RepositoryPath, edit?: Edit): BuildPart {
    const known = this.parts.find((part) => part.checkout === checkout && part.path === path);
    if (known) return known;
    const inputs = new KustomizeInputs(checkout, path, edit);
    this.parts.push({ checkout, path, inputs, edit });
    this.obstacles.push(...inputs.obstacles);
    return this.parts.at(-1)!;
  }

  /** A URL has the repository, then the folder after one slash or two, and then the revision in its query. */
  private async addOwnBase(reference: string): Promise<void> {
    const { repository, origin } = this.reader;
    const [address, query] = reference.replace(/^git::/i, '').split('?');
    const cuts = [...`${address}/`.matchAll(/\//g)].map(({ index }) => index);
    const cut = cuts.find((at) => repository.isAt(address.slice(0, at)));
    if (cut === undefined) return;
    const parameters = new URLSearchParams(query);
    const url = address.slice(0, cut).replace(/^(?=github\.com\/)/i, 'https://');
    const checkout = await repository.open(url, parameters.get('ref') ?? parameters.get('version') ?? '', origin);
    const path = checkout.locate('.', `./${address.slice(cut)}`);
    if (!checkout.isFolder(path)) {
      const cause = `the base ${withoutCredentials(reference)} is of this repository, which has no folder ${checkout.shown(path)}`;
      throw refusal(origin, { id: 'missing-source', cause, fix: 'correct the path, or take it out' });
    }
    this.ownBases.set(reference, this.add({ checkout, path: checkout.real(path)! }));
  }
}
