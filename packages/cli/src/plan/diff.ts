import { diffArrays } from 'diff';
import { field, isJsonObject, sameJson, toPointer } from '../../../core/src/internal.js';
import type { Change } from './report.js';

type Path = readonly (string | number)[];

/** The leaves in which two JSON values differ. An item's index is its new one, or for a removal its old one. */
export function changesBetween(before: unknown, after: unknown, path: Path = []): Change[] {
  if (sameJson(before, after)) return [];
  const sides = [before, after].filter((side) => side !== undefined);
  let below: Change[] = [];
  if (sides.every(isJsonObject)) {
    const keys = [...new Set(sides.flatMap((side) => Object.keys(side)))].sort();
    below = keys.flatMap((key) => changesBetween(field(before, key), field(after, key), [...path, key]));
  } else if (sides.every(Array.isArray)) {
    below = itemChanges((before ?? []) as unknown[], (after ?? []) as unknown[], path);
  }
  if (below.length > 0) return below;
  return [{ path: toPointer(path), ...(before !== undefined && { before }), ...(after !== undefined && { after }) }];
}

/** An insertion does not show as a change to every item behind it. */
function itemChanges(before: unknown[], after: unknown[], path: Path): Change[] {
  const changes: Change[] = [];
  let [from, to] = [0, 0];
  let removed: number[] = [];
  const flush = (): void => {
    for (const index of removed) changes.push(...changesBetween(before[index], undefined, [...path, index]));
    removed = [];
  };
  for (const run of diffArrays(before, after, { comparator: sameJson })) {
    for (const item of run.value) {
      if (run.removed) removed.push(from++);
      else if (run.added) changes.push(...changesBetween(before[removed.shift() ?? -1], item, [...path, to++]));
      else [from, to] = [from + 1, to + 1];
    }
    if (!run.removed) flush();
  }
  flush();
  return changes;
}
