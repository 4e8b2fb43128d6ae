import { describe, expect, it } from '@jest/globals';
import { z } from 'zod';
import { defineResource } from 'kubewright';
import { conditionOf, installKind, onBench } from '../support/benches/bench.js';
import { unique } from '../support/cluster.js';
import { controller, gate } from '../support/fixtures/declare.js';
import { eventually } from '../support/eventually.js';
import { errorEvent } from '../support/proxy/proxy.js';
import { VirtualClock } from '../support/virtual-clock.js';
import { Widget } from '../support/fixtures/widgets.js';

describe('watches', () => {
  for (const [form, reply] of [
    ['HTTP 410', { status: 410 }],
    ['an ERROR event', errorEvent(410)],
  ] as const) {
    it.concurrent(
      `W1: lists once more after ${form}, and finds what was created in the gap`,
      onBench(async (bench) => {
        await bench.start([controller()]);
        await eventually(() => expect(bench.proxy.openWatches()).toHaveLength(1));
        bench.proxy.clear();

        await bench.proxy.interruptWatches({ path: '/widgets' }, () => bench.create('a'), reply);

        await bench.ready('a');
        await bench.idle();
        expect(bench.proxy.matching({ method: 'GET', watch: false })).toHaveLength(1);
      }),
    );
  }

  it.concurrent(
    'W2: replaces a silent watch by its own deadline',
    onBench(async (bench) => {
      const clock = new VirtualClock();
      await bench.start([controller()], { clock });
      await eventually(() => expect(bench.proxy.openWatches()).toHaveLength(1));
      bench.proxy.freezeWatches();
      await bench.create('a');

      await clock.advance(60_000);
      expect(bench.proxy.matching({ watch: true })).toHaveLength(1);
      await clock.advance(35_000);

      await bench.ready('a');
      expect(bench.proxy.matching({ watch: true })).toHaveLength(2);
    }),
  );

  it.concurrent(
    'W3: serves other kinds while a CRD is missing, and that kind once it is there',
    onBench(async (bench) => {
      const group = `${unique('late')}.example.com`;
      const Late = defineResource({ group, version: 'v1', kind: 'Gadget', spec: z.object({}) });
      const { operator } = await bench.start([controller(), controller({ name: 'gadget', resource: Late })]);
      const started = performance.now();
      await bench.create('a');
      await bench.ready('a');
      expect(operator.health()).toMatchObject({ ready: false, problems: [expect.stringContaining('Gadget')] });

      const asked = () => bench.proxy.matching({ path: group }).length;
      await eventually(() => expect(asked()).toBeGreaterThanOrEqual(6));
      // Five waits that double from 250 ms, less the jitter.
      expect(performance.now() - started).toBeGreaterThan(5000);
      await installKind(bench.cluster, Late);
      await bench.client.create(Late, { metadata: { name: 'b' }, spec: {} });

      await bench.ready('b', 'Reconciled', Late);
      expect(operator.health().ready).toBe(true);
      expect(bench.logged('warn').filter((line) => line.includes('Install its CRD'))).toHaveLength(1);
    }),
  );

  it.concurrent(
    'reports a refused watch once, with the missing right, and recovers',
    onBench(async (bench) => {
      const refusal = bench.proxy.answer({ path: '/widgets', watch: true }, { status: 403 }, { times: 3 });
      const { operator } = await bench.start([controller()]);
      await eventually(() => expect(refusal.hits).toHaveLength(3));
      expect(operator.health().problems).toEqual([expect.stringContaining("'list' and 'watch' on 'widgets'")]);

      await bench.create('a');

      await bench.ready('a');
      await eventually(() => expect(operator.health().ready).toBe(true));
      expect(bench.logged('warn').filter((line) => line.includes('forbidden'))).toHaveLength(1);
    }),
  );
});

describe('scheduling', () => {
  it.concurrent(
    'W4: ticks once a second on its own status, however late the events are',
    onBench(async (bench) => {
      const clock = new VirtualClock();
      const seen: number[] = [];
      bench.proxy.delayEvents(200);
      const ticker = controller(
        { generationAware: false },
        {
          reconcile(widget) {
            seen.push(widget.status?.ticks ?? 0);
            return { status: { ticks: seen.at(-1)! + 1 }, requeueAfter: '1s' };
          },
        },
      );
      const { runtime } = await bench.start([ticker], { clock });
      await bench.create('a');
      await bench.ready('a');

      for (let second = 1; second <= 8; second++) {
        await eventually(() => expect(runtime.kindControllers[0]!.queue.active).toBe(0), { interval: 5 });
        await clock.advance(999);
        expect(seen).toHaveLength(second);
        await clock.advance(1);
        expect(seen).toHaveLength(second + 1);
      }

      await bench.idle();
      expect(seen).toEqual([0, 1, 2, 3, 4, 5, 6, 7, 8]);
      expect((await bench.get('a')).status?.ticks).toBe(9);
    }),
  );

  for (const generationAware of [true, false]) {
    it.concurrent(
      `W5: own writes do not shorten the backoff, and a correction does (generationAware: ${generationAware})`,
      onBench(async (bench) => {
        const clock = new VirtualClock();
        const runs: number[] = [];
        const failing = controller(
          { generationAware },
          {
            async reconcile(widget, ctx) {
              runs.push(clock.now());
              if (widget.spec.text === 'good') return;
              await ctx.client.patch(Widget, 'a', { status: { text: unique('t') } }, { subresource: 'status' });
              throw new Error(unique('failure'));
            },
          },
        );
        await bench.start([failing], { clock });
        await bench.create('a', { text: 'bad' });

        for (const gap of [225, 450, 900, 1800, 3600, 7200, 14_400]) {
          await bench.idle();
          await clock.advance(gap);
        }
        await bench.idle();
        await bench.client.patch(Widget, 'a', { spec: { text: 'good' } });

        await bench.ready('a');
        expect(runs).toEqual([0, 225, 675, 1575, 3375, 6975, 14_175, 28_575, 28_575]);
      }),
    );
  }

  it.concurrent(
    'W6: resyncs after the retries are used up',
    onBench(async (bench) => {
      const clock = new VirtualClock();
      const runs: unknown[] = [];
      let broken = true;
      const limited = controller(
        { retry: { maxAttempts: 2 }, resyncEvery: '10s' },
        {
          reconcile(_widget, ctx) {
            runs.push([ctx.triggers[0]?.reason, ctx.retry.isLastAttempt]);
            if (broken) throw new Error('The backend is down.');
          },
        },
      );
      await bench.start([limited], { clock });
      await bench.create('a');
      expect((await bench.ready('a', 'ReconcileFailed')).message).toBe('The backend is down.');
      await bench.idle();
      await clock.advance(250);
      await bench.idle();
      await clock.advance(5000);
      broken = false;

      await clock.advance(5000);

      await bench.ready('a');
      expect(runs).toEqual([
        ['added', false],
        ['retry', true],
        ['resync', true],
      ]);
    }),
  );

  it.concurrent(
    'W7: a blocked object delays no other, never overlaps itself, and ends at its last generation',
    onBench(async (bench) => {
      const block = gate();
      const runs: string[] = [];
      const slow = controller(
        {},
        {
          async reconcile({ metadata: { name, generation } }) {
            if (name !== 'slow') return;
            runs.push(`begin ${generation}`);
            await block;
            runs.push(`end ${generation}`);
          },
        },
      );
      await bench.start([slow]);
      await bench.create('slow');
      await eventually(() => expect(runs).toEqual(['begin 1']));
      for (const size of [2, 3, 4]) await bench.client.patch(Widget, 'slow', { spec: { size } });

      await bench.create('quick');
      await bench.ready('quick');
      block.open();

      await bench.ready('slow');
      await bench.idle();
      expect(runs).toEqual(['begin 1', 'end 1', 'begin 4', 'end 4']);
    }),
  );

  it.concurrent(
    'W8: writes an unchanging condition once, even when every change triggers',
    onBench(async (bench) => {
      let runs = 0;
      const steady = controller(
        { generationAware: false },
        {
          reconcile() {
            runs++;
            return { conditions: [{ type: 'Synced', status: true, reason: 'InSync' }] };
          },
        },
      );
      await bench.start([steady]);
      await bench.create('a');
      await bench.ready('a');

      await bench.poke('a');

      expect(runs).toBe(2);
      expect(bench.writes).toEqual(['PATCH widgets/a/status']);
      expect(conditionOf(await bench.get('a'), 'Synced')).toMatchObject({ status: 'True', reason: 'InSync' });
    }),
  );
});
