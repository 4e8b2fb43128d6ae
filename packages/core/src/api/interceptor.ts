import type { Observable } from 'rxjs';
import type { Awaitable } from './class.js';
import type { Context } from './context.js';
import type { KubeObject } from './object.js';

/** The call that an interceptor surrounds. Later versions may add members. */
export interface InterceptedCall {
  /** The `name` of the controller, or of the `@Finalizer`. */
  readonly controller: string;
  /** The method that `next.handle()` leads to. */
  readonly method: 'reconcile' | 'cleanup' | 'finalize';
  /** The very object that the method is given. */
  readonly entity: KubeObject;
  /** The very context that the method is given. */
  readonly ctx: Context<KubeObject>;
}

/** The interceptors further in, and then the method. */
export interface CallHandler {
  /**
   * Each subscription makes the call, and emits what the method returns. It fails with what the method throws, or with
   * the reason of `ctx.signal` when the run times out or is aborted.
   */
  handle(): Observable<unknown>;
}

/** An injectable class that surrounds `reconcile`, `cleanup` and `finalize`. See `UseInterceptors`. */
export interface Interceptor {
  /** The last value of the Observable counts as what the method returned, and its error as what the method threw. */
  intercept(call: InterceptedCall, next: CallHandler): Awaitable<Observable<unknown>>;
}
