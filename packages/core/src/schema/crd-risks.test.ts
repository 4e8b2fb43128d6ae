import { describe, expect, it } from '@jest/globals';
import { crdRisks, describeRisk } from './crd-risks.js';
import type { Crd } from './crd.js';

function crdOf(spec: object, version: object = {}, names: object = {}): Crd {
  const schema = { openAPIV3Schema: { type: 'object', properties: { spec } } };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: 'widgets.example.com' },
    spec: {
      group: 'example.com',
      scope: 'Namespaced',
      names: { kind: 'Widget', plural: 'widgets', ...names },
      versions: [{ name: 'v1', served: true, schema, ...version }],
    },
  };
}

const linesOf = (before: Crd, after: Crd): string[] => crdRisks(before, after).map(describeRisk);
const text = (more: object = {}) => ({ type: 'string', ...more });
const int = (more: object = {}) => ({ type: 'integer', ...more });
const list = (items: object, more: object = {}) => ({ type: 'array', items, ...more });
const object = (properties: object, more: object = {}) => ({ type: 'object', properties, ...more });
const map = (additionalProperties: object) => ({ type: 'object', additionalProperties });
const rules = (...all: string[]) => text({ 'x-kubernetes-validations': all.map((rule) => ({ rule })) });
const keyed = (...keys: string[]) =>
  list(object({}), { 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': keys });
const loose = { 'x-kubernetes-preserve-unknown-fields': true };
const intOrString = { 'x-kubernetes-int-or-string': true };
const required = { required: ['a'] };
const invalid = (rest: string): string => `May invalidate stored objects: ${rest}.`;
const lost = (rest: string): string => `Lost: ${rest}.`;

describe('a change to the schema of a CRD', () => {
  it.each<[stricter: string, laxer: string, lax: object, strict: object]>([
    ['spec changes from number to integer', 'spec changes from integer to number', { type: 'number' }, int()],
    [
      'spec changes from integer or string to string',
      'spec changes from string to integer or string',
      intOrString,
      text(),
    ],
    ['spec.a becomes required', 'spec.a is no longer required', object({ a: int() }), object({ a: int() }, required)],
    ['spec takes only "a"', 'spec is no longer limited to "a"', text(), text({ enum: ['a'] })],
    ['spec no longer takes "b"', 'spec also takes "b"', text({ enum: ['a', 'b'] }), text({ allOf: [{ enum: ['a'] }] })],
    ['spec gains the pattern `^a`', 'spec no longer has the pattern `^a`', text(), text({ pattern: '^a' })],
    [
      'spec gains the format `int32`',
      'spec no longer has the format `int32`',
      int({ format: 'int64' }),
      int({ format: 'int32' }),
    ],
    ['spec[*] gains maxLength 3', 'spec[*] no longer has maxLength 3', list(text()), list(text({ maxLength: 3 }))],
    [
      'spec.* has minimum 2 in place of minimum 1',
      'spec.* has minimum 1 in place of minimum 2',
      map(int({ minimum: 1 })),
      map(int({ minimum: 2 })),
    ],
    [
      'spec has exclusive maximum 1 in place of maximum 1',
      'spec has maximum 1 in place of exclusive maximum 1',
      { type: 'number', maximum: 1 },
      { type: 'number', maximum: 1, exclusiveMaximum: true },
    ],
    ['spec gains the rule `self != "a"`', 'spec no longer has the rule `self != "a"`', text(), rules('self != "a"')],
    [
      'spec gains a rule under oneOf',
      'spec no longer has a rule under oneOf',
      object({}),
      object({}, { oneOf: [{ minProperties: 1 }] }),
    ],
    [
      'spec must have items that are unique by a',
      'spec no longer needs items that are unique by a, and is merged differently',
      list(object({})),
      keyed('a'),
    ],
    [
      'spec.a gains minimum 1',
      'spec.a no longer has minimum 1',
      map(int()),
      { ...map(int()), properties: { a: int({ minimum: 1 }) } },
    ],
  ])('is named both ways: %s', (stricter, laxer, lax, strict) => {
    expect(linesOf(crdOf(lax), crdOf(strict))).toEqual([invalid(stricter)]);
    expect(linesOf(crdOf(strict), crdOf(lax))).toEqual([lost(laxer)]);
  });

  it.each<[string, object, object]>([
    [invalid('spec changes from string to integer'), text({ pattern: 'a' }), int({ minimum: 1 })],
    [invalid('spec has the pattern `^b` in place of `^a`'), text({ pattern: '^a' }), text({ pattern: '^b' })],
    [invalid('spec no longer takes null'), text({ nullable: true }), text()],
    [invalid('spec.a becomes required'), object({}), object({ a: int() }, required)],
    [invalid('spec.a changes from any value to integer'), object({}, loose), object({ a: int() }, loose)],
    [lost('spec no longer has the default 0'), int({ default: 0 }), int()],
    [lost('spec has the default 2 in place of 1'), int({ default: 1 }), int({ default: 2 })],
    [lost('spec no longer has the rule `self == oldSelf`'), rules('self == oldSelf'), text()],
    ['Erases data: spec.a is removed.', object({ a: int({ minimum: 1 }) }, required), object({})],
  ])('is named: %s', (line, before, after) => {
    expect(linesOf(crdOf(before), crdOf(after))).toEqual([line]);
  });

  it.each<[string, object, object]>([
    ['a description', text(), text({ description: 'New.' })],
    [
      'an optional field with rules of its own',
      object({}),
      object({ b: object({ a: int({ minimum: 1 }) }, required) }),
    ],
    ['a required field with a default', object({}), object({ a: int({ default: 1 }) }, required)],
    ['a default in place of being required', object({ a: int() }, required), object({ a: int({ default: 1 }) })],
    ['a rule that only forbids a change', text(), rules('self == oldSelf')],
    ['a rule that is folded otherwise', rules('self != "a  b" &&\n  true'), rules('self != "a  b" && true')],
    ['another spelling of a bound', int({ minimum: 0, exclusiveMinimum: true }), int({ allOf: [{ minimum: 1 }] })],
    [
      "zod's own range of an integer",
      int(),
      int({ minimum: Number.MIN_SAFE_INTEGER, maximum: Number.MAX_SAFE_INTEGER }),
    ],
    ['a least length of zero', text(), text({ minLength: 0 })],
    ["controller-gen's int-or-string", { ...intOrString, anyOf: [int(), text()] }, intOrString],
    ['list keys in another order', keyed('a', 'b'), keyed('b', 'a')],
  ])('is no risk if it is %s', (_, before, after) => {
    expect(linesOf(crdOf(before), crdOf(after))).toEqual([]);
  });
});

describe('a change to the rest of a CRD', () => {
  it('names each part of the API that goes', () => {
    const version = {
      subresources: { status: {}, scale: { specReplicasPath: '.spec.a' } },
      selectableFields: [{ jsonPath: '.spec.a' }],
      additionalPrinterColumns: [{ name: 'Size' }, { name: 'AGE' }],
    };
    const before = crdOf(text(), version, { shortNames: ['w', 'wg'], categories: ['all'], singular: 'thing' });
    const rest = {
      served: false,
      subresources: { scale: { specReplicasPath: '.spec.b' } },
      additionalPrinterColumns: [{ name: 'Age' }],
    };
    expect(linesOf(before, crdOf(text(), rest, { shortNames: ['w'] }))).toEqual(
      [
        "the singular name 'thing' is removed",
        "the short name 'wg' is removed",
        "the category 'all' is removed",
        'the API is no longer served',
        "the subresource 'scale' has other paths",
        "the subresource 'status' is removed",
        "the selectable field '.spec.a' is removed",
        "the column 'SIZE' is removed",
      ].map(lost),
    );
  });

  it('names the version where there are several, and puts the worst first', () => {
    const before = crdOf(int({ maximum: 1 }));
    before.spec.versions.push({ ...before.spec.versions[0]!, name: 'v2' });
    const after = crdOf(int());
    after.spec.scope = 'Cluster';
    expect(linesOf(before, after)).toEqual([
      'Erases data: version v2 is removed.',
      invalid('the scope changes from Namespaced to Cluster, which the server refuses'),
      lost('spec in v1 no longer has maximum 1'),
    ]);
  });
});
