/**
 * What each item waits for, less one link of every ring. The checks report a ring, and no order can hold one.
 * @param needsOf gives only items of the list
 */
export function withoutRings<T>(items: readonly T[], needsOf: (item: T) => readonly T[]): Map<T, T[]> {
  const kept = new Map<T, T[]>();
  const open = new Set<T>();
  const stack: { item: T; needs: T[] }[] = [];
  const enter = (item: T): void => {
    kept.set(item, []);
    open.add(item);
    stack.push({ item, needs: [...new Set(needsOf(item))].reverse() });
  };
  for (const first of items) {
    if (!kept.has(first)) enter(first);
    while (stack.length > 0) {
      const { item, needs } = stack.at(-1)!;
      const next = needs.pop();
      if (next === undefined) open.delete(stack.pop()!.item);
      else if (!open.has(next)) {
        kept.get(item)!.push(next);
        if (!kept.has(next)) enter(next);
      }
    }
  }
  return kept;
}
