import { expect, it } from '@jest/globals';
import { healthOf } from 'kubewright';
import { PersistentVolumeClaim, Pod } from 'kubewright/kinds';
import { explore, Test, type TestCluster } from 'kubewright/testing';
import { AppModule } from './app.module.js';
import { Backup } from './backup/backup.js';
import { Database, DATABASE_LABEL } from './database/database.js';
import { FakeValkey } from './fake-valkey.js';

/** `THOROUGH=1` runs every trial, which takes minutes. */
const sample = process.env.THOROUGH ? undefined : { trials: 6, seed: 1 };
const TIMEOUT = 1_800_000;

interface Trial {
  readonly cluster: TestCluster;
  readonly valkey: FakeValkey;
  /** Moves time in steps until the Database is ready and `isDone`. A member that goes down stays so for a whole step. */
  until(isDone: (database: Database) => boolean | Promise<boolean>): Promise<void>;
}

const isReady = ({ metadata, status }: Database): boolean =>
  status?.conditions?.some(
    (one) => one.type === 'Ready' && one.status === 'True' && one.observedGeneration === metadata.generation,
  ) ?? false;

/** Explores what happens to a running Database, and checks three invariants in every run, disturbed or not. */
async function exploreDatabase(scenario: (trial: Trial) => Promise<void>, jobs: number): Promise<void> {
  const violations = new Set<string>();
  let valkey: FakeValkey;
  let cluster: TestCluster;
  let claims: string[];
  const members = () => cluster.list(Pod, { labelSelector: DATABASE_LABEL });
  const claimUids = async () =>
    (await cluster.list(PersistentVolumeClaim, { labelSelector: DATABASE_LABEL })).map(({ metadata }) => metadata.uid);

  async function checkInvariants(): Promise<void> {
    const up = (await members()).filter((pod) => healthOf(pod).state === 'ready');
    const deletes = cluster.writes.filter(({ verb, kind }) => verb === 'delete' && kind === 'PersistentVolumeClaim');
    if (up.length < 2) violations.add('More than one member was down.');
    if (deletes.length > 0 || String(await claimUids()) !== String(claims)) violations.add('A claim was deleted.');
    if (valkey.jobs.size > jobs) violations.add('A backup ran twice.');
  }

  async function until(isDone: Parameters<Trial['until']>[0]): Promise<void> {
    for (;;) {
      await cluster.clock.advance('10s');
      await checkInvariants();
      const database = (await cluster.get(Database, 'shop'))!;
      if (isReady(database) && (await isDone(database))) return;
      valkey.holdRestarts(await members());
    }
  }

  const { failures, trials } = await explore({
    setUp() {
      valkey = new FakeValkey();
      return Test.createTestingModule({ imports: [AppModule] }).compile();
    },
    start: { workloads: (pod) => valkey.workloads(pod) },
    async prepare(given) {
      cluster = given;
      cluster.answerPods(valkey.answers);
      await cluster.create(Database, { metadata: { name: 'shop' }, spec: {} });
      await cluster.settle();
      claims = await claimUids();
      valkey.holdRestarts(await members());
    },
    scenario: () => scenario({ cluster, valkey, until }),
    async snapshot() {
      await checkInvariants();
      return { commands: new Set(valkey.commands), jobs: valkey.jobs.size };
    },
    ignorePaths: ['/data/password'],
    sample,
  });

  if (!sample) console.info(`${expect.getState().currentTestName}: ${trials} trials`);
  expect(trials).toBeGreaterThanOrEqual(5);
  expect({ failures, violations: [...violations] }).toEqual({ failures: [], violations: [] });
}

it(
  'upgrades one member at a time, whatever goes wrong',
  () =>
    exploreDatabase(async ({ cluster, until }) => {
      await cluster.patch(Database, 'shop', { spec: { image: 'valkey/valkey:9' } });
      await until(() => true);
    }, 0),
  TIMEOUT,
);

it(
  'fails over to one successor, whatever goes wrong',
  () =>
    exploreDatabase(async ({ cluster, valkey, until }) => {
      valkey.offsets.set('shop-2', 90);
      valkey.broken.add((await cluster.get(Pod, 'shop-0'))!.metadata.uid);
      await until(({ status }) => status?.primary === 'shop-2');
    }, 0),
  TIMEOUT,
);

it(
  'runs a backup once, whatever goes wrong',
  () =>
    exploreDatabase(async ({ cluster, until }) => {
      const spec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
      await cluster.create(PersistentVolumeClaim, { metadata: { name: 'backups' }, spec });
      await cluster.create(Backup, { metadata: { name: 'first' }, spec: { database: 'shop', claimName: 'backups' } });
      await until(async () => (await cluster.get(Backup, 'first'))?.status?.phase === 'Completed');
      // The Job's TTL removes it.
      await cluster.clock.advance('2h');
    }, 1),
  TIMEOUT,
);
