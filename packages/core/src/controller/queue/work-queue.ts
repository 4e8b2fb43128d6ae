import { performance } from 'node:perf_hooks';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Awaitable } from '../../api/class.js';
import type { Clock, Timer } from '../../base/clock.js';
import { runSteps, wait, type Steps } from '../../base/steps.js';

/** 'backlog' is start-up and resync work, which waits for live changes. */
export type Priority = 'live' | 'backlog';

export interface Slot {
  /** Lets another key start. This key stays locked until its work returns. */
  free(): void;
}

export interface QueueObserver {
  /** Also for a key that is waiting already. */
  added(key: string): void;
  started(key: string): void;
  finished(key: string): void;
  /** What is waiting will never start. */
  stopped(): void;
}

export interface WorkQueueOptions {
  readonly concurrency: number;
  readonly observer?: QueueObserver;
  readonly clock: Clock;
  /** For how many milliseconds of real time keys are started before the event loop gets a turn. */
  readonly timeSlice: number;
  work(key: string, slot: Slot): Awaitable<void>;
  /** The time given to `setTimer` has come. */
  onTimer(key: string, at: number): void;
  onError(error: unknown, key: string): void;
}

/** While both lines wait, one start in this many goes to the backlog. */
const BACKLOG_TURN = 8;

/** First in, first out, each key once. */
class Line {
  readonly keys = new Set<string>();
  // A new iterator would step over every deleted entry again, which makes a long line quadratic.
  private readonly cursor = this.keys.values();

  shift(): string {
    const key = this.cursor.next().value as string;
    this.keys.delete(key);
    return key;
  }
}

/**
 * Runs keys. A key never runs twice at once, and any number of `add`s while it runs make it run once more.
 * It holds keys from the beginning, and runs them between `start` and `stop`. Its timers bring every later pass.
 */
export class WorkQueue {
  private readonly live = new Line();
  private readonly backlog = new Line();
  /** Each running key, with the priority at which it must run again. */
  private readonly running = new Map<string, Priority | undefined>();
  private readonly waiters = new Set<{ readonly keys: Set<string>; resolve(): void }>();
  private readonly timers = new Map<string, { readonly at: number; readonly timer: Timer }>();
  /** Absent when no key has been started in this turn of the event loop. */
  private sliceEnd: number | undefined;
  private slotsInUse = 0;
  private liveStreak = 0;
  private started = false;
  private fillScheduled = false;
  private successor: WorkQueue | undefined;

  constructor(private readonly options: WorkQueueOptions) {}

  get waiting(): number {
    return this.live.keys.size + this.backlog.keys.size;
  }

  get active(): number {
    return this.running.size;
  }

  add(key: string, priority: Priority = 'live'): void {
    this.options.observer?.added(key);
    if (this.running.has(key)) {
      if (this.running.get(key) !== 'live') this.running.set(key, priority);
      return;
    }
    if (priority === 'live') {
      this.backlog.keys.delete(key);
      this.live.keys.add(key);
    } else if (!this.live.keys.has(key)) {
      this.backlog.keys.add(key);
    }
    this.scheduleFill();
  }

  /** Replaces the key's timer. `at` is by `Clock.now`, and Infinity means none. */
  setTimer(key: string, at: number): void {
    const { clock, onTimer } = this.options;
    const earlier = this.timers.get(key);
    if (earlier?.at === at) return;
    earlier?.timer.cancel();
    if (at === Infinity) return void this.timers.delete(key);
    const timer = clock.after(Math.max(0, at - clock.now()), () => {
      this.timers.delete(key);
      onTimer(key, at);
    });
    this.timers.set(key, { at, timer });
  }

  start(): void {
    this.started = true;
    this.scheduleFill();
  }

  /** Starts nothing more, and resolves when what is running has returned. */
  stop(): Promise<void> {
    this.started = false;
    this.options.observer?.stopped();
    return this.whenReturned(() => true);
  }

  /** Resolves when those of the keys that are running now have returned. */
  whenReturned(selects: (key: string) => boolean): Promise<void> {
    const keys = new Set([...this.running.keys()].filter(selects));
    return keys.size === 0 ? Promise.resolve() : new Promise((resolve) => this.waiters.add({ keys, resolve }));
  }

  /** Call it after `stop`, with a new queue. That one runs no key until the work on it here has returned. */
  handOver(successor: WorkQueue): void {
    this.successor = successor;
    for (const key of this.running.keys()) successor.running.set(key, undefined);
  }

  // Deferred, so that work never starts in the middle of a batch of events.
  private scheduleFill(): void {
    if (this.fillScheduled || this.waiting === 0) return;
    this.fillScheduled = true;
    // A promise, since a test runner's fake timers replace queueMicrotask.
    void Promise.resolve().then(() => {
      while (this.started && this.waiting > 0 && this.slotsInUse < this.options.concurrency && this.isInSlice()) {
        void runSteps(this.run(this.next()));
      }
      this.fillScheduled = false;
    });
  }

  /**
   * A pass over a converged object waits for nothing. Without slices, a backlog of such passes would keep the event loop
   * from the Lease, the probes, the webhooks and the watches until the last was done.
   */
  private isInSlice(): boolean {
    if (this.options.timeSlice === Infinity) return true;
    if (this.sliceEnd !== undefined) return performance.now() < this.sliceEnd;
    this.sliceEnd = performance.now() + this.options.timeSlice;
    void nextTurn().then(() => {
      this.sliceEnd = undefined;
      this.scheduleFill();
    });
    return true;
  }

  private next(): string {
    const backlogsTurn = this.backlog.keys.size > 0 && ++this.liveStreak >= BACKLOG_TURN;
    if (this.live.keys.size > 0 && !backlogsTurn) return this.live.shift();
    this.liveStreak = 0;
    return this.backlog.shift();
  }

  private *run(key: string): Steps<void> {
    this.running.set(key, undefined);
    this.slotsInUse++;
    this.options.observer?.started(key);
    let held = true;
    const free = (): void => {
      if (held) this.slotsInUse--;
      held = false;
      this.scheduleFill();
    };
    try {
      yield* wait(this.options.work(key, { free }));
    } catch (error) {
      this.options.onError(error, key);
    }
    free();
    this.options.observer?.finished(key);
    this.unlock(key);
  }

  private unlock(key: string): void {
    const again = this.running.get(key);
    this.running.delete(key);
    this.successor?.unlock(key);
    if (again) this.add(key, again);
    for (const waiter of this.waiters) {
      if (!waiter.keys.delete(key) || waiter.keys.size > 0) continue;
      this.waiters.delete(waiter);
      waiter.resolve();
    }
  }
}
