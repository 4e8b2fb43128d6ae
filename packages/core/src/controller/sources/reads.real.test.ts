import { describe, expect, it } from '@jest/globals';
import { Subject, defer, filter, map, throwError } from 'rxjs';
import { ControllerConfiguration, Inject, Informers, type Context, type ObjectRef } from 'kubewright';
import { ConfigMap, Namespace, Secret } from 'kubewright/kinds';
import { onBench } from '../../../../../test/support/benches/bench.js';
import { controller } from '../../../../../test/support/fixtures/declare.js';
import { eventually } from '../../../../../test/support/eventually.js';
import { VirtualClock } from '../../../../../test/support/virtual-clock.js';
import { Widget } from '../../../../../test/support/fixtures/widgets.js';

const configMap = (name: string, value: string, labels = {}) => ({ metadata: { name, labels }, data: { value } });

describe('ctx.get and ctx.list', () => {
  for (const cache of ['objects', 'metadata'] as const) {
    it.concurrent(
      `run the object again when what it read appears, changes or goes, and no other object (cache: ${cache})`,
      onBench(async (bench) => {
        const runs: string[] = [];
        const reader = controller(
          { reads: [{ resource: ConfigMap, cache }] },
          {
            async reconcile(widget, ctx) {
              const found = await ctx.get(ConfigMap, widget.spec.text!);
              runs.push(`${widget.metadata.name} ${ctx.triggers[0]!.reason} ${found?.data?.value}`);
            },
          },
        );
        await bench.start([reader]);
        for (const change of [
          () => bench.create('a', { text: 'one' }),
          () => bench.create('b', { text: 'two' }),
          () => bench.client.create(ConfigMap, configMap('one', '1')),
          () => bench.client.create(ConfigMap, configMap('unread', '1')),
          () => bench.client.patch(ConfigMap, 'one', { data: { value: '2' } }),
          () => bench.client.patch(Widget, 'b', { spec: { text: 'one' } }),
          () => bench.client.create(ConfigMap, configMap('two', 'no longer read')),
          () => bench.client.delete(Widget, 'b'),
          () => bench.client.delete(ConfigMap, 'one'),
        ]) {
          await change();
          await bench.idle();
        }

        expect(runs).toEqual([
          'a added undefined',
          'b added undefined',
          'a read 1',
          'a read 2',
          'b updated 2',
          'a read undefined',
        ]);
        const fetched = bench.proxy.matching({ method: 'GET', path: '/configmaps/' }).map(({ path }) => path.slice(-3));
        expect(fetched).toEqual(cache === 'metadata' ? ['one', 'one'] : []);
      }),
    );
  }

  it.concurrent(
    'run it again when an object enters or leaves a listed selector, and answer in name order',
    onBench(async (bench) => {
      const answers: string[] = [];
      const lister = controller(
        { reads: [ConfigMap] },
        {
          async reconcile(_widget, ctx) {
            const found = await ctx.list(ConfigMap, { labelSelector: 'on=yes' });
            answers.push(found.map(({ metadata }) => metadata.name).join());
          },
        },
      );
      await bench.start([lister]);
      for (const change of [
        () => bench.create('a'),
        () => bench.client.create(ConfigMap, configMap('y', '', { on: 'yes' })),
        () => bench.client.create(ConfigMap, configMap('x', '')),
        () => bench.client.patch(ConfigMap, 'x', { metadata: { labels: { on: 'yes' } } }),
        () => bench.client.patch(ConfigMap, 'y', { metadata: { labels: { on: 'no' } } }),
      ]) {
        await change();
        await bench.idle();
      }
      expect(answers).toEqual(['', 'y', 'x,y', 'x']);
    }),
  );

  it.concurrent(
    'show our own writes at once, while the watch delivers nothing',
    onBench(async (bench) => {
      const seen: unknown[] = [];
      const writer = controller(
        { reads: [ConfigMap] },
        {
          async reconcile(_widget, ctx) {
            const look = async () => seen.push((await ctx.get(ConfigMap, 'c'))?.data?.value);
            const created = await ctx.client.create(ConfigMap, configMap('c', '1'));
            created.data!.value = 'edited in memory';
            await look();
            await ctx.client.patch(ConfigMap, 'c', { data: { value: '2' } });
            await look();
            await ctx.client.delete(ConfigMap, 'c');
            await look();
          },
        },
      );
      await bench.start([writer]);
      await eventually(() => expect(bench.proxy.openWatches({ path: '/configmaps' })).toHaveLength(1));
      bench.proxy.freezeWatches({ path: '/configmaps' });

      await bench.create('a');

      await bench.ready('a');
      expect(seen).toEqual(['1', '2', undefined]);
    }),
  );

  it.concurrent(
    'give frozen objects, and the entity is a private copy',
    onBench(async (bench) => {
      const seen: unknown[] = [];
      const vandal = controller(
        { reads: [Widget] },
        {
          async reconcile(widget, ctx) {
            widget.spec.text = 'changed';
            const cached = await ctx.get(Widget, 'a');
            seen.push(cached?.spec.text, Reflect.set(cached!.spec, 'text', 'changed'));
          },
        },
      );
      await bench.start([vandal]);
      await bench.create('a', { text: 'stored' });
      await bench.ready('a');
      expect(seen.slice(0, 2)).toEqual(['stored', false]);
      expect(bench.proxy.matching({ watch: true })).toHaveLength(1);
    }),
  );

  it.concurrent(
    'show the line to add for a kind or a namespace that is not declared',
    onBench(async (bench) => {
      const reads: Record<string, (ctx: Context<Widget>) => Promise<unknown>> = {
        kind: (ctx) => ctx.get(Secret, 'x'),
        namespace: (ctx) => ctx.list(ConfigMap, { namespace: 'kube-system' }),
        cluster: async (ctx) => expect(await ctx.get(Namespace, 'default')).toBeDefined(),
      };
      const reconcile = async (widget: Widget, ctx: Context<Widget>) => void (await reads[widget.metadata.name]!(ctx));
      await bench.start([controller({ reads: [ConfigMap, Namespace] }, { reconcile })]);
      await Promise.all(Object.keys(reads).map((name) => bench.create(name)));

      expect((await bench.ready('kind', 'ReconcileFailed')).message).toContain('reads: [Secret]');
      expect((await bench.ready('namespace', 'ReconcileFailed')).message).toContain(
        "{ resource: ConfigMap, namespaces: ['kube-system'] }",
      );
      await bench.ready('cluster');
    }),
  );

  it.concurrent(
    'throw on a cache that is not filled, and the object runs again once it is',
    onBench(async (bench) => {
      const refusal = bench.proxy.answer({ path: '/secrets' }, { status: 403 }, { times: Infinity });
      const reconcile = async (_widget: Widget, ctx: Context<Widget>) => void (await ctx.get(Secret, 'absent'));
      await bench.start([controller({ reads: [Secret], retry: { initialDelay: '5m' } }, { reconcile })]);
      await bench.create('a');
      expect((await bench.ready('a', 'ReconcileFailed')).message).toContain("'list' and 'watch' on 'secrets'");

      refusal.release();

      await bench.ready('a');
    }),
  );
});

describe('triggers() and Informers', () => {
  it.concurrent(
    'run the object that a stream names, on a watch that is shared with `reads`',
    onBench(async (bench) => {
      const reasons: string[] = [];
      @ControllerConfiguration({ name: 'widget', resource: Widget, reads: [ConfigMap] })
      class Follower {
        constructor(@Inject(Informers) private readonly informers: Informers) {}
        triggers() {
          return this.informers.events(ConfigMap).pipe(
            filter(({ type }) => type === 'deleted'),
            map(({ object }) => object.metadata),
          );
        }
        reconcile(_widget: Widget, ctx: Context<Widget>) {
          reasons.push(ctx.triggers[0]!.reason);
        }
      }
      await bench.start([Follower]);
      await bench.create('a');
      await bench.client.create(ConfigMap, configMap('a', ''));
      await bench.idle();

      await bench.client.delete(ConfigMap, 'a');

      await bench.idle();
      expect(reasons).toEqual(['added', 'external']);
      expect(bench.proxy.matching({ path: '/configmaps', watch: true })).toHaveLength(1);
    }),
  );

  it.concurrent(
    'start a stream with what is there, and end the watch with its last subscriber',
    onBench(async (bench) => {
      await bench.client.create(ConfigMap, configMap('old', '1', { on: 'yes' }));
      const { operator } = await bench.start([controller()]);
      const stream = operator.get(Informers).events(ConfigMap, { labelSelector: 'on=yes' });
      const [early, late]: [string[], string[]] = [[], []];

      const first = stream.subscribe(({ type, object }) => early.push(`${type} ${object.data?.value}`));
      await eventually(() => expect(early).toEqual(['added 1']));
      await bench.client.patch(ConfigMap, 'old', { data: { value: '2' } });
      await bench.idle();
      const second = stream.subscribe(({ type, object }) => late.push(`${type} ${object.data?.value}`));

      expect([early, late]).toEqual([['added 1', 'updated 2'], ['added 2']]);
      first.unsubscribe();
      expect(bench.proxy.openWatches({ path: '/configmaps' })).toHaveLength(1);
      second.unsubscribe();
      await eventually(() => expect(bench.proxy.openWatches({ path: '/configmaps' })).toEqual([]));
    }),
  );

  it.concurrent(
    'subscribe again to a stream that fails, ignore what names no object, and unsubscribe at the stop',
    onBench(async (bench) => {
      const clock = new VirtualClock();
      const refs = new Subject<ObjectRef>();
      let subscriptions = 0;
      let runs = 0;
      const triggers = () => defer(() => (subscriptions++ === 0 ? throwError(() => new Error('queue down')) : refs));
      await bench.start([controller({}, { triggers, reconcile: () => void runs++ })], { clock });
      await bench.create('a');
      await bench.idle();
      await clock.advance(1000);

      for (const ref of [null, { name: 'a' }, { name: 'other', namespace: bench.namespace }]) refs.next(ref as never);
      await bench.idle();
      expect(runs).toBe(1);
      refs.next({ name: 'a', namespace: bench.namespace });
      await bench.idle();

      expect(runs).toBe(2);
      expect(bench.logged('error')).toEqual([expect.stringContaining('queue down')]);
      await bench.stop();
      expect([refs.observed, clock.pending]).toEqual([false, []]);
    }),
  );
});
