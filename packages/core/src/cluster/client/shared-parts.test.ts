import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { sharingParts } from './shared-parts.js';

const parsed = (value: unknown) => JSON.parse(JSON.stringify(value));

it('holds once what neighbours have in common, beside what differs', () => {
  const share = sharingParts();
  const widget = (name: string) =>
    parsed({ metadata: { name, labels: { app: 'a' } }, spec: { ports: [{ port: 80 }] } });
  const [first, second] = [share(widget('a')), share(widget('b'))];
  expect(second.spec).toBe(first.spec);
  expect(second.metadata.labels).toBe(first.metadata.labels);
  expect([first.metadata.name, second.metadata.name]).toEqual(['a', 'b']);
});

it('changes the text of no object, not even the order of its keys', () => {
  const key = fc.constantFrom('a', 'b', '0', 'length', '__proto__');
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(null, 0, '', 'a'),
      fc.array(tie('value'), { maxLength: 2 }),
      fc.dictionary(key, tie('value'), { maxKeys: 2 }),
    ),
  }));
  fc.assert(
    fc.property(fc.array(fc.dictionary(key, value)), (objects) => {
      const share = sharingParts();
      expect(JSON.stringify(parsed(objects).map(share))).toBe(JSON.stringify(objects));
    }),
    { seed: 1, numRuns: 500 },
  );
});
