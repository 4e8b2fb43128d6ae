import { describe, expect, it } from '@jest/globals';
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
import { Widget } from '../../../../../../test/support/fixtures/widgets.js';

function many(
  options: Parameters<typeof configMap>[0] = {},
  methods: Parameters<typeof configMap>[1] = {},
): ReturnType<typeof configMap> {
  return configMap(options, { desired: ({ spec }) => spec.names!.map((name) => ({ metadata: { name } })), ...methods });
}

function deletions(bench: Bench): string[] {
  return bench.writes.filter((write) => write.startsWith('DELETE')).map((write) => write.split('/')[1]!);
}

describe('pruning', () => {
  for (const down of [false, true]) {
    it.concurrent(
      `deletes by uid what is no longer returned, after all other writes (operator down: ${down})`,
      onBench(async (bench) => {
        const app = controller({ dependents: [many()] });
        await begin(bench, app, { names: ['x', 'y'] });
        const { uid } = (await bench.get('x', ConfigMap)).metadata;
        if (down) await bench.stop();
        bench.proxy.clear();

        await bench.client.patch(Widget, 'a', { spec: { names: ['y', 'z'] } });
        if (down) await bench.start([app]);
        await settled(bench);

        expect(dependentWrites(bench)).toEqual(['PATCH configmaps/z', 'DELETE configmaps/x']);
        expect(bench.proxy.matching({ method: 'DELETE' })[0]!.body).toMatchObject({ preconditions: { uid } });
      }),
    );
  }

  it.concurrent(
    'removes a null dependent and its descendants, leaves first',
    onBench(async (bench) => {
      const root = namedConfigMap('root');
      const branch = namedConfigMap('branch', { dependsOn: [root] });
      const leaf = namedConfigMap('leaf', { dependsOn: [branch] });
      await begin(bench, controller({ dependents: [root, leaf, branch, namedConfigMap('other')] }));

      await respec(bench, { names: ['no-root'] });

      expect(deletions(bench)).toEqual(['leaf', 'branch', 'root']);
      expect(await configMapNames(bench)).toEqual(['other']);
    }),
  );

  it.concurrent(
    'spares a dependent that was held back, until it has had its turn',
    onBench(async (bench) => {
      const parent = namedConfigMap('parent', {}, { isReady: ({ data }) => data!.text !== 'slow' });
      await begin(
        bench,
        controller({ dependents: [parent, namedConfigMap('child', { dependsOn: [parent] }), namedConfigMap('other')] }),
      );

      await respec(bench, { text: 'slow', names: ['no-child', 'no-other'] }, 'DependentNotReady');
      expect(await configMapNames(bench)).toEqual(['child', 'parent']);
      await respec(bench, { text: 'done' });

      expect(await configMapNames(bench)).toEqual(['parent']);
    }),
  );

  it.concurrent(
    'finds an object that lost its label just before it became unwanted',
    onBench(async (bench) => {
      await begin(bench, controller({ dependents: [many()] }), { names: ['x'] });
      await bench.client.patch(Widget, 'a', { metadata: { annotations: { 'kubewright.io/paused': 'true' } } });
      await bench.idle();
      await bench.client.patch(ConfigMap, 'x', { metadata: { labels: null } });
      await bench.idle();

      await bench.client.patch(Widget, 'a', { metadata: { annotations: null }, spec: { names: [] } });

      await bench.gone('x', ConfigMap);
    }),
  );
});

describe('looking before destroying', () => {
  const immutable = configMap(
    { onImmutableChange: 'recreate' },
    { desired: ({ spec }) => ({ immutable: true, data: { text: spec.names![0] ?? '' } }) },
  );
  for (const [deed, config] of [
    ['prunes', many()],
    ['adopts', many({ adopt: true })],
    ['recreates', immutable],
  ] as const) {
    it.concurrent(
      `${deed} nothing for a generation that has been overtaken`,
      onBench(async (bench) => {
        if (deed === 'adopts') await bench.client.create(ConfigMap, { metadata: { name: 'y' } });
        await begin(bench, controller({ dependents: [config] }), { names: ['x'] });
        const before = await bench.client.list(ConfigMap, { namespace: bench.namespace });
        const look = bench.proxy.hold({ method: 'GET', path: '/widgets/a' });
        await bench.client.patch(Widget, 'a', { spec: { names: deed === 'adopts' ? ['x', 'y'] : [] } });
        await look.reached();

        bench.proxy.freezeWatches({ path: '/widgets' });
        await bench.client.patch(Widget, 'a', { spec: { names: ['x'] } });
        look.release();
        await bench.ready('a');

        expect(await bench.client.list(ConfigMap, { namespace: bench.namespace })).toEqual(before);
        expect(bench.logged('error')).toEqual([]);
      }),
    );
  }

  it.concurrent(
    'restores nothing for a primary whose deletion the watch has not told yet',
    onBench(async (bench) => {
      await begin(bench, controller({ dependents: [configMap()] }));
      const frozen = bench.proxy.freezeWatches({ path: '/widgets' });

      await bench.client.delete(Widget, 'a');
      await eventually(() => expect(bench.proxy.matching({ method: 'GET', path: '/widgets/a' })).not.toEqual([]));
      frozen.release();
      await bench.idle();

      expect(dependentWrites(bench)).toEqual(['PATCH configmaps/a']);
    }),
  );

  it.concurrent(
    'restores nothing in its first run after a restart, if the primary has gone meanwhile',
    onBench(async (bench) => {
      await begin(bench, controller({ dependents: [configMap()] }));
      await bench.stop();
      await bench.client.delete(ConfigMap, 'a');
      bench.proxy.clear();
      const watch = bench.proxy.hold({ path: '/widgets', watch: true });
      const desired = () => bench.client.delete(Widget, 'a').then(() => ({}));

      await bench.start([controller({ dependents: [configMap({}, { desired })] })]);
      await eventually(() => expect(bench.proxy.matching({ method: 'GET', path: '/widgets/a' })).not.toEqual([]));
      watch.release();
      await bench.idle();

      expect(bench.writes).toEqual([]);
    }),
  );
});

describe('cleanup', () => {
  it.concurrent(
    'calls cleanup, then deletes in reverse order, each gone before what it depends on',
    onBench(async (bench) => {
      const root = namedConfigMap('root');
      const leaves = ['left', 'right'].map((name) => namedConfigMap(name, { dependsOn: [root] }));
      let seen: string[] = [];
      await begin(
        bench,
        controller(
          { dependents: [root, ...leaves] },
          { cleanup: (_widget, ctx) => void (seen = ctx.dependents(ConfigMap).map(({ metadata }) => metadata.name)) },
        ),
      );
      await bench.client.patch(ConfigMap, 'left', { metadata: { finalizers: ['example.com/slow'] } });
      await bench.idle();
      const both = bench.proxy.hold({ method: 'DELETE' }, { times: 2 });

      await bench.client.delete(Widget, 'a');
      await both.reached(2);
      both.release();
      await bench.idle();
      expect(await configMapNames(bench)).toEqual(['left', 'root']);
      await bench.client.patch(ConfigMap, 'left', { metadata: { finalizers: null } });
      await bench.gone('a');

      expect(seen).toEqual(['root', 'left', 'right']);
      expect(deletions(bench).slice(2)).toEqual(['root']);
    }),
  );

  it.concurrent(
    'keeps the finalizer while a deletion fails, and deletes the others',
    onBench(async (bench) => {
      await begin(bench, controller({ dependents: [many({ garbageCollected: false })] }), { names: ['x', 'y'] });
      const refusal = bench.proxy.answer(
        { method: 'DELETE', path: '/configmaps/x' },
        { status: 403 },
        { times: Infinity },
      );

      await bench.client.delete(Widget, 'a');
      await bench.ready('a', 'CleanupFailed');
      expect(await configMapNames(bench)).toEqual(['x']);
      refusal.release();

      await bench.gone('a');
      expect(await configMapNames(bench)).toEqual([]);
    }),
  );

  for (const stale of [false, true]) {
    it.concurrent(
      `under --cascade=orphan, deletes only what never had an ownerReference (stale cache: ${stale})`,
      onBench(async (bench) => {
        const dependents = [namedConfigMap('referenced'), namedConfigMap('annotated', { garbageCollected: false })];
        await begin(bench, controller({ dependents }));
        await eventually(() => expect(bench.proxy.openWatches()).toHaveLength(2));
        if (stale) bench.proxy.freezeWatches({ path: '/configmaps' });

        const orphan = async (): Promise<void> => {
          await bench.client.delete(Widget, 'a', { propagationPolicy: 'Orphan' });
          if (stale)
            await eventually(async () =>
              expect((await bench.get('a')).metadata.finalizers).toEqual(['kubewright.io/widget']),
            );
        };
        await (stale ? bench.proxy.interruptWatches({ path: '/widgets' }, orphan, { status: 410 }) : orphan());
        await bench.gone('a');

        expect(await configMapNames(bench)).toEqual(['referenced']);
      }),
    );
  }
});

describe('shouldRetain', () => {
  for (const [path, act] of Object.entries({
    cleanup: (bench: Bench) => bench.client.delete(Widget, 'a').then(() => bench.gone('a')),
    release: (bench: Bench) => bench.client.patch(Widget, 'a', { spec: { text: 'released' } }).then(() => bench.idle()),
    pruning: (bench: Bench) => respec(bench, { names: ['no-kept', 'no-lost'] }),
    "an ancestor's null": (bench: Bench) => respec(bench, { names: ['no-root'] }),
  })) {
    it.concurrent(
      `is asked on ${path}, and true leaves the object without our marks`,
      onBench(async (bench) => {
        const root = namedConfigMap('root');
        const children = ['kept', 'lost'].map((name) =>
          namedConfigMap(name, { dependsOn: [root] }, { shouldRetain: () => name === 'kept' }),
        );
        await begin(
          bench,
          controller(
            { dependents: [root, ...children], onRelease: 'cleanup' },
            { shouldHandle: ({ spec }) => spec.text !== 'released' },
          ),
        );

        await act(bench);

        const { metadata, data } = await bench.get('kept', ConfigMap);
        const uid = (await bench.client.get(Widget, 'a'))?.metadata.uid;
        expect([metadata.labels, metadata.annotations, metadata.ownerReferences, data]).toEqual([
          undefined,
          uid && { 'kubewright.io/retained-by': `widget/${uid}:ConfigMap/${bench.namespace}/kept` },
          undefined,
          { text: 'none' },
        ]);
        expect(await configMapNames(bench)).not.toContain('lost');
      }),
    );
  }

  it.concurrent(
    'takes the ownerReference away when a new release adds it',
    onBench(async (bench) => {
      await begin(bench, controller({ dependents: [configMap()] }));
      await bench.stop();

      await bench.start([controller({ dependents: [configMap({}, { shouldRetain: () => true })] })]);
      await bench.idle();

      expect((await bench.get('a', ConfigMap)).metadata.ownerReferences).toBeUndefined();
      expect((await bench.get('a')).metadata.finalizers).toEqual(['kubewright.io/widget']);
    }),
  );
});
