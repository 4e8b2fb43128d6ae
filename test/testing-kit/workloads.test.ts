import { afterEach, describe, expect, it } from '@jest/globals';
import { Deployment, Job, Node, PersistentVolume, PersistentVolumeClaim, Pod, StorageClass } from 'kubewright/kinds';
import { explore, Test, type StartOptions, type TestCluster, type TestingModule } from 'kubewright/testing';
import { change, create, exploring } from '../explore/operator.js';
import { Site, SiteModule, templateOf } from './workload-app.js';
import { conditionOf, workloadSuite } from './workloads-on-any-server.js';

const metadata = { name: 'a' };

describe('workloads in memory', () => workloadSuite('shop', () => ({})));

describe('workloads in virtual time, and on odd input', () => {
  let module: TestingModule;
  const start = async (workloads: unknown): Promise<TestCluster> => {
    module = await Test.createTestingModule({ imports: [SiteModule] }).compile();
    return module.start({ workloads } as StartOptions);
  };
  const template = { spec: { ...templateOf('v1').spec, restartPolicy: 'Never' } };
  afterEach(() => module.close());

  it("reports a Deployment's progress deadline when it passes", async () => {
    const cluster = await start(() => 'pending');
    const reason = async () => conditionOf(await cluster.get(Deployment, 'a'), 'Progressing')?.reason;
    await cluster.create(Site, { metadata, spec: { image: 'v1', replicas: 1 } });
    await cluster.clock.advance('598s');
    expect(await reason()).toBe('ReplicaSetUpdated');
    await cluster.clock.advance('2s');
    expect(await reason()).toBe('ProgressDeadlineExceeded');
  });

  it('suspends a Job, fails it at its deadline, and deletes it after its TTL', async () => {
    const cluster = await start(() => 'ready');
    await cluster.create(Job, { metadata, spec: { activeDeadlineSeconds: 60, ttlSecondsAfterFinished: 60, template } });
    await cluster.settle();
    await cluster.patch(Job, 'a', { spec: { suspend: true } });
    await cluster.clock.advance('1h');
    expect(await cluster.list(Pod)).toEqual([]);
    expect((await cluster.get(Job, 'a'))?.status?.failed).toBeUndefined();

    await cluster.patch(Job, 'a', { spec: { suspend: false } });
    await cluster.clock.advance('61s');
    expect(conditionOf(await cluster.get(Job, 'a'), 'Failed')?.reason).toBe('DeadlineExceeded');
    await cluster.clock.advance('60s');
    expect(await cluster.list(Job)).toEqual([]);
  });

  it('binds a claim to a volume of the test only for a Pod, and refuses to grow it', async () => {
    const cluster = await start(true);
    const local = { provisioner: 'kubernetes.io/no-provisioner', volumeBindingMode: 'WaitForFirstConsumer' };
    const common = { storageClassName: 'a', accessModes: ['ReadWriteOnce'] };
    const claim = (storage: string) => ({ metadata, spec: { ...common, resources: { requests: { storage } } } });
    await cluster.create(StorageClass, { metadata, ...local });
    await cluster.create(PersistentVolume, { metadata, spec: { ...common, capacity: { storage: '5Gi' } } });
    await cluster.apply(PersistentVolumeClaim, claim('1Gi'));
    await cluster.settle();
    expect((await cluster.get(PersistentVolumeClaim, 'a'))?.status?.phase).toBe('Pending');

    const volumes = [{ name: 'data', persistentVolumeClaim: { claimName: 'a' } }];
    await cluster.create(Pod, { metadata, spec: { ...template.spec, volumes } });
    await cluster.settle();
    expect((await cluster.get(PersistentVolumeClaim, 'a'))?.status?.capacity).toEqual({ storage: '5Gi' });
    await expect(cluster.apply(PersistentVolumeClaim, claim('9Gi'))).rejects.toMatchObject({ code: 403 });
  });

  it('schedules nothing on a cordoned node, and waits for a readiness gate', async () => {
    const cluster = await start(true);
    const pod = async () => cluster.settle().then(() => cluster.get(Pod, 'a'));
    await cluster.patch(Node, 'kubewright', { spec: { unschedulable: true } });
    await cluster.create(Pod, { metadata, spec: { ...template.spec, readinessGates: [{ conditionType: 'Synced' }] } });
    expect((await pod())?.spec?.nodeName).toBeUndefined();
    await cluster.patch(Node, 'kubewright', { spec: { unschedulable: false } });
    expect(conditionOf(await pod(), 'Ready')?.reason).toBe('ReadinessGatesNotReady');
    const value = { type: 'Synced', status: 'True' };
    await cluster.patch(Pod, 'a', [{ op: 'add', path: '/status/conditions/-', value }], { subresource: 'status' });
    expect(conditionOf(await pod(), 'Ready')?.status).toBe('True');
  });

  it('logs once why a Pod cannot be made, and settles', async () => {
    const cluster = await start(true);
    const odd = { ...template, metadata: { finalizers: ['not a name'] } };
    await cluster.create(Job, { metadata, spec: { template: odd } });
    await cluster.settle();
    expect(module.logs.filter(({ level }) => level === 'warn').map(({ message }) => message)).toEqual([
      expect.stringMatching(/could not create Pod default\/a-: .*finalizers/),
    ]);
  });

  it('refuses an option or an outcome that it does not know', async () => {
    await expect(start('yes')).rejects.toThrow("`workloads` is 'yes'");
    const cluster = await start(() => 'Running');
    await cluster.create(Pod, { metadata, spec: template.spec });
    await expect(cluster.settle()).rejects.toThrow("`workloads` returned 'Running' for Pod default/a");
  });
});

describe('explore with workloads', () => {
  it('finds no difference over a rollout, though an operator that misses a state makes fewer revisions', async () => {
    const { trials, failures } = await explore({
      setUp: () => Test.createTestingModule({ imports: [SiteModule] }).compile(),
      start: { workloads: true },
      faults: ['crash', 'stale-cache', 'missed-events'],
      async scenario(cluster) {
        for (const image of ['v1', 'v2', 'v3']) {
          await cluster.apply(Site, { metadata, spec: { image, replicas: 1 } });
          await cluster.settle();
        }
      },
    });
    expect(trials).toBeGreaterThan(10);
    expect(failures).toEqual([]);
  });

  it('finds an operator that restarts its Pods whenever it is restarted itself', async () => {
    const options = exploring(
      () => ({
        async reconcile(this: { hasRun?: boolean }, _widget, { client }) {
          if (!this.hasRun) for (const pod of await client.list(Pod)) await client.delete(Pod, pod.metadata.name);
          this.hasRun = true;
          const spec = { selector: { matchLabels: { app: 'a' } }, template: templateOf('v1') };
          await client.apply(Deployment, { metadata, spec });
        },
      }),
      create,
      change({ size: 2 }),
    );
    const { failures } = await explore({ ...options, start: { workloads: true }, faults: ['crash'] });
    expect(failures[0]?.differences).toEqual(['Pod default/a-<hash>-***** was deleted once, not 0 times.']);
  });
});
