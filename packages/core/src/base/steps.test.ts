import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { runSteps, wait, type Steps } from './steps.js';

it('gives its result at once when nothing is a promise', () => {
  function* sum(): Steps<number> {
    return (yield* wait(1)) + (yield* wait(2));
  }
  expect(runSteps(sum())).toBe(3);
});

it('does what an async function does, for any mix of values, promises and errors', async () => {
  const call = fc.record({ later: fc.boolean(), fails: fc.boolean(), caught: fc.boolean() });
  const property = fc.asyncProperty(fc.array(call), async (calls) => {
    const make = (index: number) => {
      const { later, fails } = calls[index]!;
      if (fails && !later) throw `error ${index}`;
      return fails ? Promise.reject(`error ${index}`) : later ? Promise.resolve(index) : index;
    };
    async function plain() {
      const seen: unknown[] = [];
      for (const [index, { caught }] of calls.entries()) {
        try {
          seen.push(await make(index));
        } catch (error) {
          if (!caught) throw error;
          seen.push(error);
        }
      }
      return seen;
    }
    function* stepped(): Steps<unknown[]> {
      const seen: unknown[] = [];
      for (const [index, { caught }] of calls.entries()) {
        try {
          seen.push(yield* wait(make(index)));
        } catch (error) {
          if (!caught) throw error;
          seen.push(error);
        }
      }
      return seen;
    }
    const [expected, actual] = await Promise.allSettled([plain(), (async () => runSteps(stepped()))()]);
    expect(actual).toEqual(expected);
  });
  await fc.assert(property, { seed: 1 });
});
