import { posix } from 'node:path';
import { InputError } from '../../../findings/finding';
import { isRecord, record, text } from '../../../manifest/json';
import { decodeLoosely } from '../../files/decode';
import { parseAsKustomize } from '../../files/parse';
import { Reason, refusal, unlessRefused } from '../../files/refusal';
import { Checkout, NeedsAbsent } from '../checkout';
import { KUSTOMIZATION_FILES } from '../file-names';
import { NotRead } from '../../unit';
import {
  ENV_FILE_FIELDS,
  Fields,
  hasMergeKey,
  INLINE,
  isRemote,
  KEYED_FILE_FIELDS,
  PATCH_FIELDS,
  PLUGIN_FIELDS,
  RESOURCE_FIELDS,
  textsAt,
  VALUES_FILE_FIELDS,
  valuesAt,
  YAML_FILE_FIELDS,
} from './kustomize-fields';
import { readMap } from './source-reader';

export type Edit = (fields: Fields, folder: string) => Fields;

/** Something that would have to be fetched. */
export interface Remote {
  /** How a message names it. */
  readonly reference: string;
  readonly role: 'resource' | 'component' | 'chart' | 'values' | 'data' | 'file';
  /** Of the kustomization that names it. */
  readonly folder: string;
  /** As it stands in its list. */
  readonly item: unknown;
}

/** A generator, transformer or validator that is not run. */
export interface Plugin {
  readonly folder: string;
  readonly field: string;
  /** As it stands in that field's list. */
  readonly item: string;
  readonly reason: NotRead;
}

function kustomizationsIn(checkout: Checkout, folder: string): string[] {
  return KUSTOMIZATION_FILES.map((name) => posix.join(folder, name)).filter((path) => checkout.isFile(path));
}

export function kustomizationIn(checkout: Checkout, folder: string): string | undefined {
  return kustomizationsIn(checkout, folder)[0];
}

/** The end of a message about a path that leads to nothing. */
export function whyMissing(checkout: Checkout, path: string): Reason {
  const id = 'missing-source';
  if (!unlessRefused(() => checkout.leavesOut(path)))
    return { id, cause: 'there is no such file or folder', fix: 'correct the path, or take it out' };
  const fix =
    "let it through .sourceignore and the source's ignore and sparseCheckout, and replace a link by its target";
  return { id, cause: "Flux leaves that out of the source's artifact", fix };
}

/** All that Kustomize would open to build one folder. Only this is copied for it, so it can reach nothing else. */
export class KustomizeInputs {
  /** Each kustomization's file, and what it holds. */
  public readonly kustomizations = new Map<string, Fields>();
  public readonly folders = new Set<string>();
  public readonly files = new Set<string>();
  /** Those of the files that Kustomize parses, and among them the resources and the values for Helm. */
  public readonly yamlFiles = new Set<string>();
  public readonly resources = new Set<string>();
  public readonly valuesFiles = new Set<string>();
  /** Those whose content goes into a ConfigMap or a Secret. */
  public readonly generatorFiles = new Set<string>();
  /** The configurations of generators and transformers, by their file, or by their text where they are inline. */
  public readonly configurations = new Map<string, Fields[]>();
  public readonly inlineConfigurations = new Map<string, Fields[]>();
  public readonly inlinePatches: { readonly patch: string; readonly file: string }[] = [];
  /** Each path that passes through a symbolic link, and where it leads. */
  public readonly links = new Map<string, string>();
  /** The paths that are named, and are not there. */
  public readonly lacking = new Set<string>();
  public readonly localCharts = new Set<string>();
  public readonly remoteCharts: string[] = [];
  public readonly remote: Remote[] = [];
  public readonly plugins: Plugin[] = [];
  /** Which folder names which as a base or a component. */
  public readonly bases: { readonly folder: string; readonly path: string; readonly role: Remote['role'] }[] = [];
  /** A plugin may read more than we saw it name. */
  public mayReadMore = false;
  /** What rules the build out. The rest is still followed, so that no base is taken for a unit of its own. */
  public readonly obstacles: (InputError | NotRead)[] = [];
  private readonly pluginFolders = new Map<string, NotRead | undefined>();
  private readonly followed = new Set<string>();

  /** @param edit changes each kustomization as it is read */
  public constructor(
    private readonly checkout: Checkout,
    folder: string,
    private readonly edit: Edit = (fields): Fields => fields,
  ) {
    this.attempt(() => this.addFolder(folder));
  }

  /** Every path of the repository that the build uses. */
  public get paths(): string[] {
    return [...this.folders, ...this.files, ...this.links.keys(), ...this.localCharts];
  }

  private attempt(step: () => void): void {
    try {
      step();
    } catch (error) {
      if (!(error instanceof InputError || error instanceof NotRead)) throw error;
      this.obstacles.push(error);
    }
  }

  private open(folder: string): Fields {
    this.folders.add(folder);
    const [file, second] = kustomizationsIn(this.checkout, folder);
    if (second) {
      const cause = `${posix.basename(file)} lies beside it, and Kustomize refuses a folder with both`;
      const reason = { id: 'render-failed', cause, fix: 'keep one of them' } as const;
      this.obstacles.push(refusal({ file: this.checkout.shown(second) }, reason));
    }
    if (file && !this.kustomizations.has(file))
      this.kustomizations.set(file, this.edit(readMap(this.checkout, file), folder));
    return file ? this.kustomizations.get(file)! : {};
  }

  private addFolder(folder: string): void {
    if (this.followed.has(folder)) return;
    this.followed.add(folder);
    const fields = this.open(folder);
    const file = kustomizationIn(this.checkout, folder) ?? folder;
    for (const reference of textsAt(fields, ...RESOURCE_FIELDS))
      this.attempt(() => this.addResource(folder, reference, 'resource'));
    for (const reference of textsAt(fields, 'components'))
      this.attempt(() => this.addResource(folder, reference, 'component'));
    for (const field of PLUGIN_FIELDS) {
      for (const item of textsAt(fields, field)) {
        this.attempt(() => {
          const reason = INLINE.test(item)
            ? this.judge(item, file, folder, (all) => this.inlineConfigurations.set(item, all))
            : this.addPlugins(folder, item, folder);
          if (reason) this.plugins.push({ folder, field, item, reason });
        });
      }
    }
    this.addFilesOf(folder, fields, file);
    this.addCharts(folder, fields);
  }

  /** The real path of a local reference. What is missing is left for Kustomize to report. */
  private resolve(folder: string, reference: string, role: Remote['role'] = 'file'): string | undefined {
    if (/^(git::)?file:/i.test(reference)) throw new NotRead(`${reference} is not followed out of the repository`);
    if (isRemote(reference)) return void this.remote.push({ reference, role, folder, item: reference });
    const path = this.checkout.locate(folder, reference);
    const real = this.checkout.real(path);
    if (real === undefined) this.lacking.add(path);
    else if (real !== path) this.links.set(path, real);
    return real;
  }

  /** @param kinds what it is, if it is a file */
  private add(path: string | undefined, ...kinds: Set<string>[]): void {
    if (path === undefined) return;
    if (this.checkout.isFolder(path)) this.addFolder(path);
    else if (this.checkout.isFile(path)) [this.files, ...kinds].forEach((files) => files.add(path));
  }

  /** Kustomize's own report of this runs to several lines, and names the top of the chain and not the broken link. */
  private addResource(folder: string, reference: string, role: Remote['role']): void {
    const path = this.resolve(folder, reference, role);
    if (path !== undefined && this.checkout.isFolder(path)) this.bases.push({ folder, path, role });
    if (path === undefined && !isRemote(reference))
      throw this.missing(kustomizationIn(this.checkout, folder)!, reference);
    this.add(path, this.yamlFiles, this.resources);
  }

  /** @param path of the file that names it */
  private missing(path: string, reference: string): InputError {
    const file = this.checkout.shown(path);
    const lines = decodeLoosely(this.checkout.read(path)).split('\n');
    const line =
      lines.findIndex((each) =>
        each
          .replace(/(^|\s)#.*/, '')
          .split(/[\s"',=[\]{}]/)
          .includes(reference),
      ) + 1;
    const reason = whyMissing(this.checkout, posix.join(posix.dirname(path), reference, '.').replace(/(.)\/$/, '$1'));
    const cause = `it names ${JSON.stringify(reference)}, and ${reason.cause}`;
    return refusal({ file, line: line || undefined }, { ...reason, cause });
  }

  /** @param file holds the fields */
  private addFilesOf(folder: string, fields: unknown, file: string): void {
    const addAll = (references: readonly string[], ...kinds: Set<string>[]): void =>
      references.forEach((reference) => this.attempt(() => this.add(this.resolve(folder, reference), ...kinds)));
    const keyed = textsAt(fields, ...KEYED_FILE_FIELDS).map((item) => item.slice(item.indexOf('=') + 1));
    addAll(textsAt(fields, ...YAML_FILE_FIELDS), this.yamlFiles);
    // Before Kustomize 5, which a plugin may still run, a patch could be a bare path.
    addAll(
      textsAt(fields, 'patches').filter((item) => !INLINE.test(item)),
      this.yamlFiles,
    );
    for (const reference of textsAt(fields, ...VALUES_FILE_FIELDS)) {
      this.attempt(() => {
        const path = this.resolve(folder, reference, 'values');
        // Kustomize would say so only once it has the chart.
        if (path === undefined && !isRemote(reference)) throw this.missing(file, reference);
        this.add(path, this.yamlFiles, this.valuesFiles);
      });
    }
    addAll(textsAt(fields, ...ENV_FILE_FIELDS), this.generatorFiles);
    for (const reference of keyed)
      this.attempt(() => this.add(this.resolve(folder, reference, 'data'), this.generatorFiles));
    for (const patch of textsAt(fields, ...PATCH_FIELDS)) this.inlinePatches.push({ patch, file });
  }

  /**
   * Returns why they cannot be run, if they cannot.
   * @param owner the folder that the configuration's own paths start from
   */
  private addPlugins(folder: string, reference: string, owner: string): NotRead | undefined {
    const path = this.resolve(folder, reference);
    if (path === undefined) return undefined;
    if (this.checkout.isFolder(path)) return this.addPluginFolder(path, owner);
    this.files.add(path);
    return this.judge(this.checkout.read(path), path, owner, (all) => this.configurations.set(path, all));
  }

  /** Adds the files of the configurations in a text, and returns why they cannot be run, if they cannot. */
  private judge(
    content: Buffer | string,
    path: string,
    owner: string,
    keep: (all: Fields[]) => void,
  ): NotRead | undefined {
    const file = this.checkout.shown(path);
    const all = parseAsKustomize(content, file);
    if (!all.every(isRecord) || all.some(hasMergeKey)) {
      const cause = 'the configuration of a generator or transformer is no map, or has "<<" in quotes as a key';
      throw refusal({ file }, { id: 'render-failed', cause, fix: 'write it as a map with apiVersion and kind' });
    }
    keep(all);
    const plugins = all.filter(({ apiVersion, kind }) => apiVersion !== 'builtin' || /^Helm|List$/.test(text(kind)));
    const [obstacles, remote] = [this.obstacles.length, this.remote.length];
    all.forEach((config) => this.addFilesOf(owner, config, path));
    if (plugins.length === 0) return undefined;
    // A plugin's fields need not mean what those of a built-in mean.
    this.obstacles.push(...this.obstacles.splice(obstacles).filter((each) => each instanceof NeedsAbsent));
    this.remote.splice(remote);
    if (
      plugins.some(
        (config) =>
          config.kind === 'ksops' &&
          Object.entries(config).every(([key, value]) => value === null || !/^(files|secretFrom)$/i.test(key)),
      )
    ) {
      const cause = 'a ksops generator has no files and no secretFrom, which ksops refuses';
      this.obstacles.push(
        refusal({ file }, { id: 'render-failed', cause, fix: 'list the encrypted files, or take it out' }),
      );
    }
    const encrypted = plugins.flatMap((config) => (config.kind === 'ksops' ? textsAt(config, 'files') : []));
    for (const reference of encrypted.filter((each) => /^[\w.][\w./-]*$/.test(each))) {
      this.attempt(() => {
        if (this.resolve(owner, reference) === undefined) throw this.missing(path, reference);
      });
    }
    this.mayReadMore ||= plugins.some(({ kind }) => kind !== 'ksops');
    return new NotRead(`it needs the Kustomize plugin ${text(plugins[0].kind)}, and no plugin is run`);
  }

  private addPluginFolder(folder: string, owner: string): NotRead | undefined {
    const key = JSON.stringify([folder, owner]);
    if (this.pluginFolders.has(key)) return this.pluginFolders.get(key);
    this.pluginFolders.set(key, new NotRead(`${this.checkout.shown(folder)} includes itself`));
    const fields = this.open(folder);
    const reasons = textsAt(fields, 'resources').map((reference) => this.addPlugins(folder, reference, owner));
    // A patch could turn a path that we have seen into a URL.
    if (Object.keys(fields).some((name) => !/^(apiVersion|kind|metadata|resources)$/.test(name))) {
      this.mayReadMore = true;
      reasons.push(
        new NotRead(`${this.checkout.shown(folder)} changes the configuration of transformers as it is built`),
      );
    }
    return this.pluginFolders.set(key, reasons.find(Boolean)).get(key);
  }

  private addCharts(folder: string, fields: Fields): void {
    if (
      valuesAt(fields, 'helmChartInflationGenerator').length + valuesAt(fields, 'helmGlobals.configHome').length >
      0
    ) {
      throw new NotRead('it uses helmChartInflationGenerator or configHome, which can bring in other programs');
    }
    const [home = 'charts', ...otherHomes] = textsAt(fields, 'helmGlobals.chartHome');
    for (const chart of valuesAt(fields, 'helmCharts')) {
      // Kustomize puts these on Helm's command line as they are.
      const words = Object.values(record(chart)).flat().map(text);
      if (words.some((word) => word.startsWith('-'))) throw new NotRead('a field of helmCharts starts with "-"');
      if (otherHomes.length > 0 || ['name', 'repo', 'version'].some((key) => valuesAt(chart, key).length > 1)) {
        throw new NotRead('it has one of the fields for Helm in two spellings');
      }
      const [name, repo, version] = ['name', 'repo', 'version'].map((key) => textsAt(chart, key)[0] ?? '');
      const reference = posix.join(home, repo && version ? `${name}-${version}` : '', name);
      const path = this.resolve(folder, reference);
      if (path !== undefined && this.checkout.isFolder(path)) this.localCharts.add(path);
      else if (repo) {
        if (!isRemote(reference)) this.lacking.delete(this.checkout.locate(folder, reference));
        this.remoteCharts.push(name);
        this.remote.push({ reference: `the chart ${name} of ${repo}`, role: 'chart', folder, item: chart });
      }
    }
  }
}
