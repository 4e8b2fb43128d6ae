import { expect, it } from '@jest/globals';
import { RateLimit } from './rate-limit.js';

it('allows the limit in any window, and does not count a refusal', () => {
  const limit = new RateLimit({ limit: 2, per: 1000 });
  expect([0, 600, 700, 900, 1000, 1100, 1600].map((now) => limit.take(now))).toEqual([0, 0, 300, 100, 0, 500, 0]);
});

it('allows a burst, and then one start in each interval', () => {
  const limit = new RateLimit({ burst: 2, every: 1000 });
  const times = [0, 0, 400, 1000, 1000, 9000, 9000, 9000];
  expect(times.map((now) => limit.take(now))).toEqual([0, 0, 600, 0, 1000, 0, 0, 1000]);
});
