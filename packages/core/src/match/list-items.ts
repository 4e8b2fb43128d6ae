import { field, isJsonObject } from '../base/json.js';
import { factsOfField, isZero, type FieldFacts } from '../schema/field-facts.js';
import { ignoredBelow, isIgnored, type Ignored } from './ignore-paths.js';

/** For each desired item, the index of its counterpart in the actual list. */
export type Pairs = (number | undefined)[];

/** What identifies an item of a keyed list or a set, as text. */
export function identityOf(item: unknown, list: FieldFacts): string {
  if (list.keys) return JSON.stringify(list.keys.map((key) => keyValue(item, key, list)));
  return JSON.stringify(item, (_, value: unknown) =>
    isJsonObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value,
  );
}

/** One key of an item, or its default. */
export function keyValue(item: unknown, key: string, list: FieldFacts): unknown {
  const facts = factsOfField(list.items, key);
  const value = field(item, key);
  return value == null || (facts?.zeroIsUnset && isZero(value)) ? facts?.default : value;
}

/** Pairs by key or by value where the list has such facts, else by position. Repeated keys pair in order. */
export function pairItems(
  desired: readonly unknown[],
  actual: readonly unknown[],
  list: FieldFacts | undefined,
): Pairs {
  if (!list?.keys && !list?.set) return desired.map((_, index) => (index < actual.length ? index : undefined));
  const free = new Map<string, number[]>();
  actual.forEach((item, index) => {
    const identity = identityOf(item, list);
    if (!free.get(identity)?.push(index)) free.set(identity, [index]);
  });
  const pairs = desired.map((item) => free.get(identityOf(item, list))?.shift());

  // A key that was left out has a default that we do not know, so it goes with any value that is still free.
  desired.forEach((item, index) => {
    if (pairs[index] !== undefined || !list.keys) return;
    const stated = list.keys.filter((key) => keyValue(item, key, list) !== undefined);
    if (stated.length === list.keys.length) return;
    const found = actual.findIndex(
      (other, at) =>
        !pairs.includes(at) && stated.every((key) => keyValue(item, key, list) === keyValue(other, key, list)),
    );
    if (found >= 0) pairs[index] = found;
  });
  return pairs;
}

/** Also pairs what is left over at the same position, as happens when a key itself has changed. */
export function withLeftoversPaired(pairs: Pairs, actual: readonly unknown[]): Pairs {
  if (!pairs.includes(undefined)) return pairs;
  const taken = new Set(pairs);
  return pairs.map((pair, index) => pair ?? (index < actual.length && !taken.has(index) ? index : undefined));
}

/** As `pairItems`. Where a key is itself ignored it may have changed, so there the position decides. */
export function pairIgnoringKeys(
  desired: readonly unknown[],
  actual: readonly unknown[],
  { facts, ignored }: { facts: FieldFacts | undefined; ignored: Ignored },
): Pairs {
  const pairs = pairItems(desired, actual, facts);
  return withLeftoversPaired(pairs, actual).map((pair, index) => {
    const keyIgnored = facts?.keys?.some((key) => isIgnored(ignoredBelow(ignoredBelow(ignored, index), key)));
    return keyIgnored ? pair : pairs[index];
  });
}
