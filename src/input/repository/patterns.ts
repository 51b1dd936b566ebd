import { resolve } from 'node:path';
import ignore from 'ignore';
import picomatch from 'picomatch';
import { pathFrom } from '../../manifest/root-paths';

export type Matcher = (path: string) => boolean;

/** Matches whole paths. `*` stays within a folder, and `**` does not. */
export function matcherOf(patterns: readonly string[], options: picomatch.PicomatchOptions = {}): Matcher {
  if (patterns.length === 0) return () => false;
  const matches = picomatch(patterns.filter(Boolean), { dot: true, nonegate: true, noextglob: true, ...options });
  return (path) => matches(path);
}

/** `*.{yaml,json}` as two patterns, since Git knows no braces. */
function expandBraces(pattern: string): string[] {
  const [, start, choices, end] = /^(.*)\{([^{}]*,[^{}]*)\}(.*)$/s.exec(pattern) ?? [];
  return choices ? choices.split(',').flatMap((choice) => expandBraces(start + choice + end)) : [pattern];
}

/** As in `.gitignore`. Callers do not say whether a path is a folder, so a trailing `/` is dropped. */
export function pathMatcher(patterns: readonly string[]): Matcher {
  if (patterns.length === 0) return () => false;
  const rules = patterns.flatMap(expandBraces).map((pattern) => pattern.replace(/\/$/, '').replace(/^(!?)\.\//, '$1/'));
  const matcher = ignore({ ignorecase: false, allowRelativePaths: true }).add(rules);
  return (path) => path !== '.' && matcher.ignores(path);
}

/** `pathMatcher` for files as the user names them, with patterns that start from `root`. */
export function fileMatcher(patterns: readonly string[], root: string): (file: string | undefined) => boolean {
  const matches = pathMatcher(patterns);
  return (file) => file !== undefined && matches(pathFrom(root, resolve(file)));
}
