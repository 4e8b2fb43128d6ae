import { copyJson, isJsonObject, FREE_FORM, factsOfField, type FieldFacts } from '../../../core/src/internal.js';
import type { ApiObject } from '../object.js';

export interface CustomDecoding {
  /** Default true. */
  readonly defaults?: boolean;
  /** The result of an apply keeps its nulls, so that validation meets them. */
  readonly keepNulls?: boolean;
}

/** Prunes and defaults a custom object. The result shares its metadata and free-form values with `object`. */
export function decodeCustom(object: ApiObject, facts: FieldFacts, options: CustomDecoding = {}): ApiObject {
  return decode(object, facts, options) as ApiObject;
}

function decode(value: unknown, facts: FieldFacts, options: CustomDecoding): unknown {
  if (facts === FREE_FORM || facts.struct === 'ObjectMeta') return value;
  const { items } = facts;
  if (Array.isArray(value)) return items ? value.map((item) => decode(item, items, options)) : value;
  if (!isJsonObject(value) || !facts.fields) return value;

  const entries: [string, unknown][] = [];
  const keys = new Set([...Object.keys(value), ...(options.defaults === false ? [] : facts.fields.keys())]);
  for (const key of keys) {
    const below = factsOfField(facts, key);
    if (!below) continue;
    let child = Object.hasOwn(value, key) ? value[key] : undefined;
    if (child === undefined || (child === null && !below.nullable)) {
      if (below.default !== undefined && !below.struct) child = copyJson(below.default);
      else if (!options.keepNulls) child = undefined;
    }
    if (child !== undefined) entries.push([key, decode(child, below, options)]);
  }
  return Object.fromEntries(entries);
}
