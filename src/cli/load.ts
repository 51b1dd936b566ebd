import { Command, Option } from 'commander';
import { realpathSync } from 'node:fs';
import { Finding, InputError } from '../findings/finding';
import { Waiver } from '../findings/waivers';
import { parseValues } from '../input/files';
import { readBytes } from '../input/files/bytes';
import { load, ReadOptions, Scope } from '../input/load';
import { rootOf } from '../input/repository/scope';
import { readSettings } from '../input/repository/settings';
import { Input, InputUnit } from '../input/unit';
import { KUBE_VERSION } from '../manifest/kube-version';
import { suggest } from '../manifest/spelling';
import { parseFacts } from '../model/user-facts';
import { Io } from './io';
import { repeatable, syntaxParser } from './options';

/** The options of every command that reads manifests. */
interface RepositoryFlags {
  readonly application?: string[];
  readonly exclude?: string[];
  readonly repoUrl?: string[];
  readonly facts?: string[];
  readonly settings?: string;
  readonly kubeVersion?: string;
  readonly waive?: Waiver[];
  readonly fetch?: boolean;
  readonly plain?: boolean;
}

export function settingsOption(): Option {
  return new Option('--settings <file>', "the settings file (default: .cdk8s-waves.yaml at the repository's top)");
}

export function factsOption(): Option {
  return new Option('--facts <file>', 'facts about your own operators and charts (repeatable)').argParser(repeatable);
}

export function addRepositoryOptions(command: Command): Command {
  return command
    .optionsGroup('Repositories:')
    .option('--application <name>', 'only this Application (repeatable)', repeatable)
    .option('--exclude <pattern>', 'leave out files and folders, as .gitignore does (repeatable)', repeatable)
    .option('--repo-url <url>', 'another URL by which Applications name this repository (repeatable)', repeatable)
    .option('--fetch', 'download remote charts, bases and repositories too')
    .option('--plain', 'read the files as they lie: render nothing, and follow no Application')
    .option(
      '--kube-version <version>',
      "the cluster's Kubernetes, for the checks and for Helm's templates",
      syntaxParser(KUBE_VERSION),
    )
    .addOption(settingsOption())
    .addOption(factsOption());
}

export function scopeOf(command: Command, paths: readonly string[], { exported }: ReadOptions = {}): Scope {
  const { exclude = [], repoUrl = [], facts = [], waive = [], settings: file } = command.opts<RepositoryFlags>();
  const root = exported ? realpathSync.native(exported.root) : rootOf(paths[0] ?? '.');
  const settings = readSettings(exported ? rootOf(exported.checkout) : root, file);
  const given = facts.flatMap((path) =>
    parseValues(readBytes(path), path).map((value) => parseFacts(value, { file: path })),
  );
  return {
    root,
    settings: {
      ...settings,
      kubeVersion: command.opts<RepositoryFlags>().kubeVersion ?? settings.kubeVersion,
      exclude: [...settings.exclude, ...exclude],
      repoUrls: [...settings.repoUrls, ...repoUrl],
      facts: [...settings.facts, ...given],
      waive: [...waive, ...settings.waive],
    },
  };
}

/** A check of nothing must not pass: it means a wrong path, or an earlier step of the pipeline that failed. */
export function nothingIn(places: readonly string[], what = 'Kubernetes object'): Finding {
  const cause = `found no ${what} in ${places.join(', ')}`;
  return { id: 'no-objects', severity: 'error', origin: {}, cause, fix: 'check the path, and the step that writes it' };
}

/** Rewrites one line of a terminal, and leaves it empty. */
async function withProgress<T>(
  io: Io,
  work: (report?: (done: number, total: number) => void) => Promise<T>,
): Promise<T> {
  if (!io.stderr.isTTY || io.env.TERM === 'dumb') return work();
  const show = (line: string): unknown => io.stderr.write(`\r\u001b[K${line}`);
  let isShown = false;
  const report = (done: number, total: number): void => {
    isShown = true;
    show(`Rendered ${done} of ${total}`);
  };
  return work(report).finally(() => isShown && show(''));
}

/** Loads what the command line names. */
export function loadInput(
  command: Command,
  paths: readonly string[],
  scope: Scope,
  io: Io,
  options: ReadOptions = {},
): Promise<Input> {
  const { plain, application, fetch } = command.opts<RepositoryFlags>();
  if (plain && application) command.error('error: --plain follows no Application, so --application cannot be used');
  const { env, readStandardInput } = io;
  const given = { ...scope, ...options, plain, fetch, followsApplications: !!application, env, readStandardInput };
  return withProgress(io, (onProgress) => load(paths, { ...given, onProgress }));
}

/** The units that `--application` names, or else all. */
export function chosenUnits(command: Command, units: readonly InputUnit[], mayBeAbsent = false): readonly InputUnit[] {
  const { application: wanted } = command.opts<RepositoryFlags>();
  if (!wanted) return units;
  const namesOf = ({ name, application, flux }: InputUnit): string[] => {
    const definition = application ?? flux;
    return definition ? [definition.name, name] : [];
  };
  const known = [...new Set(units.flatMap(namesOf))];
  const missing = wanted.find((name) => !known.includes(name));
  if (missing !== undefined && !mayBeAbsent) {
    const fix = known.length > 0 ? suggest(missing, known) : 'name the folder that holds the Applications';
    throw new InputError([{ ...nothingIn([], ''), cause: `found no Application ${missing}`, fix }]);
  }
  return units.filter((unit) => namesOf(unit).some((name) => wanted.includes(name)));
}
