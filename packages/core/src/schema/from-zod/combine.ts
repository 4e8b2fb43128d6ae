import { childPath } from '../../base/field-path.js';
import { field, isJsonObject, sameJson } from '../../base/json.js';
import { leaveToOperator, refuse, warn, type Place } from './place.js';
import { escapeRe2 } from './re2.js';
import {
  INT_OR_STRING,
  PRESERVE,
  RULES,
  VALIDATION,
  anything,
  constrain,
  isAnything,
  objectOf,
  orNull,
  type Structural,
} from '../structural.js';

/** The schema for a value that fits one of the options. */
export function unite(options: readonly Structural[], place: Place, discriminator?: string): Structural {
  const shared = outline(options, place);
  const branches = options.map((option) => beyond(option, shared));
  let schema = shared;
  if (isAnything(shared) || options.length === 1) return shared;
  if (options.every((option) => option.enum)) {
    schema = { ...shared, enum: [...new Set(options.flatMap((option) => option.enum))] };
  } else if (options.some((option) => option[INT_OR_STRING] && !option.enum)) {
    leaveToOperator(place, 'a further option beside an integer or string');
  } else if (shared[INT_OR_STRING]) {
    schema = intOrStringConstraints(options).reduce(constrain, shared);
  } else if (branches.every(isConstraining)) {
    // `oneOf` is safe only where the server can tell every two options apart.
    const tag = discriminator === undefined ? undefined : shared.properties?.[discriminator];
    schema = constrain(shared, { [tag && !isAnything(tag) && !tag.nullable ? 'oneOf' : 'anyOf']: branches });
  }
  return shared.nullable ? orNull(schema) : schema;
}

/** The fields and types of all the options, with only the rules that they have in common. */
function outline(options: readonly Structural[], place: Place): Structural {
  const [first = anything()] = options;
  if (options.every((option) => sameJson(option, first))) return first;
  const types = new Set(options.map((option) => (option[INT_OR_STRING] ? 'string' : option.type)));
  if (options.some((option) => option[INT_OR_STRING])) types.add('integer');
  if (types.has('number')) types.delete('integer');
  const isIntOrString = types.size === 2 && types.has('integer') && types.has('string');
  if (types.has(undefined) || (types.size > 1 && !isIntOrString)) {
    leaveToOperator(place, 'a union of different types');
    return anything();
  }

  const [type] = types;
  const shared: Structural = {
    ...Object.fromEntries(
      Object.entries(first).filter(([key, value]) => options.every((option) => sameJson(option[key], value))),
    ),
    ...(isIntOrString ? { [INT_OR_STRING]: true } : { type }),
    ...(options.some((option) => option.nullable) && { nullable: true }),
  };
  if (!shared[RULES] && options.some((option) => option[RULES])) {
    refuse(place, 'a CEL rule cannot hold for only one option of a union', 'Put the rule on the union itself');
  }
  if (!('default' in shared) && options.some((option) => 'default' in option)) noteLostDefault(place);
  if (type === 'array') {
    const items = options.map((option) => option.items ?? anything());
    return { ...shared, items: outline(items, { ...place, path: `${place.path}[*]` }) };
  }
  return type === 'object' ? { ...shared, ...outlineFields(options, place) } : shared;
}

function outlineFields(options: readonly Structural[], place: Place): Structural {
  const values = options.map((option) => option.additionalProperties).filter((value) => value !== undefined);
  if (values.length === options.length) {
    if (!values.every((value) => sameJson(value, values[0]))) leaveToOperator(place, 'a union of records');
    return { additionalProperties: outline(values, { ...place, path: `${place.path}.*` }) };
  }
  if (values.length > 0) leaveToOperator(place, 'a union of a record and an object');
  const isOpen = values.length > 0 || options.some((option) => option[PRESERVE]);
  const properties = keysOf(options).map((key): [string, Structural] => {
    const at = { ...place, path: childPath(place.path, key) };
    if (values.length > 0) return [key, anything()];
    if (options.some((option) => option[PRESERVE] && !field(option.properties, key))) {
      leaveToOperator(at, 'a field that another option of the union leaves free');
      return [key, anything()];
    }
    const variants = variantsOf(options, key);
    const { default: fallback, ...property } = outline(variants, at);
    if (fallback === undefined) return [key, property];
    if (variants.length === options.length) return [key, { ...property, default: fallback }];
    noteLostDefault(at);
    return [key, property];
  });
  return { ...objectOf(properties, []), ...(isOpen && { [PRESERVE]: true }) };
}

function noteLostDefault(place: Place): void {
  const filler = place.part === 'spec' ? 'only the operator fills it in' : 'it is not filled in';
  warn(place, `the API server cannot store a default for only some options of a union, so ${filler}`);
}

/** What `option` demands that `shared` does not. */
function beyond(option: Structural, shared: Structural): Structural {
  if (isAnything(shared)) return {};
  const properties = Object.entries(option.properties ?? {})
    .map(([key, property]): [string, Structural] => [key, beyond(property, shared.properties?.[key] ?? anything())])
    .filter(([, property]) => isConstraining(property));
  const items = option.items && shared.items ? beyond(option.items, shared.items) : {};
  const own = Object.entries(option).filter(([key, value]) => VALIDATION.test(key) && !sameJson(value, shared[key]));
  return {
    ...(option.type === 'integer' && shared.type === 'number' && { multipleOf: 1 }),
    ...Object.fromEntries(own),
    ...(properties.length > 0 && { properties: Object.fromEntries(properties) }),
    ...(isConstraining(items) && { items }),
  };
}

/** Bounds pass any string and patterns any number, so the two sides stand side by side. An `enum` would bind both. */
function intOrStringConstraints(options: readonly Structural[]): Structural[] {
  return (['integer', 'string'] as const).flatMap((type) => {
    const branches = options
      .filter((option) => option.type === type || option[INT_OR_STRING])
      .flatMap((option): Structural[] => {
        const values = (option.enum ?? option.allOf?.find((part) => part.enum)?.enum)?.filter(
          (value) => (typeof value === 'string') === (type === 'string'),
        );
        if (!values) return [beyond(option, {})];
        if (type === 'integer') return values.map((value) => ({ minimum: value, maximum: value }));
        return [{ pattern: `^(?:${values.map(String).map(escapeRe2).join('|')})$` }];
      });
    if (!branches.every(isConstraining)) return [];
    return branches.length === 1 ? branches : [{ anyOf: branches }];
  });
}

/** The schema for a value that fits both. */
export function intersect(left: Structural, right: Structural, place: Place): Structural {
  if (isAnything(left) || sameJson(left, right)) return right;
  if (isAnything(right)) return left;
  const types = new Set([left.type, right.type]);
  if (types.has('integer')) types.delete('number');
  if (types.size > 1) {
    refuse(place, 'the two sides of this intersection have different types', 'Give the field one type');
    return left;
  }

  const [type] = types;
  const { nullable, required: _, properties, additionalProperties, ...merged } = { ...right, ...left };
  const schema: Structural = { ...merged, ...(type && { type }) };
  const rules = Object.entries(right).filter(([key]) => VALIDATION.test(key) && key !== 'required');
  if (rules.some(([key]) => key in left)) {
    for (const [key] of rules) if (!(key in left)) delete schema[key];
    schema.allOf = [...(left.allOf ?? []), Object.fromEntries(rules)];
  }
  if (nullable && right.nullable) schema.nullable = true;
  if (left[RULES] && right[RULES]) schema[RULES] = [left[RULES], right[RULES]].flat();
  if (left.items && right.items)
    schema.items = intersect(left.items, right.items, { ...place, path: `${place.path}[*]` });
  if (type !== 'object') return schema;

  if (additionalProperties && !properties) {
    const values = [left, right].map((side) => side.additionalProperties ?? anything());
    return {
      ...schema,
      additionalProperties: values.reduce((a, b) => intersect(a, b, { ...place, path: `${place.path}.*` })),
    };
  }
  if (additionalProperties) leaveToOperator(place, 'the values of a record beside named fields');
  const fields = keysOf([left, right]).map((key): [string, Structural] => [
    key,
    variantsOf([left, right], key).reduce((a, b) => intersect(a, b, { ...place, path: childPath(place.path, key) })),
  ]);
  const required = [...new Set([...(left.required ?? []), ...(right.required ?? [])])];
  return { ...schema, ...objectOf(fields, required), ...(additionalProperties && { [PRESERVE]: true }) };
}

function keysOf(objects: readonly Structural[]): string[] {
  return [...new Set(objects.flatMap((object) => Object.keys(object.properties ?? {})))];
}

function variantsOf(objects: readonly Structural[], key: string): Structural[] {
  return objects.map((object) => field(object.properties, key)).filter(isJsonObject);
}

function isConstraining(schema: Structural): boolean {
  return Object.keys(schema).length > 0;
}
