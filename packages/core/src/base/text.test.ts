import { expect, it } from '@jest/globals';
import { truncate } from './text.js';

it('leaves text that fits, and cuts the rest between characters with a mark', () => {
  expect(truncate('é'.repeat(8), 16)).toBe('é'.repeat(8));
  expect(truncate('😀'.repeat(5), 16)).toBe('😀… [cut]');
});

it('replaces half a character as the server would, so that the text compares equal afterwards', () => {
  expect(truncate('a\ud83d', 16)).toBe('a\ufffd');
});
