/** Whether at most `edits` insertions, deletions, replacements or swaps of neighbours turn one text into the other. */
function isWithin(a: string, b: string, edits: number): boolean {
  if (a === b) return true;
  if (edits === 0 || Math.abs(a.length - b.length) > edits) return false;
  let same = 0;
  while (a[same] === b[same]) same++;
  const skipping = (inA: number, inB: number): boolean => isWithin(a.slice(same + inA), b.slice(same + inB), edits - 1);
  return (
    skipping(1, 1) ||
    skipping(1, 0) ||
    skipping(0, 1) ||
    (a[same] === b[same + 1] && a[same + 1] === b[same] && skipping(2, 2))
  );
}

/** The word of a fixed vocabulary that was probably meant. */
export function closestWord(word: string, vocabulary: readonly string[]): string | undefined {
  for (let edits = 0; edits <= (word.length > 5 ? 2 : 1); edits++) {
    const found = vocabulary.find((known) => isWithin(word.toLowerCase(), known.toLowerCase(), edits));
    if (found) return found;
  }
  return undefined;
}

/** What is left of a name that is one of a series, such as nginx2 or issuer-b. */
function stemOf(name: string): string {
  return name.replace(/\d+|-[a-z]$/g, '');
}

/**
 * The name that was probably meant. People choose names that differ little on purpose (internal, external), so only one
 * slip counts.
 */
export function closestName(name: string, names: readonly string[]): string | undefined {
  const lower = name.toLowerCase();
  return (
    names.find((known) => known === lower) ??
    names.find((known) => known.length > 3 && isWithin(lower, known, 1) && stemOf(lower) !== stemOf(known))
  );
}

/** A fix that suggests the closest word, or else lists them all. */
export function suggest(word: string, vocabulary: readonly string[]): string {
  const meant = closestWord(word, vocabulary);
  return meant ? `did you mean ${meant}?` : `use one of ${vocabulary.join(', ')}`;
}
