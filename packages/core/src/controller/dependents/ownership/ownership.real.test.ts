import { describe, expect, it } from '@jest/globals';
import { ownerOf } from 'kubewright';
import { ConfigMap } from 'kubewright/kinds';
import { onBench, type Bench } from '../../../../../../test/support/benches/bench.js';
import { controller } from '../../../../../../test/support/fixtures/declare.js';
import {
  begin,
  configMap,
  configMapNames,
  dependentWrites,
  namedConfigMap,
  respec,
  settled,
} from '../../../../../../test/support/fixtures/dependents.js';
import { eventually } from '../../../../../../test/support/eventually.js';
import { VirtualClock } from '../../../../../../test/support/virtual-clock.js';
import { Widget } from '../../../../../../test/support/fixtures/widgets.js';
import type { Class } from '../../../api/class.js';

const EARLIER_UID = '00000000-0000-4000-8000-000000000000';

describe("somebody else's object", () => {
  it.concurrent(
    'is neither changed nor deleted when it belongs to nobody, and retries only read it',
    onBench(async (bench) => {
      const theirs = await bench.client.create(ConfigMap, { metadata: { name: 'a' }, data: { text: 'theirs' } });
      await bench.start([controller({ dependents: [configMap({ garbageCollected: false })] })], {
        clock: new VirtualClock(),
      });
      await bench.create('a');

      const { namespace } = bench;
      expect(await settled(bench, 'OwnershipConflict')).toContain(
        `ConfigMap ${namespace}/a belongs to nobody, so Widget ${namespace}/a leaves it alone.`,
      );
      await bench.poke('a');
      await bench.client.delete(Widget, 'a');
      await bench.gone('a');

      expect(await bench.get('a', ConfigMap)).toEqual(theirs);
      expect(bench.proxy.matching({ write: true, path: '/configmaps' }).map(({ status }) => status)).toEqual([409]);
    }),
  );

  it.concurrent(
    'stays with another primary, even with adopt',
    onBench(async (bench) => {
      await begin(bench, controller({ dependents: [namedConfigMap('shared', { adopt: true })] }), { text: 'first' });

      await bench.create('b', { text: 'second' });

      expect((await bench.ready('b', 'OwnershipConflict')).message).toContain(`belongs to Widget ${bench.namespace}/a`);
      expect((await bench.get('shared', ConfigMap)).data).toEqual({ text: 'first' });
    }),
  );

  it.concurrent(
    'includes a dependent whose ownerReference was removed',
    onBench(async (bench) => {
      await begin(bench, controller({ dependents: [configMap()] }));

      const freed = await bench.client.patch(ConfigMap, 'a', { metadata: { ownerReferences: null } });

      await bench.ready('a', 'OwnershipConflict');
      expect(await bench.get('a', ConfigMap)).toEqual(freed);
    }),
  );
});

describe('adopt', () => {
  for (const [write, text] of [
    ['always', 'ours'],
    ['once', 'theirs'],
  ] as const) {
    it.concurrent(
      `takes an object without an owner, and keeps its other fields (write: '${write}')`,
      onBench(async (bench) => {
        const { metadata } = await bench.client.create(ConfigMap, {
          metadata: { name: 'a' },
          data: { text: 'theirs', more: 'x' },
        });
        await begin(bench, controller({ dependents: [configMap({ adopt: true, write })] }), { text: 'ours' });
        bench.proxy.clear();
        await bench.poke('a');

        const map = await bench.get('a', ConfigMap);
        expect([map.metadata.uid, map.data, ownerOf(map)?.name]).toEqual([metadata.uid, { text, more: 'x' }, 'a']);
        expect(bench.writesBesideEvents).toEqual([]);
      }),
    );
  }

  const byAnnotations = ({ namespace }: Bench) => ({
    annotations: {
      'kubewright.io/primary-name': 'a',
      'kubewright.io/primary-namespace': namespace,
      'kubewright.io/primary-type': 'bench.example.com/v1alpha1/Widget',
      'kubewright.io/primary-uid': EARLIER_UID,
    },
  });
  // The garbage collector cannot look up an owner at a version that is not served, and so leaves the object be.
  const byReference = () => ({
    ownerReferences: [
      { apiVersion: 'bench.example.com/v1alpha1', kind: 'Widget', name: 'a', uid: EARLIER_UID, controller: true },
    ],
  });
  for (const [how, marks] of [
    ['annotations', byAnnotations],
    ['an ownerReference', byReference],
  ] as const) {
    it.concurrent(
      `is needed for an object that names an earlier uid by ${how}, and leaves no trace of that uid`,
      onBench(async (bench) => {
        await bench.client.create(ConfigMap, { metadata: { name: 'a', ...marks(bench) } });
        await bench.start([controller({ dependents: [configMap()] })]);
        const { uid } = (await bench.create('a')).metadata;
        expect((await bench.ready('a', 'OwnershipConflict')).message).toContain(`an earlier Widget`);
        await bench.stop();

        await bench.start([controller({ dependents: [configMap({ adopt: true })] })]);
        await settled(bench);

        const map = await bench.get('a', ConfigMap);
        expect([ownerOf(map)?.uid, map.data]).toEqual([uid, { text: 'none' }]);
        expect(JSON.stringify(map)).not.toContain(EARLIER_UID);
      }),
    );
  }

  it.concurrent(
    "never lets 'recreate' delete an object that is not ours yet",
    onBench(async (bench) => {
      const theirs = await bench.client.create(ConfigMap, {
        metadata: { name: 'a', ...byReference() },
        immutable: true,
        data: { text: 'theirs' },
      });
      await bench.client.create(ConfigMap, { metadata: { name: 'b' }, immutable: true, data: { text: 'theirs' } });
      await bench.start([controller({ dependents: [configMap({ adopt: true, onImmutableChange: 'recreate' })] })]);

      for (const name of ['a', 'b']) {
        await bench.create(name);
        expect((await bench.ready(name, 'ReconcileFailed')).message).toContain('immutable');
      }

      expect((await bench.get('a', ConfigMap)).metadata.uid).toBe(theirs.metadata.uid);
      expect(bench.proxy.matching({ method: 'DELETE' })).toEqual([]);
    }),
  );
});

describe('two controllers of one primary', () => {
  const tier = (name: string, options: Parameters<typeof controller>[0] = {}): Class => {
    const shared = configMap({}, { desired: () => ({ data: { tier: name, [name]: 'yes' } }) });
    return controller({ name, dependents: [shared, namedConfigMap(name)], ...options }, {
      shouldHandle: ({ spec }: Widget) => spec.names!.includes(name),
    } as object);
  };

  for (const [onRelease, left] of [
    ['keep', ['a', 'free', 'paid']],
    ['cleanup', ['a', 'free']],
  ] as const) {
    it.concurrent(
      `hand an object over in place and back, with only the holder's fields (onRelease: '${onRelease}')`,
      onBench(async (bench) => {
        await bench.start([tier('free', { onRelease }), tier('paid', { onRelease })]);
        await bench.create('a', { names: ['free'] });
        await settled(bench);
        const { uid } = (await bench.client.patch(ConfigMap, 'a', { data: { theirs: 'x' } })).metadata;

        for (const name of ['paid', 'free']) {
          await respec(bench, { names: [name] });
          expect(await bench.get('a', ConfigMap)).toMatchObject({
            metadata: { uid, labels: { 'kubewright.io/controller': name } },
          });
          expect((await bench.get('a', ConfigMap)).data).toEqual({ tier: name, [name]: 'yes', theirs: 'x' });
        }

        expect(await configMapNames(bench)).toEqual(left);
        expect(bench.logged('error')).toEqual([]);
      }),
    );
  }

  it.concurrent(
    'cannot share an object while both claim the primary',
    onBench(async (bench) => {
      await bench.start([tier('free'), tier('paid')]);

      await bench.create('a', { names: ['free', 'paid'] });

      expect((await bench.ready('a', 'OwnershipConflict')).message).toContain("belongs to controller 'free'");
      expect((await bench.get('a', ConfigMap)).data).toEqual({ tier: 'free', free: 'yes' });
    }),
  );
});

describe('two installs', () => {
  it.concurrent(
    "never prune each other's dependents, or remove each other's finalizer",
    onBench(async (bench) => {
      const install = (name: string): Class[] => [
        controller({ conditions: name === 'blue', dependents: [namedConfigMap(name, { garbageCollected: false })] }),
      ];
      await bench.start(install('blue'), { instance: 'blue' });
      const green = await bench.start(install('green'), { instance: 'green' });
      await bench.create('a');
      await bench.get('green', ConfigMap);
      await settled(bench);
      await bench.poke('a');
      expect(dependentWrites(bench).sort()).toEqual(['PATCH configmaps/blue', 'PATCH configmaps/green']);

      await green.operator.stop();
      await bench.client.delete(Widget, 'a');

      await eventually(async () =>
        expect((await bench.get('a')).metadata.finalizers).toEqual(['kubewright.io/widget.green']),
      );
      expect(await configMapNames(bench)).toEqual(['green']);
    }),
  );

  it.concurrent(
    "never adopt each other's dependents, even under one field manager",
    onBench(async (bench) => {
      const app = [controller({ fieldManager: 'shared', dependents: [configMap({ adopt: true })] })];
      await bench.start(app, { instance: 'blue' });
      await bench.create('a');
      await settled(bench);
      const blues = await bench.get('a', ConfigMap);
      await bench.stop();

      await bench.start(app, { instance: 'green' });

      expect((await bench.ready('a', 'OwnershipConflict')).message).toContain("controller 'widget.blue'");
      expect(await bench.get('a', ConfigMap)).toEqual(blues);
    }),
  );
});
