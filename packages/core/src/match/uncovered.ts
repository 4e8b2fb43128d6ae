import { extended, field, isJsonObject } from '../base/json.js';
import { isAtomic, isZero } from '../schema/field-facts.js';
import { compare, differenceAt, enter, type Difference, type Place } from './compare.js';
import { appliedFields, isLeaf, itemMembers, type FieldSet } from './field-set.js';
import { ignoredIn, isIgnored } from './ignore-paths.js';
import { identityOf, pairIgnoringKeys } from './list-items.js';
import { labelsAndAnnotationsOf, valuesOf } from './object-parts.js';
import { factsFor } from './observed-facts.js';
import type { OwnershipOptions } from './ownership-options.js';
import { isSecret, withoutSecretValues } from './secret.js';

/**
 * The desired paths that our last apply no longer owns. This sees what comparing values cannot, such as a rule that
 * somebody appended to an atomic list.
 */
export function uncoveredPaths(desired: object, actual: object, options: OwnershipOptions): Difference[] {
  const root = { facts: factsFor(actual, options.facts), ignored: ignoredIn(desired, options.ignorePaths) };
  const wanted = extended(labelsAndAnnotationsOf(desired), valuesOf(desired));
  const differences = uncovered(wanted, actual, appliedFields(actual, options.fieldManager), root);
  return isSecret(desired) ? withoutSecretValues(differences) : differences;
}

function uncovered(desired: unknown, actual: unknown, owned: FieldSet | undefined, place: Place): Difference[] {
  const { facts, ignored } = place;
  if (desired == null || isIgnored(ignored)) return [];
  if (facts?.untracked && !owned) {
    const intact = compare(desired, actual, place, 'allowDefaults').length === 0;
    return intact ? [] : [differenceAt(place, desired, actual)];
  }
  if (isAtomic(desired, facts)) {
    return owned || needsNoOwner(desired, actual, place) ? [] : [differenceAt(place, desired, actual)];
  }
  if (Array.isArray(desired)) return uncoveredItems(desired, Array.isArray(actual) ? actual : [], owned, place);
  // A field that is newer than our facts may be atomic.
  if (!isJsonObject(desired) || (!facts && owned && isLeaf(owned))) return [];
  return Object.keys(desired).flatMap((key) =>
    uncovered(desired[key], field(actual, key), owned?.[`f:${key}`], enter(place, key)),
  );
}

function needsNoOwner(desired: unknown, actual: unknown, place: Place): boolean {
  const { facts, ignored } = place;
  if (typeof desired !== 'object') return facts?.zeroIsUnset === true && isZero(desired) && actual == null;
  // An empty list that nobody owns may be a keyed one, which an apply never owns.
  if (isZero(desired) && (!facts || actual == null || isZero(actual))) return true;
  // Whoever changes an ignored path inside an atomic value takes all of it, so there the values must decide.
  return ignored.length > 0 && compare(desired, actual, place, 'allowDefaults').length === 0;
}

function uncoveredItems(
  desired: unknown[],
  actual: unknown[],
  owned: FieldSet | undefined,
  place: Place,
): Difference[] {
  const list = place.facts ?? {};
  const members = itemMembers(owned, list);
  const pairs = pairIgnoringKeys(desired, actual, place);
  return desired.flatMap((item, index) => {
    const at = enter(place, index);
    const pair = pairs[index];
    const live = pair === undefined ? undefined : actual[pair];
    const member = members.get(identityOf(live ?? item, list));
    if (member) return list.set ? [] : uncovered(item, live, member, at);
    return isIgnored(at.ignored) ? [] : [differenceAt(at, item, live)];
  });
}
