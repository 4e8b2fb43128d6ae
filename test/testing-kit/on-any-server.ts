import { setTimeout as delay } from 'node:timers/promises';
import { afterEach, beforeEach, expect, it, jest } from '@jest/globals';
import { isAvailable } from 'kubewright';
import { ConfigMap, DaemonSet, Deployment, Job, Namespace, StatefulSet } from 'kubewright/kinds';
import { Test, type StartOptions, type TestCluster, type TestingModule } from 'kubewright/testing';
import { conditionsOf } from '../../packages/core/src/controller/status/status.js';
import { Note, NoteController, NoteModule, Script, Seal } from './app.js';

/** What a `TestCluster` promises wherever it runs. Every test uses the same names, so each must leave nothing behind. */
export function testClusterSuite(namespace: string, options: () => StartOptions): void {
  let module: TestingModule;
  let cluster: TestCluster;
  let script: Script;
  const note = { metadata: { name: 'a' }, spec: {} };
  const text = async () => (await cluster.get(ConfigMap, 'a'))?.data?.text;
  const ready = async () => conditionsOf((await cluster.get(Note, 'a'))!).find(({ type }) => type === 'Ready');
  const converge = async () => {
    await cluster.create(Note, note);
    await cluster.settle();
  };

  beforeEach(async () => {
    script = new Script();
    module = await Test.createTestingModule({ imports: [NoteModule] })
      .overrideProvider(Script)
      .useValue(script)
      .compile({ namespaces: [namespace] });
    cluster = await module.start({ ...options(), namespace });
  });

  afterEach(async () => {
    jest.useRealTimers();
    await module.close();
  });

  it("installs the module's kinds, somebody else's too, and records the operator's writes alone", async () => {
    await converge();

    expect((await cluster.get(Seal, 'a'))?.spec).toEqual({ text: 'hi' });
    expect(cluster.writes.map(({ verb, kind, subresource = '' }) => `${verb} ${kind} ${subresource}`).sort()).toEqual([
      'apply ConfigMap ',
      'apply Note status',
      'apply Seal ',
      'patch Note ',
    ]);
    expect(cluster.writes.find(({ kind }) => kind === 'ConfigMap')).toEqual({
      verb: 'apply',
      kind: 'ConfigMap',
      name: 'a',
      namespace,
      body: expect.objectContaining({ data: { text: 'hi' } }),
    });
  });

  it('settles after a repair, and after cleanup and garbage collection', async () => {
    await converge();
    await cluster.patch(ConfigMap, 'a', { data: { text: 'defaced' } });
    await cluster.settle();
    expect(await text()).toBe('hi');

    await cluster.delete(Note, 'a');
    await cluster.settle();
    expect(script.cleaned).toEqual(['a']);
    expect([await cluster.get(Note, 'a'), await text(), await cluster.list(Seal)]).toEqual([undefined, undefined, []]);
  });

  it("waits for a reconciler's own asynchronous work", async () => {
    script.step = () => delay(150, { status: { count: 7 } });
    await converge();
    expect((await cluster.get(Note, 'a'))?.status?.count).toBe(7);
  });

  it('retries a refused write only when time has moved', async () => {
    cluster.failNext({ kind: 'ConfigMap' }, 500, 2);
    await converge();
    expect(await ready()).toMatchObject({ status: 'False', message: expect.stringContaining('refused by failNext') });

    await cluster.clock.advance('250ms');
    expect(await text()).toBeUndefined();
    await cluster.clock.advance('500ms');
    expect([await text(), (await ready())?.status]).toEqual(['hi', 'True']);
  });

  it('sits out Retry-After and the pauses between conflicts, with no time passing', async () => {
    const before = cluster.clock.date();
    cluster.failNext({ kind: 'ConfigMap' }, 429, 3);
    cluster.failNext({ subresource: 'status' }, 409, 5);
    await converge();

    expect(cluster.writes.filter(({ kind }) => kind === 'ConfigMap')).toHaveLength(4);
    expect(cluster.writes.filter(({ subresource }) => subresource === 'status')).toHaveLength(6);
    expect([(await ready())?.status, script.runs, cluster.clock.date()]).toEqual(['True', 1, before]);
  });

  it('brings back a watch that is refused', async () => {
    cluster.failNext({ verb: 'list', kind: 'Note' }, 500);
    cluster.failNext({ verb: 'watch', kind: 'Note' }, 429, 4);
    await cluster.restartOperator();
    await converge();
    expect(await text()).toBe('hi');
  });

  it('requeues on virtual time', async () => {
    script.step = () => ({ requeueAfter: '1h' });
    await converge();
    await cluster.clock.advance('2h59m');
    expect(script.runs).toBe(3);
    await cluster.clock.advance('1m');
    expect(script.runs).toBe(4);
  });

  it('restarts in a new container, which keeps the values and catches up on what happened meanwhile', async () => {
    await converge();
    const first = module.get(NoteController);
    const { writes } = cluster;
    await cluster.restartOperator();
    await cluster.settle();
    expect(module.get(NoteController)).not.toBe(first);
    expect(module.get(NoteController).script).toBe(script);
    expect([script.runs, cluster.writes]).toEqual([2, writes]);

    await cluster.restartOperator(async () => {
      await cluster.delete(ConfigMap, 'a');
      await cluster.settle();
      expect(await text()).toBeUndefined();
    });
    await cluster.settle();
    expect(await text()).toBe('hi');
  });

  it('marks each kind of workload as rolled out', async () => {
    const metadata = { name: 'work' };
    const pod = { containers: [{ name: 'app', image: 'app' }] };
    const spec = { selector: { matchLabels: { a: 'b' } }, template: { metadata: { labels: { a: 'b' } }, spec: pod } };
    await cluster.create(Deployment, { metadata, spec: { ...spec, replicas: 3 } });
    await cluster.create(StatefulSet, { metadata, spec });
    await cluster.create(DaemonSet, { metadata, spec });
    await cluster.create(Job, { metadata, spec: { template: { spec: { ...pod, restartPolicy: 'Never' } } } });

    for (const type of [Deployment, StatefulSet, DaemonSet, Job] as (typeof Deployment)[]) {
      expect(isAvailable((await cluster.get(type, 'work'))!)).toBe(false);
      await cluster.markRolledOut(type, 'work');
      expect(isAvailable((await cluster.get(type, 'work'))!)).toBe(true);
    }
    await expect(cluster.markRolledOut(Deployment, 'other')).rejects.toThrow('There is no Deployment other');
  });

  it.each([1, 2])("makes the namespace of a test's write, and not of the operator's (%i)", async () => {
    const [mine, theirs] = [`${namespace}-mine`, `${namespace}-theirs`];
    expect(await cluster.get(Namespace, mine)).toBeUndefined();
    await cluster.create(ConfigMap, { metadata: { name: 'a', namespace: mine } });
    expect((await cluster.get(Namespace, mine))?.status?.phase).toBe('Active');

    script.step = async (_, ctx) =>
      void (await ctx.client.create(ConfigMap, { metadata: { name: 'a', namespace: theirs } }));
    await converge();
    expect((await ready())?.message).toContain(`namespaces "${theirs}" not found`);
  });

  it('works with fake timers on', async () => {
    jest.useFakeTimers();
    cluster.failNext({ kind: 'ConfigMap' }, 429);
    cluster.failNext({ kind: 'ConfigMap' }, 500);
    await converge();
    await cluster.clock.advance('1s');
    await cluster.restartOperator();
    await cluster.settle();
    expect(await text()).toBe('hi');
  });
}
