import { availableParallelism, cpus, totalmem } from 'node:os';
import type { Vitals } from './fleet.js';
import { totalOf, type SoakOptions, type SoakResult } from './soak.js';

const VITALS: Readonly<Record<keyof Vitals, string>> = Object.freeze({
  cached: 'Cache entries',
  tracked: 'Objects with state',
  histories: 'Histories',
  timers: 'Timers',
  series: 'Metric series',
  sockets: 'Sockets in use',
  heap: 'Heap, MiB',
});

/** Markdown for docs/operations.md. */
export function reportOf(
  { seed, minutes, objects, shards }: Omit<SoakOptions, 'onProgress'>,
  result: SoakResult,
): string {
  const { faults, rests, silence, churn } = result;
  const count = (value: number): string => value.toLocaleString('en');
  const seconds = rests.map((rest) => rest.seconds);
  const last = silence ?? rests.at(-1)!;
  const machine = `${availableParallelism()} cores of ${cpus()[0]?.model.trim()}, ${Math.round(totalmem() / 2 ** 30)} GiB`;
  const vital = (key: keyof Vitals, vitals: Vitals): string =>
    key === 'heap' ? (vitals.heap / 2 ** 20).toFixed(1) : count(vitals[key]);
  const kinds = [...faults].sort().map(([name, times]) => `${name}: ${times}`);
  return [
    `\`npm run soak -- --seed ${seed} --minutes ${minutes} --objects ${objects}${shards ? ` --shards ${shards}` : ''}\`, on ${machine}, Node ${process.version} and Kubernetes ${result.version}:`,
    '',
    '| Under faults | |',
    '| --- | --- |',
    `| Faults | ${totalOf(faults)} (${kinds.join('; ')}) |`,
    `| Changes by users | ${count(result.changes)} |`,
    `| Write requests by the operator | ${count(result.writes)} |`,
    `| Changes of leader | ${result.leaderChanges} |`,
    `| Wait for rest, after each round | ${Math.min(...seconds).toFixed(1)} to ${Math.max(...seconds).toFixed(1)} s |`,
    ...(silence ? [`| Wait for rest, with watches left silent | ${silence.seconds.toFixed(0)} s |`] : []),
    `| At the last rest | ${count(last.widgets)} Widgets, ${count(last.dependents)} dependents |`,
    `| Wanted dependents among ${count(result.deletions)} that were deleted | 0 |`,
    '| Not converged, missing, orphaned, doubled or terminating | 0 |',
    `| Writes in ${result.quiet / 1000} s at rest | 0 |`,
    '',
    `| Both replicas together | Before | After ${count(churn.objects)} Widgets came and went |`,
    '| --- | --- | --- |',
    ...(Object.keys(VITALS) as (keyof Vitals)[]).map(
      (key) => `| ${VITALS[key]} | ${vital(key, churn.before)} | ${vital(key, churn.after)} |`,
    ),
  ].join('\n');
}
