import { field, isJsonObject, sameJson, type JsonObject } from '../base/json.js';
import { fieldsOfAll, managedEntries, type FieldSet } from '../match/field-set.js';
import { schemaOf } from '../schema/define-resource.js';
import { propertyOf, type Structural } from '../schema/structural.js';
import { assemble, convertOnce, type Step } from './conversion-step.js';

/**
 * To learn what an apply removes, the server takes that manager's fields out of the object and has the rest converted.
 * Such a fragment lacks required fields and, unlike a stored object, either its managedFields or something that they
 * name. It is never stored: the server looks only at which fields the answer has.
 */
export function isFragment(object: JsonObject, step: Step): boolean {
  const own = managedEntries(object).filter(({ apiVersion }) => apiVersion === object.apiVersion);
  const cut = field(object.metadata, 'managedFields') === undefined || lacksPartOf(fieldsOfAll(own), object);
  return cut && !sameJson(object, completed(object, step));
}

function lacksPartOf(set: FieldSet, value: unknown): boolean {
  return Object.entries(set).some(([member, below]) => {
    if (!member.startsWith('f:')) return false;
    const child = field(value, member.slice(2));
    return child === undefined || lacksPartOf(below, child);
  });
}

/** Converters are written for whole objects, so one that trips over a gap is asked again with blanks in the gaps. */
export function convertFragment(fragment: JsonObject, step: Step): JsonObject {
  try {
    return convertOnce(fragment, step);
  } catch {
    if (fragment.spec != null) return convertOnce(completed(fragment, step), step);
  }
  try {
    return { ...convertOnce(completed(fragment, step), step), spec: undefined };
  } catch {
    // The manager that is applying owned the whole spec, so nothing else is at stake.
    return assemble(fragment, {}, step);
  }
}

function completed(object: JsonObject, { source }: Step): JsonObject {
  const schema: Structural = schemaOf(source.type)?.openApi ?? {};
  return withBlanks({ ...object, spec: object.spec ?? {} }, schema) as JsonObject;
}

function withBlanks(value: unknown, schema: Structural): unknown {
  if (Array.isArray(value)) return value.map((item) => withBlanks(item, schema.items ?? {}));
  if (!isJsonObject(value)) return value;
  const missing = Object.entries(schema.properties ?? {})
    .filter(([key]) => field(value, key) === undefined)
    .filter(([key, property]) => schema.required?.includes(key) || property.default !== undefined)
    .map(([key, property]) => [key, blankOf(property)] as const);
  return Object.fromEntries(
    [...Object.entries(value), ...missing].map(([key, child]) => [
      key,
      withBlanks(child, propertyOf(schema, key) ?? {}),
    ]),
  );
}

function blankOf(schema: Structural): unknown {
  const blanks: JsonObject = { object: {}, array: [], integer: 0, number: 0, boolean: false };
  return schema.default ?? schema.enum?.[0] ?? blanks[schema.type ?? ''] ?? '';
}
