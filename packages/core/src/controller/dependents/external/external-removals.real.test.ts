import { describe, expect, it } from '@jest/globals';
import { onBench, type Bench } from '../../../../../../test/support/benches/bench.js';
import { controller, external } from '../../../../../../test/support/fixtures/declare.js';
import { begin, respec, settled } from '../../../../../../test/support/fixtures/dependents.js';
import { eventually } from '../../../../../../test/support/eventually.js';
import { Widget } from '../../../../../../test/support/fixtures/widgets.js';

/** A provider that adds an id to what it stores, and an operator that keeps one record in it. */
function provider(desired = ({ spec }: Widget): object => ({ names: spec.names, tags: spec.free })) {
  const store = { record: null as object | null, applies: 0, refuses: false };
  const record = external<object>(
    { name: 'record' },
    {
      desired,
      fetch: () => store.record && { ...store.record, id: 7 },
      apply: (wanted) => {
        if (store.refuses) throw new Error('The provider is down.');
        store.record = JSON.parse(JSON.stringify(wanted)) as object;
        store.applies++;
      },
      delete: () => void (store.record = null),
    },
  );
  const app = controller({ dependents: [record] });
  const restart = async (bench: Bench, edit: object = {}): Promise<void> => {
    await bench.stop();
    await bench.client.patch(Widget, 'a', edit);
    await bench.start([app]);
    await bench.poke('a');
    await settled(bench);
  };
  return { store, app, restart };
}

const spec = { names: ['one', 'two'], free: { a: '1', b: '2' } };

describe('an external dependent', () => {
  for (const [title, edit, record] of [
    ['the last item of a list', { names: ['one'] }, { names: ['one'], tags: spec.free }],
    ['a nested key', { free: { b: null } }, { names: spec.names, tags: { a: '1' } }],
    ['a top-level key', { names: null }, { tags: spec.free }],
  ] as const) {
    for (const when of ['runs', 'is down']) {
      it.concurrent(
        `applies, once, the removal of ${title} while the operator ${when}`,
        onBench(async (bench) => {
          const { store, app, restart } = provider();
          await begin(bench, app, spec);

          await (when === 'runs' ? respec(bench, edit) : restart(bench, { spec: edit }));
          await bench.poke('a');

          expect([store.record, store.applies]).toEqual([record, 2]);
        }),
      );
    }
  }

  it.concurrent(
    "does not apply for the provider's own extras, at an unrelated edit or at a restart",
    onBench(async (bench) => {
      const { store, app, restart } = provider();
      await begin(bench, app, spec);

      store.record = { ...store.record, region: 'north' };
      await respec(bench, { size: 2 });
      await restart(bench);

      expect(store.applies).toBe(1);
    }),
  );

  it.concurrent(
    'applies the removal of a label that it copies, made while the operator was down',
    onBench(async (bench) => {
      const { store, app, restart } = provider(({ metadata }) => ({ tags: { ...metadata.labels } }));
      await bench.start([app]);
      await bench.create('a', {}, { labels: { team: 'blue', tier: 'web' } });
      await settled(bench);

      await restart(bench, { metadata: { labels: { tier: null } } });

      expect(store.record).toEqual({ tags: { team: 'blue' } });
    }),
  );

  for (const how of ['a retry', 'a restart']) {
    it.concurrent(
      `applies a removal that failed at ${how}`,
      onBench(async (bench) => {
        const { store, app, restart } = provider();
        await begin(bench, app, spec);
        store.refuses = true;
        await respec(bench, { names: ['one'] }, 'ReconcileFailed');

        if (how === 'a restart') await bench.stop();
        store.refuses = false;
        if (how === 'a restart') await restart(bench);

        await eventually(() => expect(store.record).toMatchObject({ names: ['one'] }));
      }),
    );
  }
});
