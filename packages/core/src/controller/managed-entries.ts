import type { KubeObject } from '../api/object.js';

export type Entry = NonNullable<KubeObject['metadata']['managedFields']>[number];

/** The `managedFields` entry of a manager's apply. */
export function appliedEntry(object: KubeObject, fieldManager: string, subresource?: 'status'): Entry | undefined {
  for (const entry of object.metadata.managedFields ?? []) {
    if (entry.manager !== fieldManager || entry.operation !== 'Apply') continue;
    if ((entry.subresource || undefined) === subresource) return entry;
  }
  return undefined;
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
