import { setMaxListeners } from 'node:events';
import type { Clock, Timer } from '../../base/clock.js';
import { NotLeaderError } from '../../base/errors.js';

/** An unbroken time as the leader, or as the holder of a shard. Once a term has ended, no renewal brings it back. */
export class Term {
  private readonly ending = new AbortController();
  readonly signal: AbortSignal = this.ending.signal;
  private timer: Timer | undefined;

  constructor(
    private readonly clock: Clock,
    private deadline: number,
    /** Completes "This replica no longer …". */
    private readonly role = 'leads',
  ) {
    // Every write under way listens.
    setMaxListeners(0, this.signal);
    this.extend(deadline);
  }

  /** Asks the clock, since a process that wakes from a freeze may run other code before its timers. */
  get isCurrent(): boolean {
    return !this.signal.aborted && this.clock.now() < this.deadline;
  }

  /** Like `isCurrent`, but also ends a term whose deadline has passed. */
  check(): boolean {
    if (!this.isCurrent) this.expire();
    return !this.signal.aborted;
  }

  extend(deadline: number): void {
    if (!this.check()) return;
    this.deadline = deadline;
    this.timer?.cancel();
    this.timer = this.clock.after(deadline - this.clock.now(), () => this.expire());
  }

  end(why: string): void {
    this.timer?.cancel();
    if (!this.signal.aborted) this.ending.abort(new NotLeaderError(`This replica no longer ${this.role}: ${why}.`));
  }

  private expire(): void {
    this.end('its Lease was not renewed in time');
  }
}
