import { expect, it } from '@jest/globals';
import type { ClusterRef, Context } from 'kubewright';
import { ConfigMap, Secret } from 'kubewright/kinds';
import { startControlPlane } from 'kubewright/testing';
import { conditionOf, onBench, type Bench } from '../../../../../../test/support/benches/bench.js';
import { crdOf, manifest, widgetBundle } from '../../../../../../test/support/fixtures/bundles.js';
import { clusterOf, type Cluster } from '../../../../../../test/support/cluster.js';
import { controller, moduleOf } from '../../../../../../test/support/fixtures/declare.js';
import { configMap } from '../../../../../../test/support/fixtures/dependents.js';
import { eventually } from '../../../../../../test/support/eventually.js';
import {
  applyAll,
  kubeConfigOf,
  startUnderGeneratedRoles,
} from '../../../../../../test/support/benches/generated-roles.js';
import { startProxy, type ApiProxy } from '../../../../../../test/support/proxy/proxy.js';
import { Widget } from '../../../../../../test/support/fixtures/widgets.js';
import { systemClock } from '../../../base/clock.js';
import { messageOf } from '../../../base/errors.js';

const RBAC = 'rbac.authorization.k8s.io';
const UNREACHABLE = 'ClusterUnreachable';
const cluster = ({ spec }: Widget): ClusterRef => (spec.free?.cluster as ClusterRef | undefined) ?? { secret: 'edge' };

/** Puts the kubeconfig of a new administrator of `edge` into the Secret, and gives its Authorization header. */
async function grant(bench: Bench, edge: Cluster, proxy: ApiProxy, name: string): Promise<string> {
  const account = { name, namespace: 'default' };
  await applyAll(edge, [
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata: account },
    {
      apiVersion: `${RBAC}/v1`,
      kind: 'ClusterRoleBinding',
      metadata: { name },
      roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name: 'cluster-admin' },
      subjects: [{ kind: 'ServiceAccount', ...account }],
    },
  ]);
  const kubeConfig = await kubeConfigOf(edge, account, proxy.kubeConfig);
  await bench.client.apply(Secret, {
    metadata: { name: 'edge' },
    stringData: { kubeconfig: kubeConfig.exportConfig() },
  });
  return `Bearer ${kubeConfig.getCurrentUser()!.token}`;
}

/** The shared control plane by another way, so that it can stand for a second cluster. */
function withSecondWay(test: (bench: Bench, proxy: ApiProxy) => Promise<void>): () => Promise<void> {
  return onBench(async (bench) => {
    const proxy = await startProxy(bench.cluster);
    try {
      await test(bench, proxy);
    } finally {
      proxy.releaseAll();
      await bench.stop();
      await proxy.stop();
    }
  });
}

it(
  'converges in a second control plane, repairs drift, outlasts an outage and a new credential, moves, and cleans up',
  withSecondWay(async (bench, home) => {
    const plane = await startControlPlane({ onProgress: () => undefined });
    const edge = clusterOf(plane);
    const proxy = await startProxy(edge);
    try {
      const { namespace } = bench;
      const path = (name: string) => `/api/v1/namespaces/${namespace}/configmaps/${name}`;
      const textIn = async (where: Cluster, name = 'a') =>
        (await where.request<{ data?: { text: string } }>('GET', path(name))).body.data?.text;
      const drifts = async () => {
        await edge.request('PATCH', path('a'), { data: { text: 'drifted' } });
        await eventually(async () => expect(await textIn(edge)).toBe('one'));
      };
      await edge.request('POST', '/api/v1/namespaces', { metadata: { name: namespace } });
      const first = await grant(bench, edge, proxy, 'first');
      const dependents = [configMap({ cluster }), widgetBundle({ cluster })];
      const rbac = [{ apiGroups: [''], resources: ['secrets'], verbs: ['list', 'watch'] }];
      const app = moduleOf({ controllers: [controller({ dependents, rbac })] });
      const options = { clusters: { home: home.kubeConfig }, allowedServers: [proxy.server] };
      const { operator, runtime } = await startUnderGeneratedRoles(bench, app, options);

      const manifests = [manifest('edge.example.com/v1/Dial', 'x'), crdOf('edge.example.com', 'Dial')];
      await bench.create('a', { text: 'one' });
      await bench.create('b', { text: 'two', free: { manifests } });
      await Promise.all([bench.ready('a'), bench.ready('b')]);
      const dial = `/apis/edge.example.com/v1/namespaces/${namespace}/dials/x`;
      expect([await textIn(edge), await textIn(bench.cluster), (await edge.request('GET', dial)).status]).toEqual([
        'one',
        undefined,
        200,
      ]);
      await eventually(() => expect(proxy.openWatches({ path: '/configmaps' })).toHaveLength(1));
      await drifts();
      const explanation = await runtime.explain(new URLSearchParams({ kind: 'Widget', name: 'a', namespace }));
      expect(JSON.stringify(explanation)).toContain(`It is in the cluster of Secret ${namespace}/edge.`);

      const meanwhile = async () => {
        const { message } = await bench.ready('a', UNREACHABLE);
        expect(message).not.toContain('127.0.0.1');
        await bench.client.delete(Widget, 'b');
        await bench.create('c', { free: { cluster: 'home' } });
        await Promise.all([bench.ready('c'), bench.ready('b', UNREACHABLE)]);
        expect(operator.health().ready).toBe(true);
      };
      await plane.restartApiServer({ kill: true, meanwhile });
      await Promise.all([bench.ready('a'), bench.gone('b')]);
      expect([await textIn(edge), await textIn(edge, 'b'), (await edge.request('GET', dial)).status]).toEqual([
        'one',
        undefined,
        404,
      ]);

      const second = await grant(bench, edge, proxy, 'second');
      expect(second).not.toBe(first);
      await eventually(() => expect(proxy.openWatches().map(({ headers }) => headers.authorization)).toEqual([second]));
      await edge.request('DELETE', `/apis/${RBAC}/v1/clusterrolebindings/first`);
      await drifts();

      await bench.client.patch(Widget, 'a', { spec: { free: { cluster: 'home' } } });
      await bench.ready('a');
      expect([await textIn(edge), await textIn(bench.cluster)]).toEqual([undefined, 'one']);
      await eventually(async () => expect([proxy.openWatches(), await proxy.connections()]).toEqual([[], 0]));

      await Promise.all(['a', 'c'].map((name) => bench.client.delete(Widget, name).then(() => bench.gone(name))));
      expect(await bench.client.list(ConfigMap, { labelSelector: 'kubewright.io/controller' })).toEqual([]);
      await eventually(() =>
        expect([...home.openWatches(), ...bench.proxy.openWatches({ path: 'secrets' })]).toEqual([]),
      );
    } finally {
      await bench.stop();
      await proxy.stop();
      await plane.stop();
    }
  }),
  240_000,
);

it.concurrent(
  'gives its slot away while a cluster does not answer, and tells of one that falls silent',
  withSecondWay(async (bench, proxy) => {
    const silence = proxy.hold({}, { times: Infinity });
    const clusters = { silent: proxy.kubeConfig, home: bench.proxy.kubeConfig };
    await bench.start([controller({ concurrency: 1, dependents: [configMap({ cluster })] })], { clusters });
    await bench.create('a', { free: { cluster: 'silent' } });
    await silence.reached();
    await bench.create('b', { free: { cluster: 'home' } });
    await bench.ready('b');
    expect(conditionOf(await bench.get('a'), 'Ready')).toBeUndefined();
    silence.release();
    await bench.ready('a');

    const again = proxy.hold({}, { times: Infinity });
    await bench.client.patch(Widget, 'a', { spec: { text: 'new' } });
    expect((await bench.ready('a', UNREACHABLE)).message).toContain('It does not answer');
    again.release();
    await bench.ready('a');
  }),
  90_000,
);

it.concurrent.each([undefined, 2])(
  'sends no write once the Lease at home has run out, with shards: %s',
  (shards) =>
    withSecondWay(async (bench, proxy) => {
      let skipped = 0;
      let refusal: string | undefined;
      const clock = { ...systemClock, now: () => systemClock.now() + skipped };
      const reconcile = async (_: Widget, ctx: Context<Widget>) => {
        if (skipped > 0) return;
        const client = await ctx.cluster('edge');
        await client.create(ConfigMap, { metadata: { name: 'before' } });
        // As after a long pause of the process: the Lease has run out, and no timer has fired yet.
        skipped = 60_000;
        refusal = await client.create(ConfigMap, { metadata: { name: 'after' } }).then(() => 'none', messageOf);
      };
      const leaderElection = { name: 'lease', namespace: bench.namespace, shards };
      await bench.start([controller({}, { reconcile })], {
        clock,
        leaderElection,
        clusters: { edge: proxy.kubeConfig },
      });
      await bench.create('a');

      await eventually(() => expect(refusal).toMatch(/lead|Lease|shard/));
      expect(proxy.writes).toHaveLength(1);
    })(),
  60_000,
);
