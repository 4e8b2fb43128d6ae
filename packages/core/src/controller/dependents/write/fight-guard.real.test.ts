import { describe, expect, it } from '@jest/globals';
import { ConfigMap } from 'kubewright/kinds';
import { onBench, type Bench } from '../../../../../../test/support/benches/bench.js';
import { controller } from '../../../../../../test/support/fixtures/declare.js';
import {
  configMap,
  configMapNames,
  replaced,
  respec,
  settled,
  warning,
} from '../../../../../../test/support/fixtures/dependents.js';
import { VirtualClock } from '../../../../../../test/support/virtual-clock.js';

async function beginOnVirtualTime(bench: Bench, config = configMap()): Promise<VirtualClock> {
  const clock = new VirtualClock();
  await bench.start([controller({ dependents: [config] })], { clock });
  await bench.create('a');
  await settled(bench);
  return clock;
}

async function deleteAndSeeReturn(bench: Bench, times: number, name = 'a'): Promise<void> {
  for (let round = 0; round < times; round++) {
    const old = await bench.get(name, ConfigMap);
    await bench.client.delete(ConfigMap, name);
    await replaced(bench, ConfigMap, old);
    await bench.idle();
  }
}

describe('a dependent that somebody keeps deleting', () => {
  it.concurrent(
    'returns five times at once, and then after a pause that shows in Ready',
    onBench(async (bench) => {
      const clock = await beginOnVirtualTime(bench);
      await deleteAndSeeReturn(bench, 5);

      await bench.client.delete(ConfigMap, 'a');

      expect(await settled(bench, 'DependentNotReady')).toContain('somebody keeps deleting it');
      expect(await warning(bench, 'DependentFight')).toContain('pause for 15 s');
      expect(await configMapNames(bench)).toEqual([]);
      await clock.advance(15_000);
      await bench.get('a', ConfigMap);
      await settled(bench);
    }),
  );

  it.concurrent(
    'returns at once for a new generation',
    onBench(async (bench) => {
      await beginOnVirtualTime(bench);
      await deleteAndSeeReturn(bench, 5);
      await bench.client.delete(ConfigMap, 'a');
      await settled(bench, 'DependentNotReady');

      await respec(bench, { text: 'new' });

      expect(await configMapNames(bench)).toEqual(['a']);
    }),
  );

  it.concurrent(
    'is not what many dependents are that are each deleted once',
    onBench(async (bench) => {
      const names = [...'abcdefg'];
      await beginOnVirtualTime(bench, configMap({}, { desired: () => names.map((name) => ({ metadata: { name } })) }));

      for (const name of names) await deleteAndSeeReturn(bench, 1, name);

      expect(bench.logged('warn').join()).not.toContain('keeps');
    }),
  );
});
