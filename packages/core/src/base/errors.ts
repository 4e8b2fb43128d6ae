import { inspect, types } from 'node:util';
import { ApiError } from '../api/errors.js';

export function hasCode(error: unknown, ...codes: number[]): error is ApiError {
  return error instanceof ApiError && codes.includes(error.code);
}

/** A fault in wiring, settings or surroundings. Its message names the cause and the fix, so it prints no stack. */
export class SetupError extends Error {
  override readonly name: string = 'SetupError';

  constructor(message: string) {
    super(message);
    this.stack = `${this.name}: ${message}`;
  }
}

/** The text of anything that was thrown. It never throws itself. */
export function messageOf(error: unknown): string {
  if (typeof error === 'string') return error;
  try {
    const message = (error as { message?: unknown } | null | undefined)?.message;
    return typeof message === 'string' && message !== '' ? message : outlineOf(error);
  } catch {
    return 'an error that cannot be shown';
  }
}

/** Of an object, no value but its code: those that HTTP clients throw hold the request, credentials included. */
function outlineOf(thrown: unknown): string {
  if (typeof thrown !== 'object' || thrown === null) return inspect(thrown);
  const { name, code, errors } = thrown as { name?: unknown; code?: unknown; errors?: unknown };
  const what = types.isNativeError(thrown)
    ? `${String(name)} without a message`
    : `A thrown object with the keys [${Object.keys(thrown).slice(0, 10).join(', ')}]`;
  const coded = typeof code === 'string' || typeof code === 'number' ? `${what}, code ${code}` : what;
  // Node reports a failure to connect to each of a host's addresses this way.
  const causes = Array.isArray(errors) ? errors.filter(types.isNativeError).map(({ message }) => message) : [];
  return causes.length > 0 ? `${coded}: ${causes.join('; ')}` : coded;
}

/** Refuses a write, and aborts a run, of a replica that does not lead. */
export class NotLeaderError extends Error {
  override readonly name: string = 'NotLeaderError';
}
