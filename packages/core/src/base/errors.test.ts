import { describe, expect, it } from '@jest/globals';
import { messageOf } from './errors.js';

describe('what was thrown without a message', () => {
  it.each([
    [{ code: 42, token: 'hidden' }, 'A thrown object with the keys [code, token], code 42'],
    [
      new AggregateError([new Error('v4 refused'), new Error('v6 refused')]),
      'AggregateError without a message: v4 refused; v6 refused',
    ],
    [undefined, 'undefined'],
  ])('is shown by its outline: %#', (thrown, text) => {
    expect(messageOf(thrown)).toBe(text);
  });
});
