import { describe, expect, it } from '@jest/globals';
import type { Context, JsonPatch, KubeObject } from 'kubewright';
import { ConfigMap, Deployment, Service } from 'kubewright/kinds';
import { buildCrd } from '../../packages/core/src/schema/crd.js';
import { schemaOf } from '../../packages/core/src/schema/define-resource.js';
import { onBench, type Bench } from '../support/benches/bench.js';
import { unique } from '../support/cluster.js';
import { controller, dependent, external, gate } from '../support/fixtures/declare.js';
import { begin, configMap, dependentWrites, namedConfigMap, respec, settled } from '../support/fixtures/dependents.js';
import { warning, workload } from '../support/fixtures/dependents.js';
import { eventually } from '../support/eventually.js';
import { Gadget, Widget } from '../support/fixtures/widgets.js';

// Faults of the same kinds as the numbered scenarios, each one step further.

const containerOf = async (bench: Bench) => (await bench.get('a', Deployment)).spec!.template.spec!.containers[0]!;

describe('an update that clashes with what is there', () => {
  for (const name of ['http', undefined]) {
    it.concurrent(
      `restores a Service port whose number was edited, in place (name: ${name})`,
      onBench(async (bench) => {
        const service = dependent(
          { name: 'service', resource: Service, onImmutableChange: 'recreate' },
          { desired: ({ spec }) => ({ spec: { ports: [{ name, port: 80, appProtocol: spec.text }] } }) },
        );
        await begin(bench, controller({ dependents: [service] }), { text: 'h2c' });

        const edited = await bench.client.patch(Service, 'a', [
          { op: 'replace', path: '/spec/ports/0/port', value: 81 },
        ]);
        await bench.idle();

        const repaired = await bench.get('a', Service);
        expect(repaired.metadata.uid).toBe(edited.metadata.uid);
        expect(repaired.spec!.ports).toMatchObject([{ port: 80, appProtocol: 'h2c' }]);
        await respec(bench, { text: null });
        expect((await bench.get('a', Service)).spec!.ports![0]!.appProtocol).toBeUndefined();
      }),
    );
  }

  it.concurrent(
    "restores a probe handler, an env value and a named port, and keeps others' additions",
    onBench(async (bench) => {
      const web = {
        ports: [{ name: 'http', containerPort: 80 }],
        env: [{ name: 'MODE', value: 'live' }],
        livenessProbe: { httpGet: { port: 80 } },
      };
      const server = dependent(
        { name: 'server', resource: Deployment },
        { desired: () => ({ spec: workload([web]) }) },
      );
      await begin(bench, controller({ dependents: [server] }));
      const at = (path: string) => `/spec/template/spec/containers/0/${path}`;
      const edits: JsonPatch = [
        { op: 'add', path: at('env/-'), value: { name: 'THEIRS', value: 'kept' } },
        { op: 'add', path: at('ports/-'), value: { name: 'metrics', containerPort: 9090 } },
        { op: 'replace', path: at('ports/0/containerPort'), value: 81 },
        { op: 'replace', path: at('livenessProbe'), value: { tcpSocket: { port: 80 } } },
        {
          op: 'replace',
          path: at('env/0'),
          value: { name: 'MODE', valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } },
        },
      ];

      await bench.client.patch(Deployment, 'a', edits);
      await settled(bench);

      const { ports, env, livenessProbe } = await containerOf(bench);
      expect(ports!.map(({ containerPort }) => containerPort)).toEqual([80, 9090]);
      expect(env).toEqual([...web.env, { name: 'THEIRS', value: 'kept' }]);
      expect([livenessProbe!.httpGet?.port, livenessProbe!.tcpSocket]).toEqual([80, undefined]);
      bench.proxy.clear();
      await bench.poke('a');
      expect([bench.writes, bench.logged('error')]).toEqual([[], []]);
    }),
  );

  it.concurrent(
    'changes a strategy to Recreate, empties a map, and then writes nothing after a restart',
    onBench(async (bench) => {
      const desired = ({ spec: { size } }: Widget) => ({
        spec: {
          ...workload([{ securityContext: size > 2 ? {} : { runAsUser: 1 } }]),
          ...(size > 1 && { strategy: { type: 'Recreate' } }),
        },
      });
      const gadget = dependent(
        { name: 'gadget', resource: Gadget },
        { desired: ({ spec }) => ({ spec: { free: spec.size > 2 ? {} : { x: 1 } } }) },
      );
      const app = controller({
        dependents: [dependent({ name: 'server', resource: Deployment }, { desired }), gadget],
      });
      await begin(bench, app);

      await respec(bench, { size: 2 });
      expect((await bench.get('a', Deployment)).spec!.strategy).toEqual({ type: 'Recreate' });
      await respec(bench, { size: 3 });
      expect((await containerOf(bench)).securityContext).toEqual({});
      expect((await bench.get('a', Gadget)).spec.free).toEqual({});

      await bench.stop();
      bench.proxy.clear();
      await bench.start([app]);
      await bench.idle();
      expect(bench.writes).toEqual([]);
    }),
  );

  it.concurrent(
    'removes nothing when the refusal is for a typo',
    onBench(async (bench) => {
      const desired = ({ spec }: Widget) => ({
        spec: workload([{ terminationMessagePolicy: spec.text, restartPolicy: spec.text }]),
      });
      await begin(
        bench,
        controller({ dependents: [dependent({ name: 'server', resource: Deployment }, { desired })] }),
      );
      const path = '/spec/template/spec/containers/0/workingDir';
      await bench.client.patch(Deployment, 'a', [{ op: 'add', path, value: '/theirs' }]);

      await bench.client.patch(Widget, 'a', { spec: { text: 'Typo' } });

      expect((await bench.ready('a', 'ReconcileFailed')).message).toContain('Typo');
      expect((await containerOf(bench)).workingDir).toBe('/theirs');
    }),
  );
});

describe('nothing is destroyed', () => {
  it.concurrent(
    'when a successor has the same external dependent',
    onBench(async (bench) => {
      const calls: string[] = [];
      const bucket = external(
        { name: 'bucket' },
        {
          desired: () => 'there',
          fetch: () => (calls.at(-1) === 'apply' ? 'there' : null),
          apply: () => void calls.push('apply'),
          delete: () => void calls.push('delete'),
        },
      );
      const tier = (name: string) =>
        controller(
          { name, onRelease: 'cleanup', dependents: [bucket] },
          { shouldHandle: ({ spec }) => spec.text === name },
        );
      await bench.start([tier('trial'), tier('prod')]);
      await bench.create('a', { text: 'trial' });
      await settled(bench);

      await respec(bench, { text: 'prod' });

      expect([calls, (await bench.get('a')).metadata.finalizers]).toEqual([['apply'], ['kubewright.io/prod']]);
    }),
  );

  for (const order of ['before', 'after']) {
    it.concurrent(
      `when a dependent moves to a controller that comes ${order} its old one`,
      onBench(async (bench) => {
        const [x, y] = [namedConfigMap('x'), namedConfigMap('y')];
        await begin(bench, controller({ dependents: [x, y] }));
        const { uid } = (await bench.get('y', ConfigMap)).metadata;
        await bench.stop();

        const both = [controller({ name: 'new', dependents: [y] }), controller({ dependents: [x] })];
        await bench.start(order === 'before' ? both : both.reverse());
        await settled(bench);

        expect((await bench.get('y', ConfigMap)).metadata).toMatchObject({
          uid,
          labels: { 'kubewright.io/controller': 'new' },
        });
      }),
    );
  }

  it.concurrent(
    'when the object is paused in the middle of the run that would prune',
    onBench(async (bench) => {
      const [reached, resume] = [gate(), gate()];
      const desired = async ({ spec }: Widget) => {
        if (spec.size === 1) return {};
        reached.open();
        await resume;
        return null;
      };
      await begin(bench, controller({ dependents: [configMap({}, { desired })] }));
      await bench.client.patch(Widget, 'a', { spec: { size: 2 } });
      await reached;

      await bench.client.patch(Widget, 'a', { metadata: { annotations: { 'kubewright.io/paused': 'true' } } });
      resume.open();

      await bench.idle();
      expect(dependentWrites(bench)).toEqual(['PATCH configmaps/a']);
    }),
  );

  it.concurrent(
    'when a dependent would be its own primary',
    onBench(async (bench) => {
      await bench.start([
        controller<KubeObject>({
          resource: ConfigMap,
          dependents: [configMap({ adopt: true }, { desired: () => ({}) }) as never],
        }),
      ]);
      await bench.client.create(ConfigMap, { metadata: { name: 'a' } });
      await eventually(() => expect(bench.logged('error')[0]).toContain('is the primary itself'));
      expect(bench.writesBesideEvents).toEqual([]);
    }),
  );

  it.concurrent(
    'when the watched version stops being served; a deletion is told once no version is',
    onBench(async (bench) => {
      const type = {
        ...Widget,
        group: `${unique('old')}.example.com`,
        version: 'v1',
        kind: 'Widget',
        plural: 'widgets',
      };
      const crd = buildCrd({ ...type, shortNames: [] }, schemaOf(Widget)!);
      await bench.cluster.installCrd(crd);
      const deleted: boolean[] = [];
      const reconcile = (_widget: Widget, ctx: Context<Widget>) => void deleted.push(ctx.isPrimaryResourceDeleted());
      await bench.start([controller({ resource: type, triggerReconcilerOnAllEvent: true }, { reconcile })]);
      await bench.client.create(type, { metadata: { name: 'a' }, spec: {} });
      await bench.ready('a', 'Reconciled', type);

      const [v1] = crd.spec.versions;
      const versions = [
        { ...v1, served: false },
        { ...v1, name: 'v2', storage: false },
      ];
      await bench.cluster.installCrd({ ...crd, spec: { ...crd.spec, versions } });
      bench.proxy.cutWatches();
      await eventually(() => expect(bench.proxy.matching({ path: /example\.com\/v2$/ })).not.toEqual([]));
      await bench.idle();
      expect(deleted).toEqual([false]);

      await bench.cluster.request(
        'DELETE',
        `/apis/apiextensions.k8s.io/v1/customresourcedefinitions/${crd.metadata.name}`,
      );
      await eventually(() => expect(deleted).toEqual([false, true]), { timeout: 30_000 });
    }),
  );
});

describe('work goes on', () => {
  it.concurrent(
    'in one namespace while another is forbidden',
    onBench(async (bench) => {
      bench.proxy.answer({ path: '/namespaces/forbidden/' }, { status: 403 }, { times: Infinity });
      const app = controller({ dependents: [configMap({ garbageCollected: false })] });
      await bench.start([app], { namespaces: ['forbidden', bench.namespace] });
      await bench.create('a');
      await bench.ready('a');

      await bench.client.delete(Widget, 'a');

      await bench.gone('a');
      expect(dependentWrites(bench)).toEqual(['PATCH configmaps/a', 'DELETE configmaps/a']);
    }),
  );

  it.concurrent(
    "with cleanup and dependents after an all-event reconciler has removed 'its' finalizer",
    onBench(async (bench) => {
      const cleaned: string[] = [];
      const reconcile = async ({ metadata }: Widget, ctx: Context<Widget>) =>
        void (await (metadata.deletionTimestamp ? ctx.removeFinalizer() : ctx.addFinalizer()));
      const options = (name: string) => ({ triggerReconcilerOnAllEvent: true, name });
      const elsewhere = unique('elsewhere');
      const far = configMap({}, { desired: () => ({ metadata: { name: elsewhere, namespace: 'default' } }) });
      const controllers = [
        controller(options('cleaning'), { reconcile, cleanup: () => void cleaned.push('cleanup') }),
        controller({ ...options('owning'), dependents: [far] }, { reconcile }),
      ];
      await bench.start(controllers, { namespaces: [bench.namespace, 'default'] });
      await bench.create('a');
      await settled(bench);

      await bench.client.delete(Widget, 'a');

      await bench.gone('a');
      expect(cleaned).toEqual(['cleanup']);
      expect(await bench.client.get(ConfigMap, elsewhere, { namespace: 'default' })).toBeUndefined();
    }),
  );
});

describe('no write is made', () => {
  it.concurrent(
    'for a primary that began to terminate during desired()',
    onBench(async (bench) => {
      const [reached, resume] = [gate(), gate()];
      const desired = async () => {
        reached.open();
        await resume;
        return {};
      };
      const { runtime } = await bench.start([
        controller({ dependents: [configMap({}, { desired })] }, { cleanup() {} }),
      ]);
      await bench.create('a');
      await reached;

      await bench.client.delete(Widget, 'a');
      await eventually(() => expect(runtime.kinds[0]!.view.list()[0]!.metadata.deletionTimestamp).toBeDefined());
      resume.open();

      await bench.gone('a');
      expect(dependentWrites(bench)).toEqual([]);
    }),
  );

  it.concurrent(
    'without end when an unstable desired() reads its own object',
    onBench(async (bench) => {
      const desired = async (_widget: Widget, ctx: Context<Widget>) => {
        await ctx.list(ConfigMap);
        return { data: { text: unique('t') } };
      };
      await bench.start([controller({ reads: [ConfigMap], dependents: [configMap({}, { desired })] })]);
      await bench.create('a');

      expect(await warning(bench, 'DependentFight')).toContain('not stable');
      await bench.idle();
      expect(dependentWrites(bench)).toHaveLength(6);
    }),
  );

  it.concurrent(
    'without end when a release drops the status that caused it',
    onBench(async (bench) => {
      let runs = 0;
      const isMigrated = ({ status }: Widget) => status?.phase === 'migrated';
      const migrate = () => ({ status: { phase: 'migrated', ticks: ++runs } });
      await bench.start([
        controller(
          { name: 'old', onRelease: 'cleanup' },
          { shouldHandle: (widget) => !isMigrated(widget), reconcile: migrate },
        ),
        controller({ name: 'next' }, { shouldHandle: isMigrated }),
      ]);
      await bench.create('a');

      expect(await warning(bench, 'ClaimFlapping')).toContain("'old'");
      await bench.idle();
      expect(runs).toBe(6);
    }),
  );
});
