import type { KubeObject } from '../../../api/object.js';
import { isJsonObject, sameJson, type JsonObject } from '../../../base/json.js';
import { nameOf } from '../../../base/objects.js';
import { annotationOf } from './marks.js';

// What must outlive both an object and the operator's process is noted in an annotation of the primary, as JSON.

export type Notes = Readonly<Record<string, JsonObject | undefined>>;

/** Notes that cannot be read are an error. Taking them for none would run again what has run. */
export function notesOn(primary: KubeObject, key: string): Notes {
  const text = annotationOf(primary, key);
  if (text === undefined) return {};
  const notes = parsed(text);
  if (isJsonObject(notes) && Object.values(notes).every(isJsonObject)) return notes as Notes;
  throw damagedNotes(primary, key);
}

export function damagedNotes(primary: KubeObject, key: string): Error {
  return new Error(
    `The annotation ${key} of ${nameOf(primary)} is not as Kubewright wrote it. Restore it, or remove it.`,
  );
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** The annotation's value once these notes are set, or with undefined removed. If nothing changes, nor does the text. */
export function withNotes(primary: KubeObject, key: string, changes: Notes): string | undefined {
  const before = notesOn(primary, key);
  const after = Object.fromEntries(Object.entries({ ...before, ...changes }).filter(([, note]) => note));
  if (sameJson(before, after)) return annotationOf(primary, key);
  return Object.keys(after).length > 0 ? JSON.stringify(after) : undefined;
}
