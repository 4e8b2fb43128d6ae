import { ContenderProcess, withProcess, type Launch } from './contender-process.js';
import type { Contender } from './contenders.js';
import type { Dataset } from './dataset.js';
import { Progress } from './progress.js';

/** Times are in milliseconds since the process was spawned, and sizes in bytes. */
export interface Run {
  /** Until both caches were filled. */
  readonly ready: number;
  /** Until the last Widget was dealt with. */
  readonly time: number;
  readonly cpu: number;
  readonly rss: number;
  readonly heap: number;
  readonly writes: number;
  /** Passes for each change, where a Widget's first appearance counts as a change. NaN if the contender has none. */
  readonly passes: number;
}

export interface Convergence extends Run {
  /** From each edit to its status. */
  readonly edits: readonly number[];
  /** What the measuring process itself used until the last status. */
  readonly ownCpu: number;
}

export interface Edits {
  readonly count: number;
  /** 'backlog' spreads them over the first half of the work, and edits the Widgets whose turn would come last. */
  readonly when: 'backlog' | 'converged';
}

/** Starts a contender on Widgets that nobody has handled, and checks what it leaves. */
export async function converge(
  contender: Contender,
  dataset: Dataset,
  launch: Launch,
  { count, when }: Edits = { count: 0, when: 'converged' },
): Promise<Convergence> {
  const { names, identity } = dataset;
  const writesBefore = await identity.writes();
  let onStep = (): void => undefined;
  const progress = await Progress.follow(dataset, () => onStep());
  const ownBefore = process.cpuUsage();
  return withProcess(new ContenderProcess(contender, dataset, launch, 'converge'), async (running) => {
    onStep = () => running.progressed();
    const statuses = <T>(work: Promise<T>): Promise<T> =>
      running.awaiting(() => `the status of ${progress.left} of ${names.length} Widgets`, work);
    const edits: number[] = [];

    await running.ready();
    const ready = performance.now() - running.began;
    for (let index = 0; when === 'backlog' && index < count; index++) {
      await statuses(progress.downTo(names.length * (1 - (index + 1) / count / 2)));
      edits.push(await statuses(progress.timeEdit(names.at(-1 - (index % names.length))!)));
    }
    const time = (await statuses(progress.downTo(0))) - running.began;
    const own = process.cpuUsage(ownBefore);
    const { cpu, rss } = await running.atRest();
    const writes = (await identity.writes()) - writesBefore;

    for (let index = 0; when === 'converged' && index < count; index++) {
      edits.push(await statuses(progress.timeEdit(names[index % names.length]!)));
    }
    // The echo of the last edit's status may still be on its way.
    if (when === 'converged' && count > 0) await running.atRest();
    const heap = await running.heap();
    const passes = (await running.passes()) / (names.length + count);
    await finish(contender, running);
    await dataset.checkEndState(contender.name);
    return { ready, time, cpu, rss, heap, writes, passes, edits, ownCpu: (own.user + own.system) / 1000 };
  }).finally(() => progress.close());
}

/** Starts a contender on Widgets that are converged, if there are any, and waits until it has looked at each. */
export async function restart(contender: Contender, dataset: Dataset, launch: Launch): Promise<Run> {
  const writesBefore = await dataset.identity.writes();
  return withProcess(new ContenderProcess(contender, dataset, launch, 'restart'), async (running) => {
    await running.ready();
    const ready = performance.now() - running.began;
    await running.usage(dataset.names.length);
    const time = performance.now() - running.began;
    const { cpu, rss } = await running.atRest();
    const heap = await running.heap();
    const writes = (await dataset.identity.writes()) - writesBefore;
    const passes = (await running.passes()) / dataset.names.length;
    await finish(contender, running);
    // With no write, the state is the one that was checked when it converged.
    if (writes > 0) await dataset.checkEndState(contender.name);
    return { ready, time, cpu, rss, heap, writes, passes };
  });
}

async function finish({ name, credentials }: Contender, running: ContenderProcess): Promise<void> {
  if (credentials === 'pod' && (await running.hasLoadedClientNode())) {
    throw new Error(`${name} loaded @kubernetes/client-node, although it has a pod's credentials.`);
  }
  await running.stop();
}
