import { describe, expect, it } from '@jest/globals';
import { z } from 'zod';
import { buildKindSchema, type KindSchema } from './kind-schema.js';
import type { Structural } from './structural.js';

const kindWith = (conditions: z.ZodType): KindSchema =>
  buildKindSchema({ spec: z.object({}), status: z.object({ conditions }) });
const listOf = ({ openApi }: KindSchema): Structural =>
  (openApi as Structural).properties!.status!.properties!.conditions!;
const condition = z.object({ type: z.string(), status: z.string() });
const keyedBy = (...keys: string[]): z.ZodType =>
  z.array(condition).meta({ 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': keys });

describe('kstatus', () => {
  it("makes room for its default and its conditions in a team's own schema", () => {
    const conditions = z.array(condition.extend({ type: z.enum(['Ready', 'Paused']) }));
    const status = z.object({ observedGeneration: z.int().min(0), conditions });
    const kind = buildKindSchema({ spec: z.object({}), status, kstatus: true });
    const { observedGeneration } = (kind.openApi as Structural).properties!.status!.properties!;
    expect([observedGeneration!.default, observedGeneration!.minimum]).toEqual([-1, undefined]);
    expect(listOf(kind).items!.properties!.type!.enum).toEqual(['Ready', 'Paused', 'Reconciling', 'Stalled']);
    expect(kind.warnings).toHaveLength(2);
  });

  it('must be a boolean', () => {
    expect(buildKindSchema({ spec: z.object({}), kstatus: 'yes' }).problems).toEqual([
      'kstatus: it must be true or false.',
    ]);
  });
});

describe("a team's own conditions schema", () => {
  it('is kept, and gains the fields that Kubewright writes', () => {
    const own = condition.extend({ reason: z.string().max(1024), severity: z.string().optional() });
    const kind = kindWith(z.array(own).max(8).describe('Ours.'));
    expect([kind.problems, kind.warnings]).toEqual([[], []]);
    expect(listOf(kind)).toEqual({
      type: 'array',
      description: 'Ours.',
      maxItems: 8,
      items: {
        type: 'object',
        required: ['type', 'status', 'reason'],
        properties: {
          type: { type: 'string' },
          status: { type: 'string' },
          reason: { type: 'string', maxLength: 1024 },
          severity: { type: 'string' },
          message: { type: 'string' },
          observedGeneration: { type: 'integer', format: 'int64' },
          lastTransitionTime: { type: 'string', format: 'date-time' },
        },
      },
    });
  });

  it.each<[string, z.ZodType, (item: Structural) => unknown, unknown]>([
    ['lastUpdateTime', z.string(), (item) => item.required, ['type', 'status']],
    ['type', z.enum(['Synced', 'Ready']), (item) => item.properties!.type!.enum, ['Synced', 'Ready', 'Paused']],
    ['reason', z.enum(['Fine']), (item) => item.properties!.reason, { type: 'string' }],
    ['message', z.string().min(1), (item) => item.properties!.message, { type: 'string' }],
  ])('loses, with a warning, a rule on %s that would refuse Ready', (key, schema, read, expected) => {
    const kind = kindWith(z.array(condition.extend({ [key]: schema })));
    expect(kind.problems).toEqual([]);
    expect(kind.warnings).toEqual([expect.stringContaining(`status.conditions[*].${key}: Kubewright`)]);
    expect(read(listOf(kind).items!)).toEqual(expected);
  });

  it.each<[string, z.ZodType, string]>([
    ['a map', z.record(z.string(), condition), 'a list of conditions'],
    ['a list of strings', z.array(z.string()), 'a list of conditions'],
    ['keyed by more than the type', keyedBy('type', 'status'), 'merged by their type'],
    ['a list with a boolean status', z.array(condition.extend({ status: z.boolean() })), 'of the type string'],
  ])('is refused when it is %s', (_, conditions, text) => {
    expect(kindWith(conditions).problems).toEqual([expect.stringContaining(text)]);
  });

  it('is still not for a share to write', () => {
    expect(() => kindWith(keyedBy('type')).normalizeStatus({ conditions: [] })).toThrow('Kubewright writes this field');
  });
});
