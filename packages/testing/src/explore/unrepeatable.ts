import { inspect } from 'node:util';
import { fromPointer } from '../../../core/src/internal.js';
import type { Difference } from './compare.js';
import { leavesOf, SNAPSHOT, type Entry, type Fact } from './end-state.js';
import { describeDifferences } from './report.js';

/** A place at which two runs differ. */
interface Place {
  readonly path: string;
  /** The key there differs, so ignoring the path would hide all that is below the key. */
  readonly isKey: boolean;
}

const RANDOM_KEYS =
  "Some of the snapshot's keys differ, and ignoring a key would hide its value too. " +
  'Return the values as a list, as with `[...map.values()]`.';
const ALL_RANDOM =
  'All of the snapshot differs, so ignoring that would leave nothing to compare. ' +
  'Return what must stay the same, such as names or a count.';

/** For two undisturbed runs that differ. It suggests the narrowest `ignorePaths`, and none that hide the snapshot. */
export function unrepeatableError(differences: readonly Difference[]): Error {
  const entries = new Set(differences.flatMap((one) => (one.type === 'value' ? [one.entry] : [])));
  const suggestions = [...entries].map((entry) => suggestionFor(entry, differences));
  const hasOtherNames = differences.some(({ type }) => type === 'missing' || type === 'extra');
  const paths = new Set([...(hasOtherNames ? ['/metadata/name'] : []), ...suggestions.flatMap(({ paths }) => paths)]);
  const list = [...paths].map((path) => inspect(path)).join(', ');
  return new Error(
    [
      'Two undisturbed runs of the scenario differ, so no fault can be judged. In the second:',
      ...describeDifferences(differences).map((line) => `  ${line}`),
      ...(list ? [`If that is as it should be, pass ignorePaths: [${list}].`] : []),
      ...suggestions.flatMap(({ advice }) => advice ?? []),
      'Otherwise mock what is random, and see that setUp makes new mocks at each call.',
    ].join('\n'),
  );
}

function suggestionFor(entry: Entry, differences: readonly Difference[]): { paths: string[]; advice?: string } {
  const own = differences.filter((one) => one.type === 'value').filter((one) => one.entry === entry);
  const places = own.flatMap(({ expected, actual }) => (expected && actual ? placesIn([expected], [actual]) : []));
  const missing = own.flatMap(({ expected, actual }) => (expected && !actual ? [expected] : []));
  const extra = own.flatMap(({ expected, actual }) => (actual && !expected ? [actual] : []));
  places.push(...placesIn(missing, extra));
  if (entry.kind !== SNAPSHOT) return { paths: places.map(({ path }) => path) };

  const paths = places.filter(({ isKey }) => !isKey).map(({ path }) => path);
  const isCompared = (leaf: Fact): boolean => !paths.some((path) => hides(path, leaf));
  if (paths.length > 0 && !leavesOf(entry.facts).some(isCompared)) return { paths: [], advice: ALL_RANDOM };
  return { paths, advice: places.some(({ isKey }) => isKey) ? RANDOM_KEYS : undefined };
}

/** It looks inside the items of a list that has no order, although those are compared whole. */
function placesIn(expected: readonly Fact[], actual: readonly Fact[]): Place[] {
  const [first, second] = [leavesOf(expected), leavesOf(actual)];
  const [missing, extra] = [without(first, second), without(second, first)];
  return [...missing.map((leaf) => placeOf(leaf, extra)), ...extra.map((leaf) => placeOf(leaf, missing))];
}

function without(facts: readonly Fact[], others: readonly Fact[]): Fact[] {
  const left = [...others];
  return facts.filter(({ path, value }) => {
    const at = left.findIndex((other) => other.path === path && other.value === value);
    if (at >= 0) left.splice(at, 1);
    return at < 0;
  });
}

/** `others` are the values that only the other run has. */
function placeOf({ path }: Fact, others: readonly Fact[]): Place {
  const segments = path.split('/');
  const firstDifferences = others
    .map((other) => other.path.split('/'))
    .filter((other) => other.length === segments.length)
    .map((other) => segments.findIndex((segment, at) => segment !== other[at]));
  const isKey = firstDifferences.length > 0 && !firstDifferences.includes(-1);
  const kept = isKey ? [...segments.slice(0, Math.max(...firstDifferences)), '*'] : segments;
  // A segment with an alias in it, such as <time>, has another text in every run.
  return { path: kept.map((segment) => (segment.includes('<') ? '*' : segment)).join('/'), isKey };
}

function hides(path: string, leaf: Fact): boolean {
  const segments = fromPointer(leaf.path);
  return fromPointer(path).every((segment, at) => at < segments.length && ['*', segments[at]].includes(segment));
}
