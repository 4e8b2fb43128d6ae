import { dereference, validate, type OutputUnit, type Schema } from '@cfworker/json-schema';
import {
  field,
  fromPointer,
  isJsonObject,
  sameJson,
  factsOfField,
  INT_OR_STRING,
  showPath,
  type JsonObject,
  type FieldFacts,
} from '../../../core/src/internal.js';
import { itemMember } from '../fields/paths.js';
import type { ApiObject } from '../object.js';
import { duplicateValue, invalidValue, requiredValue, type Cause } from '../refusal.js';
import { aboutPattern, formatOfPattern } from './pattern.js';

const PLAIN_KEYWORDS = [
  ...['enum', 'required', 'multipleOf', 'minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum'],
  ...['minLength', 'maxLength', 'minItems', 'maxItems', 'minProperties', 'maxProperties'],
];
/** The formats that the library and the server understand alike. */
const FORMATS: readonly unknown[] = ['date', 'date-time', 'ipv4', 'ipv6', 'uuid'];
/** Errors under these keywords only say that something below them failed. */
const SUMMARIES = ['properties', 'additionalProperties', 'items', 'allOf', 'if'];

/** Checks objects against a CRD's schema, CEL rules aside. */
export function schemaValidator(
  openApi: JsonObject,
  facts: FieldFacts,
): (object: ApiObject, old: ApiObject | undefined) => Cause[] {
  const schema = toJsonSchema(openApi);
  const lookup = dereference(schema);
  return (object, old) => {
    const { name, generateName } = object.metadata;
    const instance = { ...object, metadata: { name, ...(generateName && { generateName }) } };
    const { errors } = validate(instance, schema, '4', lookup, false);
    const causes = errors.flatMap((error) => causeOf(error, object, old, facts));
    return old && duplicatesIn(old, facts, []).length > 0 ? causes : [...causes, ...duplicatesIn(object, facts, [])];
  };
}

function toJsonSchema(openApi: JsonObject): Schema {
  const schema: JsonObject = Object.fromEntries(
    Object.entries(openApi).filter(([key]) => PLAIN_KEYWORDS.includes(key)),
  );
  const { type, nullable, format, pattern, properties } = openApi;
  const types = openApi[INT_OR_STRING] ? ['integer', 'string'] : type ? [type] : undefined;
  if (types) schema['type'] = nullable ? [...types, 'null'] : types;
  if (FORMATS.includes(format)) schema['format'] = format;
  if (isJsonObject(properties)) {
    const entries = Object.entries(properties).map(([key, property]) => [key, toJsonSchema(property as JsonObject)]);
    schema['properties'] = Object.fromEntries(entries);
  }
  for (const key of ['items', 'additionalProperties', 'not']) {
    const child = openApi[key];
    if (isJsonObject(child)) schema[key] = toJsonSchema(child);
  }
  const combined: JsonObject = {};
  for (const key of ['allOf', 'anyOf', 'oneOf']) {
    const children = openApi[key];
    if (Array.isArray(children)) combined[key] = children.map(toJsonSchema);
  }
  if (typeof pattern === 'string') {
    combined['allOf'] = [...((combined['allOf'] ?? []) as Schema[]), { format: formatOfPattern(pattern) }];
  }
  // The server skips the combinators for a null.
  return { ...schema, ...(nullable ? { if: { type: 'null' }, else: combined } : combined) };
}

function causeOf(error: OutputUnit, object: ApiObject, old: ApiObject | undefined, facts: FieldFacts): Cause[] {
  if (SUMMARIES.includes(error.keyword) || /\/(anyOf|oneOf)\/\d+\//.test(error.keywordLocation)) return [];
  const path: (string | number)[] = [];
  let value: unknown = object;
  let before: unknown = old;
  let here: FieldFacts | undefined = facts;
  // An update may keep a value that the schema no longer allows, as long as it does not touch it.
  let untouched = false;
  for (const key of fromPointer(decodeURI(error.instanceLocation.slice(1)))) {
    if (Array.isArray(value)) {
      const list: FieldFacts | undefined = here;
      const item: unknown = value[Number(key)];
      const candidates: unknown[] = list?.keys && Array.isArray(before) ? before : [];
      before = candidates.find((other) => itemMember(other, list!) === itemMember(item, list!));
      [value, here] = [item, list?.items];
      path.push(Number(key));
    } else {
      [value, before, here] = [field(value, key), field(before, key), factsOfField(here, key)];
      path.push(key);
    }
    untouched ||= sameJson(value, before);
  }
  if (untouched) return [];
  const missing = error.keyword === 'required' ? /"(.*)"/.exec(error.error)?.[1] : undefined;
  if (missing !== undefined) return [requiredValue(showPath([...path, missing]))];
  return [invalidValue(showPath(path), value, aboutPattern(error.error))];
}

function duplicatesIn(value: unknown, facts: FieldFacts | undefined, path: (string | number)[]): Cause[] {
  if (!facts || facts.struct) return [];
  if (isJsonObject(value)) {
    return Object.entries(value).flatMap(([key, child]) =>
      duplicatesIn(child, factsOfField(facts, key), [...path, key]),
    );
  }
  if (!Array.isArray(value)) return [];
  const seen = new Set<string>();
  return value.flatMap((item, index) => {
    const member = facts.keys || facts.set ? itemMember(item, facts) : String(index);
    if (seen.has(member)) return [duplicateValue(showPath([...path, index]), item)];
    seen.add(member);
    return duplicatesIn(item, facts.items, [...path, index]);
  });
}
