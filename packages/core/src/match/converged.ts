import { extended, field, isJsonObject, type JsonObject } from '../base/json.js';
import { factsOfField, isAtomic, isServerDefault, isZero, type FieldFacts } from '../schema/field-facts.js';
import { appliedFields, type FieldSet } from './field-set.js';
import { ignoredBelow, ignoredIn, isIgnored, type Ignored } from './ignore-paths.js';
import { keyValue } from './list-items.js';
import { factsFor } from './observed-facts.js';
import type { OwnershipOptions } from './ownership-options.js';
import { sameScalar } from './scalar.js';

/** Who owns a place. Inside an atomic value that we own, only the values are left to check. */
type Owned = FieldSet | undefined | 'whole';

/**
 * The quick yes for an object that needs nothing. True means that neither `matchWith` nor `uncoveredPaths` would find
 * a difference. False means only that they must be asked: this one walk gives up at anything unusual, such as a null,
 * a set or a reordered list. `desired` is JSON that states its kind, with a Secret's `stringData` folded in.
 */
export function isPlainlyConverged(desired: JsonObject, actual: object, options: OwnershipOptions): boolean {
  const owned = appliedFields(actual, options.fieldManager);
  if (!owned) return false;
  const facts = factsFor(actual, options.facts);
  const ignored = ignoredIn(desired, options.ignorePaths);
  const compared: JsonObject = extended(desired, { metadata: comparedMetadata(desired.metadata) });
  compared.apiVersion = compared.kind = compared.status = undefined;
  return holds(compared, actual, owned, facts, ignored);
}

function comparedMetadata(metadata: unknown): JsonObject {
  return { labels: field(metadata, 'labels'), annotations: field(metadata, 'annotations') };
}

function holds(
  desired: unknown,
  actual: unknown,
  owned: Owned,
  facts: FieldFacts | undefined,
  ignored: Ignored,
): boolean {
  if (desired === undefined || (ignored.length > 0 && isIgnored(ignored))) return true;
  if (desired === null || (facts?.untracked && !owned)) return false;
  if (actual == null) return facts?.zeroIsUnset === true && isZero(desired);
  if (typeof desired !== 'object') return owned !== undefined && sameScalar(desired, actual, facts);

  let inside = owned;
  if (isAtomic(desired, facts)) {
    if (!owned) return false;
    inside = 'whole';
  }
  if (Array.isArray(desired)) return Array.isArray(actual) && itemsHold(desired, actual, inside, facts, ignored);
  if (!isJsonObject(actual)) return false;
  for (const key of Object.keys(desired)) {
    const member = inside === 'whole' ? inside : inside?.[`f:${key}`];
    const below = factsOfField(facts, key);
    const wanted = (desired as JsonObject)[key];
    const found = field(actual, key);
    if (holds(wanted, found, member, below, ignoredBelow(ignored, key))) continue;
    // A zero such as `targetPort: 0` asks for the server's default.
    const leftToServer = below?.zeroIsUnset && typeof wanted !== 'object' && isZero(wanted);
    if (!leftToServer || !member || !isServerDefault(found, below, actual)) return false;
  }
  return true;
}

/** Each desired item must be at its own position. Further items may follow. */
function itemsHold(
  desired: readonly unknown[],
  actual: readonly unknown[],
  owned: Owned,
  list: FieldFacts | undefined,
  ignored: Ignored,
): boolean {
  if (list?.set || actual.length < desired.length) return false;
  for (let index = 0; index < desired.length; index++) {
    let member = owned;
    if (list?.keys) {
      const name = sharedMemberName(desired[index], actual[index], list);
      if (name === undefined) return false;
      if (owned !== 'whole') member = owned?.[name];
      if (!member) return false;
    }
    if (!holds(desired[index], actual[index], member, list?.items, ignoredBelow(ignored, index))) return false;
  }
  return true;
}

/** How managedFields name two items that have the same keys. The server spells the keys in alphabetical order. */
function sharedMemberName(desired: unknown, actual: unknown, list: FieldFacts): string | undefined {
  const keys = list.keys!.length > 1 ? list.keys!.toSorted() : list.keys!;
  let pairs = '';
  for (const key of keys) {
    const value = keyValue(desired, key, list);
    if (value === undefined || value !== keyValue(actual, key, list)) return undefined;
    pairs += `${pairs && ','}"${key}":${JSON.stringify(value)}`;
  }
  return `k:{${pairs}}`;
}
