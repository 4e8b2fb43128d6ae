import { expect, it } from '@jest/globals';
import { hold } from 'kubewright';
import { ConfigMap } from 'kubewright/kinds';
import { inMemory } from '../../../../../test/support/benches/memory-bench.js';
import { add } from '../../../../../test/support/benches/widget-edits.js';
import { controller } from '../../../../../test/support/fixtures/declare.js';
import { configMap } from '../../../../../test/support/fixtures/dependents.js';

it(
  'ends a hold that waits for an object of somebody else, which ctx.current looks for and no watch shows',
  inMemory(async (bench) => {
    const copy = configMap(
      {},
      {
        async desired(_, ctx) {
          const source = await ctx.current(ConfigMap, 'source');
          return source ? { data: source.data } : hold('The source is missing.');
        },
      },
    );
    await bench.start([controller({ dependents: [copy] })]);
    await add(bench, 'w');
    await bench.ready('w', 'DependentNotReady');

    await bench.client.create(ConfigMap, { metadata: { name: 'source' }, data: { text: 'one' } });
    await bench.clock.advance(10_000);

    await bench.ready('w');
    expect((await bench.get('w', ConfigMap)).data).toEqual({ text: 'one' });
  }),
);

it(
  'does not poll for a hold that has not called ctx.current',
  inMemory(async (bench) => {
    let calls = 0;
    await bench.start([controller({ dependents: [configMap({}, { desired: () => (calls++, hold('Not yet.')) })] })]);
    await add(bench, 'w');

    await bench.clock.advance(60_000);

    expect(calls).toBe(1);
  }),
);
