import { expect, it } from '@jest/globals';
import type { OperatorOptions } from 'kubewright';
import { onBench, type Bench } from '../support/benches/bench.js';
import { eventually } from '../support/eventually.js';
import { startProxy } from '../support/proxy/proxy.js';
import { Replica } from '../support/benches/replica.js';

async function withReplica(bench: Bench, options: OperatorOptions, test: (replica: Replica) => Promise<void>) {
  const proxy = await startProxy(bench.cluster);
  const replica = new Replica(
    proxy,
    { namespaces: [bench.namespace], ...options },
    'test/support/apps/careless-main.ts',
  );
  await test(replica).finally(() => replica.close());
}

it.concurrent.each(['block', 'block later'])(
  'lets the others go ahead of a run that does "%s" past renewDeadline',
  (text) =>
    onBench(async (bench) => {
      await bench.create('a', { text, size: 2500 });
      for (const name of ['b', 'c']) await bench.create(name);
      const leaderElection = {
        name: 'lease',
        namespace: bench.namespace,
        leaseDuration: '3s',
        renewDeadline: '2s',
        retryPeriod: '250ms',
      };

      await withReplica(bench, { leaderElection }, async (replica) => {
        await replica.says('The event loop was blocked');
        for (const name of ['b', 'c']) {
          await eventually(async () => expect((await bench.get(name)).status?.text).toBe('done'), { timeout: 40_000 });
        }
        const named = {
          message: expect.stringContaining('was blocked'),
          controller: 'careless',
          object: `Widget ${bench.namespace}/a`,
        };
        expect(replica.logs).toContainEqual(expect.objectContaining(named));
      });
    })(),
);

it.concurrent(
  'names the controller and the object of an unhandled rejection, and lets the process end',
  onBench(async (bench) => {
    await bench.create('a');
    await bench.create('b', { text: 'reject' });
    await withReplica(bench, {}, async (replica) => {
      expect(await replica.ended).toEqual([1, null]);
      await replica.says(
        `A run of 'careless' for Widget ${bench.namespace}/b left a promise that was rejected: Nobody awaits this.`,
      );
    });
  }),
);
