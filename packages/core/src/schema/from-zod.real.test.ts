import { beforeAll, describe, expect, it } from '@jest/globals';
import { z } from 'zod';
import * as mini from 'zod/mini';
import { version, type $ZodType } from 'zod/v4/core';
import { sharedCluster, unique, type Answer } from '../../../../test/support/cluster.js';
import { field, type JsonObject } from '../base/json.js';
import { decideCrdChange } from './crd-change.js';
import { buildCrd, type Crd } from './crd.js';
import { buildKindSchema, type KindSchema } from './kind-schema.js';

/** `undefined` stands for leaving the field out. */
type Row = [name: string, schema: $ZodType, valid: unknown[], invalid: unknown[]];
type DefaultRow = [name: string, schema: $ZodType, given: unknown, stored: unknown, parsed: unknown];

/** This file also runs on the lowest version of zod that is supported. */
const ifZodHas = <T>(name: keyof typeof z, row: () => T): T[] => (name in z ? [row()] : []);

const address = z.object({ host: z.string() }).meta({ id: 'Address', description: 'Where it is.' });
const source = z.discriminatedUnion('type', [
  z.object({ type: z.literal('git'), url: z.string().min(3), size: z.int().max(5).optional() }),
  z.object({ type: z.enum(['s3', 'gcs']), bucket: z.string(), size: z.int().min(10).optional() }),
]);
enum Level {
  Low = 1,
  High = 2,
}

// prettier-ignore
const sameMeaning: Row[] = [
  ['a string with lengths', z.string().min(2).max(3), ['ab', version.minor >= 5 ? '😀😀😀' : 'abc'], ['a', 'abcd', 1, undefined]],
  ['a boolean', z.boolean(), [false], ['false']],
  ['an integer', z.int(), [0, Number.MAX_SAFE_INTEGER], [1.5, '1', 2 ** 53 + 2]],
  ['an int32', z.int32(), [-(2 ** 31)], [2 ** 31]],
  ['a uint32', z.uint32(), [2 ** 32 - 1], [-1]],
  ['a float32', z.float32(), [1, -1, 1.5], ['1']],
  ['a float64', z.float64(), [1, 1e300], [true]],
  ['integer bounds', z.int().min(1).max(65535), [1, 65535], [0, 65536]],
  ['exclusive bounds', z.number().gt(0).lt(1), [0.5], [0, 1]],
  ['the tighter of two bounds', z.number().min(1).gt(1).max(9).max(5), [2, 5], [1, 6]],
  ['fractional bounds on an integer', z.int().gt(0.5).lt(2.5), [1, 2], [0, 3]],
  ['fractional inclusive bounds', z.number().min(0.5).max(2.5), [0.5, 0.7, 1, 2, 2.5], [0, 0.4, 2.6, 3]],
  ['fractional exclusive bounds', z.number().gt(-0.5).lt(1.5), [0, 1, -0.4, 1.4], [-0.5, 1.5, -1, 2]],
  ['negative fractional bounds', z.number().gt(-2.5).max(-0.5), [-2, -1, -0.5], [0, -2.5, -3]],
  ['multiples', z.int().multipleOf(2).multipleOf(3), [0, 6], [2, 3]],
  ['an enum', z.enum(['a', 'b']), ['a'], ['c']],
  ['a TypeScript enum', z.enum(Level), [1, 2], [3, 1.5, 'Low']],
  ['a literal', z.literal(true), [true], [false]],
  ['a union of literals', z.union([z.literal('a'), z.literal('b')]), ['a', 'b'], ['c']],
  ['integer and string literals', z.literal([1, 'auto']), [1, 'auto'], [2, '1']],
  ['a nullable string', z.string().min(1).nullable(), [null, 'a'], ['', undefined]],
  ['a nullable enum', z.enum(['a']).nullable(), [null, 'a'], ['b']],
  ['a union with null', z.union([z.literal('a'), z.literal('b'), z.null()]), [null, 'b'], ['c']],
  ['null alone', z.null(), [null], ['', 1]],
  ['a nullish object', z.object({ a: z.int() }).nullish(), [null, undefined, { a: 1 }], [{}]],
  ['an integer or a string', z.union([z.int(), z.string()]), [1, '50%'], [1.5, true]],
  ['a bounded integer or a pattern', z.int().min(1).or(z.string().regex(/^\d+%$/)), [1, '5%'], [0, 'x']],
  ['an integer or a word', z.int().min(0).or(z.literal('a.b')), [3, 'a.b'], [-1, 'axb']],
  ['some integers or any string', z.literal([80, 443]).or(z.string()), [443, 'http'], [81]],
  ['three options in two unions', z.int().min(0).or(z.literal('a')).or(z.literal('b')), [1, 'a', 'b'], [-1, 'c']],
  ['a union of string formats', z.union([z.ipv4(), z.literal('localhost')]), ['10.0.0.1', 'localhost'], ['x']],
  ['a union of number ranges', z.union([z.int().max(0), z.number().min(10)]), [-1, 10.5], [5, -0.5]],
  ['a discriminated union', source, [{ type: 'git', url: 'abc', size: 1 }, { type: 's3', bucket: 'b', size: 10 }],
    [{ type: 'git', bucket: 'b' }, { type: 'git', url: 'a' }, { type: 'gcs', bucket: 'b', size: 1 }, { type: 'x' }]],
  ['a nullable discriminated union', source.nullable(), [null, { type: 'git', url: 'abc' }], [{}]],
  ['a plain union of objects', z.union([z.object({ a: z.int() }), z.object({ b: z.array(z.string().min(1)) })]),
    [{ a: 1 }, { b: ['x'] }], [{}, { b: [''] }]],
  ['options that nest different objects', z.discriminatedUnion('k', [
    z.object({ k: z.literal(1), o: z.object({ a: z.int() }) }),
    z.object({ k: z.literal(2), o: z.object({ b: z.int() }) })]),
    [{ k: 1, o: { a: 1 } }, { k: 2, o: { b: 1 } }], [{ k: 1, o: { b: 1 } }]],
  ['a union of lists', z.array(z.int()).or(z.array(z.int().min(0)).max(1)), [[1, -2]], [['a']]],
  ['an intersection of objects', z.object({ a: z.int().min(1) }).and(z.object({ a: z.int().max(2), b: z.string() })),
    [{ a: 1, b: '' }], [{ a: 1 }, { a: 0, b: '' }, { a: 3, b: '' }]],
  ['an intersection with a union', z.object({ a: z.int() }).and(source),
    [{ a: 1, type: 'git', url: 'abc' }], [{ a: 1, type: 'git' }, { type: 'git', url: 'abc' }]],
  ['an intersection of patterns', z.string().regex(/a/).and(z.string().regex(/b/).max(2)), ['ab'], ['a', 'b', 'abc']],
  ['a list', z.array(z.int()).min(1).max(2), [[1]], [[], [1, 2, 3], ['a'], [null]]],
  ['a record', z.record(z.string(), z.int()), [{}, { 'a.b/c': 1 }], [{ a: 'x' }]],
  ['a record with enum keys', z.record(z.enum(['a', 'b']), z.int()), [{ a: 1, b: 2 }], [{ a: 1 }]],
  ['a partial record', z.partialRecord(z.enum(['a', 'b']), z.int().default(1)), [{}, { a: 2 }], [{ a: '' }]],
  ['a record of anything', z.record(z.string(), z.unknown()), [{ a: { b: [null, 1] }, c: null }], [[]]],
  ['a strict object', z.strictObject({ a: z.int() }), [{ a: 1 }], [{}]],
  ['a catchall alone', z.object({}).catchall(z.int()), [{ a: 1 }], [{ a: '' }]],
  ['a loose object', z.looseObject({ a: z.int() }), [{ a: 1, b: { c: [1] } }], [{ b: 1 }]],
  ['an empty object', z.object({}), [{}], [1]],
  ['unknown', z.unknown(), [1, 'a', null, [{ a: 1 }], { a: { b: null } }], []],
  ['any', z.any().optional(), [undefined, { a: 1 }], []],
  ['a list of anything', z.array(z.any()), [[null, 1, { a: 1 }]], [{}]],
  ['z.json()', z.json(), [null, { a: [1, { b: 2 }] }], []],
  ['a shared schema with an id', z.object({ from: address, to: address }),
    [{ from: { host: 'a' }, to: { host: 'b' } }], [{ from: { host: 'a' }, to: {} }]],
  ['a lazy schema', z.lazy(() => address), [{ host: 'a' }], [{}]],
  ['readonly and brand', z.array(z.string().brand('Name')).readonly(), [['a']], [[1]]],
  ['required()', z.object({ a: z.int().optional() }).required(), [{ a: 1 }], [{}]],
  ['a pipe', z.string().max(7).pipe(z.email()), ['a@b.com'], ['a', 'abc@b.com']],
  ['a transform', z.string().min(1).transform((text) => text.length), ['a'], ['', 1]],
  ['a template literal', z.templateLiteral([z.int(), z.enum(['Mi', 'Gi'])]), ['5Gi'], ['5', 'Gi']],
  ['zod/mini', mini.object({ a: mini.optional(mini.string().check(mini.minLength(2), ...ifZodHas('describe', () => mini.describe('A.')))) }),
    [{}, { a: 'ab' }], [{ a: 'a' }]],
  ['affixes', z.string().startsWith('a.').endsWith('/z').includes('-').lowercase(), ['a.-/z'], ['ax-/z', 'a./z', 'a.-A/z']],
  ['JavaScript escapes', z.string().regex(/^\u00e9\cJ[\b]\/(?<x>\e)$/), ['é\n\b/e'], ['e']], // eslint-disable-line no-useless-escape
  ['JavaScript whitespace', z.string().regex(/^\s[\s-x]\S$/), ['\u00a0\ufeffa', ' -a'], ['  \u00a0', 'a a']],
  ['JavaScript classes', z.string().regex(/^[^][[:a]{2}$/), ['\n[:'], ['\nbb']],
  ['Unicode properties', z.string().regex(/^\p{Lu}\p{Script=Greek}\u{1F600}$/u), ['Éα😀'], ['éα😀']],
  ['z.email()', z.email(), ["o'neil+x@example.com"], ['a@b', '.a@example.com', 'a..b@example.com']],
  ['z.url()', z.url(), ['https://example.com/a b#c', 'mailto:a@example.com'], ['/path', 'example.com']],
  ['z.uuid()', z.uuid(), ['123e4567-e89b-42d3-a456-426614174000'], ['123e4567-e89b-02d3-a456-426614174000']],
  ['z.guid()', z.guid(), ['123e4567-e89b-02d3-a456-426614174000'], ['123e4567']],
  ...ifZodHas('hostname', (): Row => ['z.hostname()', z.hostname(), ['a', 'example.com.', `${'a.'.repeat(126)}a`, 'a.'.repeat(127)], ['-a', '', `${'a.'.repeat(126)}ab`]]),
  ['z.ipv4()', z.ipv4(), ['10.0.0.1'], ['10.0.0.256']],
  ['z.ipv6()', z.ipv6(), ['::1', '::ffff:10.0.0.1'], ['10.0.0.1', ':::']],
  ['z.cidrv4()', z.cidrv4(), ['10.0.0.0/8'], ['10.0.0.0/33']],
  ['z.cidrv6()', z.cidrv6(), ['2001:db8::/32'], ['10.0.0.0/8', '::/129']],
  ...ifZodHas('mac', (): Row => ['z.mac()', z.mac(), ['00:1a:2b:3c:4d:5e'], ['00:1a']]),
  ['z.base64()', z.base64(), ['', 'YQ=='], ['YQ']],
  ['z.base64url()', z.base64url(), ['YQ'], ['YQ==']],
  ...ifZodHas('hash', (): Row => ['z.hash()', z.hash('md5'), ['a'.repeat(32)], ['a']]),
  ['z.e164()', z.e164(), ['+15555550100'], ['555']],
  ['z.ulid()', z.ulid(), ['01ARZ3NDEKTSV4RRFFQ69G5FAV'], ['x']],
  ['a format of its own', z.stringFormat('duration', /^\d+s$/), ['5s'], ['PT5S']],
  ['z.iso.date()', z.iso.date(), ['2024-02-29'], ['2023-02-29']],
  ['z.iso.time()', z.iso.time(), ['10:15', '10:15:30.5'], ['24:00']],
  ['z.iso.datetime()', z.iso.datetime(), ['2024-01-01T00:00:00.123Z'], ['2024-01-01T00:00:00+01:00']],
  ['a local time', z.iso.datetime({ local: true, offset: true }), ['2024-01-01T00:00', '2024-01-01T00:00:00+01:00'], ['2024']],
  ['z.iso.duration()', z.iso.duration(), ['P1W', 'P1Y2DT3M', 'PT0,5S', 'P1M'], ['P', 'PT', 'P1DT', 'P1W1D', 'P1D1Y', '5m']],
];

// prettier-ignore
const operatorChecks: Row[] = [
  ['.refine()', z.string().refine((text) => text !== 'x'), ['a'], ['x']],
  ['regex flags', z.string().regex(/^a$/i), ['A'], ['b']],
  ['a catchall beside fields', z.object({ a: z.string() }).catchall(z.int()), [{ a: '', b: 1 }], [{ a: '', b: '' }]],
  ['the keys of a record', z.record(z.string().min(2), z.int()), [{ ab: 1 }], [{ a: 1 }]],
  ['a union of different types', z.string().or(z.array(z.object({ a: z.int() }))), ['a', [{ a: 1 }]], [1]],
  ['a union of a record and an object', z.object({ a: z.int() }).or(z.record(z.string(), z.string())), [{ a: 1 }, { a: '', b: '' }], [{ b: 1 }]],
  ['a field that a loose option leaves free', z.looseObject({ a: z.int() }).or(z.object({ b: z.int() })), [{ a: 1, b: '' }], [{ b: '' }]],
  ['an object and a record', z.object({ a: z.int() }).and(z.record(z.string(), z.int())), [{ a: 1, b: 2 }], [{ a: 1, b: '' }]],
  ...ifZodHas('xor', (): Row => ['z.xor()', z.xor([z.object({ a: z.int() }), z.object({ b: z.int() })]), [{ a: 1 }], [{ a: 1, b: 1 }]]),
  ['a fractional multiple', z.number().multipleOf(0.5), [1, 1.5], [1.2]],
  ['checks after trim()', z.string().trim().max(1), [' a '], ['ab']],
  ['z.coerce', z.coerce.number(), ['1', 1.5], ['x']],
  ['z.preprocess()', z.preprocess(String, z.string().max(1)), [1], [12]],
  ['.catch()', z.int().catch(1), [2, 'x', undefined], []],
  ['z.stringbool()', z.stringbool(), ['yes'], ['maybe']],
  ['z.emoji()', z.emoji(), ['😀'], ['a']],
  ['z.jwt()', z.jwt(), [], ['a']],
  ...ifZodHas('httpUrl', (): Row => ['z.httpUrl()', z.httpUrl(), ['https://example.com'], ['ftp://example.com']]),
];

const limits = z.object({ cpu: z.int().default(1), note: z.string().optional() });
const seconds = () => z.codec(z.string(), z.number(), { decode: parseFloat, encode: (count) => `${count}s` });

// prettier-ignore
const defaults: DefaultRow[] = [
  ['a default', z.int().default(80), undefined, 80, 80],
  ['a default in place of null', z.int().default(80), null, 80, 80],
  ['a null that is allowed', z.int().nullable().default(80), null, null, null],
  ['a default of null', z.int().nullable().default(null), undefined, undefined, null],
  ['a default of false', z.boolean().default(false), undefined, false, false],
  ['a default under optional()', z.int().default(1).optional(), undefined, 1, 1],
  ['a steady function', z.array(z.string()).default(() => ['a']), undefined, ['a'], ['a']],
  ['an absent optional object', limits.optional(), undefined, undefined, undefined],
  ['a present optional object', limits.optional(), {}, { cpu: 1 }, { cpu: 1 }],
  ['prefault({})', limits.prefault({}), undefined, { cpu: 1 }, { cpu: 1 }],
  ['default({}), which zod alone would leave empty', limits.default({} as never), undefined, { cpu: 1 }, { cpu: 1 }],
  ['the items of a list', z.array(limits), [{}], [{ cpu: 1 }], [{ cpu: 1 }]],
  ['the values of a record', z.record(z.string(), limits), { a: {} }, { a: { cpu: 1 } }, { a: { cpu: 1 } }],
  ['a default before a transform', z.string().default('ab').transform((text) => text.length), undefined, 'ab', 2],
  ['a prefault after a transform', z.string().transform((text) => text.length).prefault('ab'), undefined, 'ab', 2],
  ['a default after a transform', z.string().transform((text) => `${text}!`).default('a'), undefined, undefined, 'a'],
  ...ifZodHas('codec', (): DefaultRow => ['the default of a codec', seconds().default(30), undefined, '30s', 30]),
  ["another option's default", z.discriminatedUnion('k', [
    z.object({ k: z.literal('a'), n: z.int().default(1) }), z.object({ k: z.literal('b') })]), { k: 'b' }, { k: 'b' }, { k: 'b' }],
];

const ports = z.array(z.object({ name: z.string() }));
const annotated = {
  rule: z.object({ min: z.int(), max: z.int() }).meta({
    'x-kubernetes-validations': [{ rule: 'self.min <= self.max', message: 'min is above max' }],
  }),
  keyed: ports.meta({ 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['name'] }),
  closed: z.strictObject({ a: z.int() }),
};

const cluster = sharedCluster();
const names = { group: `${unique('zod')}.example.com`, version: 'v1', kind: 'Sample' };
const path = `/apis/${names.group}/v1/namespaces/default/samples/one`;
const all = [...sameMeaning, ...operatorChecks, ...defaults]
  .map(([, schema]) => schema)
  .concat(Object.values(annotated));
const keyOf = (schema: $ZodType): string => `case${all.indexOf(schema)}`;
const kindOf = (schemas: $ZodType[]): KindSchema =>
  buildKindSchema({
    spec: z.object(Object.fromEntries(schemas.map((value) => [keyOf(value), z.object({ value }).optional()]))),
    status: z.object({
      items: z.array(z.looseObject({ weight: z.int().default(1) })),
      note: z.string().nullable(),
      count: z.int().default(0),
    }),
  });
const kind = kindOf(all);
let sample: JsonObject;

const specOf = (schema: $ZodType, value: unknown): JsonObject => ({ [keyOf(schema)]: { value } });
const valueIn = (spec: unknown, schema: $ZodType): unknown => field(field(spec, keyOf(schema)), 'value');
const submit = (schema: $ZodType, value: unknown): Promise<Answer> =>
  cluster.request('PUT', `${path}?dryRun=All`, { ...sample, spec: specOf(schema, value) });
const apply = (at: string, fields: JsonObject): Promise<Answer> =>
  cluster.request(
    'PATCH',
    at,
    { apiVersion: `${names.group}/v1`, kind: 'Sample', metadata: { name: 'one' }, ...fields },
    'application/apply-patch+yaml',
  );

async function verdicts(schema: $ZodType, values: unknown[]): Promise<unknown[]> {
  return Promise.all(
    values.map(async (value) => {
      const { status, body } = await submit(schema, value);
      const operator = kind.parseSpec(specOf(schema, value)).ok;
      return { value, status, operator, stored: valueIn(body.spec, schema) };
    }),
  );
}

beforeAll(async () => {
  expect(kind.problems).toEqual([]);
  await cluster.installCrd(buildCrd(names, kind));
  sample = (await apply(`${path}?fieldManager=test`, {})).body;
});

describe('a generated CRD on the API server', () => {
  it.each(sameMeaning)('judges %s as zod does', async (_, schema, valid, invalid) => {
    expect(kindOf([schema]).warnings.filter((warning) => warning.startsWith('spec'))).toEqual([]);
    expect(await verdicts(schema, [...valid, ...invalid])).toEqual([
      ...valid.map((value) => ({ value, status: 200, operator: true, stored: value })),
      ...invalid.map((value) => ({ value, status: 422, operator: false })),
    ]);
  });

  it.each(operatorChecks)('leaves %s to the operator, with a warning', async (_, schema, valid, invalid) => {
    expect(kindOf([schema]).warnings[0]).toMatch(/^spec\.case\d+\.value.*only the operator/);
    expect(await verdicts(schema, [...valid, ...invalid])).toEqual([
      ...valid.map((value) => ({ value, status: 200, operator: true, stored: value })),
      ...invalid.map((value) => ({ value, status: 200, operator: false, stored: value })),
    ]);
  });

  it.each(defaults)('agrees with the operator on %s', async (_, schema, given, stored, parsed) => {
    const { status, body } = await submit(schema, given);
    expect([status, valueIn(body.spec, schema)]).toEqual([200, stored]);
    for (const spec of [body.spec, specOf(schema, given)]) {
      expect(kind.parseSpec(spec)).toEqual({ ok: true, spec: specOf(schema, parsed) });
    }
  });

  it('enforces a CEL rule from .meta()', async () => {
    expect((await submit(annotated.rule, { min: 1, max: 2 })).status).toBe(200);
    expect((await submit(annotated.rule, { min: 2, max: 1 })).body.message).toContain('min is above max');
  });

  it('enforces list keys from .meta()', async () => {
    expect((await submit(annotated.keyed, [{ name: 'a' }, { name: 'a' }])).body.message).toContain('Duplicate value');
  });

  it('drops the unknown key of a strict object', async () => {
    expect(valueIn((await submit(annotated.closed, { a: 1, b: 2 })).body.spec, annotated.closed)).toEqual({ a: 1 });
  });

  it('stores an empty spec for an object that has none', () => {
    expect(sample.spec).toEqual({});
  });

  it('reads back as it was written, so that a restart has nothing to write', async () => {
    const at = `/apis/apiextensions.k8s.io/v1/customresourcedefinitions/samples.${names.group}`;
    const { body } = await cluster.request<Crd>('GET', at);
    expect(decideCrdChange(buildCrd(names, kind), body)).toEqual({ action: 'none' });
  });

  it('stores the normalized share and the conditions of each field manager, and nothing else', async () => {
    const share = { items: [{ free: { form: [1, null] } }] };
    const first = { type: 'A', status: 'True', reason: 'any text at all' };
    const second = { type: 'B', status: 'False', reason: '' };
    await apply(`${path}/status?fieldManager=a`, { status: { ...share, conditions: [first] } });
    const { body } = await apply(`${path}/status?fieldManager=b`, { status: { note: null, conditions: [second] } });
    sample = body;

    expect(kind.normalizeStatus(share)).toEqual({ items: [{ free: { form: [1, null] }, weight: 1 }] });
    expect(body.status).toEqual({ ...kind.normalizeStatus({ ...share, note: null }), conditions: [first, second] });
  });
});

describe('the API server, given the plain translation', () => {
  it('refuses null in a nullable enum, and truncates fractions against a whole number', async () => {
    const properties = {
      choice: { type: 'string', nullable: true, enum: ['a', null] },
      step: { type: 'number', multipleOf: 0.5 },
      below: { type: 'number', maximum: 1.5, exclusiveMaximum: true },
      above: { type: 'number', minimum: 0.5 },
    };
    const openApi = { type: 'object', properties: { spec: { type: 'object', properties } } };
    await cluster.installCrd(buildCrd({ ...names, kind: 'Plain' }, { ...kind, openApi }));
    const at = `/apis/${names.group}/v1/namespaces/default/plains/one?fieldManager=test&dryRun=All`;
    const specs = [{ choice: null }, { step: 1 }, { below: 1 }, { above: 0 }];
    const answers = await Promise.all(specs.map((spec) => apply(at, { kind: 'Plain', spec })));
    expect(answers.map(({ status }) => status)).toEqual([422, 422, 422, 201]);
  });
});
