import { afterEach, describe, expect, it } from '@jest/globals';
import { CachedReader, Injectable, KubeClient, type ModuleMetadata, type OperatorOptions } from 'kubewright';
import { ConfigMap, Namespace, Secret } from 'kubewright/kinds';
import { Test, type StartOptions, type TestCluster, type TestingModule } from 'kubewright/testing';
import { manifest, widgetBundle } from '../support/fixtures/bundles.js';
import { controller, dependent } from '../support/fixtures/declare.js';
import { Widget } from '../support/fixtures/widgets.js';

// A sharded operator as its author would test it.

@Injectable()
class PerReplica {}

const NAMES = Array.from({ length: 24 }, (_, number) => `w${number}`);
let module: TestingModule;
afterEach(() => module.close());

async function start(
  metadata: ModuleMetadata,
  options: StartOptions,
  settings?: OperatorOptions,
): Promise<TestCluster> {
  module = await Test.createTestingModule(metadata).compile(settings);
  return module.start({ settleTimeout: '30s', ...options });
}

async function createAll(cluster: TestCluster): Promise<void> {
  for (const name of NAMES) await cluster.create(Widget, { metadata: { name }, spec: { text: 'a' } });
  await cluster.settle();
}

function watchfulApp() {
  const calls: string[] = [];
  const page = dependent(
    { name: 'page', resource: ConfigMap },
    { desired: ({ spec }) => ({ data: { text: spec.text! } }) },
  );
  const widgets = controller(
    { dependents: [page], onRelease: 'cleanup', triggerReconcilerOnAllEvent: true },
    {
      reconcile: ({ metadata }, ctx) =>
        void calls.push(`${ctx.isPrimaryResourceDeleted() ? 'gone' : 'run'} ${metadata.name}`),
      cleanup: ({ metadata }) => void calls.push(`cleanup ${metadata.name}`),
    },
  );
  return { calls, app: { controllers: [widgets], providers: [PerReplica] } };
}

describe('replicas in the test kit', () => {
  it('each have a container and a share, and between them run each object once', async () => {
    const { calls, app } = watchfulApp();
    const cluster = await start(app, { replicas: 3 });
    await createAll(cluster);
    expect(cluster.replicas.map(({ shards }) => shards.length)).toEqual([4, 4, 4]);
    expect(new Set(cluster.replicas.map((replica) => replica.get(PerReplica))).size).toBe(3);
    expect(module.get(PerReplica)).toBe(cluster.replicas[0]!.get(PerReplica));
    expect(calls.sort()).toEqual(NAMES.map((name) => `run ${name}`).sort());
    expect(cluster.writes.filter(({ kind }) => kind === 'Lease')).toEqual([]);
  });

  it('move objects with no write, no cleanup and no call for a deletion', async () => {
    const { calls, app } = watchfulApp();
    const cluster = await start(app, { shards: 6 });
    await createAll(cluster);
    const writes = cluster.writes;
    for (const replicas of [3, 2]) await cluster.scale(replicas);
    await cluster.restartOperator();
    await cluster.clock.advance('24h');
    expect(cluster.replicas.map(({ shards }) => shards.length)).toEqual([3, 3]);
    expect(cluster.writes).toEqual(writes);
    expect(calls.filter((call) => !call.startsWith('run'))).toEqual([]);

    for (const name of NAMES) await cluster.patch(ConfigMap, name, { data: { text: 'drift' } });
    await cluster.settle();
    expect((await cluster.list(ConfigMap)).map(({ data }) => data?.text)).toEqual(NAMES.map(() => 'a'));
    for (const name of NAMES) await cluster.delete(Widget, name);
    await cluster.settle();
    expect(calls.filter((call) => call.startsWith('cleanup')).sort()).toEqual(
      NAMES.map((name) => `cleanup ${name}`).sort(),
    );
  });

  it("read every shard's objects, and may all write with the injected client", async () => {
    const counting = controller(
      { reads: [Widget] },
      { reconcile: async (_, ctx) => ({ status: { ticks: (await ctx.list(Widget)).length } }) },
    );
    const cluster = await start(
      { controllers: [counting] },
      { replicas: 2 },
      { leaderElection: { name: 'a', shards: 4 } },
    );
    await createAll(cluster);
    expect(cluster.replicas.map(({ shards }) => shards.length)).toEqual([2, 2]);
    expect((await cluster.list(Widget)).map(({ status }) => status?.ticks)).toEqual(NAMES.map(() => 24));
    for (const [at, replica] of cluster.replicas.entries()) {
      await replica.get(KubeClient).create(Secret, { metadata: { name: `s${at}` } });
    }
    expect(await cluster.list(Secret)).toHaveLength(2);
  });

  it('combine with a selector of namespaces', async () => {
    const { calls, app } = watchfulApp();
    const cluster = await start(app, { replicas: 2, shards: 4 }, { namespaceSelector: 'team' });
    const label = (team: string | null) =>
      cluster.patch(Namespace, 'default', { metadata: { labels: { team } } }).then(cluster.settle);
    await createAll(cluster);
    expect(calls).toEqual([]);
    await label('a');
    expect(calls.splice(0)).toHaveLength(24);
    await label(null);
    await cluster.scale(1);
    for (const name of NAMES) await cluster.patch(Widget, name, { spec: { text: 'b' } });
    await cluster.settle();
    expect(calls).toEqual([]);
    for (const name of NAMES) await cluster.delete(Widget, name);
    await cluster.settle();
    expect(await cluster.list(Widget)).toEqual([]);
    expect(calls.filter((call) => call.startsWith('cleanup'))).toHaveLength(24);
  });

  it('move dependents of any kind, and a kind that cannot be listed holds up only its own primaries', async () => {
    const cluster = await start(
      { controllers: [controller({ dependents: [widgetBundle()] })] },
      { replicas: 2, shards: 4 },
    );
    const create = (name: string, kind: string) =>
      cluster.create(Widget, { metadata: { name }, spec: { free: { manifests: [manifest(`v1/${kind}`, name)] } } });
    for (const name of NAMES) await Promise.all([create(name, 'ConfigMap'), create(`s${name}`, 'Secret')]);
    await cluster.settle();

    cluster.failNext({ verb: 'list', kind: 'Secret' }, 500, Infinity);
    await cluster.scale(1);
    await cluster.clock.advance('10s');
    for (const name of NAMES) await Promise.all([cluster.delete(ConfigMap, name), cluster.delete(Widget, `s${name}`)]);
    await cluster.clock.advance('10s');

    expect(await cluster.list(ConfigMap)).toHaveLength(24);
    // No cleanup takes the Secrets for absent.
    expect([(await cluster.list(Secret)).length, (await cluster.list(Widget)).length]).toEqual([24, 48]);
  });

  it('run nothing in a namespace as it leaves, though that changes what they read', async () => {
    const calls: string[] = [];
    const reading = controller(
      { reads: [Secret] },
      {
        reconcile: async ({ metadata }, ctx) => {
          calls.push(metadata.name);
          await ctx.list(Secret, { allNamespaces: true });
        },
      },
    );
    const cluster = await start({ controllers: [reading] }, {}, { namespaceSelector: '!retired' });
    await cluster.create(Widget, { metadata: { name: 'a' }, spec: {} });
    await cluster.settle();
    expect(calls.splice(0)).toContain('a');

    await cluster.patch(Namespace, 'default', { metadata: { labels: { retired: 'yes' } } });
    await cluster.settle();
    expect(calls).toEqual([]);
  });

  it('do not read a kind as empty while the namespaces cannot be listed', async () => {
    const cluster = await start({ controllers: [controller({})] }, {}, { namespaceSelector: '!retired' });
    await cluster.create(Widget, { metadata: { name: 'a' }, spec: {} });
    await cluster.restartOperator(async () => cluster.failNext({ verb: 'list', kind: 'Namespace' }, 403, Infinity));
    await expect(module.get(CachedReader).list(Widget)).rejects.toThrow('forbidden to watch Namespace');
  });

  it('refuse a count that makes no sense, and scaling without shards', async () => {
    const { app } = watchfulApp();
    await expect(start(app, { replicas: 0 })).rejects.toThrow('The number of replicas is 0.');
    await expect(start(app, { shards: 1.5 })).rejects.toThrow('`shards` is 1.5.');
    await expect((await start(app, {})).scale(2)).rejects.toThrow('Give `replicas` or `shards` to start().');
  });
});
