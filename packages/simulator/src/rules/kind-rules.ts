import type { KubeObject } from '../../../core/src/index.js';
import { sameJson } from '../../../core/src/internal.js';
import { valueAt } from '../object.js';
import { invalidValue, type Cause } from '../refusal.js';
import type { Allocator } from '../storage/addresses.js';

export interface RuleContext<T> {
  /** Undefined at creation. */
  readonly old: T | undefined;
  readonly addresses: Allocator;
}

/** What one built-in kind adds to a write of the object itself. */
export interface KindRules<T extends KubeObject = KubeObject> {
  /** Changes the object in place, after ownership has been recorded: nobody owns what it sets. */
  prepare?(object: T, context: RuleContext<T>): void;
  validate?(object: T, context: RuleContext<T>): Cause[];
  /** Replaces the other rules, for a write to the status subresource. */
  readonly status?: KindRules<T>;
}

export function immutable(object: object, old: object | undefined, ...paths: readonly string[]): Cause[] {
  return paths
    .filter((path) => old && !sameJson(valueAt(object, path), valueAt(old, path)))
    .map((path) => invalidValue(path, valueAt(object, path), 'field is immutable'));
}

/** Whether two structs differ outside these keys. */
export function differsBeyond(a: object | undefined, b: object | undefined, keys: readonly string[]): boolean {
  const blank = Object.fromEntries(keys.map((key) => [key, undefined]));
  return !sameJson({ ...a, ...blank }, { ...b, ...blank });
}

export function oneOf(path: string, value: unknown, allowed: readonly string[]): Cause[] {
  if (allowed.includes(value as string)) return [];
  const message = `Unsupported value: ${JSON.stringify(value)}: supported values: "${allowed.join('", "')}"`;
  return [{ reason: 'FieldValueNotSupported', field: path, message }];
}

export function portFaults(path: string, port: number): Cause[] {
  return port >= 1 && port <= 65_535 ? [] : [invalidValue(path, port, 'must be between 1 and 65535, inclusive')];
}
