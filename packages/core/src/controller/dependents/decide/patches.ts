import type { JsonPatch } from '../../../api/kube-client.js';
import type { KubeObject } from '../../../api/object.js';
import { mergeFieldSets } from '../../../match/index.js';
import type { Entry } from '../../../match/field-set.js';

/** What a patch sets would survive later applies, so it goes out under a manager whose fields can be inherited. */
export function repairManagerOf(fieldManager: string): string {
  return `${fieldManager}-repair`;
}

/** A JSON patch that lands only on the object as it was read. */
export function guarded({ metadata }: KubeObject, operations: JsonPatch): JsonPatch {
  return [{ op: 'test', path: '/metadata/resourceVersion', value: metadata.resourceVersion }, ...operations];
}

/** Puts what those managers applied, and what the heir has repaired, down to the heir's apply. */
export function inheritance(actual: KubeObject, managers: readonly string[], heir: string): JsonPatch {
  const entries = actual.metadata.managedFields ?? [];
  const isInherited = ({ manager = '', operation, subresource }: Entry): boolean =>
    !subresource && (operation === 'Apply' ? [heir, ...managers].includes(manager) : manager === repairManagerOf(heir));
  const merged = entries.filter(isInherited);
  const fieldsV1 = merged.map((entry) => entry.fieldsV1 ?? {}).reduce((a, b) => mergeFieldSets(a, b));
  return replacingEntries(actual, merged, { ...merged[0], manager: heir, operation: 'Apply', fieldsV1 });
}

/** The patch that puts one entry of `managedFields` in place of several. */
export function replacingEntries(actual: KubeObject, replaced: readonly Entry[], entry: object): JsonPatch {
  const value = [...actual.metadata.managedFields!.filter((one) => !replaced.includes(one)), entry];
  return guarded(actual, [{ op: 'replace', path: '/metadata/managedFields', value }]);
}
