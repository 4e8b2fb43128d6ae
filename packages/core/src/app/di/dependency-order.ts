/** Sorts each item after the items that it needs, and otherwise keeps the order. `onCycle` gets each cycle's path. */
export function dependenciesFirst<T>(
  items: Iterable<T>,
  needs: (item: T) => Iterable<T>,
  onCycle: (path: T[]) => void,
): T[] {
  const done = new Set<T>();
  const visit = (item: T, path: T[]): void => {
    if (done.has(item)) return;
    if (path.includes(item)) return onCycle([...path.slice(path.indexOf(item)), item]);
    for (const needed of needs(item)) visit(needed, [...path, item]);
    done.add(item);
  };
  for (const item of items) visit(item, []);
  return [...done];
}
