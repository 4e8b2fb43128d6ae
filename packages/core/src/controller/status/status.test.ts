import { describe, expect, it } from '@jest/globals';
import { stored } from '../../../../../test/support/fixtures/stored.js';
import { planRemoval } from './status-removal.js';
import { needsApply, statusToApply, type StatusChange } from './status.js';

const SYNCED = { type: 'Synced', status: 'True', reason: 'InSync', message: '' } as const;
const THEN = { ...SYNCED, lastTransitionTime: '2020-01-01T00:00:00Z' };
const NOW = new Date('2030-01-01T00:00:00.123Z');
const leaves = (...keys: string[]) => Object.fromEntries(keys.map((key) => [`f:${key}`, {}]));
const entry = (...keys: string[]) => ({ 'f:conditions': { 'k:{"type":"Synced"}': { '.': {}, ...leaves(...keys) } } });
const WHOLE = entry(...Object.keys(THEN));

function owned(status: object, owners: Record<string, object>): ReturnType<typeof stored> {
  const managedFields = Object.entries(owners).map(([manager, fields]) => ({
    manager,
    operation: 'Apply',
    subresource: 'status',
    fieldsV1: { 'f:status': fields },
  }));
  return stored({ managedFields }, { status });
}

describe('an apply', () => {
  const object = owned({ a: 1, b: 2, conditions: [THEN] }, { us: { ...leaves('a'), ...WHOLE }, them: leaves('b') });

  it.each<[string, string, StatusChange, boolean]>([
    ['the same again', 'us', { share: { a: 1 }, conditions: [SYNCED] }, false],
    ['a new value', 'us', { share: { a: 2 } }, true],
    ['a key left out', 'us', { share: {} }, true],
    ["the value of another's key", 'us', { share: { a: 1, b: 2 } }, true],
    ['a new reason', 'us', { conditions: [{ ...SYNCED, reason: 'Again' }] }, true],
    ["the words of another's condition", 'them', { conditions: [SYNCED] }, true],
    ["the withdrawal of another's condition", 'them', { withdraw: ['Synced'] }, false],
    ['a new observedGeneration', 'us', { observedGeneration: 1 }, true],
  ])('is judged for %s', (_, manager, change, expected) => {
    expect(needsApply(object, manager, change)).toBe(expected);
  });

  it.each<[string, StatusChange, object]>([
    ['the conditions with a share', { share: { c: 3 } }, { c: 3, conditions: [THEN] }],
    [
      'the time while the status holds',
      { conditions: [{ ...SYNCED, reason: 'Again' }] },
      { a: 1, conditions: [{ ...THEN, reason: 'Again' }] },
    ],
    [
      'the share with a transition',
      { conditions: [{ ...SYNCED, status: 'False' }] },
      { a: 1, conditions: [{ ...SYNCED, status: 'False', lastTransitionTime: '2030-01-01T00:00:00Z' }] },
    ],
    ['no list when the last condition goes', { withdraw: ['Synced'] }, { a: 1 }],
  ])('resends %s', (_, change, expected) => {
    expect(statusToApply(object, 'us', change, NOW)).toEqual(expected);
  });
});

describe('a patch before the apply', () => {
  const map = (...keys: string[]) => ({ 'f:map': leaves(...keys) });

  it.each<[string, object, Record<string, object>, StatusChange, string[]]>([
    ['a map that becomes empty', { map: { a: 1 } }, { us: map('a') }, { share: { map: {} } }, ['add /status/map']],
    [
      "a map that keeps another's key",
      { map: { a: 1, b: 2 } },
      { us: map('a'), them: map('b') },
      { share: { map: {} } },
      [],
    ],
    ['an atomic list that becomes empty', { list: [1] }, { us: leaves('list') }, { share: { list: [] } }, []],
    ['a status that becomes empty', { a: 1 }, { us: leaves('a') }, { share: {} }, ['add /status']],
    [
      'a status that keeps its conditions',
      { a: 1, conditions: [THEN] },
      { us: { ...leaves('a'), ...WHOLE } },
      { share: {} },
      [],
    ],
    [
      'a condition that another owns in part',
      { conditions: [THEN] },
      { us: WHOLE, them: entry('type') },
      { withdraw: ['Synced'] },
      ['remove /status/conditions'],
    ],
    [
      'a condition that another states too',
      { conditions: [THEN] },
      { us: WHOLE, them: WHOLE },
      { withdraw: ['Synced'] },
      [],
    ],
  ])('is planned for %s', (_, status, owners, change, expected) => {
    const [, ...operations] = planRemoval(owned(status, owners), 'us', change) ?? [];
    expect(operations.map(({ op, path }) => `${op} ${path}`)).toEqual(expected);
  });

  it.each<[string, string, Record<string, object>, string[]]>([
    ['empties a map that we applied under the name of another version', 'v1alpha1', {}, ['/status/map']],
    ['leaves that map alone when another manager has a key in it', 'v1alpha1', { them: map('a') }, []],
    ['leaves a map alone that we did not apply in this version', 'v1', {}, []],
  ])('%s', (_, version, others, expected) => {
    const object = owned({ map: { a: 1 } }, { us: { 'f:old': leaves('a') }, ...others });
    object.metadata.managedFields![0]!.apiVersion = `example.com/${version}`;
    const [, ...operations] = planRemoval(object, 'us', { share: { map: {} } }) ?? [];
    expect(operations.map(({ path }) => path)).toEqual(expected);
  });
});
