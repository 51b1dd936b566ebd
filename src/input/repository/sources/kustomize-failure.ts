/** What Kustomize says of a failure, without the way that led there and without the values that it quotes. */
export interface KustomizeFailure {
  /** The bases and components on the way to the fault, from the top down. */
  readonly folders: readonly string[];
  readonly message: string;
  /** A resource that is no YAML, from the last of those folders. */
  readonly malformed?: { readonly file: string; readonly line?: number };
}

const DESCENT = /(?:recursed accumulation of|couldn't make target for) path '([^']*)': /g;

const NOISE: readonly [RegExp, string][] = [
  // Kustomize quotes literals and whole patches, which may be a Secret's.
  [/literal sources \[.*/s, 'a literal of a generator is not written as key=value'],
  [/(env source files: \[.*?\]: ).*(is not a valid key name|invalid utf8).*/s, '$1a line is not written as KEY=value'],
  [/trouble configuring builtin (\w+) with config: `\n.*\n`: /s, '$1: '],
  [/\[patch: ".*"\]/s, 'an inline patch'],
  [/(PatchStrategicMergeTransformer: )[^\n]*\n.*\S.*/s, '$1an inline patch cannot be read'],
  // It tries each resource as a file and as a folder, and reports both.
  [/^.*: is a directory': /s, ''],
  [/': must build at directory: .*/s, ''],
  [/^(error: )?((accumulating \w+|accumulateDirectory): "?|accumulation err=')*/, ''],
  [/^(?:accumulating|merging) resources from '([^']*)'/, '$1'],
  [/merging from generator &\{.*?\}: /, ''],
  [/id resid\.ResId\{.*Kind:"(\w+)".*Name:"([^"]*)".*?\}/, '$1 $2'],
];

export function kustomizeFailure(said: string): KustomizeFailure {
  const descents = [...said.matchAll(DESCENT)];
  const last = descents.at(-1);
  const rest = last ? said.slice(last.index + last[0].length) : said;
  // The failure of a component is quoted as a Go string.
  const unquoted = said.includes('accumulateDirectory: "') ? unquote(rest) : rest;
  const message = NOISE.reduce((text, [noise, replacement]) => text.replace(noise, replacement), unquoted);
  const [, line, file] = /MalformedYAMLError: yaml: (?:line (\d+): )?.*? in File: ([^\s'"]+)/s.exec(unquoted) ?? [];
  const malformed = file ? { file, line: Number(line) || undefined } : undefined;
  return { folders: descents.map(([, folder]) => folder), message, malformed };
}

/** Components may nest, and each adds a level of quoting. */
function unquote(text: string): string {
  return text
    .replace(/(\\*")+$/, '')
    .replace(/\\+n/g, '\n')
    .replace(/\\+"/g, '"');
}
