import type { KubeObject } from '../api/object.js';
import { extended, field, isJsonObject } from '../base/json.js';
import type { FieldFacts } from '../schema/field-facts.js';
import { identityOf } from './list-items.js';

/**
 * The `fieldsV1` of a managedFields entry. `f:` names a field, `k:` a list item by its keys and `v:` one by its value.
 * A member with no children is owned itself; one with children is owned itself only if it has `.`.
 */
export interface FieldSet {
  readonly [member: string]: FieldSet;
}

export interface ManagedEntry {
  readonly manager?: string;
  readonly operation?: string;
  readonly apiVersion?: string;
  readonly subresource?: string;
  readonly fieldsV1?: FieldSet;
}

export function managedEntries(object: unknown): readonly ManagedEntry[] {
  return (field(field(object, 'metadata'), 'managedFields') as ManagedEntry[] | undefined) ?? [];
}

/** As client-node types it, for code that writes `managedFields`. */
export type Entry = NonNullable<KubeObject['metadata']['managedFields']>[number];

/** The entry of a manager's apply. */
export function appliedEntry(object: object, fieldManager: string, subresource?: 'status'): Entry | undefined {
  for (const entry of managedEntries(object)) {
    if (entry.manager !== fieldManager || entry.operation !== 'Apply') continue;
    if ((entry.subresource || undefined) === subresource) return entry;
  }
  return undefined;
}

/** What a field manager owns through server-side apply. */
export function appliedFields(object: object, fieldManager: string, subresource?: 'status'): FieldSet | undefined {
  return appliedEntry(object, fieldManager, subresource)?.fieldsV1 as FieldSet | undefined;
}

/** A manager's apply, if it was made in another version of the kind than the object was read in. */
export function applyInOtherVersion(
  object: KubeObject,
  fieldManager: string,
  subresource?: 'status',
): Entry | undefined {
  const entry = appliedEntry(object, fieldManager, subresource);
  return entry?.apiVersion && entry.apiVersion !== object.apiVersion ? entry : undefined;
}

/** The union of two sets. */
export function mergeFieldSets(a: FieldSet | undefined, b: FieldSet | undefined): FieldSet {
  if (!a || !b) return a ?? b ?? {};
  const merged: Record<string, FieldSet> = { ...a };
  for (const [member, theirs] of Object.entries(b)) {
    const ours = a[member];
    const union = mergeFieldSets(ours, theirs);
    merged[member] = ours && isLeaf(ours) !== isLeaf(theirs) ? { '.': {}, ...union } : union;
  }
  return merged;
}

/** What they own together: of the whole object, or below one top-level member such as `f:status`. */
export function fieldsOfAll(entries: readonly ManagedEntry[], member?: string): FieldSet {
  const sets = entries
    .map(({ fieldsV1 }) => (member ? fieldsV1?.[member] : fieldsV1))
    .filter((set) => set !== undefined);
  return sets.length > 0 ? sets.reduce(mergeFieldSets) : {};
}

export function isLeaf(set: FieldSet): boolean {
  return Object.keys(set).length === 0;
}

/** The members of a list's set, by the `identityOf` their items. */
export function itemMembers(set: FieldSet | undefined, list: FieldFacts): ReadonlyMap<string, FieldSet> {
  const members = Object.entries(set ?? {}).filter(([member]) => /^[kv]:/.test(member));
  return new Map(members.map(([member, below]) => [identityOf(JSON.parse(member.slice(2)), list), below]));
}

/**
 * The part of a live value that a set owns. `value` is a whole object, or a top-level field of `object` such as its
 * status. The object's managedFields tell a map that was applied empty from one that is owned whole.
 */
export function ownedPart(value: unknown, fieldSet: FieldSet | undefined, object: unknown = value): unknown {
  const all = fieldsOfAll(managedEntries(object));
  const key = isJsonObject(object) ? Object.keys(object).find((name) => object[name] === value) : undefined;
  // At the root, a set without members owns nothing.
  return project(value, { '.': {}, ...fieldSet }, key === undefined ? all : all[`f:${key}`]);
}

/** As `ownedPart`, at any depth. `all` is what all managers together own at that place. */
export function project(value: unknown, set: FieldSet, all: FieldSet | undefined): unknown {
  if (isLeaf(set) && (all === undefined || isLeaf(all))) return value;
  if (Array.isArray(value)) return projectItems(value, set, all);
  if (!isJsonObject(value)) return value;
  const owned: [string, unknown][] = [];
  for (const key of Object.keys(value)) {
    const member = `f:${key}`;
    if (set[member]) owned.push([key, project(value[key], set[member], all?.[member])]);
  }
  return Object.fromEntries(owned);
}

function projectItems(items: unknown[], set: FieldSet, all: FieldSet | undefined): unknown[] {
  const memberOf = memberFinder(set);
  return items.flatMap((item) => {
    const found = memberOf(item);
    if (!found) return [];
    const { member, identity } = found;
    if (member.startsWith('v:')) return [item];
    // An item means nothing without its keys, whoever owns them.
    return [extended(identity, project(item, { '.': {}, ...set[member] }, all?.[member]) as object)];
  });
}

/** Finds the member of a list's set that names an item, in constant time. */
function memberFinder(set: FieldSet): (item: unknown) => { member: string; identity: object } | undefined {
  const members = new Map<string, { member: string; identity: object }>();
  const keyLists = new Map<string, string[]>();
  const byKeys = (item: unknown, keys: string[]): string =>
    `k:${JSON.stringify(keys.map((key) => [key, field(item, key)]))}`;
  const byValue = (item: unknown): string =>
    isJsonObject(item) ? `v:${byKeys(item, Object.keys(item).sort())}` : `v:${JSON.stringify(item)}`;
  let hasValues = false;
  for (const member of Object.keys(set).filter((one) => /^[kv]:/.test(one))) {
    const identity = JSON.parse(member.slice(2)) as object;
    const keys = member.startsWith('k:') && Object.keys(identity);
    if (keys) keyLists.set(keys.join(), keys);
    else hasValues = true;
    members.set(keys ? byKeys(identity, keys) : byValue(identity), { member, identity });
  }
  return (item) => {
    for (const keys of keyLists.values()) {
      const found = members.get(byKeys(item, keys));
      if (found) return found;
    }
    return hasValues ? members.get(byValue(item)) : undefined;
  };
}
