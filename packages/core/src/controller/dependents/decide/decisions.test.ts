import { describe, expect, it } from '@jest/globals';
import type { KubeObject } from '../../../api/object.js';
import type { JsonObject } from '../../../base/json.js';
import type { ServedKind } from '../../../base/kinds.js';
import { builtInFacts, schemaFacts } from '../../../schema/field-facts.js';
import { marksPatch, ownerOf } from '../ownership/marks.js';
import { ownershipOf } from '../ownership/ownership.js';
import { FightGuard } from '../write/fight-guard.js';
import { decideWrite, differencesOf, noOpApplyOf, updateOf, differencesIn, type WritePolicy } from './decide-write.js';
import { prepare, type Preparation, type DesiredObject } from './prepare.js';

const primary: KubeObject = {
  apiVersion: 'example.com/v1',
  kind: 'WebPage',
  metadata: { name: 'home', namespace: 'shop', uid: 'uid-1', resourceVersion: '5' },
};
const CONFIG_MAP: ServedKind = {
  group: '',
  version: 'v1',
  kind: 'ConfigMap',
  plural: 'configmaps',
  scope: 'Namespaced',
};
const preparation: Preparation = {
  dependent: { name: 'html', match: {}, garbageCollected: true, hasShouldRetain: false },
  controller: { identity: 'page' },
  kind: CONFIG_MAP,
  facts: builtInFacts('v1', 'ConfigMap'),
  primary,
};
const policy: WritePolicy = {
  primary,
  controller: { identity: 'page', fieldManager: 'page' },
  siblings: [{ identity: 'other', fieldManager: 'other' }],
  dependent: { match: {}, write: 'always', adopt: false },
  facts: preparation.facts,
};
const annotated: Partial<Preparation> = { dependent: { ...preparation.dependent, garbageCollected: false } };

function want(desired: unknown = { data: { a: '1' } }, changes: Partial<Preparation> = {}): DesiredObject {
  return prepare(desired, { ...preparation, ...changes })[0]!;
}

/** A desired object as the server stores it after an apply, with some of its metadata replaced. */
function stored({ body }: DesiredObject = want(), metadata: object = {}, manager = 'page'): KubeObject & JsonObject {
  const fieldsOf = (value: unknown): object =>
    typeof value === 'object'
      ? Object.fromEntries(Object.entries(value!).map(([key, child]) => [`f:${key}`, fieldsOf(child)]))
      : {};
  const managedFields = [{ manager, operation: 'Apply', fieldsV1: fieldsOf(body) }];
  return { ...body, metadata: { ...body.metadata, uid: 'uid-2', resourceVersion: '7', managedFields, ...metadata } };
}

const under = (metadata: object): Partial<Preparation> => ({
  primary: { ...primary, metadata: { ...primary.metadata, ...metadata } },
});
const siblings = stored(want(undefined, { controller: { identity: 'other' } }), {}, 'other');
const nobodys = stored(want(), { ownerReferences: [], labels: {}, annotations: {} }, 'kubectl');

describe('prepare', () => {
  it('gives a known object the hash that is stored in clusters', () => {
    expect(want().hash).toBe('858cec806c7a7c2660a4250a3104b38a');
  });

  it("hashes neither the order of keys, an ignored path, the server's own fields nor a null", () => {
    const ignoring = { dependent: { ...preparation.dependent, match: { ignorePaths: ['/data/b'] } } };
    expect(want({ data: { a: '1', c: '3' } }).hash).toBe(want({ data: { c: '3', a: '1' } }).hash);
    expect(want({ data: { a: '1', b: '2' } }, ignoring).hash).toBe(want({ data: { a: '1', b: '3' } }, ignoring).hash);
    expect(want({ ...stored(), status: {}, binaryData: null })).toEqual(want());
    expect(want({ data: { a: '2' } }).hash).not.toBe(want().hash);
  });

  it("hashes a Secret's keys and not its values", () => {
    const secret = (stringData: object): string =>
      want({ stringData }, { kind: { ...CONFIG_MAP, kind: 'Secret' } }).hash;
    expect(secret({ a: 'one' })).toBe(secret({ a: 'two' }));
    expect(secret({ a: 'one' })).not.toBe(secret({ b: 'one' }));
  });

  it.each([
    [{}, {}, { name: 'home', namespace: 'shop' }],
    [{ namespace: '' }, {}, { name: 'home', namespace: 'shop' }],
    [{ name: 'x', namespace: 'y' }, {}, { name: 'x', namespace: 'y' }],
    [{ namespace: 'y' }, { kind: { ...CONFIG_MAP, scope: 'Cluster' } as const }, { name: 'home' }],
  ])('places %j', (metadata, changes, ref) => {
    expect(want({ metadata }, changes).ref).toEqual(ref);
  });

  it.each([
    ['text', {}, 'a string in place of an object'],
    [[null], {}, 'null in place of an object'],
    [{ apiVersion: 'v2' }, {}, 'returned a v2 ConfigMap'],
    [{ metadata: 'x' }, {}, 'no object'],
    [{ metadata: { name: '' } }, {}, 'the name ""'],
    [{ metadata: { generateName: 'x' } }, {}, 'generateName'],
    [{ metadata: { namespace: 'A' } }, {}, 'the namespace "A"'],
    [{ metadata: { ownerReferences: [{ uid: 'x', controller: true }] } }, {}, 'another controlling ownerReference'],
    [{}, under({ namespace: undefined }), 'must give ConfigMap home a namespace'],
  ])('refuses %j', (desired, changes, message) => {
    expect(() => want(desired, changes)).toThrow(message);
  });
});

describe('marks', () => {
  const owner = { group: 'example.com', kind: 'WebPage', name: 'home', namespace: 'shop', uid: 'uid-1' };

  it.each([
    ['an ownerReference', stored(), owner],
    ['annotations', stored(want({}, annotated)), owner],
    [
      'a cluster-scoped owner',
      stored(want({ metadata: { namespace: 'x' } }, under({ namespace: undefined }))),
      { ...owner, namespace: undefined },
    ],
    ["a copy's annotations", stored(want({}, annotated), { name: 'copy' }), undefined],
    ['no marks', nobodys, undefined],
  ])('ownerOf reads %s', (_title, object, expected) => {
    expect(ownerOf(object)).toEqual(expected);
  });

  it("are removed without anybody else's ownerReference, and only from the version that was read", () => {
    const theirs = { uid: 'theirs' };
    const patch = marksPatch(stored(want(), { ownerReferences: [theirs, want().marks.ownerReference] }));
    expect(patch).toMatchObject({ metadata: { uid: 'uid-2', resourceVersion: '7', ownerReferences: [theirs] } });
  });
});

describe('ownershipOf', () => {
  it.each([
    ['our own', stored(), 'ours'],
    ['our own without its label', stored(want(), { labels: {} }), 'ours'],
    [
      'that of another version of the primary',
      stored(want({}, { ...annotated, primary: { ...primary, apiVersion: 'example.com/v2' } })),
      'ours',
    ],
    ["a sibling's", siblings, 'sibling'],
    ["nobody's", nobodys, 'adoptable'],
    ['a copy', stored(want(), { name: 'copy' }), 'adoptable'],
    ["an earlier uid's", stored(want({}, under({ uid: 'uid-0' }))), 'adoptable'],
    ["another name's", stored(want({}, under({ name: 'away' }))), 'foreign'],
    ["another namespace's", stored(want({}, { ...annotated, ...under({ namespace: 'away' }) })), 'foreign'],
    ["another group's", stored(want({}, { primary: { ...primary, apiVersion: 'example.org/v1' } })), 'foreign'],
    ["another install's", stored(want({}, { controller: { identity: 'page.blue' } }), {}, 'page.blue'), 'foreign'],
    ["another install's without its label", stored(want(), { labels: {} }, 'page.blue'), 'foreign'],
  ])('judges %s', (_title, object, ownership) => {
    expect(ownershipOf(object, policy).is).toBe(ownership);
  });
});

describe('decideWrite', () => {
  // Whoever edits a field takes it from our manager. Admission does not.
  const edited = { ...stored({ ...want(), body: { ...want().body, data: {} } }), data: { a: 'edited' } };
  const admitted = { ...stored(), data: { a: 'admitted' } };

  it.each<[string, KubeObject | undefined, Partial<WritePolicy['dependent']>, string]>([
    ['an absent object', undefined, {}, 'create'],
    ['a converged one', stored(), {}, 'none'],
    ['an edited one', edited, {}, 'apply'],
    ['one that admission rewrote', admitted, {}, 'none'],
    ['one with a key that is no longer desired', stored(want({ data: { a: '1', b: '2' } })), {}, 'apply'],
    ['one whose fields another manager took', stored(want(), {}, 'kubectl'), {}, 'apply'],
    ['a terminating one', stored(want(), { deletionTimestamp: 'now' }), {}, 'wait'],
    ["nobody's", nobodys, {}, 'refuse'],
    ["nobody's, with adopt", nobodys, { adopt: true }, 'apply'],
    ["an earlier uid's, with adopt", stored(want({}, under({ uid: 'uid-0' }))), { adopt: true }, 'disown'],
    ["a sibling's", siblings, {}, 'inherit'],
    ['an edited one, written once', edited, { write: 'once' }, 'none'],
    ['an unlabelled one, written once', stored(want(), { labels: {} }), { write: 'once' }, 'mark'],
  ])('decides on %s', (_title, actual, dependent, action) => {
    expect(decideWrite(want(), actual, { ...policy, dependent: { ...policy.dependent, ...dependent } }).action).toBe(
      action,
    );
  });

  it('does not repeat a futile apply until either side changes', () => {
    const remembering = {
      ...policy,
      noOpApply: noOpApplyOf(want(), edited, differencesOf(want(), edited, policy), policy),
    };
    const again = { ...edited, data: { a: 'again' } };
    expect(decideWrite(want(), edited, remembering).action).toBe('none');
    expect(decideWrite(want(), again, remembering).action).toBe('apply');
    expect(decideWrite(want({ data: { a: '2' } }), edited, remembering).action).toBe('apply');
  });

  it('guards an update with the uid and the version', () => {
    expect(updateOf(want(), edited, policy).metadata).toMatchObject({ uid: 'uid-2', resourceVersion: '7' });
  });

  it.each<[string, string, object, object]>([
    [
      'keeps the ignored values that it applied in another version',
      'v1alpha1',
      {},
      { replicas: 2, ports: [{ name: 'a', port: 80 }] },
    ],
    [
      'claims no ignored value that another manager names',
      'v1alpha1',
      { 'f:replicas': {} },
      { ports: [{ name: 'a', port: 80 }] },
    ],
    ['claims no ignored value that it did not apply in this version', 'v1', {}, { ports: [{ name: 'a' }] }],
  ])('%s', (_title, version, theirs, spec) => {
    const port = { type: 'object', properties: { name: { type: 'string' }, port: { type: 'integer' } } };
    const ports = {
      type: 'array',
      items: port,
      'x-kubernetes-list-type': 'map',
      'x-kubernetes-list-map-keys': ['name'],
    };
    const facts = schemaFacts({ type: 'object', properties: { spec: { type: 'object', properties: { ports } } } });
    const kind = { ...CONFIG_MAP, group: 'example.com', kind: 'Site' };
    const site = (replicas: number, port: number) =>
      want({ spec: { replicas, ports: [{ name: 'a', port }] } }, { kind, facts });
    const managedFields = [
      {
        manager: 'page',
        operation: 'Apply',
        apiVersion: `example.com/${version}`,
        fieldsV1: { 'f:spec': { 'f:old': {} } },
      },
      {
        manager: 'scaler',
        operation: 'Update',
        apiVersion: 'example.com/v1',
        fieldsV1: { 'f:spec': { '.': {}, ...theirs } },
      },
    ];
    const dependent = { ...policy.dependent, match: { ignorePaths: ['/spec/replicas', '/spec/ports/0/port'] } };

    expect(updateOf(site(9, 99), stored(site(2, 80), { managedFields }), { ...policy, dependent, facts }).spec).toEqual(
      spec,
    );
  });

  it('refuses an asynchronous match', () => {
    expect(() => differencesIn(Promise.resolve(true) as never)).toThrow('must return a boolean or a MatchResult');
  });
});

describe('FightGuard', () => {
  function pausesAt(times: number[], pathAt: (time: number) => string = () => '/data/a'): number[] {
    const guard = new FightGuard();
    const rewrite = { desired: want(), actual: stored(), fieldManager: 'page' };
    return times
      .map((time) => guard.record({ ...rewrite, paths: [pathAt(time)], now: time * 1000 })?.pause ?? 0)
      .map((pause) => pause / 1000);
  }

  it.each([
    ['begins at the fifth rewrite in a minute', [0, 1, 2, 3, 59], [0, 0, 0, 0, 15]],
    ['lets slower rewrites pass', [0, 15, 30, 45, 60, 75], [0, 0, 0, 0, 0, 0]],
    [
      'doubles its pause up to five minutes',
      [0, 0, 0, 0, 0, 15, 45, 105, 225, 465],
      [0, 0, 0, 0, 15, 30, 60, 120, 240, 300],
    ],
    ['forgets after a quiet minute', [0, 0, 0, 0, 0, 75], [0, 0, 0, 0, 15, 0]],
  ])('%s', (_title, times, pauses) => {
    expect(pausesAt(times)).toEqual(pauses);
  });

  it('counts each path by itself', () => {
    expect(pausesAt([0, 1, 2, 3, 4, 5], (time) => `/data/${time % 2}`)).toEqual([0, 0, 0, 0, 0, 0]);
  });
});
