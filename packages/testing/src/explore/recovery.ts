import type { AppDescription } from '../../../core/src/internal.js';

/** Short of the default resync, which would mend what a fault broke, but hours too late. */
export const LONGEST_RECOVERY = 6 * 3_600_000;
/** An odd length, so that it does not end between a round requeue and the same one a retry later. */
const SHORTEST_RECOVERY = 67_300;
/** An operator that requeues without end gets about this many passes after each trial. */
const PASSES = 8;

/** Virtual time that holds a failed run's first three retries. */
export function retryTime({ controllers }: AppDescription): number {
  return Math.max(SHORTEST_RECOVERY, ...controllers.map(({ retry }) => 10 * retry.initialDelay));
}

/** Advances for as long as that is cheap, and gives the time that it took. An idle operator gets hours. */
export async function measureRecovery(run: {
  first: number;
  advance(milliseconds: number): Promise<void>;
  passes(): number;
}): Promise<number> {
  const before = run.passes();
  let elapsed = 0;
  for (let next = run.first; next > 0 && run.passes() - before < PASSES;) {
    await run.advance(next);
    elapsed += next;
    next = Math.min(elapsed, LONGEST_RECOVERY - elapsed);
  }
  return elapsed;
}
