import { expect, it } from '@jest/globals';
import type { Fault } from './faults.js';
import { checkOptions, type ExploreOptions } from './options.js';
import { sampleOf } from './sample.js';

const faults = Object.entries({ 'rejected-write': 60, crash: 20, 'false-404': 1 }).flatMap(([kind, count]) =>
  Array.from({ length: count }, (_, index) => ({ kind, replay: `${kind}:${index}` }) as Fault),
);

it('spreads a sample over the kinds of fault, in their order', () => {
  const kinds = sampleOf(faults, { trials: 5 }).map(({ kind }) => kind);
  expect(kinds).toEqual(['rejected-write', 'rejected-write', 'crash', 'crash', 'false-404']);
  expect(sampleOf(faults, { trials: 1000 })).toEqual(faults);
});

it('picks the same faults for one seed, and others for another', () => {
  expect(sampleOf(faults, { trials: 9 })).toEqual(sampleOf(faults, { trials: 9, seed: 0 }));
  expect(sampleOf(faults, { trials: 9 })).not.toEqual(sampleOf(faults, { trials: 9, seed: 1 }));
});

it.each([20, null, {}, { trials: 0 }, { trials: 1.5 }, { trials: 1, seed: NaN }, { trials: 1, sed: 1 }])(
  'refuses the sample %j',
  (sample) => {
    const options = { setUp() {}, scenario() {}, sample } as unknown as ExploreOptions;
    expect(() => checkOptions(options)).toThrow('as in { trials: 20, seed: 1 }');
  },
);
