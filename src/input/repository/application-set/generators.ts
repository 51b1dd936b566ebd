import { posix } from 'node:path';
import { matchesGlob } from '../../../manifest/glob';
import { compareText, isRecord, leavesOf, list, memoize, record, text, Untyped } from '../../../manifest/json';
import { parseValues } from '../../files';
import { Document, Doubt, Origin } from '../../../manifest/resource';
import { matchesSelector } from '../../../model/selectors';
import { Checkout, isUnder } from '../checkout';
import { mergePatch } from '../merge-patch';
import { Matcher, matcherOf } from '../patterns';
import { Repository } from '../repository';
import { readValue, SourceReader } from '../sources/source-reader';
import { NotRead } from '../../unit';
import { limitApplications } from './budget';
import { flatten, Parameters, TemplateEngine } from './template-engine';
import { clusterParameters, FoundCluster, isNamed, selectedClusters, standIn } from './clusters';
import { clusterSecretsFor } from './cluster-secrets';
import { Refused } from './refusals';
import { normalize } from './go-functions';

const GENERATE = 'write its Applications with "argocd appset generate" on both sides, and compare those';

/** What some patterns match, less what those with `exclude` match. */
function selected(paths: readonly string[], items: unknown, matcher: (pattern: string) => Matcher): string[] {
  const rules = list(items).map((item) => ({ exclude: !!item?.exclude, matches: matcher(text(item?.path)) }));
  const isHit = (path: string, exclude: boolean): boolean =>
    rules.some((rule) => rule.exclude === exclude && rule.matches(path));
  return paths.filter((path) => isHit(path, false) && !isHit(path, true)).sort(compareText);
}

/** As Go's `path.Match`. */
function folderMatcher(pattern: string): Matcher {
  // Unlike Go, picomatch would pass over a leading "./".
  return pattern.startsWith('./') ? () => false : matcherOf([pattern.replace(/\*+/g, '*')], { nobrace: true });
}

/** As `git ls-files`, where `*` crosses folders and a folder stands for its files. */
function fileMatcher(pattern: string): Matcher {
  const plain = posix.normalize(pattern).replace(/\/$/, '');
  return (path) => isUnder(plain, path) || matchesGlob(plain.replace(/[{}]/g, '\\$&'), path);
}

/** Git has no empty folders, and Argo CD passes over hidden ones. */
function foldersOf(files: readonly string[]): string[] {
  const folders = new Set<string>();
  for (const file of files) {
    for (let folder = posix.dirname(file); folder !== '.'; folder = posix.dirname(folder)) folders.add(folder);
  }
  return [...folders].filter((folder) => !/(^|\/)\./.test(folder));
}

/** No cluster is known that a generator selects, and there may well be one. */
export class UnknownClusters extends NotRead {}

export const BY_HAND = new NotRead(
  'it may select clusters that were added by hand, since the settings file gives no clusters',
  `give the clusters in the settings file, or ${GENERATE}`,
);

/** Runs the generators that need no service. */
export class Generators {
  /** For each Git generator's patterns, as written, whether they have matched anything. */
  public readonly matched = new Map<string, boolean>();
  /** The clusters that it has found by their Secrets, which need not be all. */
  public readonly ofSecrets = new Set<FoundCluster>();
  private readonly secrets = memoize(() => clusterSecretsFor(this.holder, this.set));
  private readonly origin: Origin;
  private readonly repository: Repository;

  /** @param standIn the name of a made-up cluster, which stands for those that are not known */
  public constructor(
    private readonly holder: SourceReader,
    private readonly engine: TemplateEngine,
    private readonly set: Document,
    private readonly standIn?: string,
  ) {
    this.origin = set.origin;
    this.repository = holder.repository;
  }

  /** Of the cluster that these parameters are for, or with none given, of any that it has found. */
  public doubtOf(parameters?: Parameters): Doubt | undefined {
    const doubted = [...this.ofSecrets].filter(({ doubt }) => doubt);
    const values = new Set(doubted.length > 0 ? leavesOf(parameters) : []);
    return doubted.find(({ name, server }) => !parameters || (values.has(name!) && values.has(server!)))?.doubt;
  }

  /** @param written the same, before the parameters of a matrix were filled in */
  public async parametersOf(generator: Untyped, written = generator): Promise<Parameters[]> {
    const all = await this.unfiltered(generator, written);
    all.forEach((parameters) => this.engine.budget.spendOnMaking(parameters));
    return all.filter((parameters) => matchesSelector(generator.selector, Object.fromEntries(flatten(parameters))));
  }

  private async unfiltered(generator: Untyped, written: Untyped): Promise<Parameters[]> {
    if (generator.list) return this.list(generator.list);
    if (generator.git) return this.git(generator.git, written.git);
    if (generator.clusters) return this.clusters(generator.clusters);
    if (generator.matrix) return this.matrix(list(generator.matrix.generators).map(record));
    if (generator.merge) return this.merge(generator.merge);
    const name = Object.keys(generator).find((key) => key !== 'selector') ?? 'empty';
    throw new NotRead(`its ${name} generator needs the cluster or another service`, GENERATE);
  }

  private list({ elements, elementsYaml }: Untyped): Parameters[] {
    const written = elementsYaml ? list(parseValues(text(elementsYaml), this.origin.file!, () => {})[0]) : [];
    for (const element of this.engine.isGo ? [] : list(elements)) {
      const entries = Object.entries(record(element)).flatMap(([key, value]) =>
        key === 'values' && isRecord(value) ? Object.entries(value) : [[key, value]],
      );
      const [key] = entries.find(([, value]) => typeof value !== 'string') ?? [];
      if (key) throw new Refused(`has a list element whose ${key} is not text`, 'put it in quotes, or set goTemplate');
    }
    return [...list(elements), ...written].map((element) => this.engine.parametersOf(record(element)));
  }

  private clusters({ selector, values, flatList }: Untyped): Parameters[] {
    const { clusters } = this.repository.settings;
    const known = clusters.length > 0 ? clusters : this.secrets(undefined);
    let found = [...new Map(selectedClusters(known, selector).map((each) => [each.name, each])).values()];
    // Clusters are often added by hand, so only the settings can say that there is no other.
    if (clusters.length === 0 && (known.length === 0 || found.length === 0 || !found.every(isNamed))) {
      const why = 'its clusters generator needs the cluster, or clusters in the settings file';
      if (!this.standIn) throw new UnknownClusters(why, BY_HAND.fix);
      found = [standIn(this.standIn, selector, this.set)];
    } else if (clusters.length === 0) found.forEach((each) => this.ofSecrets.add(each));
    const all = found.map((each) => this.withValues(this.engine.parametersOf(clusterParameters(each)), values));
    return flatList ? [{ clusters: all }] : all;
  }

  private withValues(parameters: Parameters, values: unknown): Parameters {
    const { engine } = this;
    return values ? { ...parameters, ...engine.parametersOf({ values: engine.fill(values, parameters) }) } : parameters;
  }

  private async git(git: Untyped, written: Untyped): Promise<Parameters[]> {
    const { repository } = this;
    const checkout = await repository.open(text(git.repoURL), String(git.revision ?? ''), this.origin);
    const files = await repository.filesOf(checkout);
    const found =
      list(git.directories).length > 0
        ? selected(foldersOf(files), git.directories, folderMatcher).map((folder) => this.pathParameters(git, folder))
        : selected(files, git.files, fileMatcher).flatMap((file) => this.fileParameters(git, checkout, file));
    const patterns = [...list(written.directories), ...list(written.files)].flatMap((each) =>
      each?.exclude ? [] : text(each?.path),
    );
    // What is excluded was found, and is switched off on purpose.
    const included = (items: unknown): unknown[] => list(items).filter((each) => !each?.exclude);
    const hasMatched =
      found.length > 0 ||
      selected(foldersOf(files), included(git.directories), folderMatcher).length > 0 ||
      selected(files, included(git.files), fileMatcher).length > 0;
    this.matched.set(patterns.join(', '), hasMatched || !!this.matched.get(patterns.join(', ')));
    return found.map((each) => this.withValues(each, git.values));
  }

  private fileParameters(git: Untyped, checkout: Checkout, file: string): Parameters[] {
    const path = this.pathParameters(git, posix.dirname(file), posix.basename(file));
    return [readValue(checkout, checkout.locate('.', file))]
      .flat()
      .map((item) => ({ ...this.engine.parametersOf(record(item)), ...path }));
  }

  private pathParameters({ pathParamPrefix: prefix }: Untyped, folder: string, filename?: string): Parameters {
    const basename = posix.basename(folder);
    const names = {
      basename,
      basenameNormalized: normalize(basename),
      ...(filename && { filename, filenameNormalized: normalize(filename) }),
    };
    const segments = folder.split('/');
    if (this.engine.isGo) {
      const path = { path: { path: folder, segments, ...names } };
      return prefix ? { [prefix]: path } : path;
    }
    const key = prefix ? `${prefix}.path` : 'path';
    const numbered = segments.map((segment, at) => [`${key}[${at}]`, segment]);
    return Object.fromEntries([[key, folder], ...flatten(names, key), ...numbered]);
  }

  private async matrix([first, second, ...more]: readonly Untyped[]): Promise<Parameters[]> {
    if (!second || more.length > 0)
      throw new Refused(
        'has a matrix with other than two generators',
        'give it two, of which one may be a matrix itself',
      );
    const combined: Parameters[] = [];
    for (const outer of await this.parametersOf(first)) {
      // The values of a generator may use its own parameters, so they are filled in later.
      const type = ['git', 'clusters'].find((key) => second[key]);
      const { values, ...fields } = record(type && second[type]);
      const filled = this.engine.fill(type ? { ...second, [type]: fields } : second, outer);
      for (const inner of await this.parametersOf(filled, second)) {
        const clash = Object.keys(this.engine.isGo ? {} : inner).find(
          (key) => (outer[key] ?? inner[key]) !== inner[key],
        );
        if (clash) {
          const fix = 'rename it in one of them, as pathParamPrefix does for a Git generator';
          throw new Refused(`has a matrix whose generators give ${clash} two values`, fix);
        }
        const both = mergePatch(inner, outer);
        const own = values ? this.engine.parametersOf({ values: this.engine.fill(values, both) }) : {};
        combined.push(mergePatch(own, both));
      }
      limitApplications(combined.length);
    }
    return combined;
  }

  private async merge({ mergeKeys, generators }: Untyped): Promise<Parameters[]> {
    const keyOf = (parameters: Parameters): string => JSON.stringify(list(mergeKeys).map((key) => parameters[key]));
    if (list(generators).length < 2 || list(mergeKeys).length === 0)
      throw new Refused('has a merge with no mergeKeys, or with fewer than two generators', 'add what it lacks');
    const merged = new Map<string, Parameters>();
    for (const [position, generator] of list(generators).entries()) {
      const seen = new Set<string>();
      for (const parameters of await this.parametersOf(record(generator))) {
        const key = keyOf(parameters);
        if (seen.size === seen.add(key).size) {
          const fix = 'choose mergeKeys that tell them apart';
          throw new Refused(
            `has a merge in which one generator gives the same ${list(mergeKeys).join(' and ')} twice`,
            fix,
          );
        }
        if (position === 0 || merged.has(key)) merged.set(key, mergePatch(merged.get(key), parameters));
      }
    }
    return [...merged.values()];
  }
}
