import { setMaxListeners } from 'node:events';
import type { Clock } from './clock.js';
import { isPromise } from './steps.js';

export interface Deadline {
  readonly clock: Clock;
  /** In milliseconds, from the call. */
  readonly timeout: number;
  /** Ends the work before the timeout. Any number of calls may share one signal. */
  readonly signal?: AbortSignal;
  /** Makes the error for the timeout. Default: "There was no answer within N s." */
  timeoutError?(): Error;
  /** Makes the error for an abort by `signal`. Default: the signal's reason. */
  abortError?(): Error;
  /** Is given the work that is still running when the call rejects, just before the work's signal is aborted. */
  onOverrun?(work: Promise<unknown>): void;
  /** If the work has to be waited for, is given a function that ends it as the timeout would, with another error. */
  onWait?(giveUp: (error: Error) => void): void;
}

/**
 * Runs `work`, and rejects at the timeout or when `signal` is aborted, without waiting for the work.
 *
 * - Work that returns or throws synchronously does so here too, and costs no timer, promise or listener.
 * - `signalOf` gives a signal that is aborted with the same error. The signal is made at the first call, since most work
 *   needs none, and on Node 20 an AbortSignal outlives many young collections.
 * - If `signal` is already aborted, this throws synchronously, and the work does not start.
 */
export function withDeadline<T>(
  deadline: Deadline,
  work: (signalOf: () => AbortSignal) => T | PromiseLike<T>,
): T | Promise<T> {
  const { clock, signal } = deadline;
  if (signal?.aborted) throw abortErrorOf(deadline);
  const began = clock.now();
  const workSignal = new LazySignal();
  const result = work(() => workSignal.get());
  if (!isPromise(result)) return result;

  const running = Promise.resolve(result);
  return new Promise<T>((resolve, reject) => {
    const disarm = (): void => {
      timer.cancel();
      signal?.removeEventListener('abort', onAbort);
    };
    const giveUp = (error: Error): void => {
      disarm();
      reject(error);
      deadline.onOverrun?.(running);
      workSignal.abort(error);
    };
    const onAbort = (): void => giveUp(abortErrorOf(deadline));
    const left = Math.max(0, deadline.timeout - (clock.now() - began));
    // Node keeps one list of timers for each whole number of milliseconds.
    const timer = clock.after(Math.min(Math.ceil(left), deadline.timeout), () => giveUp(timeoutErrorOf(deadline)));
    running.then(
      (value) => (disarm(), resolve(value)),
      (error: Error) => (disarm(), reject(error)),
    );
    deadline.onWait?.(giveUp);
    if (!signal) return;
    if (signal.aborted) return onAbort();
    setMaxListeners(0, signal);
    signal.addEventListener('abort', onAbort);
  });
}

/** Like `withDeadline`, but the outcome is always the work's own. For work that ends promptly when its signal aborts. */
export async function withTimeout<T>(
  { clock, timeout, signal }: Pick<Deadline, 'clock' | 'timeout' | 'signal'>,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  let running: Promise<T> | undefined;
  try {
    return await withDeadline({ clock, timeout, signal }, (signalOf) => (running = work(signalOf())));
  } catch (error) {
    if (running) return running;
    throw error;
  }
}

/** Resolves to whether `work` ended in time. Work that did not end goes on. */
export async function within(clock: Clock, timeout: number, work: Promise<unknown>): Promise<boolean> {
  let inTime = true;
  try {
    await withDeadline({ clock, timeout, onOverrun: () => (inTime = false) }, () => work);
  } catch (error) {
    if (inTime) throw error;
  }
  return inTime;
}

class LazySignal {
  private controller: AbortController | undefined;
  private abortedWith: { readonly reason: Error } | undefined;

  get(): AbortSignal {
    if (!this.controller) {
      this.controller = new AbortController();
      // Each request under way listens, and the work may make any number at once.
      setMaxListeners(0, this.controller.signal);
      if (this.abortedWith) this.controller.abort(this.abortedWith.reason);
    }
    return this.controller.signal;
  }

  abort(reason: Error): void {
    this.abortedWith = { reason };
    this.controller?.abort(reason);
  }
}

function timeoutErrorOf(deadline: Deadline): Error {
  return deadline.timeoutError?.() ?? new Error(`There was no answer within ${deadline.timeout / 1000} s.`);
}

function abortErrorOf(deadline: Deadline): Error {
  return deadline.abortError?.() ?? (deadline.signal?.reason as Error);
}
