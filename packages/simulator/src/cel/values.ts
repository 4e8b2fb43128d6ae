import { field, isJsonObject, propertyOf, type Structural } from '../../../core/src/internal.js';

const UNORDERED = Symbol('unordered');
const ESCAPES: Readonly<Record<string, string>> = Object.freeze({
  __: '__underscores__',
  '.': '__dot__',
  '-': '__dash__',
  '/': '__slash__',
});

/** A value of one of Kubernetes' own CEL types. */
export class Opaque {
  constructor(
    readonly type: 'quantity' | 'url' | 'ip' | 'cidr',
    readonly value: bigint | string,
  ) {}
}

/** A JSON value with the CEL types that its schema gives it. */
export function toCel(value: unknown, schema: Structural, durationOf: (text: string) => unknown): unknown {
  if (typeof value === 'number') return schema.type !== 'number' && Number.isInteger(value) ? BigInt(value) : value;
  if (typeof value === 'string') return fromString(value, schema.format, durationOf);
  if (Array.isArray(value)) {
    const items = value.map((item) => toCel(item, schema.items ?? {}, durationOf));
    const isAtomic = (schema['x-kubernetes-list-type'] ?? 'atomic') === 'atomic';
    return isAtomic ? items : Object.assign(items, { [UNORDERED]: true });
  }
  if (!isJsonObject(value)) return value;
  const fields = { ...value };
  if (schema['x-kubernetes-embedded-resource'] && value.metadata) {
    fields.metadata = { name: field(value.metadata, 'name'), generateName: field(value.metadata, 'generateName') };
  }
  const map = new Map<string, unknown>();
  for (const [key, child] of Object.entries(fields)) {
    const isDeclared = field(schema.properties, key) !== undefined;
    if (child === undefined || (child === null && isDeclared)) continue;
    const name = isDeclared ? key.replace(/__|[./-]/g, (found) => ESCAPES[found]!) : key;
    map.set(name, toCel(child, propertyOf(schema, key) ?? {}, durationOf));
  }
  return map;
}

function fromString(text: string, format: unknown, durationOf: (text: string) => unknown): unknown {
  if (format === 'date' || format === 'date-time') return new Date(text);
  if (format === 'byte') return new Uint8Array(Buffer.from(text, 'base64'));
  if (format !== 'duration') return text;
  try {
    return durationOf(text);
  } catch {
    // The format has more spellings than CEL's own function, such as `3 days`.
    throw new Error("a duration is not in Go's notation");
  }
}

/** Whether it is a list of the type `set` or `map`. */
export function isUnordered(value: unknown): boolean {
  return Array.isArray(value) && UNORDERED in value;
}

/** Undefined for what is not a map. The library makes a plain object of a literal. */
export function entriesOf(value: unknown): [unknown, unknown][] | undefined {
  if (value instanceof Map) return [...value];
  return isJsonObject(value) && Object.getPrototypeOf(value) === Object.prototype ? Object.entries(value) : undefined;
}

/** As Kubernetes compares: the order does not count if the left side is a set or a list with keys. */
export function equal(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (a == null || b == null) return false;
  if (Array.isArray(a)) {
    if (!Array.isArray(b) || a.length !== b.length) return false;
    return a.every((item, index) => equal(item, b[index]) || (isUnordered(a) && b.some((other) => equal(item, other))));
  }
  if (a instanceof Opaque) return b instanceof Opaque && a.type === b.type && a.value === b.value;
  if (a instanceof Uint8Array) return b instanceof Uint8Array && Buffer.compare(a, b) === 0;
  const [left, right] = [entriesOf(a), entriesOf(b)];
  if (left && right) {
    const others = new Map(right.map(([key, value]) => [String(key), value]));
    return left.length === right.length && left.every(([key, value]) => equal(value, others.get(String(key))));
  }
  // Numbers of different types, times and durations.
  const [x, y] = [a.valueOf(), b.valueOf()];
  return isNumeric(x) && isNumeric(y) && x <= y && x >= y;
}

function isNumeric(value: unknown): value is number | bigint {
  return typeof value === 'number' || typeof value === 'bigint';
}
