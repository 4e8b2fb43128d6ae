import { Gauge, type Registry } from 'prom-client';
import type { Clock } from '../../base/clock.js';
import type { QueueObserver } from '../../controller/queue/work-queue.js';
import type { WatchedKind } from '../../controller/watched-kind.js';
import { SeriesCounter, SeriesHistogram, type CounterSeries, type HistogramSeries, type Labels } from './series.js';

const SECONDS = Object.freeze([1e-5, 1e-4, 0.001, 0.01, 0.1, 1, 10, 100, 1000]);

/** One kind's queue, through all terms. */
interface QueueSeries {
  readonly labels: Labels;
  /** When each key began to wait. */
  readonly waiting: Map<string, number>;
  /** When each key's pass began. */
  readonly running: Map<string, number>;
  readonly adds: CounterSeries;
  readonly retries: CounterSeries;
  readonly waits: HistogramSeries;
  readonly work: HistogramSeries;
}

/** Measures the queues under client-go's names. A kind's controllers share one queue, named after the first of them. */
export class QueueMetrics {
  private readonly queues = new Map<WatchedKind, QueueSeries>();

  constructor(
    registry: Registry,
    kinds: readonly WatchedKind[],
    private readonly clock: Clock,
  ) {
    const { queues } = this;
    const labelNames = ['name', 'controller'];
    const counter = (name: string, help: string): SeriesCounter =>
      new SeriesCounter(registry, { name, help, labelNames });
    const histogram = (name: string, help: string): SeriesHistogram =>
      new SeriesHistogram(registry, { name, help, buckets: SECONDS });
    const gauge = (name: string, help: string, valueOf: (queue: QueueSeries) => number): Gauge =>
      new Gauge({
        name,
        help,
        labelNames,
        registers: [registry],
        collect() {
          for (const queue of queues.values()) this.set(queue.labels, valueOf(queue));
        },
      });
    const ages = ({ running }: QueueSeries): number[] =>
      [...running.values()].map((since) => secondsBetween(since, clock.now()));

    const adds = counter('workqueue_adds_total', 'Objects that were queued.');
    const retries = counter('workqueue_retries_total', 'Retries and requeues that were scheduled.');
    const waits = histogram('workqueue_queue_duration_seconds', 'How long objects waited for their pass.');
    const work = histogram('workqueue_work_duration_seconds', 'How long passes took.');
    gauge('workqueue_depth', 'Objects that wait for a pass.', ({ waiting }) => waiting.size);
    gauge('workqueue_unfinished_work_seconds', 'The ages of the passes under way, summed.', (queue) =>
      ages(queue).reduce((sum, age) => sum + age, 0),
    );
    gauge('workqueue_longest_running_processor_seconds', 'The age of the oldest pass under way.', (queue) =>
      Math.max(0, ...ages(queue)),
    );

    for (const kind of kinds) {
      const { name } = kind.controllers[0]!;
      const labels = { name, controller: name };
      const queue: QueueSeries = {
        labels,
        waiting: new Map(),
        running: new Map(),
        adds: adds.series(labels),
        retries: retries.series(labels),
        waits: waits.series(labels),
        work: work.series(labels),
      };
      queues.set(kind, queue);
      queue.adds.inc(0);
      queue.retries.inc(0);
    }
  }

  observe(kind: WatchedKind): QueueObserver {
    const { waiting, running, adds, waits, work } = this.queues.get(kind)!;
    let stopped = false;
    return {
      added: (key) => {
        if (stopped || waiting.has(key)) return;
        waiting.set(key, this.clock.now());
        adds.inc();
      },
      started: (key) => {
        const now = this.clock.now();
        waits.observe(secondsBetween(waiting.get(key), now));
        waiting.delete(key);
        running.set(key, now);
      },
      finished: (key) => {
        work.observe(secondsBetween(running.get(key), this.clock.now()));
        running.delete(key);
      },
      stopped: () => {
        // At a second call, the waiting keys may belong to the next term.
        if (!stopped) waiting.clear();
        stopped = true;
      },
    };
  }

  countRetry(kind: WatchedKind): void {
    this.queues.get(kind)!.retries.inc();
  }
}

function secondsBetween(since: number | undefined, now: number): number {
  return since === undefined ? 0 : (now - since) / 1000;
}
