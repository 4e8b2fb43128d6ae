import { afterEach, beforeEach, expect, it } from '@jest/globals';
import { healthOf, Pods, type Condition } from 'kubewright';
import { Job, PersistentVolumeClaim, Pod, Secret, Service } from 'kubewright/kinds';
import { Test, type StartOptions, type TestCluster, type TestingModule } from 'kubewright/testing';
import { AppModule } from './app.module.js';
import { Backup, ScheduledBackup } from './backup/backup.js';
import { Database, DATABASE_LABEL, MEMBER_LABEL } from './database/database.js';
import { FakeValkey } from './fake-valkey.js';

const readyOf = (object?: { status?: { conditions?: Condition[] } }) =>
  object?.status?.conditions?.find(({ type }) => type === 'Ready');

/** The tests that run both in memory and on a control plane. */
export function databaseSuite(extent: 'main' | 'all', options: () => StartOptions): void {
  let module: TestingModule;
  let cluster: TestCluster;
  let valkey: FakeValkey;

  const shop = async () => (await cluster.get(Database, 'shop'))!;
  const members = () => cluster.list(Pod, { labelSelector: DATABASE_LABEL });
  const down = async () =>
    (await members()).filter((pod) => healthOf(pod).state !== 'ready').map(({ metadata }) => metadata.name);
  const uidOf = async (name: string) => (await cluster.get(Pod, name))!.metadata.uid;
  const claims = async () => (await cluster.list(PersistentVolumeClaim)).map(({ metadata }) => metadata.uid);
  const password = async () => (await cluster.get(Secret, 'shop-password'))?.data?.password;
  const routedTo = async () => (await cluster.get(Service, 'shop-primary'))?.spec?.selector?.[MEMBER_LABEL];
  const inHalfAnHour = () => `${(cluster.clock.date().getUTCMinutes() + 30) % 60} * * * *`;
  const backup = { database: 'shop', claimName: 'backups' };

  async function change(spec: Partial<Database['spec']>): Promise<void> {
    await cluster.patch(Database, 'shop', { spec });
    await cluster.settle();
  }

  async function breakMember(name: string): Promise<void> {
    valkey.broken.add(await uidOf(name));
    await cluster.settle();
  }

  async function createBackupClaim(): Promise<void> {
    const spec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
    await cluster.create(PersistentVolumeClaim, { metadata: { name: 'backups' }, spec });
  }

  beforeEach(async () => {
    valkey = new FakeValkey();
    module = await Test.createTestingModule({ imports: [AppModule] }).compile();
    cluster = await module.start({ ...options(), workloads: valkey.workloads });
    cluster.answerPods(valkey.answers);
    await cluster.create(Database, { metadata: { name: 'shop' }, spec: {} });
    await cluster.settle();
  });
  afterEach(() => module.close());

  it('becomes ready with no command, writes nothing after a restart, and lets one member be evicted', async () => {
    expect((await shop()).status).toMatchObject({ phase: 'Running', primary: 'shop-0', readyMembers: 3 });
    expect(readyOf(await shop())?.status).toBe('True');
    expect(cluster.writes.filter(({ subresource }) => subresource === 'exec')).toEqual([]);
    const { writes } = cluster;
    await cluster.restartOperator();
    await cluster.settle();
    expect(cluster.writes).toEqual(writes);

    valkey.holdRestarts(await members());
    expect(await module.get(Pods).evict('shop-1')).toBe(true);
    expect(await module.get(Pods).evict('shop-2')).toBe(false);
  });

  it('fails over to the replica with the most data, after the delay, and then upgrades that member last', async () => {
    valkey.offsets.set('shop-1', 90).set('shop-2', 80);
    const former = await uidOf('shop-0');
    await breakMember('shop-0');
    await cluster.clock.advance('29s');
    expect([(await shop()).status?.phase, readyOf(await shop())?.status]).toEqual(['PrimaryDown', 'False']);

    await cluster.restartOperator();
    await cluster.clock.advance('2s');
    expect((await shop()).status).toMatchObject({ phase: 'Running', primary: 'shop-1', readyMembers: 3 });
    expect([await routedTo(), ...valkey.commands]).toEqual(['shop-1', 'shop-1 replicaof no one']);
    expect(await uidOf('shop-0')).not.toBe(former);

    valkey.holdRestarts(await members());
    await change({ image: 'valkey/valkey:9' });
    for (const member of ['shop-0', 'shop-2', 'shop-1']) {
      expect([await down(), readyOf(await shop())?.status]).toEqual([[member], 'False']);
      valkey.holdRestarts(await members());
      await cluster.settle();
    }
    expect([(await shop()).status?.primary, readyOf(await shop())?.status]).toEqual(['shop-1', 'True']);
  });

  it('grows the disks under running members, and reports a size that cannot be had', async () => {
    const pods = (await members()).map(({ metadata }) => metadata.uid);
    const sizes = async () =>
      (await cluster.list(PersistentVolumeClaim)).map(({ status }) => status?.capacity?.storage);
    await change({ storageGi: 2 });
    expect([await sizes(), readyOf(await shop())?.status]).toEqual([['2Gi', '2Gi', '2Gi'], 'True']);
    await change({ storageGi: 1 });
    expect([await sizes(), readyOf(await shop())?.status]).toEqual([['2Gi', '2Gi', '2Gi'], 'False']);
    expect((await members()).map(({ metadata }) => metadata.uid)).toEqual(pods);
  });

  it('runs a Backup once the Database runs, never again, and reports one that fails', async () => {
    const phaseOf = async (name: string) => (await cluster.get(Backup, name))?.status?.phase;
    await createBackupClaim();
    await breakMember('shop-0');
    await cluster.create(Backup, { metadata: { name: 'first' }, spec: backup });
    await cluster.settle();
    expect([await phaseOf('first'), valkey.jobs.size]).toEqual(['Pending', 0]);
    valkey.broken.clear();
    cluster.failNext({ kind: 'Job', verb: 'patch' }, 409);
    await cluster.clock.advance('10s');
    expect((await cluster.get(Job, 'first'))?.spec?.ttlSecondsAfterFinished).toBe(3600);
    expect((await cluster.get(Backup, 'first'))?.status).toMatchObject({ phase: 'Completed', file: 'first.rdb' });

    await cluster.restartOperator(() => cluster.delete(Job, 'first'));
    await cluster.settle();
    expect([await phaseOf('first'), valkey.jobs.size]).toEqual(['Completed', 1]);

    valkey.jobOutcome = 'failed';
    await cluster.create(Backup, { metadata: { name: 'second' }, spec: backup });
    await cluster.settle();
    expect([await phaseOf('second'), readyOf(await cluster.get(Backup, 'second'))?.status]).toEqual([
      'Failed',
      'False',
    ]);
  });

  if (extent === 'main') return;

  it('keeps to its choice when a failover is interrupted, and demotes a former primary that has come back', async () => {
    valkey.offsets.set('shop-2', 90);
    await breakMember('shop-0');
    cluster.failNext({ subresource: 'eviction' }, 500);
    await cluster.clock.advance('30s');
    expect([(await shop()).status?.phase, readyOf(await shop())?.status]).toEqual(['FailingOver', 'False']);

    valkey.offsets.set('shop-1', 100);
    valkey.broken.clear();
    await cluster.restartOperator(() => cluster.settle());
    await cluster.settle();
    expect(valkey.commands).toEqual(['shop-0 replicaof shop-primary 6379', 'shop-2 replicaof no one']);
    expect(readyOf(await shop())?.status).toBe('True');
  });

  it('does not fail over blindly, and gives a primary that has lost its disk no empty one', async () => {
    cluster.answerPods({ exec: () => ({ exitCode: 1, stderr: 'NOAUTH' }) });
    await cluster.delete(PersistentVolumeClaim, 'shop-0');
    await cluster.delete(Pod, 'shop-0');
    await cluster.clock.advance('31s');
    expect([await routedTo(), await cluster.get(PersistentVolumeClaim, 'shop-0')]).toEqual(['shop-0', undefined]);
    expect(readyOf(await shop())).toMatchObject({ status: 'False', message: expect.stringContaining('NOAUTH') });

    cluster.answerPods(valkey.answers);
    await cluster.clock.advance('20s');
    expect([await routedTo(), readyOf(await shop())?.status]).toEqual(['shop-1', 'True']);
  });

  it('stops an upgrade at the first member that does not start, and takes it back', async () => {
    const { image } = (await shop()).spec;
    valkey.holdRestarts(await members());
    await change({ image: 'valkey/typo' });
    await cluster.clock.advance('10m');
    expect(await down()).toEqual(['shop-1']);
    await change({ image });
    expect([await down(), readyOf(await shop())?.status]).toEqual([[], 'True']);
  });

  it('keeps the primary when scaled down, and its disks, password and primary when it is created again', async () => {
    await change({ members: 4 });
    valkey.offsets.set('shop-3', 90);
    await breakMember('shop-0');
    await cluster.clock.advance('30s');
    const kept = [await claims(), await password()];
    await change({ members: 3 });
    expect((await members()).map(({ metadata }) => metadata.name)).toEqual(['shop-0', 'shop-1', 'shop-3']);

    await cluster.delete(Database, 'shop');
    await cluster.settle();
    expect(await members()).toEqual([]);
    await cluster.create(Database, { metadata: { name: 'shop' }, spec: { members: 4 } });
    await cluster.settle();
    expect([await claims(), await password()]).toEqual(kept);
    expect([await routedTo(), readyOf(await shop())?.status]).toEqual(['shop-3', 'True']);
  });

  it('waits for a password that is lost, and makes no other', async () => {
    const data = { password: (await password())! };
    await cluster.delete(Secret, 'shop-password');
    await cluster.settle();
    expect([await password(), await down()]).toEqual([undefined, []]);
    expect(readyOf(await shop())?.message).toContain('has lost the password');
    await cluster.create(Secret, { metadata: { name: 'shop-password' }, data });
    await cluster.clock.advance('10s');
    expect([await password(), readyOf(await shop())?.status]).toEqual([data.password, 'True']);
  });

  it('makes one Backup for each scheduled time, only the latest of those missed, and keeps the newest', async () => {
    const made = () =>
      new Set(
        cluster.writes.filter(({ kind, verb }) => kind === 'Backup' && verb === 'create').map(({ name }) => name),
      );
    const schedule = inHalfAnHour();
    await createBackupClaim();
    await cluster.create(ScheduledBackup, { metadata: { name: 'hourly' }, spec: { schedule, backup, keep: 1 } });
    await cluster.settle();
    expect(made().size).toBe(0);

    cluster.failNext({ kind: 'ScheduledBackup', subresource: 'status' }, 500);
    await cluster.clock.advance('1h');
    expect([made().size, valkey.jobs.size]).toEqual([1, 1]);
    await cluster.restartOperator(() => cluster.clock.advance('3h'));
    await cluster.settle();
    expect([made().size, valkey.jobs.size]).toEqual([2, 2]);
    const left = await cluster.list(Backup);
    expect(left.map(({ metadata }) => metadata.name)).toEqual([[...made()][1]]);

    await cluster.delete(Backup, left[0]!.metadata.name);
    await cluster.patch(ScheduledBackup, 'hourly', { spec: { keep: 2 } });
    await cluster.settle();
    expect(await cluster.list(Backup)).toEqual([]);
    for (const spec of [{ schedule: 'often' }, { schedule, timeZone: 'Mars/Olympus' }]) {
      await cluster.patch(ScheduledBackup, 'hourly', { spec });
      await cluster.settle();
      expect(readyOf(await cluster.get(ScheduledBackup, 'hourly'))?.reason).toBe('InvalidSchedule');
    }
  });

  it('lets no scheduled Backups overlap, and is not ready while one is overdue or has failed', async () => {
    const message = async () => readyOf(await cluster.get(ScheduledBackup, 'hourly'))?.message;
    valkey.jobOutcome = 'ready';
    await createBackupClaim();
    await cluster.create(ScheduledBackup, { metadata: { name: 'hourly' }, spec: { schedule: inHalfAnHour(), backup } });
    await cluster.clock.advance('2h');
    expect([valkey.jobs.size, await message()]).toEqual([1, expect.stringContaining('has not finished')]);

    valkey.jobOutcome = 'failed';
    await cluster.settle();
    expect([valkey.jobs.size, await message()]).toEqual([2, expect.stringContaining('has failed')]);
    valkey.jobOutcome = 'succeeded';
    await cluster.clock.advance('1h');
    expect(readyOf(await cluster.get(ScheduledBackup, 'hourly'))?.status).toBe('True');
  });
}
