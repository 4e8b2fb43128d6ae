import { expect, it } from '@jest/globals';
import { deepFreeze } from '../base/json.js';
import { appliedFields, mergeFieldSets, ownedPart, type FieldSet } from './index.js';

const ours: FieldSet = {
  'f:status': {
    'f:whole': {},
    'f:shared': {},
    'f:tags': { 'v:"a"': {} },
    'f:conditions': { 'k:{"type":"Ready"}': { '.': {}, 'f:status': {} }, 'k:{"type":"Bare"}': {} },
  },
};
const object = deepFreeze({
  metadata: {
    managedFields: [
      { manager: 'ours', operation: 'Update', fieldsV1: { 'f:updated': {} } },
      { manager: 'ours', operation: 'Apply', subresource: 'status', fieldsV1: ours },
      { manager: 'ours', operation: 'Apply', fieldsV1: { 'f:spec': {} } },
      { manager: 'other', operation: 'Apply', fieldsV1: { 'f:status': { 'f:shared': { 'f:theirs': {} } } } },
    ],
  },
  status: {
    whole: { a: 1 },
    shared: { theirs: 1 },
    tags: ['b', 'a'],
    conditions: [
      { type: 'Other' },
      { type: 'Ready', status: 'True', reason: 'Theirs' },
      { type: 'Bare', status: 'True' },
    ],
  },
});
const owned = {
  whole: { a: 1 },
  shared: {},
  tags: ['a'],
  conditions: [{ type: 'Ready', status: 'True' }, { type: 'Bare' }],
};

it("finds a manager's Apply entry by subresource", () => {
  expect(appliedFields(object, 'ours')).toEqual({ 'f:spec': {} });
  expect(appliedFields(object, 'ours', 'status')).toBe(ours);
  expect(appliedFields(object, 'nobody')).toBeUndefined();
});

it("projects an object, or its status, without other managers' values", () => {
  expect(ownedPart(object, ours)).toEqual({ status: owned });
  expect(ownedPart(object.status, ours['f:status'], object)).toEqual(owned);
});

it('takes an empty set to own nothing', () => {
  expect(ownedPart({ a: 1 }, {})).toEqual({});
});

it('keeps a member owned when a union gives it children', () => {
  expect(mergeFieldSets(deepFreeze({ 'f:a': {}, 'f:b': {} }), { 'f:a': { 'f:x': {} }, 'f:c': {} })).toEqual({
    'f:a': { '.': {}, 'f:x': {} },
    'f:b': {},
    'f:c': {},
  });
});
