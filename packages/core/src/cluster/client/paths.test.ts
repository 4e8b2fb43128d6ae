import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { isPathSegment } from '../../base/naming.js';
import { objectPath, withQuery } from './paths.js';

const text = fc.oneof(fc.string({ unit: 'grapheme' }), fc.string({ unit: fc.constantFrom(...'aZ0_.-/%&= \n+') }));
const kind = { group: '', version: 'v1', kind: 'Node', plural: 'nodes', scope: 'Cluster' } as const;

it('encodes or refuses any name, whether or not it is a plain one', () => {
  const property = fc.property(text, (name) => {
    if (isPathSegment(name)) expect(objectPath(kind, { name })).toBe(`/api/v1/nodes/${encodeURIComponent(name)}`);
    else expect(() => objectPath(kind, { name })).toThrow('cannot be the name of a Node');
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

it('keeps any value whole in a query, and leaves out the empty ones', () => {
  const property = fc.property(text, text, (a, b) => {
    const { searchParams } = new URL(withQuery('/p', { a, none: undefined, b }), 'https://server.example');
    expect([...searchParams]).toEqual(Object.entries({ a, b }).filter(([, value]) => value !== ''));
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});
