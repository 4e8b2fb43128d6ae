import { describe, expect, it } from '@jest/globals';
import * as naming from './naming.js';

const a = (length: number): string => 'a'.repeat(length);

describe.each<[keyof typeof naming, string[], string[]]>([
  ['isDnsLabel', ['a', '0', 'kube-system', a(63)], ['', 'A', '-a', 'a-', 'a.b', 'a_b', 'a\n', a(64)]],
  ['isDns1035Label', ['v1', 'v1beta1'], ['', '1v', 'V1', a(64)]],
  ['isDnsSubdomain', ['apps', 'a.example.com', a(253)], ['', '.a', 'a.', 'a..b', 'a.-b', 'A.b', a(254)]],
  ['isLabelValue', ['', 'A', 'a_b.c-D', a(63)], ['_a', 'a.', 'a/b', 'a b', 'é', a(64)]],
  ['isQualifiedName', ['app', 'example.com/App', `a.io/${a(63)}`], ['', '/a', 'a/', 'a/b/c', 'A.io/b', `a/${a(64)}`]],
  ['isFinalizerName', ['example.com/backup'], ['backup', 'example.com/']],
  ['isPathSegment', ['system:node', 'A b', '...'], ['', '.', '..', 'a/b', 'a%2Fb']],
])('%s', (rule, good, bad) => {
  it('accepts what Kubernetes accepts', () => {
    expect(good.filter(naming[rule])).toEqual(good);
  });

  it('refuses what Kubernetes refuses', () => {
    expect(bad.filter(naming[rule])).toEqual([]);
  });
});
