import { describe, expect, it } from '@jest/globals';
import { TerminalError } from 'kubewright';
import { ConfigMap } from 'kubewright/kinds';
import { inMemory } from '../../../../test/support/benches/memory-bench.js';
import { conditionOf } from '../../../../test/support/benches/widget-bench.js';
import { controller, dependent, finalizer } from '../../../../test/support/fixtures/declare.js';
import {
  add,
  edit,
  elapse,
  failing,
  finalizersOf,
  labelled,
  noting,
  relabel,
  remove,
} from '../../../../test/support/benches/widget-edits.js';
import { phaseOf, phases } from '../../../../test/support/benches/observed.js';

const OURS = 'kubewright.io/widget';
const OTHER = 'example.com/other';
const FINALIZER_EDIT = { verb: 'patch', kind: 'Widget' } as const;
const ALL_EVENTS = { triggerReconcilerOnAllEvent: true };

describe("a controller's finalizer", () => {
  it(
    'rule 4: goes after cleanup and then the dependents, in reverse order',
    inMemory(async (bench) => {
      const part = (name: string, dependsOn: ReturnType<typeof controller>[] = []) =>
        dependent(
          { name, resource: ConfigMap, garbageCollected: false, dependsOn },
          { desired: () => ({ metadata: { name } }) },
        );
      const base = part('base');
      let before: string[] | undefined;
      await bench.start([
        controller({ dependents: [base, part('top', [base])] }, { cleanup: () => void (before = bench.writes) }),
      ]);
      await add(bench, 'w');
      bench.clearWrites();

      await remove(bench, 'w');

      expect(before).toEqual([]);
      expect(bench.writesBesideEvents).toEqual(['DELETE configmaps/top', 'DELETE configmaps/base', 'PATCH widgets/w']);
    }),
  );

  it(
    'rule 5: stays through a failure, whatever maxAttempts and TerminalError say, while other finalizers go on',
    inMemory(async (bench) => {
      const { clock } = bench;
      const calls: string[] = [];
      await bench.start({
        controllers: [
          controller(
            { retry: { maxAttempts: 1 } },
            {
              cleanup(_, ctx) {
                calls.push('widget');
                if (ctx.retry.attempt < 3) throw new TerminalError('Still in use.');
              },
            },
          ),
          controller({ name: 'two' }, { cleanup: noting(calls, 'two') }),
        ],
        finalizers: [finalizer('example.com/backup', { finalize: noting(calls, 'backup') })],
      });
      await add(bench, 'w', { finalizers: [OTHER] });

      await remove(bench, 'w');
      expect(await finalizersOf(bench, 'w')).toEqual([OTHER, OURS]);
      expect(conditionOf(await bench.get('w'), 'Ready')).toMatchObject({
        reason: 'CleanupFailed',
        message: 'Still in use.',
      });
      await elapse(bench, clock, 250, 500);

      expect(calls).toEqual(['widget', 'two', 'backup', 'widget', 'widget']);
      expect(await finalizersOf(bench, 'w')).toEqual([OTHER]);
      expect(conditionOf(await bench.get('w'), 'Ready')).toBeUndefined();
    }),
  );

  it(
    'rule 4: stays while cleanup asks to be called again, and cleanup is not repeated for a failed removal',
    inMemory(async (bench) => {
      const { clock } = bench;
      const times: number[] = [];
      await bench.start([
        controller({}, { cleanup: () => (times.push(clock.now()) === 1 ? { requeueAfter: '3s' } : undefined) }),
      ]);
      await add(bench, 'w');
      await remove(bench, 'w');
      bench.client.failNext(FINALIZER_EDIT, 500);

      await elapse(bench, clock, 3000);
      expect(await finalizersOf(bench, 'w')).toEqual([OURS]);
      await elapse(bench, clock, 250);

      await bench.gone('w');
      expect(times).toEqual([0, 3000]);
    }),
  );

  for (const [obstacle, patch] of [
    ['a pause', { metadata: { annotations: { 'kubewright.io/paused': 'true' } } }],
    ['ClaimConflict', { metadata: { labels: { rival: 'yes' } } }],
    ['InvalidSpec', { spec: { even: 1 } }],
    ["another controller's failure", { spec: { text: 'break' } }],
  ] as const) {
    it(
      `rule 6: is cleaned up despite ${obstacle}, and all-event calls are made`,
      inMemory(async (bench) => {
        const calls: string[] = [];
        await bench.start([
          controller(
            { name: 'rival', ...ALL_EVENTS },
            { shouldHandle: (widget) => (widget.spec.text ? failing([], 'rival')() : labelled('rival')(widget)) },
          ),
          controller(
            { exclusive: true, ...ALL_EVENTS },
            { reconcile: phases(calls), cleanup: noting(calls, 'cleanup') },
          ),
        ]);
        await add(bench, 'w');
        await edit(bench, 'w', patch);

        await remove(bench, 'w');

        expect(calls).toEqual(['live', 'terminating', 'cleanup', 'gone']);
      }),
    );
  }

  for (const status of [409, 422]) {
    it(
      `rule 8: is tried ten times on ${status}, and nothing runs without it`,
      inMemory(async (bench) => {
        const calls: string[] = [];
        await bench.start([
          controller({ retry: { maxAttempts: 1 } }, { reconcile: noting(calls, 'run'), cleanup: () => undefined }),
        ]);
        bench.client.failNext(FINALIZER_EDIT, status, Infinity);
        await add(bench, 'w');

        await bench.ready('w', 'ReconcileFailed');
        expect(bench.writes.filter((write) => write === 'PATCH widgets/w')).toHaveLength(10);
        expect(calls).toEqual([]);
      }),
    );
  }
});

describe('a @Finalizer class', () => {
  it(
    'rules 2 and 3: is asked only before attaching, and only once a controller claims the object',
    inMemory(async (bench) => {
      const calls: string[] = [];
      await bench.start({
        controllers: [controller({ labelSelector: 'ours' })],
        finalizers: ['backup', 'dns'].map((name) =>
          finalizer(`example.com/${name}`, { shouldHandle: labelled(name), finalize: noting(calls, name) }),
        ),
      });
      await add(bench, 'w', { labels: { backup: 'yes' } });
      expect(await finalizersOf(bench, 'w')).toEqual([]);
      await relabel(bench, 'w', { ours: 'yes' });
      expect(await finalizersOf(bench, 'w')).toEqual(['example.com/backup']);
      await relabel(bench, 'w', { backup: null, dns: 'yes' });
      await relabel(bench, 'w', { ours: null, dns: null });

      await remove(bench, 'w');

      await bench.gone('w');
      expect(calls).toEqual(['backup', 'dns']);
    }),
  );

  it(
    'rule 2: holds the chain until it is attached',
    inMemory(async (bench) => {
      const { clock } = bench;
      const calls: string[] = [];
      await bench.start({
        controllers: [controller({}, { reconcile: noting(calls, 'run') })],
        finalizers: [finalizer('example.com/backup', { finalize: () => undefined })],
      });
      bench.client.failNext(FINALIZER_EDIT, 500);
      await add(bench, 'w');
      expect((await bench.ready('w', 'ReconcileFailed')).message).toContain('example.com/backup');
      expect(calls).toEqual([]);

      await elapse(bench, clock, 250);

      await bench.ready('w');
      expect(await finalizersOf(bench, 'w')).toEqual(['example.com/backup']);
    }),
  );

  it(
    'rule 2: with a name that Kubernetes would refuse is a bootstrap error, as is a finalizerName',
    inMemory(async (bench) => {
      const finalizers = [finalizer('no domain', { finalize: () => undefined })];
      await expect(bench.start({ controllers: [controller()], finalizers })).rejects.toThrow('no domain');
      await expect(bench.start([controller({ finalizerName: 'a/b/c' })])).rejects.toThrow('a/b/c');
    }),
  );
});

describe('all-event mode', () => {
  it(
    'rule 11: asks shouldHandle first',
    inMemory(async (bench) => {
      const calls: string[] = [];
      await bench.start([controller(ALL_EVENTS, { shouldHandle: labelled('ours'), reconcile: phases(calls) })]);
      await add(bench, 'w', { labels: { ours: 'yes' }, finalizers: [OTHER] });
      await relabel(bench, 'w', { ours: null });
      await remove(bench, 'w');
      await edit(bench, 'w', { metadata: { finalizers: null } });

      expect(calls).toEqual(['live']);
    }),
  );

  for (const [what, gone] of [
    ['fails', failing([], 'gone', new TerminalError('No.'))],
    ['requeues', () => ({ requeueAfter: '1s', status: { unknown: 1 } as never })],
  ] as const) {
    it(
      `rule 13: calls ten times at most after a deletion when reconcile ${what}, and writes no status`,
      inMemory(async (bench) => {
        const { clock } = bench;
        const calls: boolean[] = [];
        const { runtime } = await bench.start([
          controller(
            { ...ALL_EVENTS, retry: { maxDelay: '1s', maxAttempts: 2 } },
            {
              reconcile: (_, ctx) =>
                ctx.isPrimaryResourceDeleted() ? (calls.push(ctx.retry.isLastAttempt), gone()) : undefined,
            },
          ),
        ]);
        await add(bench, 'w');
        bench.clearWrites();
        await remove(bench, 'w');

        await elapse(bench, clock, 30_000);

        expect(calls).toEqual([...Array<boolean>(9).fill(false), true]);
        expect(bench.logged('error')).toHaveLength(what === 'fails' ? 10 : 0);
        expect(bench.writesBesideEvents).toEqual([]);
        expect(runtime.kindControllers[0]!.tracked).toEqual([]);
      }),
    );
  }

  it(
    "rule 14: never delivers the old uid's deletion after the new object has run",
    inMemory(async (bench) => {
      const { clock } = bench;
      const calls: string[] = [];
      const { runtime } = await bench.start([
        controller(ALL_EVENTS, {
          reconcile(widget, ctx) {
            calls.push(phaseOf(widget, ctx));
            if (ctx.isPrimaryResourceDeleted()) throw new Error('Try again.');
          },
        }),
      ]);
      await add(bench, 'w');
      await remove(bench, 'w');

      const { metadata } = await add(bench, 'w');
      await elapse(bench, clock, 30_000);

      expect(calls).toEqual(['live', 'gone', 'live']);
      expect(runtime.kindControllers[0]!.tracked).toEqual([metadata.uid]);
    }),
  );
});
