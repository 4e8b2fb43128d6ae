import { describe, expect, it } from '@jest/globals';
import { ConfigMap } from 'kubewright/kinds';
import { onBench } from '../../../../test/support/benches/bench.js';
import { controller, dependent, gate } from '../../../../test/support/fixtures/declare.js';
import { eventually } from '../../../../test/support/eventually.js';
import { VirtualClock } from '../../../../test/support/virtual-clock.js';
import {
  add,
  edit,
  editStatus,
  elapse,
  finalizersOf,
  labelled,
  noting,
  relabel,
  remove,
} from '../../../../test/support/benches/widget-edits.js';
import { phaseOf, phases } from '../../../../test/support/benches/observed.js';
import { Widget } from '../../../../test/support/fixtures/widgets.js';

const OURS = 'kubewright.io/widget';
const OTHER = 'example.com/other';
const ALL_EVENTS = { triggerReconcilerOnAllEvent: true };

describe("a controller's finalizer", () => {
  it.concurrent(
    'is attached only to an object whose dependent lies in another namespace, before that is written',
    onBench(async (bench) => {
      const elsewhere = await bench.cluster.createNamespace();
      const copy = dependent(
        { name: 'copy', resource: ConfigMap },
        {
          desired: ({ metadata }) => ({
            metadata: { namespace: metadata.name === 'far' ? elsewhere : bench.namespace },
          }),
        },
      );
      await bench.start([controller({ dependents: [copy], conditions: false })], {
        namespaces: [bench.namespace, elsewhere],
      });
      await add(bench, 'near');
      await add(bench, 'far');
      expect(bench.writes).toEqual(['PATCH configmaps/near', 'PATCH widgets/far', 'PATCH configmaps/far']);

      await remove(bench, 'far');

      await bench.gone('far');
      expect(await bench.client.list(ConfigMap, { namespace: elsewhere })).toEqual([]);
    }),
  );

  it.concurrent(
    'does not land on a new object of the same name',
    onBench(async (bench) => {
      const calls: string[] = [];
      await bench.start([
        controller({}, { shouldHandle: labelled('ours'), reconcile: noting(calls, 'run'), cleanup: () => undefined }),
      ]);
      const attach = bench.proxy.hold({ method: 'PATCH' });
      await bench.create('w', {}, { labels: { ours: 'yes' } });
      await attach.reached();
      await bench.client.delete(Widget, 'w');
      await bench.create('w');

      attach.release();

      await bench.idle();
      expect(await finalizersOf(bench, 'w')).toEqual([]);
      expect([calls, bench.logged('error')]).toEqual([[], []]);
    }),
  );
});

describe('all-event mode', () => {
  for (const on of [true, false]) {
    it.concurrent(
      `${on ? 'shows' : 'is needed to show'} reconcile a terminating and a deleted object, and writes no dependent for either`,
      onBench(async (bench) => {
        const calls: string[] = [];
        const work = dependent({ name: 'work', resource: ConfigMap }, { desired: () => ({}) });
        await bench.start([controller({ dependents: [work] }, { reconcile: phases(calls) })], {
          controllers: { widget: { triggerReconcilerOnAllEvent: on } },
        });
        await add(bench, 'w', { finalizers: [OTHER] });
        await remove(bench, 'w');
        await editStatus(bench, 'w', { text: 'filtered' });
        expect(calls).toEqual(on ? ['live', 'terminating'] : ['live']);
        bench.proxy.clear();

        await bench.client.delete(ConfigMap, 'w');
        await bench.idle();
        await edit(bench, 'w', { metadata: { finalizers: null } });

        expect(calls.at(-1)).toBe(on ? 'gone' : 'live');
        expect(bench.writes).toEqual([]);
      }),
    );
  }

  for (const by of ['cleanup', 'reconcile'] as const) {
    it.concurrent(
      `tells a later controller of the termination when an earlier one's ${by} ends the object`,
      onBench(async (bench) => {
        const calls: string[] = [];
        await bench.start([
          by === 'cleanup'
            ? controller({}, { cleanup: () => undefined })
            : controller(ALL_EVENTS, {
                reconcile: async (widget, ctx) =>
                  void (await (phaseOf(widget, ctx) === 'live' ? ctx.addFinalizer() : ctx.removeFinalizer())),
              }),
          controller({ name: 'audit', observer: true, ...ALL_EVENTS }, { reconcile: phases(calls) }),
        ]);
        await add(bench, 'w');

        await remove(bench, 'w');

        expect(calls).toEqual(['live', 'terminating', 'gone']);
      }),
    );
  }

  it.concurrent(
    'flags one call as deleted, even if the object goes while shouldHandle thinks',
    onBench(async (bench) => {
      const [thinking, answer] = [gate(), gate()];
      const calls: string[] = [];
      const { runtime } = await bench.start([
        controller(ALL_EVENTS, {
          async shouldHandle({ metadata }) {
            if (metadata.deletionTimestamp) await (thinking.open(), answer);
            return true;
          },
          reconcile: phases(calls),
        }),
      ]);
      await add(bench, 'w', { finalizers: [OTHER] });
      await bench.client.delete(Widget, 'w');
      await thinking;
      await bench.client.patch(Widget, 'w', { metadata: { finalizers: null } });
      await eventually(() => expect(runtime.kinds[0]!.view.list()).toEqual([]));

      answer.open();

      await bench.idle();
      expect(calls).toEqual(['live', 'terminating', 'gone']);
    }),
  );

  for (const serverSideApply of [false, true]) {
    it.concurrent(
      `leaves the reconciler its own finalizer, and follows that outside the selector (serverSideApply: ${serverSideApply})`,
      onBench(async (bench) => {
        const clock = new VirtualClock();
        const lists: unknown[] = [];
        const app = [
          controller(
            { ...ALL_EVENTS, labelSelector: 'ours' },
            {
              async reconcile(widget, ctx) {
                if (ctx.isPrimaryResourceDeleted()) return void lists.push('gone');
                if (!widget.metadata.deletionTimestamp) {
                  await ctx.addFinalizer('example.com/second', { serverSideApply });
                  return void lists.push((await ctx.addFinalizer(undefined, { serverSideApply })).metadata.finalizers);
                }
                if (ctx.triggers[0]?.reason !== 'requeue') return { requeueAfter: '1s' };
                lists.push((await ctx.removeFinalizer('example.com/second')).metadata.finalizers);
                return void lists.push((await ctx.removeFinalizer()).metadata.finalizers);
              },
            },
          ),
        ];
        await bench.start(app);
        await add(bench, 'w', { labels: { ours: 'yes' } });
        await bench.stop();
        await relabel(bench, 'w', { ours: null });
        await remove(bench, 'w');
        await bench.start(app, { clock });
        await bench.idle();
        expect(await finalizersOf(bench, 'w')).toEqual(['example.com/second', OURS]);

        await elapse(bench, clock, 1000);

        expect(lists).toEqual([['example.com/second', OURS], [OURS], undefined, 'gone']);
      }),
    );

    it.concurrent(
      `never brings a deleted object back by adding a finalizer (serverSideApply: ${serverSideApply})`,
      onBench(async (bench) => {
        const errors: unknown[] = [];
        await bench.start([
          controller(ALL_EVENTS, {
            reconcile: (_, ctx) =>
              ctx.addFinalizer(undefined, { serverSideApply }).then(
                () => undefined,
                (error: unknown) => void errors.push(error),
              ),
          }),
        ]);
        const attach = bench.proxy.hold({ method: 'PATCH' });
        await bench.create('w');
        await attach.reached();
        await bench.client.delete(Widget, 'w');

        attach.release();

        await bench.idle();
        expect(await bench.client.get(Widget, 'w')).toBeUndefined();
        expect(errors).toMatchObject([{ code: 404 }, { code: 404 }]);
      }),
    );
  }
});
