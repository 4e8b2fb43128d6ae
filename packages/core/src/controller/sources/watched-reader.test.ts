import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { CachedReader, defineIndex, type KubeObject, type ResourceType } from 'kubewright';
import { ConfigMap, Pod, Secret } from 'kubewright/kinds';
import { Test, type TestCluster, type TestingModule } from 'kubewright/testing';
import { controller, dependent } from '../../../../../test/support/fixtures/declare.js';
import { Gadget, Gizmo, Widget } from '../../../../../test/support/fixtures/widgets.js';

const byText = defineIndex(Gadget, (gadget) => gadget.spec.text);
let runs = 0;
const page = dependent(
  { name: 'page', resource: ConfigMap },
  { desired: ({ metadata }) => ({ metadata: { name: metadata.name }, data: {} }) },
);
const controllers = [
  controller(
    { dependents: [page], reads: [byText, { resource: Secret, cache: 'metadata' }] },
    { reconcile: () => void runs++ },
  ),
  controller<Gizmo>({ name: 'gizmo', resource: Gizmo }),
];

let module: TestingModule;
let cluster: TestCluster;
let reader: CachedReader;
const keysOf = (objects: readonly { metadata: { name: string; namespace?: string } }[]) =>
  objects.map(({ metadata }) => `${metadata.namespace}/${metadata.name}`);

beforeAll(async () => {
  module = await Test.createTestingModule({ controllers }).compile({ namespaces: ['one', 'two'] });
  cluster = await module.start({ namespace: 'one', settleTimeout: '30s' });
  reader = module.get(CachedReader);
  await cluster.apply(Widget, { metadata: { name: 'a', namespace: 'two', labels: { tier: 'web' } }, spec: {} });
  await cluster.apply(Widget, { metadata: { name: 'b' }, spec: {} });
  await cluster.apply(Gadget, { metadata: { name: 'x' }, spec: { text: 'wanted' } });
  await cluster.apply(Gadget, { metadata: { name: 'y' }, spec: { text: 'other' } });
  await cluster.apply(Gizmo, { metadata: { name: 'g' }, spec: {} });
  await cluster.apply(ConfigMap, { metadata: { name: 'foreign' } });
  await cluster.apply(Secret, { metadata: { name: 's' }, data: { key: 'dg==' } });
  await cluster.settle();
});
afterAll(() => module.close());

it('lists primaries across namespaces, by namespace and by label, with no request', async () => {
  cluster.failNext({ verb: 'list', kind: 'Widget' }, 500);
  expect(keysOf(await reader.list(Widget))).toEqual(['one/b', 'two/a']);
  expect(keysOf(await reader.list(Widget, { namespace: 'one' }))).toEqual(['one/b']);
  expect(keysOf(await reader.list(Widget, { labelSelector: 'tier=web' }))).toEqual(['two/a']);
});

it('gets frozen objects, of a cluster-scoped kind with no namespace', async () => {
  const gizmo = await reader.get(Gizmo, 'g');
  expect([gizmo?.metadata.name, Object.isFrozen(gizmo?.spec)]).toEqual(['g', true]);
  expect(await reader.get(Widget, 'a', { namespace: 'one' })).toBeUndefined();
});

it("sees of a dependent's kind only the operator's own objects, and the whole of a metadata read", async () => {
  expect(keysOf(await reader.list(ConfigMap))).toEqual(['one/b', 'two/a']);
  expect((await reader.get(Secret, 's', { namespace: 'one' }))?.data).toEqual({ key: 'dg==' });
});

it('finds by an index, follows changes, and subscribes no controller', async () => {
  expect(keysOf(await reader.find(byText, 'wanted'))).toEqual(['one/x']);
  const before = runs;
  await cluster.patch(Gadget, 'y', { spec: { text: 'wanted' } });
  await cluster.settle();
  expect([keysOf(await reader.find(byText, 'wanted')), runs]).toEqual([['one/x', 'one/y'], before]);
});

it.each<[string, () => Promise<unknown>, RegExp]>([
  ['a kind that is not watched', () => reader.list(Pod), /cannot read .*Pod.*reads: \[Pod\]/],
  ['a namespace that is not watched', () => reader.get(Widget, 'a', { namespace: 'three' }), /in namespace three/],
  ['a get without a namespace', () => reader.get(Widget, 'a'), /takes a `namespace`/],
  ['a get without a name', () => reader.get(Gizmo, undefined as never), /takes a name/],
  [
    'an index that is in no `reads`',
    () =>
      reader.find(
        defineIndex(Widget, () => 'a'),
        'a',
      ),
    /add its result to `reads`/,
  ],
  ['a kind in place of an index', () => reader.find(Widget as never, 'a'), /use CachedReader.list/],
])('refuses %s, and does not answer that there is nothing', async (_, read, message) => {
  await expect(read()).rejects.toThrow(message);
});

it('refuses a read before the start, even from a factory', async () => {
  const useFactory = (early: CachedReader) => early.list(Widget).catch((error: Error) => error.name);
  const providers = [{ provide: 'early', inject: [CachedReader], useFactory }];
  const unstarted = await Test.createTestingModule({ controllers, providers }).compile();
  expect(unstarted.get('early')).toBe('UnfilledCacheError');
  await expect(unstarted.get(CachedReader).list(Widget)).rejects.toMatchObject({ name: 'UnfilledCacheError' });
});

it('stays whole on each replica of a sharded operator, for primaries and for dependents', async () => {
  const sharded = await Test.createTestingModule({ controllers }).compile();
  try {
    const fleet = await sharded.start({ replicas: 2, settleTimeout: '30s' });
    const names = [...'abcdefgh'];
    const create = (name: string) => fleet.create(Widget, { metadata: { name }, spec: {} });
    const seen = <R extends KubeObject>(type: ResourceType<R, unknown>) =>
      Promise.all(fleet.replicas.map(async (replica) => (await replica.get(CachedReader).list(type)).length));
    for (const name of names) await create(name);
    await fleet.settle();
    expect([await seen(Widget), await seen(ConfigMap)].flat()).toEqual([8, 8, 8, 8]);

    await create('later');
    await fleet.settle();
    expect([await seen(Widget), await seen(ConfigMap)].flat()).toEqual([9, 9, 9, 9]);
  } finally {
    await sharded.close();
  }
});

it("stays whole beside a controller that caches only its primaries' metadata", async () => {
  const picky = controller({ cache: 'metadata' }, { shouldHandle: ({ metadata }) => metadata.name === 'claimed' });
  const lean = await Test.createTestingModule({ controllers: [picky] }).compile();
  try {
    const own = await lean.start({ settleTimeout: '30s' });
    for (const name of ['claimed', 'refused']) await own.create(Widget, { metadata: { name }, spec: { text: name } });
    await own.settle();
    expect((await lean.get(CachedReader).list(Widget)).map(({ spec }) => spec.text)).toEqual(['claimed', 'refused']);
  } finally {
    await lean.close();
  }
});
