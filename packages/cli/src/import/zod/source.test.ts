import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { crdWith, importZod } from '../../../../../test/support/fixtures/imported-crds.js';
import { struct } from '../../../../../test/support/fixtures/random-schemas.js';
import { field, type JsonObject } from '../../../../core/src/base/json.js';
import { crdRisks } from '../../../../core/src/schema/crd-risks.js';
import { canonical } from './canonical.js';

const text = { type: 'string' };
const count = { type: 'integer', format: 'int32' };
const object = (properties: JsonObject, more: JsonObject = {}): JsonObject => ({ type: 'object', properties, ...more });
const spec = object({ replicas: count });

describe('import --zod', () => {
  it('gives any schema back, in a spec and in a status, and imports its own CRD without loss', () => {
    const property = fc.property(struct(2), ({ schema }) => {
      const first = importZod(crdWith({ spec: schema, status: object({ part: schema }) }));

      expect([...first.losses, ...first.schema.problems, ...first.schema.warnings]).toEqual([]);
      const built = canonical(first.schema.openApi).properties!;
      expect([built.spec, built.status!.properties!.part]).toEqual([canonical(schema), canonical(schema)]);
      expect(crdRisks(crdWith({ spec: schema, status: object({ part: schema }) }), first.crd)).toEqual([]);
      expect(importZod(first.crd).losses).toEqual([]);
    });
    fc.assert(property, { seed: 19, numRuns: 100, endOnFailure: true });
  });

  it('keeps what controller-gen writes, as plain zod', () => {
    const columns = [
      { name: 'Replicas', jsonPath: '.spec.replicas', type: 'integer', priority: 1, description: 'Wanted.' },
    ];
    const scale = { specReplicasPath: '.spec.replicas', statusReplicasPath: '.status.replicas' };
    const rules = [{ rule: 'self == oldSelf', message: 'is immutable' }];
    const given = object(
      {
        replicas: { ...count, default: 1, minimum: 0, description: 'How many.' },
        tier: { ...text, enum: ['gold', 'iron'] },
        host: { ...text, maxLength: 63, pattern: '^[a-z]+$', 'x-kubernetes-validations': rules },
      },
      { required: ['host'] },
    );
    const condition = object(
      { type: text, status: text, reason: { ...text, minLength: 1 } },
      { required: ['type', 'reason'] },
    );
    const status = object({ replicas: count, conditions: { type: 'array', items: condition } });
    const annotations = { 'api-approved.kubernetes.io': 'unapproved' };

    const { source, losses, crd } = importZod(
      crdWith(
        { apiVersion: { ...text, description: 'The version.' }, metadata: { type: 'object' }, spec: given, status },
        {
          root: { required: ['spec'] },
          names: { shortNames: ['rt'], categories: ['all'], singular: 'route', listKind: 'RouteList' },
          metadata: { annotations: { ...annotations, 'controller-gen.kubebuilder.io/version': 'v0.19.0' } },
          version: {
            additionalPrinterColumns: columns,
            subresources: { status: {}, scale },
            selectableFields: [{ jsonPath: '.spec.tier' }],
          },
        },
      ),
    );

    expect(losses).toEqual([]);
    expect(source).toContain("replicas: z.int().min(0).describe('How many.').meta({ format: 'int32' }).default(1),");
    expect(source).toContain("tier: z.enum(['gold', 'iron']).optional(),");
    expect(source).toContain('host: z.string().max(63).regex(/^[a-z]+$/u).meta(');
    expect(crd.metadata.annotations).toEqual(annotations);
    expect(crd.spec).toMatchObject({ scope: 'Cluster', names: { shortNames: ['rt'], categories: ['all'] } });
    expect(crd.spec.versions[0]).toMatchObject({
      additionalPrinterColumns: [{ name: 'Ready' }, ...columns, { name: 'Age' }],
      subresources: { status: {}, scale },
      selectableFields: [{ jsonPath: '.spec.tier' }],
      schema: { openAPIV3Schema: { properties: { spec: given, status } } },
    });
  });

  it.each<[string, JsonObject, Parameters<typeof crdWith>[1]?]>([
    [
      'the whole object: the CEL rule "has(self.spec)" is not kept.',
      {},
      { root: { 'x-kubernetes-validations': [{ rule: 'has(self.spec)' }] } },
    ],
    ['the whole object: its description is kept only as a comment.', {}, { root: { description: 'A route.' } }],
    ['data: this is not kept.', { data: text }],
    ['metadata.name: this is not kept.', { metadata: object({ name: { ...text, maxLength: 9 } }) }],
    ['spec.a: externalDocs {"url":"b"} is not kept.', { spec: object({ a: { ...text, externalDocs: { url: 'b' } } }) }],
    ['status.phase: default "New" is not kept.', { status: object({ phase: { ...text, default: 'New' } }) }],
    ['status: the requirement of "phase" is not kept.', { status: object({ phase: text }, { required: ['phase'] }) }],
    ['status.observedGeneration: type "string" becomes "integer".', { status: object({ observedGeneration: text }) }],
    ['the status subresource is added', {}, { version: { subresources: {} } }],
    [
      'the column "Gone" is not kept',
      {},
      { version: { additionalPrinterColumns: [{ name: 'Gone', type: 'string', jsonPath: '.spec.gone' }] } },
    ],
    [
      'the scale subresource is not kept',
      {},
      {
        version: {
          subresources: { status: {}, scale: { specReplicasPath: '.spec.a', statusReplicasPath: '.status.a' } },
        },
      },
    ],
    ['its singular "way" becomes "route".', {}, { names: { singular: 'way' } }],
    ['its deprecation is not kept.', {}, { version: { deprecated: true } }],
  ])('says: %s', (...[loss, properties, parts]) => {
    const { losses, source, schema } = importZod(crdWith({ spec, ...properties }, parts));

    expect(losses).toContainEqual(expect.stringContaining(`Route: ${loss}`));
    expect(source).toContain(`// - ${loss}`);
    expect(schema.problems).toEqual([]);
  });

  it('defines each served version, and says that they must be joined', () => {
    const crd = crdWith({ spec });
    const [v1] = crd.spec.versions;
    crd.spec.versions.push(
      { ...v1!, name: 'v2', storage: false },
      { ...v1!, name: 'v0', storage: false, served: false },
    );

    const { source, losses } = importZod(crd);

    expect(source.match(/^export const \w+/gm)).toEqual(['export const Route', 'export const RouteV2']);
    expect(losses[0]).toBe(
      'Route: its CRD has "v2", "v0" (not served, so not imported) only once a @Conversion joins the versions.',
    );
  });

  it('keeps all text from the CRD as text', () => {
    const odd = [
      "a'b",
      'a"; evil()',
      '${evil()}',
      'a\nevil()',
      '*/ evil() /*',
      '\\"',
      '\u2028\u001b',
      '__proto__',
      'constructor',
    ];
    const fields = odd.map((name): [string, object] => [
      name,
      { ...text, enum: odd, default: name, description: name },
    ]);
    const given = object({ ...Object.fromEntries(fields), slash: { ...text, pattern: '/;evil();/' } });

    const { source, schema } = importZod(
      crdWith({ spec: given, 'a\nevil()': text }, { root: { description: odd.join('\n') } }),
    );

    expect(JSON.stringify(canonical(field(schema.openApi.properties, 'spec')), sorted)).toBe(
      JSON.stringify(given, sorted),
    );
    expect(source).not.toContain('\u001b');
  });
});

function sorted(_: string, value: unknown): unknown {
  const isObject = typeof value === 'object' && value !== null && !Array.isArray(value);
  return isObject ? Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)) : value;
}
