import { field } from '../../base/json.js';
import type { ManagedEntry } from '../../match/field-set.js';
import type { Crd } from '../../schema/crd.js';

/**
 * The CRD without this manager's updates in its managedFields, or undefined if there is nothing to remove. An apply
 * conflicts with whoever owns a field that it changes, and all of `spec.versions` is one field. The write that changes
 * a field always comes to own it, so giving it up takes a second one.
 */
export function withoutManager(crd: Crd, fieldManager: string): Crd | undefined {
  const entries = (field(crd.metadata, 'managedFields') ?? []) as ManagedEntry[];
  const managedFields = entries.filter(({ manager, operation }) => manager !== fieldManager || operation !== 'Update');
  // With no entry at all, the next apply would conflict with 'before-first-apply'. A served CRD has the server's own.
  if (managedFields.length === entries.length || managedFields.length === 0) return undefined;
  const metadata = { ...crd.metadata, managedFields };
  return { ...crd, metadata };
}
