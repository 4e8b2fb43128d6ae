import { describe, expect, it } from '@jest/globals';
import { healthOf, hold, type Context, type Manifest } from 'kubewright';
import { ConfigMap, Deployment, HorizontalPodAutoscaler, Namespace, Secret } from 'kubewright/kinds';
import { explore, type TestCluster } from 'kubewright/testing';
import { change, exploring, remove } from '../../../../../../test/explore/operator.js';
import { crdOf, inventoryOf, manifest, widgetBundle } from '../../../../../../test/support/fixtures/bundles.js';
import { anyKind, controller } from '../../../../../../test/support/fixtures/declare.js';
import { configMap, workload } from '../../../../../../test/support/fixtures/dependents.js';
import { inMemory, type MemoryBench } from '../../../../../../test/support/benches/memory-bench.js';
import { Widget } from '../../../../../../test/support/fixtures/widgets.js';

const INVENTORY = 'kubewright.io/inventory';
const config = manifest('v1/ConfigMap', 'x');
const secret = manifest('v1/Secret', 'x');
const inDefault = { version: 'v1', namespaces: ['default'] };

/** Gives the message of `Ready`. */
async function desire(
  bench: MemoryBench,
  manifests: unknown[],
  reason?: string,
  name = 'a',
): Promise<string | undefined> {
  await bench.client.apply(Widget, { metadata: { name }, spec: { free: { manifests } } });
  await bench.idle();
  return (await bench.ready(name, reason)).message;
}

const deletions = (bench: MemoryBench): string[] => bench.writes.filter((write) => write.startsWith('DELETE'));

describe('a dependent of any kind', () => {
  it(
    'refuses a bad manifest by its cause, and then neither writes nor prunes',
    inMemory(async (bench) => {
      await bench.start([controller({ dependents: [widgetBundle({ continueOnError: true })] })]);
      await desire(bench, [secret]);
      const cases: [unknown, string][] = [
        [null, 'Manifest 2 of those that desired() returned is null. Leave out empty YAML documents'],
        ['kind: Secret', 'is text. Parse it'],
        [[config], 'is a nested list'],
        [{ kind: 'Secret', metadata: { name: 'y' } }, '"y", needs an `apiVersion` and a `kind`'],
        [manifest('../v1/Secret', 'y'), 'the apiVersion "../v1" and the kind "Secret", which no server can serve'],
        [manifest('/v1/Secret', 'y'), 'which no server can serve'],
        [manifest('v1/List', '', { items: [config] }), 'returned ConfigMap default/x twice'],
        [manifest('bench.example.com/v1/Widget', 'a'), 'which is the primary itself'],
      ];
      for (const [bad, message] of cases)
        expect(await desire(bench, [config, bad], 'ReconcileFailed')).toContain(message);

      expect([await bench.client.get(ConfigMap, 'x'), deletions(bench)]).toEqual([undefined, []]);
    }),
  );

  it(
    'writes the rest beside a kind that is not served, and does not prune the object that it may stand for',
    inMemory(async (bench) => {
      await bench.start([controller({ dependents: [widgetBundle({ continueOnError: true })] })]);
      await desire(bench, [secret]);

      const message = await desire(bench, [manifest('v2/Secret', 'x'), config], 'ReconcileFailed');
      expect(message).toContain('The server does not serve Secret in v2');
      const crd = crdOf('example.com', 'Dial');
      expect(await desire(bench, [manifest('example.com/v2/Dial', 'x'), crd], 'ReconcileFailed')).toContain(
        'dials.example.com does not serve example.com/v2',
      );

      expect([(await bench.get('x', ConfigMap)).kind, deletions(bench)]).toEqual(['ConfigMap', []]);
    }),
  );

  it(
    'shares one watch among primaries, from the first use of its kind until the last',
    inMemory(async (bench) => {
      const { cache } = await bench.start([controller({ dependents: [widgetBundle()] })]);
      const watched = () => cache.informers.map(({ target }) => target.kind.kind);
      expect(watched()).toEqual(['Widget']);

      await desire(bench, [secret, config]);
      await desire(bench, [manifest('v1/Secret', 'y')], undefined, 'b');
      expect(watched()).toEqual(['Widget', 'Secret', 'ConfigMap']);
      await desire(bench, []);
      expect([watched(), (await bench.get('a')).metadata.annotations]).toEqual([['Widget', 'Secret'], undefined]);
      await bench.client.delete(Widget, 'b');
      await bench.idle();
      expect(watched()).toEqual(['Widget']);
    }),
  );

  it(
    'puts back a record that was dropped along with a manifest, and refuses a damaged one',
    inMemory(async (bench) => {
      await bench.start([controller({ dependents: [widgetBundle()] })]);
      await desire(bench, [secret, config]);
      const annotate = async (value: string | null, spec: object) => {
        await bench.client.patch(Widget, 'a', { metadata: { annotations: { [INVENTORY]: value } }, spec });
        await bench.idle();
      };

      await annotate(null, { free: { manifests: [config] } });
      expect([deletions(bench), inventoryOf(await bench.get('a'))]).toEqual([
        ['DELETE secrets/x'],
        { ConfigMap: inDefault },
      ]);

      await annotate(JSON.stringify({ widget: { kinds: { Secret: { version: '../v1', namespaces: [] } } } }), {
        size: 2,
      });
      expect((await bench.ready('a', 'ReconcileFailed')).message).toContain('is not as Kubewright wrote it');
    }),
  );

  it(
    'keeps an object whose manifest moves to another version, or to a dependent that declares its kind',
    inMemory(async (bench) => {
      const declared = configMap(
        {},
        { desired: ({ spec }) => ((spec.free?.manifests as unknown[]).length ? null : (config as never)) },
      );
      await bench.start([controller({ dependents: [widgetBundle(), declared] })]);
      await desire(bench, [config]);
      await desire(bench, []);
      expect((await bench.get('x', ConfigMap)).metadata.annotations).toMatchObject({
        'kubewright.io/dependent': 'config:ConfigMap/default/x',
      });

      const crd = crdOf('example.com', 'Dial') as Manifest & { spec: { versions: object[] } };
      crd.spec.versions.push({ ...crd.spec.versions[0], name: 'v2', storage: false });
      await desire(bench, [config, crd, manifest('example.com/v1/Dial', 'x')]);
      await desire(bench, [config, crd, manifest('example.com/v2/Dial', 'x')]);
      expect(inventoryOf(await bench.get('a'))).toMatchObject({ 'Dial.example.com': { version: 'v2' } });
      expect(deletions(bench)).toEqual([]);
    }),
  );

  it(
    'takes part in the workflow, and is read through the context',
    inMemory(async (bench) => {
      let passwords = 0;
      async function desired({ spec }: Widget, ctx: Context<Widget>) {
        if (spec.text === 'hold') return hold('Not yet.');
        const data = (await ctx.current(Secret, 'x'))?.data ?? { password: btoa(String(++passwords)) };
        return [manifest('v1/Secret', 'x', { data }), manifest('apps/v1/Deployment', 'x', { spec: workload([{}]) })];
      }
      const bundle = anyKind({ name: 'bundle' }, { desired, isReady: healthOf });
      const reconcile = (_: Widget, ctx: Context<Widget>) => ({
        status: {
          list: [...ctx.dependents(Deployment), ...ctx.dependents(HorizontalPodAutoscaler)].map(({ kind }) => kind),
        },
      });
      await bench.start([controller({ dependents: [bundle, configMap({ dependsOn: [bundle] })] }, { reconcile })]);

      expect(await desire(bench, [], 'DependentNotReady')).toContain("'bundle': Deployment default/x is not ready");
      expect(await bench.client.get(ConfigMap, 'a')).toBeUndefined();
      await bench.client.markRolledOut(Deployment, 'x');
      await bench.idle();
      await bench.get('a', ConfigMap);
      expect([(await bench.get('a')).status!.list, passwords]).toEqual([['Deployment'], 1]);

      await bench.client.patch(Widget, 'a', { spec: { text: 'hold' } });
      await bench.idle();
      expect([deletions(bench), Object.keys(inventoryOf(await bench.get('a'))!)]).toEqual([
        [],
        ['Deployment.apps', 'Secret'],
      ]);
    }),
  );

  it(
    'keeps a renamed ConfigMap until its own Deployment has rolled out, and explains that',
    inMemory(async (bench) => {
      const { runtime } = await bench.start([controller({ dependents: [widgetBundle({}, { isReady: healthOf })] })]);
      const using = (name: string) => [
        manifest('v1/ConfigMap', name),
        manifest('apps/v1/Deployment', 'x', { spec: workload([{ envFrom: [{ configMapRef: { name } }] }]) }),
      ];
      await desire(bench, using('old'), 'DependentNotReady');
      await desire(bench, using('new'), 'DependentNotReady');

      expect(deletions(bench)).toEqual([]);
      expect(
        await runtime.explain(new URLSearchParams({ kind: 'Widget', name: 'a', namespace: 'default' })),
      ).toMatchObject({
        controllers: [{ postponed: [{ action: 'delete', dependent: 'bundle', object: { name: 'old' } }] }],
      });
      await bench.client.markRolledOut(Deployment, 'x');
      await bench.idle();
      expect(deletions(bench)).toEqual(['DELETE configmaps/old']);
    }),
  );

  it(
    'removes a custom object before the controller that its finalizer needs, and the Namespace last',
    inMemory(async (bench) => {
      await bench.start([controller({ dependents: [widgetBundle()] })]);
      const guarded = {
        ...manifest('example.com/v1/Dial', ''),
        metadata: { name: 'x', finalizers: ['example.com/f'] },
      };
      const crd = crdOf('example.com', 'Dial');
      await desire(bench, [manifest('v1/Namespace', 'addon'), crd, config, guarded]);

      await bench.client.delete(Widget, 'a');
      await bench.idle();
      expect(deletions(bench)).toEqual(['DELETE dials/x']);
      const Dial = { group: 'example.com', version: 'v1', kind: 'Dial' } as never;
      await bench.client.patch(Dial, 'x', { metadata: { finalizers: null } });
      await bench.idle();

      expect(deletions(bench).slice(1)).toEqual([
        'DELETE configmaps/x',
        'DELETE customresourcedefinitions/dials.example.com',
        'DELETE namespaces/addon',
      ]);
      await bench.gone('a');
      await bench.gone('addon', Namespace);
    }),
  );

  it('leaks nothing, whatever fault strikes while kinds come and go', async () => {
    const elsewhere = (one: Manifest): Manifest => ({ ...one, metadata: { name: 'x', namespace: 'kube-public' } });
    const first = [manifest('example.com/v1/Dial', 'x'), crdOf('example.com', 'Dial'), elsewhere(secret)];
    const create = (cluster: TestCluster) =>
      cluster.create(Widget, { metadata: { name: 'a' }, spec: { free: { manifests: first } } });
    const swap = change({ free: { manifests: [elsewhere(config), manifest('v1/Namespace', 'addon')] } });

    const options = exploring(() => ({ options: { dependents: [widgetBundle()] } }), create, swap, remove);
    const { trials, failures } = await explore(options);

    expect(failures).toEqual([]);
    expect(trials).toBeGreaterThan(80);
  }, 120_000);
});
