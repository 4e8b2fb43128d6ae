import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { stored } from '../../../../../test/support/fixtures/stored.js';
import { isJsonObject, type JsonObject } from '../../base/json.js';
import type { FieldSet } from '../../match/field-set.js';
import { needsApply, type StatusChange } from './status.js';
import { isSurelyApplied } from './surely-applied.js';

const key = fc.constantFrom('a', 'b', 'c');
const scalar = fc.constantFrom<unknown>('x', 'y', 1, true, null, [], ['x']);
const share = fc.dictionary(key, fc.oneof(scalar, fc.dictionary(key, scalar)), { noNullPrototype: true });
const condition = fc.record({
  type: fc.constantFrom('Ready', 'Synced'),
  status: fc.constantFrom('True', 'False'),
  reason: fc.constantFrom('R', 'S'),
  message: fc.constantFrom('', 'm'),
  observedGeneration: fc.constantFrom(undefined, 1, 2),
});
const change = fc.record({
  share,
  conditions: fc.uniqueArray(condition, { selector: ({ type }) => type }),
  observedGeneration: fc.constantFrom(undefined, 1, 2),
});

/** What an apply of the value would own, without the members at the positions in `lost`. */
function fieldsOf(value: unknown, lost: number[], count = { at: 0 }): FieldSet {
  const members = Object.entries(isJsonObject(value) ? value : {}).filter(([, one]) => one !== undefined);
  const below = (name: string, one: unknown): FieldSet =>
    name === 'conditions'
      ? Object.fromEntries(
          (one as JsonObject[]).map((item) => [
            `k:{"type":"${item.type}"}`,
            { '.': {}, ...fieldsOf(item, lost, count) },
          ]),
        )
      : fieldsOf(one, lost, count);
  return Object.fromEntries(
    members.flatMap(([name, one]) => (lost.includes(count.at++) ? [] : [[`f:${name}`, below(name, one)]])),
  );
}

it('says yes only where the full comparison needs no write', () => {
  let yes = 0;
  const parts = fc.subarray(['share', 'conditions', 'observedGeneration'] as const, { maxLength: 1 });
  const lostFields = fc.array(fc.nat(20), { maxLength: 2 });
  const property = fc.property(change, change, parts, lostFields, share, (applied, other, replaced, lost, theirs) => {
    const ours = { ...applied.share, conditions: applied.conditions, observedGeneration: applied.observedGeneration };
    const entry = { operation: 'Apply', subresource: 'status', apiVersion: 'example.com/v1' };
    const managedFields = [
      { ...entry, manager: 'ours', fieldsV1: { 'f:status': fieldsOf(ours, lost) } },
      { ...entry, manager: 'theirs', fieldsV1: { 'f:status': fieldsOf(theirs, []) } },
    ];
    const object = stored({ managedFields }, { status: JSON.parse(JSON.stringify({ ...theirs, ...ours })) });
    const wanted: StatusChange = { ...applied, ...Object.fromEntries(replaced.map((part) => [part, other[part]])) };
    if (!isSurelyApplied(object, 'ours', wanted)) return;
    yes++;
    expect(needsApply(object, 'ours', wanted)).toBe(false);
  });
  fc.assert(property, { seed: 1, numRuns: 5000 });
  expect(yes).toBeGreaterThan(200);
});
