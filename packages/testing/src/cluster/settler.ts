import { delay, type Informer } from '../../../core/src/internal.js';
import type { LogLine } from '../module/test-logger.js';
import type { OperatorClock } from '../time/operator-clock.js';
import { nextTurn, realClock } from '../time/real-time.js';
import type { VirtualClock } from '../time/virtual-clock.js';
import type { Activity, RunningPass } from './activity.js';
import type { Backend } from './backend.js';
import type { Failures } from './failures.js';
import type { Write } from './requests.js';
import { unsettledError } from './unsettled.js';

/** One operator, or all the replicas of one. */
export interface Settling {
  readonly activity: Activity;
  readonly clock: Pick<OperatorClock, 'isPausing' | 'retryWatches'>;
  readonly informers: readonly Informer[];
  readonly hasCrashed: boolean;
}

export interface SettlerOptions {
  readonly backend: Pick<Backend, 'lag'>;
  readonly clock: VirtualClock;
  readonly failures: Failures;
  readonly writes: readonly Write[];
  readonly logs: readonly LogLine[];
  /** The real time that one pass may take, in milliseconds. */
  readonly timeout: number;
  /** The real time that one call of `settle` may take in all. */
  readonly totalTimeout: number;
  operator(): Settling;
  /** Starts a new operator in place of a crashed operator. */
  revive(): Promise<void>;
}

/** A slow loop never reaches the counts at which `Activity` stops a quick loop. */
const SLOW_LOOP_PASSES = 10;
/** One round to try a watch again, and one round for the informer to trust the new watch. */
const WATCH_ROUNDS = 2;
/** The share of `timeout` that a run gets to return, after virtual time has timed the run out. */
const LAST_CHANCE = 1 / 8;

const LOOP = {
  cause: 'it is in a loop',
  fix: 'Look for a write that differs at every run, two writers that undo each other, or `requeueAfter: 0`.',
};
const RAISE = 'If it only needs longer, raise `settleTimeout` in start().';

/** Waits until an operator has nothing left to do, and moves the operator's virtual time. */
export class Settler {
  constructor(private readonly options: SettlerOptions) {}

  async settle(): Promise<void> {
    this.restartPatience(1);
    await this.quiesce({ overdue: 'reject' });
  }

  async advance(milliseconds: number): Promise<void> {
    const { clock } = this.options;
    const end = clock.now() + milliseconds;
    this.restartPatience(1);
    // A run that hangs may be waiting for its own `timeout`, which falls within the time being advanced.
    do await this.quiesce({ overdue: 'ignore' });
    while (clock.stepTowards(end));
    if (this.activity.running.size === 0) return;
    this.restartPatience(LAST_CHANCE);
    await this.quiesce({ overdue: 'reject' });
  }

  private get activity(): Activity {
    return this.options.operator().activity;
  }

  private restartPatience(share: number): void {
    for (const pass of this.activity.running) pass.since = realClock.now() - (1 - share) * this.options.timeout;
  }

  private async quiesce({ overdue }: { overdue: 'reject' | 'ignore' }): Promise<void> {
    const { backend, clock, failures, writes, logs, timeout } = this.options;
    const operator = this.options.operator();
    const { activity } = operator;
    const [began, firstWrite, firstLog] = [realClock.now(), writes.length, logs.length];
    const isOverdue = ({ since }: RunningPass): boolean => realClock.now() - since > timeout;
    const isAwaited = (pass: RunningPass): boolean => overdue === 'reject' || !isOverdue(pass);
    // A write that waits for a webhook which hangs will end only when time moves.
    const hasHangingReview = (): boolean => [...activity.running].some((pass) => pass.isReview && !isAwaited(pass));
    const isBusy = (stepsBefore: number): boolean =>
      (activity.requests > 0 && (activity.steps !== stepsBefore || !hasHangingReview())) ||
      operator.clock.isPausing ||
      [...activity.running].some(isAwaited);
    let watchRounds = WATCH_ROUNDS;
    let failuresLeft = failures.left;
    let passes = activity.passes;
    let lag: string | undefined;

    activity.reset();
    for (;;) {
      const { steps } = activity;
      await nextTurn();
      if (operator.hasCrashed) {
        await this.options.revive();
        return this.quiesce({ overdue });
      }
      const stuck = overdue === 'reject' ? [...activity.running].filter(isOverdue) : [];
      const verdict = this.judge({ stuck, elapsed: realClock.now() - began, lag });
      if (verdict) {
        activity.hold();
        const diagnostics = { passes: activity.counts, writes: writes.slice(firstWrite), logs: logs.slice(firstLog) };
        throw unsettledError(verdict, diagnostics);
      }
      if (isBusy(steps)) {
        // No pass or request has begun or ended, so the operator is waiting for real I/O or a real timer.
        if (activity.steps === steps && activity.requests === 0) await delay(realClock, 1);
        continue;
      }
      if (clock.stepTowards(clock.now())) continue;

      // A watch of a missing kind fails for ever, so it is tried again only when something has happened.
      if (failures.left !== failuresLeft || activity.passes !== passes) watchRounds = WATCH_ROUNDS;
      [failuresLeft, passes] = [failures.left, activity.passes];
      if (watchRounds-- > 0 && operator.clock.retryWatches()) continue;

      const quietAt = activity.steps;
      lag = await backend.lag(operator.informers);
      if (!lag && activity.steps === quietAt) return;
      if (lag) watchRounds = WATCH_ROUNDS;
    }
  }

  private judge(state: {
    stuck: readonly RunningPass[];
    elapsed: number;
    lag: string | undefined;
  }): { cause: string; fix: string } | undefined {
    const { stuck, elapsed, lag } = state;
    const { timeout, totalTimeout } = this.options;
    const { isLooping, counts } = this.activity;
    if (isLooping) return LOOP;
    if (stuck.length > 0) {
      // A run may only be waiting for a webhook's review.
      const reviews = [...this.activity.running].filter(({ isReview }) => isReview);
      const subjects = [...new Set([...stuck, ...reviews])].map(({ subject }) => subject).join(', ');
      return {
        cause: `the run for ${subjects} has not returned after ${timeout / 1000} s`,
        fix: `Look for a promise that nothing resolves, or a timer of your own while fake timers are on. ${RAISE}`,
      };
    }
    if (elapsed > timeout && !lag && [...counts.values()].some((count) => count >= SLOW_LOOP_PASSES)) {
      return { ...LOOP, fix: `${LOOP.fix} ${RAISE}` };
    }
    if (elapsed <= totalTimeout) return undefined;
    return { cause: `after ${totalTimeout / 1000} s, ${lag ?? 'it is still at work'}`, fix: RAISE };
  }
}
