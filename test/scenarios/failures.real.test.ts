import { describe, expect, it } from '@jest/globals';
import { TerminalError, resourceType } from 'kubewright';
import { ConfigMap, Event } from 'kubewright/kinds';
import { conditionOf, onBench, type Bench } from '../support/benches/bench.js';
import { unique } from '../support/cluster.js';
import { controller, dependent, external } from '../support/fixtures/declare.js';
import { eventually } from '../support/eventually.js';
import { VirtualClock } from '../support/virtual-clock.js';
import { Widget } from '../support/fixtures/widgets.js';

describe('a failed run', () => {
  it.concurrent(
    'gives a Warning Event, and a run that succeeds gives none',
    onBench(async (bench) => {
      const reconcile = ({ spec }: Widget) => {
        if (spec.size > 1) throw new TerminalError('Too large.', { reason: 'NoRoom' });
      };
      await bench.start([controller({}, { reconcile })]);
      await bench.create('fine');
      await bench.ready('fine');
      await bench.create('large', { size: 2 });

      await eventually(async () =>
        expect(await bench.client.list(Event)).toMatchObject([
          { type: 'Warning', reason: 'NoRoom', message: 'Too large.', involvedObject: { name: 'large' } },
        ]),
      );
    }),
  );

  it.concurrent.each([
    ['is retried', new Error('No.')],
    ['is not retried', new TerminalError('No.')],
  ])('that %s does not cancel the polls of an external dependent', (_, error) =>
    onBench(async (bench) => {
      const clock = new VirtualClock();
      let polls = 0;
      const polled = external(
        { name: 'polled', pollEvery: '30s' },
        { desired: () => ({}), fetch: () => (polls++, {}), apply() {}, delete() {} },
      );
      const broken = dependent({ name: 'broken', resource: ConfigMap }, { desired: () => Promise.reject(error) });
      await bench.start([controller({ dependents: [polled, broken], retry: { initialDelay: '1s' } })], { clock });
      await bench.create('w');
      await bench.ready('w', 'ReconcileFailed');

      for (let count = 0; count < 10; count++) {
        await bench.idle();
        const before = polls;
        await clock.advance(30_000);
        await eventually(() => expect(polls).toBeGreaterThan(before));
      }
    })(),
  );

  it.concurrent(
    'runs again within 15 s of the end of the object in its way, and not before',
    onBench(async (bench) => {
      const clock = new VirtualClock();
      const config = dependent({ name: 'config', resource: ConfigMap }, { desired: () => ({}) });
      await bench.client.create(ConfigMap, { metadata: { name: 'w' } });
      await bench.start([controller({ dependents: [config], retry: { initialDelay: '5m' } })], { clock });
      await bench.create('w');
      await bench.ready('w', 'OwnershipConflict');
      await bench.idle();
      await clock.advance(15_000);
      await bench.idle();
      expect(bench.logged('error')).toHaveLength(1);

      await bench.client.delete(ConfigMap, 'w');
      await clock.advance(15_000);

      await bench.ready('w');
    }),
  );

  it.concurrent(
    'runs as soon when that object belonged to a deleted namesake',
    onBench(async (bench) => {
      const clock = new VirtualClock();
      const page = dependent({ name: 'page', resource: ConfigMap }, { desired: () => ({}) });
      await bench.start([controller({ dependents: [page], retry: { initialDelay: '5m' } })], { clock });
      await bench.create('w');
      await bench.ready('w');
      await bench.client.patch(ConfigMap, 'w', { metadata: { finalizers: ['example.com/slow'] } });
      await bench.client.delete(Widget, 'w');
      await bench.client.delete(ConfigMap, 'w');
      const { uid } = (await bench.create('w')).metadata;
      await eventually(async () => expect(conditionOf(await bench.get('w'), 'Ready')?.status).toBe('False'));
      await bench.idle();

      await bench.client.patch(ConfigMap, 'w', { metadata: { finalizers: null } });
      await clock.advance(15_000);

      await bench.ready('w');
      expect((await bench.get('w', ConfigMap)).metadata.ownerReferences).toMatchObject([{ uid }]);
    }),
  );
});

it.concurrent.each([-1, '-5s'])('takes a requeueAfter of %j for now', (requeueAfter) =>
  onBench(async (bench) => {
    let runs = 0;
    await bench.start([controller({}, { reconcile: () => (++runs < 3 ? { requeueAfter } : undefined) })]);
    await bench.create('w');
    await eventually(() => expect(runs).toBe(3));
    expect(bench.logged('error')).toEqual([]);
  })(),
);

describe('a Ready condition that the schema refuses', () => {
  async function failAfterSuccess(bench: Bench, rules: { reason?: object; message?: object; status?: object }) {
    const group = `${unique('strict')}.example.com`;
    const text = { type: 'string' };
    const properties = {
      type: text,
      status: { ...text, ...rules.status },
      reason: { ...text, ...rules.reason },
      message: { ...text, ...rules.message },
      lastTransitionTime: text,
      observedGeneration: { type: 'integer' },
    };
    const conditions = {
      type: 'array',
      'x-kubernetes-list-type': 'map',
      'x-kubernetes-list-map-keys': ['type'],
      items: { type: 'object', required: ['type'], properties },
    };
    const status = { type: 'object', properties: { conditions, observedGeneration: { type: 'integer' } } };
    const schema = { openAPIV3Schema: { type: 'object', properties: { status } } };
    await bench.cluster.installCrd({
      metadata: { name: `things.${group}` },
      spec: {
        group,
        scope: 'Namespaced',
        names: { kind: 'Thing', plural: 'things' },
        versions: [{ name: 'v1', served: true, storage: true, subresources: { status: {} }, schema }],
      },
    });
    const Thing = resourceType({ group, version: 'v1', kind: 'Thing', plural: 'things' });
    const reconcile = ({ metadata }: { metadata: { labels?: object } }) => {
      if (metadata.labels)
        throw new TerminalError('The quota of this namespace is used up.', { reason: 'Quota-Exceeded' });
    };
    await bench.start([controller({ resource: Thing, conditions: true }, { reconcile })]);
    await bench.client.create(Thing, { metadata: { name: 't' } });
    await bench.ready('t', 'Reconciled', Thing);
    await bench.client.patch(Thing, 't', { metadata: { labels: { fail: 'yes' } } });
    return async () => conditionOf(await bench.get('t', Thing), 'Ready');
  }

  it.concurrent.each([
    [
      "by Kubernetes' own pattern for a reason",
      { reason: { pattern: '^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$' } },
      expect.objectContaining({
        status: 'False',
        reason: 'QuotaExceeded',
        message: 'The quota of this namespace is used up.',
      }),
    ],
    ['by the length of its message', { message: { maxLength: 30 } }, expect.objectContaining({ status: 'False' })],
    ['in every form', { status: { enum: ['True'] } }, undefined],
  ])('%s leaves no Ready=True', (_, rules, expected) =>
    onBench(async (bench) => {
      const ready = await failAfterSuccess(bench, rules);
      await eventually(async () => expect(await ready()).toEqual(expected));
    })(),
  );
});
