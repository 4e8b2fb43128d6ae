export interface Timer {
  cancel(): void;
}

/**
 * Marks the timers that a test should not have to move time for: a pause within work that is under way, the wait before
 * a watch is tried again or trusted, and the end of a watch.
 */
export type TimerPurpose = 'pause' | 'watch-retry' | 'watch-deadline';

/** All of the framework's time and chance, so that tests can replace them. */
export interface Clock {
  /** Monotonic milliseconds, for measuring. */
  now(): number;
  /** The time of day, for what is written to the cluster. */
  date(): Date;
  after(milliseconds: number, callback: () => void, purpose?: TimerPurpose): Timer;
  /** In [0, 1), for jitter. */
  random(): number;
}

// setTimeout fires at once for anything longer, which is under 25 days.
const LONGEST_TIMEOUT = 2 ** 31 - 1;

export const systemClock: Clock = Object.freeze({
  now: () => performance.now(),
  date: () => new Date(),
  random: () => Math.random(),
  after(milliseconds: number, callback: () => void): Timer {
    let handle: NodeJS.Timeout;
    const arm = (left: number): void => {
      handle =
        left > LONGEST_TIMEOUT
          ? setTimeout(() => arm(left - LONGEST_TIMEOUT), LONGEST_TIMEOUT)
          : setTimeout(callback, left);
    };
    arm(milliseconds);
    return { cancel: () => clearTimeout(handle) };
  },
});

/** Resolves after the delay, or as soon as `signal` is aborted. */
export function delay(clock: Clock, milliseconds: number, signal?: AbortSignal, purpose?: TimerPurpose): Promise<void> {
  if (signal?.aborted) return Promise.resolve();
  return new Promise((resolve) => {
    const finish = (): void => {
      timer.cancel();
      signal?.removeEventListener('abort', finish);
      resolve();
    };
    const timer = clock.after(milliseconds, finish, purpose);
    signal?.addEventListener('abort', finish);
  });
}
