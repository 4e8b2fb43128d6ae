import { ApiError } from '../../api/errors.js';
import type { ObjectRef } from '../../api/object.js';
import { hasCode } from '../../base/errors.js';
import type { KindNames } from '../../base/kinds.js';
import { keyOf } from '../../base/objects.js';
import type { WriteRequest } from './api.js';
import { foreignNotFound, NotFoundStatus, notServed } from './refusal.js';
import type { Send } from './send.js';
import { isServed, isServedInAnyVersion } from './versions.js';

// Anything between us and the server can answer 404, and callers delete things when they hear of an absence.

interface Target {
  readonly kind: KindNames;
  readonly signal?: AbortSignal;
}

/** Resolves if the failure of a GET or a DELETE proves that the object does not exist, and rejects otherwise. */
export async function confirmAbsence(send: Send, error: unknown, target: Target & ObjectRef): Promise<void> {
  if (!hasCode(error, 404)) throw error;
  // Some aggregated servers put the namespace before the name.
  if (error instanceof NotFoundStatus && [target.name, keyOf(target)].includes(error.objectName ?? '')) return;
  if (!(await isServedInAnyVersion(send, target.kind, target.signal))) return;
  throw (await isServed(send, target.kind, target.signal)) ? foreignNotFound(error) : notServed(target.kind);
}

/** The error to pass on for a list or a watch. It stays a 404 only if the kind really is not served. */
export async function checkedListError(send: Send, error: unknown, { kind, signal }: Target): Promise<unknown> {
  return hasCode(error, 404) && (await isServed(send, kind, signal)) ? foreignNotFound(error) : error;
}

/** The error to pass on for a write. What the server misses may also be a namespace, a role or a subresource. */
export async function checkedWriteError(send: Send, error: unknown, write: WriteRequest): Promise<unknown> {
  const isServers =
    error instanceof NotFoundStatus && (error.objectName !== undefined || write.subresource !== undefined);
  return isServers || isDenial(error) ? error : checkedListError(send, error, write);
}

/** An admission webhook may choose any code. */
function isDenial(error: unknown): boolean {
  return error instanceof ApiError && /admission webhook "[^"]*" denied/.test(error.message);
}
