import { isJsonObject, type JsonObject } from '../base/json.js';
import { factsOfField, type FieldFacts } from '../schema/field-facts.js';
import { isStated } from './compare.js';

/**
 * An object without the nulls that stand for no value, as an empty key in YAML does. An apply would take such a field
 * from its owner, and on a custom resource be refused for it. Of a kind without facts, every null field goes.
 */
export function withoutNulls(object: JsonObject, kindFacts: FieldFacts | undefined): JsonObject {
  function clean(value: unknown, facts: FieldFacts | undefined): unknown {
    if (Array.isArray(value)) return value.map((item) => clean(item, facts?.items));
    if (!isJsonObject(value)) return value;
    const copy = { ...value };
    for (const key of Object.keys(copy)) {
      const child = copy[key];
      if (typeof child !== 'object') continue;
      const below = factsOfField(facts, key);
      if (child !== null) copy[key] = clean(child, below);
      else if (!kindFacts || !isStated(child, below)) delete copy[key];
    }
    return copy;
  }
  return clean(object, kindFacts) as JsonObject;
}
