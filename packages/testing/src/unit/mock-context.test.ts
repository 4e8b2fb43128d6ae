import { expect, it } from '@jest/globals';
import { z } from 'zod';
import { Dependent, defineIndex, defineResource } from 'kubewright';
import { ConfigMap, Namespace, Secret, Service } from 'kubewright/kinds';
import { createEntity, createMockContext } from 'kubewright/testing';

const Mouse = defineResource({
  group: '${MOUSE_GROUP:example.com}',
  version: 'v1',
  kind: 'Mouse',
  plural: 'mice',
  spec: z.object({ age: z.int().min(0).default(1) }),
});
const mouse = createEntity(
  Mouse,
  { metadata: { name: 'm', namespace: 'barn' }, spec: {} },
  { env: { MOUSE_GROUP: 'farm.test' } },
);
const map = (name: string, namespace = 'barn', labels = {}) =>
  createEntity(ConfigMap, { metadata: { name, namespace, labels }, data: { a: 'b' } });
const names = (objects: readonly { metadata: { name: string } }[]) => objects.map(({ metadata }) => metadata.name);

it("reads in the primary's namespace unless told, by selector, in a fixed order", async () => {
  const ctx = createMockContext(mouse, { objects: [map('b', 'barn', { x: 'y' }), map('a'), map('c', 'yard')] });
  expect(await ctx.get(ConfigMap, 'a')).toMatchObject({ data: { a: 'b' } });
  expect(await ctx.get(ConfigMap, 'c')).toBeUndefined();
  expect(await ctx.current(ConfigMap, 'c', { namespace: 'yard' })).toBeDefined();
  expect(names(await ctx.list(ConfigMap))).toEqual(['a', 'b']);
  expect(names(await ctx.list(ConfigMap, { labelSelector: '!x', allNamespaces: true }))).toEqual(['a', 'c']);
  const withoutX = {
    labelSelector: { matchExpressions: [{ key: 'x', operator: 'DoesNotExist' }] },
    allNamespaces: true,
  };
  expect(names(await ctx.list(ConfigMap, withoutX))).toEqual(['a', 'c']);
  expect(names(await ctx.client.list(ConfigMap, withoutX))).toEqual(['a', 'c']);
  await expect(ctx.list(ConfigMap, { labelSelector: 'x in y' })).rejects.toThrow('not a label selector');
});

it('finds by an index, in the same namespaces and order', async () => {
  const byOwner = defineIndex(ConfigMap, ({ metadata }) => metadata.labels?.owner);
  const owner = { owner: 'm' };
  const objects = [map('b', 'barn', owner), map('a', 'barn', owner), map('c', 'yard', owner), map('d')];
  const ctx = createMockContext(mouse, { objects });
  expect(names(await ctx.find(byOwner, 'm'))).toEqual(['a', 'b']);
  expect(names(await ctx.find(byOwner, 'm', { allNamespaces: true }))).toEqual(['a', 'b', 'c']);
  await expect(ctx.find(ConfigMap as never, 'm')).rejects.toThrow('what `defineIndex` returns');
});

it('asks for a namespace when the primary has none', async () => {
  const ctx = createMockContext(createEntity(Namespace, { metadata: { name: 'barn' } }), { objects: [map('a')] });
  await expect(ctx.get(ConfigMap, 'a')).rejects.toThrow('takes a `namespace`, since a Namespace has none');
  expect(names(await ctx.list(ConfigMap))).toEqual(['a']);
});

it("freezes what is read, and not the test's own objects", async () => {
  const fixture = map('a');
  const ctx = createMockContext(mouse, { dependents: { text: fixture } });
  for (const read of [await ctx.get(ConfigMap, 'a'), (await ctx.list(ConfigMap))[0], ctx.dependent(ConfigMap)]) {
    expect(() => Object.assign(read!.data!, { a: 'c' })).toThrow('read only');
  }
  expect(Object.isFrozen(fixture)).toBe(false);
});

it('finds dependents by kind and name, and refuses to choose between two', () => {
  @Dependent({ name: 'bucket', external: true })
  class Bucket {
    desired = () => null;
    fetch = (): { size: number } | null => null;
    apply = () => undefined;
    delete = () => undefined;
  }
  const ctx = createMockContext(mouse, {
    dependents: { one: map('a'), many: [map('b'), map('c')], bucket: { size: 3 } },
  });
  expect(ctx.dependent(ConfigMap, 'one')?.metadata.name).toBe('a');
  expect(names(ctx.dependents(ConfigMap))).toEqual(['a', 'b', 'c']);
  expect(ctx.dependent(Secret)).toBeUndefined();
  expect(ctx.external(Bucket)).toEqual({ size: 3 });
  expect(() => ctx.dependent(ConfigMap)).toThrow('found 3 objects of kind ConfigMap. Give the @Dependent name');
  expect(() => createMockContext(mouse, { dependents: { web: { spec: {} } } }).dependent(Service)).toThrow(
    'createEntity(Service',
  );
});

it('gives the outcome that it was told, and else one by whether the dependent is there', () => {
  @Dependent({ name: 'page', resource: ConfigMap })
  class Page {
    desired = () => null;
  }
  const failed = { state: 'failed', message: 'No.' } as const;
  expect(createMockContext(mouse).outcomeOf(Page)).toEqual({ state: 'absent' });
  expect(createMockContext(mouse, { dependents: { page: map('a') } }).outcomeOf(Page)).toEqual({ state: 'ready' });
  expect(createMockContext(mouse, { outcomes: { page: failed } }).outcomeOf(Page)).toEqual(failed);
  expect(() => createMockContext(mouse).outcomeOf(Date)).toThrow('takes the class that has the @Dependent');
});

it("records the client's writes, and shows them to later reads", async () => {
  const ctx = createMockContext(mouse, { objects: [map('old')] });
  await ctx.client.create(ConfigMap, { metadata: { name: 'new' } });
  await ctx.client.delete(ConfigMap, 'old');
  await ctx.client.patch(ConfigMap, 'new', { data: { k: 'v' } });

  expect(await ctx.list(ConfigMap)).toMatchObject([{ metadata: { name: 'new' }, data: { k: 'v' } }]);
  expect(ctx.recorded.writes).toEqual([
    expect.objectContaining({ verb: 'create', name: 'new' }),
    { verb: 'delete', kind: 'ConfigMap', name: 'old', namespace: 'barn' },
    { verb: 'patch', kind: 'ConfigMap', name: 'new', namespace: 'barn', body: { data: { k: 'v' } } },
  ]);
});

it('holds the primary under its own names, uid and schema', async () => {
  const ctx = createMockContext(mouse);
  expect(ctx.names).toEqual({ group: 'farm.test', version: 'v1', kind: 'Mouse', plural: 'mice' });
  const updated = await ctx.client.update(Mouse, { ...mouse, spec: { age: 2 } });
  expect(updated.metadata).toMatchObject({ uid: mouse.metadata.uid, generation: 2 });
  await expect(ctx.client.update(Mouse, mouse)).rejects.toMatchObject({ code: 409 });
  await expect(ctx.client.patch(Mouse, 'm', { spec: { age: -1 } })).rejects.toMatchObject({ code: 422 });
});

it('takes a copy of an entity, too', async () => {
  const ctx = createMockContext({ ...createEntity(Mouse, { metadata: { name: 'm' }, spec: { age: 5 } }) });
  expect((await ctx.client.get(Mouse, 'm'))?.spec).toEqual({ age: 5 });
  await expect(ctx.client.patch(Mouse, 'm', { spec: { age: -1 } })).rejects.toMatchObject({ code: 422 });
});

it('edits finalizers, and adds none to an object that is going or gone', async () => {
  const ctx = createMockContext(mouse);
  expect((await ctx.addFinalizer('a.test/x')).metadata.finalizers).toEqual(['a.test/x']);
  await ctx.client.delete(Mouse, 'm');
  await expect(ctx.addFinalizer('a.test/y')).rejects.toThrow('which is being deleted');
  expect((await ctx.removeFinalizer('a.test/x')).metadata.finalizers).toBeUndefined();
  await expect(ctx.addFinalizer()).rejects.toThrow('which is gone');
});

it('tells of a deletion and an attempt, and records Events and logs', async () => {
  const ctx = createMockContext(mouse, { finalStateUnknown: true, attempt: 3 });
  ctx.events.warning('Lost', 'It is gone.');
  ctx.logger.info('Bye.', { mouse: 'm' });

  expect([ctx.isPrimaryResourceDeleted(), ctx.isPrimaryResourceFinalStateUnknown(), ctx.retry.attempt]).toEqual([
    true,
    true,
    3,
  ]);
  expect(await ctx.client.get(Mouse, 'm')).toBeUndefined();
  expect(ctx.recorded).toEqual({
    writes: [],
    events: [{ type: 'Warning', reason: 'Lost', message: 'It is gone.' }],
    logs: [{ level: 'info', message: 'Bye.', mouse: 'm' }],
  });
});

it('records a status that is set, and refuses one that does not fit or has no object', async () => {
  const Rat = defineResource({
    group: 'farm.test',
    version: 'v1',
    kind: 'Rat',
    spec: z.object({}),
    status: z.object({ phase: z.string() }),
  });
  const rat = createEntity(Rat, { metadata: { name: 'r' }, spec: {} });
  const ctx = createMockContext(rat);
  await ctx.setStatus({ phase: 'Fed' });
  expect(ctx.recorded.writes).toMatchObject([{ subresource: 'status', body: { status: { phase: 'Fed' } } }]);
  await expect(ctx.setStatus({ phase: 1 } as never)).rejects.toThrow('status.phase');
  await expect(createMockContext(rat, { deleted: true }).setStatus({})).rejects.toThrow('the object is gone');
});
