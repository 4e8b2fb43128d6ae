import { describe, expect, it } from '@jest/globals';
import { onBench } from '../support/benches/bench.js';
import { controller } from '../support/fixtures/declare.js';
import { eventually } from '../support/eventually.js';
import { errorEvent } from '../support/proxy/proxy.js';
import { add, edit, finalizersOf, labelled, noting, relabel, remove } from '../support/benches/widget-edits.js';
import { Widget } from '../support/fixtures/widgets.js';

const OURS = 'kubewright.io/widget';
const OTHER = 'example.com/other';
const cleanup = (): void => undefined;

describe('finalizers', () => {
  it.concurrent(
    'F1: does not bring back a finalizer that was removed while ours was being removed',
    onBench(async (bench) => {
      await bench.start([controller({}, { cleanup })]);
      await add(bench, 'a', { finalizers: [OTHER] });
      expect(await finalizersOf(bench, 'a')).toEqual([OTHER, OURS]);
      const removal = bench.proxy.hold({ method: 'PATCH', path: /widgets\/a$/ });
      await bench.client.delete(Widget, 'a');
      await removal.reached();

      await bench.client.patch(Widget, 'a', { metadata: { finalizers: [OURS] } });
      removal.release();

      await bench.gone('a');
      await bench.idle();
      expect(bench.proxy.writes.slice(-2).map(({ status }) => status)).toEqual([422, 200]);
      expect(bench.logged('error')).toEqual([]);
    }),
  );

  for (const serverSideApply of [undefined, false, true]) {
    const how = serverSideApply === undefined ? 'for cleanup' : `through ctx, serverSideApply: ${serverSideApply}`;
    it.concurrent(
      `F2: two operators that add their finalizers at once leave each there once (${how})`,
      onBench(async (bench) => {
        for (const name of ['one', 'two']) {
          await bench.start([
            serverSideApply === undefined
              ? controller({ name, conditions: false }, { cleanup })
              : controller(
                  { name, conditions: false },
                  { reconcile: async (_, ctx) => void (await ctx.addFinalizer(undefined, { serverSideApply })) },
                ),
          ]);
        }
        const both = bench.proxy.hold({ method: 'PATCH' }, { times: 2 });
        await bench.create('a');
        await both.reached(2);

        both.release();

        await bench.idle();
        expect((await finalizersOf(bench, 'a')).sort()).toEqual(['kubewright.io/one', 'kubewright.io/two']);
        expect(bench.logged('error')).toEqual([]);
      }),
    );
  }

  for (const by of ['shouldHandle', 'labelSelector'] as const) {
    for (const restart of [false, true]) {
      it.concurrent(
        `F3: cleans up a Widget that ${by} no longer wants${restart ? ', after a restart' : ''}`,
        onBench(async (bench) => {
          const calls: string[] = [];
          const app = [
            controller(by === 'labelSelector' ? { labelSelector: 'ours' } : {}, {
              ...(by === 'shouldHandle' && { shouldHandle: labelled('ours') }),
              cleanup: ({ metadata }) => void calls.push(metadata.name),
            }),
          ];
          await bench.start(app);
          await add(bench, 'stranger');
          await add(bench, 'a', { labels: { ours: 'yes' } });
          await relabel(bench, 'a', { ours: null });
          expect(await finalizersOf(bench, 'a')).toEqual([OURS]);
          expect(calls).toEqual([]);

          if (restart) await bench.stop();
          await remove(bench, 'a');
          if (restart) await bench.start(app);

          await bench.gone('a');
          await remove(bench, 'stranger');
          expect(calls).toEqual(['a']);
          expect(bench.writes.filter((write) => write.includes('stranger'))).toEqual([]);
        }),
      );
    }
  }

  for (const generationAware of [true, false]) {
    it.concurrent(
      `F4: all-event mode hears of a deletion once, with no finalizer (generationAware: ${generationAware})`,
      onBench(async (bench) => {
        const calls: unknown[] = [];
        await bench.start([
          controller(
            { triggerReconcilerOnAllEvent: true, generationAware },
            {
              reconcile: ({ spec, metadata }, ctx) =>
                void calls.push([
                  spec.size,
                  metadata.finalizers,
                  ctx.isPrimaryResourceDeleted(),
                  ctx.isPrimaryResourceFinalStateUnknown(),
                ]),
            },
          ),
        ]);

        await add(bench, 'a');
        await edit(bench, 'a', { spec: { size: 2 } });
        await remove(bench, 'a');

        expect(calls).toEqual([
          [1, undefined, false, false],
          [2, undefined, false, false],
          [2, undefined, true, false],
        ]);
        expect(bench.writes).toEqual(['PATCH widgets/a/status', 'PATCH widgets/a/status']);
      }),
    );
  }

  for (const [form, reply] of [
    ['HTTP 410', { status: 410 }],
    ['an ERROR event', errorEvent(410)],
  ] as const) {
    it.concurrent(
      `F5: a Widget that was replaced unseen is a deletion, then a new object (${form})`,
      onBench(async (bench) => {
        const calls: unknown[] = [];
        await bench.start([
          controller(
            { triggerReconcilerOnAllEvent: true },
            {
              reconcile: ({ metadata }, ctx) =>
                void calls.push([
                  metadata.uid,
                  ctx.isPrimaryResourceDeleted(),
                  ctx.isPrimaryResourceFinalStateUnknown(),
                ]),
            },
          ),
        ]);
        const old = (await add(bench, 'a')).metadata.uid;

        await bench.proxy.interruptWatches(
          {},
          () => bench.client.delete(Widget, 'a').then(() => bench.create('a')),
          reply,
        );

        await bench.ready('a');
        await bench.idle();
        const { uid } = (await bench.get('a')).metadata;
        expect(calls).toEqual([
          [old, false, false],
          [old, true, true],
          [uid, false, false],
        ]);
      }),
    );
  }

  for (const [release, options] of [
    ['has no cleanup', {}],
    ['has no cleanup and is in all-event mode', { triggerReconcilerOnAllEvent: true }],
    ['has been renamed', { name: 'renamed', formerFinalizerNames: [OURS] }],
    [
      'has been renamed and selects other Widgets',
      { name: 'renamed', formerFinalizerNames: [OURS], labelSelector: 'new' },
    ],
  ] satisfies [string, object][]) {
    it.concurrent(
      `F6: a release that ${release} lets a terminating Widget go`,
      onBench(async (bench) => {
        await bench.start([controller({}, { cleanup })]);
        await add(bench, 'a');
        await bench.stop();
        await remove(bench, 'a');
        expect(await finalizersOf(bench, 'a')).toEqual([OURS]);

        await bench.start([controller(options)]);

        await bench.gone('a');
      }),
    );
  }

  it.concurrent(
    'F6: a former name on a live Widget stays, and stands for the new one',
    onBench(async (bench) => {
      const calls: string[] = [];
      await bench.start([
        controller({ formerFinalizerNames: ['example.com/old'] }, { cleanup: noting(calls, 'cleanup') }),
      ]);
      await add(bench, 'a', { finalizers: ['example.com/old', OTHER] });
      expect(await finalizersOf(bench, 'a')).toEqual(['example.com/old', OTHER]);

      await remove(bench, 'a');

      await eventually(async () => expect(await finalizersOf(bench, 'a')).toEqual([OTHER]));
      expect(calls).toEqual(['cleanup']);
    }),
  );
});
