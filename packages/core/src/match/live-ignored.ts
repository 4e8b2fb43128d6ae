import { field, isJsonObject, type JsonObject } from '../base/json.js';
import { isAtomic, isZero, type FieldFacts } from '../schema/field-facts.js';
import { enter, type Place } from './compare.js';
import { appliedFields, fieldsOfAll, itemMembers, managedEntries, project, type FieldSet } from './field-set.js';
import { ignoredIn, isIgnored } from './ignore-paths.js';
import { identityOf, pairIgnoringKeys, type Pairs } from './list-items.js';
import { labelsAndAnnotationsOf, valuesOf } from './object-parts.js';
import { factsFor } from './observed-facts.js';
import type { OwnershipOptions } from './ownership-options.js';

/** Who owns a place: we, and all managers together. Inside an atomic value nobody owns a part. */
type Owners = { readonly ours: FieldSet | undefined; readonly all: FieldSet | undefined } | 'atomic';

/**
 * The body of an update. An ignored path has its live value if we still own it or it lies inside an atomic value,
 * since leaving it out would remove it. Otherwise it is left out, since sending it would claim it.
 */
export function withLiveIgnored<T extends object>(desired: T, actual: object, options: OwnershipOptions): T {
  const ignored = ignoredIn(desired, options.ignorePaths);
  if (ignored.length === 0) return desired;
  const root = { facts: factsFor(actual, options.facts), ignored };
  const owners = { ours: appliedFields(actual, options.fieldManager), all: fieldsOfAll(managedEntries(actual)) };

  const marked = mergeFields(labelsAndAnnotationsOf(desired), labelsAndAnnotationsOf(actual), owners, root);
  const { apiVersion, kind, metadata, status } = desired as JsonObject;
  const { labels, annotations, ...identity } = (metadata ?? {}) as JsonObject;
  // Applying an empty map of labels to a custom resource bumps its version every time.
  const maps = Object.entries(marked['metadata'] ?? {}).filter(([, map]) => !isZero(map));
  return {
    apiVersion,
    kind,
    metadata: { ...identity, ...Object.fromEntries(maps) },
    ...mergeFields(valuesOf(desired), valuesOf(actual), owners, root),
    ...(status !== undefined && { status }),
  } as T;
}

function merge(desired: unknown, actual: unknown, owners: Owners, place: Place): unknown {
  if (place.ignored.length === 0) return desired;
  if (isIgnored(place.ignored)) {
    return owners === 'atomic' ? actual : owners.ours && project(actual, owners.ours, owners.all);
  }
  if (desired === undefined && owners === 'atomic' && isJsonObject(actual)) {
    const kept = mergeFields({}, actual, owners, place);
    return isZero(kept) ? undefined : kept;
  }
  const inside = isAtomic(desired, place.facts) ? 'atomic' : owners;
  if (Array.isArray(desired)) return mergeItems(desired, Array.isArray(actual) ? actual : [], inside, place);
  if (!isJsonObject(desired)) return desired;
  // An atomic value that is not there yet is being created, and is valid only whole.
  if (inside === 'atomic' && actual == null) return desired;
  return mergeFields(desired, isJsonObject(actual) ? actual : {}, inside, place);
}

function mergeFields(desired: JsonObject, actual: JsonObject, owners: Owners, place: Place): JsonObject {
  const entries = Object.keys({ ...desired, ...actual }).map((key) => {
    const isListKey = place.parent?.facts?.keys?.includes(key) && field(desired, key) !== undefined;
    const below: Owners =
      owners === 'atomic' || isListKey ? 'atomic' : { ours: owners.ours?.[`f:${key}`], all: owners.all?.[`f:${key}`] };
    return [key, merge(field(desired, key), field(actual, key), below, enter(place, key))] as const;
  });
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

function mergeItems(desired: unknown[], actual: unknown[], owners: Owners, place: Place): unknown[] {
  const list = place.facts ?? {};
  const ownersOf = itemOwners(owners, list);
  const pairs = pairForUpdate(desired, actual, place);
  const stated = desired.map((item, index) => {
    const at = enter(place, index);
    const pair = pairs[index];
    // A new item is being created, so its ignored fields are written.
    if (pair === undefined) return isIgnored(at.ignored) ? undefined : item;
    return mergeItem(item, actual[pair], ownersOf(actual[pair]), at);
  });
  const others = actual.map((item, index) => {
    const at = enter(place, index);
    return pairs.includes(index) || !isIgnored(at.ignored) ? undefined : mergeItem(undefined, item, ownersOf(item), at);
  });
  return [...stated, ...others].filter((item) => item !== undefined);
}

function mergeItem(desired: unknown, actual: unknown, owners: Owners, place: Place): unknown {
  const merged = merge(desired, actual, owners, place);
  if (!isIgnored(place.ignored) || !isJsonObject(merged)) return merged;
  const keys = (place.parent?.facts?.keys ?? []).map((key) => [key, field(actual, key)]);
  return { ...Object.fromEntries(keys), ...merged };
}

function itemOwners(owners: Owners, list: FieldFacts): (item: unknown) => Owners {
  if (owners === 'atomic') return () => owners;
  const [ours, all] = [itemMembers(owners.ours, list), itemMembers(owners.all, list)];
  return (item) => ({ ours: ours.get(identityOf(item, list)), all: all.get(identityOf(item, list)) });
}

function pairForUpdate(desired: unknown[], actual: unknown[], place: Place): Pairs {
  // An atomic list has no keys, but by position a new item in the middle would get its neighbour's live values.
  const named = isAtomic(desired, place.facts) && [...desired, ...actual].every((item) => field(item, 'name') != null);
  return pairIgnoringKeys(desired, actual, named ? { ...place, facts: { keys: ['name'] } } : place);
}
