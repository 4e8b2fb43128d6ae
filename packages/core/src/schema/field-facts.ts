import { field, isJsonObject, type JsonObject } from '../base/json.js';
import { builtInFacts } from './field-facts-built-in.js';
import { factsOfField, FREE_FORM, type FieldFacts, type ScalarType } from './field-facts-model.js';

export { builtInFacts } from './field-facts-built-in.js';
export { factsOfField, isAtomic, isServerDefault, isZero, type FieldFacts } from './field-facts-model.js';

/** The facts of a custom kind, from the `openAPIV3Schema` of its CRD. */
export function schemaFacts(openApiV3Schema: JsonObject): FieldFacts {
  return readSchema({ ...openApiV3Schema, 'x-kubernetes-embedded-resource': true });
}

// Every scalar is compared as it is: the server stores a custom resource's quantities, times and zeros unchanged.
function readSchema(schema: JsonObject): FieldFacts {
  const common = { default: schema['default'], nullable: schema['nullable'] === true };
  const { type, items } = schema;
  if (type === 'array') {
    return {
      ...common,
      items: isJsonObject(items) ? readSchema(items) : FREE_FORM,
      keys: schema['x-kubernetes-list-map-keys'] as string[] | undefined,
      set: schema['x-kubernetes-list-type'] === 'set',
    };
  }
  if (schema['x-kubernetes-int-or-string'] === true) return { ...common, scalar: 'intOrString' };
  if (typeof type === 'string' && type !== 'object') return { ...common, scalar: type as ScalarType };
  return { ...common, ...readObject(schema), items: type === undefined ? FREE_FORM : undefined };
}

function readObject(schema: JsonObject): FieldFacts {
  const properties = Object.entries((schema['properties'] ?? {}) as Record<string, JsonObject>);
  const fields = new Map(properties.map(([key, property]) => [key, readSchema(property)]));
  if (schema['x-kubernetes-embedded-resource'] === true) {
    for (const key of ['apiVersion', 'kind', 'metadata']) {
      fields.set(key, factsOfField(builtInFacts('v1', 'ConfigMap'), key) ?? FREE_FORM);
    }
  }
  const additional = field(schema, 'additionalProperties');
  const open = additional === true || schema['x-kubernetes-preserve-unknown-fields'] === true;
  return {
    fields,
    values: isJsonObject(additional) ? readSchema(additional) : open ? FREE_FORM : undefined,
    atomic: schema['x-kubernetes-map-type'] === 'atomic',
  };
}
