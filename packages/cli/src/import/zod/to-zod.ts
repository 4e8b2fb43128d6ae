import {
  INT_OR_STRING,
  PRESERVE,
  RULES,
  toRe2,
  VALIDATION,
  type JsonObject,
  type Structural,
} from '../../../../core/src/internal.js';
import { Expression, zod } from './expression.js';

/** What `.meta()` takes as it is. */
const META: readonly string[] = Object.freeze([
  ...['title', 'example', 'format', 'minProperties', 'maxProperties', RULES, PRESERVE],
  ...['list-type', 'list-map-keys', 'map-type', 'embedded-resource'].map((name) => `x-kubernetes-${name}`),
]);

/** Hands out each keyword once, so that what zod has not said is left for `.meta()`. */
class Keywords {
  readonly left: Structural;

  constructor(readonly all: Structural) {
    this.left = { ...all };
  }

  take<K extends string>(key: K): Structural[K] {
    delete this.left[key];
    return this.all[key];
  }
}

/** The zod schema for a canonical one. What it cannot hold is left out, and shows when the two CRDs are compared. */
export function toZod(schema: Structural, { isOptional = false } = {}): Expression {
  const keywords = new Keywords(schema);
  let result = shapeOf(keywords);
  const isAnything = !schema.type && !schema[INT_OR_STRING];
  if (schema.nullable && !isAnything) result = result.call('nullable');
  if (typeof schema.description === 'string') result = result.call('describe', schema.description);

  const left = Object.entries(keywords.left);
  const meta: JsonObject = Object.fromEntries(left.filter(([key]) => META.includes(key)));
  const crd: JsonObject = Object.fromEntries(left.filter(([key]) => !META.includes(key) && VALIDATION.test(key)));
  if (isAnything && !schema.nullable) crd.nullable = false;
  if (Object.keys(crd).length > 0) meta.crd = crd;
  if (Object.keys(meta).length > 0) result = result.call('meta', meta);

  if (schema.default === undefined) return isOptional ? result.call('optional') : result;
  // zod does not parse a `.default()`, so the defaults inside it would be missing from its type.
  return result.call(typeof schema.default === 'object' ? 'prefault' : 'default', schema.default);
}

function shapeOf(keywords: Keywords): Expression {
  const { type, enum: values, nullable, items = {} } = keywords.all;
  if (keywords.all[INT_OR_STRING]) {
    return zod.call('union', [zod.call('int'), zod.call('string')]);
  }
  const fits = (value: unknown): boolean => typeof value === type || (type === 'integer' && Number.isInteger(value));
  // The server refuses a null against any enum, which zod would not. It would take z.literal(1) for an integer.
  if (values?.length && values.every(fits) && !nullable && type !== 'object' && type !== 'number') {
    keywords.take('enum');
    return zod.call(type === 'string' && !values.includes('__proto__') ? 'enum' : 'literal', values);
  }
  switch (type) {
    case 'string':
      return withPattern(withLengths(zod.call('string'), 'Length', keywords), keywords);
    case 'integer':
      return withBounds(zod.call('int'), keywords);
    case 'number':
      return withBounds(zod.call('number'), keywords);
    case 'boolean':
      return zod.call('boolean');
    case 'array':
      return withLengths(zod.call('array', toZod(items)), 'Items', keywords);
    case 'object':
      return objectOf(keywords);
    default:
      keywords.take(PRESERVE);
      return zod.call('unknown');
  }
}

function objectOf(keywords: Keywords): Expression {
  const { properties, additionalProperties: values, required = [] } = keywords.all;
  if (values && !properties) {
    return zod.call('record', zod.call('string'), typeof values === 'object' ? toZod(values) : zod.call('unknown'));
  }
  const fields = Object.entries(properties ?? {});
  const undeclared = required.filter((key) => !fields.some(([name]) => name === key));
  keywords.take('required');
  if (undeclared.length > 0) keywords.left.required = undeclared;
  const shape = fields.map(([key, part]) => [key, toZod(part, { isOptional: !required.includes(key) })]);
  return zod.call(keywords.take(PRESERVE) || values ? 'looseObject' : 'object', Object.fromEntries(shape));
}

function withLengths(base: Expression, unit: 'Length' | 'Items', keywords: Keywords): Expression {
  return ['min', 'max'].reduce((result, side) => {
    const length = keywords.take(side + unit);
    return length === undefined ? result : result.call(side, length);
  }, base);
}

function withBounds(base: Expression, keywords: Keywords): Expression {
  let result = base;
  for (const [key, flag, inclusive, exclusive] of [
    ['minimum', 'exclusiveMinimum', 'min', 'gt'],
    ['maximum', 'exclusiveMaximum', 'max', 'lt'],
  ] as const) {
    // From zod, a fractional bound would come back in another form.
    if (!Number.isSafeInteger(keywords.all[key])) continue;
    result = result.call(keywords.take(flag) ? exclusive : inclusive, keywords.take(key));
  }
  return Number.isSafeInteger(keywords.all.multipleOf)
    ? result.call('multipleOf', keywords.take('multipleOf'))
    : result;
}

/** Only a pattern that means the same in JavaScript becomes a regex, or the operator might refuse a stored value. */
function withPattern(base: Expression, keywords: Keywords): Expression {
  const { pattern } = keywords.all;
  // JavaScript's dot takes no carriage return.
  if (typeof pattern !== 'string' || pattern.replace(/\\.|\[(?:\\.|[^\]])*\]/g, '').includes('.')) return base;
  const regex = regexOf(pattern);
  if (!regex || (toRe2(regex) as { pattern?: string }).pattern !== pattern) return base;
  keywords.take('pattern');
  return base.call('regex', new Expression(String(regex), regex));
}

function regexOf(pattern: string): RegExp | undefined {
  try {
    return new RegExp(pattern, 'u');
  } catch {
    return undefined;
  }
}
