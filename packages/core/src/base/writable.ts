import { showPath, type FieldPath } from './field-path.js';
import { copyJson, type JsonObject } from './json.js';
import { findExcess } from './limits.js';

/** A value that would not arrive at the server as it was meant. */
export interface Flaw {
  readonly path: FieldPath;
  readonly message: string;
}

const ROUNDED =
  'is an integer of 2^53 or more, which JavaScript may have rounded. ' +
  'Leave it out of the write (a patch or an apply can), or keep it in a string.';
const HALF_A_PAIR =
  'holds half a surrogate pair, which UTF-8 cannot encode. Cut text between characters, or call toWellFormed() on it.';

/** Kubernetes keeps integers exact up to 2^63. Beyond that, it holds the same floating-point number as we do. */
export function mayBeRounded(value: number): boolean {
  const magnitude = Math.abs(value);
  return magnitude > Number.MAX_SAFE_INTEGER && magnitude <= 2 ** 63;
}

/** The first flaw in a JSON value. `isExact` vouches for large integers whose digits are known. */
export function findFlaw(value: unknown, isExact?: (integer: number) => boolean): Flaw | undefined {
  if (typeof value === 'string') return value.isWellFormed() ? undefined : { path: [], message: HALF_A_PAIR };
  if (typeof value === 'number') {
    return mayBeRounded(value) && !isExact?.(value) ? { path: [], message: ROUNDED } : undefined;
  }
  if (typeof value !== 'object' || value === null) return undefined;
  if (Array.isArray(value)) {
    for (let index = 0; index < value.length; index++) {
      const flaw = findFlaw(value[index], isExact);
      if (flaw) return below([index], flaw);
    }
    return undefined;
  }
  for (const key in value) {
    const child = (value as JsonObject)[key];
    if (typeof child === 'number' && isSchemaBound(value as JsonObject, key)) continue;
    const flaw = findFlaw(key) ?? findFlaw(child, isExact);
    if (flaw) return below([key], flaw);
  }
  return undefined;
}

/** The server holds the bounds in a CRD's schema as floating-point numbers, as we do, so nothing was rounded. */
function isSchemaBound(holder: JsonObject, key: string): boolean {
  return (key === 'minimum' || key === 'maximum') && (holder.type === 'number' || holder.type === 'integer');
}

export function below(parent: FieldPath, { path, message }: Flaw): Flaw {
  return { path: [...parent, ...path], message };
}

export function sentenceOf({ path, message }: Flaw): string {
  return `${showPath(path)} ${message}`;
}

/**
 * As `copyJson`, for what user code wants written. It throws if the value is past a limit or has a flaw. `subject` is
 * asked for the start of that error. `path` is where the value lies in its object.
 */
export function copyToWrite<T>(value: T, subject: () => string, path: FieldPath = []): T {
  const refusal = (why: string): Error => new Error(`${subject()} cannot be written: ${why}`);
  let copy: T;
  try {
    copy = copyJson(value);
  } catch (error) {
    // JSON.stringify overflows the stack at a few thousand levels.
    const excess = (error as Error | undefined)?.name === 'RangeError' && findExcess(value, path);
    throw excess ? refusal(excess) : error;
  }
  const excess = findExcess(copy, path);
  if (excess) throw refusal(excess);
  const flaw = findFlaw(copy);
  if (flaw) throw refusal(sentenceOf(below(path, flaw)));
  return copy;
}
