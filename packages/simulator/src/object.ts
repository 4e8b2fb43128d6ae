import type { KubeObject } from '../../core/src/index.js';
import { field, isJsonObject, isTerminating, type JsonObject } from '../../core/src/internal.js';

/** An object of any kind. An object in the store is never changed. */
export type ApiObject = KubeObject & JsonObject;

/** Whether the object is being deleted, and this finalizer keeps it. */
export function isHeldBy(object: KubeObject | undefined, finalizer: string): boolean {
  return object !== undefined && isTerminating(object) && object.metadata.finalizers?.includes(finalizer) === true;
}

/** The value at a path such as `spec.selector`. */
export function valueAt(object: unknown, path: string): unknown {
  return path.split('.').reduce<unknown>(field, object);
}

/** Creates the missing objects along the path. `undefined` removes the value. */
export function setAt(object: JsonObject, path: string, value: unknown): void {
  const [key = '', ...rest] = path.split('.');
  if (rest.length > 0) {
    if (!isJsonObject(field(object, key))) {
      if (value === undefined) return;
      object[key] = {};
    }
    setAt(object[key] as JsonObject, rest.join('.'), value);
  } else if (value === undefined) delete object[key];
  else object[key] = value;
}

/** As the server writes a time: to the second. */
export function timestamp(date: Date): string {
  return date.toISOString().replace(/\.\d+Z$/, 'Z');
}
