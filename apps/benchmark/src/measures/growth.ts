import { KUBEWRIGHT } from '../harness/contenders.js';
import { converge, type Run } from '../harness/runs.js';
import type { Server } from '../harness/server.js';
import type { Session } from '../harness/session.js';
import { inTurns, type Measure } from '../measure.js';
import { figure, median, ratioTarget, shown, type Report } from '../report.js';

type RunsBySize = readonly (readonly [size: number, runs: readonly Run[]])[];

const LIMIT = 1.2;

export const growth: Measure = {
  name: 'growth',
  once: true,
  async run(session) {
    const { rounds, size, large } = session.settings;
    const { server, runs } = await session.largeState();
    const smaller = await bySize(rounds, [0, size], (count) => convergeOn(session, server, count));
    return growthReport('on the real server', [...smaller, [large, runs]]);
  },
};

export const growthInMemory: Measure = {
  name: 'growth-in-memory',
  async run(session) {
    const { rounds, longRounds, size, large, huge } = session.settings;
    const { MemoryServer } = await import('../harness/memory-server.js');
    const run = (count: number): Promise<Run> =>
      session.onNewServer((server) => convergeOn(session, server, count), MemoryServer.start);
    const smaller = await bySize(rounds, [0, size], run);
    return growthReport('in memory', [...smaller, ...(await bySize(longRounds, [large, huge], run))]);
  },
};

async function convergeOn(session: Session, server: Server, size: number): Promise<Run> {
  return converge(KUBEWRIGHT, await session.dataset(server, size), session.launch);
}

async function bySize(rounds: number, sizes: number[], run: (size: number) => Promise<Run>): Promise<RunsBySize> {
  const subjects = sizes.map((size, index) => ({ name: String(index), size }));
  const runs = await inTurns(rounds, subjects, ({ size }) => run(size));
  return subjects.map(({ name, size }) => [size, runs.get(name)!]);
}

/** The first entry is the empty operator, whose median is taken off the others. Each size is held to every smaller one. */
export function growthReport(where: string, [empty, ...filled]: RunsBySize): Report {
  const perObject = (cost: 'cpu' | 'heap'): Map<string, number[]> => {
    const fixed = median(empty![1].map((run) => run[cost]));
    return new Map(filled.map(([size, runs]) => [shown(size), runs.map((run) => (run[cost] - fixed) / size)]));
  };
  const cpu = figure({ name: 'cpu', title: 'CPU for each Widget', unit: 'µs' }, perObject('cpu'), (each) => each);
  const heap = figure({ name: 'heap', title: 'Heap for each Widget', unit: 'kB' }, perObject('heap'), (each) => each);
  const all = new Map([empty!, ...filled].map(([size, runs]) => [shown(size), runs]));
  const labels = filled.map(([size]) => shown(size));
  const pairs = labels.flatMap((label, index) => labels.slice(0, index).map((base): [string, string] => [label, base]));
  return {
    title: `Growth ${where}, by the number of Widgets`,
    figures: [
      figure({ name: 'total-cpu', title: 'CPU in all', unit: 'ms' }, all, (run) => run.cpu),
      figure({ name: 'total-heap', title: 'Heap in all', unit: 'MB' }, all, (run) => run.heap),
      cpu,
      heap,
    ],
    targets: [cpu, heap].flatMap((cost) => pairs.flatMap((pair) => ratioTarget(cost, pair, '≤', LIMIT))),
  };
}
