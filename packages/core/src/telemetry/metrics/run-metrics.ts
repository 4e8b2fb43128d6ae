import { Gauge, type Registry } from 'prom-client';
import type { RunEnd } from '../../controller/listener.js';
import type { WatchedKind } from '../../controller/watched-kind.js';
import {
  SeriesCounter,
  SeriesHistogram,
  type CounterSeries,
  type HistogramSeries,
  type MetricOptions,
} from './series.js';

const RESULTS = Object.freeze(['success', 'error', 'requeue', 'requeue_after'] as const);
/** Some of controller-runtime's forty buckets, so that a dashboard's query for one of these bounds works. */
const SECONDS = Object.freeze([0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60]);

type Result = (typeof RESULTS)[number];

interface ControllerSeries {
  readonly results: Readonly<Record<Result, CounterSeries>>;
  readonly errors: CounterSeries;
  readonly terminalErrors: CounterSeries;
  readonly time: HistogramSeries;
  active: number;
}

/** Counts and times runs under controller-runtime's names and labels. */
export class RunMetrics {
  /** By the controller's name. */
  private readonly series = new Map<string, ControllerSeries>();

  constructor(registry: Registry, kinds: readonly WatchedKind[]) {
    const { series } = this;
    const metric = (name: string, help: string, ...labels: string[]): MetricOptions => ({
      name: `controller_runtime_${name}`,
      help,
      labelNames: ['controller', ...labels],
    });
    const counter = (...args: Parameters<typeof metric>): SeriesCounter => new SeriesCounter(registry, metric(...args));
    const total = counter('reconcile_total', 'Runs, by how they ended.', 'result');
    const errors = counter('reconcile_errors_total', 'Runs that failed.');
    const terminalErrors = counter('terminal_reconcile_errors_total', 'Runs that threw a TerminalError.');
    const time = new SeriesHistogram(registry, {
      ...metric('reconcile_time_seconds', 'How long runs took.'),
      buckets: SECONDS,
    });
    new Gauge({
      ...metric('active_workers', 'Runs under way.'),
      registers: [registry],
      collect() {
        for (const [controller, { active }] of series) this.set({ controller }, active);
      },
    });
    const limit = new Gauge({
      ...metric('max_concurrent_reconciles', 'How many runs may be under way at once.'),
      registers: [registry],
    });

    for (const { handlers, concurrency } of kinds) {
      for (const controller of handlers.map(({ description }) => description.name)) {
        limit.set({ controller }, concurrency);
        if (series.has(controller)) continue;
        const results = Object.fromEntries(RESULTS.map((result) => [result, total.series({ controller, result })]));
        const own: ControllerSeries = {
          results: results as ControllerSeries['results'],
          errors: errors.series({ controller }),
          terminalErrors: terminalErrors.series({ controller }),
          time: time.series({ controller }),
          active: 0,
        };
        series.set(controller, own);
        // A series that begins at 1 hides its first increase from rate().
        for (const count of [...Object.values(results), own.errors, own.terminalErrors]) count.inc(0);
        own.time.show();
      }
    }
  }

  started(controller: string): void {
    this.series.get(controller)!.active++;
  }

  /** A run without `end` was aborted with its term. */
  ended(controller: string, end: RunEnd | undefined, milliseconds: number): void {
    const series = this.series.get(controller)!;
    const result = resultOf(end);
    series.active--;
    series.time.observe(milliseconds / 1000);
    series.results[result].inc();
    if (result === 'error') series.errors.inc();
    if (end?.state === 'failed' && end.terminal) series.terminalErrors.inc();
  }
}

function resultOf(end: RunEnd | undefined): Result {
  if (!end || end.state === 'failed') return 'error';
  if (end.state === 'superseded') return 'requeue';
  return end.next?.reason === 'requeue' ? 'requeue_after' : 'success';
}
