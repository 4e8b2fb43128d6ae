import { describe, expect, it } from '@jest/globals';
import { TerminalError, hold, isAvailable, type Context } from 'kubewright';
import { ConfigMap, Job, Namespace, PersistentVolumeClaim, Secret, Service } from 'kubewright/kinds';
import { conditionOf, onBench, type Bench } from '../../../../../../test/support/benches/bench.js';
import { controller, dependent, external } from '../../../../../../test/support/fixtures/declare.js';
import {
  begin,
  configMap,
  configMapNames,
  isLabelledReady,
  labelReady,
  namedConfigMap,
  respec,
  settled,
  warning,
} from '../../../../../../test/support/fixtures/dependents.js';
import { eventually } from '../../../../../../test/support/eventually.js';
import { Widget } from '../../../../../../test/support/fixtures/widgets.js';

const claimSpec = { accessModes: ['ReadWriteOnce' as const], resources: { requests: { storage: '1Gi' } } };
const NO_RETRY = { initialDelay: '1h', maxDelay: '1h' } as const;

describe('hold()', () => {
  it.concurrent(
    'keeps a claim when the Secret behind its parent goes, and goes on when that is back',
    onBench(async (bench) => {
      const config = configMap(
        {},
        {
          desired: async ({ spec }, ctx) =>
            (await ctx.get(Secret, 'tls')) ? { data: { text: spec.text! } } : hold('The TLS Secret is missing.'),
        },
      );
      const claim = dependent(
        { name: 'data', resource: PersistentVolumeClaim, dependsOn: [config] },
        { desired: () => ({ spec: claimSpec }) },
      );
      let outcomes: unknown;
      const reconcile = (_: Widget, ctx: Context<Widget>) => void (outcomes = [config, claim].map(ctx.outcomeOf));
      await bench.client.create(Secret, { metadata: { name: 'tls' } });
      await begin(bench, controller({ dependents: [config, claim], reads: [Secret] }, { reconcile }), { text: 'one' });
      expect(bench.logged('warn')).toContainEqual(
        expect.stringMatching(/claims of dependent 'data'.*'config'.*shouldRetain/),
      );

      await bench.client.delete(Secret, 'tls');
      await settled(bench, 'DependentNotReady');
      const message = await respec(bench, { text: 'two' }, 'DependentNotReady');

      expect(message).toBe("Dependent 'config': The TLS Secret is missing.");
      expect(outcomes).toEqual([
        { state: 'held', message: 'The TLS Secret is missing.' },
        { state: 'held', message: "It waits for 'config'." },
      ]);
      expect((await bench.get('a', ConfigMap)).data).toEqual({ text: 'one' });
      await bench.client.create(Secret, { metadata: { name: 'tls' } });
      await settled(bench);
      expect((await bench.get('a', ConfigMap)).data).toEqual({ text: 'two' });
      expect(bench.writes.filter((write) => write.startsWith('DELETE'))).toEqual([]);
    }),
  );

  it.concurrent(
    'neither applies nor deletes an external dependent, and is refused inside a list',
    onBench(async (bench) => {
      const calls: string[] = [];
      const record = external(
        { name: 'record' },
        {
          desired: () => hold('No address yet.'),
          fetch: () => ({}),
          apply: () => void calls.push('apply'),
          delete: () => void calls.push('delete'),
        },
      );
      const list = configMap({}, { desired: ({ spec }) => (spec.text ? ([hold('x')] as never) : []) });
      await bench.start([controller({ dependents: [record, list] })]);
      await bench.create('a');

      expect(await settled(bench, 'DependentNotReady')).toBe("Dependent 'record': No address yet.");
      expect(await respec(bench, { text: 'x' }, 'ReconcileFailed')).toContain('put a hold() into its list');
      expect(calls).toEqual([]);
      expect(() => hold('')).toThrow('takes a message');
    }),
  );
});

it.concurrent(
  'says in Ready why each object waits or has failed, though isReady gives only a boolean',
  onBench(async (bench) => {
    const template = { spec: { restartPolicy: 'Never' as const, containers: [{ name: 'run', image: 'run:1' }] } };
    const jobs = dependent(
      { name: 'jobs', resource: Job },
      { desired: () => ['x', 'y'].map((name) => ({ metadata: { name }, spec: { template } })), isReady: isAvailable },
    );
    await bench.start([controller({ dependents: [jobs] })]);
    await bench.create('a');
    await settled(bench, 'DependentNotReady');
    const conditions = ['FailureTarget', 'Failed'].map((type) => ({
      type,
      status: 'True',
      reason: 'BackoffLimitExceeded',
      message: 'It gave up.',
    }));

    const status = { startTime: '2030-01-01T00:00:00Z', conditions };
    await bench.client.patch(Job, 'y', { status }, { subresource: 'status' });

    expect((await settled(bench, 'DependentFailed'))!.replaceAll(bench.namespace, 'ns').split('\n')).toEqual([
      "Dependent 'jobs': Job ns/x is not ready. It has not started.",
      "Dependent 'jobs': Job ns/y has failed. BackoffLimitExceeded: It gave up.",
    ]);
  }),
);

describe('continueOnError', () => {
  it.concurrent(
    'lets reconcile and later controllers run beside a Service with a typo, and holds back its descendants',
    onBench(async (bench) => {
      const metrics = dependent(
        { name: 'metrics', resource: Service, continueOnError: true },
        { desired: ({ spec }) => ({ spec: { ports: [{ name: spec.text, port: 80 }] } }) },
      );
      const dependents = [metrics, namedConfigMap('child', { dependsOn: [metrics] })];
      const reconcile = (_: Widget, ctx: Context<Widget>) => ({
        status: { a: ctx.outcomeOf(metrics).state, b: ctx.dependent(Service)?.spec?.ports?.[0]?.name },
      });
      const later = controller({ name: 'later' }, { reconcile: ({ spec }) => ({ status: { c: spec.text } }) });
      const { runtime } = await bench.start([controller({ dependents, retry: NO_RETRY }, { reconcile }), later]);
      await bench.create('a', { text: 'good' });
      await settled(bench);

      const message = await respec(bench, { text: 'Ty_po' }, 'ReconcileFailed');

      expect(message).toMatch(/Dependent 'metrics': .*Ty_po/);
      expect((await bench.get('a')).status).toMatchObject({ a: 'failed', b: 'good', c: 'Ty_po' });
      expect((await bench.get('child', ConfigMap)).data).toEqual({ text: 'good' });
      expect(await warning(bench, 'ReconcileFailed')).toContain('Ty_po');
      expect(await runtime.explain(new URLSearchParams({ kind: 'Widget', name: 'a' }))).toMatchObject({
        controllers: [{ failure: { reason: 'ReconcileFailed', attempts: 1 }, next: { reason: 'retry' } }, {}],
      });
    }),
  );

  it.concurrent(
    'retries a failed desired(), keeps its objects meanwhile, and shows it beside a failure of reconcile',
    onBench(async (bench) => {
      let broken = false;
      const flaky = configMap(
        { continueOnError: true },
        { desired: () => (broken ? Promise.reject(new Error('Down.')) : {}) },
      );
      const reconcile = ({ spec }: Widget): void => {
        if (spec.size === 2) throw new TerminalError('Too big.');
      };
      const retry = { initialDelay: '20ms', maxDelay: '300ms' } as const;
      await begin(bench, controller({ dependents: [flaky], retry }, { reconcile }));

      broken = true;
      await bench.client.patch(Widget, 'a', { spec: { size: 2 } });
      expect((await bench.ready('a', 'ReconcileFailed')).message).toBe("Too big.\nDependent 'config': Down.");
      await bench.client.patch(Widget, 'a', { spec: { size: 3 } });
      expect((await bench.ready('a', 'ReconcileFailed')).message).toBe("Dependent 'config': Down.");
      broken = false;

      await settled(bench);
      expect(bench.writes.filter((write) => write.startsWith('DELETE'))).toEqual([]);
    }),
  );

  /** A Secret in each namespace that the Widget names, and a ConfigMap there that depends on it. */
  async function spread(bench: Bench): Promise<[string, string, string]> {
    const namespaces = await Promise.all([1, 2, 3].map(() => bench.cluster.createNamespace('spread')));
    const desired = ({ spec }: Widget) =>
      spec.names!.map((namespace) => ({ metadata: { namespace, labels: { text: spec.text ?? 'none' } } }));
    const secrets = dependent({ name: 'secrets', resource: Secret, continueOnError: true }, { desired });
    const users = configMap({ name: 'users', dependsOn: [secrets], continueOnError: true }, { desired });
    const app = controller({ dependents: [secrets, users], namespaces: [bench.namespace], retry: NO_RETRY });
    await bench.start([app], { namespaces: [bench.namespace, ...namespaces] });
    return namespaces as never;
  }

  it.concurrent(
    'takes the credential from a revoked namespace while another has a clashing Secret',
    onBench(async (bench) => {
      const [revoked, clashing, added] = await spread(bench);
      await bench.client.create(Secret, { metadata: { name: 'a', namespace: clashing } });
      await bench.create('a', { names: [revoked] });
      await settled(bench);

      await respec(bench, { names: [clashing, added] }, 'OwnershipConflict');

      expect(await bench.client.get(Secret, 'a', { namespace: revoked })).toBeUndefined();
      expect(await bench.client.get(Secret, 'a', { namespace: added })).toBeDefined();
    }),
  );

  it.concurrent.each(['refuses a new object', 'is deleting the object'])(
    "does not keep a list's descendants from the others when a terminating namespace %s",
    (how) =>
      onBench(async (bench) => {
        const [ending, living] = await spread(bench);
        const there = { namespace: ending };
        const isNew = how === 'refuses a new object';
        await bench.create('a', { names: isNew ? [] : [ending] });
        await settled(bench);
        // It keeps the namespace terminating.
        const metadata = { name: 'slow', finalizers: ['example.com/slow'], ...there };
        await bench.client.create(ConfigMap, { metadata });
        if (!isNew) await bench.client.patch(Secret, 'a', { metadata: { finalizers: metadata.finalizers } }, there);
        await bench.client.delete(Namespace, ending);
        if (!isNew) await bench.client.delete(Secret, 'a', there);
        const probe = { metadata: { generateName: 'probe-', ...there } } as never;
        await eventually(() => expect(bench.client.create(ConfigMap, probe)).rejects.toThrow('being terminated'));

        await bench.client.patch(Widget, 'a', { spec: { names: [ending, living] } });

        await eventually(async () =>
          expect(await bench.client.get(ConfigMap, 'a', { namespace: living })).toBeDefined(),
        );
        await bench.idle();
        const ready = conditionOf(await bench.get('a'), 'Ready');
        expect(ready).toMatchObject({ status: 'False', message: expect.stringContaining(ending) });
      })(),
  );
});

describe('pruning', () => {
  function renamed(options: { continueOnError?: boolean } = {}) {
    const config = configMap(options, { desired: ({ spec }) => ({ metadata: { name: `config-${spec.text}` } }) });
    const between = namedConfigMap('between', { dependsOn: [config] });
    const user = namedConfigMap('user', { dependsOn: [between] }, { isReady: isLabelledReady });
    return controller({ dependents: [config, between, user], retry: NO_RETRY });
  }

  it.concurrent(
    'keeps an object under its old name until all that depends on it is ready, over a restart too',
    onBench(async (bench) => {
      await bench.start([renamed()]);
      await bench.create('a', { text: 'one' });
      await labelReady(bench, 'user');

      await respec(bench, { text: 'two' }, 'DependentNotReady');
      await bench.stop();
      await bench.start([renamed()]);
      await bench.idle();
      expect(await configMapNames(bench)).toEqual(['between', 'config-one', 'config-two', 'user']);

      await labelReady(bench, 'user');
      expect(await configMapNames(bench)).toEqual(['between', 'config-two', 'user']);
    }),
  );

  it.concurrent(
    'keeps it under continueOnError while its successor cannot be created',
    onBench(async (bench) => {
      await bench.start([renamed({ continueOnError: true })]);
      await bench.create('a', { text: 'one' });
      await labelReady(bench, 'user');

      await respec(bench, { text: 'Ty_po' }, 'ReconcileFailed');

      expect(await configMapNames(bench)).toContain('config-one');
    }),
  );

  it.concurrent(
    'keeps a claim that moves to a dependent which holds',
    onBench(async (bench) => {
      const claims = [0, 1].map((index) =>
        dependent(
          { name: `claims-${index}`, resource: PersistentVolumeClaim },
          {
            desired: ({ spec }) => {
              if (index === 1 && spec.size === 2) return hold('Not yet.');
              return (index === 0) === (spec.size === 1) ? [{ spec: claimSpec }] : [];
            },
          },
        ),
      );
      await begin(bench, controller({ dependents: claims }));

      await respec(bench, { size: 2 }, 'DependentNotReady');
      await respec(bench, { size: 3 });

      expect(bench.writes.filter((write) => write.startsWith('DELETE'))).toEqual([]);
    }),
  );
});
