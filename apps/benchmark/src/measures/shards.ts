import { randomBytes } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import { ContenderProcess, type Launch } from '../harness/contender-process.js';
import { KUBEWRIGHT } from '../harness/contenders.js';
import type { Dataset } from '../harness/dataset.js';
import { converge } from '../harness/runs.js';
import type { Session } from '../harness/session.js';
import type { Measure } from '../measure.js';
import { figure, ratioTarget, shown, target, type Figure } from '../report.js';

const SHARDS = 24;
const BALANCED_WITHIN = 90_000;
const WAIT = 100;
const WORK_WINDOW = 5000;
/** Edits of one Widget, to find what an event of another replica's shard costs. */
const EVENTS = 2000;

/** Replicas of one sharded operator, with the default timings of its Leases. */
class Replicas {
  readonly running: ContenderProcess[] = [];
  private readonly lease = `benchmark-${randomBytes(4).toString('hex')}`;

  constructor(
    private readonly dataset: Dataset,
    private readonly launch: Launch,
    private readonly wait = 0,
  ) {}

  /** Resolves with the milliseconds from their spawning until the shards are balanced. */
  add(count: number): Promise<number> {
    const args = [this.lease, `${SHARDS}`, `${this.wait}`];
    const contender = { ...KUBEWRIGHT, name: 'kubewright-sharded', program: 'kubewright-sharded', args };
    for (let added = 0; added < count; added++)
      this.running.push(new ContenderProcess(contender, this.dataset, this.launch));
    return this.untilBalanced();
  }

  /** Resolves with the milliseconds from the kill of the oldest until the shards are balanced. */
  async crash(): Promise<number> {
    await this.running.shift()!.stop();
    return this.untilBalanced();
  }

  /** A replica that has just won shards is still waiting for their list, so rest alone proves nothing. */
  async untilRest(): Promise<void> {
    const total = async (name: string): Promise<number> =>
      sum(await Promise.all(this.running.map((one) => one.metric(name))));
    const objects = 2 * this.dataset.names.length;
    await this.until(
      'rest',
      async () => (await total('kubewright_cache_objects')) === objects && (await total('workqueue_depth')) === 0,
    );
    for (const replica of this.running) await replica.atRest();
  }

  async runs(): Promise<number> {
    return sum(await Promise.all(this.running.map(async (replica) => (await replica.usage()).runs)));
  }

  async stop(): Promise<void> {
    await Promise.all(this.running.splice(0).map((replica) => replica.stop()));
  }

  private untilBalanced(): Promise<number> {
    return this.until('a balance of shards', async () => {
      const held = await Promise.all(this.running.map((replica) => replica.metric('kubewright_shards_held')));
      return held.every((count) => count === SHARDS / held.length);
    });
  }

  private async until(goal: string, holds: () => Promise<boolean>): Promise<number> {
    const began = performance.now();
    while (!(await holds())) {
      if (performance.now() - began > BALANCED_WITHIN) throw new Error(`The replicas did not come to ${goal}.`);
      await delay(200);
    }
    return performance.now() - began;
  }
}

export const shards: Measure = {
  name: 'shards',
  once: true,
  async run(session) {
    const { large, size } = session.settings;
    const { server, dataset } = await session.largeState();
    const idle = await withReplicas(
      new Replicas(await session.dataset(server, 0), session.launch),
      async (replicas) => {
        await replicas.add(1);
        return replicas.running[0]!.heap();
      },
    );
    const scaled = await withReplicas(new Replicas(dataset, session.launch), scale);
    const small = await session.dataset(server, size);
    await converge(KUBEWRIGHT, small, session.launch);
    const rates = await withReplicas(new Replicas(small, session.launch, WAIT), async (replicas) => {
      await replicas.add(1);
      const one = await rateOf(replicas);
      await replicas.add(2);
      return { one, three: await rateOf(replicas) };
    });
    const costs = await costsOfOthers(session, small);

    const heap = figureOf(
      { name: 'heap', title: "Heap above an idle replica's", unit: 'MB' },
      {
        'one replica': scaled.alone - idle,
        'the largest of three': Math.max(...scaled.shared) - idle,
      },
    );
    const work = figureOf(
      { name: 'work', title: `Runs in a second, where each waits ${WAIT} ms`, unit: 'count' },
      {
        'one replica': rates.one,
        'three replicas': rates.three,
      },
    );
    const balance = figureOf(
      { name: 'balance', title: 'Time to balance', unit: 'ms' },
      { join: scaled.join, crash: scaled.crash },
    );
    const overhead = figureOf(
      { name: 'overhead', title: 'What each of three replicas costs', unit: 'count' },
      {
        'Lease requests in a second': costs.requests,
        "µs of CPU for another replica's event": costs.event,
      },
    );
    return {
      title: `${SHARDS} shards, on ${shown(large)} converged Widgets`,
      figures: [heap, work, balance, overhead],
      targets: [
        ...ratioTarget(heap, ['the largest of three', 'one replica'], '≤', 0.45),
        ...ratioTarget(work, ['three replicas', 'one replica'], '≥', 2.5),
        target('Seconds to balance after a join', scaled.join / 1000, '≤', 10),
        target('Seconds to balance after a crash', scaled.crash / 1000, '≤', 25),
      ],
    };
  },
};

async function scale(replicas: Replicas): Promise<{ alone: number; shared: number[]; join: number; crash: number }> {
  await replicas.add(1);
  await replicas.untilRest();
  const alone = await replicas.running[0]!.heap();
  const join = await replicas.add(2);
  await replicas.untilRest();
  const shared = await Promise.all(replicas.running.map((replica) => replica.heap()));
  return { alone, shared, join, crash: await replicas.crash() };
}

async function rateOf(replicas: Replicas): Promise<number> {
  for (const replica of replicas.running) await replica.usage(100);
  const [before, began] = [await replicas.runs(), performance.now()];
  await delay(WORK_WINDOW);
  return ((await replicas.runs()) - before) / ((performance.now() - began) / 1000);
}

/** Touches one Widget over and over, and looks at a replica that does not hold it. */
function costsOfOthers(session: Session, dataset: Dataset): Promise<{ requests: number; event: number }> {
  return withReplicas(new Replicas(dataset, session.launch), async (replicas) => {
    await replicas.add(3);
    await replicas.untilRest();
    const look = (): Promise<{ at: number; cpu: number; runs: number; requests: number }[]> =>
      Promise.all(
        replicas.running.map(async (replica) => {
          const requests = await replica.metric('rest_client_requests_total');
          return { ...(await replica.usage()), at: performance.now(), requests };
        }),
      );
    const first = await look();
    await delay(10_000);
    const rested = await look();
    for (let event = 0; event < EVENTS; event++) await dataset.edit(dataset.names[0]!);
    const last = await look();
    const other = last.findIndex(({ runs }, at) => runs === rested[at]!.runs);
    const [a, b, c] = [first[other]!, rested[other]!, last[other]!];
    const cpuAtRest = ((b.cpu - a.cpu) / (b.at - a.at)) * (c.at - b.at);
    // Each write of the holder's is an event too. They are its requests beyond those that every replica makes.
    const holder = last.findIndex(({ runs }, at) => runs > rested[at]!.runs);
    const events = EVENTS + last[holder]!.requests - rested[holder]!.requests - (c.requests - b.requests);
    return {
      requests: (b.requests - a.requests) / ((b.at - a.at) / 1000),
      event: ((c.cpu - b.cpu - cpuAtRest) * 1000) / events,
    };
  });
}

function withReplicas<T>(replicas: Replicas, use: (replicas: Replicas) => Promise<T>): Promise<T> {
  return use(replicas).finally(() => replicas.stop());
}

function figureOf(heading: Omit<Figure, 'rows'>, samples: Record<string, number>): Figure {
  return figure(
    heading,
    new Map(Object.entries(samples).map(([label, sample]) => [label, [sample]])),
    (sample) => sample,
  );
}

function sum(numbers: readonly number[]): number {
  return numbers.reduce((total, one) => total + one, 0);
}
