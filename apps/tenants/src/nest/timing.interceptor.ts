import type { CallHandler, InterceptedCall, Interceptor } from 'kubewright';
import { tap, type Observable } from 'rxjs';

/** Logs how each call of a controller or of the finalizer ended, and how long it took. */
export class Timing implements Interceptor {
  intercept({ method, ctx }: InterceptedCall, next: CallHandler): Observable<unknown> {
    const began = performance.now();
    const log = (outcome: string): void =>
      void ctx.logger.info(`${method}() ${outcome}.`, { milliseconds: Math.round(performance.now() - began) });
    return next.handle().pipe(tap({ complete: () => log('returned'), error: () => log('failed') }));
  }
}
