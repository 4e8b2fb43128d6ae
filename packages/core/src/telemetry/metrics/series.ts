import { Counter, type Metric, type Registry } from 'prom-client';

// prom-client validates and hashes the labels at each call, even after `labels()`. These metrics hand out one object for
// each series, which the caller keeps. As in prom-client, a series is shown from its first use.

export type Labels = Readonly<Record<string, string>>;

export interface MetricOptions {
  readonly name: string;
  readonly help: string;
  readonly labelNames: readonly string[];
}

export interface CounterSeries {
  /** Adding 0 makes the series show. */
  inc(by?: number): void;
}

export interface HistogramSeries {
  observe(value: number): void;
  /** Makes the series show before its first value. */
  show(): void;
}

/** Adds up in plain numbers, and hands the sums to prom-client at each scrape. */
export class SeriesCounter {
  private readonly unreported: { readonly labels: Labels; sum: number | undefined }[] = [];

  constructor(registry: Registry, options: MetricOptions) {
    const report = (): void => {
      for (const series of this.unreported.splice(0)) {
        counter.inc(series.labels, series.sum);
        series.sum = undefined;
      }
    };
    const counter = new Counter({ ...options, registers: [registry], collect: report });
    const reset = counter.reset.bind(counter);
    counter.reset = (): void => (report(), reset());
  }

  series(labels: Labels): CounterSeries {
    const series = { labels, sum: undefined as number | undefined };
    return {
      inc: (by = 1) => {
        if (series.sum === undefined) this.unreported.push(series);
        series.sum = (series.sum ?? 0) + by;
      },
    };
  }
}

interface Distribution {
  readonly labels: Labels;
  /** How many values fell into each bucket, the last of which has no upper bound. */
  readonly counts: number[];
  sum: number;
}

interface Sample {
  readonly metricName: string;
  readonly labels: Readonly<Record<string, string | number>>;
  readonly value: number;
}

/** prom-client's histogram cannot take sums, so this one stands in the registry itself. */
export class SeriesHistogram {
  readonly name: string;
  readonly help: string;
  readonly type = 'histogram';
  readonly aggregator = 'sum';
  private readonly bounds: readonly number[];
  private readonly shown = new Set<Distribution>();

  constructor(registry: Registry, options: Omit<MetricOptions, 'labelNames'> & { buckets: readonly number[] }) {
    this.name = options.name;
    this.help = options.help;
    this.bounds = options.buckets;
    registry.registerMetric(this as unknown as Metric);
  }

  /** Call it once for each set of labels. */
  series(labels: Labels): HistogramSeries {
    const { bounds, shown } = this;
    const distribution: Distribution = { labels, counts: Array<number>(bounds.length + 1).fill(0), sum: 0 };
    return {
      show: () => void shown.add(distribution),
      observe(value) {
        let bucket = 0;
        while (bucket < bounds.length && value > bounds[bucket]!) bucket++;
        distribution.counts[bucket]!++;
        distribution.sum += value;
        shown.add(distribution);
      },
    };
  }

  /** For the registry. */
  async get(): Promise<Pick<SeriesHistogram, 'name' | 'help' | 'type' | 'aggregator'> & { values: Sample[] }> {
    const { name, help, type, aggregator } = this;
    return { name, help, type, aggregator, values: [...this.shown].flatMap((one) => this.samplesOf(one)) };
  }

  /** For the registry. */
  reset(): void {
    for (const distribution of this.shown) {
      distribution.counts.fill(0);
      distribution.sum = 0;
    }
    this.shown.clear();
  }

  private samplesOf({ labels, counts, sum }: Distribution): Sample[] {
    let total = 0;
    const buckets = counts.map((count, bucket) => ({
      metricName: `${this.name}_bucket`,
      labels: { le: this.bounds[bucket] ?? '+Inf', ...labels },
      value: (total += count),
      exemplar: null,
    }));
    return [
      ...buckets,
      { metricName: `${this.name}_sum`, labels, value: sum },
      { metricName: `${this.name}_count`, labels, value: total },
    ];
  }
}

/** Makes the value for each key at the first call with that key, and keeps it. */
export function keptByKey<K, V>(make: (key: K) => V): (key: K) => V {
  const values = new Map<K, V>();
  return (key) => {
    let value = values.get(key);
    if (value === undefined) values.set(key, (value = make(key)));
    return value;
  };
}
