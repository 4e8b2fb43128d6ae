import { expect, it } from '@jest/globals';
import { judgeLoss, type NamespaceFacts } from './namespace-loss.js';

const LOST: NamespaceFacts = { phase: 'unknown', denied: 'all', knownBefore: true, othersWork: true };

it.each<[string, Partial<NamespaceFacts>, boolean | undefined]>([
  ['every right goes while other namespaces work', {}, true],
  ['the namespace has been made again', { phase: 'active' }, true],
  ['the namespace is absent at the start', { phase: 'absent', knownBefore: false, othersWork: false }, true],
  ['the namespace terminates, and a ClusterRole remains', { phase: 'terminating', denied: 'some' }, true],
  ['no other namespace works', { othersWork: false }, false],
  ['the rights were never there', { knownBefore: false }, undefined],
  ['only some rights go', { denied: 'some' }, undefined],
  ['the namespace terminates with its roles kept', { phase: 'terminating', denied: 'none' }, undefined],
])('decides whether to go on when %s', (_when, facts, tolerated) => {
  expect(judgeLoss({ ...LOST, ...facts })?.tolerated).toBe(tolerated);
});
