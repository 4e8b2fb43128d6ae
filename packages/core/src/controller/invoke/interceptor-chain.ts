import { AsyncResource } from 'node:async_hooks';
import { Observable, isObservable, type Subscriber } from 'rxjs';
import type { Awaitable } from '../../api/class.js';
import type { InterceptedCall, Interceptor } from '../../api/interceptor.js';
import { isPromise } from '../../base/steps.js';

export interface ChainOptions {
  /** Outermost first. */
  readonly interceptors: readonly { readonly name: string; readonly instance: Interceptor }[];
  readonly call: InterceptedCall;
  /** The run's. */
  readonly signal: AbortSignal;
  callMethod(): unknown;
  /** Fails the run now, as its timeout would. */
  abandon(error: unknown): void;
}

type Ending = { readonly value: unknown } | { readonly error: unknown };

/** One call of a user's method, through its interceptors. */
export class InterceptorChain {
  /** The promises of `intercept` and of the method that have not settled. None rejects. */
  private readonly running = new Set<Promise<void>>();
  /** Each fails one open subscription. They are in the order of their opening, so outermost first. */
  private readonly open = new Set<() => void>();
  private methodRunning: Promise<void> | undefined;
  private hasEnded = false;

  constructor(private readonly options: ChainOptions) {}

  /** Settles only when all user code has returned, so that no other run of the object can overlap with it. */
  async run(): Promise<unknown> {
    const { signal } = this.options;
    signal.throwIfAborted();
    const passAbortOn = (): void => [...this.open].reverse().forEach((fail) => fail());
    signal.addEventListener('abort', passAbortOn);
    try {
      const ending = await this.endingOf(this.level(0));
      // As after RxJS's `timeout`: the method is told to stop, and the failure does not wait for it.
      if ('error' in ending && this.methodRunning && !signal.aborted) this.options.abandon(ending.error);
      while (this.running.size > 0) await Promise.all(this.running);
      signal.throwIfAborted();
      if ('error' in ending) throw ending.error;
      return ending.value;
    } finally {
      this.hasEnded = true;
      signal.removeEventListener('abort', passAbortOn);
    }
  }

  private endingOf(results: Observable<unknown>): Promise<Ending> {
    return new Promise((resolve) => {
      let last: Ending | undefined;
      results.subscribe({
        next: (value) => (last = { value }),
        error: (error: unknown) => resolve({ error }),
        // Taking silence for success would let a stray `filter` remove a finalizer with no cleanup done.
        complete: () => resolve(last ?? { error: this.noResultError() }),
      });
    });
  }

  /** The interceptor at `index` with all that lies inside it. Past the last interceptor, it is the method. */
  private level(index: number): Observable<unknown> {
    const { signal, interceptors } = this.options;
    // What runs inside sees the AsyncLocalStorage stores of the call of `handle()`, and not those of the subscription.
    const caller = new AsyncResource('kubewright.interceptor');
    let hasToldEnd = false;
    return new Observable((subscriber) => {
      // Once the call is over, an error for each subscription would make `retry()` spin for ever.
      if (hasToldEnd) return subscriber.complete();
      const fail = (error: unknown): void => {
        hasToldEnd = signal.aborted || this.hasEnded;
        subscriber.error(error);
      };
      const abort = (): void => fail(signal.reason);
      if (signal.aborted) return abort();
      if (this.hasEnded) return fail(new Error('next.handle() was subscribed to after the call had ended.'));
      this.open.add(abort);
      subscriber.add(() => this.open.delete(abort));

      const inside = new Observable((inner) =>
        index < interceptors.length ? this.intercept(index, inner) : this.callMethod(inner),
      );
      // An interceptor that catches an abort cannot save the run, so those further out are not told of a success.
      const observer = {
        next: (value: unknown) => (signal.aborted ? abort() : subscriber.next(value)),
        complete: () => (signal.aborted ? abort() : subscriber.complete()),
        error: fail,
      };
      subscriber.add(caller.runInAsyncScope(() => inside.subscribe(observer)));
    });
  }

  private intercept(index: number, subscriber: Subscriber<unknown>): void {
    const { name, instance } = this.options.interceptors[index]!;
    const returned = instance.intercept(this.options.call, { handle: () => this.level(index + 1) });
    void this.follow(returned, subscriber, (results) => {
      if (isObservable(results)) return void (subscriber.closed || results.subscribe(subscriber));
      subscriber.error(
        new Error(`${name}.intercept() returned no Observable. Return next.handle(), or of(result) to skip the call.`),
      );
    });
  }

  private callMethod(subscriber: Subscriber<unknown>): void {
    const start = (): void => {
      if (subscriber.closed) return;
      // As after `timeout` and `retry`: a method never runs twice at once for one object.
      if (this.methodRunning) return void this.follow(this.methodRunning, subscriber, start);
      const running = this.follow(this.options.callMethod(), subscriber, emit, () => (this.methodRunning = undefined));
      if (running) this.methodRunning = running;
    };
    const emit = (value: unknown): void => {
      subscriber.next(value);
      subscriber.complete();
    };
    start();
  }

  /** Hands what user code returned to `use`, and a rejection to `subscriber`. Gives a promise only if it has to wait. */
  private follow<T>(
    returned: Awaitable<T>,
    subscriber: Subscriber<unknown>,
    use: (value: T) => void,
    onSettled?: () => void,
  ): Promise<void> | undefined {
    if (!isPromise(returned)) return void use(returned);
    const following: Promise<void> = Promise.resolve(returned)
      .finally(onSettled)
      .then(use)
      .catch((error: unknown) => subscriber.error(error))
      .catch(() => undefined)
      .finally(() => this.running.delete(following));
    this.running.add(following);
    return following;
  }

  private noResultError(): Error {
    const { interceptors, call } = this.options;
    const names = interceptors.map(({ name }) => name).join(', ');
    return new Error(
      `The interceptors of ${call.method}() (${names}) completed without a value. To skip the call, return of(undefined).`,
    );
  }
}
