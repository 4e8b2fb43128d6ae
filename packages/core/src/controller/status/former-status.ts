import type { JsonPatch } from '../../api/kube-client.js';
import type { KubeObject } from '../../api/object.js';
import { field, isJsonObject, sameJson, toPointer, type JsonObject } from '../../base/json.js';
import {
  appliedFields,
  fieldsOfAll,
  isLeaf,
  managedEntries,
  type FieldSet,
  type ManagedEntry,
} from '../../match/field-set.js';
import { formerRoleOf, type FieldManagers } from '../former-managers.js';
import { conditionsOf, isShareKey } from './status.js';

// What former field managers have left in a status. A status cannot edit managedFields, and an operator need have no
// right to patch its primaries. So their entries stay, and a patch removes what nobody else owns. These functions
// change nothing.

/** Who owns the parts of a status. Our own applies are among the `others`. */
export interface StatusOwners {
  readonly managers: readonly string[];
  readonly former: FieldSet;
  readonly others: FieldSet;
}

export interface Leftovers {
  /** The conditions to remove, by their types. */
  readonly conditions: readonly string[];
  /** Without it, every key stays. With it, so do its empty lists, which nobody can own. */
  readonly share: JsonObject | undefined;
  /** The keys that the framework writes. */
  readonly kept: readonly string[];
}

/** Undefined when no former manager owns any of the status. */
export function statusOwnersOf(object: KubeObject, controllers: readonly FieldManagers[]): StatusOwners | undefined {
  const entries = managedEntries(object);
  const former = entries.filter(
    (entry) => entry.fieldsV1?.['f:status'] && controllers.some((one) => formerRoleOf(entry, one)),
  );
  if (former.length === 0) return undefined;
  // Once we have applied a status, a namesake that owns the conditions whole is our own patch of an atomic list.
  const hasApplied = controllers.some(({ fieldManager }) => appliedFields(object, fieldManager, 'status'));
  const counted = (entry: ManagedEntry): ManagedEntry => {
    const { 'f:conditions': conditions, ...keys } = entry.fieldsV1!['f:status']!;
    const isListed = controllers.some((one) => formerRoleOf(entry, one) === 'listed');
    return hasApplied && !isListed && conditions && isLeaf(conditions) ? { fieldsV1: { 'f:status': keys } } : entry;
  };
  return {
    managers: [...new Set(former.map(({ manager = '' }) => manager))],
    former: fieldsOfAll(former.map(counted), 'f:status'),
    others: fieldsOfAll(
      entries.filter((entry) => !former.includes(entry)),
      'f:status',
    ),
  };
}

/** The types of the conditions that only former managers have stated. */
export function formerConditions(object: KubeObject, { former, others }: StatusOwners): string[] {
  const [theirs, foreign] = [former['f:conditions'], others['f:conditions']];
  if (!theirs || (foreign && isLeaf(foreign))) return [];
  return conditionsOf(object)
    .map(({ type }) => type)
    .filter((type) => {
      const member = `k:${JSON.stringify({ type })}`;
      return (isLeaf(theirs) || theirs[member]) && !foreign?.[member];
    });
}

/** The top-level keys of which former managers own something. */
export function formerKeys(object: KubeObject, { former }: StatusOwners): string[] {
  return Object.keys(field(object, 'status') ?? {}).filter((key) => former[`f:${key}`] && isShareKey(key));
}

/** The operations that remove the leftovers. They are right only for this version of the object. */
export function leftoverRemovals(
  object: KubeObject,
  owners: StatusOwners | undefined,
  { conditions, share, kept }: Leftovers,
): JsonPatch {
  const status = field(object, 'status');
  const keys = share && owners ? [...formerKeys(object, owners), 'observedGeneration'] : [];
  const operations = keys
    .filter((key) => !kept.includes(key))
    .flatMap((key) => {
      const place = { former: owners!.former, others: owners!.others, wanted: share, path: ['status'] };
      return removals(field(status, key), below(place, key));
    });
  const existing = conditionsOf(object);
  const value = existing.filter(({ type }) => !conditions.includes(type));
  if (value.length === existing.length) return operations;
  const path = '/status/conditions';
  return [...operations, value.length > 0 ? { op: 'replace', path, value } : { op: 'remove', path }];
}

interface Place {
  readonly former: FieldSet | undefined;
  readonly others: FieldSet | undefined;
  readonly wanted: unknown;
  readonly path: readonly (string | number)[];
}

function below({ former, others, wanted, path }: Place, key: string): Place {
  return {
    former: former?.[`f:${key}`],
    others: others?.[`f:${key}`],
    wanted: field(wanted, key),
    path: [...path, key],
  };
}

function removals(live: unknown, place: Place): JsonPatch {
  const { former, others, wanted, path } = place;
  if (!former || live === undefined) return [];
  if (!others && wanted === undefined) return [{ op: 'remove', path: toPointer(path) }];
  if (isJsonObject(live)) return Object.keys(live).flatMap((key) => removals(live[key], below(place, key)));
  if (!Array.isArray(live)) return [];
  // From the end, so that no removal moves an item that a later operation names.
  return [...live.entries()].reverse().flatMap(([index, item]) => {
    const member = Object.keys(former).find((one) => names(one, item));
    if (member === undefined) return [];
    return removals(item, {
      former: former[member],
      others: others?.[member],
      wanted: undefined,
      path: [...path, index],
    });
  });
}

function names(member: string, item: unknown): boolean {
  if (member.startsWith('v:')) return sameJson(JSON.parse(member.slice(2)), item);
  if (!member.startsWith('k:')) return false;
  return Object.entries(JSON.parse(member.slice(2)) as JsonObject).every(([key, value]) => field(item, key) === value);
}
