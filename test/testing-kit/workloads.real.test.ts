import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import type { Pod, StatefulSet } from 'kubewright/kinds';
import { startControlPlane, Test, type ControlPlane } from 'kubewright/testing';
import { clusterOf, sharedCluster } from '../support/cluster.js';
import { eventually } from '../support/eventually.js';
import { SiteModule, templateOf } from './workload-app.js';
import { conditionOf, workloadSuite } from './workloads-on-any-server.js';

let controlPlane: ControlPlane;

beforeAll(async () => void (controlPlane = await startControlPlane({ nodes: true })), 300_000);
afterAll(() => controlPlane.stop());

describe('workloads on a control plane', () => workloadSuite('shop', () => ({ controlPlane, settleTimeout: '20s' })));

describe('a control plane with nodes', () => {
  it('makes Pods ready with no test, in a namespace that a test has given back, and after a restart', async () => {
    const { request } = clusterOf(controlPlane);
    const module = await Test.createTestingModule({ imports: [SiteModule] }).compile();
    await module.start({ controlPlane, workloads: () => 'pending' });
    await module.close();
    await controlPlane.restartApiServer({ kill: true });

    const claim = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
    const volumeClaimTemplates = [{ metadata: { name: 'data' }, spec: claim }];
    const spec = {
      serviceName: 'a',
      selector: { matchLabels: { app: 'a' } },
      template: templateOf('v1'),
      volumeClaimTemplates,
    };
    const sets = '/apis/apps/v1/namespaces/default/statefulsets';
    await request('POST', sets, { metadata: { name: 'a' }, spec });

    await eventually(async () =>
      expect((await request<StatefulSet>('GET', `${sets}/a`)).body.status?.readyReplicas).toBe(1),
    );
    const { body: pod } = await request<Pod>('GET', '/api/v1/namespaces/default/pods/a-0');
    expect([conditionOf(pod, 'Ready')?.status, pod.status?.podIP]).toEqual(['True', expect.stringMatching(/^240\./)]);
    await request('DELETE', `${sets}/a`);
    await eventually(async () =>
      expect((await request('GET', '/api/v1/namespaces/default/pods/a-0')).status).toBe(404),
    );
  });

  it('is needed for `workloads`', async () => {
    const module = await Test.createTestingModule({}).compile();
    await expect(module.start({ controlPlane: sharedCluster(), workloads: true })).rejects.toThrow(
      'Use startControlPlane({ nodes: true })',
    );
  });
});
