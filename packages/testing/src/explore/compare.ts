import { EARLIER_GENERATION, type EndState, type Entry, type Fact } from './end-state.js';
import { pairUp, type Pairing } from './pairing.js';
import { distance, patternOf } from './text-pattern.js';

/** How far a run may stray from an undisturbed one: for some of its texts, the forms that they may take instead. */
export interface Tolerance {
  readonly labels: ReadonlyMap<Entry, RegExp>;
  readonly facts: ReadonlyMap<Fact, { readonly path: RegExp; readonly value: RegExp }>;
  /** The labels of objects that are deleted time and again. */
  readonly deletions: ReadonlySet<string>;
}

export type Difference =
  | { readonly type: 'missing' | 'extra'; readonly entry: Entry; readonly sameLabel: number }
  | { readonly type: 'value'; readonly entry: Entry; readonly expected?: Fact; readonly actual?: Fact }
  | { readonly type: 'deletions'; readonly label: string; readonly expected: number; readonly actual: number };

/**
 * `variant` is as undisturbed as `expected`, on a server that gave out other identities. So whatever differs was made
 * from those, by whichever hash or encoding.
 */
export function toleranceOf(expected: EndState, variant: EndState): Tolerance {
  const labels = new Map<Entry, RegExp>();
  const facts = new Map<Fact, { path: RegExp; value: RegExp }>();
  const { pairs } = pairUp(expected.entries, variant.entries, (a, b) =>
    a.kind === b.kind ? 1000 * distance(a.label, b.label) + unmatched(a, b, []).missing.length : undefined,
  );
  for (const [entry, other] of pairs) {
    if (entry.label !== other.label) labels.set(entry, patternOf(entry.label, other.label));
    const { missing, extra } = unmatched(entry, other, []);
    const cost = (a: Fact, b: Fact): number => 1000 * distance(a.path, b.path) + distance(a.value, b.value);
    for (const [a, b] of pairUp(missing, extra, cost).pairs) {
      facts.set(a, { path: patternOf(a.path, b.path), value: patternOf(a.value, b.value) });
    }
  }
  const unsteady = [...expected.deletions].filter(([label, count]) => variant.deletions.get(label) !== count);
  return { labels, facts, deletions: new Set(unsteady.map(([label]) => label)) };
}

export function compare(expected: EndState, actual: EndState, tolerances: readonly Tolerance[]): Difference[] {
  const { pairs, missing, extra } = pairUp(expected.entries, actual.entries, (a, b) => {
    if (a.label !== b.label && !tolerances.some(({ labels }) => labels.get(a)?.test(b.label))) return undefined;
    const left = unmatched(a, b, tolerances);
    return left.missing.length + left.extra.length;
  });
  const sameLabel = (entry: Entry): number => expected.entries.filter(({ label }) => label === entry.label).length;
  return [
    ...missing.map((entry): Difference => ({ type: 'missing', entry, sameLabel: sameLabel(entry) })),
    ...extra.map((entry): Difference => ({ type: 'extra', entry, sameLabel: sameLabel(entry) })),
    ...pairs.flatMap(([a, b]) => valueDifferences(a, b, tolerances)),
    ...[...expected.deletions].flatMap(([label, count]): Difference[] => {
      const partner = pairs.find(([entry]) => entry.label === label)?.[1];
      const deleted = actual.deletions.get(partner?.label ?? label) ?? 0;
      if (deleted === count || tolerances.some(({ deletions }) => deletions.has(label))) return [];
      // What is gone in the end need never have been made. If it is still there, that has been reported.
      if (deleted < count && !partner) return [];
      return [{ type: 'deletions', label, expected: count, actual: deleted }];
    }),
  ];
}

function valueDifferences(entry: Entry, other: Entry, tolerances: readonly Tolerance[]): Difference[] {
  const left = unmatched(entry, other, tolerances);
  const { pairs, missing, extra } = pairUp(left.missing, left.extra, (a, b) =>
    a.path === b.path ? distance(a.value, b.value) : undefined,
  );
  return [
    ...pairs.map(([expected, actual]): Difference => ({ type: 'value', entry, expected, actual })),
    ...missing.map((expected): Difference => ({ type: 'value', entry, expected })),
    ...extra.map((actual): Difference => ({ type: 'value', entry, actual })),
  ];
}

function unmatched(expected: Entry, actual: Entry, tolerances: readonly Tolerance[]): Pairing<Fact> {
  const keyOf = ({ path, value }: Fact): string => `${path}\n${value}`;
  const extra = new Map<string, Fact[]>();
  for (const fact of actual.facts) extra.set(keyOf(fact), [...(extra.get(keyOf(fact)) ?? []), fact]);
  const missing = expected.facts.filter((fact) => !extra.get(keyOf(fact))?.pop());
  return pairUp(missing, [...extra.values()].flat(), (a, b) => (mayStandFor(a, b, tolerances) ? 0 : undefined));
}

function mayStandFor(expected: Fact, actual: Fact, tolerances: readonly Tolerance[]): boolean {
  if (expected.value === EARLIER_GENERATION && expected.path === actual.path) return true;
  return tolerances.some(({ facts }) => {
    const form = facts.get(expected);
    return form !== undefined && form.path.test(actual.path) && form.value.test(actual.value);
  });
}
