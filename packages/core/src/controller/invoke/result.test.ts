import { describe, expect, it } from '@jest/globals';
import { stored } from '../../../../../test/support/fixtures/stored.js';
import { checkCleanupResult, checkResult } from './result.js';

const object = stored({}, { status: { observedGeneration: 1, conditions: [] } });
const condition = (more: object) => ({ conditions: [{ type: 'Synced', status: true, reason: 'InSync', ...more }] });

describe("reconcile's result", () => {
  it.each<[unknown, object]>([
    [null, { conditions: [] }],
    [
      { status: {}, requeueAfter: '2s' },
      { share: {}, conditions: [], requeueAfter: 2000 },
    ],
    [{ status: { at: new Date(0), gone: undefined } }, { share: { at: '1970-01-01T00:00:00.000Z' }, conditions: [] }],
    [{ status: { a: 1, observedGeneration: 1, conditions: [] } }, { share: { a: 1 }, conditions: [] }],
    [condition({}), condition({ status: 'True', message: '' })],
  ])('may be %j', (returned, expected) => {
    expect(checkResult(returned, object, undefined)).toEqual(expected);
  });

  it.each<[unknown, string]>([
    [[], 'returned a list'],
    [{ stauts: {} }, "unknown key 'stauts'"],
    [{ status: 'ok' }, 'not an object'],
    [{ status: { observedGeneration: 2 } }, 'status.observedGeneration'],
    [{ status: condition({}) }, 'Return them as `conditions`'],
    [{ conditions: {} }, 'not a list'],
    [{ conditions: [null] }, 'conditions[0] without a valid `type`'],
    [condition({ status: 'true' }), '`status` other than'],
    [condition({ reason: '' }), 'without a `reason`'],
    [condition({ message: 1 }), 'not text'],
    [{ requeueAfter: 'soon' }, 'requeueAfter'],
  ])('may not be %j', (returned, message) => {
    expect(() => checkResult(returned, object, undefined)).toThrow(message);
  });
});

describe("cleanup's result", () => {
  it('is finished unless it asks to be called again', () => {
    expect(
      [undefined, true, {}, { requeueAfter: 0 }].map((returned) => checkCleanupResult(returned, 'cleanup')),
    ).toEqual([undefined, undefined, undefined, 0]);
  });

  it('does not let a misspelt key pass for finished', () => {
    expect(() => checkCleanupResult({ requeue: '1s' }, 'finalize')).toThrow(
      "finalize() returned the unknown key 'requeue'",
    );
  });
});
