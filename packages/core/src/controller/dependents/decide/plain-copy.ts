import type { JsonObject } from '../../../base/json.js';
import { MAX_VALUES } from '../../../base/limits.js';
import { mayBeRounded } from '../../../base/writable.js';

/** Well below the limit of depth, and above any ordinary manifest. A cycle ends here too. */
const PLAIN_DEPTH = 32;

/**
 * The quick copy of what user code returned: what `copyToWrite` and then `withoutNulls` would give, in one walk.
 * It gives nothing where those must decide: for a null, a date, an instance of a class, or a value that they refuse.
 */
export function plainCopy(object: JsonObject): JsonObject | undefined {
  return copy(object, PLAIN_DEPTH, { values: MAX_VALUES }) as JsonObject | undefined;
}

function copy(value: unknown, depth: number, room: { values: number }): unknown {
  if (--room.values < 0) return undefined;
  if (typeof value === 'string') return value.isWellFormed() ? value : undefined;
  if (typeof value === 'boolean') return value;
  // Adding zero turns -0 into 0, as JSON does.
  if (typeof value === 'number') return Number.isFinite(value) && !mayBeRounded(value) ? value + 0 : undefined;
  if (typeof value !== 'object' || value === null || depth === 0 || 'toJSON' in value) return undefined;
  if (Array.isArray(value)) {
    const items: unknown[] = [];
    for (let index = 0; index < value.length; index++) {
      const item = copy(value[index], depth - 1, room);
      if (item === undefined) return undefined;
      items.push(item);
    }
    return items;
  }
  if (Object.getPrototypeOf(value) !== Object.prototype) return undefined;
  const fields: JsonObject = {};
  for (const key of Object.keys(value)) {
    const given = (value as JsonObject)[key];
    if (given === undefined) continue;
    const child = copy(given, depth - 1, room);
    if (child === undefined || key === '__proto__' || !key.isWellFormed()) return undefined;
    fields[key] = child;
  }
  return fields;
}
