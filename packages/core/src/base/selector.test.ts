import { describe, expect, it } from '@jest/globals';
import { compileSelector } from './selector.js';

const labels = { env: 'prod', 'example.com/size': '10', blank: '' };
const object = { metadata: { name: 'a,b=c', uid: '1', resourceVersion: '1', labels }, spec: { replicas: 3 } };

describe('a label selector', () => {
  it.each([
    ['', true],
    [' ', true],
    ['env', true],
    ['!env', false],
    ['! legacy', true],
    ['constructor', false],
    ['env = prod', true],
    ['env==test', false],
    ['env!=prod', false],
    ['tier!=web', true],
    ['blank=', true],
    ['tier=', false],
    ['env in (test, prod), !legacy', true],
    ['env in(test)', false],
    ['env notin (test,prod)', false],
    ['tier notin (web)', true],
    ['example.com/size>9', true],
    ['example.com/size<9', false],
    ['env>1', false],
    ['env=prod,tier', false],
  ])('%p gives %p', (labelSelector, expected) => {
    expect(compileSelector({ labelSelector })(object)).toBe(expected);
  });

  it.each(['env=prod,', '=a', '!a=b', 'a in b', 'a in (b', 'a=b c', 'a===b', 'a>b', `a>${2n ** 63n}`, 'a=b/c', 'a: b'])(
    '%p is refused',
    (labelSelector) => expect(() => compileSelector({ labelSelector })).toThrow('is not a label selector'),
  );
});

describe('a field selector', () => {
  it.each([
    ['spec.replicas=3', true],
    ['spec.replicas!=3', false],
    ['spec.replicas==3,metadata.uid=2', false],
    ['spec.replicas=3,', true],
    ['metadata.name=a\\,b\\=c', true],
    ['spec.nodeName=', true],
    ['spec.nodeName!=', false],
    ['spec.unschedulable=false', true],
  ])('%p gives %p', (fieldSelector, expected) => {
    expect(compileSelector({ fieldSelector })(object)).toBe(expected);
  });

  it.each(['metadata.name', '=a', 'a=b=c', 'a=b\\c', 'a in (b)', 'a=b, c=d'])('%p is refused', (fieldSelector) => {
    expect(() => compileSelector({ fieldSelector })).toThrow('is not a field selector');
  });
});
