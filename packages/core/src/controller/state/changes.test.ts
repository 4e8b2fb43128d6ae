import { describe, expect, it } from '@jest/globals';
import { stored } from '../../../../../test/support/fixtures/stored.js';
import type { WriteRequest } from '../../cluster/client/api.js';
import { accountsFor, hasChanged, sameGeneration } from './changes.js';

const next = { resourceVersion: '2' };

describe('a change', () => {
  it.each([
    ['nothing', stored(), false, false],
    ['the status', stored(next, { status: { a: 1 } }), false, true],
    ['the finalizers', stored({ ...next, finalizers: ['a/b'] }), false, true],
    ['the generation', stored({ ...next, generation: 2 }), true, true],
    ['a label', stored({ ...next, labels: { a: 'b' } }), true, true],
    ['an annotation', stored({ ...next, annotations: { a: 'b' } }), true, true],
    ['the deletionTimestamp', stored({ ...next, deletionTimestamp: 'now' }), true, true],
  ])('of %s triggers as generationAware says', (_, after, aware, unaware) => {
    expect([true, false].map((generationAware) => hasChanged(stored(), after, { generationAware }))).toEqual([
      aware,
      unaware,
    ]);
  });

  it.each([
    ['data', {}, { data: { a: 'b' } }, false],
    ['finalizers', { finalizers: ['a/b'] }, {}, false],
    ['status', {}, { status: { a: 1 } }, true],
    ['managedFields', { managedFields: [{ manager: 'm' }] }, {}, true],
  ])('of %s is judged by content on a kind with no generation', (_, metadata, rest, same) => {
    const none = { generation: undefined };
    expect(sameGeneration(stored(none), stored({ ...none, ...next, ...metadata }, rest))).toBe(same);
  });
});

describe('whether a write accounts for all that has changed', () => {
  const before = stored({ labels: { old: '1' } }, { list: ['a'] });
  const after = (labels: object, list = ['a']) => stored({ ...next, labels: { old: '1', ...labels } }, { list });
  const ours = { metadata: { labels: { ours: '1' } } };
  const append = [{ op: 'add', path: '/list/-', value: 'b' }];

  it.each([
    [
      'a write conditional on the version before',
      'update',
      { metadata: { resourceVersion: '1' } },
      after({ any: '1' }),
      true,
    ],
    [
      'a write conditional on a later one',
      'update',
      { metadata: { resourceVersion: '7' } },
      after({ ours: '1' }),
      false,
    ],
    ['a merge patch', 'patch', ours, after({ ours: '1' }), true],
    ["a merge patch beside another's label", 'patch', ours, after({ ours: '1', theirs: '1' }), false],
    [
      'a JSON patch with an escaped path',
      'patch',
      [{ op: 'add', path: '/metadata/labels/a~1b' }],
      after({ 'a/b': '1' }),
      true,
    ],
    [
      'a JSON patch that only tests',
      'patch',
      [{ op: 'test', path: '/metadata/labels' }],
      after({ theirs: '1' }),
      false,
    ],
    ['an append', 'patch', append, after({}, ['a', 'b']), true],
    ["an append beside another's", 'patch', append, after({}, ['a', 'theirs', 'b']), false],
  ])('is known for %s', (_, verb, body, object, expected) => {
    expect(accountsFor({ verb, body } as WriteRequest, before, object)).toBe(expected);
  });
});
