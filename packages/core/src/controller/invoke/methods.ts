import type { Class } from '../../api/class.js';
import type { Context } from '../../api/context.js';
import type { EntityFinalizer, Reconciler } from '../../api/controller.js';
import type { Interceptor } from '../../api/interceptor.js';
import type { KubeObject } from '../../api/object.js';
import { wait, type Steps } from '../../base/steps.js';
import type { InterceptedMethod } from '../../description/description.js';
import { isController } from '../state/handler-state.js';
import { InterceptorChain } from './interceptor-chain.js';
import { checkCleanupResult } from './result.js';
import type { Run } from './run.js';

type Methods = { [Name in InterceptedMethod]?: (entity: KubeObject, ctx: Context<KubeObject>) => unknown };

// Every call of a user's `reconcile`, `cleanup` or `finalize` goes through here.

export function* callReconcile(run: Run): Steps<unknown> {
  const instance = yield* run.instance<Reconciler<KubeObject>>();
  run.throwIfAborted();
  return yield* wait(call(run, instance, 'reconcile'));
}

/** Calls `cleanup` or `finalize`, unless that has finished already. Gives its `requeueAfter` if it has not finished now. */
export function* callCleanup(run: Run): Steps<number | undefined> {
  const { handler } = run;
  if (handler.cleanup?.stage !== 'calling') return undefined;
  const instance = yield* run.instance<
    Pick<Reconciler<KubeObject>, 'cleanup'> & Partial<EntityFinalizer<KubeObject>>
  >();
  const method = isController(handler) ? 'cleanup' : 'finalize';
  // The method destroys things that Kubewright cannot bring back, so the cache alone is not trusted.
  if (instance[method]) yield* wait(run.confirmPrimary());
  const requeueAfter = checkCleanupResult(yield* wait(instance[method] && call(run, instance, method)), method);
  // Code that was told to stop may have returned early.
  run.throwIfAborted();
  if (requeueAfter === undefined) handler.noteCleanupCalled();
  return requeueAfter;
}

function call(run: Run, instance: Methods, method: InterceptedMethod): unknown {
  const classes = run.handler.handler.description.interceptors?.[method];
  return classes ? callThrough(classes, run, instance, method) : instance[method]!(run.entity, run.context);
}

async function callThrough(
  classes: readonly Class[],
  run: Run,
  instance: Methods,
  method: InterceptedMethod,
): Promise<unknown> {
  const interceptors = [];
  for (const target of classes) {
    interceptors.push({ name: target.name, instance: (await run.scope.get(target)) as Interceptor });
  }
  const { entity, context: ctx, signal } = run;
  return new InterceptorChain({
    interceptors,
    call: Object.freeze({ controller: run.handler.handler.description.name, method, entity, ctx }),
    signal,
    callMethod: () => instance[method]!(entity, ctx),
    abandon: (error) => run.abandon?.(error as Error),
  }).run();
}
