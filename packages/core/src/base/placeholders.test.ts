import { describe, expect, it } from '@jest/globals';
import type { Setting } from '../api/resource.js';
import { resolveSetting } from './placeholders.js';

const env = { A: 'a', EMPTY: '', ODD: '$& ${A}' };

describe('resolveSetting', () => {
  it.each<[Setting, string]>([
    ['plain', 'plain'],
    ['${A}.${B:b}.io', 'a.b.io'],
    ['${A:other}', 'a'],
    ['${EMPTY:x:y}', 'x:y'],
    ['${B:}', ''],
    ['${ODD}', '$& ${A}'],
    ['${constructor:none}', 'none'],
    [({ A }) => `${A}.io`, 'a.io'],
  ])('resolves %p to %p', (setting, expected) => {
    expect(resolveSetting(setting, env, 'group')).toBe(expected);
  });

  it.each<[Setting, string]>([
    ['${EMPTY}', 'group needs EMPTY, which is unset or empty.'],
    ['${B}.${C}', 'group needs B and C, which are unset or empty.'],
    ['${A', 'malformed placeholder'],
    ['${B:${A}}', 'malformed placeholder'],
    [({ B }) => B!, 'the function for group returned undefined.'],
    [() => JSON.parse('') as string, 'the function for group threw: '],
  ])('refuses %p', (setting, message) => {
    expect(() => resolveSetting(setting, env, 'group')).toThrow(message);
  });
});
