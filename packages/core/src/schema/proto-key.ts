import { isJsonObject } from '../base/json.js';

const PROTO = '__proto__';

/** Whether any map in a JSON value has `__proto__` as a key of its own. */
export function hasProtoKey(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  if (Array.isArray(value)) return value.some(hasProtoKey);
  for (const key in value) if (key === PROTO || hasProtoKey((value as Record<string, unknown>)[key])) return true;
  return false;
}

/** A name that occurs nowhere in the value. It has the length and the sort of characters that `__proto__` has. */
export function aliasFor(value: unknown): string {
  const taken = new Set<string>();
  const note = (text: string): void => {
    for (const [, name] of text.matchAll(/(?=(__[a-z]{5}__))/g)) taken.add(name!);
  };
  const visit = (node: unknown): void => {
    if (typeof node === 'string') note(node);
    if (typeof node === 'object' && node !== null) Object.entries(node).flat().forEach(visit);
  };
  visit(value);
  for (let number = 0; ; number++) {
    const digits = [...number.toString(26).padStart(5, '0')];
    const alias = `__${digits.map((digit) => String.fromCharCode(122 - parseInt(digit, 26))).join('')}__`;
    if (!taken.has(alias)) return alias;
  }
}

/** A copy in which each key `__proto__` has the alias as its name. */
export function withAlias(value: unknown, alias: string): unknown {
  if (Array.isArray(value)) return value.map((item) => withAlias(item, alias));
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, child]) => [key === PROTO ? alias : key, withAlias(child, alias)]),
  );
}

/** Undoes `withAlias`, in strings too, since a transform or a message may have made one from a key. */
export function withoutAlias<T>(value: T, alias: string): T {
  if (typeof value === 'string') return value.replaceAll(alias, PROTO) as T;
  if (Array.isArray(value)) return value.map((item: unknown) => withoutAlias(item, alias)) as T;
  if (!isJsonObject(value) || !isPlain(value)) return value;
  return Object.fromEntries(Object.entries(value).map((entry) => withoutAlias(entry, alias))) as T;
}

/** A transform may give a Date, say, which a copy would destroy. */
function isPlain(value: object): boolean {
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}
