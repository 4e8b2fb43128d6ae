import { describe, expect, it } from '@jest/globals';
import type { KubeObject, ResourceType } from 'kubewright';
import { ConfigMap, Pod, ResourceQuota, Service } from 'kubewright/kinds';
import { onBench, type Bench } from '../../../../../../test/support/benches/bench.js';
import { controller, dependent } from '../../../../../../test/support/fixtures/declare.js';
import { begin, respec } from '../../../../../../test/support/fixtures/dependents.js';
import { eventually } from '../../../../../../test/support/eventually.js';

type AnyType = ResourceType<KubeObject, unknown>;

/** Starts with one dependent under 'recreate'. Gives a function that desires another object, and waits for `Ready`. */
async function beginWith(bench: Bench, resource: AnyType, first: object) {
  const objects = [first];
  const desired = ({ spec }: { spec: { size: number } }) => objects[spec.size - 1];
  const it = dependent({ name: 'it', resource, onImmutableChange: 'recreate' }, { desired } as never);
  await begin(bench, controller({ dependents: [it] }));
  return (next: object, reason?: string) => respec(bench, { size: objects.push(next) }, reason);
}

/** No quota controller runs, so the usage is stated. Resolves once the server enforces it on this object. */
async function fillQuota(bench: Bench, path: string, object: object, hard: object, used: object): Promise<void> {
  const base = `/api/v1/namespaces/${bench.namespace}`;
  await bench.client.create(ResourceQuota, { metadata: { name: 'quota' }, spec: { hard: hard as never } });
  await bench.cluster.request('PATCH', `${base}/resourcequotas/quota/status`, { status: { hard, used } });
  await eventually(async () => {
    const probe = { ...object, metadata: { name: 'probe' } };
    const { body } = await bench.cluster.request('POST', `${base}/${path}?dryRun=All`, probe);
    expect(body.message).toContain('exceeded quota');
  });
}

const deletions = (bench: Bench): string[] => bench.writes.filter((write) => write.startsWith('DELETE'));
const balancer = (name: string, more: object = {}) => ({
  spec: {
    type: 'LoadBalancer',
    loadBalancerClass: `example.com/${name}`,
    externalTrafficPolicy: 'Local',
    ports: [{ port: 80 }],
    ...more,
  },
});
const pod = (command: string, cpu: string) => ({
  spec: { containers: [{ name: 'web', image: 'web:1', command: [command], resources: { requests: { cpu } } }] },
});

describe("'recreate', when the old object is in the way of the new one", () => {
  it.concurrent(
    'replaces a Service that holds the desired address, node port and health check port, but not for a mistake',
    onBench(async (bench) => {
      const desire = await beginWith(bench, Service, balancer('old'));
      const old = await bench.get('a', Service);
      const { clusterIP, clusterIPs, ports, healthCheckNodePort } = old.spec!;
      const held = { clusterIP, clusterIPs, ports, healthCheckNodePort };
      const other = await bench.client.create(Service, { metadata: { name: 'other' }, ...balancer('other') });
      const { nodePort } = ports![0]!;

      for (const mistake of [
        { sessionAffinity: 'Typo' },
        { ports: other.spec!.ports },
        { ports: [80, 81].map((port) => ({ name: `port-${port}`, port, nodePort })) },
        { externalTrafficPolicy: 'Cluster' },
        { ipFamilies: ['IPv6'] },
      ]) {
        await desire(balancer('new', { ...held, ...mistake }), 'ReconcileFailed');
        expect(deletions(bench)).toEqual([]);
      }
      await desire(balancer('new', held));

      const replaced = await bench.get('a', Service);
      expect(replaced.metadata.uid).not.toBe(old.metadata.uid);
      expect(replaced.spec).toEqual({ ...old.spec, loadBalancerClass: 'example.com/new' });
    }),
  );

  const map = (text: string, key = 'text') => ({ immutable: true, data: { [key]: text } });
  const twoPorts = { ports: [80, 81].map((port) => ({ name: `port-${port}`, port })) };
  const ports = { 'services.nodeports': '1', 'services.loadbalancers': '1', services: '1' };
  const quotas: [AnyType, string, object, object, object, object, object][] = [
    [
      ConfigMap,
      'configmaps',
      { 'count/configmaps': '1' },
      { 'count/configmaps': '1' },
      map('old'),
      map('new', 'not a key'),
      map('new'),
    ],
    [
      Service,
      'services',
      ports,
      ports,
      balancer('old', { externalTrafficPolicy: 'Cluster' }),
      balancer('new', twoPorts),
      balancer('new'),
    ],
    [
      Pod,
      'pods',
      { 'requests.cpu': '2' },
      { 'requests.cpu': '1500m' },
      pod('old', '1'),
      pod('new', '1600m'),
      pod('new', '1500m'),
    ],
  ];
  for (const [type, plural, hard, used, old, unfit, fitting] of quotas) {
    it.concurrent(
      `replaces an object that fills its quota, but not for one that would be refused anyway (${plural})`,
      onBench(async (bench) => {
        const desire = await beginWith(bench, type, old);
        const { uid } = (await bench.get('a', type)).metadata;
        await fillQuota(bench, plural, old, hard, used);

        await desire(unfit, 'ReconcileFailed');
        expect(deletions(bench)).toEqual([]);

        // The quota stays full until the test does the quota controller's job.
        expect(await desire(fitting, 'ReconcileFailed')).toContain('exceeded quota');
        expect(await bench.client.get(type, 'a')).toBeUndefined();
        await bench.client.delete(ResourceQuota, 'quota');
        await desire(fitting);
        expect((await bench.get('a', type)).metadata.uid).not.toBe(uid);
      }),
    );
  }

  it.concurrent(
    'keeps an object whose replacement a second quota would refuse, or if the quotas cannot be listed',
    onBench(async (bench) => {
      const desire = await beginWith(bench, Pod, pod('old', '1'));
      await fillQuota(bench, 'pods', pod('old', '1'), { pods: '1' }, { pods: '1' });
      const status = {
        hard: { 'requests.cpu': '1500m', 'count/secrets': '0' },
        used: { 'requests.cpu': '1', 'count/secrets': '1' },
      };
      const other = { metadata: { name: 'second' }, spec: { hard: status.hard }, status };
      // The server asks its quotas in no fixed order, so only the operator is told of this one.
      const listing = { method: 'GET', path: /resourcequotas$/ };
      const body = {
        metadata: { resourceVersion: '1' },
        items: [{ ...other, metadata: { ...other.metadata, uid: 'u', resourceVersion: '1' } }],
      };

      const refusal = bench.proxy.answer(listing, { status: 403 }, { times: Infinity });
      expect(await desire(pod('new', '1'), 'ReconcileFailed')).toContain("resources: ['resourcequotas']");
      bench.proxy.answer(listing, { status: 200, body }, { times: Infinity });
      refusal.release();
      expect(await desire(pod('new', '2'), 'ReconcileFailed')).toContain('would not fit into the ResourceQuota second');
      expect(deletions(bench)).toEqual([]);

      await desire(pod('new', '1500m'), 'ReconcileFailed');
      expect(deletions(bench)).toEqual(['DELETE pods/a']);
    }),
  );
});
