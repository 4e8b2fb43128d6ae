import { mergeFieldSets, type FieldSet, type Entry } from '../../../core/src/internal.js';

/**
 * The entries with those of any other version moved to the first of `apiVersions`, or undefined if there are none.
 * The server converts an object to every version that its entries name, so once one has left the CRD, every
 * server-side apply to that object fails.
 */
export function relabelled(entries: readonly Entry[], apiVersions: readonly string[]): Entry[] | undefined {
  const isCurrent = ({ apiVersion = '' }: Entry): boolean => apiVersions.includes(apiVersion);
  if (entries.every(isCurrent)) return undefined;
  const byIdentity = new Map<string, Entry>();
  for (const entry of entries) {
    const apiVersion = isCurrent(entry) ? entry.apiVersion : apiVersions[0];
    // Of two entries that agree in these fields, the server would keep only one.
    const identity = JSON.stringify([entry.manager, entry.operation, entry.subresource, apiVersion]);
    const earlier = byIdentity.get(identity)?.fieldsV1 as FieldSet | undefined;
    byIdentity.set(identity, { ...entry, apiVersion, fieldsV1: mergeFieldSets(earlier, entry.fieldsV1 as FieldSet) });
  }
  return [...byIdentity.values()];
}
