import crypto from 'node:crypto';
import { isJsonObject, type JsonObject } from '../../../base/json.js';

/** 128 bits of the SHA-256 of a value's JSON, whatever the order of its keys. It is stored in users' clusters. */
export function digest(value: unknown): string {
  return digestOfText(JSON.stringify(value, inKeyOrder));
}

/** As `digest`, and quicker, for a value that holds nothing but JSON. A replacer keeps `JSON.stringify` slow. */
export function digestOfJson(value: JsonObject): string {
  return digestOfText(JSON.stringify(sortedCopy(value)));
}

function digestOfText(text: string): string {
  return crypto.hash('sha256', text).slice(0, 32);
}

function inKeyOrder(_key: string, value: unknown): unknown {
  if (!isJsonObject(value)) return value;
  const keys = Object.keys(value);
  const ordered = keys.every((key, index) => index === 0 || keys[index - 1]! < key);
  return ordered ? value : Object.fromEntries(keys.sort().map((key) => [key, value[key]]));
}

function sortedCopy(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(sortedCopy);
  // An assignment to `__proto__` would not make a key, except on an object without a prototype.
  const copy = (Object.hasOwn(value, '__proto__') ? Object.create(null) : {}) as JsonObject;
  for (const key of sortedKeys(value)) copy[key] = sortedCopy((value as JsonObject)[key]);
  return copy;
}

/** Most objects have a few keys, for which `Array.prototype.sort` takes longer to start than this takes to finish. */
function sortedKeys(object: object): string[] {
  const keys = Object.keys(object);
  if (keys.length > 16) return keys.sort();
  for (let next = 1; next < keys.length; next++) {
    const key = keys[next]!;
    let at = next;
    for (; at > 0 && keys[at - 1]! > key; at--) keys[at] = keys[at - 1]!;
    keys[at] = key;
  }
  return keys;
}
