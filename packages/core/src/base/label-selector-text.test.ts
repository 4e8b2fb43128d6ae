import { expect, it } from '@jest/globals';
import { labelSelectorText } from './label-selector-text.js';

const expression = (operator: string, values?: string[], key = 'a') => ({
  matchExpressions: [{ key, operator, values }],
});

it.each<[unknown, string | undefined]>([
  [undefined, undefined],
  ['a=b', 'a=b'],
  [{}, undefined],
  [{ matchLabels: { b: 'c', d: '' }, ...expression('Exists') }, 'b=c,d=,a'],
  [expression('DoesNotExist', []), '!a'],
  [expression('In', ['x', 'y']), 'a in (x,y)'],
  [expression('NotIn', ['x']), 'a notin (x)'],
])('%j is %p as text', (selector, text) => {
  expect(labelSelectorText(selector as never)).toBe(text);
});

it.each<[unknown, string]>([
  [{ app: 'web' }, "{ app: 'web' } is not a label selector"],
  [[], 'is not a label selector'],
  [{ matchLabels: 'a=b' }, 'is not a label selector'],
  [{ matchLabels: { a: 'b,c' } }, "the value 'b,c'"],
  [{ matchLabels: { a: undefined } }, 'the value undefined'],
  [expression('Exists', [], '!a'), "the key '!a'"],
  [expression('In', ['x,y']), "the value 'x,y'"],
  [expression('NotIn', []), 'needs `values`'],
  [expression('Exists', ['x']), 'takes no `values`'],
  [expression('Equals', ['x']), 'Use In, NotIn'],
])('%j is refused', (selector, message) => {
  expect(() => labelSelectorText(selector as never)).toThrow(message);
});
