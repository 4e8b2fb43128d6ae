import { describe, expect, it } from '@jest/globals';
import { hold, OperatorFactory, type ClusterRef, type Context } from 'kubewright';
import { ConfigMap, Namespace, Secret } from 'kubewright/kinds';
import { explore, type TestCluster } from 'kubewright/testing';
import { create, exploring, remove } from '../../../../../../test/explore/operator.js';
import { controller, dependent, moduleOf } from '../../../../../../test/support/fixtures/declare.js';
import { configMap } from '../../../../../../test/support/fixtures/dependents.js';
import { inMemory, type MemoryBench } from '../../../../../../test/support/benches/memory-bench.js';
import { Widget } from '../../../../../../test/support/fixtures/widgets.js';
import type { Class } from '../../../api/class.js';

const UNREACHABLE = 'ClusterUnreachable';
const clusters = ['east', 'west'];
const cluster = ({ spec }: Widget): ClusterRef =>
  (spec.free?.cluster as ClusterRef | undefined) ?? { secret: 'target' };
const rbac = [{ apiGroups: [''], resources: ['secrets'], verbs: ['list', 'watch'] }];
const hubController: typeof controller = (options, methods) => controller({ rbac, ...options }, methods);
const remoteConfig = () => configMap({ cluster });

async function pointAt(hub: TestCluster, name: string, secret = 'target'): Promise<void> {
  await hub.apply(Secret, { metadata: { name: secret }, stringData: { value: hub.remote(name).kubeconfig } });
}

/** Widget 'a' is ready, in the cluster 'east'. */
async function begin(bench: MemoryBench, app: Class = hubController({ dependents: [remoteConfig()] })) {
  const assembly = await bench.start([app], { clusters });
  await pointAt(bench.client, 'east');
  await bench.create('a');
  await expectReady(bench);
  return { assembly, east: bench.client.remote('east'), west: bench.client.remote('west') };
}

/** It does not wait for a retry, since virtual time stands still. Gives the message. */
async function expectReady(bench: MemoryBench, reason?: string, name = 'a'): Promise<string | undefined> {
  await bench.idle();
  return (await bench.ready(name, reason)).message;
}

async function holders(bench: MemoryBench): Promise<string[]> {
  const found = await Promise.all(clusters.map((name) => bench.client.remote(name).get(ConfigMap, 'a')));
  return clusters.filter((_, at) => found[at]);
}

async function targetsOf(bench: MemoryBench): Promise<unknown[]> {
  const notes = (await bench.get('a')).metadata.annotations?.['kubewright.io/inventory'] ?? '{}';
  return Object.values(JSON.parse(notes) as Record<string, { cluster: unknown }>).map((note) => note.cluster);
}

const moveTo = (bench: MemoryBench, ref: ClusterRef) =>
  bench.client.patch(Widget, 'a', { spec: { free: { cluster: ref } } });
const abandon = (bench: MemoryBench) =>
  bench.client.patch(Widget, 'a', { metadata: { annotations: { 'kubewright.io/abandon': 'true' } } });

describe('a dependent in another cluster', () => {
  it(
    'bears the stored marks, is recorded before it is written, and needs no write after a restart',
    inMemory(async (bench) => {
      await bench.start([hubController({ dependents: [remoteConfig()] })], { clusters });
      const [hub, east] = [bench.client, bench.client.remote('east')];
      await pointAt(hub, 'east');
      hub.failNext({ kind: 'Widget', body: { metadata: { annotations: {} } }, verb: 'patch' }, 500, 2);
      const { metadata } = await bench.create('a');
      await bench.idle();
      expect(east.writes).toEqual([]);
      await bench.clock.advance(5000);

      const [home, there] = await Promise.all(
        [hub, east].map(async (one) => (await one.get(Namespace, 'kube-system'))!),
      );
      const object = (await east.get(ConfigMap, 'a'))!;
      expect(object.metadata.ownerReferences).toBeUndefined();
      expect(object.metadata.annotations).toMatchObject({
        'kubewright.io/home-cluster': home!.metadata.uid,
        'kubewright.io/primary-uid': metadata.uid,
      });
      expect((await bench.get('a')).metadata.annotations).toEqual({
        'kubewright.io/inventory': `{"widget@${there!.metadata.uid}":{"cluster":{"secret":"target"},"kinds":{"ConfigMap":{"version":"v1","namespaces":["default"]}}}}`,
      });
      bench.clearWrites();
      await hub.restartOperator();
      await bench.idle();
      expect([bench.writes, east.writes.length, await hub.get(ConfigMap, 'a')]).toEqual([[], 1, undefined]);
    }),
  );

  it(
    'is apart from an object of the same name at home, and `current` and `dependent` give the right one',
    inMemory(async (bench) => {
      const seen: unknown[] = [];
      const desired = async (_: Widget, ctx: Context<Widget>) => ({
        data: { text: (await ctx.current(ConfigMap, 'a'))?.data?.text ?? 'there' },
      });
      const dependents = [configMap({ name: 'home' }), configMap({ name: 'there', cluster }, { desired })];
      const reconcile = (_: Widget, ctx: Context<Widget>) => void seen.push(ctx.dependent(ConfigMap, 'there')?.data);
      const { east } = await begin(bench, hubController({ dependents }, { reconcile }));
      expect(seen).toEqual([{ text: 'there' }]);

      // Its version is below that of the object at home, and must not be taken for an echo.
      await east.patch(ConfigMap, 'a', { data: { text: 'kept' } });
      await bench.idle();
      expect([seen.at(-1), (await bench.get('a', ConfigMap)).data]).toEqual([{ text: 'kept' }, { text: 'none' }]);
    }),
  );

  it(
    "may be of the primary's own kind and name, with `runOnce` counting for each cluster",
    inMemory(async (bench) => {
      const copy = dependent(
        { name: 'copy', resource: Widget, cluster },
        { desired: () => ({ spec: { text: 'copy' } }) },
      );
      const { east } = await begin(bench, hubController({ dependents: [copy, configMap({ cluster, runOnce: true })] }));
      await east.delete(ConfigMap, 'a');
      await bench.idle();
      expect([(await east.get(Widget, 'a'))?.spec.text, await holders(bench)]).toEqual(['copy', []]);

      await moveTo(bench, 'west');
      await expectReady(bench);
      expect([await east.get(Widget, 'a'), await holders(bench)]).toEqual([undefined, ['west']]);
    }),
  );

  it(
    "leaves another hub's object alone, even with the same primary uid and with `adopt`",
    inMemory(async (bench) => {
      const { east } = await begin(bench, hubController({ dependents: [configMap({ cluster, adopt: true })] }));
      await east.patch(ConfigMap, 'a', { metadata: { annotations: { 'kubewright.io/home-cluster': 'other' } } });

      expect(await expectReady(bench, 'OwnershipConflict')).toContain(
        'belongs to Widget default/a of the cluster other',
      );
      await bench.client.delete(Widget, 'a');
      await bench.idle();
      await bench.gone('a');
      expect([await holders(bench), east.writes.length]).toEqual([['east'], 1]);
    }),
  );

  it(
    'stays in the old cluster until the new one has it, and on record until the old one has lost it',
    inMemory(async (bench) => {
      const app = hubController({ dependents: [configMap({ cluster, continueOnError: true })] });
      const { east, west, assembly } = await begin(bench, app);
      west.cutOff();
      await moveTo(bench, 'west');
      await expectReady(bench, UNREACHABLE);
      bench.client.failNext({ kind: 'ConfigMap', verb: 'apply' }, 403);
      west.reconnect();
      await expectReady(bench, 'ReconcileFailed');
      expect(await holders(bench)).toEqual(['east']);

      east.cutOff();
      expect(await expectReady(bench, UNREACHABLE)).toContain('annotate the Widget with kubewright.io/abandon');
      expect([await holders(bench), await targetsOf(bench)]).toEqual([clusters, [{ secret: 'target' }, 'west']]);

      east.reconnect();
      await expectReady(bench);
      expect([await holders(bench), await targetsOf(bench)]).toEqual([['west'], ['west']]);
      expect(assembly.cache.informers.map(({ target }) => target.kind.kind)).toEqual(['Widget']);
    }),
  );

  it(
    'does not take a Secret that now leads elsewhere for an empty cluster, until told to abandon',
    inMemory(async (bench) => {
      await begin(bench);
      await pointAt(bench.client, 'west');
      expect(await expectReady(bench, UNREACHABLE)).toContain('the cluster of Secret default/target is now another');
      expect([await holders(bench), (await targetsOf(bench)).length]).toEqual([clusters, 2]);

      await abandon(bench);
      await expectReady(bench);
      expect([await holders(bench), (await targetsOf(bench)).length]).toEqual([clusters, 1]);
    }),
  );

  it(
    'keeps its objects and its record when the Secret is renamed, and while it holds or is cut off, despite abandon',
    inMemory(async (bench) => {
      const desired = ({ spec }: Widget) => (spec.text === 'wait' ? hold('Not yet.') : { data: {} });
      const app = hubController({ dependents: [configMap({ cluster, continueOnError: true }, { desired })] });
      const { east } = await begin(bench, app);
      await pointAt(bench.client, 'east', 'renamed');
      await bench.client.delete(Secret, 'target');
      await moveTo(bench, { secret: 'renamed' });
      await expectReady(bench);

      await abandon(bench);
      east.cutOff();
      await expectReady(bench, UNREACHABLE);
      await bench.client.patch(Widget, 'a', { spec: { text: 'wait' } });
      await expectReady(bench, 'DependentNotReady');
      expect([await targetsOf(bench), east.writes.length]).toEqual([[{ secret: 'renamed' }], 1]);
    }),
  );

  const losses: [string, (hub: TestCluster) => unknown, string][] = [
    ['is cut off', (hub) => hub.remote('east').cutOff(), 'The connection failed (ECONNREFUSED).'],
    ['has lost its Secret', (hub) => hub.delete(Secret, 'target'), 'The Secret does not exist.'],
    ['has been swapped for another', (hub) => pointAt(hub, 'west'), 'is now another.'],
    [
      'has a Secret without the key',
      (hub) => hub.apply(Secret, { metadata: { name: 'target' }, data: { value: '' } }),
      'must be set',
    ],
  ];
  it.each(losses)('keeps the finalizer, also after a restart, if the cluster %s', (_, lose, cause) =>
    inMemory(async (bench) => {
      const secret = dependent({ name: 'parent', resource: Secret, garbageCollected: false }, { desired: () => ({}) });
      await begin(bench, hubController({ dependents: [secret, configMap({ cluster, dependsOn: [secret] })] }));
      await bench.client.restartOperator(async () => {
        await lose(bench.client);
        await bench.client.delete(Widget, 'a');
      });
      expect(await expectReady(bench, UNREACHABLE)).toContain(cause);
      await bench.get('a', Secret);

      await abandon(bench);
      await bench.idle();
      await bench.gone('a');
      expect([await holders(bench), bench.logged('warn').at(-1)]).toEqual([
        ['east'],
        expect.stringContaining('Left its objects in'),
      ]);
    })(),
  );

  it(
    "reads no other namespace's Secret, and tells of a refused kubeconfig in Ready",
    inMemory(async (bench) => {
      const { east } = await begin(bench);
      await bench.client.create(Widget, { metadata: { name: 'b', namespace: 'other' }, spec: {} });
      const value = east.kubeconfig.replace('"token"', '"tokenFile"');
      await bench.client.apply(Secret, { metadata: { name: 'target' }, stringData: { value } });

      expect(await expectReady(bench, UNREACHABLE)).toContain('users[0].user.tokenFile is a file path');
      const other = await bench.client.get(Widget, 'b', { namespace: 'other' });
      expect(other?.status?.conditions?.[0]?.message).toContain('Secret other/target. The Secret does not exist.');
      expect(east.writes).toHaveLength(1);
    }),
  );

  it('leaks nothing, whatever fault strikes around an outage', async () => {
    const outage = async (hub: TestCluster) => {
      hub.remote('east').cutOff();
      await hub.patch(Widget, 'a', { spec: { free: { cluster: 'west' } } });
    };
    const back = async (hub: TestCluster) => hub.remote('east').reconnect();
    const options = exploring(
      () => ({ options: { rbac, dependents: [remoteConfig()] } }),
      create,
      outage,
      remove,
      back,
    );

    const { trials, failures } = await explore({
      ...options,
      start: { clusters },
      prepare: (hub) => pointAt(hub, 'east'),
    });

    expect(failures).toEqual([]);
    expect(trials).toBeGreaterThan(50);
  }, 120_000);
});

it('names each bad option about clusters at bootstrap', async () => {
  const dependents = [
    configMap({ cluster, garbageCollected: true }),
    configMap({ name: 'b', cluster: 'east' as never }),
  ];
  const options = { clusters: { east: 'east.yaml' as never }, allowedServers: ['example.com'] };

  await expect(
    OperatorFactory.create(moduleOf({ controllers: [hubController({ dependents })] }), options),
  ).rejects.toThrow(
    /`clusters` is.*`allowedServers\[0\]` is.*Use a function of the primary.*can have no ownerReference/s,
  );
});

describe('ctx.cluster', () => {
  it(
    'gives a client there, runs again when the cluster returns, and shows a leak to explore',
    inMemory(async (bench) => {
      const reconcile = async (_: Widget, ctx: Context<Widget>) => {
        await (await ctx.cluster('east')).apply(ConfigMap, { metadata: { name: 'a' } });
      };
      await bench.start([controller({}, { reconcile })], { clusters });
      bench.client.remote('east').cutOff();
      await bench.create('a');
      expect(await expectReady(bench, UNREACHABLE)).toContain("Cannot reach the cluster 'east'.");
      bench.client.remote('east').reconnect();
      await expectReady(bench);
      expect(await holders(bench)).toEqual(['east']);

      const careless = async (_: Widget, ctx: Context<Widget>) =>
        void (await (await ctx.cluster('east')).create(ConfigMap, { metadata: { generateName: 'a-' } }));
      const options = exploring(() => ({ reconcile: careless }), create);
      const { failures } = await explore({ ...options, start: { clusters }, faults: ['crash'] });
      expect(JSON.stringify(failures)).toContain('ConfigMap default/a-***** in the cluster east');
    }),
    30_000,
  );
});
