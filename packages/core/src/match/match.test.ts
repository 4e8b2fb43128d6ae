import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import type { MatchOptions } from '../api/dependent.js';
import { changedPaths, copyJson, deepFreeze, isJsonObject, toPointer, type JsonObject } from '../base/json.js';
import { schemaFacts } from '../schema/field-facts.js';
import { match, matchLabelsAndAnnotations, matchValues, matchWith, withSecretData } from './index.js';

type Row = [rule: string, desired: object, actual: object, paths: string[], options?: MatchOptions];

const of = (apiVersion: string, kind: string) => (body: object) => ({ apiVersion, kind, ...body });
const configMap = of('v1', 'ConfigMap');
const secret = of('v1', 'Secret');
const widget = (spec: object) => of('example.com/v1', 'Widget')({ spec });
const pod = (spec: object) => of('v1', 'Pod')({ spec });
const web = (container: object) => pod({ containers: [{ name: 'web', ...container }] });
const service = (spec: object) => of('v1', 'Service')({ spec });
const claim = (spec: object) => of('v1', 'PersistentVolumeClaim')({ spec });
const lease = (renewTime: unknown) => of('coordination.k8s.io/v1', 'Lease')({ spec: { renewTime } });
const labels = (map: object) => ({ metadata: { labels: map } });
const cpu = (amount: unknown) => web({ resources: { limits: { cpu: amount } } });
const WEB = '/spec/containers/0';
const [a, b] = [
  { name: 'a', value: '1' },
  { name: 'b', value: '2' },
];
const [tcp, udp] = [
  { port: 53, protocol: 'TCP', name: 't' },
  { port: 53, protocol: 'UDP', name: 'u' },
];
const equalValues = { valuesEquality: true };
const equalLabels = { labelsAndAnnotationsEquality: true };

// prettier-ignore
const rows: Row[] = [
  ['reports a missing label', labels({ 'a/b': '' }), {}, ['/metadata/labels/a~1b']],
  ['allows an extra label', {}, labels({ a: '1' }), [], equalValues],
  ['reports an extra label under equality', {}, { ...labels({ a: '1' }), spec: 1 }, ['/metadata/labels/a'], equalLabels],
  ['skips the rest of metadata, status and the type', { kind: 'A', metadata: { name: 'a' }, status: 1 }, { kind: 'B' }, []],
  ['compares nested metadata and status', widget({ metadata: { name: 'a' }, status: 1 }), widget({}), ['/spec/metadata/name', '/spec/status']],
  ['allows extra keys and appended items', widget({ l: [1] }), widget({ l: [1, 2], x: 1 }), []],
  ['reports them under equality', widget({ l: [1] }), widget({ l: [1, 2], x: 1 }), ['/spec/l/1', '/spec/x'], equalValues],
  ['reports a missing item', widget({ l: [1, 2] }), widget({ l: [1] }), ['/spec/l/1']],
  ['reports a change of type', widget({ l: [], o: {}, n: 1 }), widget({ l: {}, o: [], n: '1' }), ['/spec/l', '/spec/o', '/spec/n']],
  ['treats inherited names as plain keys', widget({ constructor: 'x' }), widget({}), ['/spec/constructor']],
  ['ignores whole segments only', widget({ a: 1, ab: 1 }), widget({}), ['/spec/ab'], { ignorePaths: ['/spec/a'] }],
  ['ignores through a wildcard', web({ image: 'a' }), web({ image: 'b' }), [], { ignorePaths: ['/spec/containers/*/image'] }],
  ['ignores below a missing parent', widget({ a: { b: 1 } }), widget({}), [], { ignorePaths: ['/spec/a/b'] }],
  ['ignores below an extra parent', widget({}), widget({ a: { b: 1, c: 1 } }), ['/spec/a/c'], { ...equalValues, ignorePaths: ['/spec/a/b'] }],
  ['ignores one label under equality', {}, labels({ a: '1', b: '1' }), ['/metadata/labels/b'], { ...equalLabels, ignorePaths: ['/metadata/labels/a'] }],
  ['knows canonical quantities', cpu(0.5), cpu('500m'), []],
  ['knows that resource lists are rounded up', cpu('100u'), cpu('1m'), []],
  ['reports another quantity', cpu('1500m'), cpu('1'), [`${WEB}/resources/limits/cpu`]],
  ['sees no quantity in a ConfigMap', configMap({ data: { cpu: '1.0' } }), configMap({ data: { cpu: '1' } }), ['/data/cpu']],
  ['takes the kind from actual alone', { spec: { overhead: { cpu: '1.0' } } }, pod({ overhead: { cpu: '1' } }), []],
  ['reads stringData, which wins over data', secret({ data: { a: 'eA==' }, stringData: { a: 'y' } }), secret({ data: { a: 'eQ==' } }), []],
  ['ignores a key by its stringData path', secret({ stringData: { a: 'y' } }), secret({}), [], { ignorePaths: ['/stringData/a'] }],
  ['knows dropped zeros', web({ tty: false, args: [], workingDir: '', resources: { limits: {} } }), web({}), []],
  ['reports a dropped zero that was set', pod({ hostNetwork: false }), pod({ hostNetwork: true }), ['/spec/hostNetwork']],
  ['knows defaulted zeros', service({ clusterIP: '', type: '' }), service({ clusterIP: '10.0.0.9', type: 'ClusterIP' }), []],
  ['reports a defaulted zero that was set', service({ type: '' }), service({ type: 'NodePort' }), ['/spec/type']],
  ['keeps replicas: 0', of('apps/v1', 'Deployment')({ spec: { replicas: 0 } }), { spec: {} }, ['/spec/replicas']],
  ['keeps a false pointer', pod({ automountServiceAccountToken: false }), pod({}), ['/spec/automountServiceAccountToken']],
  ['keeps an empty storage class', claim({ storageClassName: '' }), claim({}), ['/spec/storageClassName']],
  ['keeps an empty struct', pod({ volumes: [{ name: 'a', emptyDir: {} }] }), pod({ volumes: [{ name: 'a' }] }), ['/spec/volumes/0/emptyDir']],
  ['keeps an empty map entry', configMap({ data: { a: '' } }), configMap({}), ['/data/a']],
  ['keeps zeros on a custom kind', widget({ on: false, l: [] }), widget({}), ['/spec/on', '/spec/l']],
  ['leaves a null to the server', pod({ dnsPolicy: null }), pod({ dnsPolicy: 'ClusterFirst' }), []],
  ['takes null for a value where nothing is known', widget({ a: null, b: null }), widget({ b: 1 }), ['/spec/b']],
  ['pairs items by name', web({ env: [a] }), web({ env: [b, a] }), []],
  ['pairs repeated names in order', web({ env: [a, { ...a, value: '3' }] }), web({ env: [b, a, a] }), [`${WEB}/env/1/value`]],
  ['pairs ports by number and default protocol', service({ ports: [{ port: 53, name: 't' }, udp] }), service({ ports: [udp, tcp] }), []],
  ['reports a changed key at its own path', service({ ports: [{ port: 80 }] }), service({ ports: [{ port: 81 }] }), ['/spec/ports/0/port']],
  ['keeps the order of args', web({ args: ['a', 'b'] }), web({ args: ['b', 'a'] }), [`${WEB}/args/0`, `${WEB}/args/1`]],
  ['knows times in other zones', lease('2030-01-01T02:00:00.5+02:00'), lease('2030-01-01T00:00:00.500000Z'), []],
  ['takes a Date for a time', lease(new Date(0)), lease('1970-01-01T00:00:00.000000Z'), []],
  ['reports another microsecond', lease('2030-01-01T00:00:00.000001Z'), lease('2030-01-01T00:00:00.000002Z'), ['/spec/renewTime']],
  ['compares two lists', [1, { a: 1 }], [1, { a: 2 }], ['/1/a']],
];

describe('match', () => {
  it.each(rows.map(([rule, desired, actual, paths, options]) => ({ rule, desired, actual, paths, options })))(
    '$rule',
    ({ desired, actual, paths, options }) => {
      const { matched, differences } = match(deepFreeze(desired), deepFreeze(actual), options);
      expect(differences.map(({ path }) => path)).toEqual(paths);
      expect(matched).toBe(paths.length === 0);
    },
  );

  it('gives both values of a difference', () => {
    expect(match(widget({ a: 1 }), widget({ a: 2 })).differences).toEqual([{ path: '/spec/a', desired: 1, actual: 2 }]);
  });

  it("never gives a Secret's values, not even from kubectl's annotation", () => {
    const annotations = { 'kubectl.kubernetes.io/last-applied-configuration': '{"data":{"a":"eQ=="}}' };
    const actual = secret({ metadata: { annotations }, data: { a: 'eQ==', b: 'eQ==' } });
    expect(match({ stringData: { a: 'x' } }, actual, { ...equalValues, ...equalLabels }).differences).toStrictEqual([
      { path: '/metadata/annotations/kubectl.kubernetes.io~1last-applied-configuration' },
      { path: '/data/a' },
      { path: '/data/b' },
    ]);
  });

  it('names bad input', () => {
    expect(() => match({}, undefined as never)).toThrow('match() compares two objects, but actual is undefined.');
    expect(() => match({}, {}, { ignorePaths: ['spec'] })).toThrow('"spec" is not a JSON pointer');
    expect(() => withSecretData(secret({ stringData: { pin: 1234 } }))).toThrow(
      `A Secret's stringData "pin" is of type number. Make it a string.`,
    );
  });
});

describe('the other comparisons', () => {
  it("matchWith follows a custom kind's schema", () => {
    const ports = {
      type: 'array',
      'x-kubernetes-list-type': 'map',
      'x-kubernetes-list-map-keys': ['port', 'protocol'],
      items: { type: 'object', properties: { protocol: { type: 'string', default: 'TCP' } } },
    };
    const tags = { type: 'array', 'x-kubernetes-list-type': 'set', items: { type: 'string' } };
    const note = { type: 'string', nullable: true };
    const facts = schemaFacts({
      properties: { spec: { properties: { ports, tags, note, size: { type: 'integer' } } } },
    });
    const desired = widget({ ports: [{ port: 53, name: 't' }], tags: ['b'], note: null, size: null });
    const actual = widget({ ports: [udp, tcp], tags: ['a', 'b'], note: 'x', size: 1 });
    expect(matchWith(desired, actual, {}, facts).differences).toEqual([
      { path: '/spec/note', desired: null, actual: 'x' },
    ]);
  });

  it('matchLabelsAndAnnotations looks at nothing else', () => {
    expect(matchLabelsAndAnnotations({ ...labels({ a: '1' }), spec: 1 }, {}).differences).toEqual([
      { path: '/metadata/labels/a', desired: '1' },
    ]);
  });

  it.each<[unknown, unknown, string[]]>([
    [{ kind: 'a', status: 'on' }, { kind: 'b', extra: 1 }, ['/kind', '/status']],
    ['a', 'b', ['']],
    [{ at: new Date(1), big: 1n, nan: NaN }, { at: new Date(1), big: 1n, nan: NaN }, []],
    [{ at: new Date(1), roles: new Set([1]) }, { at: new Date(2), roles: new Set([2]) }, ['/at', '/roles']],
  ])('matchValues has no special keys and takes any value (%#)', (desired, actual, paths) => {
    expect(matchValues(desired, actual).differences.map(({ path }) => path)).toEqual(paths);
  });
});

describe('for any custom object', () => {
  const specs = fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 3 })).map(copyJson);
  const runs = { seed: 11, numRuns: 200 };

  function rebuild(value: unknown, change: (value: unknown, path: string[]) => unknown, path: string[] = []): unknown {
    if (typeof value !== 'object' || value === null) return change(value, path);
    const entries = Object.entries(value).map(([key, child]) => [key, rebuild(child, change, [...path, key])]);
    return change(Array.isArray(value) ? entries.map(([, item]) => item) : Object.fromEntries(entries), path);
  }

  it('it matches itself', () => {
    const strict = { ...equalLabels, ...equalValues };
    fc.assert(
      fc.property(specs, (spec) => match(widget(spec), widget(copyJson(spec)), strict).matched),
      runs,
    );
  });

  it('it still matches after additions', () => {
    const add = (value: unknown) =>
      Array.isArray(value) ? [...value, 'added'] : isJsonObject(value) ? { 'an added key': 1, ...value } : value;
    fc.assert(
      fc.property(specs, (spec) => match(widget(spec), widget(rebuild(spec, add) as object)).matched),
      runs,
    );
  });

  it('a change to any leaf is reported at its path', () => {
    const changeLeaf = (value: unknown) => (typeof value === 'object' && value !== null ? value : `not ${value}`);
    const property = fc.property(specs, (spec) => {
      for (const leaf of changedPaths(spec, rebuild(spec, changeLeaf)).map(toPointer)) {
        const actual = rebuild(spec, (value, path) => (toPointer(path) === leaf ? changeLeaf(value) : value));
        const { differences } = match(widget(spec), widget(actual as JsonObject));
        expect(differences.map(({ path }) => path)).toEqual([`/spec${leaf}`]);
      }
    });
    fc.assert(property, runs);
  });
});
