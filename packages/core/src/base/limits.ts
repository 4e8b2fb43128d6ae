/**
 * The limits of one object. Each object is measured once, as it comes in. One that is past a limit is marked, and loses
 * what lies too deep, so that all other code may walk any object by recursion.
 */
import type { KubeObject } from '../api/object.js';
import { showPath, type FieldPath } from './field-path.js';
import { field, isJsonObject, type JsonObject } from './json.js';
import { nameOf } from './objects.js';

/** Maps and lists inside each other, the object itself included. */
export const MAX_DEPTH = 200;
/** Maps, lists and scalars in one object. */
export const MAX_VALUES = 250_000;

/** managedFields mirror the object, a few levels further down. */
const MANAGED_FIELDS_DEPTH = MAX_DEPTH + 8;
const SHOWN_SEGMENTS = 6;
const EXCESS = Symbol('excess');

type Segments = (string | number)[];

/** A read of an object that is past a limit. */
export class PastLimitError extends Error {}

/** A sentence that says which limit an object from the server is past, and where. It takes constant time. */
export function excessOf(object: KubeObject): string | undefined {
  return (object as { [EXCESS]?: string })[EXCESS];
}

/** Gives the object back, or throws if it is past a limit. */
export function withinLimits<T extends KubeObject | undefined>(object: T): T {
  const excess = object && excessOf(object);
  if (excess) throw unreadable(object, excess);
  return object;
}

/** Measures an object that has just been parsed. If it is past a limit, it is marked and cut in place. */
export function enforceLimits<T extends KubeObject>(object: T): T {
  if (countValues(object, MAX_DEPTH) <= MAX_VALUES || excessOf(object)) return object;
  const excess = findExcess(object);
  if (!excess) return object;
  const refuse = refusalFor(object, excess);
  // The engine walks managedFields, so there only writing the cut part fails.
  const unwritable = Object.defineProperty(() => undefined, 'toJSON', { value: refuse });
  const { managedFields } = object.metadata;
  cutBelow(managedFields, MANAGED_FIELDS_DEPTH - 2, unwritable);
  cutBelow(object, MAX_DEPTH, cutValue(refuse), managedFields);
  return markExcess(object, excess);
}

export function markExcess<T extends object>(object: T, excess: string): T {
  return Object.defineProperty(object, EXCESS, { value: excess });
}

/** Stands for a value that was cut. Our own walks pass it on as a scalar. Looking into it, or writing it, throws. */
export function cutValue(refuse: () => never): unknown {
  return new Proxy(() => undefined, { get: refuse, has: refuse, ownKeys: refuse, apply: refuse });
}

/** For a copy of the cluster, from which nothing is written back. It is still too deep, so a read cuts it again. */
export function withEmptyCuts<T extends KubeObject>(object: T): T {
  const fill = (value: unknown): unknown => {
    if (typeof value === 'function') return {};
    if (Array.isArray(value)) return value.map(fill);
    return isJsonObject(value)
      ? Object.fromEntries(Object.entries(value).map(([key, one]) => [key, fill(one)]))
      : value;
  };
  return excessOf(object) ? (fill(object) as T) : object;
}

export function refusalFor(object: KubeObject, excess: string): () => never {
  return () => {
    throw unreadable(object, excess);
  };
}

function unreadable(object: KubeObject, excess: string): Error {
  return new PastLimitError(`${nameOf(object)} cannot be read: ${excess}`);
}

/** As `excessOf`, for a value that has not been measured. `path` is where it lies in its object. */
export function findExcess(value: unknown, path: FieldPath = []): string | undefined {
  const room = MAX_DEPTH - path.length;
  if (countValues(value, room) <= MAX_VALUES) return undefined;
  const managedFields = field(field(value, 'metadata'), 'managedFields');
  if (countValues(managedFields, MANAGED_FIELDS_DEPTH - 2) === Infinity) {
    return tooDeep([...path, ...(pathBelow(value, room, managedFields) ?? ['metadata', 'managedFields'])]);
  }
  const deep = pathBelow(value, room, managedFields);
  if (deep) return tooDeep([...path, ...deep]);
  const values = countValues(value, MANAGED_FIELDS_DEPTH);
  return values > MAX_VALUES ? tooLarge(values, [...path, ...pathOfMost(value, values)]) : undefined;
}

function tooDeep(path: FieldPath): string {
  const shown = showPath(path.slice(0, SHOWN_SEGMENTS)) + (path.length > SHOWN_SEGMENTS ? '…' : '');
  return `${shown} is nested deeper than the limit of ${MAX_DEPTH} levels. Flatten that value, or store it as a string.`;
}

export function tooLarge(values: number, pathOfMost: FieldPath): string {
  const where = pathOfMost.length > 0 ? `, most of them in ${showPath(pathOfMost)}` : '';
  return `It has ${values} values${where}, and the limit is ${MAX_VALUES}. Split it, or store that data as a string.`;
}

/** Infinity where maps and lists are nested more than `room` deep. */
function countValues(value: unknown, room: number): number {
  if (typeof value !== 'object' || value === null) return 1;
  if (room === 0) return Infinity;
  let count = 1;
  if (Array.isArray(value)) {
    for (let index = 0; index < value.length && count !== Infinity; index++) {
      count += countValues(value[index], room - 1);
    }
  } else {
    for (const key in value) {
      const child = (value as JsonObject)[key];
      count += typeof child === 'object' ? countValues(child, room - 1) : 1;
      if (count === Infinity) break;
    }
  }
  return count;
}

function keysOf(value: object): Iterable<string | number> {
  return Array.isArray(value) ? value.keys() : Object.keys(value);
}

/** The path of the first map or list that lies more than `room` deep. */
function pathBelow(value: unknown, room: number, except: unknown): Segments | undefined {
  if (typeof value !== 'object' || value === null || value === except) return undefined;
  if (room === 0) return [];
  for (const key of keysOf(value)) {
    const below = pathBelow((value as JsonObject)[key], room - 1, except);
    if (below) return [key, ...below];
  }
  return undefined;
}

function pathOfMost(value: unknown, values: number, segments = SHOWN_SEGMENTS): Segments {
  if (segments === 0 || !isJsonObject(value)) return [];
  const key = Object.keys(value).find((one) => countValues(value[one], MANAGED_FIELDS_DEPTH) > values / 2);
  return key === undefined ? [] : [key, ...pathOfMost(value[key], values, segments - 1)];
}

function cutBelow(value: unknown, room: number, replacement: unknown, except?: unknown): void {
  if (typeof value !== 'object' || value === null) return;
  for (const key of keysOf(value)) {
    const child = (value as JsonObject)[key];
    if (typeof child !== 'object' || child === null || child === except) continue;
    if (room === 1) (value as JsonObject)[key] = replacement;
    else cutBelow(child, room - 1, replacement, except);
  }
}
