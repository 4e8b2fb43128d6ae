import {
  asStored,
  field,
  INT_OR_STRING,
  isJsonObject,
  PRESERVE,
  sameJson,
  type JsonObject,
  type Structural,
} from '../../../../core/src/internal.js';

const EMBEDDED = 'x-kubernetes-embedded-resource';
const HOLD_ANY_VALUE: readonly string[] = Object.freeze([
  'default',
  'example',
  'enum',
  'not',
  'items',
  'additionalProperties',
]);
const EITHER_TYPE = Object.freeze([{ type: 'integer' }, { type: 'string' }]);

/**
 * One spelling for schemas that take and store the same objects. An integer counts as bounded by
 * what JavaScript can hold.
 */
export function canonical(given: unknown): Structural {
  if (!isJsonObject(given)) return {};
  const schema = flattened(given);
  if (schema[EMBEDDED]) {
    // The server keeps these whatever the schema says, but zod would strip them.
    const metadata = { type: 'object', ...(field(schema.properties, 'metadata') as object), [PRESERVE]: true };
    const implied = { apiVersion: { type: 'string' }, kind: { type: 'string' } };
    if (!schema[PRESERVE] || schema.properties?.metadata) {
      schema.properties = { ...implied, ...schema.properties, metadata } as Structural['properties'];
    }
  }
  if (schema.properties) {
    schema.properties = Object.fromEntries(
      Object.entries(schema.properties).map(([key, part]) => [key, canonical(part)]),
    );
  }
  for (const key of ['items', 'additionalProperties'] as const) {
    if (isJsonObject(schema[key])) schema[key] = canonical(schema[key]);
  }
  if (sameJson(schema.additionalProperties, { [PRESERVE]: true, nullable: true })) {
    delete schema.additionalProperties;
    schema[PRESERVE] = true;
  }
  if (schema.enum) schema.enum = [...new Set(schema.enum)];
  if (schema.default !== undefined) schema.default = asStored(schema, schema.default);
  // A default is filled in before anything is required.
  const required = [...new Set(schema.required)].filter(
    (key) => field(field(schema.properties, key), 'default') === undefined,
  );
  if (required.length > 0) schema.required = required.sort();
  else delete schema.required;
  return schema;
}

/** Without the keywords that say nothing, and with all of `allOf` that can stand beside the others. */
function flattened(given: JsonObject): Structural {
  const schema: Structural = Object.fromEntries(Object.entries(given).filter(([key, value]) => !isIdle(key, value)));
  const isInteger = given.type === 'integer' || given[INT_OR_STRING] === true;
  if (isInteger && !schema.exclusiveMinimum && Number(schema.minimum) <= Number.MIN_SAFE_INTEGER) delete schema.minimum;
  if (isInteger && !schema.exclusiveMaximum && Number(schema.maximum) >= Number.MAX_SAFE_INTEGER) delete schema.maximum;
  if (sameJson(schema.anyOf, EITHER_TYPE)) delete schema.anyOf;

  const rest: Structural[] = [];
  const parts = schema.allOf ?? [];
  delete schema.allOf;
  for (const { allOf = [], required = [], ...part } of parts.map(flattened)) {
    if (required.length > 0) schema.required = [...(schema.required ?? []), ...required];
    // The server skips `allOf` for a null, and the fields named there declare nothing.
    const stays = Object.keys(part).some(
      (key) => key in schema || key === 'properties' || key === 'items' || (key === 'enum' && schema.nullable),
    );
    if (stays) rest.push(part);
    else Object.assign(schema, part);
    rest.push(...allOf);
  }
  return rest.length > 0 ? { ...schema, allOf: rest } : schema;
}

function isIdle(key: string, value: unknown): boolean {
  if (value == null) return true;
  if (HOLD_ANY_VALUE.includes(key)) return key === 'example' && !value;
  if (value === 0) return /^min[A-Z]/.test(key);
  return !value || (typeof value === 'object' && Object.keys(value).length === 0);
}
