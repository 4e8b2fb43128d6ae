import type { JsonPatch } from '../../../api/kube-client.js';
import type { KubeObject } from '../../../api/object.js';
import {
  appliedEntry,
  appliedFields,
  fieldsOfAll,
  mergeFieldSets,
  type Entry,
  type FieldSet,
} from '../../../match/field-set.js';
import { formerRoleOf, type FieldManagers } from '../../former-managers.js';
import { CONTROLLER_LABEL, MARK_ANNOTATIONS } from '../ownership/marks.js';
import { replacingEntries } from './patches.js';

// An apply removes only what the same manager has applied before. So a patch first merges the former managers' entries
// into ours, and the apply that follows drops what is not desired, in the one write that changes the object.

// The patch names these annotations in our entry, though the object has neither. The apply replaces the entry, and so
// ends them. That way a crash between the two writes loses nothing. See docs/stored-format.md.
const APPLY_PENDING = 'f:kubewright.io/apply-pending';
const ADOPTION_PENDING = 'f:kubewright.io/adoption-pending';

/**
 * The entries to take over now. A namesake's update that is older than our last apply causes no write, and waits for an
 * apply that is needed anyway: an upgrade of Kubewright must not restart the Pods of an object adopted long ago.
 */
export function formerEntries(
  actual: KubeObject,
  controller: FieldManagers,
  { applies }: { applies: boolean },
): Entry[] {
  return (actual.metadata.managedFields ?? []).filter((entry) => {
    const role = !entry.subresource && formerRoleOf(entry as never, controller);
    if (role !== 'namesake') return role === 'listed';
    const fields = withoutMarks(entry.fieldsV1 as FieldSet | undefined);
    if (applies) return exceeds(fields, {});
    const ours = appliedEntry(actual, controller.fieldManager);
    return (entry.time ?? '') >= (ours?.time ?? '') && exceeds(fields, ours?.fieldsV1 as FieldSet | undefined);
  });
}

/** The patch that makes these entries part of our apply. It changes no value. */
export function takingOver(
  actual: KubeObject,
  former: readonly Entry[],
  { fieldManager, isAdoption }: { fieldManager: string; isAdoption: boolean },
): JsonPatch {
  const ours = appliedEntry(actual, fieldManager);
  const merged = ours ? [ours, ...former] : former;
  const pending = { [APPLY_PENDING]: {}, ...(isAdoption && { [ADOPTION_PENDING]: {} }) };
  const fieldsV1 = mergeFieldSets(fieldsOfAll(merged as never), { 'f:metadata': { 'f:annotations': pending } });
  // An entry has the paths of its own version. Where versions are mixed, a field that has moved is not found, and stays.
  const isMixed = merged.some(({ apiVersion }) => apiVersion !== merged[0]!.apiVersion);
  const apiVersion = isMixed ? actual.apiVersion : merged[0]!.apiVersion;
  const entry = { ...merged[0], manager: fieldManager, operation: 'Apply', apiVersion, fieldsV1 };
  return replacingEntries(actual, merged, entry);
}

/** Fields have been taken over, and no apply has followed yet. */
export function isApplyPending(actual: KubeObject, fieldManager: string): boolean {
  return appliedFields(actual, fieldManager)?.['f:metadata']?.['f:annotations']?.[APPLY_PENDING] !== undefined;
}

/** Our entry was made for an adoption that has not happened yet, so it does not show that we wrote the object. */
export function isAdoptionPending(actual: KubeObject, fieldManager: string): boolean {
  return appliedFields(actual, fieldManager)?.['f:metadata']?.['f:annotations']?.[ADOPTION_PENDING] !== undefined;
}

/** Kubewright sets its marks by a patch where no apply would do. */
function withoutMarks({ 'f:metadata': metadata = {}, ...content }: FieldSet = {}): FieldSet {
  const { 'f:ownerReferences': _, 'f:labels': labels, 'f:annotations': annotations, ...rest } = metadata;
  const others = (name: string, set: FieldSet | undefined, marks: readonly string[]): FieldSet => {
    const members = Object.entries(set ?? {}).filter(([member]) => member !== '.' && !marks.includes(member.slice(2)));
    return members.length > 0 ? { [name]: Object.fromEntries(members) } : {};
  };
  const left = {
    ...rest,
    ...others('f:labels', labels, [CONTROLLER_LABEL]),
    ...others('f:annotations', annotations, MARK_ANNOTATIONS),
  };
  return Object.keys(left).length > 0 ? { ...content, 'f:metadata': left } : content;
}

function exceeds(set: FieldSet, known: FieldSet | undefined): boolean {
  return Object.entries(set).some(
    ([member, below]) => member !== '.' && (!known?.[member] || exceeds(below, known[member])),
  );
}
