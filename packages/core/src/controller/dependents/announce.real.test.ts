import { describe, expect, it } from '@jest/globals';
import { ConfigMap, Event } from 'kubewright/kinds';
import { onBench, type Bench } from '../../../../../test/support/benches/bench.js';
import { controller, external } from '../../../../../test/support/fixtures/declare.js';
import {
  begin,
  configMap,
  eventMessages,
  namedConfigMap,
  replaced,
  respec,
  settled,
} from '../../../../../test/support/fixtures/dependents.js';
import { eventually } from '../../../../../test/support/eventually.js';
import { Widget } from '../../../../../test/support/fixtures/widgets.js';

/** Expects one Event with this reason, and the same text in the log. `@` stands for the namespace. */
async function expectAnnounced(bench: Bench, reason: string, text: string): Promise<void> {
  const message = text.replace('@', bench.namespace);
  await eventually(async () => expect(await eventMessages(bench, reason)).toEqual([message]));
  expect(bench.logged('info').filter((line) => line === message)).toHaveLength(1);
}

function record(methods: object = {}): ReturnType<typeof external<object>> {
  let state: object | null = null;
  return external<object>(
    { name: 'record' },
    {
      desired: ({ spec }) => (spec.text === 'changed' ? null : {}),
      fetch: () => state,
      apply: (desired) => void (state = desired),
      delete: () => void (state = null),
      ...methods,
    },
  );
}

function immutable(methods: object = {}): ReturnType<typeof configMap> {
  const desired = ({ spec }: Widget) => ({ immutable: true, data: { text: spec.text ?? 'none' } });
  return configMap({ onImmutableChange: 'recreate' }, { desired, ...methods });
}

describe('an Event and an info line', () => {
  it.concurrent(
    'tell of pruning, and not of the creation and the update before it',
    onBench(async (bench) => {
      await begin(bench, controller({ dependents: [namedConfigMap('x')] }));
      await respec(bench, { text: 'changed' });

      await respec(bench, { names: ['no-x'] });

      await expectAnnounced(bench, 'DependentDeleted', 'Deleted ConfigMap @/x, because it is no longer desired.');
      expect(await bench.client.list(Event, { namespace: bench.namespace })).toMatchObject([
        { type: 'Normal', involvedObject: { kind: 'Widget', name: 'a' } },
      ]);
    }),
  );

  for (const [why, act] of Object.entries({
    'the primary is being deleted': (bench: Bench) => bench.client.delete(Widget, 'a'),
    'its controller no longer claims the primary': (bench: Bench) =>
      bench.client.patch(Widget, 'a', { spec: { text: 'released' } }),
  })) {
    it.concurrent(
      `tell of a deletion because ${why}`,
      onBench(async (bench) => {
        const shouldHandle = ({ spec }: Widget): boolean => spec.text !== 'released';
        await begin(bench, controller({ dependents: [configMap()], onRelease: 'cleanup' }, { shouldHandle }));

        await act(bench);

        await expectAnnounced(bench, 'DependentDeleted', `Deleted ConfigMap @/a, because ${why}.`);
      }),
    );
  }

  it.concurrent(
    'tell of the deletion of an external dependent',
    onBench(async (bench) => {
      await begin(bench, controller({ dependents: [record()] }));

      await respec(bench, { text: 'changed' });

      const text = "Deleted the external dependent 'record', because it is no longer desired.";
      await expectAnnounced(bench, 'DependentDeleted', text);
    }),
  );

  it.concurrent(
    'tell of a re-creation',
    onBench(async (bench) => {
      await begin(bench, controller({ dependents: [immutable()] }));

      await respec(bench, { text: 'changed' });

      const text = 'Deleted ConfigMap @/a to create it anew, since it cannot be changed in place.';
      await expectAnnounced(bench, 'DependentRecreated', text);
    }),
  );

  it.concurrent(
    'tell of an adoption',
    onBench(async (bench) => {
      await bench.client.create(ConfigMap, { metadata: { name: 'a' } });

      await begin(bench, controller({ dependents: [configMap({ adopt: true })] }));

      await expectAnnounced(
        bench,
        'DependentAdopted',
        'Adopted ConfigMap @/a, because its dependent has `adopt: true`.',
      );
    }),
  );

  for (const [down, text] of [
    [false, 'Created ConfigMap @/a again, with new content, because it had been deleted.'],
    [
      true,
      'Created ConfigMap @/a, which was missing. If it was deleted while the operator was down, it now has new content.',
    ],
  ] as const) {
    it.concurrent(
      `tell of the return of an object that is written once (operator down: ${down})`,
      onBench(async (bench) => {
        const app = controller({ dependents: [configMap({ write: 'once' })] });
        await begin(bench, app);
        const first = await bench.get('a', ConfigMap);
        if (down) await bench.stop();

        await bench.client.delete(ConfigMap, 'a');
        if (down) await bench.start([app]);

        await replaced(bench, ConfigMap, first);
        await expectAnnounced(bench, 'DependentRenewed', text);
      }),
    );
  }
});

describe('a shouldRetain that returns no boolean', () => {
  const forgetful = { shouldRetain: () => undefined as never };
  const desired = ({ spec }: Widget) => (spec.text === 'changed' ? null : {});

  for (const [path, dependent] of Object.entries({
    pruning: configMap({}, { desired, ...forgetful }),
    're-creation': immutable(forgetful),
    'an external deletion': record({ ...forgetful, delete: () => Promise.reject(new Error('It was deleted.')) }),
  })) {
    it.concurrent(
      `fails ${path}, and nothing is deleted`,
      onBench(async (bench) => {
        await begin(bench, controller({ dependents: [dependent] }));

        await bench.client.patch(Widget, 'a', { spec: { text: 'changed' } });

        expect(await settled(bench, 'ReconcileFailed')).toContain('shouldRetain() gave a value of type undefined');
        expect(bench.proxy.matching({ method: 'DELETE' })).toEqual([]);
      }),
    );
  }
});
