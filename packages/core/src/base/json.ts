export type JsonObject = Record<string, unknown>;

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** An own property, so that a key such as `constructor` in somebody's data is only a key. */
export function field(value: unknown, key: string): unknown {
  return isJsonObject(value) && Object.hasOwn(value, key) ? value[key] : undefined;
}

/** Freezes a JSON value in place, all the way down. */
export function deepFreeze<T>(value: T): T {
  if (typeof value !== 'object' || value === null || Object.isFrozen(value)) return value;
  Object.freeze(value);
  if (Array.isArray(value)) {
    for (let index = 0; index < value.length; index++) deepFreeze(value[index]);
  } else {
    for (const key in value) if (typeof value[key] === 'object') deepFreeze(value[key]);
  }
  return value;
}

/** A private copy, as the server would receive it: no `undefined`, and dates as text. */
export function copyJson<T>(value: T): T {
  return value === undefined ? value : (JSON.parse(JSON.stringify(value)) as T);
}

/** As `copyJson`, and quicker, for a value that was parsed from JSON. */
export function copyParsed<T>(value: T): T {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(copyParsed) as T;
  // A spread is slow where objects of many shapes pass. But only a spread copies `__proto__` as a key.
  const copy = (Object.hasOwn(value, '__proto__') ? { ...value } : {}) as JsonObject;
  for (const key in value) {
    const child = value[key];
    copy[key] = typeof child === 'object' && child !== null ? copyParsed(child) : child;
  }
  return copy as T;
}

/**
 * As `{ ...base, ...more }`, for what is done for every object or request. On Node 20, a literal that begins with a
 * spread and adds to it gets a new hidden class each time, which slows all code that reads it and fills the old heap.
 */
export function extended<Base extends object, const More extends object>(base: Base, more: More): Base & More {
  return { ...{}, ...base, ...more };
}

/** The paths at which two JSON values differ. Lists of different lengths differ as a whole. */
export function changedPaths(a: unknown, b: unknown, from: readonly string[] = []): (readonly string[])[] {
  const changed: string[][] = [];
  const path = [...from];
  const compareChild = (key: string | number, was: unknown, is: unknown): void => {
    if (was === is) return;
    path.push(String(key));
    compare(was, is);
    path.pop();
  };
  const compare = (was: unknown, is: unknown): void => {
    if (Array.isArray(was) && Array.isArray(is) && was.length === is.length) {
      was.forEach((item, index) => compareChild(index, item, is[index]));
    } else if (isJsonObject(was) && isJsonObject(is)) {
      for (const key of Object.keys(was)) compareChild(key, was[key], field(is, key));
      for (const key of Object.keys(is)) if (!Object.hasOwn(was, key)) compareChild(key, undefined, is[key]);
    } else if (was !== is) {
      changed.push([...path]);
    }
  };
  compare(a, b);
  return changed;
}

/** Equality of JSON values. Unlike `isDeepStrictEqual`, it ignores prototypes and keys that hold `undefined`. */
export function sameJson(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (Array.isArray(a)) return Array.isArray(b) && a.length === b.length && a.every((item, i) => sameJson(item, b[i]));
  if (!isJsonObject(a) || !isJsonObject(b)) return false;
  return (
    Object.keys(a).every((key) => sameJson(a[key], field(b, key))) &&
    Object.keys(b).every((key) => b[key] === undefined || Object.hasOwn(a, key))
  );
}

/** An RFC 6901 pointer. */
export function toPointer(segments: readonly (string | number)[]): string {
  return segments.map((segment) => `/${String(segment).replaceAll('~', '~0').replaceAll('/', '~1')}`).join('');
}

export function fromPointer(pointer: string): string[] {
  return pointer
    .split('/')
    .slice(1)
    .map((segment) => segment.replaceAll('~1', '/').replaceAll('~0', '~'));
}
