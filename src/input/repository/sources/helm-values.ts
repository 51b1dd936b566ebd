import { writeFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { isRecord, list, record, text, Untyped } from '../../../manifest/json';
import { leavesRoot } from '../../../manifest/root-paths';
import { parseValues } from '../../files';
import { refusal, unlessRefused } from '../../files/refusal';
import { HelmParameter, HelmTemplate } from '../../helm';
import { buildEnvironment } from '../application';
import { Checkout } from '../checkout';
import { Fingerprint } from '../fingerprint';
import { matcherOf } from '../patterns';
import { repositoryKey } from '../repository';
import { NotRead } from '../../unit';
import { readValue, SourceReader } from './source-reader';
import { GivenValues } from './unread-values';

/** A path in some repository. */
export interface RepositoryPath {
  readonly checkout: Checkout;
  readonly path: string;
}

const GLOB = /[*?[]/;
const REF = /^\$(?!ARGOCD_)[\w-]+$/;

export type ValueOptions = Pick<HelmTemplate, 'valuesFiles' | 'parameters'>;

/** Turns the `helm` block of a source into Helm's options for values, in Argo CD's order. */
export class HelmValues {
  /** What the values files hold, once the options were asked for. */
  public readonly files: GivenValues[] = [];
  private readonly helm: Untyped;
  private readonly substitute: (value: string) => string;
  private folder?: string;
  private copies = 0;

  public constructor(
    private readonly reader: SourceReader,
    source: Untyped,
    private readonly chart: RepositoryPath,
  ) {
    this.helm = record(source.helm);
    this.substitute = buildEnvironment(reader.application, source);
  }

  public async options(): Promise<ValueOptions> {
    const { valuesObject, values } = this.helm;
    const inline = isRecord(valuesObject) ? JSON.stringify(valuesObject) : text(values);
    const files = [
      ...(await this.valueFiles(list(this.helm.valueFiles).map(text))),
      ...(inline ? [this.write(inline)] : []),
    ];
    const parameters = list(this.helm.parameters)
      .map(record)
      .map(({ name, value, forceString }): HelmParameter => ({
        flag: forceString ? 'set-string' : 'set',
        name: text(name),
        value: this.substitute(String(value ?? '')),
      }));
    return { valuesFiles: files, parameters: [...parameters, ...(await this.fileParameters())] };
  }

  /** Refuses a wrong path to a values file of this repository, which shows without the chart. */
  public async findOurs(): Promise<void> {
    const isOurs = (entry: string): boolean => {
      const [first] = entry.split('/');
      const referred = this.referredBy(first);
      return referred ? this.reader.repository.isAt(text(referred.repoURL)) : REF.test(first);
    };
    await this.valueFiles(list(this.helm.valueFiles).map(text).filter(isOurs));
  }

  /** @param onlyReferred the chart is elsewhere, so only the files of another source can be found */
  public async addTo(fingerprint: Fingerprint, onlyReferred: boolean): Promise<void> {
    const values = list(this.helm.valueFiles).map(text);
    const inline = unlessRefused(() => parseValues(text(this.helm.values), '', () => {}));
    fingerprint.mentions.add([inline, this.helm.valuesObject, list(this.helm.parameters).map((each) => each?.value)]);
    for (const entry of [...values, ...list(this.helm.fileParameters).map((each) => text(each?.path))]) {
      const [first, ...rest] = entry.split('/');
      const referred = this.referredBy(first);
      if (onlyReferred && !referred) continue;
      const add = (file: RepositoryPath): void => {
        for (const { checkout, path } of GLOB.test(file.path) ? this.matches(file) : [file]) {
          if (values.includes(entry)) fingerprint.addValues(checkout, path);
          else fingerprint.addFile(checkout, path);
        }
      };
      try {
        const file = await this.locate(entry);
        if (typeof file !== 'string') add(file);
      } catch (error) {
        fingerprint.addObstacle(error);
        if (!referred) continue;
        const { repository } = this.reader;
        fingerprint.addValue(`the source ${first}`, [repositoryKey(text(referred.repoURL)), referred.targetRevision]);
        // In a fork, the Applications still name the original.
        const path = posix.join('.', this.substitute(rest.join('/')));
        if (!repository.isAt(text(referred.repoURL)) && !leavesRoot(path)) add({ checkout: repository.checkout, path });
      }
    }
  }

  private referredBy(variable: string): Untyped {
    return this.reader.application?.sources.find(({ ref }) => ref && `$${ref}` === variable);
  }

  private async valueFiles(entries: readonly string[]): Promise<string[]> {
    const named: (RepositoryPath | string)[] = [];
    for (const entry of entries) named.push(await this.locate(entry));
    const keyOf = (file: RepositoryPath | string): string =>
      typeof file === 'string' ? file : file.checkout.shown(file.path);
    // A file that is named keeps its own place, even if a pattern before it matches it.
    const explicit = new Set(named.map(keyOf));
    const files = named.flatMap<RepositoryPath | string>((file) => {
      if (typeof file === 'string') return [file];
      const found = GLOB.test(file.path) ? this.matches(file) : [file].filter(() => file.checkout.isFile(file.path));
      if (found.length === 0 && !this.helm.ignoreMissingValueFiles) this.lack(file);
      return found.filter((match) => match === file || !explicit.has(keyOf(match)));
    });
    const unique = new Map(files.map((file) => [keyOf(file), file]));
    for (const file of unique.values()) {
      if (typeof file === 'string') continue;
      const values = unlessRefused(() => readValue(file.checkout, file.path));
      this.files.push({ values, origin: { file: keyOf(file) } });
    }
    return [...unique.values()].map((file) => (typeof file === 'string' ? encodeURI(file) : this.copy(file)));
  }

  private async fileParameters(): Promise<HelmParameter[]> {
    const parameters: HelmParameter[] = [];
    for (const { name, path } of list(this.helm.fileParameters).map(record)) {
      // Helm would read a second assignment out of such a name, and with it any file of this machine.
      if (/[=,]/.test(text(name))) throw new NotRead(`the file parameter ${JSON.stringify(name)} has "=" or ","`);
      const file = await this.locate(text(path));
      if (typeof file === 'string') throw new NotRead(`the file parameter ${JSON.stringify(name)} is a URL`);
      if (!file.checkout.isFile(file.path)) throw this.missing(file);
      parameters.push({ flag: 'set-file', name: text(name), value: this.copy(file) });
    }
    return parameters;
  }

  /** A path in a repository, or a URL. */
  private async locate(entry: string): Promise<RepositoryPath | string> {
    const { repository, origin } = this.reader;
    const [first, ...rest] = entry.split('/');
    const referred = this.referredBy(first);
    if (referred) {
      const checkout = await repository.open(text(referred.repoURL), String(referred.targetRevision ?? ''), origin);
      return { checkout, path: checkout.locate('.', `./${this.substitute(rest.join('/'))}`) };
    }
    if (REF.test(first)) {
      const cause = `no source has the ref that ${entry} starts with`;
      throw refusal(origin, { id: 'missing-source', cause, fix: `add a source with "ref: ${first.slice(1)}"` });
    }
    const path = this.substitute(entry);
    if (/^https?:\/\//i.test(path)) {
      repository.sandbox.needNetwork(`the values file ${path}`);
      return path;
    }
    const scheme = /^([a-z][a-z0-9+.-]*):\/\//i.exec(path)?.[1];
    if (scheme) throw new NotRead(`a values file needs the Helm plugin for ${scheme}://, and no plugin is run`);
    const { checkout, path: folder } = this.chart;
    return { checkout, path: path.startsWith('/') ? checkout.locate('.', `.${path}`) : checkout.locate(folder, path) };
  }

  private matches({ checkout, path }: RepositoryPath): RepositoryPath[] {
    const base = posix.dirname(`${path.slice(0, path.search(GLOB))}x`);
    const files = checkout.isFolder(base) ? checkout.files(base).filter(matcherOf([path])) : [];
    return files.map((file) => ({ checkout, path: file }));
  }

  /** Where its name lacks a part that an installer gives, a check can still read the rest of the chart. */
  private lack(file: RepositoryPath): void {
    const { doubt, repository } = this.reader;
    if (!doubt?.isUnfinished || repository.reading.compares) throw this.missing(file);
    this.reader.skip(`its values file is not known, since ${doubt.reason}`);
  }

  private missing({ checkout, path }: RepositoryPath): Error {
    const cause = `there is no values file ${checkout.shown(path)}`;
    const fix = 'correct its path, or set ignoreMissingValueFiles';
    return refusal(this.reader.origin, { id: 'missing-source', cause, fix });
  }

  private copy({ checkout, path }: RepositoryPath): string {
    this.reader.use(checkout, [path]);
    return this.write(checkout.read(path), posix.basename(path));
  }

  /** Values may be secret, so they go into a private file and not onto the command line. */
  private write(content: Buffer | string, name = 'inline-values'): string {
    this.folder ??= this.reader.repository.sandbox.newFolder();
    const file = join(this.folder, `${this.copies++}-${name.replace(/[^\w.-]/g, '_')}`);
    writeFileSync(file, content);
    return file;
  }
}
