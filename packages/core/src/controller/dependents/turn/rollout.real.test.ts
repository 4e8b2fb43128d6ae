import { expect, it } from '@jest/globals';
import type { DependentOptions } from 'kubewright';
import { ConfigMap, Pod } from 'kubewright/kinds';
import { onBench, type Bench } from '../../../../../../test/support/benches/bench.js';
import { controller, dependent } from '../../../../../../test/support/fixtures/declare.js';
import {
  configMap,
  isLabelledReady,
  labelReady,
  respec,
  settled,
} from '../../../../../../test/support/fixtures/dependents.js';
import { Widget } from '../../../../../../test/support/fixtures/widgets.js';

const names = ['c', 'a', 'b'];

/** `size` is in a field that cannot be changed, `text` is the image, and `free.leader` gets a label. */
function app(options: Pick<DependentOptions, 'rollout'> = {}) {
  const desired = ({ spec }: Widget) =>
    spec.names!.map((name) => ({
      metadata: { name, labels: { leads: String(spec.free?.leader === name) } },
      spec: {
        containers: [{ name: 'db', image: spec.text ?? 'db:1', args: [String(spec.size)] }],
        activeDeadlineSeconds: spec.even,
      },
    }));
  const rollout = { maxUnavailable: 1 };
  const pods = dependent(
    { name: 'pods', resource: Pod, onImmutableChange: 'recreate', rollout, ...options },
    { desired },
  );
  return controller({ dependents: [pods] });
}

/** What a kubelet would report. */
async function report(bench: Bench, name: string, ready = true): Promise<void> {
  const { image } = (await bench.get(name, Pod)).spec!.containers[0]!;
  const status = {
    phase: 'Running' as const,
    conditions: [{ type: 'Ready', status: ready ? 'True' : 'False' }],
    containerStatuses: [{ name: 'db', image: `mirror/${image}`, imageID: '', ready, restartCount: 0 }],
  };
  await bench.client.patch(Pod, name, { status }, { subresource: 'status' });
}

async function running(bench: Bench, options?: Parameters<typeof app>[0], spec: object = {}): Promise<void> {
  await bench.start([app(options)]);
  await bench.create('a', { names, ...spec });
  // All are created though none is ready.
  await Promise.all(names.map((name) => bench.get(name, Pod)));
  for (const name of names) await report(bench, name);
  await settled(bench);
}

/** The Pods that have this image or argument, once the operator is idle. */
async function having(bench: Bench, value: string): Promise<string> {
  await bench.idle();
  const pods = await bench.client.list(Pod, { namespace: bench.namespace });
  const found = pods.filter(({ spec }) => [spec!.containers[0]!.image, ...spec!.containers[0]!.args!].includes(value));
  return found.map(({ metadata }) => metadata.name).join('');
}

async function restart(bench: Bench): Promise<void> {
  await bench.stop();
  await bench.start([app()]);
}

it.concurrent(
  'recreates Pods in list order, each once the last is ready, across restarts',
  onBench(async (bench) => {
    await running(bench);

    const message = await respec(bench, { size: 2 }, 'DependentNotReady');
    expect(message!.replaceAll(`${bench.namespace}/`, '').split('\n')).toEqual([
      "Dependent 'pods': Pod c is not ready. It has not started.",
      "Dependent 'pods': Pod a waits for its turn in the rollout.",
      "Dependent 'pods': Pod b waits for its turn in the rollout.",
    ]);
    await restart(bench);
    expect(await having(bench, '2')).toBe('c');
    await report(bench, 'c');
    expect(await having(bench, '2')).toBe('ac');
    await report(bench, 'a');
    expect(await having(bench, '2')).toBe('abc');
    await report(bench, 'b');
    await settled(bench);
  }),
);

it.concurrent(
  'does not trust a Pod that is still Ready with its old image, over a restart and a change of labels',
  onBench(async (bench) => {
    await running(bench);

    expect(await respec(bench, { text: 'db:2' }, 'DependentNotReady')).toContain('db has yet to restart');
    await restart(bench);
    await respec(bench, { free: { leader: 'c' } }, 'DependentNotReady');
    expect(await having(bench, 'db:2')).toBe('c');
    await report(bench, 'c');
    expect(await having(bench, 'db:2')).toBe('ac');

    // Pod a never restarted, so it is ready as soon as the change is taken back.
    await respec(bench, { text: 'db:1' }, 'DependentNotReady');
    expect(await having(bench, 'db:1')).toBe('abc');
    await report(bench, 'c');
    await settled(bench);
  }),
);

it.concurrent(
  'mends first a Pod that is not ready, counts it against the budget, and creates a missing one at once',
  onBench(async (bench) => {
    await running(bench, { rollout: { maxUnavailable: 2 } });
    await report(bench, 'b', false);
    await bench.idle();

    await respec(bench, { size: 2 }, 'DependentNotReady');
    expect(await having(bench, '2')).toBe('bc');
    await respec(bench, { names: [...names, 'd'] }, 'DependentNotReady');
    expect(await having(bench, '2')).toBe('bcd');
  }),
);

it.concurrent(
  'moves a label while the budget is spent, but neither drops a field nor prunes a member',
  onBench(async (bench) => {
    await running(bench, {}, { even: 600, free: { leader: 'c' } });
    await report(bench, 'c', false);

    await respec(bench, { free: { leader: 'a' }, names: ['c', 'a'] }, 'DependentNotReady');
    const { metadata } = await bench.get('a', Pod);
    expect(metadata.labels!.leads).toBe('true');
    await respec(bench, { even: null }, 'DependentNotReady');

    expect((await bench.get('a', Pod)).metadata).toEqual(metadata);
    expect(await having(bench, '1')).toBe('abc');
    await report(bench, 'c');
    await bench.idle();
    await report(bench, 'a');
    expect(await having(bench, '1')).toBe('ac');
  }),
);

it.concurrent(
  'asks the server before it takes a Pod down, since the cache may not show that another is down',
  onBench(async (bench) => {
    await running(bench);
    const frozen = bench.proxy.freezeWatches({ path: '/pods' });
    await report(bench, 'b', false);

    await bench.client.patch(Widget, 'a', { spec: { size: 2 } });
    await bench.ready('a', 'DependentNotReady');
    frozen.release();

    expect(await having(bench, '2')).toBe('b');
  }),
);

it.concurrent(
  'adopts existing objects in their turn',
  onBench(async (bench) => {
    for (const name of names) {
      await bench.client.create(ConfigMap, { metadata: { name, labels: { ready: 'old' } }, data: { text: 'old' } });
    }
    const list = configMap(
      { adopt: true, rollout: { maxUnavailable: 1 } },
      { desired: () => names.map((name) => ({ metadata: { name }, data: { text: 'new' } })), isReady: isLabelledReady },
    );
    await bench.start([controller({ dependents: [list] })]);
    await bench.create('a');
    await settled(bench, 'DependentNotReady');
    const texts = () => Promise.all(names.map(async (name) => (await bench.get(name, ConfigMap)).data!.text));

    expect(await texts()).toEqual(['new', 'old', 'old']);
    await labelReady(bench, 'c');
    expect(await texts()).toEqual(['new', 'new', 'old']);
  }),
);

it.concurrent(
  "drops a former manager's field from one Pod at a time",
  onBench(async (bench) => {
    await running(bench);
    await bench.stop();
    // The field cannot be removed in place, so each Pod is created anew.
    for (const name of names) await bench.clientAs('widget').patch(Pod, name, { spec: { activeDeadlineSeconds: 99 } });
    await bench.start([app()]);
    await settled(bench, 'DependentNotReady');
    const pods = await bench.client.list(Pod, { namespace: bench.namespace });
    expect(pods.filter(({ spec }) => spec!.activeDeadlineSeconds).map(({ metadata }) => metadata.name)).toEqual([
      'a',
      'b',
    ]);
  }),
);
