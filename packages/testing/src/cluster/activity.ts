import type { AroundPass } from '../../../core/src/internal.js';
import { nextTurn, realClock } from '../time/real-time.js';

export interface RunningPass {
  readonly subject: string;
  /** The operator that runs it. Replicas share one `Activity`. */
  readonly owner: object;
  /** A webhook's review counts as a pass while it runs. A request may be waiting for it. */
  readonly isReview?: boolean;
  /** When the pass began, in real time. */
  since: number;
  /** Lets the queue go on as if the pass had returned. */
  abandon(): void;
}

/** More passes over one object than this, with no write by the test and no move of virtual time, count as a loop. */
const MOST_PASSES_OF_ONE = 300;
const MOST_PASSES = 50_000;

/** Follows an operator's passes and requests, and can pause them. */
export class Activity {
  readonly running = new Set<RunningPass>();
  /** The passes over each object since `reset`. */
  readonly counts = new Map<string, number>();
  /** The operator has been paused because it loops. */
  isLooping = false;
  requests = 0;
  /** Grows with every pass and request. */
  steps = 0;
  /** Grows with every pass. */
  passes = 0;
  private passesAtReset = 0;
  /** Set while the operator is crashed. It resolves when the crashed operator has been cleaned up. */
  frozen: Promise<void> | undefined;
  private held: (() => void)[] | undefined;

  async aroundPass(owner: object, ...[subject, work]: Parameters<AroundPass>): Promise<void> {
    if (this.frozen) return this.frozen;
    const count = (this.counts.get(subject) ?? 0) + 1;
    this.counts.set(subject, count);
    this.steps++;
    if (++this.passes - this.passesAtReset > MOST_PASSES || count > MOST_PASSES_OF_ONE) {
      this.isLooping = true;
      this.hold();
    }
    let abandon!: () => void;
    const abandoned = new Promise<void>((resolve) => (abandon = resolve));
    const pass: RunningPass = { subject, owner, since: realClock.now(), abandon };
    this.running.add(pass);
    try {
      await Promise.race([work(), abandoned]);
      await this.yield();
    } finally {
      this.running.delete(pass);
    }
  }

  async review<T>(owner: object, subject: string, work: () => Promise<T>): Promise<T> {
    let abandon!: () => void;
    const abandoned = new Promise<never>(
      (_, reject) => (abandon = () => reject(new Error('the operator has stopped'))),
    );
    const pass: RunningPass = { subject, owner, isReview: true, since: realClock.now(), abandon };
    this.running.add(pass);
    try {
      return await Promise.race([work(), abandoned]);
    } finally {
      this.running.delete(pass);
    }
  }

  /** Fails the reviews that are under way, as a lost connection does. */
  dropReviews(owner: object): void {
    for (const pass of this.runningIn(owner)) if (pass.isReview) pass.abandon();
  }

  runningIn(owner: object): RunningPass[] {
    return [...this.running].filter((pass) => pass.owner === owner);
  }

  /** `send` is called in a later turn, as it would be over a network. */
  async request<T>(send: () => Promise<T>): Promise<T> {
    this.requests++;
    this.steps++;
    try {
      await this.yield();
      return await send();
    } finally {
      this.requests--;
    }
  }

  /** Pauses the operator. A looping operator would otherwise keep the test's process alive. */
  hold(): void {
    this.held ??= [];
  }

  /** Forgets the counts, and resumes the passes and requests that were paused. */
  reset(): void {
    this.counts.clear();
    this.passesAtReset = this.passes;
    this.isLooping = false;
    for (const resume of this.held ?? []) resume();
    this.held = undefined;
  }

  // In memory nothing else would return to the event loop, and a loop would starve even the test's own timeout.
  private async yield(): Promise<void> {
    await nextTurn();
    if (this.frozen) await this.frozen;
    const { held } = this;
    if (held) await new Promise<void>((resolve) => held.push(resolve));
  }
}
