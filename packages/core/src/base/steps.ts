import type { Awaitable } from '../api/class.js';

// An async function makes promises even when nothing in it waits. A converged object waits for nothing, and at a
// restart those promises are a third of the CPU. So code that runs for every object is written as a generator:
//
//   async function f() { const x = await g(); }      becomes      function* f() { const x = yield* wait(g()); }
//
// One such function calls another with `yield*`, and `runSteps` starts the outermost.

/** Work that runs synchronously until something that it waits for really is a promise. */
export type Steps<T> = Generator<PromiseLike<unknown>, T, unknown>;

export function isPromise<T>(value: T | PromiseLike<T>): value is PromiseLike<T> {
  return typeof (value as { then?: unknown } | null | undefined)?.then === 'function';
}

/** As `await`. */
export function* wait<T>(value: T | PromiseLike<T>): Steps<T> {
  return isPromise(value) ? ((yield value) as T) : value;
}

/** Gives the result, or throws, at once if the steps wait for no promise. Otherwise it gives a promise. */
export function runSteps<T>(steps: Steps<T>): Awaitable<T> {
  const first = steps.next();
  return first.done ? first.value : resume(steps, first.value);
}

async function resume<T>(steps: Steps<T>, first: PromiseLike<unknown>): Promise<T> {
  let next: IteratorResult<PromiseLike<unknown>, T> = { done: false, value: first };
  while (!next.done) {
    let value: unknown;
    try {
      value = await next.value;
    } catch (error) {
      next = steps.throw(error);
      continue;
    }
    next = steps.next(value);
  }
  return next.value;
}
