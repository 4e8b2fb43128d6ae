import { util } from 'zod/v4/core';
import type { $ZodObjectDef, $ZodPipeDef, $ZodRecordDef, $ZodType, $ZodTypes, $ZodUnionDef } from 'zod/v4/core';
import { messageOf } from '../../base/errors.js';
import { childPath } from '../../base/field-path.js';
import { withChecks } from './checks.js';
import { intersect, unite } from './combine.js';
import { withDefault } from './defaults.js';
import { metaOf, withMeta } from './meta.js';
import { leaveToOperator, refuse, type Place } from './place.js';
import { patternConstraints } from './string-formats.js';
import { PRESERVE, anything, isAnything, objectOf, orNull, type Structural } from '../structural.js';

const INSTEAD: Readonly<Record<string, string>> = {
  tuple: 'Use z.array(), or an object with named fields',
  set: "Use z.array().meta({ 'x-kubernetes-list-type': 'set' })",
  map: 'Use z.record()',
  date: 'Use z.iso.datetime()',
  bigint: 'Use z.int(), or a string for larger numbers',
  never: 'Leave the field out',
  custom: 'Use z.unknown().refine()',
};
const NO_RECURSION = 'Nest it to a fixed depth, or use z.unknown() for the part that repeats';
// A function that builds a new schema for each level never meets the same one twice.
const DEEPEST = 200;

class TooDeep extends Error {}

/**
 * The structural schema of what `source` takes as input. It reads zod's definitions, because `z.toJSONSchema` drops
 * refinements, regex flags and transforms without a trace. It never throws: faults go to `place.findings`.
 */
export function fromZod(source: unknown, place: Place): Structural {
  try {
    return convert(source, place);
  } catch (error) {
    if (error instanceof TooDeep) refuse({ ...place, path: error.message }, 'a CRD cannot be recursive', NO_RECURSION);
    else refuse(place, `reading the schema threw '${messageOf(error)}'`, 'Check its getters, z.lazy() and defaults');
    return anything();
  }
}

export function isZod(value: unknown): value is $ZodType {
  return typeof value === 'object' && value !== null && '_zod' in value;
}

export function defOf(source: $ZodType): $ZodTypes['_zod']['def'] {
  return (source as $ZodTypes)._zod.def;
}

export function mayBeAbsent(source: $ZodType): boolean {
  const def = defOf(source);
  if (def.type === 'pipe' && defOf(def.in).type === 'transform') return mayBeAbsent(def.out);
  // Some versions of zod do not say so of `.catch()`.
  return def.type === 'catch' || source._zod.optin !== undefined;
}

function convert(source: unknown, outer: Place): Structural {
  if (!isZod(source)) {
    refuse(outer, 'this is not a zod 4 schema', "Build it with z from 'zod/v4', which zod 3.25 has too");
    return anything();
  }
  if (outer.ancestors.includes(source)) {
    refuse(outer, 'a CRD cannot be recursive', NO_RECURSION);
    return anything();
  }
  if (outer.ancestors.length > DEEPEST) throw new TooDeep(outer.path.split('.').slice(0, 4).join('.'));
  const place = { ...outer, ancestors: [...outer.ancestors, source] };
  const base = convertType(source, place);
  const isCoerced = 'coerce' in source._zod.def && source._zod.def.coerce === true && !isAnything(base);
  return withMeta(isCoerced ? takeAnything('z.coerce', place) : withChecks(base, source, place), source, place);
}

function convertType(source: $ZodType, place: Place): Structural {
  const def = defOf(source);
  switch (def.type) {
    case 'string':
    case 'number':
    case 'boolean':
      return { type: def.type };
    case 'any':
    case 'unknown':
      return anything();
    case 'null':
      return fromValues([null], place);
    case 'literal':
      return fromValues(def.values, place);
    case 'enum':
      return fromValues(util.getEnumValues(def.entries), place);
    case 'template_literal':
      return { type: 'string', ...patternConstraints(source._zod.pattern as RegExp, place) };
    case 'array':
      return { type: 'array', items: convert(def.element, { ...place, path: `${place.path}[*]` }) };
    case 'object':
      return fromObject(def, place);
    case 'record':
      return fromRecord(def, place);
    case 'union':
      return fromUnion(def, place);
    case 'intersection':
      return intersect(convert(def.left, place), convert(def.right, place), place);
    case 'optional':
    case 'nonoptional':
    case 'readonly':
      return convert(def.innerType, place);
    case 'nullable':
      return orNull(convert(def.innerType, place));
    case 'lazy': {
      const inner = (source as $ZodType & { _zod: { innerType: $ZodType } })._zod.innerType;
      return isAnyJson(inner) ? anything() : convert(inner, place);
    }
    case 'default':
    case 'prefault':
      return withDefault(convertInput(def.innerType, place), def, place);
    case 'catch':
      return takeAnything('.catch()', place, def.innerType);
    case 'pipe':
      return fromPipe(def, place);
    default:
      refuse(place, `a CRD cannot hold z.${def.type}()`, INSTEAD[def.type] ?? 'Use a type that JSON has');
      return anything();
  }
}

function convertInput(source: $ZodType, place: Place): { schema: Structural; rewrites: boolean } {
  const before = place.findings.rewritten.length;
  const schema = convert(source, place);
  return { schema, rewrites: place.findings.rewritten.length > before };
}

function fromValues(values: readonly unknown[], place: Place): Structural {
  const present = values.filter((value) => value != null);
  const options = present.map((value): Structural => {
    const type = Number.isInteger(value) ? 'integer' : typeof value;
    if (type === 'string' || type === 'boolean' || Number.isFinite(value)) return { type, enum: [value] } as Structural;
    refuse(place, `JSON cannot hold the ${typeof value} ${String(value)}`, 'Use a string or a finite number');
    return anything();
  });
  // Nothing passes `not: {}`, except a null, for which the server skips it.
  const schema = options.length > 0 ? unite(options, place) : { type: 'string' as const, not: {} };
  return values.includes(null) ? orNull(schema) : schema;
}

function fromFields(shape: [string, $ZodType][], place: Place): Structural {
  const properties = shape.map(([key, value]): [string, Structural] => [
    key,
    convert(value, { ...place, path: childPath(place.path, key) }),
  ]);
  const required = shape.filter(([, value]) => isZod(value) && !mayBeAbsent(value)).map(([key]) => key);
  return objectOf(properties, required);
}

function fromObject({ shape, catchall }: $ZodObjectDef, place: Place): Structural {
  const schema = fromFields(Object.entries(shape), place);
  if (!catchall || defOf(catchall).type === 'never') return schema;
  const values = mapOf(catchall, place);
  if (!schema.properties) return values;
  // `additionalProperties` may not stand beside `properties`.
  if (values.additionalProperties) leaveToOperator(place, 'the values of .catchall() beside named fields');
  return { ...schema, [PRESERVE]: true };
}

function mapOf(valueType: $ZodType, place: Place): Structural {
  const values = convert(valueType, { ...place, path: `${place.path}.*` });
  const isFree = isAnything(values) && values.nullable;
  return isFree ? { type: 'object', [PRESERVE]: true } : { type: 'object', additionalProperties: values };
}

function fromRecord({ keyType, valueType, partial, mode }: $ZodRecordDef, place: Place): Structural {
  // Older versions of zod make a record partial by hiding the values of its key.
  const isPartial = partial || !keyType._zod.values;
  const keys = keyType._zod.values ?? (defOf(keyType).type === 'never' ? undefined : hiddenValuesOf(keyType));
  if (keys) {
    const { required, ...schema } = fromFields(
      [...keys].map((key) => [String(key), valueType]),
      place,
    );
    if (mode === 'loose') schema[PRESERVE] = true;
    if (!isPartial) return { ...schema, ...(required && { required }) };
    // zod leaves an absent key of a partial record absent.
    for (const property of Object.values(schema.properties ?? {})) delete property.default;
    return schema;
  }
  const key = defOf(keyType);
  if (key.type === 'string' && !key.checks?.length && !('format' in key)) return mapOf(valueType, place);
  leaveToOperator(place, mode === 'loose' ? 'a z.looseRecord()' : 'the keys of a record');
  const schema = mapOf(valueType, place);
  return mode === 'loose' ? { type: 'object', [PRESERVE]: true } : schema;
}

function hiddenValuesOf(source: $ZodType): readonly unknown[] | undefined {
  const def = defOf(source);
  if (def.type === 'never') return [];
  if (def.type === 'enum') return util.getEnumValues(def.entries);
  if (def.type === 'literal') return def.values;
  const options = def.type === 'union' ? def.options.map(hiddenValuesOf) : [undefined];
  return options.includes(undefined) ? undefined : options.flat();
}

function fromUnion(def: $ZodUnionDef, place: Place): Structural {
  const isNull = (option: $ZodType): boolean => option._zod.values?.size === 1 && option._zod.values.has(null);
  const given = optionsOf(def);
  const options = given
    .filter((option) => !isNull(option) && defOf(option).type !== 'undefined')
    .map((option) => convert(option, place));
  if (options.length === 0) return fromValues(given.some(isNull) ? [null] : [], place);
  // The options of z.xor() may differ in ways that the server cannot see, and it would then find two that fit.
  if (def.inclusive === false && !('discriminator' in def)) leaveToOperator(place, 'that only one option fits');
  const schema = unite(options, place, 'discriminator' in def ? String(def.discriminator) : undefined);
  return given.some(isNull) ? orNull(schema) : schema;
}

/** `a.or(b).or(c)` nests one union in another. */
function optionsOf(union: $ZodUnionDef): $ZodType[] {
  return union.options.flatMap((option) => {
    const def = defOf(option);
    const isBare = def.type === 'union' && def.inclusive !== false && !def.checks?.length && !metaOf(option);
    return isBare ? optionsOf(def) : [option];
  });
}

function fromPipe(def: $ZodPipeDef, place: Place): Structural {
  if (defOf(def.in).type === 'transform') return takeAnything('z.preprocess()', place, def.out);
  const { schema, rewrites } = convertInput(def.in, place);
  const isTransform = defOf(def.out).type === 'transform';
  if (isTransform || def.transform) noteRewrite('a transform or a codec', place);
  if (isTransform) return schema;
  const isScalar = schema.type !== 'object' && schema.type !== 'array';
  if (isScalar && !rewrites && !def.transform && !('coerce' in def.out._zod.def)) {
    return intersect(schema, convert(def.out, place), place);
  }
  noteRewrite('a pipe', place);
  leaveToOperator(place, 'the second half of a pipe or a codec');
  return schema;
}

/** For what takes any input and makes it fit `target` afterwards. */
function takeAnything(construct: string, place: Place, target?: $ZodType): Structural {
  const { description } = target ? convert(target, place) : anything();
  noteRewrite(construct, place);
  leaveToOperator(place, `a value under ${construct}`);
  return { ...anything(), ...(description !== undefined && { description }) };
}

function noteRewrite(construct: string, place: Place): void {
  place.findings.rewritten.push(place.path);
  if (place.part === 'status') {
    refuse(place, `a status is stored as it is returned, so ${construct} would never run`, 'Describe the stored value');
  }
}

/** `z.json()` is recursive, but means no more than any value. */
function isAnyJson(source: $ZodType): boolean {
  const def = defOf(source);
  const types = def.type === 'union' ? def.options.map((option) => defOf(option).type) : [];
  return types.join() === 'string,number,boolean,null,array,record';
}
