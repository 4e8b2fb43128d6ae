import type { MatchResult } from '../api/dependent.js';
import { field, toPointer, type JsonObject } from '../base/json.js';
import { factsOfField, isServerDefault, isZero, type FieldFacts } from '../schema/field-facts.js';
import { holdsIgnored, ignoredBelow, isIgnored, type Ignored } from './ignore-paths.js';
import { pairItems, withLeftoversPaired } from './list-items.js';
import { sameScalar } from './scalar.js';

export type Difference = MatchResult['differences'][number];

/** A place in a walk. Its pointer is only spelled out for a difference, since most walks find none. */
export interface Place {
  readonly facts: FieldFacts | undefined;
  readonly ignored: Ignored;
  readonly parent?: Place;
  readonly segment?: string | number;
}

/** What to make of a value that only `actual` has. */
export type Extras = 'allow' | 'report' | 'allowDefaults';

interface Comparison {
  readonly extras: Extras;
  readonly differences: Difference[];
}

/** A number enters a list's item, and a string an object's field. */
export function enter(parent: Place, segment: string | number): Place {
  const facts = typeof segment === 'number' ? parent.facts?.items : factsOfField(parent.facts, segment);
  return { facts, ignored: ignoredBelow(parent.ignored, segment), parent, segment };
}

export function pointerTo({ parent, segment }: Place): string {
  return parent && segment !== undefined ? pointerTo(parent) + toPointer([segment]) : '';
}

export function differenceAt(place: Place, desired: unknown, actual: unknown): Difference {
  return { path: pointerTo(place), ...(desired !== undefined && { desired }), ...(actual !== undefined && { actual }) };
}

/** Every difference at or below a place. */
export function compare(desired: unknown, actual: unknown, place: Place, extras: Extras): Difference[] {
  const comparison: Comparison = { extras, differences: [] };
  compareValues(desired, actual, place, comparison);
  return comparison.differences;
}

function compareValues(desired: unknown, actual: unknown, place: Place, comparison: Comparison): void {
  if (desired === actual || desired === undefined || isIgnored(place.ignored)) return;
  const { differences } = comparison;
  const before = differences.length;
  if (Array.isArray(desired) && (actual == null || Array.isArray(actual))) {
    compareLists(desired, actual ?? [], place, comparison);
  } else if (isRecord(desired) && (actual == null || isRecord(actual))) {
    compareRecords(desired, actual ?? {}, place, comparison);
  } else {
    const same = desired === null ? actual === undefined : sameScalar(desired, actual, place.facts);
    if (!same) differences.push(differenceAt(place, desired, actual));
    return;
  }
  // An empty value can be a statement of its own, as `emptyDir: {}` and `namespaceSelector: {}` are.
  const missing = actual == null && differences.length === before && !place.facts?.zeroIsUnset;
  if (missing && !holdsIgnored(desired, place.ignored)) differences.push(differenceAt(place, desired, actual));
}

function compareRecords(desired: JsonObject, actual: JsonObject, place: Place, comparison: Comparison): void {
  for (const key of Object.keys(desired)) {
    const wanted = desired[key];
    const found = field(actual, key);
    if (wanted === found) continue;
    const child = enter(place, key);
    if (!isStated(wanted, child.facts)) continue;
    const leftToServer = typeof wanted !== 'object' && child.facts?.zeroIsUnset && isZero(wanted);
    if (leftToServer && (found == null || isServerDefault(found, child.facts, actual))) continue;
    compareValues(wanted, found, child, comparison);
  }
  if (comparison.extras === 'allow') return;
  for (const [key, found] of Object.entries(actual)) {
    const child = enter(place, key);
    if (!isStated(found, child.facts) || isStated(field(desired, key), child.facts)) continue;
    if (comparison.extras === 'allowDefaults' && isServerDefault(found, child.facts, actual)) continue;
    compareExtra(found, child, comparison);
  }
}

function compareExtra(found: unknown, place: Place, comparison: Comparison): void {
  if (isIgnored(place.ignored) || (place.facts?.zeroIsUnset && isZero(found))) return;
  const lookInside = place.facts?.zeroIsUnset || holdsIgnored(found, place.ignored);
  if (lookInside && isRecord(found)) compareRecords({}, found, place, comparison);
  else if (lookInside && Array.isArray(found)) compareLists([], found, place, comparison);
  else comparison.differences.push(differenceAt(place, undefined, found));
}

function compareLists(desired: unknown[], actual: unknown[], place: Place, comparison: Comparison): void {
  const pairs = withLeftoversPaired(pairItems(desired, actual, place.facts), actual);
  const reportItem = (index: number, wanted: unknown, found: unknown): void => {
    const item = enter(place, index);
    if (!isIgnored(item.ignored)) comparison.differences.push(differenceAt(item, wanted, found));
  };
  pairs.forEach((pair, index) => {
    if (pair === undefined) reportItem(index, desired[index], undefined);
    else compareValues(desired[index], actual[pair], enter(place, index), comparison);
  });
  if (comparison.extras === 'allow') return;
  const paired = new Set(pairs);
  actual.forEach((found, index) => {
    if (!paired.has(index)) reportItem(index, undefined, found);
  });
}

/** Null leaves a field to the server, unless the field can hold it or nothing is known about it. */
export function isStated(value: unknown, facts: FieldFacts | undefined): boolean {
  return value === null ? facts === undefined || facts.nullable === true : value !== undefined;
}

/** Dates, buffers, maps and sets have no fields to walk, so they are compared whole. */
function isRecord(value: unknown): value is JsonObject {
  return Object.prototype.toString.call(value) === '[object Object]';
}
