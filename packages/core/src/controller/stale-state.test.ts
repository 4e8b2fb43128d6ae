import { describe, expect, it } from '@jest/globals';
import { ConfigMap } from 'kubewright/kinds';
import { controller, dependent, finalizer } from '../../../../test/support/fixtures/declare.js';
import { inMemory, type MemoryBench } from '../../../../test/support/benches/memory-bench.js';
import {
  add,
  edit,
  elapse,
  failing,
  labelled,
  noting,
  relabel,
  remove,
} from '../../../../test/support/benches/widget-edits.js';
import { Widget } from '../../../../test/support/fixtures/widgets.js';
import { nextTurn } from '../../../testing/src/time/real-time.js';

const OTHER = 'example.com/other';
const FINALIZER_EDIT = { verb: 'patch', kind: 'Widget' } as const;

/** Somebody changes the labels while user code is at work, and the watch delivers that. */
async function relabelMeanwhile(bench: MemoryBench, labels: Record<string, string | null>): Promise<void> {
  await bench.client.patch(Widget, 'w', { metadata: { labels } });
  await nextTurn().then(nextTurn);
}

describe('an answer of shouldHandle that an edit has overtaken', () => {
  it(
    'deletes no dependent of a controller that claims the object again',
    inMemory(async (bench) => {
      const data = dependent({ name: 'data', resource: ConfigMap }, { desired: () => ({}) });
      await bench.start([
        controller({ name: 'old', onRelease: 'cleanup', dependents: [data] }, { shouldHandle: labelled('old') }),
        controller(
          { name: 'new', labelSelector: '!old' },
          { reconcile: () => relabelMeanwhile(bench, { old: 'yes' }) },
        ),
      ]);
      await add(bench, 'w', { labels: { old: 'yes' } });
      const { uid } = (await bench.get('w', ConfigMap)).metadata;

      await relabel(bench, 'w', { old: null });

      expect((await bench.get('w', ConfigMap)).metadata.uid).toBe(uid);
      await bench.ready('w');
    }),
  );

  it(
    'calls no cleanup of a controller that claims the object again',
    inMemory(async (bench) => {
      const calls: string[] = [];
      await bench.start([
        controller({ onRelease: 'cleanup' }, { shouldHandle: labelled('ours'), cleanup: failing(calls, 'cleanup') }),
        controller(
          { name: 'audit', observer: true },
          {
            reconcile: (_, { triggers }) =>
              triggers[0]!.reason === 'requeue' ? relabelMeanwhile(bench, { ours: 'yes' }) : { requeueAfter: 100 },
          },
        ),
      ]);
      await add(bench, 'w', { labels: { ours: 'yes' } });
      await relabel(bench, 'w', { ours: null });

      await elapse(bench, bench.clock, 100);

      expect(calls).toEqual(['cleanup']);
      await bench.ready('w');
    }),
  );

  it(
    'starts no run of a controller that no longer claims the object',
    inMemory(async (bench) => {
      const calls: string[] = [];
      const shouldHandle = () => relabelMeanwhile(bench, { ours: null }).then(() => false);
      await bench.start({
        controllers: [controller({}, { shouldHandle: labelled('ours'), reconcile: noting(calls, 'run') })],
        finalizers: [finalizer('example.com/backup', { shouldHandle, finalize: () => undefined })],
      });

      await add(bench, 'w', { labels: { ours: 'yes' } });

      expect(calls).toEqual([]);
    }),
  );
});

describe('an object that is deleted before its finalizer is back', () => {
  it(
    'is cleaned up although its all-event reconciler calls removeFinalizer',
    inMemory(async (bench) => {
      const calls: string[] = [];
      await bench.start([
        controller(
          { triggerReconcilerOnAllEvent: true },
          {
            reconcile: async ({ metadata }, ctx) => void (metadata.deletionTimestamp && (await ctx.removeFinalizer())),
            cleanup: noting(calls, 'cleanup'),
          },
        ),
      ]);
      await add(bench, 'w', { finalizers: [OTHER] });
      bench.client.failNext(FINALIZER_EDIT, 500, Infinity);
      await edit(bench, 'w', { metadata: { finalizers: [OTHER] } });

      await remove(bench, 'w');

      expect(calls).toEqual(['cleanup']);
    }),
  );

  it(
    'is warned of and forgotten when it was outside the selector, where no event tells of the deletion',
    inMemory(async (bench) => {
      const calls: string[] = [];
      const { runtime } = await bench.start([
        controller({ labelSelector: 'ours' }, { cleanup: noting(calls, 'cleanup') }),
      ]);
      await add(bench, 'w', { labels: { ours: 'yes' } });
      bench.client.failNext(FINALIZER_EDIT, 500, 2);
      await edit(bench, 'w', { metadata: { finalizers: null, labels: null } });
      await remove(bench, 'w');

      await elapse(bench, bench.clock, 60_000);

      expect(runtime.kindControllers[0]!.tracked).toEqual([]);
      expect(bench.logged('warn')).toContainEqual(expect.stringContaining('has not finished its cleanup'));
      expect(calls).toEqual([]);
    }),
  );
});

it(
  'drops the state of an object that leaves the selectors during its pass',
  inMemory(async (bench) => {
    const { runtime } = await bench.start([
      controller({ labelSelector: 'ours' }, { reconcile: () => relabelMeanwhile(bench, { ours: null }) }),
      controller({ name: 'other', labelSelector: 'theirs' }),
    ]);

    await add(bench, 'w', { labels: { ours: 'yes' } });

    expect(runtime.kindControllers[0]!.tracked).toEqual([]);
  }),
);
