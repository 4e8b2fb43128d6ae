import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { KubeConfig } from '@kubernetes/client-node';
import { describe, expect, it, jest } from '@jest/globals';
import { KubeClient, type Operator, type OperatorOptions } from 'kubewright';
import { ConfigMap, Event, Lease, Role, RoleBinding, ServiceAccount } from 'kubewright/kinds';
import { provideBinaries } from '../../packages/testing/src/control-plane/provide.js';
import { Workspace } from '../../packages/testing/src/control-plane/workspace.js';
import { onBench, openBench, type Bench } from '../support/benches/bench.js';
import { sharedCluster } from '../support/cluster.js';
import { controller, dependent, gate } from '../support/fixtures/declare.js';
import { eventually } from '../support/eventually.js';
import { startProxy, type ApiProxy, type ProxiedRequest } from '../support/proxy/proxy.js';
import { Replica } from '../support/benches/replica.js';
import { Widget } from '../support/fixtures/widgets.js';

jest.setTimeout(120_000);

const LEASES = { path: '/leases' };
const DURATION = 4000;
const SHORT = { leaseDuration: DURATION, renewDeadline: 3000, retryPeriod: 250 };
const LONG = { leaseDuration: 60_000, renewDeadline: 40_000, retryPeriod: 250 };

const ticker = controller(
  {},
  { reconcile: ({ status }) => ({ status: { text: 'local', ticks: (status?.ticks ?? 0) + 1 }, requeueAfter: '1s' }) },
);

function electing(bench: Bench, identity: string, timings = SHORT): OperatorOptions {
  return { leaderElection: { name: 'lock', namespace: bench.namespace, identity, ...timings } };
}

/** The child leads, and a standby runs in this process. */
function withTwoReplicas(
  timings: typeof SHORT,
  test: (bench: Bench, child: Replica, local: Operator) => Promise<void>,
) {
  return onBench(async (bench) => {
    const options = { ...electing(bench, 'child', timings), namespaces: [bench.namespace] };
    const child = new Replica(await startProxy(bench.cluster), options);
    try {
      await bench.create('a');
      await child.says('Started');
      await servedBy(bench, 'child');
      await test(bench, child, (await bench.start([ticker], electing(bench, 'local', timings))).operator);
    } finally {
      await child.close();
    }
  });
}

const servedBy = (bench: Bench, text: string): Promise<void> =>
  eventually(async () => expect((await bench.get('a')).status?.text).toBe(text));
const leaseOf = async (bench: Bench) => (await bench.get('lock', Lease)).spec!;
const leads = (operator: Operator, leading = true): Promise<void> =>
  eventually(() => expect(operator.health().leading).toBe(leading));
const workOf = (proxy: ApiProxy): ProxiedRequest[] => proxy.writes.filter(({ path }) => !path.includes('/leases'));

/** Waits until a candidate's requests for the Lease span this long. */
function keepsAsking(proxy: ApiProxy, milliseconds: number): Promise<void> {
  const span = (times: number[]): number => times.at(-1)! - times[0]!;
  const check = (): void => expect(span(proxy.matching(LEASES).map(({ at }) => at))).toBeGreaterThan(milliseconds);
  return eventually(check, { timeout: 60_000 });
}

describe('replicas in separate processes', () => {
  it.concurrent(
    'L1: a leader that cannot renew starts no write once the Lease has moved',
    withTwoReplicas(SHORT, async (bench, child, local) => {
      expect(local.health()).toEqual({ live: true, ready: true, leading: false, problems: [] });
      expect(workOf(bench.proxy)).toEqual([]);

      const fault = child.proxy.refuse(LEASES);
      await servedBy(bench, 'local');
      fault.release();
      await child.says('Standing by: local');

      const moved = bench.proxy.writes.find(({ path, query }) => path.includes('/leases') && !query.dryRun)!;
      expect(workOf(child.proxy).filter(({ at }) => at > moved.at)).toEqual([]);
      expect(await leaseOf(bench)).toMatchObject({ holderIdentity: 'local', leaseTransitions: 1 });

      await local.stop();
      await servedBy(bench, 'child');
    }),
  );

  it.concurrent(
    'L2: somebody leads again within two periods, after every request for the Lease has hung for three',
    withTwoReplicas(SHORT, async (bench, child, local) => {
      const proxies = [bench.proxy, child.proxy];
      const faults = proxies.map((proxy) => proxy.hold(LEASES, { times: Infinity }));
      bench.proxy.clear();
      await child.says('no longer leads');
      await keepsAsking(bench.proxy, 3 * DURATION);
      expect(local.health()).toMatchObject({ leading: false, problems: [expect.stringContaining('no answer')] });

      const { ticks } = (await bench.get('a')).status!;
      for (const proxy of proxies) proxy.clear();
      const mended = performance.now();
      for (const fault of faults) fault.release();

      await eventually(async () => expect((await bench.get('a')).status!.ticks).toBeGreaterThan(ticks!));
      expect(Math.min(...proxies.flatMap(workOf).map(({ at }) => at)) - mended).toBeLessThan(2 * DURATION);
    }),
  );

  it.concurrent(
    'L3: on a doubled SIGTERM the run finishes under a renewed Lease, the standby takes over, and the process ends',
    withTwoReplicas(LONG, async (bench, child) => {
      await bench.create('slow');
      await child.says('Holding');

      child.child.kill('SIGTERM');
      child.proxy.clear();
      await keepsAsking(child.proxy, 1000);
      child.child.kill('SIGTERM');
      expect(await leaseOf(bench)).toMatchObject({ holderIdentity: 'child', leaseDurationSeconds: 60 });
      child.child.stdin.write('\n');
      await child.says('Stopped');
      child.child.kill('SIGINT');

      await servedBy(bench, 'local');
      expect(await child.ended).toEqual([0, null]);
      const { writes } = child.proxy;
      expect(writes).toContainEqual(
        expect.objectContaining({ path: expect.stringMatching(/slow.status$/), status: 200 }),
      );
      expect(writes.at(-1)!.body).toMatchObject({ kind: 'Lease', spec: { holderIdentity: '' } });
    }),
  );

  it.concurrent(
    'a leader that wakes from SIGSTOP sends nothing, not even a write that was waiting out a 429',
    withTwoReplicas(SHORT, async (bench, child) => {
      const busy = { status: 429, headers: { 'retry-after': '1' } };
      await child.proxy.answer({ path: '/configmaps' }, busy, { times: 5 }).reached(5);
      child.child.kill('SIGUSR2');
      await servedBy(bench, 'local');
      child.proxy.clear();

      child.child.kill('SIGCONT');

      await child.says('Standing by: local');
      await keepsAsking(child.proxy, 1000);
      expect(workOf(child.proxy)).toEqual([]);
    }),
  );
});

describe('a new term', () => {
  it.concurrent(
    "begins from its predecessor's last write, though its own watch is silent",
    onBench(async (bench) => {
      const seen: unknown[] = [];
      const first = await bench.start(
        [controller({}, { reconcile: ({ spec }) => ({ status: { text: spec.text } }) })],
        {
          ...electing(bench, 'first', LONG),
          kubeConfig: bench.cluster.kubeConfig,
        },
      );
      await bench.create('a', { text: 'old' });
      await servedBy(bench, 'old');
      const reader = controller({}, { reconcile: ({ status }) => void seen.push(status?.text) });
      await bench.start([reader], electing(bench, 'second', LONG));
      await eventually(() => expect(bench.proxy.openWatches()).toHaveLength(1));
      bench.proxy.freezeWatches();
      await bench.client.patch(Widget, 'a', { spec: { text: 'new' } });
      await servedBy(bench, 'new');

      await first.operator.stop();

      await eventually(() => expect(seen[0]).toBe('new'));
    }),
  );

  it.concurrent(
    'serves the other objects, and leaves one alone until its run of the last term has returned',
    onBench(async (bench) => {
      const finish = gate();
      const signals: AbortSignal[] = [];
      const stubborn = controller(
        {},
        {
          reconcile: async ({ metadata }, ctx) =>
            void (metadata.name === 'a' && signals.push(ctx.signal) && (await finish)),
        },
      );
      const { operator } = await bench.start([stubborn], electing(bench, 'only', LONG));
      expect(bench.proxy.matching({ path: '/widgets', watch: false })).toHaveLength(1);
      await bench.create('a');
      await eventually(() => expect(signals).toHaveLength(1));

      await bench.client.patch(Lease, 'lock', { spec: { holderIdentity: 'other' } });
      await leads(operator, false);
      expect(signals[0]!.aborted).toBe(true);
      await bench.client.patch(Lease, 'lock', { spec: { holderIdentity: '' } });
      await bench.create('b');
      await bench.ready('b');
      expect(signals).toHaveLength(1);

      finish.open();
      await bench.ready('a');
      expect(signals).toHaveLength(2);
    }),
  );
});

describe('the injected client of a standby', () => {
  it.concurrent(
    'writes in onModuleInit, and from then on only reads and asks',
    onBench(async (bench) => {
      await bench.client.create(Lease, { metadata: { name: 'lock' }, spec: { holderIdentity: 'other' } });
      const write = (client: KubeClient, name: string) =>
        client.create(ConfigMap, { metadata: { name, namespace: bench.namespace } });
      const useFactory = (client: KubeClient) => ({
        onModuleInit: () => write(client, 'init'),
        onModuleDestroy: () => write(client, 'destroy'),
      });
      const providers = [{ provide: 'seeder', useFactory, inject: [KubeClient] }];
      const { operator } = await bench.start({ controllers: [ticker], providers }, electing(bench, 'me', LONG));
      const client = operator.get(KubeClient);

      await expect(write(client, 'standby')).rejects.toThrow(`does not hold Lease ${bench.namespace}/lock`);
      expect(await client.list(ConfigMap, { namespace: bench.namespace })).toHaveLength(1);
      await client.request('POST', '/apis/authentication.k8s.io/v1/selfsubjectreviews', {});
      await operator.stop();

      expect((await bench.client.list(ConfigMap)).map(({ metadata }) => metadata.name)).toEqual(['init']);
      expect(await leaseOf(bench)).toEqual({ holderIdentity: 'other' });
    }),
  );
});

describe('kube-controller-manager', () => {
  (sharedCluster().hasGarbageCollector ? it.concurrent : it.skip)(
    'respects our Lease and takes it once released, and we respect its Lease and take it once expired',
    onBench(async (bench) => {
      const { controllerManager } = await provideBinaries({ env: process.env, onProgress: () => undefined });
      const workspace = await Workspace.create(join(tmpdir(), 'kubewright-contender-'), () => undefined);
      const proxy = await startProxy(bench.cluster);
      try {
        const first = await bench.start([ticker], electing(bench, 'first'));
        const args = [
          `--kubeconfig=${proxy.kubeconfigPath}`,
          // It looks after nodes, of which there are none.
          '--controllers=ttl',
          '--secure-port=0',
          '--leader-elect-resource-name=lock',
          `--leader-elect-resource-namespace=${bench.namespace}`,
          '--leader-elect-lease-duration=5s',
          '--leader-elect-renew-deadline=4s',
          '--leader-elect-retry-period=250ms',
        ];
        const contender = workspace.run({ name: 'contender', file: controllerManager!, args, env: {} });
        await keepsAsking(proxy, DURATION + 1000);
        expect(await leaseOf(bench)).toMatchObject({ holderIdentity: 'first', leaseTransitions: 0 });

        await first.operator.stop();
        await eventually(async () => expect(await leaseOf(bench)).toMatchObject({ leaseTransitions: 1 }));
        bench.proxy.clear();
        const { operator } = await bench.start([ticker], electing(bench, 'second'));
        await keepsAsking(bench.proxy, 6000);
        expect(await leaseOf(bench)).toMatchObject({ leaseDurationSeconds: 5, leaseTransitions: 1 });

        await contender.stop('SIGKILL');
        const last = await leaseOf(bench);
        await leads(operator);
        const taken = await leaseOf(bench);
        expect(taken).toMatchObject({ holderIdentity: 'second', leaseTransitions: 2 });
        expect(Date.parse(String(taken.acquireTime)) - Date.parse(String(last.renewTime))).toBeGreaterThanOrEqual(5000);
      } finally {
        await workspace.close();
        await proxy.stop();
      }
    }),
  );
});

describe('installs that have only Roles', () => {
  const WORK = [
    { apiGroups: ['bench.example.com'], resources: ['widgets'], verbs: ['get', 'list', 'watch', 'patch'] },
    { apiGroups: ['bench.example.com'], resources: ['widgets/status'], verbs: ['patch'] },
    { apiGroups: ['bench.example.com'], resources: ['widgets/finalizers'], verbs: ['update'] },
    { apiGroups: [''], resources: ['configmaps'], verbs: ['get', 'list', 'watch', 'create', 'patch', 'delete'] },
    { apiGroups: [''], resources: ['events'], verbs: ['create', 'patch'] },
  ];
  const onLeases = (...verbs: string[]) => [{ apiGroups: ['coordination.k8s.io'], resources: ['leases'], verbs }];

  async function grant(bench: Bench, name: string, rules: typeof WORK, namespace = bench.namespace): Promise<void> {
    const metadata = { name, namespace };
    await bench.client.create(Role, { metadata, rules });
    await bench.client.create(RoleBinding, {
      metadata,
      roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'Role', name },
      subjects: [{ kind: 'ServiceAccount', name: 'operator', namespace: bench.namespace }],
    });
  }

  /** A kubeconfig like a pod's: an account with no rights yet, and the bench's namespace as its own. */
  async function accountOf(bench: Bench): Promise<KubeConfig> {
    const { namespace, cluster, proxy } = bench;
    await bench.client.create(ServiceAccount, { metadata: { name: 'operator' } });
    const path = `/api/v1/namespaces/${namespace}/serviceaccounts/operator/token`;
    const { body } = await cluster.request<{ status: { token: string } }>('POST', path, {});
    const kubeConfig = new KubeConfig();
    kubeConfig.loadFromClusterAndUser(proxy.kubeConfig.getCurrentCluster()!, { name: 'sa', token: body.status.token });
    kubeConfig.contexts = kubeConfig.contexts.map((context) => ({ ...context, namespace }));
    return kubeConfig;
  }

  it.concurrent('both lead at once, each on its own Lease and in its own namespaces, and meet no 403', async () => {
    const page = dependent({ name: 'page', resource: ConfigMap }, { desired: () => ({ data: { a: 'b' } }) });
    const app = controller({ dependents: [page] }, { reconcile: (_widget, ctx) => ctx.events.normal('Seen', 'Seen.') });
    const benches = await Promise.all([openBench(), openBench()]);
    const serve = async (bench: Bench): Promise<Operator> => {
      const namespaces = [bench.namespace, await bench.cluster.createNamespace()];
      await grant(bench, 'election', onLeases('get', 'create', 'update'));
      for (const namespace of namespaces) await grant(bench, 'work', WORK, namespace);
      const env = { KUBEWRIGHT_LEASE: 'lock', KUBEWRIGHT_NAMESPACES: namespaces.join(',') };
      const { operator } = await bench.start([app], { kubeConfig: await accountOf(bench), namespaces: undefined, env });
      for (const namespace of namespaces) {
        await bench.create('a', {}, { namespace });
        await eventually(async () => expect(await bench.client.list(Event, { namespace })).toHaveLength(1));
        expect(await bench.client.get(ConfigMap, 'a', { namespace })).toMatchObject({ data: { a: 'b' } });
      }
      await bench.ready('a');
      expect(bench.proxy.requests.filter(({ status }) => status === 403)).toEqual([]);
      await expect(operator.get(KubeClient).list(Widget)).rejects.toMatchObject({ code: 403 });
      return operator;
    };
    try {
      const operators = await Promise.all(benches.map(serve));
      const healthy = { live: true, ready: true, leading: true, problems: [] };
      expect(operators.map((operator) => operator.health())).toEqual([healthy, healthy]);
      expect(await leaseOf(benches[0])).toMatchObject({ leaseDurationSeconds: 15 });
    } finally {
      await Promise.all(benches.map((bench) => bench.close()));
    }
  });

  it.concurrent(
    'a standby that could not write the Lease says so once, with the fix, and is ready when it is granted',
    onBench(async (bench) => {
      await bench.client.create(Lease, { metadata: { name: 'lock' }, spec: { holderIdentity: 'other' } });
      await grant(bench, 'work', [...WORK, ...onLeases('get')]);
      const options = { ...electing(bench, 'me', LONG), kubeConfig: await accountOf(bench) };
      const { operator } = await bench.start([ticker], options);
      const fix = expect.stringContaining(`Grant the operator's account 'get', 'create' and 'update' on 'leases'`);
      expect(operator.health()).toMatchObject({ ready: false, problems: [fix] });
      await keepsAsking(bench.proxy, 1000);

      await grant(bench, 'election', onLeases('create', 'update'));

      await eventually(() => expect(operator.health()).toMatchObject({ ready: true, leading: false }));
      expect(bench.logged('warn').filter((line) => line.includes('Lease'))).toEqual([fix]);
    }),
  );
});
