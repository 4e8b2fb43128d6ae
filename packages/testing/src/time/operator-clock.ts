import type { Clock, Timer, TimerPurpose } from '../../../core/src/internal.js';
import { nextTurn, realClock } from './real-time.js';
import type { VirtualClock } from './virtual-clock.js';

export const NEVER: Timer = Object.freeze({ cancel: () => undefined });

/** When a real server asks for a pause, the operator waits in real time, but no longer than this. */
const LONGEST_REAL_PAUSE = 100;

/**
 * The clock of one operator under test. What it schedules waits for virtual time. Its pauses end by themselves, and its
 * watches are kept out of virtual time, or each day that passes would renew every watch a thousand times.
 */
export class OperatorClock implements Clock {
  /** A real server ends watches in real time, so they must be opened again in real time. */
  hasRealServer = false;
  /** No timer of a crashed operator fires. */
  hasCrashed = false;
  private readonly pauses = new Set<() => void>();
  private readonly watchRetries = new Set<() => void>();
  private longestWaitToStop: number | undefined;

  constructor(private readonly virtual: VirtualClock) {}

  get isPausing(): boolean {
    return this.pauses.size > 0;
  }

  now(): number {
    return this.virtual.now();
  }

  date(): Date {
    return this.virtual.date();
  }

  random(): number {
    return this.virtual.random();
  }

  after(milliseconds: number, callback: () => void, purpose?: TimerPurpose): Timer {
    switch (purpose) {
      case 'pause':
        return tracked(this.pauses, callback, (fire) => this.shortly(milliseconds, fire));
      case 'watch-retry':
        return tracked(this.watchRetries, callback, (fire) => this.ifReal(milliseconds, fire));
      case 'watch-deadline':
        return this.ifReal(milliseconds, callback);
      default:
        return this.longestWaitToStop === undefined
          ? this.virtual.after(milliseconds, () => this.hasCrashed || callback())
          : realClock.after(Math.min(milliseconds, this.longestWaitToStop), callback);
    }
  }

  /** Ends the wait of every watch that is to be tried again. Returns false if no watch is waiting. */
  retryWatches(): boolean {
    const waiting = [...this.watchRetries];
    for (const fire of waiting) fire();
    return waiting.length > 0;
  }

  /** Nobody moves virtual time during a shutdown, so its timers run in real time, for at most `longestWait`. */
  beginShutdown(longestWait: number): void {
    this.longestWaitToStop = longestWait;
  }

  private shortly(milliseconds: number, callback: () => void): Timer {
    if (this.hasRealServer) return realClock.after(Math.min(milliseconds, LONGEST_REAL_PAUSE), callback);
    void nextTurn().then(callback);
    return NEVER;
  }

  private ifReal(milliseconds: number, callback: () => void): Timer {
    return this.hasRealServer ? realClock.after(milliseconds, callback) : NEVER;
  }
}

/** A timer that is in `pending` until it is fired or cancelled. */
function tracked(pending: Set<() => void>, callback: () => void, arm: (fire: () => void) => Timer): Timer {
  const cancel = (): boolean => {
    timer.cancel();
    return pending.delete(fire);
  };
  const fire = (): void => {
    if (cancel()) callback();
  };
  const timer = arm(fire);
  pending.add(fire);
  return { cancel };
}
