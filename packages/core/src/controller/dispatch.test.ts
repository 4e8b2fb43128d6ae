import { describe, expect, it } from '@jest/globals';
import { TerminalError, type Context } from 'kubewright';
import { ConfigMap } from 'kubewright/kinds';
import { inMemory, type MemoryBench } from '../../../../test/support/benches/memory-bench.js';
import { controller, dependent, gate } from '../../../../test/support/fixtures/declare.js';
import { eventually } from '../../../../test/support/eventually.js';
import {
  add,
  edit,
  editStatus,
  elapse,
  failing,
  finalizersOf,
  labelled,
  noting,
  relabel,
  remove,
} from '../../../../test/support/benches/widget-edits.js';
import { eventsOf } from '../../../../test/support/benches/observed.js';
import { Widget } from '../../../../test/support/fixtures/widgets.js';

/** Without the one that every start gives about the Widget's schema. */
function warnings(bench: MemoryBench): string[] {
  return bench.logged('warn').filter((line) => !line.includes('.refine()'));
}

const configMap = (name: string) =>
  dependent({ name, resource: ConfigMap }, { desired: () => ({ metadata: { name } }) });

describe('a pass', () => {
  it(
    'rule 2: wakes a controller that claims by status, each time that it begins to',
    inMemory(async (bench) => {
      const calls: string[] = [];
      await bench.start([
        controller({ name: 'always' }, { reconcile: noting(calls, 'always') }),
        controller(
          { name: 'repair' },
          { shouldHandle: ({ status }) => status?.phase === 'Degraded', reconcile: noting(calls, 'repair') },
        ),
      ]);
      await add(bench, 'w');

      for (const phase of ['Degraded', 'Healthy', 'Degraded']) await editStatus(bench, 'w', { phase });

      expect(calls).toEqual(['always', 'repair', 'repair']);
    }),
  );

  it(
    'rule 4: attaches the finalizer, converges the dependents, reconciles, then writes the status',
    inMemory(async (bench) => {
      let before: string[] = [];
      await bench.start([
        controller(
          { dependents: [configMap('settings')] },
          { reconcile: () => void (before = bench.writes), cleanup: () => undefined },
        ),
      ]);
      await add(bench, 'w');

      expect(before).toEqual(['PATCH widgets/w', 'PATCH configmaps/settings']);
      expect(bench.writes).toEqual([...before, 'PATCH widgets/w/status']);
    }),
  );

  it(
    'rules 5 and 6: ends at a failure: observers still run, and the others stay due until it is over',
    inMemory(async (bench) => {
      const { clock } = bench;
      const calls: string[] = [];
      await bench.start([
        controller(
          { name: 'one' },
          {
            reconcile(_, ctx) {
              calls.push('one');
              if (ctx.retry.attempt === 1) throw new Error('Not yet.');
            },
          },
        ),
        controller({ name: 'two' }, { reconcile: noting(calls, 'two') }),
        controller({ name: 'audit', observer: true }, { reconcile: noting(calls, 'audit') }),
      ]);
      await add(bench, 'w');
      await editStatus(bench, 'w', { text: 'causes a pass' });
      expect(calls).toEqual(['one', 'audit']);
      expect((await bench.ready('w', 'ReconcileFailed')).message).toContain('Not yet.');

      await elapse(bench, clock, 250);

      expect(calls).toEqual(['one', 'audit', 'one', 'two']);
      await bench.ready('w');
    }),
  );

  for (const [option, reason] of [
    ['continueOnError', 'ReconcileFailed'],
    ['observer', 'Reconciled'],
  ] as const) {
    it(
      `rules 5 and 6: goes on after a failure under ${option}, with Ready as ${reason}, and retries that controller alone`,
      inMemory(async (bench) => {
        const { clock } = bench;
        const calls: string[] = [];
        await bench.start([
          controller({ name: 'one', [option]: true }, { reconcile: failing(calls, 'one') }),
          controller({ name: 'two' }, { reconcile: noting(calls, 'two') }),
        ]);
        await add(bench, 'w');
        await elapse(bench, clock, 250);

        expect(calls).toEqual(['one', 'two', 'one']);
        await bench.ready('w', reason);
      }),
    );
  }

  it(
    'rule 8: writes nothing when nobody is due and no claim has changed',
    inMemory(async (bench) => {
      await bench.start([controller({}, { reconcile: () => ({ status: { text: 'ours' } }) })]);
      await add(bench, 'w');
      bench.clearWrites();

      await editStatus(bench, 'w', { text: 'theirs', conditions: null });

      expect(bench.writes).toEqual([]);
    }),
  );
});

describe('claims', () => {
  it(
    'nobody claims: warns once for each generation of an object that only an observer wants, and writes nothing',
    inMemory(async (bench) => {
      await bench.start([controller({}, { shouldHandle: () => false }), controller({ name: 'audit', observer: true })]);
      await add(bench, 'w');
      await bench.poke('w');
      await edit(bench, 'w', { spec: { size: 2 } });

      expect(warnings(bench)).toEqual(['No controller claims this object.', 'No controller claims this object.']);
      expect(bench.writes).toEqual([]);
    }),
  );

  it(
    'nobody claims: says so only in a debug line on a built-in kind',
    inMemory(async (bench) => {
      await bench.start([controller({ resource: ConfigMap }, { shouldHandle: () => false })]);
      await bench.client.create(ConfigMap, { metadata: { name: 'c' } });
      await bench.idle();

      expect(bench.logged('debug')).toContain('No controller claims this object.');
      expect(warnings(bench)).toEqual([]);
    }),
  );

  it(
    'exclusive: runs no claimant while an exclusive one has a rival, and names both',
    inMemory(async (bench) => {
      const calls: string[] = [];
      await bench.start([
        controller({ name: 'rival' }, { shouldHandle: labelled('rival'), reconcile: noting(calls, 'rival') }),
        controller({ name: 'sole', exclusive: true }, { reconcile: noting(calls, 'sole') }),
        controller({ name: 'audit', observer: true }, { reconcile: noting(calls, 'audit') }),
      ]);
      await add(bench, 'w', { labels: { rival: 'yes' } });

      const message = "Controllers 'rival' and 'sole' (exclusive) claim this object, so none of them runs.";
      expect(await bench.ready('w', 'ClaimConflict')).toMatchObject({ status: 'False', message });
      await eventually(async () => expect(await eventsOf(bench)).toEqual([`Warning ClaimConflict: ${message}`]));
      expect(calls).toEqual(['audit']);

      await relabel(bench, 'w', { rival: null });
      expect(calls).toEqual(['audit', 'sole', 'audit']);
      await bench.ready('w');
    }),
  );

  it(
    'exclusive: sees a conflict that arises in the middle of a pass',
    inMemory(async (bench) => {
      const calls: string[] = [];
      await bench.start([
        controller({ name: 'sole', exclusive: true }, { reconcile: () => ({ status: { phase: 'Built' } }) }),
        controller(
          { name: 'rival' },
          { shouldHandle: ({ status }) => status?.phase === 'Built', reconcile: noting(calls, 'rival') },
        ),
      ]);
      await add(bench, 'w');

      await bench.ready('w', 'ClaimConflict');
      expect(calls).toEqual([]);
    }),
  );

  it(
    'release with keep: keeps the work and the finalizer of one that leaves its selector, and reports no deletion',
    inMemory(async (bench) => {
      const calls: string[] = [];
      await bench.start([
        controller(
          { labelSelector: 'ours', triggerReconcilerOnAllEvent: true, dependents: [configMap('work')] },
          { reconcile: noting(calls, 'run'), cleanup: noting(calls, 'cleanup') },
        ),
      ]);
      await add(bench, 'w', { labels: { ours: 'yes' } });

      await relabel(bench, 'w', { ours: null });
      await bench.poke('w');

      expect(calls).toEqual(['run']);
      expect(await finalizersOf(bench, 'w')).toEqual(['kubewright.io/widget']);
      expect(await bench.client.get(ConfigMap, 'work')).toBeDefined();
      expect(warnings(bench)).toEqual([expect.stringContaining('no longer claims')]);
    }),
  );

  it(
    'release with cleanup: holds the successor while a release is unfinished, even under continueOnError',
    inMemory(async (bench) => {
      const { clock } = bench;
      const calls: string[] = [];
      await bench.start([
        controller(
          { name: 'old', labelSelector: 'old', onRelease: 'cleanup', continueOnError: true },
          { cleanup: () => (calls.push('cleanup') === 1 ? { requeueAfter: '1s' } : undefined) },
        ),
        controller({ name: 'new', labelSelector: '!old' }, { reconcile: noting(calls, 'new') }),
      ]);
      await add(bench, 'w', { labels: { old: 'yes' } });
      await relabel(bench, 'w', { old: null });
      await bench.ready('w', 'CleanupPending');

      await elapse(bench, clock, 1000);

      expect(calls).toEqual(['cleanup', 'cleanup', 'new']);
      await bench.ready('w');
    }),
  );

  for (const [what, answer, message] of [
    ['throws', () => Promise.reject(new Error('No answer.')), 'No answer.'],
    ['forgets to return', () => undefined as never, 'Return true or false.'],
    ['hangs', () => new Promise<never>(() => undefined), 'shouldHandle() timed out after 5 s.'],
  ] as const) {
    it(
      `rule 7: counts a shouldHandle that ${what} as a failure, never as a release`,
      inMemory(async (bench) => {
        const { clock } = bench;
        const calls: string[] = [];
        const signals: AbortSignal[] = [];
        await bench.start([
          controller(
            { onRelease: 'cleanup', timeout: '5s', retry: { initialDelay: '1m' } },
            {
              shouldHandle: (widget, signal) => !labelled('broken')(widget) || (signals.push(signal), answer()),
              cleanup: noting(calls, 'cleanup'),
            },
          ),
          controller({ name: 'next' }, { reconcile: noting(calls, 'next') }),
        ]);
        await add(bench, 'w');

        await bench.client.patch(Widget, 'w', { metadata: { labels: { broken: 'yes' } } });
        await eventually(() => expect(signals).toHaveLength(1));
        await clock.jump(5000);
        await bench.idle();

        expect((await bench.ready('w', 'ReconcileFailed')).message).toContain(message);
        expect(signals.map(({ aborted }) => aborted)).toEqual([what === 'hangs']);
        expect(calls).toEqual(['next']);
        await relabel(bench, 'w', { broken: null, mended: 'yes' });
        await bench.ready('w');
        expect(calls).toEqual(['next', 'next']);
      }),
    );
  }
});

describe('failures', () => {
  it(
    'invalid spec: reports a spec that does not fit, for that object alone, until it is corrected',
    inMemory(async (bench) => {
      const calls: string[] = [];
      await bench.start([controller({}, { reconcile: ({ metadata }) => void calls.push(metadata.name) })]);
      await bench.create('odd', { even: 1 });
      await add(bench, 'fine');
      expect((await bench.ready('odd', 'InvalidSpec')).message).toContain('spec.even');
      expect(calls).toEqual(['fine']);

      await edit(bench, 'odd', { spec: { even: 2 } });

      await bench.ready('odd');
    }),
  );

  it(
    'TerminalError: does not retry a TerminalError until the next trigger',
    inMemory(async (bench) => {
      const { clock } = bench;
      const calls: string[] = [];
      await bench.start([
        controller(
          {},
          { reconcile: failing(calls, 'run', new TerminalError('No such plan.', { reason: 'UnknownPlan' })) },
        ),
      ]);
      await add(bench, 'w');
      await elapse(bench, clock, 50_000);
      expect(await bench.ready('w', 'UnknownPlan')).toMatchObject({ status: 'False', message: 'No such plan.' });
      expect(calls).toHaveLength(1);

      await bench.poke('w');

      expect(calls).toHaveLength(2);
    }),
  );
});

describe('timers', () => {
  it(
    "rule 9: keeps one controller's requeue through another's run, and replaces it by its own next run",
    inMemory(async (bench) => {
      const { clock } = bench;
      const calls: string[] = [];
      const every = (name: string, requeueAfter: number) =>
        controller({ name }, { reconcile: () => (calls.push(`${name} ${clock.now()}`), { requeueAfter }) });
      await bench.start([every('slow', 3000), every('quick', 2000), controller({ name: 'once' })]);
      await add(bench, 'w');

      await elapse(bench, clock, 2000, 1000, 500);
      await bench.poke('w');
      await elapse(bench, clock, 1900, 100);

      expect(calls).toEqual(['slow 0', 'quick 0', 'quick 2000', 'slow 3000', 'slow 3500', 'quick 3500', 'quick 5500']);
    }),
  );

  it(
    'rule 10: starts the backoff anew for a new generation and for a new uid, and keeps no timer for a deleted one',
    inMemory(async (bench) => {
      const { clock } = bench;
      const attempts: number[] = [];
      const { runtime } = await bench.start([
        controller(
          { retry: { initialDelay: '2s' } },
          {
            reconcile(_, ctx) {
              throw new Error(`Attempt ${attempts.push(ctx.retry.attempt)}`);
            },
          },
        ),
      ]);
      await add(bench, 'w');
      await elapse(bench, clock, 2000);
      await bench.poke('w');
      await edit(bench, 'w', { spec: { size: 2 } });
      await remove(bench, 'w');
      expect(runtime.kindControllers[0]!.tracked).toEqual([]);
      expect(clock.pending().filter((delay) => delay < 60_000)).toEqual([]);
      await add(bench, 'w');

      expect(attempts).toEqual([1, 2, 3, 1, 1]);
    }),
  );

  it(
    'rule 11: holds a run back at the rate limit, with those behind it, and loses no change',
    inMemory(async (bench) => {
      const { clock } = bench;
      const calls: string[] = [];
      const sized = (name: string) => ({ reconcile: ({ spec }: Widget) => void calls.push(`${name} ${spec.size}`) });
      await bench.start([
        controller({ rateLimit: { limit: 1, per: '10s' } }, sized('limited')),
        controller({ name: 'next' }, sized('next')),
      ]);
      await add(bench, 'w');
      for (const size of [2, 3]) await edit(bench, 'w', { spec: { size } });
      await elapse(bench, clock, 9999);
      expect(calls).toEqual(['limited 1', 'next 1']);

      await elapse(bench, clock, 1);

      expect(calls.slice(2)).toEqual(['limited 3', 'next 3']);
      await bench.ready('w');
    }),
  );

  it(
    'rule 12: aborts a run at its timeout and refuses its writes; its slot is freed, and its key is not',
    inMemory(async (bench) => {
      const { clock } = bench;
      const stuck = gate();
      const contexts: Context<Widget>[] = [];
      await bench.start([
        controller(
          { timeout: '5s', concurrency: 1 },
          {
            async reconcile({ metadata }, ctx) {
              if (metadata.name !== 'slow' || contexts.push(ctx) > 1) return undefined;
              await stuck;
              return { status: { text: 'late' } };
            },
          },
        ),
        controller({ name: 'wide', concurrency: 8 }),
      ]);
      await bench.create('slow');
      await eventually(() => expect(contexts).toHaveLength(1));
      await bench.create('other');

      await clock.jump(5000);

      expect((await bench.ready('slow', 'ReconcileFailed')).message).toContain('timed out after 5 s');
      await bench.ready('other');
      expect(contexts[0]!.signal.aborted).toBe(true);
      await expect(contexts[0]!.client.create(ConfigMap, { metadata: { name: 'late' } })).rejects.toThrow('timed out');
      await clock.jump(1000);
      expect(contexts).toHaveLength(1);
      stuck.open();
      await bench.ready('slow');
      expect((await bench.get('slow')).status?.text).toBeUndefined();
    }),
  );
});

describe('the context', () => {
  for (const [change, imminent] of [
    ['an edit', true],
    ['a deletion', false],
    ['a pause', false],
  ] as const) {
    it(
      `rule 13: says after ${change} that another reconciliation is ${imminent ? '' : 'not '}imminent`,
      inMemory(async (bench) => {
        const block = gate();
        const contexts: Context<Widget>[] = [];
        const { runtime } = await bench.start([controller({}, { reconcile: (_, ctx) => (contexts.push(ctx), block) })]);
        const { metadata } = await bench.create('w', {}, { finalizers: ['example.com/other'] });
        await eventually(() => expect(contexts).toHaveLength(1));
        expect(contexts[0]!.isNextReconciliationImminent()).toBe(false);

        if (change === 'a deletion') await bench.client.delete(Widget, 'w');
        else
          await bench.client.patch(Widget, 'w', {
            metadata: { annotations: { 'kubewright.io/paused': `${change === 'a pause'}` } },
          });
        await eventually(() =>
          expect(runtime.kinds[0]!.view.get(metadata)?.metadata.resourceVersion).not.toBe(metadata.resourceVersion),
        );

        const answer = contexts[0]!.isNextReconciliationImminent();
        block.open();
        await bench.idle();
        expect([answer, contexts.length > 1]).toEqual([imminent, imminent]);
      }),
    );
  }
});
