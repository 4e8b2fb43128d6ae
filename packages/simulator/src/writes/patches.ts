import jsonPatch, { type Operation } from 'fast-json-patch';
import { copyJson, field, fromPointer, isJsonObject } from '../../../core/src/internal.js';
import { badRequest, Refusal } from '../refusal.js';

export const JSON_PATCH = 'application/json-patch+json';
export const MERGE_PATCH = 'application/merge-patch+json';
export const APPLY_PATCH = 'application/apply-patch+yaml';

/** A patched copy. */
export function patched(object: object, patch: unknown, contentType: string): unknown {
  if (contentType === MERGE_PATCH) {
    if (!isJsonObject(patch)) throw badRequest('a merge patch must be an object');
    return merge(copyJson(object), patch);
  }
  if (!Array.isArray(patch) || !patch.every(isJsonObject))
    throw badRequest('a JSON patch must be a list of operations');
  try {
    return (patch as unknown as Operation[]).reduce(operate, copyJson(object));
  } catch {
    // The server does not say which operation failed, and code under test must not come to rely on more.
    throw new Refusal(422, 'Invalid', 'the server rejected our request due to an error in our request');
  }
}

function merge(target: unknown, patch: unknown): unknown {
  if (!isJsonObject(patch)) return patch;
  const entries = new Map(Object.entries(isJsonObject(target) ? target : {}));
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) entries.delete(key);
    else entries.set(key, merge(entries.get(key), value));
  }
  return Object.fromEntries(entries);
}

/** The server is laxer than RFC 6902 about an absent key: it equals null, and it can be replaced. */
function operate(document: unknown, operation: Operation): unknown {
  const segments = fromPointer(operation.path);
  const step = (value: unknown, key: string): unknown =>
    Array.isArray(value) ? value[Number(key)] : field(value, key);
  const parent = segments.slice(0, -1).reduce(step, document);
  if (isJsonObject(parent) && segments.length > 0 && field(parent, segments.at(-1)!) === undefined) {
    if (operation.op === 'test' && operation.value === null) return document;
    if (operation.op === 'replace') return operate(document, { ...operation, op: 'add' });
  }
  return jsonPatch.applyOperation(document, operation, true).newDocument;
}
