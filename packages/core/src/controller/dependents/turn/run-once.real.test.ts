import { expect, it } from '@jest/globals';
import type { DependentOptions } from 'kubewright';
import { Job } from 'kubewright/kinds';
import { onBench, type Bench } from '../../../../../../test/support/benches/bench.js';
import { controller, dependent, gate } from '../../../../../../test/support/fixtures/declare.js';
import { configMapNames, namedConfigMap, respec, settled } from '../../../../../../test/support/fixtures/dependents.js';
import { Widget } from '../../../../../../test/support/fixtures/widgets.js';

const NOTES = 'kubewright.io/ran-once';

function app(
  options: Partial<Pick<DependentOptions, 'name' | 'write'>> = {},
  reconcile = (): void | Promise<void> => {},
) {
  const desired = ({ spec, metadata: { annotations } }: Widget) => {
    const containers = [{ name: 'run', image: spec.text ?? 'run:1' }];
    const template = {
      metadata: { annotations: { ...annotations } },
      spec: { restartPolicy: 'Never' as const, containers },
    };
    return spec.text === 'none' ? null : { spec: { ttlSecondsAfterFinished: 3600 * spec.size, template } };
  };
  const job = dependent(
    { name: 'job', resource: Job, runOnce: true, onImmutableChange: 'recreate', ...options },
    { desired },
  );
  return controller({ dependents: [job, namedConfigMap('after', { dependsOn: [job] })] }, { reconcile });
}

async function finish(bench: Bench, how: 'Complete' | 'Failed' = 'Complete'): Promise<void> {
  const time = '2030-01-01T00:00:00Z';
  const conditions = [how === 'Failed' ? 'FailureTarget' : 'SuccessCriteriaMet', how].map((type) => ({
    type,
    status: 'True',
  }));
  const status = { startTime: time, conditions, ...(how === 'Complete' && { completionTime: time }) };
  await bench.client.patch(Job, 'a', { status }, { subresource: 'status' });
}

async function started(bench: Bench, ...given: Parameters<typeof app>): Promise<void> {
  await bench.start([app(...given)]);
  await bench.create('a');
  await settled(bench, 'DependentNotReady');
}

async function remove(bench: Bench): Promise<void> {
  await bench.client.delete(Job, 'a');
  await bench.idle();
}

const jobOf = (bench: Bench) => bench.client.get(Job, 'a');
const ttlOf = async (bench: Bench) => (await jobOf(bench))!.spec!.ttlSecondsAfterFinished;

it.concurrent(
  'does not bring back a completed Job, over a restart, a new TTL and a renamed dependent, until its spec changes',
  onBench(async (bench) => {
    await started(bench);
    await finish(bench);
    await settled(bench);
    await respec(bench, { size: 2 });
    expect(await ttlOf(bench)).toBe(7200);

    await remove(bench);
    await bench.stop();
    await bench.start([app({ name: 'renamed' })]);
    await respec(bench, { size: 3 });
    expect([await jobOf(bench), await configMapNames(bench)]).toEqual([undefined, ['after']]);

    await respec(bench, { text: 'run:2' }, 'DependentNotReady');
    expect(await ttlOf(bench)).toBeUndefined();
    expect((await bench.get('a')).metadata.annotations?.[NOTES]).toBeUndefined();
  }),
);

it.concurrent(
  'gives the Job its TTL only once its completion is noted, so that it cannot go while no operator runs',
  onBench(async (bench) => {
    await started(bench, { write: 'once' });
    await bench.stop();
    await finish(bench);
    expect(await ttlOf(bench)).toBeUndefined();
    const before = bench.writesBesideEvents.length;

    await bench.start([app({ write: 'once' })]);
    await settled(bench);

    expect(await ttlOf(bench)).toBe(3600);
    expect(bench.writesBesideEvents.slice(before)).toEqual([
      'PATCH widgets/a',
      'PATCH jobs/a',
      'PATCH configmaps/after',
      'PATCH widgets/a/status',
    ]);
  }),
);

it.concurrent(
  'notes a Job that completed and went between two runs',
  onBench(async (bench) => {
    const [entered, released] = [gate(), gate()];
    let blocks = false;
    await started(bench, {}, () => (blocks ? (entered.open(), released) : undefined));
    blocks = true;
    await bench.client.patch(Widget, 'a', { spec: { size: 2 } });
    await entered;

    await finish(bench);
    await bench.client.delete(Job, 'a');
    released.open();

    await settled(bench);
    expect(await jobOf(bench)).toBeUndefined();
  }),
);

it.concurrent(
  'keeps a failed Job, without its TTL, and runs it again when it is deleted',
  onBench(async (bench) => {
    await started(bench);
    await finish(bench, 'Failed');
    await settled(bench, 'DependentFailed');
    expect(await ttlOf(bench)).toBeUndefined();

    await remove(bench);

    await settled(bench, 'DependentNotReady');
    expect(await jobOf(bench)).toBeDefined();
  }),
);

it.concurrent(
  'refuses a damaged note, and forgets a Job that is no longer desired',
  onBench(async (bench) => {
    await started(bench);
    await finish(bench);
    await settled(bench);
    await remove(bench);
    const { annotations } = (await bench.get('a')).metadata;

    await bench.client.patch(Widget, 'a', { metadata: { annotations: { [NOTES]: '{' } } });
    expect((await bench.ready('a', 'ReconcileFailed')).message).toContain('is not as Kubewright wrote it');
    expect(await jobOf(bench)).toBeUndefined();
    await bench.client.patch(Widget, 'a', { metadata: { annotations } });
    await settled(bench);

    await respec(bench, { text: 'none' });
    await respec(bench, { text: null }, 'DependentNotReady');
    expect(await jobOf(bench)).toBeDefined();
  }),
);
