import { readFileSync } from 'node:fs';
import { expect, it } from '@jest/globals';
import { ConfigMap, Namespace, Secret } from 'kubewright/kinds';
import { explore, Test, type TestCluster } from 'kubewright/testing';
import { parse } from 'yaml';
import { Addon } from './addon.js';
import { AppModule } from './app.module.js';

const sample = parse(readFileSync('apps/addons/sample.yaml', 'utf8')) as Addon;
const start = { clusters: ['edge', 'spare'] };
const setUp = () => Test.createTestingModule({ imports: [AppModule] }).compile();

async function prepare(hub: TestCluster): Promise<void> {
  for (const name of start.clusters) {
    await hub.create(Secret, { metadata: { name }, stringData: { kubeconfig: hub.remote(name).kubeconfig } });
  }
}

it('installs the sample in another cluster, outlasts an outage, and cleans up', async () => {
  const module = await setUp();
  try {
    const hub = await module.start(start);
    const edge = hub.remote('edge');
    const scrape = () => edge.get(ConfigMap, 'scrape', { namespace: 'monitoring' });
    const ready = async () => (await hub.get(Addon, 'monitoring'))?.status?.conditions?.[0]?.reason;
    await prepare(hub);
    await hub.create(Addon, sample);
    await hub.settle();
    expect([await ready(), (await scrape())?.data]).toEqual(['Reconciled', { interval: '30s' }]);
    expect(await hub.get(Namespace, 'monitoring')).toBeUndefined();

    edge.cutOff();
    await edge.delete(ConfigMap, 'scrape', { namespace: 'monitoring' });
    await hub.settle();
    expect(await ready()).toBe('ClusterUnreachable');
    edge.reconnect();
    await hub.settle();
    expect([await ready(), (await scrape())?.data]).toEqual(['Reconciled', { interval: '30s' }]);

    await hub.delete(Addon, 'monitoring');
    await hub.settle();
    expect([await hub.get(Addon, 'monitoring'), await edge.get(Namespace, 'monitoring')]).toEqual([
      undefined,
      undefined,
    ]);
  } finally {
    await module.close();
  }
});

it('leaks nothing in any cluster, whatever fault strikes while an add-on is installed, moved and deleted', async () => {
  const { trials, failures } = await explore({
    setUp,
    start,
    prepare,
    async scenario(hub) {
      await hub.create(Addon, sample);
      await hub.settle();
      await hub.patch(Addon, 'monitoring', { spec: { kubeconfigSecret: 'spare' } });
      await hub.settle();
      await hub.delete(Addon, 'monitoring');
      await hub.settle();
    },
  });

  expect(failures).toEqual([]);
  expect(trials).toBeGreaterThan(80);
}, 180_000);
