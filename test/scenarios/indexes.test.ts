import { afterEach, expect, it } from '@jest/globals';
import { defineIndex, type ControllerOptions, type Reconciler } from 'kubewright';
import { ConfigMap, Secret } from 'kubewright/kinds';
import { Test, type TestingModule } from 'kubewright/testing';
import { planApp, rightsOf } from '../../packages/core/src/internal.js';
import { controller, moduleOf } from '../support/fixtures/declare.js';
import { Gadget, Widget } from '../support/fixtures/widgets.js';

let module: TestingModule | undefined;
afterEach(() => module?.close());

async function start(reads: ControllerOptions['reads'], reconcile: Reconciler<Widget>['reconcile']) {
  module = await Test.createTestingModule({ controllers: [controller({ reads }, { reconcile })] }).compile();
  return module.start({ settleTimeout: '30s' });
}

const widget = (name: string) => ({ metadata: { name }, spec: {} });
const gadget = (name: string, ...names: string[]) => ({ metadata: { name }, spec: { names } });
const byName = defineIndex(Gadget, ({ spec }) => spec.names);

it('runs only the objects whose key a change brings, touches or takes away', async () => {
  const runs: string[] = [];
  const cluster = await start([byName], async ({ metadata: { name } }, ctx) => {
    runs.push(`${name}: ${(await ctx.find(byName, name)).map(({ metadata }) => metadata.name)}`);
  });
  for (const name of ['a', 'b', 'c']) await cluster.create(Widget, widget(name));
  const after = async (change: Promise<unknown>): Promise<string[]> => {
    await change;
    await cluster.settle();
    return runs.splice(0).sort();
  };
  await after(Promise.resolve());

  expect(await after(cluster.create(Gadget, gadget('y', 'a')))).toEqual(['a: y']);
  expect(await after(cluster.create(Gadget, gadget('x', 'a', 'b')))).toEqual(['a: x,y', 'b: x']);
  expect(await after(cluster.patch(Gadget, 'y', { spec: { names: ['c'] } }))).toEqual(['a: x', 'c: y']);
  expect(await after(cluster.delete(Gadget, 'y'))).toEqual(['c: ']);
  const elsewhere = { metadata: { name: 'z', namespace: 'kube-system' }, spec: { names: ['a'] } };
  expect(await after(cluster.create(Gadget, elsewhere))).toEqual([]);
});

it('reports a function that throws once for that object, and keeps the cache whole', async () => {
  const byOwner = defineIndex(ConfigMap, ({ data }) => (JSON.parse(data!.json!) as { owner: string }).owner);
  let seen: number[] = [];
  const cluster = await start([byOwner], async (_widget, ctx) => {
    seen = [(await ctx.find(byOwner, 'a')).length, (await ctx.list(ConfigMap)).length];
  });
  const write = async (name: string, json: string): Promise<void> => {
    await cluster.apply(ConfigMap, { metadata: { name }, data: { json } });
    await cluster.settle();
  };
  await cluster.create(Widget, widget('a'));
  await write('good', '{"owner":"a"}');
  for (const json of ['{', '{{', '{"owner":7}']) await write('bad', json);
  expect(seen).toEqual([1, 2]);

  await write('bad', '{"owner":"a"}');

  expect(seen).toEqual([2, 2]);
  const errors = module!.logs.filter(({ level }) => level === 'error').map(({ message }) => message);
  expect(errors).toEqual([expect.stringContaining("An index's function failed for ConfigMap default/bad")]);
});

it("withholds a function's error about a Secret", async () => {
  const index = defineIndex(Secret, ({ data }) => JSON.parse(data!.key!) as string);
  const cluster = await start([index], async (_widget, ctx) => void (await ctx.find(index, 'a')));
  await cluster.create(Secret, { metadata: { name: 's' }, data: { key: 'aHVudGVyMg==' } });
  await cluster.create(Widget, widget('a'));
  await cluster.settle();
  expect(JSON.stringify(module!.logs)).toContain('failed for Secret default/s');
  expect(JSON.stringify(module!.logs)).not.toContain('aHVudGVy');
});

it('takes the options of an entry, and gives whole objects from a cache of metadata', async () => {
  const byOwner = defineIndex(ConfigMap, ({ metadata }) => metadata.annotations?.owner);
  let seen: unknown;
  const cluster = await start([{ resource: byOwner, cache: 'metadata', labelSelector: 'on' }], async (_widget, ctx) => {
    seen = (await ctx.find(byOwner, 'a', { allNamespaces: true })).map(({ data }) => data);
  });
  const annotations = { owner: 'a' };
  await cluster.create(Widget, widget('a'));
  await cluster.create(ConfigMap, { metadata: { name: 'in', annotations, labels: { on: '' } }, data: { a: 'b' } });
  await cluster.create(ConfigMap, { metadata: { name: 'out', annotations } });
  await cluster.settle();
  expect(seen).toEqual([{ a: 'b' }]);
});

it('settles on a list that takes several slices', async () => {
  let seen = 0;
  const cluster = await start([byName], async (_widget, ctx) => void (seen = (await ctx.find(byName, 'a')).length));
  for (let count = 0; count < 600; count++) await cluster.create(Gadget, gadget(`g${count}`, 'a'));
  await cluster.create(Widget, widget('a'));
  await cluster.settle();
  expect(seen).toBe(600);
  seen = 0;
  await cluster.restartOperator();
  await cluster.settle();
  expect(seen).toBe(600);
});

it("keeps a failed run's backoff, however many objects that it lists it has written", async () => {
  let attempts = 0;
  const cluster = await start([ConfigMap], async ({ metadata }, ctx) => {
    await ctx.list(ConfigMap);
    if (metadata.name !== 'failing') return;
    const data = { attempt: String(++attempts) };
    for (let count = 0; count < 60; count++)
      await ctx.client.apply(ConfigMap, { metadata: { name: `c${count}` }, data });
    throw new Error('It fails after its writes.');
  });
  for (let count = 0; count < 20; count++) await cluster.create(Widget, widget(`w${count}`));
  await cluster.create(Widget, widget('failing'));
  await cluster.settle();
  expect(attempts).toBe(1);
});

it('says what is wrong with an index, a key or an entry', async () => {
  const errors: string[] = [];
  const cluster = await start([Gadget], async (_widget, ctx) => {
    for (const call of [ctx.find(byName, 'a'), ctx.find(byName, undefined!), ctx.find(Gadget as never, 'a')]) {
      void call.catch(({ message }: Error) => errors.push(message));
    }
  });
  await cluster.create(Widget, widget('a'));
  await cluster.settle();
  expect(errors).toEqual([
    expect.stringContaining('may not use this index of Gadget'),
    expect.stringContaining('takes a string as its key'),
    expect.stringContaining('takes what `defineIndex` returns'),
  ]);
  expect(() => defineIndex(Gadget, 'spec.text' as never)).toThrow('takes a kind and a function');
  const misspelt = controller({ reads: [{ resource: byName, namespace: 'a' } as never] });
  await expect(Test.createTestingModule({ controllers: [misspelt] }).compile()).rejects.toThrow('namespaces');
});

it('implies the rights of its kind', () => {
  const rightsWith = (reads: ControllerOptions['reads']) =>
    rightsOf(planApp(moduleOf({ controllers: [controller({ reads })] }), { env: {} }).description);
  expect(rightsWith([byName])).toEqual(rightsWith([Gadget]));
  expect(rightsWith([byName])).not.toEqual(rightsWith([]));
});
