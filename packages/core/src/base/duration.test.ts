import { describe, expect, it } from '@jest/globals';
import { toMilliseconds } from './duration.js';

describe('toMilliseconds', () => {
  it.each([
    [0, 0],
    [1500, 1500],
    ['250ms', 250],
    ['30s', 30_000],
    ['5m', 300_000],
    ['1h30m', 5_400_000],
    ['1m5ms', 60_005],
    ['1.005s', 1005],
    ['1.1h', 3_960_000],
  ])('reads %p as %p', (duration, expected) => {
    expect(toMilliseconds(duration, 'timeout')).toBe(expected);
  });

  it.each([
    -1,
    NaN,
    Infinity,
    '',
    '30',
    's',
    '5 m',
    '-1s',
    '1d',
    '1S',
    '1s ',
    `${'9'.repeat(400)}h`,
    null,
    Object.create(null),
  ])('refuses bad duration %#, naming the setting', (duration) => {
    expect(() => toMilliseconds(duration, 'timeout')).toThrow(/^timeout is .*, which is not a duration\. Use/);
  });
});
