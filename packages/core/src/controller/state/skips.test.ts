import { describe, expect, it } from '@jest/globals';
import { stateWith } from '../../../../../test/support/fixtures/engine-state.js';
import { inConflict } from './skips.js';

describe('a conflict', () => {
  it.each([
    ['plain plain', false],
    ['exclusive', false],
    ['exclusive observer', false],
    ['plain exclusive', true],
    ['exclusive exclusive', true],
  ])('among %s is %s', (roles, expected) => {
    const options = roles
      .split(' ')
      .map((role) => ({ exclusive: role === 'exclusive', observer: role === 'observer' }));
    expect(inConflict(stateWith(options).controllers)).toBe(expected);
  });
});
