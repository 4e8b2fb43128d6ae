import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { Counter, Histogram, Registry } from 'prom-client';
import { keptByKey, SeriesCounter, SeriesHistogram } from './series.js';

const COUNTER = { name: 'runs_total', help: 'Runs.', labelNames: ['kind', 'host'] };
const HISTOGRAM = { ...COUNTER, name: 'run_seconds', buckets: [1e-5, 0.5, 1, 10] };

const steps = fc.array(
  fc.record({
    action: fc.constantFrom('inc', 'inc', 'observe', 'observe', 'show', 'scrape', 'reset'),
    kind: fc.constantFrom('Widget', 'Job', 'a "quoted\\ name\n'),
    value: fc.constantFrom(0, 1e-5, 0.25, 0.5, 1, 3, 10, 11),
  }),
  { maxLength: 40, size: 'max' },
);

it("gives the same text and the same JSON as prom-client's own metrics", async () => {
  const property = fc.asyncProperty(steps, fc.boolean(), async (script, hasDefaultLabels) => {
    const [ours, theirs] = [new Registry(), new Registry()];
    if (hasDefaultLabels) for (const registry of [ours, theirs]) registry.setDefaultLabels({ app: 'x' });
    const [counter, histogram] = [new SeriesCounter(ours, COUNTER), new SeriesHistogram(ours, HISTOGRAM)];
    const plainCounter = new Counter({ ...COUNTER, registers: [theirs] });
    const plainHistogram = new Histogram({ ...HISTOGRAM, registers: [theirs] });
    const seriesOf = keptByKey((kind: string) => {
      const labels = { kind, host: 'a' };
      return { labels, count: counter.series(labels), time: histogram.series(labels) };
    });
    const compare = async () => {
      // A histogram's default labels stand elsewhere in the line, which means nothing to Prometheus.
      if (!hasDefaultLabels) expect(await ours.metrics()).toBe(await theirs.metrics());
      expect(await ours.getMetricsAsJSON()).toEqual(await theirs.getMetricsAsJSON());
    };

    const shown = new Set<string>();
    for (const { action, kind, value } of script) {
      const { labels, count, time } = seriesOf(kind);
      if (action === 'inc') {
        count.inc(Math.floor(value));
        plainCounter.inc(labels, Math.floor(value));
      } else if (action === 'observe') {
        time.observe(value);
        plainHistogram.observe(labels, value);
        shown.add(kind);
      } else if (action === 'show') {
        time.show();
        if (!shown.has(kind)) plainHistogram.zero(labels);
      } else if (action === 'reset') {
        for (const registry of [ours, theirs]) registry.resetMetrics();
        shown.clear();
      } else await compare();
    }
    await compare();
  });
  await fc.assert(property, { seed: 1, numRuns: 100 });
});
