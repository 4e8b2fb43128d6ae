import type { FieldPath } from '../base/field-path.js';
import { copyJson, field, isJsonObject, type JsonObject } from '../base/json.js';

export const PRESERVE = 'x-kubernetes-preserve-unknown-fields';
export const INT_OR_STRING = 'x-kubernetes-int-or-string';
export const RULES = 'x-kubernetes-validations';

// A structural schema says what exists outside `anyOf`, `oneOf` and `allOf`, and only what is valid inside them.
export const VALIDATION =
  /^(?:enum|pattern|format|required|multipleOf|not|(?:all|any|one)Of|(?:exclusiveM|m)(?:in|ax)(?:imum|Length|Items|Properties))$/;

/** The subset of OpenAPI that a CRD may hold. */
export interface Structural extends JsonObject {
  type?: 'object' | 'array' | 'string' | 'integer' | 'number' | 'boolean';
  properties?: Record<string, Structural>;
  additionalProperties?: Structural;
  items?: Structural;
  required?: string[];
  enum?: unknown[];
  allOf?: Structural[];
  anyOf?: Structural[];
  oneOf?: Structural[];
}

/** Any JSON value. Without `nullable`, the server would drop a null. */
export function anything(): Structural {
  return { [PRESERVE]: true, nullable: true };
}

export function isAnything(schema: Structural): boolean {
  return schema.type === undefined && schema[PRESERVE] === true;
}

export function propertyOf(schema: Structural, key: string): Structural | undefined {
  return (field(schema.properties, key) as Structural | undefined) ?? schema.additionalProperties;
}

/** The server drops an empty `properties` or `required`, after which the CRD would never compare as installed. */
export function objectOf(properties: [string, Structural][], required: string[]): Structural {
  return {
    type: 'object',
    ...(properties.length > 0 && { properties: Object.fromEntries(properties) }),
    ...(required.length > 0 && { required }),
  };
}

/** Adds validation keywords. Where one is taken already, they go under `allOf`. */
export function constrain(schema: Structural, constraints: Structural): Structural {
  return Object.keys(constraints).some((keyword) => keyword in schema)
    ? { ...schema, allOf: [...(schema.allOf ?? []), constraints] }
    : { ...schema, ...constraints };
}

/** The server refuses null against any `enum`, even one that lists it, but skips `allOf` for a null. */
export function orNull({ enum: values, ...schema }: Structural): Structural {
  return { ...schema, nullable: true, ...(values && { allOf: [...(schema.allOf ?? []), { enum: values }] }) };
}

/** A copy as the server would store it: defaults filled in, and unknown keys dropped unless `keepUnknown` says so. */
export function asStored(
  schema: Structural,
  value: unknown,
  keepUnknown: (path: FieldPath) => boolean = () => false,
  path: FieldPath = [],
): unknown {
  if (Array.isArray(value)) {
    const { items } = schema;
    return items ? value.map((item, index) => asStored(items, item, keepUnknown, [...path, index])) : value;
  }
  if (!isJsonObject(value) || (schema.type !== 'object' && !schema.properties)) return value;
  const keys = Object.keys(value);
  for (const key in schema.properties) if (!Object.hasOwn(value, key)) keys.push(key);
  const entries: [string, unknown][] = [];
  for (const key of keys) {
    const given = field(value, key);
    const property = propertyOf(schema, key);
    let stored: unknown;
    if (property) {
      stored = given === undefined || (given === null && !property.nullable) ? copyJson(property.default) : given;
      if (typeof stored === 'object') stored = asStored(property, stored, keepUnknown, [...path, key]);
    } else if (schema[PRESERVE] || keepUnknown([...path, key])) {
      stored = given;
    }
    if (stored !== undefined) entries.push([key, stored]);
  }
  return Object.fromEntries(entries);
}
