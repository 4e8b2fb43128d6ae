import type { LogLine } from '../module/test-logger.js';
import { requestLabel, type Write } from './requests.js';

const MOST_LINES = 8;
const RECENT_WRITES = 200;
const RECENT_LOGS = 50;

export interface Diagnostics {
  /** The passes over each object. */
  readonly passes: ReadonlyMap<string, number>;
  readonly writes: readonly Write[];
  readonly logs: readonly LogLine[];
}

/** The error names writes but never shows their bodies, since a body may be a Secret's. */
export function unsettledError({ cause, fix }: { cause: string; fix: string }, diagnostics: Diagnostics): Error {
  const writes = diagnostics.writes.slice(-RECENT_WRITES).map(requestLabel);
  const complaints = diagnostics.logs
    .slice(-RECENT_LOGS)
    .filter(({ level }) => level === 'error' || level === 'warn')
    .map(({ message }) => message);
  const lines = [
    `The operator does not settle: ${cause}.`,
    ...section('Passes', diagnostics.passes),
    ...section('Latest writes', tally(writes)),
    ...section('Latest warnings and errors', tally(complaints)),
    fix,
  ];
  return new Error(lines.join('\n'));
}

function tally(items: readonly string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const item of items) counts.set(item, (counts.get(item) ?? 0) + 1);
  return counts;
}

function section(title: string, counts: ReadonlyMap<string, number>): string[] {
  if (counts.size === 0) return [];
  const lines = [...counts].sort(([, a], [, b]) => b - a).map(([item, count]) => `  ${count} × ${item}`);
  const more = lines.length > MOST_LINES ? [`  and ${lines.length - MOST_LINES} more`] : [];
  return [`${title}:`, ...lines.slice(0, MOST_LINES), ...more];
}
