import { expect, it } from '@jest/globals';
import { deepFreeze } from '../base/json.js';
import { ignorePathProblem, withoutIgnored } from './index.js';

it.each([
  '/spec/replicas',
  '/spec/containers/*/image',
  '/metadata/labels/a~1b',
  '/spec/template/metadata/labels',
  '/*/size',
])('accepts %s', (path) => expect(ignorePathProblem(path)).toBeUndefined());

it.each([
  ['', 'is not a JSON pointer'],
  ['spec.replicas', 'is not a JSON pointer'],
  ['/spec/', 'has an empty segment'],
  ['/spec/a~b', "has a stray '~'"],
  ['/data/tls.*', "has '*' inside a segment"],
  ['/*', 'covers all labels or annotations'],
  ['/metadata', 'covers all labels or annotations'],
  ['/metadata/labels', 'covers all labels or annotations'],
  ['/metadata/annotations/*', 'covers all labels or annotations'],
  ['/metadata/labels/example.com/tier', "Write a '/' in its key as '~1'"],
])('refuses "%s", which %s', (path, problem) => expect(ignorePathProblem(path)).toContain(problem));

it('leaves out ignored fields and items, and changes nothing else', () => {
  const desired = deepFreeze({ spec: { replicas: 1, args: ['a', 'b'], containers: [{ name: 'a', image: 'x' }] } });
  expect(withoutIgnored(desired, ['/spec/replicas', '/spec/args/0', '/spec/containers/*/image', '/absent/x'])).toEqual({
    spec: { args: ['b'], containers: [{ name: 'a' }] },
  });
});
