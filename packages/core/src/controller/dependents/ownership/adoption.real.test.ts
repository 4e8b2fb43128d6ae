import { describe, expect, it } from '@jest/globals';
import { ownerOf, type KubeObject } from 'kubewright';
import { ConfigMap } from 'kubewright/kinds';
import { onBench, type Bench } from '../../../../../../test/support/benches/bench.js';
import { controller } from '../../../../../../test/support/fixtures/declare.js';
import {
  begin,
  configMap,
  configMapNames,
  dependentWrites,
  eventMessages,
  namedConfigMap,
  respec,
  settled,
} from '../../../../../../test/support/fixtures/dependents.js';
import { eventually } from '../../../../../../test/support/eventually.js';
import { Widget } from '../../../../../../test/support/fixtures/widgets.js';

const ADOPT = { metadata: { annotations: { 'kubewright.io/adopt': 'true' } } };

function configMaps(bench: Bench): Promise<KubeObject[]> {
  return bench.client.list(ConfigMap, { namespace: bench.namespace });
}

/** Stops the operator, and replaces Widget 'a' and the ConfigMaps by copies, as a backup tool restores them. */
async function restore(bench: Bench, { managedFields = false } = {}): Promise<void> {
  await bench.stop();
  const [widget, maps] = [await bench.get('a'), await configMaps(bench)];
  for (const { metadata } of maps) await bench.client.delete(ConfigMap, metadata.name);
  await bench.client.patch(Widget, 'a', { metadata: { finalizers: null } });
  await bench.client.delete(Widget, 'a');
  for (const { metadata, ...content } of maps) {
    const { name, labels, annotations } = metadata;
    await bench.client.create(ConfigMap, { ...content, metadata: { name, labels, annotations } });
    if (!managedFields) continue;
    const entries = metadata.managedFields!.map((entry) => ({ ...entry, time: '2020-01-01T00:00:00Z' }));
    await bench.client.patch(ConfigMap, name, { metadata: { managedFields: entries } });
  }
  await bench.create('a', widget.spec, { finalizers: widget.metadata.finalizers });
  bench.proxy.clear();
}

async function expectAllOwned(bench: Bench, restored: KubeObject[]): Promise<void> {
  const { uid } = (await bench.get('a')).metadata;
  expect((await configMaps(bench)).map((map) => [map.metadata.uid, ownerOf(map)?.uid])).toEqual(
    restored.map((map) => [map.metadata.uid, uid]),
  );
}

describe("another operator's child of our primary", () => {
  for (const manager of ['other', 'widget']) {
    it.concurrent(
      `is neither changed nor deleted (field manager '${manager}')`,
      onBench(async (bench) => {
        const { apiVersion, kind, metadata } = await bench.create('a');
        const ownerReferences = [{ apiVersion, kind, name: 'a', uid: metadata.uid, controller: true }];
        const theirs = await bench
          .clientAs(manager)
          .create(ConfigMap, { metadata: { name: 'child', ownerReferences }, data: { text: 'theirs' } });

        await bench.start([controller({ dependents: [namedConfigMap('child')] })]);

        expect(await settled(bench, 'OwnershipConflict')).toContain('belongs to another operator of Widget');
        await respec(bench, { names: ['no-child'] });
        expect(await bench.get('child', ConfigMap)).toEqual(theirs);
      }),
    );
  }
});

describe('a primary that is restored from a backup', () => {
  for (const managedFields of [false, true]) {
    it.concurrent(
      `takes back its objects of every sort, in spite of its restored finalizer (managedFields: ${managedFields})`,
      onBench(async (bench) => {
        const once = { desired: () => ({ metadata: { name: 'once' }, data: { text: String(Math.random()) } }) };
        const app = controller({
          dependents: [
            namedConfigMap('plain'),
            namedConfigMap('kept', {}, { shouldRetain: () => true }),
            namedConfigMap('once', { write: 'once' }, once),
          ],
        });
        await begin(bench, app);
        const { data } = await bench.get('once', ConfigMap);
        await restore(bench, { managedFields });
        const restored = await configMaps(bench);

        await bench.start([app]);
        await settled(bench);

        await expectAllOwned(bench, restored);
        expect((await bench.get('once', ConfigMap)).data).toEqual(data);
        await eventually(async () => expect(await eventMessages(bench, 'DependentAdopted')).toHaveLength(3));
        bench.proxy.clear();
        await bench.poke('a');
        expect(dependentWrites(bench)).toEqual([]);
      }),
    );
  }

  for (const reason of ['ReconcileFailed', 'DependentNotReady']) {
    for (const sequel of ['an edit', 'a restart']) {
      it.concurrent(
        `takes back the rest after a first run that ended in ${reason}, and ${sequel}`,
        onBench(async (bench) => {
          let healthy = true;
          const isReady = (): boolean => {
            if (!healthy && reason === 'ReconcileFailed') throw new Error('Not yet.');
            return healthy;
          };
          const parent = namedConfigMap('parent', {}, { isReady });
          const app = controller({ dependents: [parent, namedConfigMap('child', { dependsOn: [parent] })] });
          await begin(bench, app);
          await restore(bench);
          const restored = await configMaps(bench);
          healthy = false;
          await bench.start([app]);
          await settled(bench, reason);

          if (sequel === 'a restart') await bench.stop();
          healthy = true;
          if (sequel === 'a restart') await bench.start([app]);
          else await bench.client.patch(Widget, 'a', { spec: { text: 'mended' } });
          await settled(bench);

          await expectAllOwned(bench, restored);
        }),
      );
    }
  }

  it.concurrent(
    "leaves what it does not desire, and another install's objects",
    onBench(async (bench) => {
      await begin(bench, controller({ dependents: [namedConfigMap('x'), namedConfigMap('y')] }));
      await restore(bench);
      await bench.client.patch(ConfigMap, 'x', { metadata: { labels: { 'kubewright.io/controller': 'widget.blue' } } });
      const restored = await configMaps(bench);

      await bench.start([controller({ dependents: [namedConfigMap('x')] })]);
      await settled(bench, 'OwnershipConflict');
      await respec(bench, { names: ['no-x'] });

      expect(await configMaps(bench)).toEqual(restored);
    }),
  );
});

describe('a detached object', () => {
  for (const [conditions, spec] of [
    [true, {}],
    [false, {}],
    [false, { text: 'edited' }],
  ] as const) {
    it.concurrent(
      `stays detached over a restart (conditions: ${conditions}, edit: ${JSON.stringify(spec)})`,
      onBench(async (bench) => {
        const app = controller({ conditions, dependents: [configMap()] });
        await bench.start([app]);
        await bench.create('a');
        await bench.get('a', ConfigMap);
        const detached = await bench.client.patch(ConfigMap, 'a', { metadata: { ownerReferences: null } });
        await bench.idle();
        await bench.stop();
        await bench.client.patch(Widget, 'a', { spec });
        bench.logs.length = 0;

        await bench.start([app]);

        await eventually(() => expect(bench.logged('error').join()).toContain('belongs to nobody'));
        expect(await bench.get('a', ConfigMap)).toEqual(detached);
      }),
    );
  }

  it.concurrent(
    'is not taken by a primary that has been handled',
    onBench(async (bench) => {
      const desired = ({ spec }: Widget) => spec.names!.map((name) => ({ metadata: { name } }));
      await begin(bench, controller({ dependents: [configMap({}, { desired })] }), { names: ['x'] });
      await bench.client.patch(ConfigMap, 'x', { metadata: { ownerReferences: null } });
      await bench.create('b', { names: [] });
      await bench.ready('b');

      await bench.client.patch(Widget, 'b', { spec: { names: ['x'] } });

      await bench.ready('b', 'OwnershipConflict');
      await bench.poke('b');
      expect(ownerOf(await bench.get('x', ConfigMap))).toBeUndefined();
    }),
  );
});

describe('the annotation kubewright.io/adopt', () => {
  it.concurrent(
    "is named by the conflict, and lets that primary take nobody's object",
    onBench(async (bench) => {
      for (const name of ['a', 'b']) await bench.client.create(ConfigMap, { metadata: { name } });
      await bench.start([controller({ dependents: [configMap()] })]);
      for (const name of ['a', 'b']) await bench.create(name);
      expect(await settled(bench, 'OwnershipConflict')).toContain(
        'annotate the Widget with kubewright.io/adopt: "true"',
      );

      await bench.client.patch(Widget, 'a', ADOPT);

      await settled(bench);
      expect((await configMaps(bench)).map((map) => ownerOf(map)?.name)).toEqual(['a', undefined]);
    }),
  );

  it.concurrent(
    "does not let it take another primary's object",
    onBench(async (bench) => {
      await begin(bench, controller({ dependents: [namedConfigMap('shared')] }));

      await bench.create('b', {}, ADOPT.metadata);

      expect((await bench.ready('b', 'OwnershipConflict')).message).not.toContain('kubewright.io/adopt');
      expect(await configMapNames(bench)).toEqual(['shared']);
    }),
  );
});

describe('an ownerReference to a version that is not served', () => {
  it.concurrent(
    'is rewritten on an object that is written once, and nothing else is',
    onBench(async (bench) => {
      await begin(bench, controller({ dependents: [configMap({ write: 'once' })] }), { text: 'first' });
      await respec(bench, { text: 'second' });

      await bench.client.patch(ConfigMap, 'a', [
        { op: 'replace', path: '/metadata/ownerReferences/0/apiVersion', value: 'bench.example.com/v1alpha1' },
      ]);
      await bench.idle();

      expect(await bench.get('a', ConfigMap)).toMatchObject({
        metadata: { ownerReferences: [{ apiVersion: 'bench.example.com/v1' }] },
        data: { text: 'first' },
      });
    }),
  );
});
