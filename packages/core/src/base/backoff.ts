/**
 * The wait after this many failures in a row. `random` is in [0, 1).
 * Jitter only shortens, by up to a fifth, so that gaps keep growing and `maxDelay` is a true limit.
 */
export function backoff(failures: number, limits: { initialDelay: number; maxDelay: number }, random: number): number {
  const doublings = Math.min(failures - 1, 64);
  return Math.min(limits.initialDelay * 2 ** doublings, limits.maxDelay) * (1 - random / 5);
}

/** A gateway's Retry-After may be hours long, and a watch or a run that obeyed it would see nothing meanwhile. */
export const LONGEST_RETRY_AFTER = 300_000;
