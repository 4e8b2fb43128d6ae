import type { Logger } from 'winston';
import type { Awaitable } from '../../api/class.js';
import { systemClock, type Timer } from '../../base/clock.js';
import { isPromise } from '../../base/steps.js';

export interface WatchedCall {
  readonly controller: string;
  /** As in `WebPage default/hello`. */
  readonly object: string;
  readonly uid: string;
}

const FIRST_DELAY = 5000;
const LONGEST_DELAY = 300_000;
/** Suspects start this far apart, so that the next stall shows which of them causes it. */
const SPACING = 1000;

/**
 * Notices user code that blocks the event loop for long enough to endanger the Lease. Its object would be met first in
 * every term and end each, so later terms let the other objects go first. A stall is a matter of real time.
 */
export class StallWatch {
  private readonly running = new Set<WatchedCall>();
  /** How many stalls each uid has been present at. */
  private readonly stalls = new Map<string, number>();
  private lastTurn = 0;
  private timer: Timer | undefined;

  /** `limit` is the longest block that is tolerated, in milliseconds. */
  constructor(
    private readonly limit: number,
    private readonly logger: Logger,
  ) {}

  during<T>(call: WatchedCall, work: () => Awaitable<T>): Awaitable<T> {
    this.check();
    const began = this.lastTurn;
    let result: Awaitable<T>;
    try {
      result = work();
    } finally {
      this.blame([call], began);
    }
    if (!isPromise(result)) return result;
    this.running.add(call);
    this.keepChecking();
    return result.finally(() => {
      this.check();
      this.running.delete(call);
      if (this.running.size === 0) this.stop();
    });
  }

  /** How long a new term leaves the object alone. */
  delayOf(uid: string): number {
    const count = this.stalls.get(uid);
    if (!count) return 0;
    return Math.min(FIRST_DELAY * 2 ** (count - 1), LONGEST_DELAY) + [...this.stalls.keys()].indexOf(uid) * SPACING;
  }

  /** The object has had a pass that did not end the term. */
  acquit(uid: string): void {
    this.stalls.delete(uid);
  }

  stop(): void {
    this.timer?.cancel();
    this.timer = undefined;
  }

  private keepChecking(): void {
    this.timer ??= systemClock.after(this.limit / 4, () => {
      this.timer = undefined;
      this.check();
      this.keepChecking();
    });
  }

  /** After an `await`, any of the calls under way may have been the one that blocked. */
  private check(): void {
    this.blame(this.running, this.lastTurn);
  }

  private blame(suspects: Iterable<WatchedCall>, since: number): void {
    this.lastTurn = systemClock.now();
    const stalled = this.lastTurn - since;
    const calls = stalled < this.limit ? [] : [...suspects];
    for (const { controller, object, uid } of calls) {
      this.stalls.set(uid, (this.stalls.get(uid) ?? 0) + 1);
      const during = calls.length > 1 ? `one of ${calls.length} runs, among them this one` : 'this run';
      this.logger.error(
        `The event loop was blocked for ${(stalled / 1000).toFixed(1)} s during ${during}, so the Lease may be lost. ` +
          'The next term handles other objects first. Unless the whole process was frozen, move long synchronous work to a worker thread.',
        { controller, object },
      );
    }
  }
}
