import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { changedPaths, copyJson, deepFreeze, field, fromPointer, sameJson, toPointer } from './json.js';

describe('JSON values', () => {
  it('have own fields only', () => {
    expect([field({ a: 1 }, 'a'), field({}, 'constructor'), field([1], '0'), field(null, 'a')]).toEqual([
      1,
      undefined,
      undefined,
      undefined,
    ]);
  });

  it('are frozen in place, all the way down', () => {
    const value = { list: [{ a: 1 }] };
    expect(deepFreeze(value)).toBe(value);
    expect([value, value.list, value.list[0]].map(Object.isFrozen)).toEqual([true, true, true]);
  });

  it('are copied as the server would receive them', () => {
    expect(JSON.stringify(copyJson({ gone: undefined, at: new Date(0) }))).toBe('{"at":"1970-01-01T00:00:00.000Z"}');
    expect(copyJson(undefined)).toBeUndefined();
  });

  it.each([
    [{ a: 1, b: 2 }, { b: 2, a: 1 }, []],
    [{ a: undefined }, {}, []],
    [{ a: null }, {}, [['a']]],
    [{ a: [1, { b: 2 }] }, { a: [1, { b: '2' }] }, [['a', '1', 'b']]],
    [{ a: [1] }, { a: [1, 2] }, [['a']]],
    [[], {}, [[]]],
    [{}, { constructor: 1 }, [['constructor']]],
  ])('%j and %j differ at %j', (a, b, paths) => {
    expect(changedPaths(a, b)).toEqual(paths);
    expect([sameJson(a, b), sameJson(b, a)]).toEqual([paths.length === 0, paths.length === 0]);
  });

  it('equal their copies, and others exactly when no path has changed', () => {
    const property = fc.property(fc.jsonValue(), fc.jsonValue(), (a, b) => {
      return sameJson(a, copyJson(a)) && sameJson(a, b) === (changedPaths(a, b).length === 0);
    });
    fc.assert(property, { seed: 1 });
  });
});

describe('JSON pointers', () => {
  it('escape slashes and tildes, and read them back', () => {
    expect(toPointer(['a/b', '~1', 0, ''])).toBe('/a~1b/~01/0/');
    expect(fromPointer('/a~1b/~01/0/')).toEqual(['a/b', '~1', '0', '']);
    expect(fromPointer('')).toEqual([]);
  });
});
