import type { Clock, Timer } from '../../../core/src/internal.js';

/** Time that moves only when told. Its jitter is always the middle of the range. */
export class VirtualClock implements Clock {
  private time = 0;
  private readonly timers = new Set<{ readonly at: number; readonly callback: () => void }>();

  /** `epoch` is the time of day at which the clock starts, in milliseconds. */
  constructor(public epoch: number) {}

  /** The delays that are still to run out, shortest first. */
  get pending(): number[] {
    return [...this.timers].map(({ at }) => at - this.time).sort((a, b) => a - b);
  }

  now(): number {
    return this.time;
  }

  date(): Date {
    return new Date(this.epoch + this.time);
  }

  random(): number {
    return 0.5;
  }

  after(milliseconds: number, callback: () => void): Timer {
    const timer = { at: this.time + Math.max(0, milliseconds), callback };
    this.timers.add(timer);
    return { cancel: () => this.timers.delete(timer) };
  }

  /**
   * Moves to the next timer and fires the timers that are due then. If no timer is due by `end`, moves to `end` and
   * returns false.
   */
  stepTowards(end: number, { atMost = Infinity }: { atMost?: number } = {}): boolean {
    let next = end;
    for (const { at } of this.timers) next = Math.min(next, at);
    this.time = Math.max(this.time, next);
    const due = [...this.timers].filter(({ at }) => at <= next).slice(0, atMost);
    // One callback may cancel another's timer.
    for (const timer of due) if (this.timers.delete(timer)) timer.callback();
    return due.length > 0;
  }
}
