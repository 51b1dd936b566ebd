import { posix } from 'node:path';
import { matchesGlob } from '../../../manifest/glob';
import { compareText, list, record, text, Untyped } from '../../../manifest/json';
import { parseValues } from '../../files';
import { Origin } from '../../../manifest/resource';
import { matchesSelector } from '../../../model/selectors';
import { Checkout, isUnder } from '../checkout';
import { mergePatch } from '../merge-patch';
import { Matcher, matcherOf } from '../patterns';
import { Repository } from '../repository';
import { readValue } from '../sources/source-reader';
import { NotRead } from '../../unit';
import { limitApplications } from './budget';
import { flatten, Parameters, TemplateEngine } from './template-engine';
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

/** Runs the generators that need no cluster and no service. */
export class Generators {
  public constructor(
    private readonly repository: Repository,
    private readonly engine: TemplateEngine,
    private readonly origin: Origin,
  ) {}

  public async parametersOf(generator: Untyped): Promise<Parameters[]> {
    const all = await this.unfiltered(generator);
    all.forEach((parameters) => this.engine.budget.spendOnMaking(parameters));
    return all.filter((parameters) => matchesSelector(generator.selector, Object.fromEntries(flatten(parameters))));
  }

  private async unfiltered(generator: Untyped): Promise<Parameters[]> {
    if (generator.list) return this.list(generator.list);
    if (generator.git) return this.git(generator.git);
    if (generator.matrix) return this.matrix(list(generator.matrix.generators).map(record));
    if (generator.merge) return this.merge(generator.merge);
    const name = Object.keys(generator).find((key) => key !== 'selector') ?? 'empty';
    throw new NotRead(`its ${name} generator needs the cluster or another service`, GENERATE);
  }

  private list({ elements, elementsYaml }: Untyped): Parameters[] {
    const written = elementsYaml ? list(parseValues(text(elementsYaml), this.origin.file!, () => {})[0]) : [];
    return [...list(elements), ...written].map((element) => this.engine.parametersOf(record(element)));
  }

  private async git(git: Untyped): Promise<Parameters[]> {
    const { repository, engine } = this;
    const checkout = await repository.open(text(git.repoURL), String(git.revision ?? ''), this.origin);
    const files = await repository.filesOf(checkout);
    const found =
      list(git.directories).length > 0
        ? selected(foldersOf(files), git.directories, folderMatcher).map((folder) => this.pathParameters(git, folder))
        : selected(files, git.files, fileMatcher).flatMap((file) => this.fileParameters(git, checkout, file));
    if (!git.values) return found;
    return found.map((each) => ({ ...each, ...engine.parametersOf({ values: engine.fill(git.values, each) }) }));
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
    if (!second || more.length > 0) throw new NotRead('its matrix does not have two generators');
    const combined: Parameters[] = [];
    for (const outer of await this.parametersOf(first)) {
      // The values of a Git generator may use its own parameters, so they are filled in later.
      const { values, ...git } = record(second.git);
      const filled = this.engine.fill(second.git ? { ...second, git } : second, outer);
      for (const inner of await this.parametersOf(filled)) {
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
    const merged = new Map<string, Parameters>();
    for (const [position, generator] of list(generators).entries()) {
      for (const parameters of await this.parametersOf(record(generator))) {
        const key = keyOf(parameters);
        if (position === 0 || merged.has(key)) merged.set(key, mergePatch(merged.get(key), parameters));
      }
    }
    return [...merged.values()];
  }
}
