import { setTimeout as delay } from 'node:timers/promises';
import { installKind } from '../support/benches/bench.js';
import { clusterOf } from '../support/cluster.js';
import { startRestorableControlPlane, type RestorableControlPlane } from '../support/programs/etcd-restore.js';
import { Widget } from '../support/fixtures/widgets.js';
import { churn, type Churn } from './churn.js';
import { Dice } from './dice.js';
import { CONNECTION_FAULTS, PROCESS_FAULTS, inflict, type Stage } from './faults.js';
import { Fleet } from './fleet.js';
import { Load, pathsIn } from './load.js';
import { comeToRest, type Rest } from './rest.js';
import { DeletionWatch } from './wanted.js';

export interface SoakOptions {
  readonly seed: number;
  /** Of changes under faults. Start-up, the rests and the churn come on top. */
  readonly minutes: number;
  readonly objects: number;
  /** With shards both replicas work, and "the leader" is the holder of the first shard. */
  readonly shards?: number;
  onProgress(line: string): void;
}

export interface SoakResult {
  readonly version: string;
  readonly faults: ReadonlyMap<string, number>;
  readonly changes: number;
  readonly writes: number;
  /** Deletions of dependents by the operator or the garbage collector, each found to be of something unwanted. */
  readonly deletions: number;
  readonly leaderChanges: number;
  readonly rests: readonly Rest[];
  /** How long the operator took to get over watches that stayed silent. Absent in a short soak. */
  readonly silence: Rest | undefined;
  readonly quiet: number;
  readonly churn: Churn;
}

const ROUND_MINUTES = 2;
const FAULTS_A_MINUTE = 10;
/** Longer than a watch may stay silent. */
const REST_TIMEOUT = 150_000;

/** Rejects with what it found wrong. Either way it leaves no process behind. */
export async function soak(options: SoakOptions): Promise<SoakResult> {
  const controlPlane = await startRestorableControlPlane({ onProgress: options.onProgress });
  let fleet: Fleet | undefined;
  const over = new AbortController();
  try {
    if (!controlPlane.hasGarbageCollector) throw new Error('The soak needs a control plane with a garbage collector.');
    const cluster = clusterOf(controlPlane);
    const namespaces = [await cluster.createNamespace('soak'), await cluster.createNamespace('elsewhere')] as const;
    await installKind(cluster, Widget);
    fleet = new Fleet(cluster, namespaces, options.shards);
    await Promise.all([fleet.add(), fleet.add(), controlPlane.refreshGarbageCollector()]);
    return await perform(options, { controlPlane, fleet, namespaces, over: over.signal });
  } catch (error) {
    const lastLines = fleet?.replicas.flatMap(({ logs }) => logs.slice(-8));
    for (const line of lastLines ?? []) options.onProgress(JSON.stringify(line));
    throw error;
  } finally {
    over.abort();
    await fleet?.close();
    await controlPlane.stop();
  }
}

async function perform(
  { seed, minutes, objects, onProgress }: SoakOptions,
  {
    controlPlane,
    fleet,
    namespaces,
    over,
  }: { over: AbortSignal; controlPlane: RestorableControlPlane; fleet: Fleet; namespaces: readonly [string, string] },
): Promise<SoakResult> {
  const scene = { cluster: clusterOf(controlPlane), paths: pathsIn(namespaces), fleet };
  const load = new Load(scene.cluster, scene.paths, objects, new Dice(`${seed}/load`));
  let lastInTurn = Promise.resolve(true);
  const inTurn: Stage['inTurn'] = (fault) => (lastInTurn = lastInTurn.then(fault));
  const stage = (track: string): Stage => ({
    ...scene,
    controlPlane,
    load,
    inTurn,
    dice: new Dice(`${seed}/${track}`),
  });
  const short = minutes < 1;
  const quiet = short ? 1500 : 5000;
  const tally = new Map<string, number>();
  const rests: Rest[] = [];
  await load.populate();
  const deletions = new DeletionWatch(scene.cluster, scene.paths, load.deleted);
  over.addEventListener('abort', () => deletions.stop());
  const assertNothingWantedWasDeleted = (): void => {
    if (deletions.problems.length > 0) throw new Error(deletions.problems.slice(0, 20).join('\n  '));
  };

  const rounds = Math.ceil(minutes / ROUND_MINUTES);
  const half = (minutes * 60_000) / rounds / 2;
  for (let round = 1; round <= rounds; round++) {
    // A new leader mends whatever the last one lost, so the lead changes only in the first half of a round.
    await underLoad(load, async () => {
      let end = Infinity;
      const middle = performance.now() + half;
      const processes = inflict(PROCESS_FAULTS, {
        stage: stage(`processes/${round}`),
        tally,
        pause: short ? 0 : 4000,
        enough: () => performance.now() >= middle,
      }).finally(() => (end = performance.now() + half));
      const connections = inflict(CONNECTION_FAULTS, {
        stage: stage(`connections/${round}`),
        tally,
        pause: short ? 0 : 1500,
        enough: () => performance.now() >= end,
      });
      await Promise.all([processes, connections]);
    });
    // After restarts of the server, the garbage collector waits up to half a minute before it watches again.
    const [rest] = await Promise.all([
      comeToRest(scene, { quiet, timeout: REST_TIMEOUT }),
      controlPlane.refreshGarbageCollector(),
    ]);
    assertNothingWantedWasDeleted();
    rests.push(rest);
    onProgress(`Round ${round} of ${rounds} has come to rest, after ${totalOf(tally)} faults so far.`);
  }
  const missed = Object.keys({ ...PROCESS_FAULTS, ...CONNECTION_FAULTS }).filter((name) => !tally.has(name));
  if (missed.length > 0 || totalOf(tally) < FAULTS_A_MINUTE * minutes) {
    throw new Error(`Too few faults struck: ${totalOf(tally)} in all, and none of [${missed.join(', ')}].`);
  }

  let silence: Rest | undefined;
  if (minutes >= ROUND_MINUTES) {
    onProgress("The leader's watches fall silent, until it gives them up by itself.");
    (await fleet.leader()).proxy.freezeWatches();
    await underLoad(load, () => delay(5000));
    silence = await comeToRest(scene, { quiet, timeout: REST_TIMEOUT });
  }
  deletions.stop();
  assertNothingWantedWasDeleted();
  if (deletions.judged === 0) throw new Error('No deletion of a dependent was seen, so none was checked.');
  return {
    version: controlPlane.version,
    faults: tally,
    changes: load.changes,
    writes: fleet.countWrites(),
    deletions: deletions.judged,
    leaderChanges: (await fleet.lease()).leaseTransitions,
    rests,
    silence,
    quiet,
    churn: await churn(scene, objects * 10, onProgress),
  };
}

async function underLoad(load: Load, work: () => Promise<unknown>): Promise<void> {
  const over = new AbortController();
  await Promise.all([load.run(over.signal), work().finally(() => over.abort())]);
}

export function totalOf(tally: ReadonlyMap<string, number>): number {
  return [...tally.values()].reduce((sum, count) => sum + count, 0);
}
