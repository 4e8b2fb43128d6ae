import { expect, it } from '@jest/globals';
import { backoff } from './backoff.js';

const limits = { initialDelay: 250, maxDelay: 300_000 };

it('doubles up to the limit, however many failures there are', () => {
  expect([1, 2, 3, 12, 5000].map((failures) => backoff(failures, limits, 0))).toEqual([
    250, 500, 1000, 300_000, 300_000,
  ]);
  expect(backoff(5000, { initialDelay: 0, maxDelay: 10 }, 0)).toBe(0);
});

it('keeps the gaps growing whatever the jitter', () => {
  expect(backoff(2, limits, 0.999)).toBeGreaterThan(backoff(1, limits, 0));
  expect(backoff(2, limits, 0.5)).toBe(450);
});
