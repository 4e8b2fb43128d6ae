import { randomUUID } from 'node:crypto';
import { createRequire } from 'node:module';
import { describe, expect, it } from '@jest/globals';
import { z } from 'zod';
import type * as mini from 'zod/mini';
import { resourceType } from '../api/resource.js';
import { field, type JsonObject } from '../base/json.js';
import { defineResource, schemaOf } from './define-resource.js';
import { buildKindSchema, type KindSchema } from './kind-schema.js';

const names = { group: 'example.com', version: 'v1', kind: 'Widget' };
const withField = (value: unknown): KindSchema => buildKindSchema({ spec: z.object({ value: value as z.ZodType }) });
const partOf = ({ openApi }: KindSchema, part: string): JsonObject => field(openApi.properties, part) as JsonObject;
const schemaFor = (value: z.ZodType): unknown => field(partOf(withField(value), 'spec').properties, 'value');

describe('defineResource', () => {
  it('returns frozen names, whose schema survives a spread', () => {
    const Widget = defineResource({ ...names, spec: z.object({}) });
    expect(Object.isFrozen(Widget)).toBe(true);
    expect(JSON.parse(JSON.stringify(Widget))).toEqual({ ...names, scope: 'Namespaced' });
    expect(schemaOf({ ...Widget, group: 'x' })?.problems).toEqual([]);
    expect(schemaOf({ ...Widget, group: 'x' })).toBe(schemaOf(Widget));
  });

  it('is the only source of a schema', () => {
    expect([schemaOf(resourceType(names)), schemaOf(undefined)]).toEqual([undefined, undefined]);
  });

  it('lets z.lazy() name a schema that is declared later', () => {
    const Widget = defineResource({ ...names, spec: z.lazy(() => later) });
    const later = z.object({ a: z.int() });
    expect(schemaOf(Widget)?.problems).toEqual([]);
  });

  it('throws nothing, and lists every fault together', () => {
    const options = { ...names, spec: { a: 1 }, status: z.object({ conditions: z.string() }), columns: [] };
    expect(schemaOf(defineResource(options as never))?.problems).toEqual([
      expect.stringContaining("there is no option 'columns'"),
      "spec: this is not a zod 4 schema. Build it with z from 'zod/v4', which zod 3.25 has too.",
      expect.stringContaining('status.conditions: Kubewright writes a list of conditions there'),
    ]);
  });
});

describe('the structural schema', () => {
  const preserve = { 'x-kubernetes-preserve-unknown-fields': true };
  const properties = { a: { type: 'string' } };
  const a = z.string().optional();

  it.each<[string, z.ZodType, unknown]>([
    ['strictObject', z.strictObject({ a }), { type: 'object', properties }],
    ['catchall', z.object({ a }).catchall(z.int()), { type: 'object', properties, ...preserve }],
    ['looseObject', z.looseObject({ a }), { type: 'object', properties, ...preserve }],
    ['unknown', z.unknown(), { ...preserve, nullable: true }],
    ['literals', z.literal('a').or(z.literal('b')), { type: 'string', enum: ['a', 'b'] }],
    ['a description', a.describe('Text.').meta({ id: 'A' }), { type: 'string', description: 'Text.' }],
    ['an integer or a string', z.int().or(z.string()), expect.objectContaining({ 'x-kubernetes-int-or-string': true })],
  ])('has the usual form for %s', (_, value, expected) => {
    expect(schemaFor(value)).toEqual(expected);
  });

  it('merges the fields of a discriminated union, and keeps types out of its oneOf', () => {
    const union = z.discriminatedUnion('k', [
      z.object({ k: z.literal('x'), a: z.string() }),
      z.object({ k: z.literal('y') }),
    ]);
    expect(schemaFor(union)).toEqual({
      type: 'object',
      properties: { k: { type: 'string' }, ...properties },
      oneOf: [
        { required: ['k', 'a'], properties: { k: { enum: ['x'] } } },
        { required: ['k'], properties: { k: { enum: ['y'] } } },
      ],
    });
  });

  const tree: z.ZodType = z.object({ children: z.array(z.lazy(() => tree)) });
  const endless = (): z.ZodType => z.object({ left: z.lazy(endless), right: z.lazy(endless) });
  const rules = (list: unknown): z.ZodType => z.string().meta({ 'x-kubernetes-validations': list });

  it.each<[string, unknown, string]>([
    ['recursion', tree, 'spec.value.children[*]: a CRD cannot be recursive'],
    ['recursion through a function', endless(), 'cannot be recursive'],
    ['a tuple', z.tuple([z.int()]), 'Use z.array()'],
    ['a set', z.set(z.int()), 'x-kubernetes-list-type'],
    ['a map', z.map(z.string(), z.int()), 'Use z.record()'],
    ['a date', z.date(), 'Use z.iso.datetime()'],
    ['a coerced date', z.coerce.date(), 'Use z.iso.datetime()'],
    ['a bigint', z.int64(), 'Use z.int()'],
    ['a bigint literal', z.literal(1n), 'JSON cannot hold the bigint 1'],
    ['an instance', z.instanceof(URL), 'z.custom()'],
    ['a symbol', z.symbol(), 'Use a type that JSON has'],
    ['a lookahead', z.string().regex(/^(?!a)/), 'has a lookahead'],
    ['a lookbehind', z.string().regex(/(?<=a)b/), 'has a lookbehind'],
    ['a backreference', z.string().regex(/(a)\1/), 'has a backreference'],
    ['too many repetitions', z.string().regex(/(a{100}){11}/), 'more than 1000 repetitions'],
    ['a Unicode property that RE2 lacks', z.string().regex(/\p{Emoji}/u), '\\p{Emoji}'],
    ['an impossible intersection', z.string().and(z.int()), 'different types'],
    ['an asynchronous refinement', z.string().refine(async () => true), 'cannot be asynchronous'],
    ['a default that breaks its schema', z.string().min(1).default(''), 'the default does not fit'],
    ['a random default', z.string().default(() => randomUUID()), 'differs at each call'],
    ['the time as a default', z.string().default(() => new Date().toISOString()), 'differs at each call'],
    ['a misspelt extension', z.string().meta({ 'x-kubernetes-validation': [] }), "has no 'x-kubernetes-validation'"],
    ['a CEL rule as bare text', rules(['self != ""']), 'is not a list of rules'],
    ['a CEL rule on one option', rules([{ rule: 'true' }]).or(z.email()), 'Put the rule on the union'],
    ['an optional list key', z.array(z.object({ a })).meta({ 'x-kubernetes-list-map-keys': ['a'] }), "list key 'a'"],
  ])('refuses %s, naming the field', (_, value, text) => {
    const { problems } = withField(value);
    expect(problems).toEqual([expect.stringContaining(text)]);
    expect(problems[0]).toMatch(/^spec\.value/);
  });

  it.each<[string, z.ZodType, string]>([
    ['no object', z.string(), 'status: it must be an object'],
    ['a generation as text', z.object({ observedGeneration: z.string() }), 'status.observedGeneration: Kubewright'],
    ['a transform', z.object({ a: z.string().transform(Number) }), 'status.a: a status is stored as it is returned'],
  ])('refuses a status with %s', (_, status, text) => {
    expect(buildKindSchema({ spec: z.object({}), status }).problems).toEqual([expect.stringContaining(text)]);
  });

  it.each<[string, z.ZodType, string[] | undefined]>([
    ['every field has a default', z.object({ a: z.int().default(1) }), undefined],
    ['it is optional', z.object({ a: z.int() }).optional(), undefined],
    ['a field is required', z.object({ a: z.int() }), ['spec']],
    ['a refinement refuses {}', z.object({ a }).refine((spec) => spec.a), ['spec']],
    ['a CEL rule might', z.object({ a }).meta({ 'x-kubernetes-validations': [{ rule: 'has(self.a)' }] }), ['spec']],
  ])('requires spec or not when %s', (_, spec, required) => {
    expect(buildKindSchema({ spec }).openApi.required).toEqual(required);
  });
});

describe('an old zod', () => {
  const require = createRequire(import.meta.url);

  it('keeps the descriptions of a schema that CommonJS has built', () => {
    const old = require('zod-lowest/v4') as typeof z;
    expect(schemaFor(old.string().describe('Text.'))).toEqual({ type: 'string', description: 'Text.' });
  });

  it('warns that those of zod/mini are out of reach', () => {
    const old = require('zod-lowest/v4-mini') as typeof mini;
    const { warnings } = buildKindSchema({ spec: old.object({ a: old.string() }) });
    expect(warnings).toEqual([expect.stringMatching(/^spec: .*Use zod 4\.1\.13 or later/)]);
  });

  it('names the import to use in place of the API of zod 3', () => {
    const { problems } = buildKindSchema({ spec: require('zod-lowest').object({}) });
    expect(problems).toEqual([expect.stringContaining("z from 'zod/v4'")]);
  });

  it('has its messages after a bundler has dropped them', () => {
    z.config({ localeError: undefined });
    expect(withField(z.string()).parseSpec({ value: 1 })).toMatchObject({
      message: expect.stringContaining('expected string'),
    });
  });
});

describe('parseSpec', () => {
  it('names the path of each fault', () => {
    const spec = z.strictObject({
      ports: z.array(z.object({ name: z.string() })),
      labels: z.record(z.string(), z.int()),
    });
    expect(buildKindSchema({ spec }).parseSpec({ ports: [{}], labels: { 'a.b': '' }, extra: 1 })).toMatchObject({
      ok: false,
      message:
        'spec.ports[0].name: Invalid input: expected string, received undefined; ' +
        'spec.labels["a.b"]: Invalid input: expected number, received string; spec.extra: Unknown key',
    });
  });

  it('keeps the message short however many items are wrong', () => {
    const parsed = withField(z.array(z.int())).parseSpec({ value: Array(500).fill('') });
    expect(parsed).toMatchObject({
      ok: false,
      message: expect.stringMatching(/spec\.value\[9\]: [^;]*; and 490 more$/),
    });
  });

  it('reports a transform that throws', () => {
    const kind = withField(z.string().transform((text) => BigInt(text)));
    expect(kind.parseSpec({ value: 'x' })).toMatchObject({
      ok: false,
      message: expect.stringContaining('Cannot convert x'),
    });
  });

  it('gives each absent spec its own copy of the defaults', () => {
    const kind = withField(z.object({ list: z.array(z.unknown()).default([{}]) }).prefault({}));
    const first = kind.parseSpec(undefined) as { spec: { value: { list: JsonObject[] } } };
    first.spec.value.list[0]!.changed = true;
    expect(kind.parseSpec(undefined)).toEqual({ ok: true, spec: { value: { list: [{}] } } });
  });
});

describe('normalizeStatus', () => {
  const kind = buildKindSchema({
    spec: z.object({}),
    status: z.object({
      url: z.string().refine((text) => text !== 'x', 'Not x'),
      count: z.int().default(0),
      pods: z.array(z.object({ name: z.string(), ready: z.boolean().default(false) })),
    }),
  });

  it('fills in nested defaults, but claims no key that the controller left out', () => {
    expect(kind.normalizeStatus({ pods: [{ name: 'a' }] })).toEqual({ pods: [{ name: 'a', ready: false }] });
    expect(field(partOf(kind, 'status').properties, 'count')).not.toHaveProperty('default');
    expect(partOf(kind, 'status')).not.toHaveProperty('required');
    expect(kind.warnings).toContainEqual(expect.stringContaining('status.count: its default is not used'));
  });

  it.each<[JsonObject, string]>([
    [{ ulr: '' }, 'status.ulr: Unknown key'],
    [{ constructor: 1 }, 'status.constructor: Unknown key'],
    [{ pods: [{ name: 'a', redy: true }] }, 'status.pods[0].redy: Unknown key'],
    [{ pods: [{}] }, 'status.pods[0].name: Invalid input'],
    [{ count: null }, 'status.count: Invalid input'],
    [{ url: 'x' }, 'status.url: Not x'],
    [{ conditions: [] }, 'status.conditions: Kubewright writes this field'],
  ])('refuses %j', (share, text) => {
    expect(() => kind.normalizeStatus(share)).toThrow(text);
  });

  it('knows no key of a kind without a status schema', () => {
    expect(withField(z.int()).normalizeStatus({})).toEqual({});
    expect(() => withField(z.int()).normalizeStatus({ a: 1 })).toThrow('status.a: Unknown key');
  });

  it.each<[string, z.ZodType]>([
    ['a record', z.record(z.string(), z.int())],
    ['a union', z.object({ a: z.int(), b: z.int() }).or(z.object({ c: z.int() }))],
    ['an intersection', z.object({ a: z.int() }).and(z.object({ b: z.int() }))],
    ['an optional object', z.object({ a: z.int(), b: z.int() }).optional()],
  ])('checks each key of a status that is %s', (_, status) => {
    const other = buildKindSchema({ spec: z.object({}), status });
    expect([other.problems, other.normalizeStatus({ a: 1 })]).toEqual([[], { a: 1 }]);
    expect(() => other.normalizeStatus({ a: '' })).toThrow('status.a: Invalid input');
  });
});
