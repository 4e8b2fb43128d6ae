// managedFields, as sets that can be added and subtracted.

import type { FieldSet } from '../../../core/src/internal.js';
import type { ApiObject } from '../object.js';
import { fromFieldSet, toFieldSet, type Paths } from './paths.js';

export type Entry = NonNullable<ApiObject['metadata']['managedFields']>[number];

export interface Owner {
  readonly manager: string;
  readonly operation: 'Apply' | 'Update';
  readonly apiVersion: string;
  readonly subresource?: string;
  readonly time?: string;
  readonly paths: Paths;
}

const MOST_UPDATERS = 10;
const ANCIENT = 'ancient-changes';

/** Undefined if an entry is malformed. */
export function ownersOf(entries: readonly Entry[] = []): Owner[] | undefined {
  const owners: Owner[] = [];
  for (const { manager = '', operation, apiVersion, subresource, time, fieldsType, fieldsV1 } of entries) {
    if ((operation !== 'Apply' && operation !== 'Update') || !apiVersion || fieldsType !== 'FieldsV1') return undefined;
    const paths = fromFieldSet((fieldsV1 ?? {}) as FieldSet);
    owners.push({ manager, operation, apiVersion, subresource, time, paths });
  }
  return owners;
}

/** An updater has an entry for each version that it has used, and an applier has one. */
export function isSameOwner(a: Omit<Owner, 'paths'>, b: Omit<Owner, 'paths'>): boolean {
  const sameVersion = a.operation === 'Apply' || a.apiVersion === b.apiVersion;
  return a.manager === b.manager && a.operation === b.operation && a.subresource === b.subresource && sameVersion;
}

export function withOwners(object: ApiObject, owners: readonly Owner[]): ApiObject {
  const entries = capped(owners.filter(({ paths }) => paths.size > 0).sort(inServerOrder)).map(
    ({ paths, ...owner }): Entry => ({ ...owner, fieldsType: 'FieldsV1', fieldsV1: toFieldSet(paths) }),
  );
  return { ...object, metadata: { ...object.metadata, managedFields: entries.length > 0 ? entries : undefined } };
}

function inServerOrder(a: Owner, b: Owner): number {
  const rank = ({ operation, time, manager, apiVersion, subresource }: Owner): string =>
    [operation, time, manager, apiVersion, subresource].join('\0');
  return rank(a) < rank(b) ? -1 : 1;
}

/** Merges the oldest updaters beyond the limit into one entry. */
function capped(owners: Owner[]): Owner[] {
  const updaters = owners.filter(({ operation }) => operation === 'Update');
  if (updaters.length <= MOST_UPDATERS) return owners;
  const oldest = updaters.slice(0, updaters.length - MOST_UPDATERS + 1);
  const paths = new Set(oldest.flatMap((owner) => [...owner.paths]));
  const ancient = { ...oldest.at(-1)!, manager: ANCIENT, subresource: undefined, paths };
  return [...owners.filter((owner) => !oldest.includes(owner)), ancient].sort(inServerOrder);
}
