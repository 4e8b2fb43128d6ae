import fc from 'fast-check';
import type { JsonObject } from '../../packages/core/src/base/json.js';

/** A schema as a CRD may have it, with values that lie on both sides of its rules. */
export interface Sampled {
  readonly schema: JsonObject;
  readonly values: readonly unknown[];
}

const PRESERVE = 'x-kubernetes-preserve-unknown-fields';
const TEXTS = ['', 'a', 'ab', 'WARN', 'a/b', 'a\rb', '😀', '10%', '2024-01-01T00:00:00Z', "it's", 1];
const NUMBERS = [-1, 0, 1, 2, 2.5, 3, 10, 2 ** 31, 'a'];
const PATTERNS = [
  '^[a-z]+$',
  '^(?i)(abort|warn)?$',
  '^[^/]*/b',
  '^.{1,3}$',
  String.raw`^\S+$`,
  '^[[:alpha:]]',
  String.raw`^\d+\%$`,
  '^[^a]$',
];
const NAMES = ['a', 'b', 'with-dash', "it's", 'default', '1'];
const PROSE = fc.constantFrom('Plain.', 'Two\nlines, "quoted" and \\.', "`${x}` */ isn't code \u2028");

const some = (options: Record<string, fc.Arbitrary<unknown>>): fc.Arbitrary<JsonObject> =>
  fc
    .tuple(
      ...Object.entries(options).map(([key, value]) =>
        fc.oneof(
          fc.constant([]),
          fc.constant([]),
          value.map((one) => [[key, one]]),
        ),
      ),
    )
    .map((entries) => Object.fromEntries(entries.flat()) as JsonObject);
const of = <T>(...values: T[]): fc.Arbitrary<T> => fc.constantFrom(...values);
const sampled = (base: JsonObject, more: fc.Arbitrary<JsonObject>, values: unknown[]): fc.Arbitrary<Sampled> =>
  more.map((keywords) => ({ schema: { ...base, ...keywords }, values }));

const scalar = fc.oneof(
  sampled(
    { type: 'string' },
    some({ minLength: of(0, 1), maxLength: of(2, 30), pattern: of(...PATTERNS), format: of('date-time', 'password') }),
    TEXTS,
  ),
  sampled({ type: 'string', enum: ['1', 'a', "it's"] }, some({ default: of('a'), maxLength: of(1) }), TEXTS),
  sampled(
    { type: 'integer' },
    some({ minimum: of(0, 1), maximum: of(3, 10), format: of('int32', 'int64'), default: of(2), multipleOf: of(2) }),
    NUMBERS,
  ),
  sampled({ type: 'integer', enum: [1, 3] }, some({ format: of('int32'), minimum: of(2) }), NUMBERS),
  sampled(
    { type: 'number', minimum: 1 },
    some({ exclusiveMinimum: of(true, false), maximum: of(2.5, 3), not: of({ enum: [2] }) }),
    NUMBERS,
  ),
  sampled({ type: 'boolean' }, some({ default: of(true, false) }), [true, false, 'true']),
  sampled(
    { 'x-kubernetes-int-or-string': true },
    some({
      anyOf: of([{ type: 'integer' }, { type: 'string' }]),
      pattern: of(...PATTERNS),
      minimum: of(1),
      default: of(2),
    }),
    [...TEXTS, ...NUMBERS],
  ),
  sampled({ [PRESERVE]: true }, some({ default: of<unknown>({ a: [1] }, 0) }), [1, { a: null }, ['a']]),
  sampled({ type: 'object', 'x-kubernetes-embedded-resource': true, [PRESERVE]: true }, some({}), [
    { apiVersion: 'v1', kind: 'A', metadata: { name: 'a', labels: { a: 'b' } }, data: 1 },
  ]),
  sampled(
    { type: 'string', maxLength: 9 },
    some({ 'x-kubernetes-validations': of([{ rule: "self != 'ab'", message: 'not "ab"' }]) }),
    TEXTS,
  ),
  sampled(
    { type: 'array', items: { type: 'string' }, 'x-kubernetes-list-type': 'set' },
    some({ default: of([], ['a']) }),
    [[], ['a', 'b'], ['a', 'a']],
  ),
  sampled(
    {
      type: 'array',
      'x-kubernetes-list-type': 'map',
      'x-kubernetes-list-map-keys': ['port', 'protocol'],
      items: {
        type: 'object',
        properties: { port: { type: 'integer' }, protocol: { type: 'string', default: 'TCP' } },
        required: ['port'],
      },
    },
    some({ default: of([{ port: 1 }]) }),
    [[{ port: 1 }], [{ port: 1 }, { port: 1, protocol: 'TCP' }], [{}]],
  ),
);

function field(depth: number): fc.Arbitrary<Sampled> {
  const bare =
    depth === 0 ? scalar : fc.oneof({ arbitrary: scalar, weight: 3 }, struct(depth - 1), collection(depth - 1));
  return fc
    .tuple(bare, some({ description: PROSE, nullable: of(true, false), title: PROSE }))
    .map(([{ schema, values }, more]) => ({ schema: { ...schema, ...more }, values: [...values, null] }));
}

function collection(depth: number): fc.Arbitrary<Sampled> {
  // A map of any value becomes an object that preserves unknown fields, with no place for the values' description.
  const parts = field(depth).filter(({ schema }) => !(schema[PRESERVE] && schema.nullable && !schema.type));
  return parts.chain(({ schema, values }) =>
    fc.oneof(
      sampled(
        { type: 'array', items: schema, maxItems: 2 },
        some({ minItems: of(0, 1), 'x-kubernetes-list-type': of('atomic') }),
        [[], [values[1], values[1], values[1]], ...values.map((value) => [value])],
      ),
      sampled(
        { type: 'object', additionalProperties: schema, maxProperties: 2 },
        some({ minProperties: of(1), required: of(['k']) }),
        [{}, ...values.map((k) => ({ k }))],
      ),
    ),
  );
}

/** An object whose values set one field at a time, beside a choice of the required ones. */
export function struct(depth: number): fc.Arbitrary<Sampled> {
  const fields = fc.uniqueArray(fc.tuple(of(...NAMES), field(depth), fc.nat(4)), {
    minLength: 1,
    maxLength: 4,
    selector: ([name]) => name,
  });
  return fields.chain((all) => {
    const required = all.filter(([, , chance]) => chance === 0);
    const base = (turn: number): object =>
      Object.fromEntries(required.map(([name, { values }]) => [name, values[turn % values.length]]));
    const names = all.map(([name]) => name);
    return sampled(
      {
        type: 'object',
        properties: Object.fromEntries(all.map(([name, { schema }]) => [name, schema])),
        ...(required.length > 0 && { required: required.map(([name]) => name) }),
      },
      some({
        [PRESERVE]: of(true),
        'x-kubernetes-map-type': of('atomic'),
        anyOf: of(names.map((name) => ({ required: [name] }))),
      }),
      [
        {},
        { ...base(1), unknown: 1 },
        ...all.flatMap(([name, { values }]) => values.map((value, turn) => ({ ...base(turn), [name]: value }))),
      ],
    );
  });
}
