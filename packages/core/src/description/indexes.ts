import type { KubeObject } from '../api/object.js';
import type { Index } from '../api/resource-index.js';
import { field } from '../base/json.js';
import { isPromise } from '../base/steps.js';

export function isIndex(value: unknown): value is Index {
  return typeof field(value, 'keysOf') === 'function' && field(value, 'resource') !== undefined;
}

/** Throws unless these are what `ctx.find` takes. */
export function assertFindable(index: unknown, key: unknown, reader = 'ctx'): void {
  if (!isIndex(index))
    throw new TypeError(`${reader}.find takes what \`defineIndex\` returns. For a whole kind, use ${reader}.list.`);
  if (typeof key !== 'string')
    throw new TypeError(`${reader}.find takes a string as its key, and was given ${typeof key}.`);
}

/** Throws if the index's function does, or if it returns anything but strings. Absent keys are left out. */
export function keysIn(index: Index, object: KubeObject): string[] {
  const returned: unknown = index.keysOf(object);
  // An async function's rejection would otherwise end the process.
  if (isPromise(returned)) Promise.resolve(returned).catch(() => undefined);
  const keys = [returned].flat().filter((key) => key !== undefined && key !== null);
  if (keys.every((key) => typeof key === 'string')) return keys;
  throw new KeyTypeError('It must return a string, a list of strings or undefined, and cannot be async.');
}

export class KeyTypeError extends TypeError {}
