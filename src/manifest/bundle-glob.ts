/**
 * An Argo CD `include` glob for exactly one chart's files, with or without an index. Roots that are running select by
 * it, and would prune all that a name outside it holds, so every name that we write must match it for ever.
 */
export function bundleGlob(chart: string, extension: string): string {
  return `{${chart}.*.wave-*${extension},[0-9][0-9][0-9][0-9]-${chart}.*.wave-*${extension}}`;
}

/** The chart that such a glob is for. */
export function chartOfGlob(glob: string): string | undefined {
  return /^\{([^,]+?)\.\*\.wave-\*/.exec(glob)?.[1];
}
