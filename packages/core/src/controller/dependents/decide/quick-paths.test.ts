import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { realisticObjects } from '../../../../../../test/support/fixtures/realistic-objects.js';
import { copyJson, copyParsed, deepFreeze, type JsonObject } from '../../../base/json.js';
import { MAX_VALUES } from '../../../base/limits.js';
import { copyToWrite } from '../../../base/writable.js';
import { withoutNulls } from '../../../match/index.js';
import { digest, digestOfJson } from './digest.js';
import { plainCopy } from './plain-copy.js';

const runs = { seed: 17, numRuns: 1000 };
const key = fc.oneof(
  { weight: 6, arbitrary: fc.string({ maxLength: 2 }) },
  fc.constantFrom(
    '0',
    '9',
    '10',
    '01',
    '-1',
    '__proto__',
    'constructor',
    'toJSON',
    'é',
    '\u{1F600}',
    '\uFFFF',
    '\uD800',
  ),
);
const ordinary = fc.oneof(fc.string(), fc.integer(), fc.boolean());
const samples = realisticObjects({ namespace: 'shop', name: 'home' }).map(({ object }) => object);

function objectsOf(leaf: fc.Arbitrary<unknown>, maxLength: number): fc.Arbitrary<JsonObject> {
  const { object } = fc.letrec<{ object: JsonObject; value: unknown }>((tie) => ({
    object: fc
      .array(fc.tuple(key, tie('value')), { maxLength, size: 'max' })
      .map((entries) => Object.fromEntries(entries)),
    value: fc.oneof(
      { maxDepth: 2 },
      { weight: 4, arbitrary: leaf },
      fc.array(tie('value'), { maxLength: 3 }),
      tie('object'),
    ),
  }));
  return object;
}

describe('the quick hash', () => {
  it('is the stored hash, for any JSON', () => {
    const objects = objectsOf(fc.oneof(ordinary, fc.double(), fc.constant(null)), 24);
    fc.assert(
      fc.property(objects, (object) => digestOfJson(object) === digest(object)),
      { ...runs, numRuns: 300, examples: samples.map((sample): [JsonObject] => [sample]) },
    );
  });
});

describe('the quick copy of a parsed object', () => {
  const isUnfrozen = (value: unknown): boolean =>
    typeof value !== 'object' || value === null || (!Object.isFrozen(value) && Object.values(value).every(isUnfrozen));

  it('is the full copy, keys in order, and shares no part with the original', () => {
    fc.assert(
      fc.property(objectsOf(fc.oneof(ordinary, fc.constant(null)), 4), (object) => {
        const parsed = deepFreeze(copyJson(object));
        const copy = copyParsed(parsed);
        expect([JSON.stringify(copy), isUnfrozen(copy)]).toEqual([JSON.stringify(parsed), true]);
      }),
      runs,
    );
  });
});

describe('the quick copy of a desired object', () => {
  it('is the full copy, keys in order, or nothing', () => {
    const odd = fc.constantFrom<unknown>(
      ...[null, undefined, -0, NaN, Infinity, 2 ** 53, 2 ** 70, 1n, '\uD800', Symbol('odd'), () => 1],
      ...[new Date(0), new Map(), Buffer.from('a'), Object('boxed') as object, { toJSON: () => 'text' }],
    );
    let answers = 0;
    fc.assert(
      fc.property(objectsOf(fc.oneof({ weight: 8, arbitrary: ordinary }, odd), 4), (object) => {
        const quick = plainCopy(object);
        if (!quick) return;
        answers++;
        const full = withoutNulls(
          copyToWrite(object, () => 'It'),
          undefined,
        );
        expect(JSON.stringify(quick)).toBe(JSON.stringify(full));
        expect(quick).toEqual(full);
      }),
      runs,
    );
    expect(answers).toBeGreaterThan(runs.numRuns / 3);
  });

  it('answers for a realistic object of every kind', () => {
    expect(samples.map(plainCopy)).toEqual(samples);
  });

  it('leaves a cycle and too many values to the full copy', () => {
    const cycle: JsonObject = {};
    cycle.self = cycle;
    expect([plainCopy(cycle), plainCopy({ list: Array(MAX_VALUES).fill(1) })]).toEqual([undefined, undefined]);
  });
});
