import { sameJson, type FieldFacts } from '../../../core/src/internal.js';
import { below, partsOf, type Paths } from './paths.js';

export interface Difference {
  /** Added or modified. */
  readonly changed: Paths;
  readonly removed: Paths;
}

export function differenceOf(before: unknown, after: unknown, facts: FieldFacts): Difference {
  const difference: Difference = { changed: new Set(), removed: new Set() };
  compare(before, after, facts, '', difference);
  return difference;
}

function compare(
  before: unknown,
  after: unknown,
  facts: FieldFacts | undefined,
  path: string,
  found: Difference,
): void {
  if (sameJson(before, after)) return;
  const old = new Map(partsOf(before, facts).map((part) => [part.member, part]));
  const parts = partsOf(after, facts);
  if (after === undefined) found.removed.add(path);
  else if (before === undefined || (old.size === 0 && parts.length === 0)) found.changed.add(path);
  else if (isScalar(before) || isScalar(after)) found.changed.add(path);

  for (const part of parts)
    compare(old.get(part.member)?.value, part.value, part.facts, below(path, part.member), found);
  for (const part of parts) old.delete(part.member);
  for (const part of old.values()) compare(part.value, undefined, part.facts, below(path, part.member), found);
}

function isScalar(value: unknown): boolean {
  return typeof value !== 'object';
}
