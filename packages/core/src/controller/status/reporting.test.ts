import { describe, expect, it } from '@jest/globals';
import { inMemory } from '../../../../../test/support/benches/memory-bench.js';
import { controller } from '../../../../../test/support/fixtures/declare.js';
import { add, edit, elapse } from '../../../../../test/support/benches/widget-edits.js';
import { echo, shares, summary } from '../../../../../test/support/benches/observed.js';

const PAUSED = 'kubewright.io/paused';

describe('conditions', () => {
  it(
    'rule 10: show a pause, during which nothing runs, and its end',
    inMemory(async (bench) => {
      const { clock } = bench;
      const sizes: number[] = [];
      await bench.start([controller({}, { reconcile: ({ spec }) => (sizes.push(spec.size), { requeueAfter: '1s' }) })]);
      await add(bench, 'w');
      await edit(bench, 'w', { metadata: { annotations: { [PAUSED]: 'true' } }, spec: { size: 2 } });
      await elapse(bench, clock, 5000);
      expect(summary(await bench.get('w'))).toEqual(['Paused=True', 'Ready=True']);
      expect((await bench.get('w')).status?.observedGeneration).toBe(1);

      await edit(bench, 'w', { metadata: { annotations: null } });

      expect(sizes).toEqual([1, 2]);
      expect(summary(await bench.get('w'))).toEqual(['Paused=False', 'Ready=True']);
    }),
  );
});

describe('Ready', () => {
  it(
    "rule 8: speaks for the whole chain, and counts a reconciler's Ready as its vote",
    inMemory(async (bench) => {
      await bench.start([echo('one'), echo('two'), echo('audit', { observer: true })]);
      await add(bench, 'w');
      const vote = (status: boolean, reason: string) => ({
        conditions: [{ type: 'Ready', status, reason, message: 'Said so.' }],
      });

      await shares(bench, { one: vote(true, 'Serving'), two: 'throw' });
      expect(await bench.ready('w', 'ReconcileFailed')).toMatchObject({ status: 'False', message: 'two: It broke.' });
      await shares(bench, { one: vote(false, 'Warming'), two: vote(true, 'Serving') });
      expect(await bench.ready('w', 'Warming')).toMatchObject({ status: 'False', message: 'one: Said so.' });
      await shares(bench, { two: vote(true, 'Serving'), audit: vote(false, 'Suspicious') });
      expect(await bench.ready('w', 'Serving')).toMatchObject({ status: 'True', observedGeneration: 4 });
    }),
  );
});
