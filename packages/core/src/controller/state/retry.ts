import { ApiError } from '../../api/errors.js';
import { backoff, LONGEST_RETRY_AFTER } from '../../base/backoff.js';
import { messageOf } from '../../base/errors.js';
import type { RetryDescription } from '../../description/description.js';
import { causesOf, classify } from '../dependents/outcome.js';
import { OwnershipConflict } from '../dependents/ownership/ownership.js';
import type { Outcome, Tolerated } from './outcome.js';
import type { Blockers, NextRun } from './schedule.js';

// When a handler runs again after a run. These functions change nothing.

export interface RetryPolicy {
  /** The reason in `Ready` when the error gives none of its own. */
  readonly reason: string;
  /** 'bounded' honours `maxAttempts` and `TerminalError`; 'endless' honours neither; 'never' sets no timer at all. */
  readonly retries: 'bounded' | 'endless' | 'never';
}

export const RUN: RetryPolicy = Object.freeze({ reason: 'ReconcileFailed', retries: 'bounded' });
/** For attaching a `@Finalizer`, and for all-event calls about a deletion. */
export const PERSISTENT: RetryPolicy = Object.freeze({ ...RUN, retries: 'endless' });
export const LAST_CALL: RetryPolicy = Object.freeze({ ...RUN, retries: 'never' });
export const CLEANUP: RetryPolicy = Object.freeze({ reason: 'CleanupFailed', retries: 'endless' });

export const CHECK_BLOCKERS_EVERY = 10_000;

export interface Attempt {
  readonly policy: RetryPolicy;
  readonly limits: RetryDescription;
  /** 1 on a first run. */
  readonly attempt: number;
}

export interface Failure {
  readonly reason: string;
  readonly message: string;
  /** Absent when it is not retried. */
  readonly retryIn: number | undefined;
  /** The wait that the server asked for, or 0. */
  readonly retryAfter: number;
  readonly terminal: boolean;
  readonly stack: string | undefined;
}

export function isLastAttempt({ policy: { retries }, limits, attempt }: Attempt): boolean {
  return retries === 'never' || (retries === 'bounded' && attempt >= (limits.maxAttempts ?? Infinity));
}

/** `random` is in [0, 1). */
export function describeFailure(error: unknown, failed: Attempt, random: number): Failure {
  const { policy, limits, attempt } = failed;
  const { reason, terminal } = classify(error);
  const givenUp = isLastAttempt(failed) || (terminal && policy.retries === 'bounded');
  const asked = Math.max(...causesOf(error).map((cause) => (cause instanceof ApiError && cause.retryAfter) || 0));
  const retryAfter = Math.min(asked, LONGEST_RETRY_AFTER);
  return {
    // A TerminalError that states no reason has that of a run, also when a cleanup throws it.
    reason: !reason || reason === RUN.reason ? policy.reason : reason,
    message: messageOf(error),
    retryIn: givenUp ? undefined : Math.max(backoff(attempt, limits, random), retryAfter),
    retryAfter,
    terminal,
    stack: reason === undefined ? stackOf(error) : undefined,
  };
}

/** Failures that do not fail their run are retried all the same, with a backoff of their own. */
export interface ToleratedFailure extends Failure, Tolerated {
  readonly error: unknown;
}

export function describeTolerated(
  error: unknown,
  { previous, generation, limits }: { previous?: Outcome; generation?: number; limits: RetryDescription },
  random: number,
): ToleratedFailure {
  const before = previous?.state === 'succeeded' && previous.generation === generation ? previous.tolerated : undefined;
  const attempt = (before?.attempt ?? 0) + 1;
  return { ...describeFailure(error, { policy: RUN, limits, attempt }, random), attempt, error };
}

/** The earliest of the delays, which are absent where there is no such reason to run. */
export function nextRunOf(now: number, delays: Partial<Record<NextRun['reason'], number>>): NextRun | undefined {
  const { retry = Infinity, requeue = Infinity, resync = Infinity } = delays;
  const delay = Math.min(retry, requeue, resync);
  if (delay === Infinity) return undefined;
  return { reason: delay === retry ? 'retry' : delay === requeue ? 'requeue' : 'resync', at: now + delay };
}

/** The objects of others that made a run fail. When one of them goes, the run need not wait out its backoff. */
export function blockersOf(error: unknown, now: number): Blockers | undefined {
  const objects = causesOf(error).flatMap((cause) =>
    cause instanceof OwnershipConflict && !cause.blocker.isRemote ? [cause.blocker] : [],
  );
  return objects.length > 0 ? { objects, checkAt: now + CHECK_BLOCKERS_EVERY } : undefined;
}

/** Where user code threw. A refusal by the server has nothing to show. */
function stackOf(error: unknown): string | undefined {
  const [cause] = causesOf(error);
  return cause instanceof Error && !(cause instanceof ApiError) ? cause.stack : undefined;
}
