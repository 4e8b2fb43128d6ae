import { field, isJsonObject, type JsonObject } from '../../../core/src/internal.js';

const TYPES: readonly unknown[] = Object.freeze(['array', 'boolean', 'integer', 'number', 'object', 'string']);
/** The library's name for an index signature. It would write a property of that name without quotes. */
const INDEX_SIGNATURE = '[k: string]';

/**
 * Rebuilds a CRD's schema from the few keywords that shape a type. So the library never sees a `$ref` to follow, a
 * `tsType` to paste in, or a `title` to declare. `oneOf` and its like only validate in a CRD, and are left out too.
 */
export function plainSchema(schema: unknown): JsonObject {
  const description = field(schema, 'description');
  const shape = shapeOf(schema);
  return {
    ...(field(schema, 'nullable') === true ? { anyOf: [shape, { type: 'null' }] } : shape),
    ...(typeof description === 'string' && { description: asComment(description) }),
  };
}

function shapeOf(schema: unknown): JsonObject {
  if (field(schema, 'x-kubernetes-int-or-string') === true) return { type: ['number', 'string'] };
  const type = field(schema, 'type');
  if (!TYPES.includes(type)) return { tsType: 'unknown' };
  if (type === 'array') return { type, items: plainSchema(field(schema, 'items')) };
  if (type === 'object') return objectOf(schema);
  const values = [field(schema, 'enum') ?? []].flat().filter((value) => typeof value !== 'object');
  return values.length > 0 ? { type, enum: values } : { type };
}

function objectOf(schema: unknown): JsonObject {
  const properties = Object.entries(field(schema, 'properties') ?? {}).filter(([key]) => key !== INDEX_SIGNATURE);
  const required = field(schema, 'required');
  const values = field(schema, 'additionalProperties');
  if (properties.length === 0 && isJsonObject(values)) {
    return { type: 'object', additionalProperties: plainSchema(values) };
  }
  const keepsUnknown = ['preserve-unknown-fields', 'embedded-resource'].some((key) =>
    field(schema, `x-kubernetes-${key}`),
  );
  return {
    type: 'object',
    properties: Object.fromEntries(properties.map(([key, property]) => [key, plainSchema(property)])),
    required: properties.map(([key]) => key).filter((key) => Array.isArray(required) && required.includes(key)),
    additionalProperties: keepsUnknown || Boolean(values),
  };
}

/** The text can neither end its comment nor give the compiler a directive such as `@ts-ignore`. */
export function asComment(text: string): string {
  return text
    .trim()
    .replace(/[^\P{Cc}\n]|[\p{Bidi_Control}\p{Zl}\p{Zp}]/gu, ' ')
    .replaceAll('*/', '*\\/')
    .replace(/@(?=ts-|internal|jsx)/g, '\\@');
}
