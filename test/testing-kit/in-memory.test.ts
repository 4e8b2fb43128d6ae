import { once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { afterEach, describe, expect, it } from '@jest/globals';
import { ConfigMap, Secret } from 'kubewright/kinds';
import { Test, type StartOptions, type TestCluster, type TestingModule } from 'kubewright/testing';
import { controller } from '../support/fixtures/declare.js';
import { Widget } from '../support/fixtures/widgets.js';
import { Note, NoteModule, Script, Seal, type Step } from './app.js';
import { testClusterSuite } from './on-any-server.js';

describe('as on a control plane', () => testClusterSuite('default', () => ({})));

describe('in memory', () => {
  let module: TestingModule;
  afterEach(() => module.close());

  async function running(step: Step, options?: StartOptions): Promise<TestCluster> {
    module = await Test.createTestingModule({ imports: [NoteModule] }).compile();
    module.get(Script).step = step;
    const cluster = await module.start(options);
    await cluster.create(Note, { metadata: { name: 'a' }, spec: {} });
    return cluster;
  }

  const rewrite: Step = async (note, ctx) =>
    void (await ctx.client.patch(Note, 'a', { spec: { text: `${note.metadata.generation}` } }));

  it('names the object and the writes of a loop, and settles once the loop is broken', async () => {
    const cluster = await running(rewrite);
    await expect(cluster.settle()).rejects.toThrow(/in a loop[^]*× Note default\/a[^]*× patch Note default\/a/);

    module.get(Script).step = () => undefined;
    await cluster.settle();
  });

  it('stops a loop that it has reported, so that a test which never closes can end', async () => {
    const cluster = await running(rewrite, { settleTimeout: '500ms' });
    await expect(cluster.settle()).rejects.toThrow('does not settle');
    const { runs } = module.get(Script);
    for (let turn = 0; turn < 50; turn++) await new Promise(setImmediate);
    expect(module.get(Script).runs).toBeLessThanOrEqual(runs + 1);
  });

  it('reports a loop that writes nothing', async () => {
    const cluster = await running(() => ({ requeueAfter: 0 }));
    await expect(cluster.clock.advance('1s')).rejects.toThrow(/in a loop[^]*× Note default\/a/);
  });

  it('reports a slow loop', async () => {
    const cluster = await running((note, ctx) => delay(20).then(() => rewrite(note, ctx)), { settleTimeout: '1s' });
    await expect(cluster.settle()).rejects.toThrow(/does not settle[^]*× patch Note default\/a/);
  });

  it('reports objects that beget others without end', async () => {
    const beget: Step = async (_, ctx) =>
      void (await ctx.client.create(Note, { metadata: { generateName: 'n' }, spec: {} }));
    const cluster = await running(beget, { settleTimeout: '500ms' });
    await expect(cluster.settle()).rejects.toThrow(/does not settle[^]*× create Note default\/n/);
  });

  it.each<[string, Step]>([
    ['waits for nothing', () => new Promise(() => undefined)],
    [
      'polls for ever',
      async (_, ctx) => {
        while (!(await ctx.client.get(Secret, 'never')));
      },
    ],
  ])('names a run that %s, and still closes', async (_, step) => {
    const cluster = await running(step, { settleTimeout: '300ms' });
    await expect(cluster.settle()).rejects.toThrow('the run for Note default/a has not returned after 0.3 s');
  });

  it("lets time reach a run's own timeout", async () => {
    const cluster = await running(async (_, ctx) => void (await once(ctx.signal, 'abort')), { settleTimeout: '1s' });
    await cluster.clock.advance('10m');
    expect((await cluster.get(Note, 'a'))?.status?.conditions?.[0]?.message).toContain('timed out after 600 s');
  });

  it('passes a year with work for the resyncs alone, while a kind is missing', async () => {
    const cluster = await running(() => undefined, { without: [Seal] });
    await cluster.clock.advance('8760h');
    // A resync comes after 10 h, less half of the jitter.
    expect(module.get(Script).runs).toBe(1 + Math.floor(8760 / 9.5));
  });

  it("has every watch open when start resolves, so that the test's first writes arrive in order", async () => {
    const seen: boolean[] = [];
    const reader = controller(
      { reads: [Secret] },
      { reconcile: async (_, ctx) => void seen.push(!!(await ctx.get(Secret, 'a'))) },
    );
    module = await Test.createTestingModule({ controllers: [reader] }).compile();
    const cluster = await module.start();

    await cluster.create(Secret, { metadata: { name: 'a' } });
    await cluster.create(Widget, { metadata: { name: 'a' }, spec: {} });
    await cluster.settle();

    expect(seen).toEqual([true]);
  });

  it('leaves a kind out, and installs it later', async () => {
    const cluster = await running(() => undefined, { without: [Seal] });
    await cluster.settle();
    expect((await cluster.get(Note, 'a'))?.status?.sealed).toBe(false);

    await cluster.installCrd(Seal);
    await cluster.settle();
    expect((await cluster.get(Note, 'a'))?.status?.sealed).toBe(true);
  });

  it('takes a real CRD in place of the stand-in', async () => {
    const spec = { type: 'object', properties: { text: { type: 'string', minLength: 3 } } };
    const schema = { openAPIV3Schema: { type: 'object', properties: { spec } } };
    const crd = {
      apiVersion: 'apiextensions.k8s.io/v1',
      kind: 'CustomResourceDefinition',
      metadata: { name: 'stamps.seals.kit.example.com' },
      spec: {
        group: 'seals.kit.example.com',
        scope: 'Namespaced',
        names: { kind: 'Seal', plural: 'stamps' },
        versions: [{ name: 'v1', served: true, storage: true, schema }],
      },
    };
    const cluster = await running(() => undefined, { crds: [crd] });
    await cluster.settle();
    expect((await cluster.get(Note, 'a'))?.status?.conditions?.[0]?.message).toMatch(/stamps.*422.*spec\.text/);
  });

  it('refuses what it cannot do, and says why', async () => {
    const cluster = await running(() => undefined);
    expect(() => cluster.failNext({}, 200)).toThrow('400 to 599');
    expect(() => cluster.failNext({}, 500, 0)).toThrow('whole number');
    expect(() => cluster.failNext({ kind: ConfigMap as never }, 500)).toThrow('by its name');
    await expect(cluster.clock.advance('soon')).rejects.toThrow('not a duration');
    await expect(cluster.markRolledOut(Note, 'a')).rejects.toThrow('Note default/a is not a workload');
    await expect(module.start()).rejects.toThrow('has been started');
    await module.close();
    await expect(cluster.settle()).rejects.toThrow('has been closed');
  });
});
