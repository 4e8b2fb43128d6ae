import { afterEach, describe, expect, it } from '@jest/globals';
import type { KubeObject } from 'kubewright';
import {
  DaemonSet,
  Deployment,
  Job,
  PersistentVolume,
  PersistentVolumeClaim,
  Pod,
  PodDisruptionBudget,
  ReplicaSet,
  StatefulSet,
} from 'kubewright/kinds';
import { Test, type PodOutcome, type StartOptions, type TestCluster, type TestingModule } from 'kubewright/testing';
import { Site, SiteModule, templateOf } from './workload-app.js';

type Conditioned = { status?: { conditions?: { type: string; status: string; reason?: string }[] } } | undefined;

export const conditionOf = (object: Conditioned, type: string) =>
  object?.status?.conditions?.find((condition) => condition.type === type);

const selector = { matchLabels: { app: 'a' } };
const metadata = { name: 'a' };
const claimSpec = (storage: string) => ({ accessModes: ['ReadWriteOnce'], resources: { requests: { storage } } });
const imageOf = (pod: Pod): string | undefined => pod.spec?.containers[0]?.image;
const uidsOf = (objects: readonly KubeObject[]): string[] => objects.map((object) => object.metadata.uid);
const jobTemplate = (restartPolicy: string) => ({ spec: { ...templateOf('v1').spec, restartPolicy } });

/** What `start({ workloads })` promises wherever it runs. Every test uses the same names, so each must leave nothing behind. */
export function workloadSuite(namespace: string, options: () => StartOptions): void {
  let module: TestingModule;
  let cluster: TestCluster;

  async function start(workloads: StartOptions['workloads'] = true): Promise<void> {
    module = await Test.createTestingModule({ imports: [SiteModule] }).compile({ namespaces: [namespace] });
    cluster = await module.start({ ...options(), namespace, workloads });
    expect([...(await cluster.list(Pod)), ...(await cluster.list(PersistentVolumeClaim))]).toEqual([]);
  }

  /** As 'v1 ready', in the order of their names. */
  const pods = async (): Promise<string[]> =>
    (await cluster.list(Pod)).map((pod) => {
      const isReady = conditionOf(pod, 'Ready')?.status === 'True';
      return `${imageOf(pod)} ${isReady ? 'ready' : pod.status?.phase}`;
    });

  afterEach(async () => {
    await module.close();
    // `settle` would otherwise have stopped waiting for a controller, or a controller would have been refused.
    expect(module.logs.filter(({ level }) => level === 'warn')).toEqual([]);
  });

  describe('a Deployment', () => {
    it('makes its operator Ready in one settle, and loses its Pods when the primary goes', async () => {
      await start();
      await cluster.create(Site, { metadata, spec: { image: 'v1', replicas: 2 } });
      await cluster.settle();
      expect(conditionOf(await cluster.get(Site, 'a'), 'Ready')?.status).toBe('True');
      expect(await pods()).toEqual(['v1 ready', 'v1 ready']);

      await cluster.delete(Site, 'a');
      await cluster.settle();
      expect([...(await pods()), ...(await cluster.list(ReplicaSet))]).toEqual([]);
    });

    it('keeps its old Pods while a new one crashes, and finishes once the image is mended', async () => {
      await start((pod) => (imageOf(pod) === 'bad' ? 'failed' : undefined));
      await cluster.create(Site, { metadata, spec: { image: 'v1', replicas: 2 } });
      await cluster.settle();

      await cluster.patch(Site, 'a', { spec: { image: 'bad' } });
      await cluster.settle();
      expect((await pods()).sort()).toEqual(['bad Running', 'v1 ready', 'v1 ready']);
      const crashing = (await cluster.list(Pod)).find((pod) => imageOf(pod) === 'bad');
      expect(crashing?.status?.containerStatuses?.[0]?.state?.waiting?.reason).toBe('CrashLoopBackOff');
      expect(conditionOf(await cluster.get(Site, 'a'), 'Ready')?.status).toBe('False');

      await cluster.patch(Site, 'a', { spec: { image: 'v2' } });
      await cluster.settle();
      expect(await pods()).toEqual(['v2 ready', 'v2 ready']);
      expect(conditionOf(await cluster.get(Site, 'a'), 'Ready')?.status).toBe('True');
      expect((await cluster.get(Deployment, 'a'))?.metadata).toMatchObject({
        generation: 3,
        annotations: { 'deployment.kubernetes.io/revision': '3' },
      });
    });

    it('needs neither more nodes for its anti-affinity nor time for minReadySeconds, and can be recreated', async () => {
      await start((pod) => (imageOf(pod) === 'v2' ? 'pending' : 'ready'));
      const apart = [{ labelSelector: selector, topologyKey: 'kubernetes.io/hostname' }];
      const affinity = { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: apart } };
      const apply = async (image: string): Promise<void> => {
        const template = { ...templateOf(image), spec: { ...templateOf(image).spec, affinity } };
        const spec = { replicas: 2, minReadySeconds: 300, strategy: { type: 'Recreate' }, selector, template };
        await cluster.apply(Deployment, { metadata, spec });
        await cluster.settle();
      };
      await apply('v1');
      expect((await cluster.get(Deployment, 'a'))?.status?.availableReplicas).toBe(2);
      await apply('v2');
      expect(await pods()).toEqual(['v2 Pending', 'v2 Pending']);
    });
  });

  describe('a StatefulSet', () => {
    const specOf = (image: string, more: object = {}) => ({
      replicas: 2,
      serviceName: 'a',
      selector,
      template: templateOf(image),
      volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: claimSpec('1Gi') }],
      ...more,
    });
    const apply = async (image: string, more?: object): Promise<void> => {
      await cluster.apply(StatefulSet, { metadata, spec: specOf(image, more) });
      await cluster.settle();
    };
    const claims = async (): Promise<string[]> =>
      (await cluster.list(PersistentVolumeClaim)).map((claim) => `${claim.metadata.name} ${claim.status?.phase}`);

    it('starts its Pods in order with their claims, updates them from the last, and keeps the claims', async () => {
      let held = 'a-0';
      await start((pod) => (pod.metadata.name === held ? 'pending' : 'ready'));
      await apply('v1');
      expect(await pods()).toEqual(['v1 Pending']);
      held = '';
      await cluster.settle();
      expect(await pods()).toEqual(['v1 ready', 'v1 ready']);

      await apply('v2', { updateStrategy: { rollingUpdate: { partition: 1 } } });
      expect(await pods()).toEqual(['v1 ready', 'v2 ready']);
      await apply('v2', { updateStrategy: { rollingUpdate: { partition: 0 } } });
      const { status } = (await cluster.get(StatefulSet, 'a'))!;
      expect(status).toMatchObject({ readyReplicas: 2, updatedReplicas: 2, currentRevision: status?.updateRevision });

      await apply('v2', { replicas: 1 });
      expect(await pods()).toEqual(['v2 ready']);
      expect(await claims()).toEqual(['data-a-0 Bound', 'data-a-1 Bound']);
    });

    it('adopts the running Pods of an orphaning predecessor, and deletes claims as its policy says', async () => {
      await start();
      await apply('v1', { podManagementPolicy: 'Parallel' });
      const before = uidsOf(await cluster.list(Pod));
      await cluster.delete(StatefulSet, 'a', { propagationPolicy: 'Orphan' });
      await cluster.settle();
      const persistentVolumeClaimRetentionPolicy = { whenScaled: 'Delete', whenDeleted: 'Delete' };
      await apply('v1', { persistentVolumeClaimRetentionPolicy });
      expect(uidsOf(await cluster.list(Pod))).toEqual(before);
      expect((await cluster.get(StatefulSet, 'a'))?.status?.readyReplicas).toBe(2);

      await apply('v1', { persistentVolumeClaimRetentionPolicy, replicas: 1 });
      expect(await claims()).toEqual(['data-a-0 Bound']);
      await cluster.delete(StatefulSet, 'a');
      await cluster.settle();
      expect(await claims()).toEqual([]);
    });
  });

  it('runs one Pod of a DaemonSet, and replaces it when the template changes', async () => {
    await start();
    for (const image of ['v1', 'v2']) {
      await cluster.apply(DaemonSet, { metadata, spec: { selector, template: templateOf(image) } });
      await cluster.settle();
      expect(await pods()).toEqual([`${image} ready`]);
    }
    const counts = { desiredNumberScheduled: 1, updatedNumberScheduled: 1, numberAvailable: 1 };
    expect((await cluster.get(DaemonSet, 'a'))?.status).toMatchObject({ observedGeneration: 2, ...counts });
  });

  describe('a Job', () => {
    it('runs until the test lets its Pods succeed', async () => {
      let outcome: PodOutcome | undefined = 'ready';
      await start(() => outcome);
      const spec = { completions: 2, parallelism: 2, completionMode: 'Indexed', template: jobTemplate('Never') };
      await cluster.create(Job, { metadata, spec });
      await cluster.settle();
      expect((await cluster.get(Job, 'a'))?.status).toMatchObject({ active: 2, ready: 2 });

      outcome = undefined;
      await cluster.settle();
      const job = await cluster.get(Job, 'a');
      expect(job?.status).toMatchObject({ succeeded: 2, completedIndexes: '0,1', completionTime: expect.any(String) });
      expect(conditionOf(job, 'Complete')?.status).toBe('True');
    });

    it('fails for good in one settle, under either restart policy, and goes when its TTL is over', async () => {
      await start((pod) => (pod.metadata.name.startsWith('brief') ? 'succeeded' : 'failed'));
      for (const [name, spec] of Object.entries({
        never: { backoffLimit: 1, template: jobTemplate('Never') },
        again: { template: jobTemplate('OnFailure') },
        brief: { ttlSecondsAfterFinished: 0, template: jobTemplate('Never') },
      })) {
        await cluster.create(Job, { metadata: { name }, spec });
      }
      await cluster.settle();
      const jobs = await cluster.list(Job);
      expect(jobs.map((job) => [job.metadata.name, job.status?.failed, conditionOf(job, 'Failed')?.reason])).toEqual([
        ['again', 1, 'BackoffLimitExceeded'],
        ['never', 2, 'BackoffLimitExceeded'],
      ]);
      expect(await pods()).toEqual(['v1 Failed', 'v1 Failed']);
    });
  });

  describe('Pods and claims without a workload', () => {
    const volumes = [{ name: 'data', persistentVolumeClaim: { claimName: 'a' } }];
    const createPod = (name: string, more: object = {}) =>
      cluster.create(Pod, { metadata: { name, labels: { app: 'a' } }, spec: { ...templateOf('v1').spec, ...more } });
    const request = (storage: string) => cluster.apply(PersistentVolumeClaim, { metadata, spec: claimSpec(storage) });

    it('binds a claim and grows it, starts its Pod, and protects it until that Pod has gone', async () => {
      await start();
      await createPod('a', { volumes });
      await cluster.settle();
      expect(conditionOf(await cluster.get(Pod, 'a'), 'PodScheduled')?.reason).toBe('Unschedulable');
      await request('1Gi');
      await cluster.settle();
      expect(await pods()).toEqual(['v1 ready']);

      await request('2Gi');
      await cluster.settle();
      const { spec, status } = (await cluster.get(PersistentVolumeClaim, 'a'))!;
      expect([spec?.storageClassName, status?.phase, status?.capacity]).toEqual([
        'standard',
        'Bound',
        { storage: '2Gi' },
      ]);
      await expect(request('1Gi')).rejects.toMatchObject({ code: 422 });

      await cluster.delete(PersistentVolumeClaim, 'a');
      await cluster.delete(Pod, 'a');
      expect((await cluster.get(Pod, 'a'))?.metadata.deletionGracePeriodSeconds).toBe(30);
      expect((await cluster.get(PersistentVolumeClaim, 'a'))?.metadata.deletionTimestamp).toBeDefined();
      await cluster.settle();
      expect(await cluster.get(PersistentVolumeClaim, 'a')).toBeUndefined();
      expect(await cluster.get(PersistentVolume, spec!.volumeName!)).toBeUndefined();
    });

    it('leaves pending a claim of an unknown class, and a Pod that asks for another node', async () => {
      await start();
      await cluster.create(PersistentVolumeClaim, {
        metadata,
        spec: { ...claimSpec('1Gi'), storageClassName: 'none' },
      });
      await createPod('a', { nodeSelector: { disk: 'ssd' } });
      await cluster.settle();
      expect((await cluster.get(PersistentVolumeClaim, 'a'))?.status?.phase).toBe('Pending');
      expect(await pods()).toEqual(['v1 Pending']);
    });

    it("keeps a disruption budget's status as Pods fail, recover and change their image", async () => {
      const down = new Set<string>();
      await start((pod) => (down.has(pod.metadata.name) ? 'pending' : 'ready'));
      await cluster.create(PodDisruptionBudget, { metadata, spec: { minAvailable: 1, selector } });
      await Promise.all([createPod('a'), createPod('b')]);
      const budget = async () => {
        await cluster.settle();
        return (await cluster.get(PodDisruptionBudget, 'a'))?.status;
      };
      expect(await budget()).toMatchObject({ expectedPods: 2, currentHealthy: 2, disruptionsAllowed: 1 });

      down.add('b');
      expect(await budget()).toMatchObject({ currentHealthy: 1, disruptionsAllowed: 0 });
      expect(await pods()).toEqual(['v1 ready', 'v1 Running']);

      down.clear();
      await cluster.patch(Pod, 'a', [{ op: 'replace', path: '/spec/containers/0/image', value: 'v2' }]);
      expect(await budget()).toMatchObject({ currentHealthy: 2, disruptionsAllowed: 1 });
      const [container] = (await cluster.get(Pod, 'a'))!.status!.containerStatuses!;
      expect(container).toMatchObject({ image: 'v2', restartCount: 1, ready: true });
    });
  });

  it("counts a budget's maxUnavailable against the size of the Pods' workload", async () => {
    await start();
    await cluster.create(PodDisruptionBudget, { metadata, spec: { maxUnavailable: '50%', selector } });
    await cluster.create(Site, { metadata, spec: { image: 'v1', replicas: 3 } });
    await cluster.settle();
    const { status } = (await cluster.get(PodDisruptionBudget, 'a'))!;
    expect(status).toMatchObject({ expectedPods: 3, desiredHealthy: 1, disruptionsAllowed: 2 });
  });
}
