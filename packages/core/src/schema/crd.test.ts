import { describe, expect, it } from '@jest/globals';
import { z } from 'zod';
import type { JsonObject } from '../base/json.js';
import { decideCrdChange } from './crd-change.js';
import { buildCrd, derivePlural, type Crd } from './crd.js';
import { buildKindSchema, type KindSchema } from './kind-schema.js';

const names = { group: 'example.com', version: 'v1', kind: 'Widget' };
const kindWith = (options: JsonObject): KindSchema =>
  buildKindSchema({
    spec: z.object({ size: z.int(), ports: z.array(z.object({ name: z.string() })), free: z.unknown() }),
    status: z.object({ size: z.int(), since: z.iso.datetime() }),
    ...options,
  });

describe('derivePlural', () => {
  it.each([
    ['Widget', 'widgets'],
    ['ModelFamily', 'modelfamilies'],
    ['Gateway', 'gateways'],
    ['Ingress', 'ingresses'],
    ['Sandbox', 'sandboxes'],
    ['Batch', 'batches'],
    ['Mesh', 'meshes'],
    ['Person', 'persons'],
  ])('turns %s into %s', (kind, plural) => {
    expect(derivePlural(kind)).toBe(plural);
  });
});

describe('buildCrd', () => {
  const columnsOf = (printerColumns: unknown[]): unknown =>
    buildCrd(names, kindWith({ printerColumns })).spec.versions[0]?.additionalPrinterColumns;

  it("puts the user's columns between Ready and Age, typed by their fields", () => {
    const columns = [
      { name: 'Size', jsonPath: '.spec.size' },
      { name: 'Since', jsonPath: '.status.since' },
      { name: 'Port', jsonPath: '.spec.ports[?(@.name=="a.b")].name' },
    ];
    expect(columnsOf(columns)).toMatchObject([
      { name: 'Ready' },
      { name: 'Size', type: 'integer' },
      { name: 'Since', type: 'date' },
      { name: 'Port', type: 'string' },
      { name: 'Age' },
    ]);
  });

  it('lets a column replace the default of its name', () => {
    expect(columnsOf([{ name: 'READY', jsonPath: '.status.size' }])).toMatchObject([
      { name: 'READY' },
      { name: 'Age' },
    ]);
  });

  it('takes any path into metadata or a free-form field', () => {
    const printerColumns = ['.metadata.labels.a\\.b/c', '.spec.free.x[0]'].map((jsonPath) => ({ name: 'A', jsonPath }));
    expect(kindWith({ printerColumns }).problems).toEqual([]);
  });

  const scale = { specReplicasPath: '.spec.size', statusReplicasPath: '.status.size' };
  it.each<[JsonObject, string]>([
    [{ printerColumns: [{ name: 'A', jsonPath: 'spec.size' }] }, "'spec.size' is not a path"],
    [{ printerColumns: [{ name: 'A', jsonPath: '.spec.ports[0].nmae' }] }, "the schema has no '.nmae'"],
    [{ printerColumns: [{ name: 'A', jsonPath: '.spec.size', type: 'int' }] }, "'int' is not a column type"],
    [{ printerColumns: [{ name: 'A' }] }, 'printerColumns[0]: it needs a name and a jsonPath'],
    [{ categories: 'all' }, 'categories: it must be a list'],
    [{ categories: ['All'] }, "'All' is not valid"],
    [{ scale: { ...scale, specReplicasPath: '.status.size' } }, "must be a path that starts with '.spec.'"],
    [{ scale: { ...scale, statusReplicasPath: '.status.since' } }, 'Name a field of the type integer'],
    [{ scale: { ...scale, labelSelectorPath: '.status.selector' } }, "the schema has no '.selector'"],
    [{ selectableFields: ['.spec.ports[0].name'] }, 'selectableFields[0]: it must be a path with no []'],
    [{ selectableFields: ['.spec.szie'] }, "the schema has no '.szie'"],
    [{ selectableFields: ['.spec.ports'] }, 'Name a string, an integer or a boolean'],
    [{ selectableFields: ['.spec.free.x'] }, 'Name a string, an integer or a boolean'],
    [{ selectableFields: ['.metadata.name'] }, 'always selectable'],
    [{ metadata: { name: 'x' } }, "metadata: there is no option 'name'"],
    [{ metadata: { labels: { a: 'b c' } } }, "'b c' is not a valid value"],
    [{ metadata: { annotations: { 'a b': '' } } }, "'a b' is not a valid key"],
    [{ metadata: { annotations: { a: 1 } } }, "the value of 'a' must be a string"],
  ])('finds the fault in %j', (options, text) => {
    expect(kindWith(options).problems).toEqual([expect.stringContaining(text)]);
  });
});

describe('decideCrdChange', () => {
  const crdOf = (value: z.ZodType, version = 'v1'): Crd =>
    buildCrd({ ...names, version }, buildKindSchema({ spec: z.object({ value }) }));
  const a = z.object({ a: z.int() });
  const ab = a.extend({ b: z.int() });
  const record = (value: z.ZodType): z.ZodType => z.record(z.string(), value);

  it.each<[string, z.ZodType, z.ZodType, string]>([
    ['a field', ab, a, 'spec.value.b'],
    ['a field of list items', z.array(ab), z.array(a), 'spec.value[*].b'],
    ['a field of record values', record(ab), record(a), 'spec.value.*.b'],
    ['the unknown fields', a.loose(), a, 'spec.value.*'],
    ['the keys of a record', record(z.int()), a, 'spec.value.*'],
    ['the content of free-form values', z.unknown(), record(a), 'spec.value.*'],
    ['the content of an unknown field that gets a name', a.loose(), a.extend({ c: a }).loose(), 'spec.value.c.*'],
    ['an object, for a string', a, z.string(), 'spec.value.a'],
    ['a list, for a string', z.array(a), z.string(), 'spec.value[*]'],
  ])('keeps the installed CRD rather than remove %s', (_, installed, wanted, path) => {
    expect(decideCrdChange(crdOf(wanted), crdOf(installed))).toEqual({ action: 'keep', removed: [path] });
  });

  it('keeps the installed CRD rather than remove a version', () => {
    expect(decideCrdChange(crdOf(a), crdOf(a, 'v2'))).toEqual({ action: 'keep', removed: ['version v2'] });
  });

  it.each<[string, z.ZodType, z.ZodType]>([
    ['adds a field', a, ab],
    ['adds a field to a loose object', a.loose(), ab.loose()],
    ['opens an object', a, a.loose()],
    ['opens a record', record(z.int()), record(z.unknown())],
    ['changes a bound', z.int(), z.int().min(1)],
  ])('updates when the release %s', (_, installed, wanted) => {
    expect(decideCrdChange(crdOf(wanted), crdOf(installed))).toEqual({ action: 'update', body: crdOf(wanted) });
  });

  it('carries the resourceVersion, and what others set, into an update', () => {
    const { spec, ...rest } = crdOf(a);
    const metadata = { ...rest.metadata, resourceVersion: '7', labels: { team: 'x' } };
    const installed = { ...rest, metadata, spec: { ...spec, conversion: { strategy: 'Webhook' } } };
    expect(decideCrdChange(crdOf(ab), installed)).toMatchObject({
      body: { metadata, spec: { conversion: { strategy: 'Webhook' } } },
    });
  });
});
